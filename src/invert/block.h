/*
 * block.h
 *		The payload of an inverter's records: a few hundred occurrences of one word.
 *
 *		block = ndocs:byte widths:byte gap* count* position*
 *
 * A gap leads from one document to the next (the first is in the record's header).  Counts are
 * stored less one.  Each array takes as many whole bytes a value as its largest needs, which can
 * be written and read without a branch.  A document's occurrences may go on in the next block.
 */
#ifndef INVIDX_BLOCK_H
#define INVIDX_BLOCK_H

#include "port/pg_bitutils.h"

#include "invert/run.h"

#define BLOCK_MAX_OCCURRENCES 256

StaticAssertDecl(2 + BLOCK_MAX_OCCURRENCES * 9 <= RUN_MAX_PAYLOAD, "a block must fit in a record");

#define BLOCK_WIDTHS(gap, count, position) ((gap) | (count) << 3 | (position) << 5)
#define BLOCK_GAP_WIDTH(widths) ((widths) % 8)
#define BLOCK_COUNT_WIDTH(widths) (((widths) >> 3) % 4)
#define BLOCK_POSITION_WIDTH(widths) ((widths) >> 5) /* 0 if positions are not kept */

#ifdef WORDS_BIGENDIAN
#define LITTLE_ENDIAN_32(value) pg_bswap32(value)
#else
#define LITTLE_ENDIAN_32(value) (value)
#endif

/* The bytes needed for values whose bitwise OR is "bits". */
static inline int
block_width(uint32 bits)
{
	return (pg_leftmost_one_pos64((uint64) bits << 1 | 1) + 7) / 8;
}

/* Both touch four bytes, whatever the width. */
static inline uint8 *
block_put(uint8 *out, uint32 value, int width)
{
	value = LITTLE_ENDIAN_32(value);
	memcpy(out, &value, sizeof(value));
	return out + width;
}

static inline uint32
block_get(const uint8 *in, int width)
{
	uint32 value;

	memcpy(&value, in, sizeof(value));
	return LITTLE_ENDIAN_32(value) & (uint32) ((UINT64CONST(1) << (8 * width)) - 1);
}

#endif
