/*
 * value.h
 *		The invidxquery type: a query's text and options, parsed where it is used.
 *
 * A value holds no OIDs, so it can be stored, dumped and sent to another server.  Every function
 * that makes one checks the limits, so parsing a value that names its analyzer cannot fail.
 */
#ifndef INVIDX_VALUE_H
#define INVIDX_VALUE_H

#include "fmgr.h"

#include "query/parse.h"
#include "query/score.h"

/* A varlena.  Equal bytes mean equal queries. */
typedef struct QueryValue QueryValue;

#define DatumGetQueryValue(datum) ((QueryValue *) PG_DETOAST_DATUM(datum))
#define PG_GETARG_QUERY_VALUE(n) DatumGetQueryValue(PG_GETARG_DATUM(n))

/* All that a value holds.  The two extras need an analyzer, as it decides the terms. */
typedef struct QueryFields
{
	TypedQuery source;
	int only_term; /* or -1 */
	int ncolumns;  /* of statistics; 0 if there are none */
	int nterms;
	const Statistics *statistics;
} QueryFields;

extern QueryValue *query_value_make(const QueryFields *fields);

/* The result points into the value. */
extern QueryFields query_value_fields(const QueryValue *value);

/* The text with the default options.  "analyzer" may be NULL. */
extern QueryValue *query_value_from_text(const text *source, const Analyzer *analyzer);

/*
 * Any of these word, prefix and typo terms, taken as they are and not analyzed again.  With an
 * empty prefix, or past the limits of a query, it matches every row.
 */
extern QueryValue *query_value_from_terms(const Analyzer *analyzer, const QueryTerm *terms,
										  int nterms);

/* The analyzer that the value names, or NULL. */
extern const Analyzer *query_value_analyzer(const QueryValue *value);

/* The value itself if it names an analyzer, or else a copy that names this one. */
extern QueryValue *query_value_bind(QueryValue *value, const Analyzer *analyzer);

/* Uses "standard" if the value names no analyzer.  The result does not point into the value. */
extern SearchQuery *query_value_parse(const QueryValue *value);

/* A copy whose root is that one term of the parsed query.  The terms stay as they are. */
extern QueryValue *query_value_only_term(const QueryValue *value, int term);

/* A copy that carries statistics: an array by column, for the terms of the parsed query. */
extern QueryValue *query_value_with_statistics(const QueryValue *value, int ncolumns,
											   const Statistics *statistics);

/* The statistics that the value carries, or NULL. */
extern Statistics *query_value_statistics(const QueryValue *value, int *ncolumns);

#endif
