/*
 * search.h
 *		Queries against segments: matches, counts and the best scores.
 *
 * Results are exact for the rows that the segments hold and have not marked dead; whether a row
 * is visible is for the caller to check.  No call leaves a page pinned.  All is freed with the
 * memory context that was current at searcher_create(), which should span one query's use.
 */
#ifndef INVIDX_SEARCH_H
#define INVIDX_SEARCH_H

#include "query/score.h"
#include "segment/segment.h"

/* A query and the index columns (from 0) that it sees as one document. */
typedef struct QueryTarget
{
	const SearchQuery *query;
	int ncolumns;
	int columns[INDEX_MAX_KEYS];
	bool is_array; /* ARRAY[a, b], which is not NULL even if its elements are */
} QueryTarget;

typedef struct Hit
{
	ItemPointerData tid;
	double score; /* if the search has a scorer */
} Hit;

/* Looks each term up once, for the statistics and all the searches that it serves. */
typedef struct Searcher Searcher;

extern Searcher *searcher_create(SegmentSet *segments);

/* Adds to "sums", an array by the target's columns.  Dead rows count. */
extern void searcher_add_statistics(Searcher *searcher, const QueryTarget *target,
									Statistics *sums);

/*
 * Shows the words that a word, prefix or typo term stands for, hidden ones excepted, once for each
 * segment that has them.  "rows" counts dead rows too.
 */
typedef void (*WordVisitor)(void *arg, const char *word, uint32 length, uint32 rows);
extern void searcher_visit_words(Searcher *searcher, int column, const QueryTerm *term,
								 WordVisitor visit, void *arg);

/* Shows each row where a term of the query occurs, and how often. */
typedef void (*RowVisitor)(void *arg, ItemPointerData tid, uint32 count);
extern void searcher_visit_rows(Searcher *searcher, int column, const SearchQuery *query, int term,
								RowVisitor visit, void *arg);

/*
 * A search is set up, then read in one of the three ways below.  With no condition, every row
 * matches.  The scorer's query and columns need not be those of a condition.
 */
typedef struct Search Search;

extern Search *search_create(Searcher *searcher);
extern void search_require(Search *search, const QueryTarget *condition);
extern void search_score_by(Search *search, const QueryTarget *target, const Scorer *scorer);

/* The next matches in document order, valid until the next call.  Returns 0 at the end. */
extern int search_next(Search *search, const Hit **hits);

/*
 * The next matches, best first; about "wanted" of them, within work_mem.  Each call costs about
 * as much as a top-k, so let "wanted" grow geometrically.  A row whose scored columns are all NULL
 * has score 0 here.
 */
extern int search_next_best(Search *search, uint64 wanted, const Hit **hits);

/*
 * Counts the matches on heap blocks that are surely visible, and shows the others to "check".
 * Bit (block % 64) of doubtful[block / 64] is set where a block may not be all-visible; so may any
 * block from "nblocks" on.
 */
typedef void (*DoubtVisitor)(void *arg, ItemPointerData tid);
extern uint64 search_count(Search *search, const uint64 *doubtful, BlockNumber nblocks,
						   DoubtVisitor check, void *arg);

/* An estimate of the matches, from the dictionary alone. */
extern double search_estimate(Search *search);

#endif
