/*
 * postings.h
 *		A list of documents with counts and positions, read a block at a time.
 *
 * A list is a word's stored postings or plain arrays; readers need not know which.
 */
#ifndef INVIDX_POSTINGS_H
#define INVIDX_POSTINGS_H

#include "segment/array.h"
#include "segment/reader.h"

#define NO_MORE_DOCS ((uint32) PG_INT32_MAX)

typedef struct PostingList
{
	Segment *segment;
	uint32 ndocs; /* at least 1 */
	uint32 nblocks;
	const uint32 *last_docs; /* no document of a block is greater, and all of the next are */

	/* stored */
	NodeEntry entry;
	const uint32 *block_ends;
	uint32 only_block[2]; /* what last_docs and block_ends point to if there are no skips */

	/* arrays */
	const uint32 *docs;
	const uint32 *counts;
	const uint32 *positions; /* may be NULL */
	const uint64 *block_positions;
} PostingList;

/* Both allocate in the current context.  A stored list reads nothing until a cursor needs it. */
extern PostingList *posting_list_open(Segment *segment, const NodeEntry *entry);
extern PostingList *posting_list_from_arrays(Segment *segment, uint32 ndocs, const uint32 *docs,
											 const uint32 *counts, const uint32 *positions);

/*
 * The impacts of all blocks, as lengths[BLOCK_IMPACTS][nblocks] and counts likewise, in memory of
 * the current context that starts at *lengths.  Returns false if the list has none.
 */
extern bool posting_list_impacts(const PostingList *list, uint16 **lengths, uint8 **counts);

/* Holds no pin of its own, and may move in either direction. */
typedef struct PostingCursor
{
	const PostingList *list;
	Lane *block_lane;
	Lane *position_lane;
	int32 number; /* of the loaded block, or -1 */
	bool has_docs;
	bool has_ranks;
	bool has_position_map;

	uint32 ranks[BLOCK_BITSET_MAX_WORDS];
	Block block;
	uint32 docs[BLOCK_ROOM]; /* filled up with NO_MORE_DOCS */
	PositionMap position_map;
} PostingCursor;

extern void posting_cursor_start(PostingCursor *cursor, PostingList *list);
extern void posting_cursor_load(PostingCursor *cursor, uint32 number);

/* Short lists lie beside their neighbours in the dictionary: read them all through one lane. */
static inline void
posting_cursor_follow(PostingCursor *cursor, Lane *lane)
{
	if (cursor->list->nblocks == 1)
		cursor->block_lane = cursor->position_lane = lane;
}

/* The block that could hold "doc", or nblocks; "hint" is a block that is not past it, or any. */
extern uint32 posting_list_find_block(const PostingList *list, uint32 hint, uint32 doc);

/* These speak of the loaded block. */
extern void posting_cursor_read_docs(PostingCursor *cursor);
extern void posting_cursor_read_ranks(PostingCursor *cursor);
extern void posting_cursor_counts(const PostingCursor *cursor, uint32 *counts); /* BLOCK_ROOM */

/* Appends a document's positions, with BITPACK_SLACK_VALUES of room after them. */
extern void posting_cursor_positions(PostingCursor *cursor, uint32 index, Uint32Array *positions);

static ALWAYS_INLINE const uint32 *
posting_cursor_docs(PostingCursor *cursor)
{
	if (!cursor->has_docs)
		posting_cursor_read_docs(cursor);
	return cursor->docs;
}

static ALWAYS_INLINE uint32
posting_cursor_count(const PostingCursor *cursor, uint32 index)
{
	if (cursor->list->counts != NULL)
		return cursor->list->counts[(size_t) cursor->number * BLOCK_DOCS + index];
	return block_count(&cursor->block, index);
}

/* How many of the block's documents lie below "doc". */
static ALWAYS_INLINE uint32
posting_cursor_rank(PostingCursor *cursor, uint32 doc)
{
	const uint32 *docs = posting_cursor_docs(cursor);
	uint32 rank = 0;

#pragma GCC unroll 7
	for (uint32 step = BLOCK_DOCS / 2; step > 0; step /= 2)
		rank += (docs[rank + step - 1] < doc) * step;
	return rank + (docs[rank] < doc);
}

static ALWAYS_INLINE bool
posting_cursor_covers(const PostingCursor *cursor, uint32 doc)
{
	return doc >= cursor->block.first && doc <= cursor->block.last;
}

/* Loads the block that could hold "doc"; returns false if there is none. */
static ALWAYS_INLINE bool
posting_cursor_seek(PostingCursor *cursor, uint32 doc)
{
	uint32 number;

	if (posting_cursor_covers(cursor, doc))
		return true;
	number = posting_list_find_block(cursor->list, cursor->number + 1, doc);
	if (number == cursor->list->nblocks)
		return false;
	posting_cursor_load(cursor, number);
	return true;
}

/* Seeks to "doc" and returns its index in the block, or -1 if the list does not hold it. */
static ALWAYS_INLINE int
posting_cursor_find(PostingCursor *cursor, uint32 doc)
{
	const Block *block = &cursor->block;
	uint32 rank;

	if (!posting_cursor_seek(cursor, doc))
		return -1;
	if (block->nwords > 0)
	{
		uint32 bit = doc - block->first / 64 * 64;

		if (!bitset_has(block->words, bit))
			return -1;
		if (!cursor->has_ranks)
			posting_cursor_read_ranks(cursor);
		return (int) bitset_rank(block->words, cursor->ranks, bit);
	}
	rank = posting_cursor_rank(cursor, doc);
	return cursor->docs[rank] == doc ? (int) rank : -1;
}

#endif
