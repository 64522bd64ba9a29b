/*
 * inspect.h
 *		Describing and verifying an index.  Both need an active snapshot.
 */
#ifndef INVIDX_INSPECT_H
#define INVIDX_INSPECT_H

#include "utils/relcache.h"

typedef struct IndexSummary
{
	int64 documents; /* rows with a column that is not NULL, dead ones excepted */
	int64 words;     /* distinct */
	int64 size;
	int64 segments;
	int64 buffered_rows;
	int64 dead_rows;
	int64 free_size; /* what new segments can take without growing the file */
	bool outdated;
} IndexSummary;

/* Adds to "sums". */
extern void index_summarize(Relation index, IndexSummary *sums);

/* Raises an error at the first fault.  It runs the index's expressions as the current user. */
extern void index_check(Relation heap, Relation index);

#endif
