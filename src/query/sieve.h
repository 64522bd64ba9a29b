/*
 * sieve.h
 *		A segment's short words in memory, arranged to find those near a misspelled one.
 */
#ifndef INVIDX_SIEVE_H
#define INVIDX_SIEVE_H

#include "query/typo.h"
#include "segment/dictionary.h"

/* Of one column of a stored segment, and cached with it. */
typedef struct Sieve
{
	uint64 seeks; /* that walks have made for want of it; they count their own */
	bool was_tried;
	int ngroups;
	const struct SieveGroup *groups; /* NULL until it is filled, and if it would be too large */
} Sieve;

/* Fills the sieve once the walks have cost as much as that does. */
extern Sieve *segment_sieve(Segment *segment, int column);

/* Lists the words that "typo" accepts, in order.  False if only a walk can tell. */
extern bool sieve_sift(const Sieve *sieve, const QueryTerm *term, TypoMatcher *typo,
					   KeyArray *words);

#endif
