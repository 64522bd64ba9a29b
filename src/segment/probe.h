/*
 * probe.h
 *		Looking documents up in a list of postings, many at a time.
 *
 * A batch makes the loops short and free of branches, and lets its cache misses overlap.
 */
#ifndef INVIDX_PROBE_H
#define INVIDX_PROBE_H

#include "segment/postings.h"

#define BATCH_DOCS 256
#define BATCH_ROOM (BATCH_DOCS + BITPACK_SLACK_VALUES)

/* Some of a segment's documents, in increasing order. */
typedef struct Batch
{
	uint32 count;
	uint32 docs[BATCH_ROOM];
	uint32 slots[BATCH_ROOM];  /* where each stood at first, for arrays that are not compacted */
	uint32 values[BATCH_ROOM]; /* ordinals or counts, as the last function to fill it says */
} Batch;

static inline void
batch_assign_slots(Batch *batch)
{
	for (uint32 i = 0; i < BATCH_DOCS; i++)
		batch->slots[i] = i;
}

/* Appends the documents of a cursor's block. */
static inline void
batch_add_block(Batch *batch, const PostingCursor *cursor)
{
	memcpy(batch->docs + batch->count, cursor->docs, cursor->ndocs * sizeof(uint32));
	batch->count += cursor->ndocs;
}

/* Copies a document to place "kept" of "out", and returns the next place if it is to stay. */
static ALWAYS_INLINE uint32
batch_keep_if(const Batch *in, uint32 i, Batch *out, uint32 kept, bool stays)
{
	out->docs[kept] = in->docs[i];
	out->slots[kept] = in->slots[i];
	return kept + stays;
}

/* Whether increasing values lie at least so far apart, on average. */
static inline bool
is_scattered(const uint32 *values, uint32 count, uint32 distance)
{
	return count > 1 && values[count - 1] - values[0] >= count * distance;
}

/* Drops the documents that "marked", by slot, differs from "wanted" for. */
extern void batch_keep_marked(Batch *batch, const bool *marked, bool wanted);

/* Keeps the documents that the list holds, with their ordinals.  "out" may be "in". */
extern void posting_cursor_keep(PostingCursor *cursor, const Batch *in, Batch *out);

/* For a dense list: sets each value to whether it holds the document.  Returns their number. */
extern uint32 posting_cursor_test(PostingCursor *cursor, Batch *batch);

/* The ordinal of one document, or -1 if the list does not hold it. */
extern int32 posting_cursor_find(PostingCursor *cursor, uint32 doc);

/* Starts to load the blocks of some postings. */
extern void posting_cursor_prefetch_each(PostingCursor *cursor, const uint32 *ordinals,
										 uint32 count);

/* Turns the batch's ordinals into counts. */
extern void posting_cursor_count_each(PostingCursor *cursor, Batch *batch);

#endif
