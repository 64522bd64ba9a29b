/*
 * reader.h
 *		An open segment, stored or in memory, as the evaluator sees it.
 */
#ifndef INVIDX_READER_H
#define INVIDX_READER_H

#include "segment/cache.h"
#include "segment/format.h"

/* What is kept of a stored segment from one query to the next. */
typedef struct SegmentOutline
{
	SegmentFooter footer;
	const ColumnTotals *totals;
	const Zone *zones;
	Zone extent; /* of all the zones */
	int nbranches;
	const RootEntry *root;
	const uint16 *lengths[INDEX_MAX_KEYS]; /* read when first needed */
	struct Sieve *sieves[INDEX_MAX_KEYS];  /* likewise, for typos */
} SegmentOutline;

struct Segment
{
	PageCache *pages;
	uint32 ndocs;
	const uint64 *dead;
	SegmentOutline *outline; /* for a segment in memory, only footer and lengths */

	CachedBlob *stored; /* one of these two */
	MemorySegment *memory;

	Lane *row_lane;
};

static inline void
segment_copy(Segment *segment, Lane *lane, uint64 offset, size_t size, void *out)
{
	blob_copy(segment->pages, lane, &segment->stored->blob, offset, size, out);
}

static ALWAYS_INLINE const uint8 *
segment_borrow(Segment *segment, Lane *lane, uint64 offset, size_t size)
{
	return blob_borrow(segment->pages, lane, &segment->stored->blob, offset, size);
}

static ALWAYS_INLINE void
segment_prefetch(const Segment *segment, uint64 offset)
{
	blob_prefetch(&segment->stored->blob, offset);
}

extern void segment_report_damage(const Segment *segment, const char *what)
	__attribute__((noreturn));

extern ColumnTotals segment_totals(Segment *segment, int column);

/* The heap blocks of the documents from zone * ZONE_DOCS on. */
extern Zone segment_zone(Segment *segment, uint32 zone);

/* Those of all its documents. */
extern Zone segment_extent(Segment *segment);

extern void segment_read_tids(Segment *segment, uint32 first_doc, uint32 ndocs,
							  ItemPointerData *tids);

/* Starts to load what segment_tid() will read. */
extern void segment_prefetch_tid(const Segment *segment, uint32 doc);

#endif
