/*
 * blob_write.c
 *		Writing a blob.  No reader knows of its pages until the index publishes it.
 */
#include "postgres.h"

#include "access/xloginsert.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "segment/blob_io.h"

struct BlobWriter
{
	Relation index;
	uint64 id;
	PageAllocator allocate;
	void *allocator_arg;
	StringInfoData extents;
	uint32 npages;
	size_t npending;
	char pending[PAGE_PAYLOAD];
};

BlobWriter *
blob_writer_begin(Relation index, uint64 id, PageAllocator allocate, void *arg)
{
	BlobWriter *writer = palloc0(sizeof(BlobWriter));

	writer->index = index;
	writer->id = id;
	writer->allocate = allocate;
	writer->allocator_arg = arg;
	initStringInfo(&writer->extents);
	return writer;
}

uint64
blob_writer_offset(const BlobWriter *writer)
{
	return (uint64) writer->npages * PAGE_PAYLOAD + writer->npending;
}

static BlockNumber
write_page(BlobWriter *writer, PageKind kind, const char *bytes, size_t size, BlockNumber next)
{
	Buffer buffer;
	BlockNumber block;
	Page page;

	CHECK_FOR_INTERRUPTS();
	buffer = writer->allocate(writer->index, writer->allocator_arg);
	block = BufferGetBlockNumber(buffer);
	page = BufferGetPage(buffer);

	START_CRIT_SECTION();
	page_init(page, kind, writer->id);
	page_trailer(page)->next = next;
	memcpy(PageGetContents(page), bytes, size);
	((PageHeader) page)->pd_lower += size;
	MarkBufferDirty(buffer);
	if (RelationNeedsWAL(writer->index))
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();

	UnlockReleaseBuffer(buffer);
	writer->npages++;
	return block;
}

static void
add_extent(BlobWriter *writer, Extent extent)
{
	StringInfo extents = &writer->extents;
	Extent *end = (Extent *) (extents->data + extents->len);

	if (extents->len > 0 && end[-1].start + end[-1].count == extent.start)
		end[-1].count += extent.count;
	else
		appendBinaryStringInfo(extents, (const char *) &extent, sizeof(extent));
}

static void
write_pending(BlobWriter *writer)
{
	BlockNumber block =
		write_page(writer, PAGE_BLOB_DATA, writer->pending, writer->npending, InvalidBlockNumber);

	add_extent(writer, (Extent){block, 1});
	writer->npending = 0;
}

void
blob_write(BlobWriter *writer, const void *bytes, size_t length)
{
	const char *next = bytes;

	while (length > 0)
	{
		size_t part = Min(length, PAGE_PAYLOAD - writer->npending);

		memcpy(writer->pending + writer->npending, next, part);
		writer->npending += part;
		next += part;
		length -= part;
		if (writer->npending == PAGE_PAYLOAD)
			write_pending(writer);
	}
}

StringInfo
blob_writer_detach(BlobWriter *writer)
{
	if (writer->npending > 0)
	{
		memset(writer->pending + writer->npending, 0, PAGE_PAYLOAD - writer->npending);
		writer->npending = PAGE_PAYLOAD;
		write_pending(writer);
	}
	return &writer->extents;
}

void
blob_writer_adopt(BlobWriter *writer, const char *extents, size_t size)
{
	Assert(writer->npending == 0);
	for (size_t offset = 0; offset < size; offset += sizeof(Extent))
	{
		Extent extent;

		memcpy(&extent, extents + offset, sizeof(extent));
		add_extent(writer, extent);
		writer->npages += extent.count;
	}
}

BlobRef
blob_writer_finish(BlobWriter *writer)
{
	BlockNumber map = InvalidBlockNumber;
	size_t end;

	StaticAssertStmt(PAGE_PAYLOAD % sizeof(Extent) == 0, "an extent would span two map pages");
	Assert(blob_writer_offset(writer) > 0);
	if (writer->npending > 0)
		write_pending(writer);

	/* Last page first, so that each knows the next. */
	for (end = writer->extents.len; end > 0;)
	{
		size_t start = (end - 1) / PAGE_PAYLOAD * PAGE_PAYLOAD;

		map = write_page(writer, PAGE_BLOB_MAP, writer->extents.data + start, end - start, map);
		end = start;
	}
	return (BlobRef){writer->id, map, writer->npages};
}

BlobRef
blob_rewrite(Relation index, BlobRef from, BlobWriter *to)
{
	PageCache *pages = page_cache_create(index);
	Lane *lane = page_cache_lane(pages);
	Blob blob;

	blob_open(pages, from, &blob);
	for (uint64 offset = 0; offset < blob.length; offset += PAGE_PAYLOAD)
	{
		size_t size = Min(blob.length - offset, PAGE_PAYLOAD);

		blob_write(to, blob_borrow(pages, lane, &blob, offset, size), size);
	}
	page_cache_unpin(pages);
	return blob_writer_finish(to);
}
