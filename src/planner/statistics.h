/*
 * statistics.h
 *		A column's statistics for a query, as the current user may know them.
 *
 * A "source" is an oid[] of Origins: which tables give the statistics of which column.  It names
 * no index and holds no figure, so a cached plan never goes stale.  Anyone can make one up, so
 * everything about it is checked when it is used.
 */
#ifndef INVIDX_STATISTICS_H
#define INVIDX_STATISTICS_H

#include "utils/array.h"

#include "planner/origin.h"
#include "query/search.h"
#include "query/value.h"

/* The arguments of _invidx_score. */
typedef enum ScoreArgument
{
	SCORE_BODY,
	SCORE_QUERY,
	SCORE_WEIGHTS,
	SCORE_K1,
	SCORE_B,
	SCORE_SOURCE, /* optional */
	SCORE_MAX_ARGUMENTS
} ScoreArgument;

/* The defaults of invidx_score. */
#define DEFAULT_K1 1.2
#define DEFAULT_B 0.75

/* Whether current indexes with that analyzer hold all the rows of a table's column. */
extern bool column_is_fully_indexed(Oid relid, AttrNumber attnum, const Analyzer *analyzer);

/* Empty unless each element of the traced text is that of one column at a time. */
extern ArrayType *source_from_trace(const Trace *trace);
extern int source_columns(const ArrayType *source);
extern bool source_has_table(const ArrayType *source, bool (*test)(Oid relid));

typedef struct StatisticsRequest
{
	const QueryValue *value;  /* names its analyzer */
	const SearchQuery *query; /* the same, parsed */
	Oid open_index;           /* optional: an index that the caller has a searcher on */
	Searcher *searcher;
} StatisticsRequest;

/* An array of source_columns(), which also checks privileges.  Raises an error if there is none. */
extern Statistics *source_statistics(const ArrayType *source, const StatisticsRequest *request);

/* A copy of the query, which names its analyzer, that carries the source's statistics. */
extern QueryValue *embed_statistics(const QueryValue *value, const ArrayType *source);

/*
 * The scorer for the arguments of _invidx_score, of which the source may be 0.  Calls that share
 * an executor's query context ("execution") get the same statistics for the same query.
 */
extern Scorer *scorer_for_call(MemoryContext execution, const Datum *arguments,
							   const StatisticsRequest *request, int *ncolumns);

extern void statistics_add(Statistics *sums, const Statistics *more, const SearchQuery *query);

extern Oid extension_schema(void);

extern void report_no_statistics(void) __attribute__((noreturn));

#endif
