/*
 * context.h
 *		Whether a support function can trust the PlannerInfo that it is given.
 */
#ifndef INVIDX_CONTEXT_H
#define INVIDX_CONTEXT_H

#include "nodes/pathnodes.h"

/* If not, the planner will simplify this call of "function" again, with the right one. */
extern bool planner_context_is_right(PlannerInfo *root, Oid function);

#endif
