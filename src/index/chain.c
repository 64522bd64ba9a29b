/*
 * chain.c
 *		Byte strings that grow at their end.
 *
 *	chain      = { chain page }
 *	chain page = PageHeader bytes PageTrailer(PAGE_BUFFER | PAGE_RETIRED_LIST, the chain's id, next)
 *
 * Every page but the last is full.  An append writes its new pages first, and then, in one record,
 * fills the old tail and links them.  So a reader who follows the links to the end, locking one
 * page at a time, sees only whole appends.
 */
#include "postgres.h"

#include "storage/bufmgr.h"

#include "index/chain.h"
#include "index/locks.h"
#include "index/pages.h"

static size_t
page_used(Page page)
{
	return page + ((PageHeader) page)->pd_lower - PageGetContents(page);
}

static void
page_append(Page page, const char *bytes, size_t length)
{
	memcpy(page + ((PageHeader) page)->pd_lower, bytes, length);
	((PageHeader) page)->pd_lower += length;
}

static Buffer
lock_tail(Relation index, const Chain *chain, PageKind kind)
{
	Buffer buffer = page_lock(index, chain->tail, BUFFER_LOCK_EXCLUSIVE);
	Page page = BufferGetPage(buffer);

	if (!page_belongs_to(page, kind, chain->id) || page_trailer(page)->next != InvalidBlockNumber)
		report_foreign_page(index, chain->tail);
	return buffer;
}

/* Writes the bytes to new pages, last first, and makes them the chain's end.  Returns the first. */
static BlockNumber
write_new_pages(Relation index, Chain *chain, PageKind kind, const char *bytes, size_t length)
{
	BlockNumber next = InvalidBlockNumber;

	while (length > 0)
	{
		size_t start = (length - 1) / PAGE_PAYLOAD * PAGE_PAYLOAD;
		Buffer buffer = index_allocate_page(index, NULL);
		GenericXLogState *xlog = GenericXLogStart(index);
		Page page = GenericXLogRegisterBuffer(xlog, buffer, GENERIC_XLOG_FULL_IMAGE);

		page_init(page, kind, chain->id);
		page_append(page, bytes + start, length - start);
		page_trailer(page)->next = next;
		GenericXLogFinish(xlog);

		if (next == InvalidBlockNumber)
			chain->tail = BufferGetBlockNumber(buffer);
		chain->npages++;
		next = BufferGetBlockNumber(buffer);
		UnlockReleaseBuffer(buffer);
		length = start;
		pause_at("chain-page-written");
	}
	return next;
}

void
chain_append(Relation index, MetaUpdate *update, Chain *chain, PageKind kind, const char *bytes,
			 size_t length)
{
	Page tail;
	size_t fitting;

	if (chain->npages == 0)
	{
		chain->head = write_new_pages(index, chain, kind, bytes, length);
		return;
	}
	update->other = lock_tail(index, chain, kind);
	tail = GenericXLogRegisterBuffer(update->xlog, update->other, 0);
	fitting = Min(length, PAGE_PAYLOAD - page_used(tail));
	page_append(tail, bytes, fitting);
	page_trailer(tail)->next =
		write_new_pages(index, chain, kind, bytes + fitting, length - fitting);
}

/*
 * The common case, which changes the tail alone.  The tail is locked before the metapage is
 * released, so a flush that seals the chain afterwards waits for these bytes.  Returns the size of
 * the buffer, or 0 if the bytes do not fit.
 */
static uint64
append_in_place(Relation index, const char *bytes, size_t length)
{
	Buffer metabuffer = meta_lock(index, BUFFER_LOCK_SHARE);
	const Metapage *meta = meta_contents(BufferGetPage(metabuffer));
	uint64 npages = meta->sealed.npages + meta->active.npages;
	uint64 size = 0;
	size_t used;
	Buffer tail;

	if (meta->active.npages == 0)
	{
		UnlockReleaseBuffer(metabuffer);
		return 0;
	}
	tail = lock_tail(index, &meta->active, PAGE_BUFFER);
	UnlockReleaseBuffer(metabuffer);

	used = page_used(BufferGetPage(tail));
	if (used + length <= PAGE_PAYLOAD)
	{
		GenericXLogState *xlog = GenericXLogStart(index);

		page_append(GenericXLogRegisterBuffer(xlog, tail, 0), bytes, length);
		GenericXLogFinish(xlog);
		size = (npages - 1) * PAGE_PAYLOAD + used + length;
	}
	UnlockReleaseBuffer(tail);
	return size;
}

uint64
chain_append_active(Relation index, const char *bytes, size_t length)
{
	uint64 size = append_in_place(index, bytes, length);

	if (size == 0)
	{
		MetaUpdate update;
		Metapage *meta = meta_update_begin(&update, index);

		size = (meta->sealed.npages + meta->active.npages) * PAGE_PAYLOAD + length;
		chain_append(index, &update, &meta->active, PAGE_BUFFER, bytes, length);
		meta_update_finish(&update);
	}
	return size;
}

/* Reads the rest of the cursor's page, which is locked, and releases it. */
static bool
read_page(Buffer buffer, const Chain *chain, PageKind kind, ChainCursor *cursor, StringInfo bytes,
		  BlockNumber *next)
{
	Page page = BufferGetPage(buffer);
	bool ours = page_belongs_to(page, kind, chain->id);

	if (ours && page_used(page) > cursor->offset)
	{
		if (bytes->data == NULL)
			initStringInfo(bytes);
		appendBinaryStringInfo(bytes, PageGetContents(page) + cursor->offset,
							   (int) (page_used(page) - cursor->offset));
		cursor->offset = page_used(page);
	}
	*next = page_trailer(page)->next;
	UnlockReleaseBuffer(buffer);
	return ours;
}

static bool
walk(Relation index, const Chain *chain, PageKind kind, ChainCursor *cursor, StringInfo bytes,
	 BlockNumber *blocks)
{
	BlockNumber next = chain->npages > 0 ? chain->head : InvalidBlockNumber;

	if (cursor->npages > 0)
	{
		/* Every query comes this way, so spare it page_lock()'s look at the file's size. */
		Buffer buffer = ReadBuffer(index, cursor->block);

		LockBuffer(buffer, BUFFER_LOCK_SHARE);
		if (!read_page(buffer, chain, kind, cursor, bytes, &next))
			return false;
	}
	while (next != InvalidBlockNumber)
	{
		if (cursor->npages >= chain->npages && cursor->npages >= RelationGetNumberOfBlocks(index))
			report_damage(index, "A chain of pages runs in a circle.");
		if (blocks != NULL && cursor->npages < chain->npages)
			blocks[cursor->npages] = next;
		*cursor = (ChainCursor){.npages = cursor->npages + 1, .block = next};
		if (!read_page(page_lock(index, next, BUFFER_LOCK_SHARE), chain, kind, cursor, bytes,
					   &next))
			return false;
	}
	if (cursor->npages < chain->npages)
		report_damage(index, "A chain of pages ends early.");
	return true;
}

bool
chain_read_on(Relation index, const Chain *chain, PageKind kind, ChainCursor *cursor,
			  StringInfo bytes)
{
	return walk(index, chain, kind, cursor, bytes, NULL);
}

BlockNumber *
chain_read(Relation index, const Chain *chain, PageKind kind, StringInfo bytes)
{
	ChainCursor cursor = {0};
	BlockNumber *blocks;

	if (chain->npages > RelationGetNumberOfBlocks(index))
		report_damage(index, "A chain has more pages than the index.");
	blocks = palloc(chain->npages * sizeof(BlockNumber));
	initStringInfo(bytes);
	if (!walk(index, chain, kind, &cursor, bytes, blocks))
		report_foreign_page(index, cursor.block);
	return blocks;
}
