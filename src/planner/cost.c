/*
 * cost.c
 *		What a scan through an invidx index costs.
 *
 * No cost falls as the matches grow, under a LIMIT either.  With the floor that estimate.c puts
 * under the matches, that makes the plan cache settle on the generic plan.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/spccache.h"

#include "compat.h"
#include "planner/plan.h"

/* In units of cpu_operator_cost. */
#define OPENING_COST 100.0
#define LISTING_COST 0.5   /* a match, to decode it */
#define SKIPPING_COST 0.05 /* a match, to count it or to pass it by on the way to the best */
#define ORDERING_COST 4.0  /* a match that is delivered in order */

/* Rows read in no useful order cost what each of this many does. */
#define SCATTERED_ROWS 1000.0

/* A count only tests the visibility of the rows that it reads. */
#define COUNTING_DISCOUNT 0.5

double
heap_pages_for(RelOptInfo *rel, double rows)
{
	double pages = Max(rel->pages, 1);

	return Min(2 * pages * rows / (2 * pages + rows), pages);
}

/* As for a bitmap scan: the more of the table is read, the more sequential the reads are. */
static Cost
heap_cost(RelOptInfo *rel, double rows)
{
	double pages = heap_pages_for(rel, rows);
	double random_cost;
	double sequential_cost;

	get_tablespace_page_costs(rel->reltablespace, &random_cost, &sequential_cost);
	return pages *
		   (random_cost - (random_cost - sequential_cost) * sqrt(pages / Max(rel->pages, 1)));
}

/*
 * A cursor, as postgres_fdw opens on a shard, is planned for a share of all the rows.  Of so many,
 * most lie on pages that have been read already.
 */
static Cost
scattered_heap_cost(PlannerInfo *root, RelOptInfo *rel, double rows)
{
	double sample = Min(SCATTERED_ROWS, Max(rel->tuples, 1));

	if (root->tuple_fraction > 0 && root->tuple_fraction < 1)
		sample = Max(sample, rows);
	return rows * heap_cost(rel, sample) / sample;
}

static Node *
without_scores(Node *node, IndexUse *supplied)
{
	if (node == NULL)
		return NULL;
	if (IsA(node, PlaceHolderVar))
		return without_scores((Node *) ((PlaceHolderVar *) node)->phexpr, supplied);
	if (find_score(supplied, node) != NULL)
		return (Node *) makeNullConst(FLOAT8OID, -1, InvalidOid);
	return expression_tree_mutator(node, without_scores, supplied);
}

/* The scores that come from the index are free. */
static QualCost
evaluation_cost(PlannerInfo *root, List *expressions, const ScanChoice *choice)
{
	IndexUse supplied = {.scores = choice->scores};
	QualCost cost;

	cost_qual_eval(&cost, (List *) without_scores((Node *) expressions, &supplied), root);
	return cost;
}

static double
estimate_matches(PlannerInfo *root, const IndexUse *use)
{
	RelOptInfo *rel = use->index->rel;

	return clamp_row_est(rel->tuples * clauselist_selectivity(root, use->condition_clauses,
															  (int) rel->relid, JOIN_INNER, NULL));
}

static double
parallel_divisor(const Path *path)
{
	double leader = parallel_leader_participation ? 1 - 0.3 * path->parallel_workers : 0;

	return path->parallel_workers + Max(leader, 0);
}

/* Adds the cost of the prefilter, and returns the share of the matches that pass it. */
static Selectivity
cost_prefilter(CustomPath *path)
{
	Selectivity selectivity;
	Cost cost;

	if (path->custom_paths == NIL)
		return 1;
	cost_bitmap_tree_node(linitial_node(BitmapHeapPath, path->custom_paths)->bitmapqual, &cost,
						  &selectivity);
	path->path.startup_cost += cost;
	path_choice(path)->prefilter_rows = selectivity * path->path.parent->tuples;
	return selectivity;
}

void
cost_scan(PlannerInfo *root, CustomPath *custom, const IndexUse *use)
{
	Path *path = &custom->path;
	RelOptInfo *rel = path->parent;
	ScanChoice *choice = path_choice(custom);
	QualCost filter = evaluation_cost(root, extract_actual_clauses(use->filters, false), choice);
	QualCost output = evaluation_cost(root, choice->outputs, choice);
	double matches = estimate_matches(root, use);
	double divisor = path->parallel_aware ? parallel_divisor(path) : 1;
	double fetched;
	Cost run;

	path->rows = path->param_info != NULL ? path->param_info->ppi_rows : rel->rows;
	path->pathtarget->cost = output;
	path->startup_cost = OPENING_COST * cpu_operator_cost + filter.startup + output.startup;
	choice->filter_selectivity = Min(path->rows / matches, 1);
	fetched = clamp_row_est(matches * cost_prefilter(custom));

	if (choice->order == ORDER_NONE)
		run = matches * LISTING_COST * cpu_operator_cost + heap_cost(rel, fetched);
	else
	{
		path->startup_cost += matches * SKIPPING_COST * cpu_operator_cost;
		run = matches * ORDERING_COST * cpu_operator_cost + scattered_heap_cost(root, rel, fetched);
	}
	run +=
		(fetched * (cpu_tuple_cost + filter.per_tuple) + path->rows * output.per_tuple) / divisor;
	path->rows = clamp_row_est(path->rows / divisor);
	path->total_cost = path->startup_cost + run;
}

void
cost_counted_scan(PlannerInfo *root, CustomPath *custom, const IndexUse *use)
{
	Path *path = &custom->path;
	RelOptInfo *rel = path->parent;
	double matches = estimate_matches(root, use);

	path->rows = rel->rows;
	path->startup_cost = OPENING_COST * cpu_operator_cost;
	path->total_cost = path->startup_cost + matches * SKIPPING_COST * cpu_operator_cost +
					   (1 - rel->allvisfrac) * heap_cost(rel, matches) * COUNTING_DISCOUNT;
}
