/*
 * children.h
 *		What the executor leaves to a custom scan to do for its child plans.
 */
#ifndef INVIDX_CHILDREN_H
#define INVIDX_CHILDREN_H

#include "executor/executor.h"

static inline List *
init_children(CustomScan *plan, EState *estate, int eflags)
{
	List *children = NIL;
	ListCell *cell;

	foreach (cell, plan->custom_plans)
		children = lappend(children, ExecInitNode(lfirst(cell), estate, eflags));
	return children;
}

static inline void
rescan_children(CustomScanState *node)
{
	ListCell *cell;

	foreach (cell, node->custom_ps)
	{
		if (node->ss.ps.chgParam != NULL)
			UpdateChangedParamSet(lfirst(cell), node->ss.ps.chgParam);
		ExecReScan(lfirst(cell));
	}
}

static inline void
end_children(CustomScanState *node)
{
	ListCell *cell;

	foreach (cell, node->custom_ps)
		ExecEndNode(lfirst(cell));
}

#endif
