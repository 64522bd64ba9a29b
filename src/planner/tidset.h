/*
 * tidset.h
 *		A set of row addresses, each with a score, within the memory that a hash table may use.
 */
#ifndef INVIDX_TIDSET_H
#define INVIDX_TIDSET_H

#include "nodes/tidbitmap.h"
#include "storage/itemptr.h"

typedef struct TidEntry
{
	ItemPointerData tid;
	bool taken; /* for the caller's use */
	uint32 next;
	double score;
} TidEntry;

/* Start with zeroes, add the entries, then seal the set before searching it. */
typedef struct TidSet
{
	TidEntry *entries;
	uint32 count;
	uint32 capacity;
	uint32 *buckets;
	uint32 mask;
} TidSet;

/* Always adds the entry.  Returns false if the set can take no more. */
extern bool tidset_add(TidSet *set, ItemPointerData tid, double score);
extern void tidset_seal(TidSet *set);
extern TidEntry *tidset_find(const TidSet *set, BlockNumber block, OffsetNumber offset);

/* A sealed set of the bitmap's rows, or NULL if it is lossy or too large. */
extern TidSet *tidset_from_bitmap(TIDBitmap *bitmap);

#endif
