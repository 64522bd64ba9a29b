/*
 * offset.c
 *		Keeps snippets from being made for the rows that OFFSET or DISTINCT ON skips.
 *
 * If it expects only some rows to be fetched, the planner computes costly outputs after the sort
 * and DISTINCT ON, but still below the LIMIT.  Where one of them is ours, this moves them above it.
 */
#include "postgres.h"

#include "access/transam.h"
#include "nodes/extensible.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "planner/hooks.h"

/* As the number of rows that will be fetched, this stands for all of them. */
#define EVERY_ROW 1e18

static bool
makes_snippet(Node *node, void *unused)
{
	if (node == NULL || IsA(node, PlaceHolderVar) || IsA(node, Aggref) || IsA(node, WindowFunc))
		return false;
	if (IsA(node, FuncExpr) && ((FuncExpr *) node)->funcid >= FirstNormalObjectId)
	{
		const char *name = get_func_name(((FuncExpr *) node)->funcid);

		if (strcmp(name, "_invidx_snippet") == 0 || strcmp(name, "_invidx_highlight") == 0)
			return true;
	}
	return expression_tree_walker(node, makes_snippet, NULL);
}

void
postpone_past_sort(PlannerInfo *root)
{
	Query *query = root->parse;

	if (root->tuple_fraction <= 0 && query->sortClause != NIL &&
		(query->hasDistinctOn || query->limitOffset != NULL) &&
		makes_snippet((Node *) root->processed_tlist, NULL))
		root->tuple_fraction = EVERY_ROW;
}

/* The target with the postponed outputs replaced by what they need; NULL if there are none. */
static PathTarget *
target_below_limit(PlannerInfo *root, PathTarget *target)
{
	PathTarget *below = create_empty_pathtarget();
	List *postponed = NIL;
	ListCell *cell;

	foreach (cell, target->exprs)
	{
		int column = foreach_current_index(cell);

		if (get_pathtarget_sortgroupref(target, column) == 0 && makes_snippet(lfirst(cell), NULL))
			postponed = lappend(postponed, lfirst(cell));
		else
			add_column_to_pathtarget(below, lfirst(cell),
									 get_pathtarget_sortgroupref(target, column));
	}
	if (postponed == NIL)
		return NULL;
	add_new_columns_to_pathtarget(
		below,
		pull_var_clause((Node *) postponed, PVC_INCLUDE_AGGREGATES | PVC_INCLUDE_WINDOWFUNCS |
												PVC_INCLUDE_PLACEHOLDERS));
	return set_pathtarget_cost_width(root, below);
}

/* False for a path that may only pass them on, as a Gather does for its workers. */
static bool
computes_outputs(Path *path)
{
	if (IsA(path, CustomPath))
		return (((CustomPath *) path)->flags & CUSTOMPATH_SUPPORT_PROJECTION) != 0;
	return IsA(path, ProjectionPath) || IsA(path, IndexPath) || IsA(path, NestPath) ||
		   IsA(path, MergePath) || IsA(path, AggPath) || IsA(path, GroupPath) ||
		   IsA(path, WindowAggPath);
}

void
postpone_past_offset(PlannerInfo *root, RelOptInfo *final)
{
	Query *query = root->parse;
	ListCell *cell;

	/* These are the conditions under which the planner has itself left the outputs for last. */
	if (query->limitOffset == NULL || root->tuple_fraction <= 0 || query->sortClause == NIL ||
		query->hasTargetSRFs || query->groupingSets != NIL || query->setOperations != NULL ||
		contain_volatile_functions((Node *) root->processed_tlist))
		return;
	foreach (cell, final->pathlist)
	{
		LimitPath *limit = lfirst(cell);
		PathTarget *target = limit->path.pathtarget;
		PathTarget *below;

		if (!IsA(limit, LimitPath) || !computes_outputs(limit->subpath))
			continue;
		below = target_below_limit(root, target);
		if (below == NULL)
			return;
		limit->subpath =
			apply_projection_to_path(root, limit->subpath->parent, limit->subpath, below);
		limit->path.pathtarget = below;
		lfirst(cell) = create_projection_path(root, final, &limit->path, target);
	}
}
