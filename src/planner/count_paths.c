/*
 * count_paths.c
 *		Paths for count(*) and count(*) OVER (), where indexes answer every condition.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"
#include "utils/fmgroids.h"

#include "compat.h"
#include "planner/count.h"
#include "planner/hooks.h"
#include "planner/plan.h"

/* The members of a path's custom_private. */
enum
{
	PATH_HAS_ROWS,
	PATH_COUNTS, /* the calls of count(*) */
	PATH_HAVING
};

/* Adds a path for each table under the relation.  False if one of them has none. */
static bool
collect_counted_paths(PlannerInfo *root, RelOptInfo *rel, List **paths)
{
	RangeTblEntry *rte = root->simple_rte_array[rel->relid];
	ListCell *cell;

	if (IS_DUMMY_REL(rel))
		return true;
	if (!rte->inh)
	{
		Path *path = relation_is_scannable(rel, rte) ? make_counted_path(root, rel) : NULL;

		*paths = lappend(*paths, path);
		return path != NULL;
	}
	foreach (cell, root->append_rel_list)
	{
		AppendRelInfo *child = lfirst(cell);

		if (child->parent_relid == rel->relid &&
			!collect_counted_paths(root, find_base_rel(root, (int) child->child_relid), paths))
			return false;
	}
	return true;
}

static List *
counted_paths(PlannerInfo *root, RelOptInfo *rel)
{
	List *paths = NIL;

	return !root->hasPseudoConstantQuals && collect_counted_paths(root, rel, &paths) ? paths : NIL;
}

static Aggref *
make_count_star(void)
{
	Aggref *count = makeNode(Aggref);

	count->aggfnoid = F_COUNT_;
	count->aggtype = INT8OID;
	count->aggstar = true;
	count->aggkind = AGGKIND_NORMAL;
	count->location = -1;
	return count;
}

static Plan *
plan_count(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targetlist, List *clauses,
		   List *children)
{
	CustomScan *scan = makeNode(CustomScan);
	Node *has_rows = list_nth(path->custom_private, PATH_HAS_ROWS);
	List *columns = NIL;
	ListCell *cell;

	if (boolVal(has_rows))
		columns = get_tlist_exprs(((Plan *) linitial(children))->targetlist, true);
	foreach (cell, list_concat(columns, list_nth(path->custom_private, PATH_COUNTS)))
		scan->custom_scan_tlist =
			lappend(scan->custom_scan_tlist,
					makeTargetEntry(copyObject(lfirst(cell)),
									(AttrNumber) (foreach_current_index(cell) + 1), NULL, false));
	scan->scan.plan.targetlist = targetlist;
	scan->scan.plan.qual = list_nth(path->custom_private, PATH_HAVING);
	scan->flags = path->flags;
	scan->custom_plans = children;
	scan->custom_private = list_make2(has_rows, make_count_star());
	scan->methods = &count_plan_methods;
	return &scan->scan.plan;
}

static const CustomPathMethods count_path_methods = {
	.CustomName = "invidx count",
	.PlanCustomPath = plan_count,
};

/* "rows" is NULL for an aggregate. */
static Path *
make_count_path(RelOptInfo *output, PathTarget *target, Path *rows, List *counted, List *counts,
				Node *having)
{
	CustomPath *custom = makeNode(CustomPath);
	Path *path = &custom->path;
	Cost counting = target->cost.startup;
	ListCell *cell;

	path->pathtype = T_CustomScan;
	path->parent = output;
	path->pathtarget = target;
	path->parallel_safe = output->consider_parallel && (rows == NULL || rows->parallel_safe);
	foreach (cell, counted)
		counting += ((Path *) lfirst(cell))->total_cost;
	path->rows = rows != NULL ? rows->rows : 1;
	path->pathkeys = rows != NULL ? rows->pathkeys : NIL;
	path->startup_cost = counting + (rows != NULL ? rows->startup_cost : 0);
	path->total_cost =
		counting + (rows != NULL ? rows->total_cost : 0) + path->rows * target->cost.per_tuple;

	custom->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	custom->custom_paths = rows != NULL ? lcons(rows, list_copy(counted)) : counted;
	custom->custom_private = list_make3(makeBoolean(rows != NULL), counts, having);
	custom->methods = &count_path_methods;
	return path;
}

/* count(*), or count(1) as some tools write it. */
static bool
aggregate_counts_rows(Aggref *call)
{
	Const *argument;

	if (call->aggfilter != NULL || call->aggdistinct != NIL)
		return false;
	if (call->aggfnoid != F_COUNT_ANY)
		return call->aggfnoid == F_COUNT_;
	argument = (Const *) linitial_node(TargetEntry, call->args)->expr;
	return IsA(argument, Const) && !argument->constisnull;
}

void
add_count_path(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	Query *query = root->parse;
	List *counts;
	List *counted;
	ListCell *cell;

	if (query->groupClause != NIL || query->groupingSets != NIL)
		return;
	counted = counted_paths(root, input);
	if (counted == NIL)
		return;
	counts = pull_var_clause((Node *) list_make2(output->reltarget->exprs, query->havingQual),
							 PVC_INCLUDE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS);
	foreach (cell, counts)
		if (!IsA(lfirst(cell), Aggref) || !aggregate_counts_rows(lfirst(cell)))
			return;
	if (counts != NIL)
		add_path(output, make_count_path(output, output->reltarget, NULL, counted, counts,
										 query->havingQual));
}

/* With no order, every row is a peer of every other; so only a ROWS frame can leave some out. */
static bool
window_counts_rows(PlannerInfo *root, WindowFunc *call)
{
	WindowClause *window = list_nth(root->parse->windowClause, (int) call->winref - 1);

	return call->winfnoid == F_COUNT_ && call->aggfilter == NULL &&
		   window->winref == call->winref && window->partitionClause == NIL &&
		   window->orderClause == NIL && (window->frameOptions & FRAMEOPTION_NONDEFAULT) == 0 &&
		   !has_run_condition(window, call);
}

void
add_total_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	PathTarget *target = root->upper_targets[UPPERREL_WINDOW];
	List *counted = counted_paths(root, input);
	List *counts = NIL;
	ListCell *cell;

	if (counted == NIL)
		return;
	foreach (cell, pull_var_clause((Node *) target->exprs,
								   PVC_INCLUDE_WINDOWFUNCS | PVC_INCLUDE_PLACEHOLDERS))
	{
		if (!IsA(lfirst(cell), WindowFunc))
			continue;
		if (!window_counts_rows(root, lfirst(cell)))
			return;
		counts = lappend(counts, lfirst(cell));
	}

	/* Before 17 the planner takes a WindowAgg to start at once, though this one reads every row. */
	output->pathlist = NIL;
	foreach (cell, input->pathlist)
		if (((Path *) lfirst(cell))->param_info == NULL)
			add_path(output, make_count_path(output, target, lfirst(cell), counted, counts, NULL));
}
