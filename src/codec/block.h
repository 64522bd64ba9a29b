/*
 * block.h
 *		A block: up to 128 of a word's documents, with their counts and where their positions lie.
 *
 *	block	  := count_width:u8 gap_width:u8 counts widths [positions:varint] gaps
 *	counts	  := count - 1 for each document, bit-packed at count_width bits
 *	widths	  := 5 bits for each group of 8 documents: the width, at least 1, of its position gaps
 *	positions := where its position gaps start among the word's, in bytes; left out if 0
 *	gaps	  := the documents skipped before each, bit-packed at gap_width bits
 *
 * Any one count can be read alone.  The position gaps of a block's documents follow one another
 * with no padding, so those of any one document can be found from the counts and widths.
 */
#ifndef INVIDX_CODEC_BLOCK_H
#define INVIDX_CODEC_BLOCK_H

#include "codec/bitpack.h"
#include "codec/varint.h"

#define BLOCK_DOCS 128
#define BLOCK_GROUP_DOCS 8
#define BLOCK_GROUPS (BLOCK_DOCS / BLOCK_GROUP_DOCS)
#define BLOCK_HEADER_BYTES 2
#define BLOCK_MAX_GAP_WIDTH 24
#define BLOCK_WIDTH_BITS 5
#define BLOCK_MAX_BYTES                                                                            \
	(BLOCK_HEADER_BYTES + BLOCK_DOCS * (BLOCK_MAX_GAP_WIDTH + BITPACK_MAX_WIDTH) / 8 +             \
	 BLOCK_GROUPS * BLOCK_WIDTH_BITS / 8 + VARINT_MAX_BYTES)

/* Room for a block's documents or counts, as they are unpacked. */
#define BLOCK_ROOM (BLOCK_DOCS + BITPACK_SLACK_VALUES)

typedef struct BlockContents
{
	int ndocs;
	uint32 docs[BLOCK_DOCS];
	uint32 counts[BLOCK_DOCS];
	uint32 widths[BLOCK_GROUPS];
	uint64 positions;
} BlockContents;

/*
 * "first" is the lowest document that the block could hold.  Returns the size; "out" needs
 * BITPACK_SLACK_BYTES beyond BLOCK_MAX_BYTES.
 */
extern size_t block_encode(const BlockContents *contents, uint32 first, uint8 *out);

/* Cuts the gaps off a block whose documents are kept elsewhere, and returns its new size. */
extern size_t block_drop_gaps(uint8 *bytes, size_t size, uint32 ndocs);

/* A block being read.  BITPACK_SLACK_BYTES beyond its size must be readable. */
typedef struct PackedBlock
{
	const uint8 *bytes;
	uint32 size;
	uint32 ndocs; /* 1 to BLOCK_DOCS */
} PackedBlock;

/* Where the positions of a block's documents lie. */
typedef struct PositionMap
{
	uint32 before[1 + BLOCK_ROOM]; /* how many precede each document's */
	uint32 widths[BLOCK_GROUPS];
	uint64 group_bits[BLOCK_GROUPS]; /* from the start of the word's positions */
} PositionMap;

/* Whatever the bytes are, these stay in bounds.  They return false, or 0, for a damaged block. */
extern bool block_read_docs(PackedBlock block, uint32 first, uint32 last, uint32 *docs);
extern bool block_read_counts(PackedBlock block, uint32 *counts);
extern bool block_map_positions(PackedBlock block, PositionMap *map);

static ALWAYS_INLINE uint32
block_count(PackedBlock block, uint32 index)
{
	uint32 width = block.bytes[0];
	uint32 bit = index * width;

	if (unlikely(width > BITPACK_MAX_WIDTH || bit / 8 >= block.size))
		return 0;
	return bitpack_get(block.bytes + BLOCK_HEADER_BYTES, bit, (int) width) + 1;
}

static ALWAYS_INLINE uint64
position_map_bit(const PositionMap *map, uint32 index)
{
	uint32 group = index / BLOCK_GROUP_DOCS;
	uint32 skipped = map->before[index] - map->before[index - index % BLOCK_GROUP_DOCS];

	return map->group_bits[group] + (uint64) skipped * map->widths[group];
}

#endif
