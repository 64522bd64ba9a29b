/*
 * block.h
 *		A block: up to 128 of a word's documents, with their counts and where their positions lie.
 *
 *	block	  := doc_format:u8 count_width:u8 docs counts widths [positions:varint]
 *	docs	  := gaps, bit-packed at doc_format bits			if doc_format < BLOCK_BITSET
 *			   | (doc_format - BLOCK_BITSET) 64-bit words, from the word of the lowest document
 *				 that the block could hold
 *	counts	  := count - 1 for each document, bit-packed at count_width bits
 *	widths	  := 5 bits for each group of 8 documents: the width, at least 1, of its position gaps
 *	positions := where its position gaps start among the word's, in bytes; left out if 0
 *
 * The position gaps of a block's documents follow one another with no padding, so those of any
 * one document can be found from the counts and widths, and read alone.
 */
#ifndef INVIDX_BLOCK_H
#define INVIDX_BLOCK_H

#include "codec/bitpack.h"
#include "codec/bitset.h"
#include "codec/varint.h"

#define BLOCK_DOCS 128
#define BLOCK_GROUP_DOCS 8
#define BLOCK_GROUPS (BLOCK_DOCS / BLOCK_GROUP_DOCS)
#define BLOCK_MAX_GAP_WIDTH 24
#define BLOCK_BITSET 32
#define BLOCK_BITSET_MAX_WORDS 20
#define BLOCK_WIDTH_BITS 5
#define BLOCK_MAX_BYTES                                                                            \
	(2 + BLOCK_DOCS * (BLOCK_MAX_GAP_WIDTH + BITPACK_MAX_WIDTH) / 8 +                              \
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
 * "first" is the lowest document that the block could hold.  A bitset is chosen for dense blocks,
 * if allowed.  Returns the size; "out" needs BITPACK_SLACK_BYTES beyond BLOCK_MAX_BYTES.
 */
extern size_t block_encode(const BlockContents *contents, uint32 first, bool allow_bitset,
						   uint8 *out);

/* A block being read.  Whatever its bytes are, no function here reads or writes out of bounds. */
typedef struct Block
{
	uint32 ndocs;
	uint32 first; /* its documents lie in first .. last */
	uint32 last;
	uint32 size;
	int nwords; /* of its bitset, or 0 */
	int count_width;
	const uint8 *counts;
	uint64 words[BLOCK_BITSET_MAX_WORDS];
	uint8 bytes[BLOCK_MAX_BYTES + BITPACK_SLACK_BYTES];
} Block;

/* Where the positions of a block's documents lie. */
typedef struct PositionMap
{
	uint32 before[1 + BLOCK_ROOM]; /* how many precede each document's */
	uint32 widths[BLOCK_GROUPS];
	uint64 group_bits[BLOCK_GROUPS]; /* from the start of the word's positions */
} PositionMap;

/* Those that return bool return false for a damaged block. */

/* Fill in ndocs, first, last, size and bytes; this does the rest. */
extern bool block_parse(Block *block);
extern bool block_read_docs(const Block *block, uint32 *docs);
extern bool block_map_positions(const Block *block, PositionMap *map);

static ALWAYS_INLINE uint32
block_count(const Block *block, uint32 index)
{
	return bitpack_get(block->counts, (uint64) index * block->count_width, block->count_width) + 1;
}

static ALWAYS_INLINE uint64
position_map_bit(const PositionMap *map, uint32 index)
{
	uint32 group = index / BLOCK_GROUP_DOCS;
	uint32 skipped = map->before[index] - map->before[index - index % BLOCK_GROUP_DOCS];

	return map->group_bits[group] + (uint64) skipped * map->widths[group];
}

#endif
