/*
 * cache.h
 *		What a backend remembers of blobs.  They never change, so nothing is ever invalidated.
 */
#ifndef INVIDX_CACHE_H
#define INVIDX_CACHE_H

#include "lib/ilist.h"

#include "segment/blob_io.h"

typedef struct CachedBlob
{
	Blob blob;
	MemoryContext context;          /* holds this, and whatever is read from the blob to be kept */
	struct SegmentOutline *outline; /* of a segment, once it is read */
	void *bytes;                    /* of a set of dead rows, likewise */

	uint64 incarnation;
	int references;
	size_t idle_size;
	dlist_node idle_link;
} CachedBlob;

/* The blob stays cached until the context of "pages" is reset. */
extern CachedBlob *blob_cache_get(PageCache *pages, uint64 incarnation, BlobRef ref);

#endif
