/*
 * build.h
 *		Rows to segments, for CREATE INDEX and for flushes.
 */
#ifndef INVIDX_BUILD_H
#define INVIDX_BUILD_H

#include "access/genam.h"
#include "nodes/execnodes.h"

#include "segment/segment.h"

/* Fills an index that has only its metapage. */
extern IndexBuildResult *index_build_segments(Relation heap, Relation index, IndexInfo *info);
extern char *index_build_phase_name(int64 phase);

/* Makes one segment within maintenance_work_mem, in a child of the current memory context. */
typedef struct SegmentBuilder SegmentBuilder;

extern SegmentBuilder *segment_builder_begin(Relation index);

/* As above, with workers that tokenize values.  It is in parallel mode until it is finished. */
extern SegmentBuilder *segment_builder_begin_parallel(Relation index, int nworkers,
													  double expected_bytes);

/* Whether another row would exceed the memory, or the size of a segment. */
extern bool segment_builder_is_full(const SegmentBuilder *builder);

/*
 * Add a row, then each column that is not NULL: either its value, or its tokens in one call or
 * more (with 0 tokens for an empty text).
 */
extern void segment_builder_add_row(SegmentBuilder *builder, ItemPointerData tid);
extern void segment_builder_add_value(SegmentBuilder *builder, int column, Datum value);
extern void segment_builder_add_tokens(SegmentBuilder *builder, int column, const Token *tokens,
									   int ntokens);

/* Writes the segment, which must have a row, to a new, unpublished blob; frees the builder. */
extern BlobRef segment_builder_finish(SegmentBuilder *builder);

#endif
