/*
 * directory.h
 *		The list of an index's segments.
 */
#ifndef INVIDX_DIRECTORY_H
#define INVIDX_DIRECTORY_H

#include "index/meta.h"

typedef struct DirectoryChange
{
	const SegmentEntry *removed; /* their blobs are retired, but for those that "added" keeps */
	int nremoved;
	const SegmentEntry *added; /* or NULL */
	bool marks_dead;           /* it starts a new vacuum cycle */
	bool empties_sealed;       /* "added" holds the rows of the sealed chain */
} DirectoryChange;

/* Makes the change in one WAL record.  It needs the flush lock, once others can see the index. */
extern void directory_change(Relation index, const DirectoryChange *change);

extern void directory_remove(Metapage *meta, const SegmentEntry *entry);

/* Adds the segments to a set, and checks them against their entries. */
extern void directory_open(SegmentSet *set, const SegmentEntry *entries, int nentries);

static inline uint32
entry_live_docs(const SegmentEntry *entry)
{
	return entry->ndocs - entry->ndead;
}

/* About what the segment would take without its dead rows. */
static inline double
entry_live_pages(const SegmentEntry *entry)
{
	return (double) entry->body.npages * entry_live_docs(entry) / Max(entry->ndocs, 1);
}

#endif
