/*
 * memory.h
 *		Reading a segment in memory.  Each call speaks of its first "ndocs" rows only.
 */
#ifndef INVIDX_MEMORY_H
#define INVIDX_MEMORY_H

#include "segment/postings.h"

/* Keeps it alive until "context" is reset, and describes it as it is now. */
extern void memory_segment_hold(MemorySegment *memory, MemoryContext context,
								SegmentFooter *footer);

/* Valid until a row is added. */
extern const ItemPointerData *memory_segment_tids(const MemorySegment *memory);

extern const uint16 *memory_segment_lengths(const MemorySegment *memory, int column, uint32 ndocs,
											MemoryContext context);

/* An entry's "start" is the number of the word's first occurrence. */
extern bool memory_segment_find(const MemorySegment *memory, uint32 ndocs, const uint8 *key,
								uint32 key_length, NodeEntry *entry);

/* Shows each key that starts with "prefix", in no order.  Keys stay in place. */
typedef void (*KeyVisitor)(void *arg, const uint8 *key, uint32 key_length);
extern void memory_segment_visit_keys(const MemorySegment *memory, uint32 ndocs,
									  const uint8 *prefix, uint32 prefix_length, KeyVisitor visit,
									  void *arg);

extern PostingList *memory_segment_postings(Segment *segment, const NodeEntry *entry);

#endif
