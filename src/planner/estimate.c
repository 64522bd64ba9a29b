/*
 * estimate.c
 *		How many rows a match keeps.
 */
#include "postgres.h"

#include "access/genam.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "index/view.h"
#include "planner/bind.h"
#include "planner/operand.h"
#include "planner/privacy.h"

#define DEFAULT_MATCH_SELECTIVITY 0.005

SQL_FUNCTION(invidx_selectivity);

/* The number of matches, or -1 if the index cannot tell. */
static double
ask_index(IndexOptInfo *info, QueryTarget *target, const QueryValue *value)
{
	Relation index = index_open(info->indexoid, NoLock);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "invidx estimate", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(scratch);
	IndexView *view = index_view_open(index);
	double matches = -1;

	if (view != NULL)
	{
		Search *search = search_create(searcher_create(view->segments));

		target->query = query_value_parse(value);
		search_require(search, target);
		matches = search_estimate(search);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(scratch);
	index_close(index, NoLock);
	return matches;
}

static Selectivity
match_selectivity(PlannerInfo *root, Node *body, Node *query)
{
	const QueryValue *value = constant_query(query);
	RelOptInfo *rel;
	ListCell *cell;
	int relid;

	/* A view of an index is readable only under a snapshot. */
	if (value == NULL || query_value_analyzer(value) == NULL || !ActiveSnapshotSet() ||
		!bms_get_singleton_member(pull_varnos(root, body), &relid))
		return DEFAULT_MATCH_SELECTIVITY;
	rel = find_base_rel(root, relid);
	foreach (cell, root->simple_rte_array[relid]->inh ? NIL : invidx_indexes(rel, true))
	{
		IndexOptInfo *index = lfirst(cell);
		QueryTarget target;
		double matches;

		if (index->indpred != NIL || !index_serves(index, body, query, &target) ||
			!sees_all_rows(root, relid, body))
			continue;
		matches = ask_index(index, &target, value);
		if (matches >= 0)
			return Min(matches / Max(rel->tuples, 1), 1);
	}
	return DEFAULT_MATCH_SELECTIVITY;
}

Datum
invidx_selectivity(PG_FUNCTION_ARGS)
{
	PlannerInfo *root = (PlannerInfo *) PG_GETARG_POINTER(0);
	List *arguments = (List *) PG_GETARG_POINTER(2);
	Selectivity selectivity = DEFAULT_MATCH_SELECTIVITY;

	/* Another operator may name this function too. */
	if (is_match_function(get_opcode(PG_GETARG_OID(1))))
		selectivity = match_selectivity(root, linitial(arguments), lsecond(arguments));

	/*
	 * Planning takes longer than most searches.  A plan made for the values of its parameters
	 * must not look cheaper than the generic one, or the plan cache would keep making them.
	 */
	if (root->glob->boundParams != NULL && root->glob->boundParams->numParams > 0)
		selectivity = Max(selectivity, DEFAULT_MATCH_SELECTIVITY);
	PG_RETURN_FLOAT8(selectivity);
}
