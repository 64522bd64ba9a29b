/*
 * postings.h
 *		A list of documents with counts and positions, read a block at a time.
 *
 * A list is a word's stored postings or plain arrays; readers need not know which.  A posting's
 * "ordinal" is its place in the list: block * BLOCK_DOCS + its index in the block.
 */
#ifndef INVIDX_POSTINGS_H
#define INVIDX_POSTINGS_H

#include "segment/array.h"
#include "segment/reader.h"

/* Above any document, even as a signed integer; and memset() can write it. */
#define NO_MORE_DOCS 0x7F7F7F7FU

typedef struct PostingList
{
	Segment *segment;
	uint32 ndocs; /* at least 1 */
	uint32 nblocks;
	bool is_dense;

	/* No document of a block is greater, and all of the next are.  See posting_list_prepare(). */
	const uint32 *last_docs;

	/* stored */
	NodeEntry entry;
	uint64 chunks;              /* where they start, and the skips end */
	const uint32 *block_starts; /* and where the last one ends */
	uint32 only_block[3];       /* what last_docs and block_starts point to if there are no skips */

	/* arrays */
	const uint32 *docs;
	const uint32 *counts;
	const uint32 *positions; /* may be NULL */
	const uint64 *block_positions;
} PostingList;

/* Both allocate in the current context.  A stored list reads nothing until it must. */
extern PostingList *posting_list_open(Segment *segment, const NodeEntry *entry);
extern PostingList *posting_list_from_arrays(Segment *segment, uint32 ndocs, const uint32 *docs,
											 const uint32 *counts, const uint32 *positions);

extern void posting_list_read_skips(PostingList *list);
extern void posting_list_report_damage(const PostingList *list) __attribute__((noreturn));

/* Comes before any use of last_docs or block_starts.  A dense list's chunks need neither. */
static ALWAYS_INLINE void
posting_list_prepare(PostingList *list)
{
	if (list->last_docs == NULL)
		posting_list_read_skips(list);
}

static ALWAYS_INLINE uint32
posting_list_first_doc(const PostingList *list, uint32 block)
{
	return block > 0 ? list->last_docs[block - 1] + 1 : 0;
}

/* The block that could hold "doc", or nblocks; "hint" is a block that is not past it, or any. */
extern uint32 posting_list_find_block(const PostingList *list, uint32 hint, uint32 doc);

/* Starts to load what posting_cursor_load() and posting_cursor_counts() will read. */
extern void posting_list_prefetch(const PostingList *list, uint32 block);

/*
 * The impacts of all blocks, as lengths[BLOCK_IMPACTS][nblocks] and counts likewise, in memory of
 * the current context that starts at *lengths.  Returns false if the list has none.
 */
extern bool posting_list_impacts(const PostingList *list, uint16 **lengths, uint8 **counts);

/* Holds no pin of its own, and may move in either direction. */
typedef struct PostingCursor
{
	PostingList *list;
	Lane *block_lane;
	Lane *chunk_lane;
	Lane *position_lane;

	int32 number; /* of the loaded block, or -1 */
	uint32 ndocs;
	uint32 first; /* its documents lie in first .. last */
	uint32 last;
	uint32 docs[BLOCK_ROOM]; /* filled up with NO_MORE_DOCS */

	int32 mapped; /* the block that "map" is of, or -1 */
	PositionMap map;
} PostingCursor;

extern void posting_cursor_start(PostingCursor *cursor, PostingList *list);

/* Short lists lie beside their neighbours in the dictionary: read them all through one lane. */
static inline void
posting_cursor_follow(PostingCursor *cursor, Lane *lane)
{
	if (cursor->list->nblocks == 1)
		cursor->block_lane = cursor->position_lane = lane;
}

extern void posting_cursor_load(PostingCursor *cursor, uint32 number);

/* Loads the block that could hold "doc"; returns false if there is none. */
static ALWAYS_INLINE bool
posting_cursor_seek(PostingCursor *cursor, uint32 doc)
{
	uint32 number;

	if (doc >= cursor->first && doc <= cursor->last)
		return true;
	posting_list_prepare(cursor->list);
	number = posting_list_find_block(cursor->list, cursor->number + 1, doc);
	if (number == cursor->list->nblocks)
		return false;
	posting_cursor_load(cursor, number);
	return true;
}

/* How many of the loaded block's documents lie below "doc". */
static ALWAYS_INLINE uint32
posting_cursor_rank(const PostingCursor *cursor, uint32 doc)
{
	const uint32 *docs = cursor->docs;
	uint32 rank = 0;

#pragma GCC unroll 7
	for (uint32 step = BLOCK_DOCS / 2; step > 0; step /= 2)
		rank += (docs[rank + step - 1] < doc) * step;
	return rank + (docs[rank] < doc);
}

/* The loaded block's counts; there must be BLOCK_ROOM. */
extern void posting_cursor_counts(PostingCursor *cursor, uint32 *counts);

/* The bytes of a stored list's block or chunk, until the next call for the same segments. */
static ALWAYS_INLINE PackedBlock
posting_cursor_block(PostingCursor *cursor, uint32 number)
{
	const PostingList *list = cursor->list;
	uint32 start = list->block_starts[number];
	uint32 size = list->block_starts[number + 1] - start;

	if (unlikely(size > BLOCK_MAX_BYTES))
		posting_list_report_damage(list);
	return (PackedBlock) {
		segment_borrow(list->segment, cursor->block_lane, list->entry.start + start, size), size,
		Min(BLOCK_DOCS, list->ndocs - number * BLOCK_DOCS)};
}

static ALWAYS_INLINE const Chunk *
posting_cursor_chunk(PostingCursor *cursor, uint32 number)
{
	const PostingList *list = cursor->list;

	return (const Chunk *) segment_borrow(list->segment, cursor->chunk_lane,
										  list->chunks + number * sizeof(Chunk), sizeof(Chunk));
}

#endif
