/*
 * tally.h
 *		A search's matches, each with its length and how often each term of a query occurs in it.
 *
 * That is all that matching and BM25 need to know of a text, and the tallies of rows add up.
 */
#ifndef INVIDX_TALLY_H
#define INVIDX_TALLY_H

#include "query/search.h"

typedef struct Tally
{
	ItemPointerData tid;
	uint16 length;  /* as length_encode() gives it, or LENGTH_NULL */
	uint64 *counts; /* by term */
} Tally;

/* It leaves no page pinned, and lives in the current memory context. */
typedef struct TallyReader TallyReader;

extern TallyReader *tally_reader_create(Search *search, const SearchQuery *query, int column);

/* The next match in document order, valid until the next call; NULL at the end. */
extern const Tally *tally_reader_next(TallyReader *reader);

#endif
