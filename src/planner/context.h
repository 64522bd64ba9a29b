/*
 * context.h
 *		The PlannerInfo that a call's Vars refer to.
 */
#ifndef INVIDX_CONTEXT_H
#define INVIDX_CONTEXT_H

#include "nodes/pathnodes.h"

/* Corrects *root if need be.  False if the planner will ask again later, with the right one. */
extern bool find_planner_context(PlannerInfo **root, FuncExpr *call);

#endif
