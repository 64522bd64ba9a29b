/*
 * row.h
 *		Matching and scoring by analyzing a row's text: right under any plan.
 */
#ifndef INVIDX_PLANNER_ROW_H
#define INVIDX_PLANNER_ROW_H

#include "fmgr.h"

#include "query/row.h"
#include "query/score.h"

/* _invidx_match, _invidx_score and _invidx_tally, which the planner knows by their addresses. */
extern PGDLLEXPORT Datum invidx_match(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum invidx_score(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum invidx_tally(PG_FUNCTION_ARGS);

extern Datum tally_value(RowMatcher *matcher, const SearchQuery *query, Datum value, Oid type);

/* Adds the share of one column, which is not NULL, to "score". */
extern double score_column(RowMatcher *matcher, const Scorer *scorer, double score, int column,
						   Datum value, Oid type);

extern void report_column_count(int expected, int given) __attribute__((noreturn));

#endif
