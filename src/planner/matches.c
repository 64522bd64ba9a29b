/*
 * matches.c
 *		A scan's conditions and scores at run time: from the index, or from a row.
 */
#include "postgres.h"

#include "access/genam.h"
#include "executor/executor.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "planner/bind.h"
#include "planner/column.h"
#include "planner/matches.h"
#include "planner/prefetch.h"
#include "planner/row.h"
#include "planner/tally.h"
#include "query/tally.h"

/* How many of the best to ask for: with no LIMIT in sight, at most at first, and next time. */
#define DEFAULT_WANTED 20
#define MAX_FIRST_WANTED 1e6
#define WANTED_GROWTH 8

typedef struct BoundOperand
{
	QueryTarget target; /* its query is NULL if an argument is */
	const QueryValue *value;
	Scorer *scorer;
	RowMatcher *matcher;
} BoundOperand;

typedef struct Stream
{
	Search *search;
	const Hit *next;
	int remaining;
	int prefetched; /* of those */
	bool ended;
} Stream;

void
matches_init(Matches *matches, CustomScanState *owner, const ScanPlan *plan)
{
	matches->plan = plan;
	matches->owner = owner;
	matches->index = index_open(plan->index, AccessShareLock);
	matches->scores = palloc0(plan->nscores * sizeof(NullableDatum));
	matches->context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx search", ALLOCSET_DEFAULT_SIZES);
}

void
matches_end(Matches *matches)
{
	MemoryContextDelete(matches->context);
	index_close(matches->index, NoLock);
}

static List *
argument_expressions(const Matches *matches)
{
	return castNode(CustomScan, matches->owner->ss.ps.plan)->custom_exprs;
}

/* Left until the first row is asked for, which for many partitions is never. */
static void
prepare(Matches *matches)
{
	PlanState *owner = &matches->owner->ss.ps;
	MemoryContext outer = MemoryContextSwitchTo(owner->state->es_query_cxt);
	List *expressions = argument_expressions(matches);
	ListCell *cell;

	matches->arguments = palloc0((list_length(expressions) + 1) * sizeof(ExprState *));
	foreach (cell, expressions)
		if (!IsA(lfirst(cell), Const))
			matches->arguments[foreach_current_index(cell)] = ExecInitExpr(lfirst(cell), owner);
	PredicateLockRelation(matches->index, owner->state->es_snapshot);
	matches->view = index_view_open(matches->index);
	MemoryContextSwitchTo(outer);
}

static NullableDatum *
evaluate_arguments(Matches *matches)
{
	List *expressions = argument_expressions(matches);
	NullableDatum *values = palloc(list_length(expressions) * sizeof(NullableDatum));
	ListCell *cell;

	foreach (cell, expressions)
	{
		int place = foreach_current_index(cell);
		Const *constant = lfirst(cell);

		if (matches->arguments[place] == NULL)
			values[place] = (NullableDatum){constant->constvalue, constant->constisnull};
		else
			values[place].value =
				ExecEvalExpr(matches->arguments[place], matches->owner->ss.ps.ps_ExprContext,
							 &values[place].isnull);
	}
	return values;
}

/* Leaves the operand without a query if an argument is NULL. */
static void
bind_operand(Matches *matches, int number, const NullableDatum *values)
{
	const ScanOperand *planned = matches->plan->operands;
	BoundOperand *operand = &matches->operands[number];
	int place = planned[number].arguments[SCORE_QUERY];

	operand->target = planned[number].target;
	for (int i = SCORE_QUERY; i < planned[number].narguments; i++)
		if (values[planned[number].arguments[i]].isnull)
			return;
	for (int earlier = 0; earlier < number; earlier++)
		if (planned[earlier].arguments[SCORE_QUERY] == place &&
			matches->operands[earlier].value != NULL)
		{
			operand->value = matches->operands[earlier].value;
			operand->target.query = matches->operands[earlier].target.query;
			return;
		}
	operand->value = DatumGetQueryValue(values[place].value);
	named_analyzer(operand->value);
	operand->target.query = query_value_parse(operand->value);
}

static void
make_scorer(Matches *matches, int number, const NullableDatum *values)
{
	const ScanOperand *planned = &matches->plan->operands[number];
	BoundOperand *operand = &matches->operands[number];
	StatisticsRequest request = {operand->value, operand->target.query,
								 matches->searcher != NULL ? matches->plan->index : InvalidOid,
								 matches->searcher};
	Datum arguments[SCORE_MAX_ARGUMENTS] = {0};
	int ncolumns;

	for (int i = SCORE_WEIGHTS; i < planned->narguments; i++)
		arguments[i] = values[planned->arguments[i]].value;
	operand->scorer =
		scorer_for_call(matches->owner->ss.ps.state->es_query_cxt, arguments, &request, &ncolumns);
	if (ncolumns != operand->target.ncolumns)
		report_column_count(ncolumns, operand->target.ncolumns);
}

static double
hinted_count(const NullableDatum *values, int place)
{
	return place < 0 || values[place].isnull ? 0
											 : (double) Max(DatumGetInt64(values[place].value), 0);
}

/* A few more than the page needs, for dead rows, and for a sort that reads on to break ties. */
static uint64
first_wanted(const ScanPlan *plan, const NullableDatum *values)
{
	double limit = hinted_count(values, plan->limit);
	double rows = (limit > 0 ? limit : DEFAULT_WANTED) + hinted_count(values, plan->offset);

	return (uint64) Min((rows * plan->page_share * 1.125 + 1) / plan->filter_selectivity,
						MAX_FIRST_WANTED);
}

static const QueryTarget *
tally_target(const Matches *matches)
{
	return &matches->operands[matches->plan->nconditions].target;
}

static TallyReader *
open_tallies(Matches *matches)
{
	const QueryTarget *target = tally_target(matches);

	if (matches->is_empty || target->query == NULL)
		return NULL;
	return tally_reader_create(matches_search(matches), target->query, target->columns[0]);
}

void
matches_start(Matches *matches)
{
	const ScanPlan *plan = matches->plan;
	int noperands = plan->nconditions + plan->nscores;
	const NullableDatum *values;
	MemoryContext outer;
	bool index_answers;

	if (matches->arguments == NULL)
		prepare(matches);
	MemoryContextReset(matches->context);
	outer = MemoryContextSwitchTo(matches->context);
	values = evaluate_arguments(matches);
	matches->operands = palloc0(noperands * sizeof(BoundOperand));
	matches->streams = NULL;
	matches->is_empty = false;
	index_answers = matches->view != NULL;
	for (int i = 0; i < noperands; i++)
	{
		const SearchQuery *query;

		bind_operand(matches, i, values);
		query = matches->operands[i].target.query;
		matches->is_empty |= query == NULL && i < plan->nconditions;
		index_answers &= query == NULL || query->analyzer == index_analyzer(matches->index);
	}
	matches->searcher = index_answers ? searcher_create(matches->view->segments) : NULL;
	for (int i = plan->nconditions; i < noperands && !matches->is_empty; i++)
		if (matches->operands[i].value != NULL && !plan->gives_tally)
			make_scorer(matches, i, values);
	matches->tallies = plan->gives_tally && index_answers ? open_tallies(matches) : NULL;
	matches->is_ranked =
		plan->order == ORDER_SCORE && matches->operands[plan->nconditions].scorer != NULL;
	matches->wanted = matches->is_ranked ? first_wanted(plan, values) : 0;
	if (index_answers)
		pgstat_count_index_scan(matches->index);
	MemoryContextSwitchTo(outer);
}

Search *
matches_search(Matches *matches)
{
	Search *search = search_create(matches->searcher);

	for (int i = 0; i < matches->plan->nconditions; i++)
		search_require(search, &matches->operands[i].target);
	return search;
}

static void
refill(Matches *matches, int number)
{
	MemoryContext outer = MemoryContextSwitchTo(matches->context);
	Stream *stream = &matches->streams[number];

	if (stream->search == NULL)
	{
		const BoundOperand *score = &matches->operands[matches->plan->nconditions + number];

		stream->search = matches_search(matches);
		if (matches->plan->nscores > 0 && score->scorer != NULL)
			search_score_by(stream->search, &score->target, score->scorer);
	}
	if (matches->is_ranked)
	{
		stream->remaining = search_next_best(stream->search, matches->wanted, &stream->next);
		matches->wanted = Min(matches->wanted * WANTED_GROWTH, PG_INT32_MAX);
	}
	else
		stream->remaining = search_next(stream->search, &stream->next);
	stream->ended = stream->remaining == 0;
	MemoryContextSwitchTo(outer);
}

/* The tally is made in the per-tuple memory context. */
static bool
next_tally(Matches *matches, ItemPointer tid)
{
	ExprContext *context = matches->owner->ss.ps.ps_ExprContext;
	const Tally *tally = tally_reader_next(matches->tallies);
	MemoryContext outer;

	if (tally == NULL)
		return false;
	*tid = tally->tid;
	ResetExprContext(context);
	outer = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	matches->scores[0] = (NullableDatum){
		tally_datum(tally->length, tally->counts, tally_target(matches)->query->nterms),
		tally->length == LENGTH_NULL};
	MemoryContextSwitchTo(outer);
	return true;
}

static bool
next_hit(Matches *matches, ItemPointer tid)
{
	int nscores = matches->plan->nscores;
	int nstreams = Max(nscores, 1);

	if (matches->streams == NULL)
		matches->streams = MemoryContextAllocZero(matches->context, nstreams * sizeof(Stream));
	for (int i = 0; i < nstreams; i++)
	{
		Stream *stream = &matches->streams[i];

		if (stream->remaining == 0 && !stream->ended)
			refill(matches, i);
		if (stream->ended)
			return false;
		if (matches->is_ranked && stream->prefetched-- == 0)
			stream->prefetched = prefetch_rows(matches->owner, stream->next, stream->remaining) - 1;
		*tid = stream->next->tid;
		if (i < nscores)
			matches->scores[i] =
				(NullableDatum){Float8GetDatum(stream->next->score),
								matches->operands[matches->plan->nconditions + i].scorer == NULL};
		stream->next++;
		stream->remaining--;
	}
	return true;
}

bool
matches_next(Matches *matches, ItemPointer tid)
{
	if (!(matches->tallies != NULL ? next_tally : next_hit)(matches, tid))
		return false;
	if (!matches->plan->is_discreet)
		pgstat_count_index_tuples(matches->index, 1);
	return true;
}

/* The index's columns for one row. */
typedef struct IndexedRow
{
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];
	const Oid *types;
} IndexedRow;

static RowMatcher *
operand_matcher(Matches *matches, BoundOperand *operand)
{
	if (operand->matcher == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(matches->context);

		operand->matcher = row_matcher_create(operand->target.query);
		MemoryContextSwitchTo(outer);
	}
	return operand->matcher;
}

static bool
row_matches(RowMatcher *matcher, const QueryTarget *target, const IndexedRow *row)
{
	uint64 *counts = palloc0(target->query->nterms * sizeof(uint64));

	for (int i = 0; i < target->ncolumns; i++)
	{
		int column = target->columns[i];

		if (row->nulls[column] && !target->is_array)
			return false;
		if (row->nulls[column])
			continue;
		row_matcher_read(matcher, row->values[column], row->types[column]);
		for (int term = 0; term < target->query->nterms; term++)
			counts[term] += row_matcher_counts(matcher)[term];
	}
	return query_node_holds(target->query->root, counts);
}

static NullableDatum
row_score(Matches *matches, BoundOperand *operand, const IndexedRow *row)
{
	int first = operand->target.columns[0];
	double score = 0;

	if (matches->plan->gives_tally && operand->value != NULL && !row->nulls[first])
		return (NullableDatum){tally_value(operand_matcher(matches, operand), operand->target.query,
										   row->values[first], row->types[first]),
							   false};
	if (operand->scorer == NULL)
		return (NullableDatum){0, true};
	for (int i = 0; i < operand->target.ncolumns; i++)
	{
		int column = operand->target.columns[i];

		if (!row->nulls[column])
			score = score_column(operand_matcher(matches, operand), operand->scorer, score, i,
								 row->values[column], row->types[column]);
	}
	return (NullableDatum){Float8GetDatum(score), false};
}

/* Evaluates the keys that the operands use, and no others. */
static void
read_keys(Matches *matches, TupleTableSlot *slot, IndexedRow *row)
{
	const ScanPlan *plan = matches->plan;
	PlanState *owner = &matches->owner->ss.ps;

	owner->ps_ExprContext->ecxt_scantuple = slot;
	for (int i = 0; i < plan->nconditions + plan->nscores; i++)
		for (int j = 0; j < plan->operands[i].target.ncolumns; j++)
		{
			int column = plan->operands[i].target.columns[j];

			if (matches->keys[column] == NULL)
			{
				MemoryContext outer = MemoryContextSwitchTo(owner->state->es_query_cxt);

				matches->keys[column] =
					ExecInitExpr((Expr *) index_key(matches->index, column), NULL);
				MemoryContextSwitchTo(outer);
			}
			row->values[column] =
				ExecEvalExpr(matches->keys[column], owner->ps_ExprContext, &row->nulls[column]);
		}
}

bool
matches_recheck(Matches *matches, TupleTableSlot *slot)
{
	const ScanPlan *plan = matches->plan;
	IndexedRow row = {.types = matches->index->rd_opcintype};
	MemoryContext outer =
		MemoryContextSwitchTo(matches->owner->ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
	bool holds = !matches->is_empty;

	read_keys(matches, slot, &row);
	for (int i = 0; i < plan->nconditions && holds; i++)
		holds = row_matches(operand_matcher(matches, &matches->operands[i]),
							&matches->operands[i].target, &row);
	for (int i = 0; i < plan->nscores && holds; i++)
		matches->scores[i] = row_score(matches, &matches->operands[plan->nconditions + i], &row);
	MemoryContextSwitchTo(outer);
	return holds;
}
