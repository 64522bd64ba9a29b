/*
 * best.h
 *		The k best matches so far, among those that rank after the ones already returned.
 */
#ifndef INVIDX_BEST_H
#define INVIDX_BEST_H

#include "query/plan.h"

typedef struct Best
{
	size_t k;
	Rank after;
	ARRAY_OF(Rank) heap; /* the worst on top, once there are k */
	MemoryContext context;
	float cutoff; /* the worst score once there are k, and 0 until then */
} Best;

static inline bool
rank_precedes(Rank a, Rank b)
{
	return a.score > b.score || (a.score == b.score && a.place < b.place);
}

static inline uint64
rank_place(int segment_number, uint32 doc)
{
	return (uint64) segment_number << 32 | doc;
}

static inline bool
best_is_full(const Best *best)
{
	return best->heap.count == best->k;
}

static inline bool
best_admits(const Best *best, Rank rank)
{
	return !best_is_full(best) || rank_precedes(rank, best->heap.items[0]);
}

extern void best_add(Best *best, Rank rank);

/* Offers the present segment's matches, skipping what cannot enter; false if it cannot be done. */
extern bool best_prune_segment(Best *best, Search *search);

#endif
