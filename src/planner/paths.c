/*
 * paths.c
 *		The ways to scan a table through an invidx index.
 */
#include "postgres.h"

#include "catalog/pg_am.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"

#include "compat.h"
#include "planner/hooks.h"
#include "planner/plan.h"

bool
relation_is_scannable(RelOptInfo *rel, RangeTblEntry *rte)
{
	return rel->indexlist != NIL && !rte->inh && rte->tablesample == NULL && !IS_DUMMY_REL(rel);
}

static CustomPath *
make_path(const IndexUse *use, PathTarget *target, ParamPathInfo *parameters, Path *prefilter)
{
	RelOptInfo *rel = use->index->rel;
	CustomPath *path = makeNode(CustomPath);
	ScanChoice *choice = palloc0(sizeof(ScanChoice));

	choice->index = use->index;
	choice->outputs = list_copy(target->exprs);
	choice->scores = use->scores;

	path->path.pathtype = T_CustomScan;
	path->path.parent = rel;
	path->path.pathtarget = copy_pathtarget(target);
	path->path.param_info = parameters;
	path->path.parallel_safe = rel->consider_parallel;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->custom_paths = prefilter != NULL ? list_make1(prefilter) : NIL;
	path->custom_private = list_make1(choice);
	path->methods = &scan_path_methods;
	return path;
}

static void
offer_path(PlannerInfo *root, CustomPath *path, const IndexUse *use)
{
	cost_scan(root, path, use);
	add_path(path->path.parent, &path->path);
}

static bool
sorts_by(PathKey *key, Expr *expression, RelOptInfo *rel)
{
	return find_ec_member_matching_expr(key->pk_eclass, expression, rel->relids) != NULL;
}

/* The score that the key puts the best first by, or NULL. */
static Operand *
ranking_score(const IndexUse *use, PathKey *key)
{
	RelOptInfo *rel = use->index->rel;
	ListCell *cell;

	if (!pathkey_is_descending(key))
		return NULL;
	foreach (cell, rel->reltarget->exprs)
	{
		Expr *output = lfirst(cell);
		Operand *score = find_score(
			use,
			(Node *) (IsA(output, PlaceHolderVar) ? ((PlaceHolderVar *) output)->phexpr : output));

		if (score != NULL && !is_tally(score) && score->nullable == 0 && sorts_by(key, output, rel))
			return score;
	}
	return NULL;
}

static void
add_ranked_path(PlannerInfo *root, const IndexUse *use, Path *prefilter, PathKey *key)
{
	Operand *score = ranking_score(use, key);
	CustomPath *path;

	if (score == NULL)
		return;
	path = make_path(use, use->index->rel->reltarget, NULL, prefilter);
	path->path.pathkeys = list_make1(key);
	path_choice(path)->order = ORDER_SCORE;
	path_choice(path)->scores = list_make1(score);
	offer_path(root, path, use);
}

static bool
btree_gives_order(PlannerInfo *root, IndexOptInfo *btree, ScanDirection direction, PathKey *key)
{
	List *keys;

	if (btree->relam != BTREE_AM_OID || btree->indpred != NIL || btree->hypothetical ||
		btree->indexkeys[0] <= 0 ||
		!sorts_by(key, linitial_node(TargetEntry, btree->indextlist)->expr, btree->rel))
		return false;
	keys = build_index_pathkeys(root, btree, direction);
	return keys != NIL && linitial(keys) == key;
}

static void
add_btree_paths(PlannerInfo *root, const IndexUse *use, Path *prefilter, PathKey *key)
{
	static const ScanDirection directions[] = {ForwardScanDirection, BackwardScanDirection};
	RelOptInfo *rel = use->index->rel;
	ListCell *cell;

	if (use->conditions == NIL || gives_tally(use))
		return;
	foreach (cell, rel->indexlist)
		for (int i = 0; i < lengthof(directions); i++)
		{
			CustomPath *path;
			ScanChoice *choice;

			if (!btree_gives_order(root, lfirst(cell), directions[i], key))
				continue;
			path = make_path(use, rel->reltarget, NULL, prefilter);
			path->path.pathkeys = list_make1(key);
			choice = path_choice(path);
			choice->order = ORDER_BTREE;
			choice->btree = lfirst(cell);
			choice->direction = directions[i];
			choice->scores = list_truncate(list_copy(use->scores), 1);
			offer_path(root, path, use);
		}
}

static void
add_serial_paths(PlannerInfo *root, const IndexUse *use, Path *prefilter)
{
	offer_path(root, make_path(use, use->index->rel->reltarget, NULL, prefilter), use);
	if (root->query_pathkeys != NIL)
	{
		add_ranked_path(root, use, prefilter, linitial(root->query_pathkeys));
		add_btree_paths(root, use, prefilter, linitial(root->query_pathkeys));
	}
}

static void
add_parallel_path(PlannerInfo *root, const IndexUse *use)
{
	RelOptInfo *rel = use->index->rel;
	int workers = compute_parallel_worker(rel, heap_pages_for(rel, rel->rows), -1,
										  max_parallel_workers_per_gather);
	CustomPath *path;

	if (workers == 0)
		return;
	path = make_path(use, rel->reltarget, NULL, NULL);
	path->path.parallel_aware = true;
	path->path.parallel_workers = workers;
	cost_scan(root, path, use);
	add_partial_path(rel, &path->path);
}

static Path *
bitmap_of(Path *path)
{
	if (IsA(path, BitmapHeapPath))
		return ((BitmapHeapPath *) path)->bitmapqual;
	if (IsA(path, IndexPath) && ((IndexPath *) path)->indexclauses != NIL &&
		((IndexPath *) path)->indexinfo->amhasgetbitmap)
		return path;
	return NULL;
}

/* The best bitmap scan that the table's other indexes offer for the filters, or NULL. */
static Path *
make_prefilter(PlannerInfo *root, const IndexUse *use)
{
	RelOptInfo *rel = use->index->rel;
	RelOptInfo saved = *rel;
	List *paths;
	ListCell *cell;

	if (use->filters == NIL || !enable_bitmapscan)
		return NULL;

	/* Without this index, and without joins, so that no path has parameters. */
	rel->indexlist = list_delete_ptr(list_copy(rel->indexlist), use->index);
	rel->pathlist = rel->joininfo = NIL;
	rel->has_eclass_joins = rel->consider_parallel = false;
	create_index_paths(root, rel);
	paths = rel->pathlist;
	*rel = saved;

	foreach (cell, paths)
		if (bitmap_of(lfirst(cell)) != NULL)
			return (Path *) create_bitmap_heap_path(root, rel, bitmap_of(lfirst(cell)), NULL, 1, 0);
	return NULL;
}

static void
add_parameterized_path(PlannerInfo *root, IndexOptInfo *index, Relids outer)
{
	RelOptInfo *rel = index->rel;
	ParamPathInfo *parameters = get_baserel_parampathinfo(root, rel, outer);
	IndexUse *use =
		index_use(root, index, list_concat_copy(rel->baserestrictinfo, parameters->ppi_clauses),
				  rel->reltarget->exprs);

	if (use->conditions != NIL)
		offer_path(root, make_path(use, rel->reltarget, parameters, NULL), use);
}

/* For a query that comes from another relation. */
static void
add_join_paths(PlannerInfo *root, IndexOptInfo *index)
{
	RelOptInfo *rel = index->rel;
	ListCell *cell;

	foreach (cell, rel->joininfo)
	{
		RestrictInfo *clause = lfirst(cell);
		Relids outer;

		if (!is_match_call((Node *) clause->clause) || !join_clause_is_movable_to(clause, rel))
			continue;
		outer = bms_union(bms_difference(clause->clause_relids, rel->relids), rel->lateral_relids);
		if (!bms_is_empty(outer))
			add_parameterized_path(root, index, outer);
	}
}

static void
add_index_paths(PlannerInfo *root, IndexOptInfo *index)
{
	RelOptInfo *rel = index->rel;
	IndexUse *use = index_use(root, index, rel->baserestrictinfo, rel->reltarget->exprs);
	Path *prefilter;

	if (use->conditions == NIL && use->scores == NIL)
		return;
	add_serial_paths(root, use, NULL);
	prefilter = make_prefilter(root, use);
	if (prefilter != NULL)
		add_serial_paths(root, use, prefilter);
	if (rel->consider_parallel)
		add_parallel_path(root, use);
}

void
add_scan_paths(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, invidx_indexes(rel, false))
	{
		if (bms_is_empty(rel->lateral_relids))
			add_index_paths(root, lfirst(cell));
		else
			add_parameterized_path(root, lfirst(cell), rel->lateral_relids);
		add_join_paths(root, lfirst(cell));
	}
}

Path *
make_counted_path(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, invidx_indexes(rel, false))
	{
		IndexUse *use = index_use(root, lfirst(cell), rel->baserestrictinfo, NIL);
		CustomPath *path;

		if (use->conditions == NIL || use->filters != NIL)
			continue;
		path = make_path(use, create_empty_pathtarget(), NULL, NULL);
		cost_counted_scan(root, path, use);
		return &path->path;
	}
	return NULL;
}
