/*
 * blob_io.h
 *		How blobs lie in pages, and how this folder reads them.
 *
 * A blob's bytes fill data pages in order.  Its map lies in a chain of map pages:
 *
 *	map page := Extent*		runs of consecutive blocks; over the chain, all the data pages
 *
 * Its length is what the data pages hold: PAGE_PAYLOAD each, but for the last.
 */
#ifndef INVIDX_BLOB_IO_H
#define INVIDX_BLOB_IO_H

#include "storage/buf_internals.h"
#include "storage/bufmgr.h"

#include "codec/bitpack.h"
#include "segment/blob.h"

typedef struct Extent
{
	BlockNumber start;
	uint32 count;
} Extent;

/* Pads the last page and returns the extents, for another writer of the same blob to adopt. */
extern StringInfo blob_writer_detach(BlobWriter *writer);

/* Appends whole pages; all that was written so far must have been adopted too. */
extern void blob_writer_adopt(BlobWriter *writer, const char *extents, size_t size);

/*
 * A lane holds one page.  Each reader that moves through a blob keeps to a lane of its own, so
 * that few pages are pinned and none is looked up twice.  Sharing a lane is only slower.
 */
#define PAGE_LANES 16

typedef struct Lane
{
	const struct Blob *blob; /* NULL if it holds no page */
	uint64 start;            /* the offset of "bytes" in the blob */
	const uint8 *bytes;
	size_t readable; /* how many of them are the blob's, and have BITPACK_SLACK_BYTES after them */
	Buffer buffer;
	Page copy; /* in recovery */
	uint8 *scratch;
	size_t scratch_size;
} Lane;

typedef struct PageCache
{
	Relation index;
	MemoryContext context;
	bool in_recovery;
	uint32 lanes_given;
	Lane lanes[PAGE_LANES];
} PageCache;

typedef struct Blob
{
	uint64 id;
	uint64 length;
	BlockNumber *blocks;
	Buffer *recent; /* by page: where it was last seen, or InvalidBuffer */
} Blob;

extern PageCache *page_cache_create(Relation index);
extern void page_cache_unpin(PageCache *pages);

static inline Lane *
page_cache_lane(PageCache *pages)
{
	return &pages->lanes[pages->lanes_given++ % PAGE_LANES];
}

extern void blob_open(PageCache *pages, BlobRef ref, Blob *blob);

/* Both report damage for a range outside the blob. */
extern void blob_copy(PageCache *pages, Lane *lane, const Blob *blob, uint64 offset, size_t size,
					  void *out);

/* blob_borrow(), for bytes that are not all in the lane's page. */
extern const uint8 *blob_fetch(PageCache *pages, Lane *lane, const Blob *blob, uint64 offset,
							   size_t size);

/* The bytes, and BITPACK_SLACK_BYTES more that may be read, until the lane's next use. */
static ALWAYS_INLINE const uint8 *
blob_borrow(PageCache *pages, Lane *lane, const Blob *blob, uint64 offset, size_t size)
{
	uint64 within = offset - lane->start;

	if (likely(lane->blob == blob && within < PAGE_PAYLOAD && within + size <= lane->readable))
		return lane->bytes + within;
	return blob_fetch(pages, lane, blob, offset, size);
}

/*
 * Starts to load the byte at any offset into the CPU's cache, from where its page was last seen.
 * Nothing is read, so this needs no pin.  Misses are most of a query's time, and these overlap.
 */
static ALWAYS_INLINE void
blob_prefetch(const Blob *blob, uint64 offset)
{
	Buffer buffer = offset < blob->length ? blob->recent[offset / PAGE_PAYLOAD] : InvalidBuffer;

	if (buffer == InvalidBuffer)
		return;
	__builtin_prefetch(BufferBlocks + (size_t) (buffer - 1) * BLCKSZ +
					   MAXALIGN(SizeOfPageHeaderData) + offset % PAGE_PAYLOAD);
	__builtin_prefetch(GetBufferDescriptor(buffer - 1), 1);
}

/* The bytes in new memory of "context", with as much slack. */
extern void *blob_load(PageCache *pages, Lane *lane, const Blob *blob, uint64 offset, uint64 size,
					   MemoryContext context);

#endif
