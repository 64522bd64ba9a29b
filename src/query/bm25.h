/*
 * bm25.h
 *		One term's share of a score.
 *
 * A share is weight / (1 + (base + per_word * length) / count), in single precision.  Written so,
 * rounding never makes it fall as the count grows or the length falls, so bounds hold exactly.
 * Every path does the same operations in the same order, and so gives the same bits.
 */
#ifndef INVIDX_BM25_H
#define INVIDX_BM25_H

#include "codec/bitset.h"
#include "codec/length.h"
#include "query/score.h"

typedef struct Bm25
{
	float weight; /* no share is greater; 0 for a term that is not scored */
	float base;   /* above 0, so that a count of 0 gives a share of 0 */
	float per_word;
} Bm25;

/* A score is the sum, in double precision, of the shares in order of column and then of term. */
extern const Bm25 *scorer_term(const Scorer *scorer, int column, int term);

static ALWAYS_INLINE float
bm25_damping(const Bm25 *bm25, uint16 length)
{
	return bm25->base + bm25->per_word * (float) length_decode(length);
}

static ALWAYS_INLINE float
bm25_share(const Bm25 *bm25, float count, uint16 length)
{
	return bm25->weight / (1.0F + bm25_damping(bm25, length) / count);
}

/* No lower count gives a share of "needed", however short the document. */
static inline uint32
bm25_least_count(const Bm25 *bm25, float needed)
{
	double lowered = needed * (1 - 1e-6);

	if (lowered <= 0 || lowered >= bm25->weight)
		return 1;
	return (uint32) Min(bm25->base * lowered / (bm25->weight - lowered), PG_INT32_MAX) + 1;
}

/*
 * Computes the shares of some documents, and sets the bits of those that reach "needed".
 * "lengths" is by document.
 */
extern void bm25_shares(const Bm25 *bm25, const uint16 *lengths, const uint32 *docs,
						const uint32 *counts, uint32 ndocs, float needed, float *shares,
						uint64 *reached);

/* Bounds each block from posting_list_impacts(), and returns the greatest. */
extern float bm25_block_bounds(const Bm25 *bm25, const uint16 *lengths, const uint8 *counts,
							   uint32 nblocks, float *bounds);

#endif
