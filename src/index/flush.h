/*
 * flush.h
 *		The short work that is done under the flush lock: flushes and small merges.
 */
#ifndef INVIDX_FLUSH_H
#define INVIDX_FLUSH_H

#include "index/build.h"
#include "index/rows.h"
#include "index/survey.h"

/* Takes the flush lock, and cleans up after whoever failed before. */
extern bool flush_begin(Relation index, bool wait);
extern void flush_end(Relation index);

/* These four go between the two above, once others can see the index. */

/* Moves all rows that are in the buffer now to segments. */
extern void flush_buffer(Relation index);

/* Publishes the one row that the builder holds, and frees the builder. */
extern void flush_single_row(Relation index, SegmentBuilder *builder);

/* Merges some small segments, if there are enough of like size. */
extern void merge_small_segments(Relation index);

/* Merges the smallest segments for as long as there are too many. */
extern void make_room_for_segment(Relation index);

/* Takes a survey, with the flush lock for just that long. */
extern Survey *flush_lock_and_survey(Relation index);

extern RowSink builder_sink(SegmentBuilder *builder);

#endif
