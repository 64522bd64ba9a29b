/*
 * plan.c
 *		Turns a scan's path into its plan.
 *
 * The scores are columns of the scan's own tuple.  The planner then refers to them wherever the
 * same call stands in a filter or an output, and the call is never evaluated.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paramassign.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"

#include "compat.h"
#include "planner/privacy.h"
#include "planner/scan.h"

/* Equal expressions share a place, so that a query is bound and parsed once. */
static int
place_argument(CustomScan *scan, Node *argument)
{
	ListCell *cell;

	foreach (cell, scan->custom_exprs)
		if (equal(lfirst(cell), argument))
			return foreach_current_index(cell);
	scan->custom_exprs = lappend(scan->custom_exprs, copyObject(argument));
	return list_length(scan->custom_exprs) - 1;
}

static int
place_hint(PlannerInfo *root, RelOptInfo *rel, CustomScan *scan, Node *count)
{
	return count != NULL && is_scan_constant(root, count, rel) ? place_argument(scan, count) : -1;
}

/* Twice a partition's share of the rows: asking the index again costs more than a few hits. */
static double
estimate_page_share(PlannerInfo *root, const RelOptInfo *rel)
{
	const RelOptInfo *parent;

	if (rel->top_parent_relids == NULL)
		return 1;
	parent = find_base_rel(root, bms_singleton_member(rel->top_parent_relids));
	return Min(2 * rel->rows / Max(parent->rows, 1), 1);
}

static ScanPlan *
describe_scan(PlannerInfo *root, CustomScan *scan, const ScanChoice *choice, const IndexUse *use)
{
	List *operands = list_concat_copy(use->conditions, use->scores);
	Size size = offsetof(ScanPlan, operands) + list_length(operands) * sizeof(ScanOperand);
	ScanPlan *plan = palloc0(size);
	RelOptInfo *rel = choice->index->rel;
	bool ranked = choice->order == ORDER_SCORE;
	ListCell *cell;

	SET_VARSIZE(plan, size);
	plan->index = choice->index->indexoid;
	plan->order = choice->order;
	plan->btree = choice->btree != NULL ? choice->btree->indexoid : InvalidOid;
	plan->direction = choice->direction;
	plan->limit = place_hint(root, rel, scan, ranked ? root->parse->limitCount : NULL);
	plan->offset = place_hint(root, rel, scan, ranked ? root->parse->limitOffset : NULL);
	plan->is_discreet = !sees_all_rows(root, rel->relid, (Node *) choice->index->indextlist);
	plan->filter_selectivity = choice->filter_selectivity;
	plan->page_share = estimate_page_share(root, rel);
	plan->prefilter_rows = choice->prefilter_rows;
	plan->nconditions = list_length(use->conditions);
	plan->nscores = list_length(use->scores);
	plan->gives_tally = gives_tally(use);
	foreach (cell, operands)
	{
		Operand *operand = lfirst(cell);
		ScanOperand *planned = &plan->operands[foreach_current_index(cell)];

		planned->target = operand->target;
		planned->nullable = operand->nullable;
		planned->narguments = list_length(operand->arguments);
		for (int i = SCORE_QUERY; i < planned->narguments; i++)
			planned->arguments[i] = place_argument(scan, list_nth(operand->arguments, i));
	}
	return plan;
}

typedef struct ColumnFinder
{
	const IndexUse *use;
	List *found;
} ColumnFinder;

/* Collects the table's Vars, but for those that serve only a score from the index. */
static bool
collect_columns(Node *node, ColumnFinder *finder)
{
	if (node == NULL || find_score(finder->use, node) != NULL)
		return false;
	if (IsA(node, Var) && ((Var *) node)->varno == finder->use->index->rel->relid)
		finder->found = lappend(finder->found, node);
	return expression_tree_walker(node, collect_columns, finder);
}

static List *
scan_columns(const IndexUse *use, List *outputs, List *filters)
{
	ColumnFinder finder = {use};
	ListCell *cell;

	foreach (cell, use->scores)
		finder.found = lappend(finder.found, ((Operand *) lfirst(cell))->call);
	collect_columns((Node *) outputs, &finder);
	collect_columns((Node *) filters, &finder);
	return add_to_flat_tlist(NIL, finder.found);
}

/* The planner does this to a scan's outputs, which must go on matching the scan's own tuple. */
static Node *
use_loop_parameters(Node *node, PlannerInfo *root)
{
	if (node == NULL)
		return NULL;
	if (IsA(node, Var) && bms_is_member(((Var *) node)->varno, root->curOuterRels))
		return (Node *) replace_nestloop_param_var(root, (Var *) node);
	return expression_tree_mutator(node, use_loop_parameters, root);
}

/* Of the prefilter's bitmap heap scan, only the part that makes the bitmap is wanted. */
static Plan *
bitmap_plan(Plan *plan)
{
	while (!IsA(plan, BitmapHeapScan))
		plan = outerPlan(plan);
	return outerPlan(plan);
}

static Plan *
plan_scan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targetlist, List *clauses,
		  List *children)
{
	const ScanChoice *choice = path_choice(path);
	CustomScan *scan = makeNode(CustomScan);
	IndexUse *use = index_use(root, choice->index, clauses, NIL);
	ScanPlan *plan;

	use->scores = choice->scores;
	plan = describe_scan(root, scan, choice, use);
	scan->scan.scanrelid = rel->relid;
	scan->scan.plan.targetlist = targetlist;
	scan->scan.plan.qual = extract_actual_clauses(use->filters, false);
	scan->flags = path->flags;
	scan->custom_plans = children != NIL ? list_make1(bitmap_plan(linitial(children))) : NIL;
	scan->custom_scan_tlist = scan_columns(use, choice->outputs, scan->scan.plan.qual);
	if (path->path.param_info != NULL)
		scan->custom_scan_tlist =
			(List *) use_loop_parameters((Node *) scan->custom_scan_tlist, root);
	scan->custom_private =
		list_make1(makeConst(BYTEAOID, -1, InvalidOid, -1, PointerGetDatum(plan), false, false));
	scan->methods = &scan_plan_methods;
	return &scan->scan.plan;
}

const CustomPathMethods scan_path_methods = {
	.CustomName = "invidx",
	.PlanCustomPath = plan_scan,
};

const CustomScanMethods scan_plan_methods = {
	.CustomName = "invidx",
	.CreateCustomScanState = scan_create,
};
