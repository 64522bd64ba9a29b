/*
 * blob_read.c
 *		Reading a blob.
 *
 * On a primary a pin is enough: a blob's pages never change, and are not reused while a snapshot
 * could still lead to them.  Recovery honours neither, so there each page is copied under a share
 * lock.  Either way, its owner is checked.
 *
 * On a primary a backend remembers the shared buffer in which a page passed that check.  If it is
 * still there, the buffer table and the check, several cache misses each, are spared.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgstat.h"
#include "utils/rel.h"

#include "compat.h"
#include "segment/blob_io.h"

static inline size_t
page_used_bytes(Page page)
{
	return ((PageHeader) page)->pd_lower - SizeOfPageHeaderData;
}

/* In recovery the file may have been truncated since, too. */
static void
copy_page(Relation index, BlockNumber block, Page out)
{
	Buffer buffer;

	if (block >= RelationGetNumberOfBlocks(index))
		report_foreign_page(index, block);
	buffer = ReadBuffer(index, block);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	memcpy(out, BufferGetPage(buffer), BLCKSZ);
	UnlockReleaseBuffer(buffer);
}

/* Lists data pages from the front of the array, and map pages from its back. */
static BlockNumber *
read_map(Relation index, BlobRef ref, uint32 *ndata)
{
	BlockNumber nblocks = RelationGetNumberOfBlocks(index);
	BlockNumber *blocks;
	uint32 front = 0;
	uint32 back = ref.npages;
	PGAlignedBlock page;

	if (ref.npages > nblocks)
		report_foreign_page(index, ref.map);
	blocks = palloc_extended(ref.npages * sizeof(BlockNumber), MCXT_ALLOC_HUGE);

	for (BlockNumber map = ref.map; map != InvalidBlockNumber; map = page_trailer(page.data)->next)
	{
		const Extent *extents = (const Extent *) PageGetContents(page.data);

		copy_page(index, map, page.data);
		if (!page_belongs_to(page.data, PAGE_BLOB_MAP, ref.id) || front == back)
			report_foreign_page(index, map);
		blocks[--back] = map;

		for (size_t i = 0; i < page_used_bytes(page.data) / sizeof(Extent); i++)
		{
			if (extents[i].count > back - front ||
				(uint64) extents[i].start + extents[i].count > nblocks)
				report_foreign_page(index, map);
			for (uint32 j = 0; j < extents[i].count; j++)
				blocks[front++] = extents[i].start + j;
		}
	}
	if (front != back || front == 0)
		report_damage(index, "A page map has the wrong length.");
	*ndata = front;
	return blocks;
}

BlockNumber *
blob_list_pages(Relation index, BlobRef ref)
{
	uint32 ndata;

	return read_map(index, ref, &ndata);
}

PageCache *
page_cache_create(Relation index)
{
	PageCache *pages = palloc0(sizeof(PageCache));

	pages->index = index;
	pages->context = CurrentMemoryContext;
	pages->in_recovery = snapshot_may_predate_reuse();
	return pages;
}

static inline void
lane_release(Lane *lane)
{
	if (BufferIsValid(lane->buffer))
		ReleaseBuffer(lane->buffer);
	lane->buffer = InvalidBuffer;
	lane->blob = NULL;
}

void
page_cache_unpin(PageCache *pages)
{
	for (int i = 0; i < PAGE_LANES; i++)
		lane_release(&pages->lanes[i]);
}

/*
 * ReadRecentBuffer() does not count as a use of the buffer, so it serves only while the usage count
 * could not rise.  That count is a hint, and may be read without a lock.
 */
static bool
pin_again(Relation index, BlockNumber block, Buffer recent)
{
	if (recent == InvalidBuffer ||
		BUF_STATE_GET_USAGECOUNT(pg_atomic_read_u32(&GetBufferDescriptor(recent - 1)->state)) <
			BM_MAX_USAGE_COUNT ||
		!ReadRecentBuffer(relation_file(index), MAIN_FORKNUM, block, recent))
		return false;
	pgstat_count_buffer_read(index);
	pgstat_count_buffer_hit(index);
	return true;
}

static Page
read_page(PageCache *pages, Lane *lane, const Blob *blob, uint32 page_number)
{
	BlockNumber block = blob->blocks[page_number];
	Page page;

	if (pages->in_recovery)
	{
		if (lane->copy == NULL)
			lane->copy = MemoryContextAlloc(pages->context, BLCKSZ);
		page = lane->copy;
		copy_page(pages->index, block, page);
	}
	else
	{
		lane->buffer = ReadBuffer(pages->index, block);
		page = BufferGetPage(lane->buffer);
	}
	if (!page_belongs_to(page, PAGE_BLOB_DATA, blob->id))
		report_foreign_page(pages->index, block);
	if (lane->buffer > 0)
		blob->recent[page_number] = lane->buffer;
	return page;
}

static Page
lane_fetch(PageCache *pages, Lane *lane, const Blob *blob, uint32 page_number)
{
	Page page;

	lane_release(lane);
	CHECK_FOR_INTERRUPTS();
	if (pin_again(pages->index, blob->blocks[page_number], blob->recent[page_number]))
	{
		lane->buffer = blob->recent[page_number];
		page = BufferGetPage(lane->buffer);
	}
	else
		page = read_page(pages, lane, blob, page_number);

	lane->blob = blob;
	lane->start = (uint64) page_number * PAGE_PAYLOAD;
	lane->bytes = (const uint8 *) PageGetContents(page);
	lane->readable =
		Min(blob->length - lane->start, PAGE_PAYLOAD + sizeof(PageTrailer) - BITPACK_SLACK_BYTES);
	return page;
}

void
blob_open(PageCache *pages, BlobRef ref, Blob *blob)
{
	Lane *lane = page_cache_lane(pages);
	uint32 ndata;
	Page last;

	blob->id = ref.id;
	blob->blocks = read_map(pages->index, ref, &ndata);
	blob->recent = palloc_extended(ndata * sizeof(Buffer), MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	blob->length = (uint64) ndata * PAGE_PAYLOAD;
	last = lane_fetch(pages, lane, blob, ndata - 1);
	blob->length = lane->start + page_used_bytes(last);
	lane_release(lane);
}

static inline void
check_range(PageCache *pages, const Blob *blob, uint64 offset, uint64 size)
{
	if (unlikely(offset > blob->length || size > blob->length - offset))
		report_damage(pages->index, "An offset lies outside its segment.");
}

/* Brings the page that holds "offset" into the lane; returns the offset within it. */
static inline size_t
lane_seek(PageCache *pages, Lane *lane, const Blob *blob, uint64 offset)
{
	if (lane->blob != blob || offset - lane->start >= PAGE_PAYLOAD)
		lane_fetch(pages, lane, blob, offset / PAGE_PAYLOAD);
	return offset - lane->start;
}

void
blob_copy(PageCache *pages, Lane *lane, const Blob *blob, uint64 offset, size_t size, void *out)
{
	uint8 *next = out;

	check_range(pages, blob, offset, size);
	while (size > 0)
	{
		size_t within = lane_seek(pages, lane, blob, offset);
		size_t part = Min(size, PAGE_PAYLOAD - within);

		memcpy(next, lane->bytes + within, part);
		next += part;
		offset += part;
		size -= part;
	}
}

const uint8 *
blob_fetch(PageCache *pages, Lane *lane, const Blob *blob, uint64 offset, size_t size)
{
	size_t within;

	check_range(pages, blob, offset, Max(size, 1));
	within = lane_seek(pages, lane, blob, offset);
	if (likely(within + size <= lane->readable))
		return lane->bytes + within;

	if (lane->scratch_size < size + BITPACK_SLACK_BYTES)
	{
		if (lane->scratch != NULL)
			pfree(lane->scratch);
		lane->scratch = NULL;
		lane->scratch_size = 0;
		lane->scratch = MemoryContextAllocHuge(pages->context, 2 * size + BITPACK_SLACK_BYTES);
		lane->scratch_size = 2 * size + BITPACK_SLACK_BYTES;
	}
	blob_copy(pages, lane, blob, offset, size, lane->scratch);
	return lane->scratch;
}

void *
blob_load(PageCache *pages, Lane *lane, const Blob *blob, uint64 offset, uint64 size,
		  MemoryContext context)
{
	void *bytes;

	check_range(pages, blob, offset, size);
	bytes = MemoryContextAllocHuge(context, size + BITPACK_SLACK_BYTES);
	blob_copy(pages, lane, blob, offset, size, bytes);
	return bytes;
}
