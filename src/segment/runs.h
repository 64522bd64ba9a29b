/*
 * runs.h
 *		Reading the positions of one posting: its "run".
 */
#ifndef INVIDX_RUNS_H
#define INVIDX_RUNS_H

#include "segment/probe.h"

typedef struct PositionRun
{
	uint64 start; /* in bits of the segment, or in values of an array */
	uint32 count;
	uint32 width;
} PositionRun;

/* Finds the runs of some postings, and starts to load them. */
extern void posting_cursor_locate(PostingCursor *cursor, const uint32 *ordinals, uint32 count,
								  PositionRun *runs);

static ALWAYS_INLINE const uint8 *
run_borrow(PostingCursor *cursor, PositionRun run)
{
	return segment_borrow(cursor->list->segment, cursor->position_lane, run.start / 8,
						  (run.start % 8 + (uint64) run.count * run.width + 7) / 8);
}

/* Appends a run's positions, with BITPACK_SLACK_VALUES of room after them. */
static ALWAYS_INLINE void
run_read(PostingCursor *cursor, PositionRun run, Uint32Array *positions)
{
	/* This comes first, since it rejects a damaged count. */
	const uint8 *packed = cursor->list->docs == NULL ? run_borrow(cursor, run) : NULL;
	uint32 *out;

	ARRAY_RESERVE(CurrentMemoryContext, *positions, (size_t) run.count + BITPACK_SLACK_VALUES);
	out = positions->items + positions->count;
	if (packed == NULL)
		memcpy(out, cursor->list->positions + run.start, run.count * sizeof(uint32));
	else
		bitunpack_gaps(packed, (int) (run.start % 8), run.count, (int) run.width, 0, out);
	positions->count += run.count;
}

/* Appends the positions of a document of the loaded block, likewise. */
extern void posting_cursor_positions(PostingCursor *cursor, uint32 index, Uint32Array *positions);

#endif
