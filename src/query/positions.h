/*
 * positions.h
 *		What phrases and alternatives do with positions in one text, in a row or in the index.
 *
 * Arrays increase, and have BITPACK_SLACK_VALUES of room after their last value.
 */
#ifndef INVIDX_POSITIONS_H
#define INVIDX_POSITIONS_H

#include "query/query.h"
#include "segment/array.h"

/* Keeps the starts that have one of "others" at that distance, which may be negative. */
extern void positions_keep_followed(Uint32Array *starts, const Uint32Array *others, int32 distance);

/* Keeps the starts that have no break within the next "span" positions. */
extern void positions_keep_unbroken(Uint32Array *starts, const Uint32Array *breaks, uint32 span);

/* Sorts any positions and drops repeats; returns how many are left. */
extern size_t positions_normalize(uint32 *positions, size_t count);

/* The offset of a phrase's last part if it has a gap, which a break could lie in; else 0. */
static inline uint32
phrase_gapped_span(const QueryTerm *phrase)
{
	uint32 span = phrase->parts[phrase->nparts - 1].offset;

	return span >= (uint32) phrase->nparts ? span : 0;
}

#endif
