/*
 * batch_join_paths.c
 *		Planning the batch join.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/tlist.h"

#include "planner/batch_join.h"
#include "planner/lookup.h"

static set_join_pathlist_hook_type previous_join_pathlist;

/* The path's private list is the function's relation number and its call. */
static Plan *
create_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets, List *clauses,
			List *children)
{
	CustomScan *plan = makeNode(CustomScan);
	RelOptInfo *words = find_base_rel(root, intVal(linitial(path->custom_private)));
	FuncExpr *call = copyObject(lsecond(path->custom_private));
	List *columns = ((Path *) linitial(path->custom_paths))->pathtarget->exprs;

	linitial(call->args) = makeNullConst(exprType(linitial(call->args)), -1, InvalidOid);
	plan->scan.plan.targetlist = targets;
	plan->flags = path->flags;
	plan->custom_plans = children;
	plan->custom_exprs = list_make1(call);
	plan->custom_scan_tlist =
		add_to_flat_tlist(build_physical_tlist(root, words),
						  list_truncate(list_copy(columns), list_length(columns) - 1));
	plan->methods = &batch_join_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = BATCH_JOIN_NAME,
											   .PlanCustomPath = create_plan};

static bool
is_grouped_by_word(const Query *query, const RelOptInfo *words)
{
	Index rel;

	return list_length(query->groupClause) == 1 &&
		   is_word_column(get_sortgroupclause_expr(linitial(query->groupClause), query->targetList),
						  &rel) &&
		   rel == words->relid;
}

/* What the table has to give, or NULL if the join must give something that it cannot. */
static PathTarget *
table_target(PlannerInfo *root, const RelOptInfo *join, Index words, FuncExpr *call)
{
	PathTarget *target = create_empty_pathtarget();
	ListCell *cell;

	foreach (cell, join->reltarget->exprs)
	{
		Var *var = lfirst(cell);

		if (!IsA(var, Var) || var->varattno == InvalidAttrNumber)
			return NULL;
		if ((Index) var->varno != words)
			add_new_column_to_pathtarget(target, (Expr *) var);
	}
	add_column_to_pathtarget(target, linitial(call->args), 0);
	return set_pathtarget_cost_width(root, target);
}

/* It costs what a nested loop does, less that loop's own cost for each row. */
static Path *
create_path(RelOptInfo *join, Path *table, const RelOptInfo *words, FuncExpr *call)
{
	CustomPath *custom = makeNode(CustomPath);
	Path *path = &custom->path;

	path->pathtype = T_CustomScan;
	path->parent = join;
	path->pathtarget = join->reltarget;
	path->parallel_safe = join->consider_parallel && table->parallel_safe;
	path->parallel_workers = table->parallel_workers;
	path->rows = clamp_row_est(table->rows * words->rows);
	path->total_cost = table->total_cost + table->rows * words->cheapest_total_path->total_cost;
	path->startup_cost = path->total_cost;
	custom->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	custom->custom_paths = list_make1(table);
	custom->custom_private = list_make2(makeInteger((int) words->relid), call);
	custom->methods = &path_methods;
	return path;
}

static void
add_batch_join_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *table, RelOptInfo *words,
					 JoinType type, JoinPathExtraData *extra)
{
	FuncExpr *call;
	PathTarget *target;

	if (previous_join_pathlist != NULL)
		previous_join_pathlist(root, join, table, words, type, extra);
	if (!root->hasLateralRTEs || root->join_info_list != NIL || root->placeholder_list != NIL ||
		type != JOIN_INNER || table->reloptkind != RELOPT_BASEREL ||
		words->reloptkind != RELOPT_BASEREL || !bms_is_empty(join->lateral_relids) ||
		extra->restrictlist != NIL || words->baserestrictinfo != NIL ||
		!is_grouped_by_word(root->parse, words) ||
		(call = words_of_table(root, words->relid, table->relid)) == NULL ||
		!IsA(lsecond(call->args), Const) || ((Const *) lsecond(call->args))->constisnull ||
		(target = table_target(root, join, words->relid, call)) == NULL)
		return;

	add_path(join, create_path(join,
							   (Path *) create_projection_path(root, table,
															   table->cheapest_total_path, target),
							   words, call));
	if (join->consider_parallel && table->partial_pathlist != NIL)
		add_partial_path(join,
						 create_path(join,
									 (Path *) create_projection_path(
										 root, table, linitial(table->partial_pathlist), target),
									 words, call));
}

void
batch_join_install_hook(void)
{
	RegisterCustomScanMethods(&batch_join_methods);
	previous_join_pathlist = set_join_pathlist_hook;
	set_join_pathlist_hook = add_batch_join_paths;
}
