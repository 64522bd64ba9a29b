/*
 * cost.c
 *		What a bitmap scan of the index costs.
 */
#include "postgres.h"

#include <math.h>

#include "access/genam.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/selfuncs.h"

#include "index/am.h"
#include "index/options.h"
#include "index/view.h"
#include "query/value.h"

/* Parsing a query and looking its words up, in units of cpu_operator_cost. */
#define QUERY_SETUP_OPERATORS 100

/* Whether the index has the words that the condition asks for, as far as can be told now. */
static bool
can_answer(Relation index, const RestrictInfo *condition)
{
	Node *query =
		IsA(condition->clause, OpExpr) ? lsecond(((OpExpr *) condition->clause)->args) : NULL;
	const Analyzer *analyzer;

	if (query == NULL || !IsA(query, Const) || ((Const *) query)->constisnull)
		return true;
	analyzer = query_value_analyzer(DatumGetQueryValue(((Const *) query)->constvalue));
	return (analyzer != NULL ? analyzer : analyzer_lookup("standard")) == index_analyzer(index);
}

static bool
is_of_use(const IndexOptInfo *info, List *conditions)
{
	Relation index;
	ListCell *cell;
	bool useful;

	if (info->hypothetical)
		return true;
	index = index_open(info->indexoid, NoLock);
	useful = index_is_current(index);
	if (!useful)
		index_advise_reindex(index);
	foreach (cell, conditions)
		useful = useful && can_answer(index, lfirst(cell));
	index_close(index, NoLock);
	return useful;
}

void
invidx_cost_estimate(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
					 Cost *total_cost, Selectivity *selectivity, double *correlation, double *pages)
{
	IndexOptInfo *info = path->indexinfo;
	List *conditions = get_quals_from_indexclauses(path->indexclauses);
	double rows;

	*selectivity = clauselist_selectivity(root, add_predicate_to_index_quals(info, conditions),
										  (int) info->rel->relid, JOIN_INNER, NULL);
	*correlation = 0;

	/* A match takes a few bytes, in lists that are read from start to end. */
	rows = clamp_row_est(*selectivity * info->rel->tuples);
	*pages = Min(ceil(rows * sizeof(ItemPointerData) / BLCKSZ), info->pages);
	*startup_cost = index_other_operands_eval_cost(root, conditions) +
					list_length(conditions) * QUERY_SETUP_OPERATORS * cpu_operator_cost;
	*total_cost = *startup_cost + rows * cpu_index_tuple_cost +
				  (random_page_cost + *pages * seq_page_cost) / loop_count;

	if (!is_of_use(info, conditions))
	{
		*selectivity = 1;
		*total_cost += disable_cost;
	}
}
