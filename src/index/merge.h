/*
 * merge.h
 *		Which segments to merge, and merging them.
 */
#ifndef INVIDX_MERGE_H
#define INVIDX_MERGE_H

#include "index/meta.h"

/*
 * A plan fills "inputs", which has room for MAX_SEGMENTS, and returns their number; 0 if there is
 * nothing to do.  These two are for the flush lock's holder, and leave claimed segments alone.
 */
extern int plan_small_merge(const Metapage *meta, SegmentEntry *inputs);
extern int plan_urgent_merge(const Metapage *meta, SegmentEntry *inputs);

/* For the merge lock's holder.  Takes the inputs out of "meta", which is the caller's copy. */
extern int plan_compaction(Metapage *meta, bool full, SegmentEntry *inputs);

/* Writes the live rows of the inputs as one segment, which is not published yet. */
extern SegmentEntry merge_segments(Relation index, const Metapage *meta, const SegmentEntry *inputs,
								   int ninputs, BlobWriter *blob);

#endif
