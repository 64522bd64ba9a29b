/*
 * segment.h
 *		Segments: immutable inverted indexes of some rows, numbered from 0 as documents.
 */
#ifndef INVIDX_SEGMENT_H
#define INVIDX_SEGMENT_H

#include "storage/itemptr.h"

#include "analysis/analyzer.h"
#include "codec/length.h"
#include "segment/blob.h"

/* Bounds what a reader or a merge holds in memory for one segment. */
#define SEGMENT_MAX_DOCS (1 << 24)

/* The rows of a segment, in any order; queries that read the heap are faster in heap order. */
typedef struct SegmentDocs
{
	uint32 ndocs;
	int ncolumns;
	ItemPointerData *tids;
	uint16 *lengths[INDEX_MAX_KEYS]; /* length_encode(words that are not hidden), or LENGTH_NULL */
} SegmentDocs;

/*
 * Writing.  Give the words in order of (column, bytes), each followed by its postings in any
 * number of calls.  Documents increase; "positions" holds counts[i] increasing values for each.
 */
typedef struct SegmentWriter SegmentWriter;

extern SegmentWriter *segment_writer_begin(BlobWriter *blob, const SegmentDocs *docs);
extern void segment_writer_word(SegmentWriter *writer, int column, const char *word, uint32 length);
extern void segment_writer_postings(SegmentWriter *writer, const uint32 *docs, const uint32 *counts,
									const uint32 *positions, int ndocs);
extern BlobRef segment_writer_finish(SegmentWriter *writer);

/*
 * Writing in parallel.  Each range of words gets a writer of its own, with the same blob id and
 * lengths, which ends by describing its slice in a few bytes.  A last writer, given no words,
 * adopts the slices in order and finishes the segment.
 */
extern void segment_writer_finish_slice(SegmentWriter *writer, StringInfo slice);
extern void segment_writer_adopt_slice(SegmentWriter *writer, const char *slice, size_t length);

/* Writes a bitset, with bit (doc % 64) of word (doc / 64) set for each dead row. */
extern BlobRef segment_write_dead(BlobWriter *blob, const uint64 *dead, uint32 ndocs);

/*
 * The segments that one reader sees, freed with the memory context that was current at the set's
 * creation.  Blobs are cached in the backend by ("incarnation", id), so an incarnation must be a
 * random number that is drawn anew whenever an index is built.
 */
typedef struct Segment Segment;
typedef struct MemorySegment MemorySegment;

typedef struct SegmentSet
{
	Relation index; /* must stay open while the set is used */
	int nsegments;
	Segment **segments;
	size_t capacity;
	struct PageCache *pages;
	MemoryContext context;
	uint64 incarnation;
} SegmentSet;

extern SegmentSet *segment_set_create(Relation index, uint64 incarnation);
extern Segment *segment_set_add(SegmentSet *set, BlobRef body, BlobRef dead);

/* Adds the rows that "memory" has now; it may grow later, and is kept alive for the set. */
extern Segment *segment_set_add_memory(SegmentSet *set, MemorySegment *memory);

/* Reading leaves a few pages pinned; call this before returning to the executor. */
extern void segment_set_unpin(SegmentSet *set);

extern uint32 segment_ndocs(const Segment *segment); /* dead ones too */
extern uint64 segment_nwords(const Segment *segment);
extern const uint64 *segment_dead(const Segment *segment); /* the bitset, or NULL for none */
extern ItemPointerData segment_tid(Segment *segment, uint32 doc);
extern const uint16 *segment_lengths(Segment *segment, int column);

/* Writes the live rows of the set's segments as one.  There must be 1 to SEGMENT_MAX_DOCS. */
extern BlobRef segment_merge(SegmentSet *set, BlobWriter *blob);

/* The distinct words in the set, hidden ones excepted. */
extern uint64 segment_set_count_words(SegmentSet *set);

/* Reads a whole segment, reports any damage, and shows each posting (dead rows' too) to "visit". */
typedef void (*PostingVisitor)(void *arg, int column, const char *word, uint32 length, uint32 doc,
							   const uint32 *positions, uint32 count);
extern void segment_verify(Segment *segment, PostingVisitor visit, void *arg);

/*
 * A segment in backend memory, for buffered rows.  It starts with one
 * reference, and lives in a child of "parent" until the last is released.  Add a row, then the
 * tokens of each column that is not NULL, in one call or more (with 0 tokens for an empty text).
 */
extern MemorySegment *memory_segment_create(MemoryContext parent, int ncolumns);
extern void memory_segment_add_row(MemorySegment *memory, ItemPointerData tid);
extern void memory_segment_add_tokens(MemorySegment *memory, int column, const Token *tokens,
									  int ntokens);
extern void memory_segment_release(MemorySegment *memory);

#endif
