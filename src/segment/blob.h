/*
 * blob.h
 *		Immutable byte strings in an index's pages.  Segments and their dead rows are blobs.
 */
#ifndef INVIDX_BLOB_H
#define INVIDX_BLOB_H

#include "lib/stringinfo.h"
#include "storage/buf.h"
#include "storage/bufpage.h"
#include "utils/relcache.h"

typedef enum PageKind
{
	PAGE_META = 1,
	PAGE_BUFFER,
	PAGE_BLOB_DATA,
	PAGE_BLOB_MAP,
	PAGE_RETIRED_LIST,
	PAGE_FREE
} PageKind;

/* The special space of every page.  Contents lie between PageGetContents() and pd_lower. */
typedef struct PageTrailer
{
	uint64 owner;     /* an id that the index never uses twice; 0 for none */
	BlockNumber next; /* in a chain of pages, else InvalidBlockNumber */
	uint16 kind;      /* PageKind */
	uint16 magic;     /* INVIDX_PAGE_MAGIC, last on the page for tools that identify pages */
} PageTrailer;

#define INVIDX_PAGE_MAGIC 0xFF8A
#define PAGE_PAYLOAD (BLCKSZ - MAXALIGN(SizeOfPageHeaderData) - sizeof(PageTrailer))

/* At a fixed place, so that it can be read from a damaged page too. */
static inline PageTrailer *
page_trailer(Page page)
{
	return (PageTrailer *) (page + BLCKSZ - sizeof(PageTrailer));
}

extern void page_init(Page page, PageKind kind, uint64 owner);

/* Whether the page is well formed, of that kind, and that owner's. */
extern bool page_belongs_to(Page page, PageKind kind, uint64 owner);

/* Raises ERRCODE_INDEX_CORRUPTED, with a hint to REINDEX. */
extern void report_damage(Relation index, const char *what) __attribute__((noreturn));

/* Whether replay may have reused pages under this transaction, before a promotion too. */
extern bool snapshot_may_predate_reuse(void);

/* For a page that failed page_belongs_to(): a recovery conflict on a standby, else damage. */
extern void report_foreign_page(Relation index, BlockNumber block) __attribute__((noreturn));

typedef struct BlobRef
{
	uint64 id;       /* the owner of its pages; 0 for no blob */
	BlockNumber map; /* the first page of its page map */
	uint32 npages;   /* data and map pages */
} BlobRef;

/* Gives an unused page, pinned and exclusively locked. */
typedef Buffer (*PageAllocator)(Relation index, void *arg);

/* Writes and WAL-logs whole pages, and holds no lock or pin between calls. */
typedef struct BlobWriter BlobWriter;

extern BlobWriter *blob_writer_begin(Relation index, uint64 id, PageAllocator allocate, void *arg);
extern uint64 blob_writer_offset(const BlobWriter *writer);
extern void blob_write(BlobWriter *writer, const void *bytes, size_t length);
extern BlobRef blob_writer_finish(BlobWriter *writer);

/* Copies a blob's bytes, and finishes the writer. */
extern BlobRef blob_rewrite(Relation index, BlobRef from, BlobWriter *to);

/* The blocks of all the blob's pages; there are ref.npages, data pages first and in order. */
extern BlockNumber *blob_list_pages(Relation index, BlobRef ref);

#endif
