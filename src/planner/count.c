/*
 * count.c
 *		The node that counts matches: for count(*), and for count(*) OVER ().
 */
#include "postgres.h"

#include "executor/instrument.h"

#include "planner/children.h"
#include "planner/count.h"
#include "planner/scan.h"

typedef struct CountScan
{
	CustomScanState node;
	PlanState *rows; /* NULL for count(*) */
	int64 count;     /* -1 until it is known */
} CountScan;

static int64
count_matches(CountScan *state)
{
	int64 total = 0;
	ListCell *cell;

	for_each_from (cell, state->node.custom_ps, state->rows != NULL ? 1 : 0)
	{
		PlanState *child = lfirst(cell);
		int64 count;

		if (child->instrument != NULL)
			InstrStartNode(child->instrument);
		count = scan_count((MatchScan *) child);
		if (child->instrument != NULL)
			InstrStopNode(child->instrument, (double) count);
		total += count;
	}
	return total;
}

static TupleTableSlot *
next_tuple(ScanState *node)
{
	CountScan *state = (CountScan *) node;
	TupleTableSlot *tuple = ExecClearTuple(node->ss_ScanTupleSlot);
	int column = 0;

	if (state->rows != NULL)
	{
		TupleTableSlot *row = ExecProcNode(state->rows);

		if (TupIsNull(row))
			return tuple;
		slot_getallattrs(row);
		column = row->tts_nvalid;
		memcpy(tuple->tts_values, row->tts_values, column * sizeof(Datum));
		memcpy(tuple->tts_isnull, row->tts_isnull, column * sizeof(bool));
	}
	else if (state->count >= 0)
		return tuple;

	if (state->count < 0)
		state->count = count_matches(state);
	for (; column < tuple->tts_tupleDescriptor->natts; column++)
	{
		tuple->tts_values[column] = Int64GetDatum(state->count);
		tuple->tts_isnull[column] = false;
	}
	return ExecStoreVirtualTuple(tuple);
}

/* EvalPlanQual asks a node that scans no one table to give its tuple afresh. */
static bool
recheck_tuple(ScanState *node, TupleTableSlot *tuple)
{
	return !TupIsNull(next_tuple(node));
}

static TupleTableSlot *
exec_count(CustomScanState *node)
{
	return ExecScan(&node->ss, next_tuple, recheck_tuple);
}

/*
 * EXPLAIN names a window function's window by the WindowAgg that computes it, and fails without
 * one.  Now that nothing refers to the function but by its place, the aggregate can stand there.
 */
static void
rename_window_functions(CustomScan *plan)
{
	ListCell *cell;

	foreach (cell, plan->custom_scan_tlist)
		if (IsA(lfirst_node(TargetEntry, cell)->expr, WindowFunc))
			lfirst_node(TargetEntry, cell)->expr = list_nth(plan->custom_private, COUNT_AGGREGATE);
}

static void
begin_count(CustomScanState *node, EState *estate, int eflags)
{
	CountScan *state = (CountScan *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;

	node->custom_ps = init_children(plan, estate, eflags);
	state->count = -1;
	if (boolVal(list_nth(plan->custom_private, COUNT_HAS_ROWS)))
	{
		state->rows = linitial(node->custom_ps);
		rename_window_functions(plan);
	}
}

static void
rescan_count(CustomScanState *node)
{
	((CountScan *) node)->count = -1;
	rescan_children(node);
}

static const CustomExecMethods count_exec_methods = {
	.CustomName = "invidx count",
	.BeginCustomScan = begin_count,
	.ExecCustomScan = exec_count,
	.EndCustomScan = end_children,
	.ReScanCustomScan = rescan_count,
};

static Node *
create_count(CustomScan *plan)
{
	CountScan *state = palloc0(sizeof(CountScan));

	NodeSetTag(state, T_CustomScanState);
	state->node.methods = &count_exec_methods;
	return (Node *) state;
}

const CustomScanMethods count_plan_methods = {
	.CustomName = "invidx count",
	.CreateCustomScanState = create_count,
};
