/*
 * scorer.c
 *		The scorer of a call, on statistics that are frozen for one execution of a statement.
 *
 * The index changes while a statement runs, yet every call site and scan must give a row the same
 * score.  They all share the executor's query context, so the statistics are kept there.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "nodes/memnodes.h"
#include "utils/memutils.h"

#include "planner/bind.h"
#include "planner/statistics.h"

typedef struct Frozen
{
	bytea *key; /* the source, then the query */
	Statistics *statistics;
	char status;
} Frozen;

#define SH_PREFIX frozen
#define SH_ELEMENT_TYPE Frozen
#define SH_KEY_TYPE bytea *
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key), VARSIZE(key))
#define SH_EQUAL(table, a, b) same_bytes(a, b)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* Marks the callback that holds a context's table, which needs no clean-up. */
static void
holds_frozen_statistics(void *table)
{
}

static frozen_hash *
frozen_statistics(MemoryContext execution)
{
	MemoryContextCallback *callback;

	/* EvalPlanQual runs a part of the statement in an executor of its own. */
	while (execution->parent != NULL && strcmp(execution->parent->name, "ExecutorState") == 0 &&
		   strcmp(execution->name, "ExecutorState") == 0)
		execution = execution->parent;

	for (callback = execution->reset_cbs; callback != NULL; callback = callback->next)
		if (callback->func == holds_frozen_statistics)
			return callback->arg;
	callback = MemoryContextAlloc(execution, sizeof(MemoryContextCallback));
	callback->func = holds_frozen_statistics;
	callback->arg = frozen_create(execution, 2, NULL);
	MemoryContextRegisterResetCallback(execution, callback);
	return callback->arg;
}

static bytea *
make_key(const ArrayType *source, const QueryValue *value)
{
	Size size = VARHDRSZ + VARSIZE(source) + VARSIZE(value);
	bytea *key = palloc(size);

	SET_VARSIZE(key, size);
	memcpy(VARDATA(key), source, VARSIZE(source));
	memcpy(VARDATA(key) + VARSIZE(source), value, VARSIZE(value));
	return key;
}

static const Statistics *
freeze_statistics(MemoryContext execution, const ArrayType *source, int ncolumns,
				  const StatisticsRequest *request)
{
	frozen_hash *table = frozen_statistics(execution);
	Frozen *entry = frozen_lookup(table, make_key(source, request->value));
	const Statistics *fresh;
	Statistics *kept;
	MemoryContext outer;
	bool found;

	if (entry != NULL)
		return entry->statistics;
	fresh = source_statistics(source, request);

	outer = MemoryContextSwitchTo(table->ctx);
	kept = statistics_create(request->query, ncolumns);
	for (int i = 0; i < ncolumns; i++)
		statistics_add(&kept[i], &fresh[i], request->query);
	frozen_insert(table, make_key(source, request->value), &found)->statistics = kept;
	MemoryContextSwitchTo(outer);
	return kept;
}

/* NULL for an empty array, which stands for equal weights. */
static const double *
read_weights(const ArrayType *weights, int ncolumns)
{
	int nweights = ArrayGetNItems(ARR_NDIM(weights), ARR_DIMS(weights));

	if (nweights == 0)
		return NULL;
	if (nweights != ncolumns || array_contains_nulls((ArrayType *) weights))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("weights must be one number for each column"),
				errdetail_plural("The score is of %d column.", "The score is of %d columns.",
								 ncolumns, ncolumns));
	return (const double *) ARR_DATA_PTR(weights);
}

Scorer *
scorer_for_call(MemoryContext execution, const Datum *arguments, const StatisticsRequest *request,
				int *ncolumns)
{
	const Statistics *statistics = query_value_statistics(request->value, ncolumns);

	if (statistics == NULL)
	{
		const ArrayType *source;

		if (arguments[SCORE_SOURCE] == 0)
			report_no_statistics();
		source = DatumGetArrayTypeP(arguments[SCORE_SOURCE]);
		*ncolumns = source_columns(source);
		statistics = freeze_statistics(execution, source, *ncolumns, request);
	}
	return scorer_create(request->query, *ncolumns, statistics,
						 read_weights(DatumGetArrayTypeP(arguments[SCORE_WEIGHTS]), *ncolumns),
						 DatumGetFloat8(arguments[SCORE_K1]), DatumGetFloat8(arguments[SCORE_B]));
}
