/*
 * hooks.h
 *		Where the planner calls in.  Nothing here changes a result; it only adds faster plans.
 */
#ifndef INVIDX_HOOKS_H
#define INVIDX_HOOKS_H

#include "nodes/pathnodes.h"

extern void planner_install_hooks(void);

/* hoist.c: has the relation's scan compute the scores that the query needs further up. */
extern void hoist_scores(PlannerInfo *root, RelOptInfo *rel, bool has_children);

/* The same for one call: a placeholder for it, or NULL if no index could give it. */
extern Node *hoist_call(PlannerInfo *root, RelOptInfo *rel, bool has_children, FuncExpr *call);

/* Whether an outer join may put NULLs in the relation's place. */
extern bool relation_is_nullable(PlannerInfo *root, Index relid);

/* paths.c */
extern void add_scan_paths(PlannerInfo *root, RelOptInfo *rel);

/* count_paths.c: for count(*), and for count(*) OVER (). */
extern void add_count_path(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output);
extern void add_total_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output);

/* offset.c: keeps snippets from being made for the rows that DISTINCT ON or OFFSET skips. */
extern void postpone_past_sort(PlannerInfo *root);
extern void postpone_past_offset(PlannerInfo *root, RelOptInfo *final);

#endif
