/*
 * score.h
 *		BM25.  The index and a single row give a score with the same bits.
 */
#ifndef INVIDX_SCORE_H
#define INVIDX_SCORE_H

#include "query/query.h"

/* What BM25 needs to know about one column.  Those of partitions and shards add up. */
typedef struct Statistics
{
	uint64 documents; /* rows where the column is not NULL */
	uint64 words;     /* their total length */
	uint64 *df;       /* by term; read only where score_needs_df() says so */
} Statistics;

/* An array of "ncolumns", all zero. */
extern Statistics *statistics_create(const SearchQuery *query, int ncolumns);

/* By term: whether its df enters the score. */
extern bool *score_needs_df(const SearchQuery *query);

extern double bm25_idf(uint64 documents, uint64 df);

typedef struct Scorer Scorer;

/* Raises an error unless k1 >= 0, 0 <= b <= 1 and weights >= 0.  NULL weights are all 1. */
extern Scorer *scorer_create(const SearchQuery *query, int ncolumns, const Statistics *statistics,
							 const double *weights, double k1, double b);

/* Adds a column's share to "score"; go through the columns in order.  "counts" is by term. */
extern double scorer_add_column(const Scorer *scorer, double score, int column,
								const uint64 *counts, uint64 length);

#endif
