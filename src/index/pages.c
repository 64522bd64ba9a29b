/*
 * pages.c
 *		Taking pages for use, and giving them back.
 *
 *	free page = PageHeader PageTrailer(PAGE_FREE, owner 0) | all zeros
 *
 * The free space map is not crash-safe, so it is only a hint: a page is free if it says so itself.
 */
#include "postgres.h"

#include "access/generic_xlog.h"
#include "commands/vacuum.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/freespace.h"
#include "storage/indexfsm.h"
#include "storage/lmgr.h"

#include "compat.h"
#include "index/locks.h"
#include "index/meta.h"
#include "index/pages.h"

Buffer
page_lock(Relation index, BlockNumber block, int mode)
{
	Buffer buffer;

	if (block == METAPAGE_BLOCK || block >= RelationGetNumberOfBlocks(index))
		report_damage(index, "A page number is out of range.");
	buffer = ReadBuffer(index, block);
	LockBuffer(buffer, mode);
	return buffer;
}

static bool
page_is_free(Page page)
{
	return PageIsNew(page) || page_belongs_to(page, PAGE_FREE, 0);
}

/*
 * Locks a pinned page if it is free, and else unpins it.  It does not wait: a stale hint may name a
 * page that this process has locked, or that comes earlier in the lock order.
 */
static bool
take_if_free(Buffer buffer)
{
	if (ConditionalLockBuffer(buffer))
	{
		if (page_is_free(BufferGetPage(buffer)))
			return true;
		LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	}
	ReleaseBuffer(buffer);
	return false;
}

static Buffer
extend_file(Relation index)
{
	Buffer buffer;

	LockRelationForExtension(index, ExclusiveLock);
	buffer = ReadBuffer(index, P_NEW);
	UnlockRelationForExtension(index, ExclusiveLock);
	return buffer;
}

Buffer
index_allocate_page(Relation index, void *arg)
{
	for (;;)
	{
		BlockNumber block = GetFreeIndexPage(index);
		Buffer buffer;

		if (block == InvalidBlockNumber)
			buffer = extend_file(index);
		else if (block < RelationGetNumberOfBlocks(index))
			buffer = ReadBuffer(index, block);
		else
			continue;

		/* Even a new page may be taken by now, since a sweep can find it. */
		if (take_if_free(buffer))
			return buffer;
	}
}

Buffer
page_allocate_lowest(Relation index, void *arg)
{
	BlockNumber *next = arg;
	BlockNumber nblocks = RelationGetNumberOfBlocks(index);

	while (*next < nblocks)
	{
		BlockNumber block = (*next)++;

		if (GetRecordedFreeSpace(index, block) > 0)
		{
			Buffer buffer = ReadBuffer(index, block);

			RecordUsedIndexPage(index, block);
			if (take_if_free(buffer))
				return buffer;
		}
	}
	return index_allocate_page(index, NULL);
}

void
page_free(Relation index, Buffer buffer)
{
	BlockNumber block = BufferGetBlockNumber(buffer);

	if (!page_is_free(BufferGetPage(buffer)))
	{
		GenericXLogState *xlog = GenericXLogStart(index);

		page_init(GenericXLogRegisterBuffer(xlog, buffer, GENERIC_XLOG_FULL_IMAGE), PAGE_FREE, 0);
		GenericXLogFinish(xlog);
	}
	UnlockReleaseBuffer(buffer);
	RecordFreeIndexPage(index, block);
}

static void
free_owned_pages(Relation index, const OwnedPages *pages, bool throttled)
{
	BlockNumber first = MaxBlockNumber;
	BlockNumber last = 0;

	for (uint32 i = 0; i < pages->nblocks; i++)
	{
		Buffer buffer = page_lock(index, pages->blocks[i], BUFFER_LOCK_EXCLUSIVE);

		/* A sweep may have come first. */
		if (page_trailer(BufferGetPage(buffer))->owner == pages->owner)
			page_free(index, buffer);
		else
			UnlockReleaseBuffer(buffer);
		first = Min(first, pages->blocks[i]);
		last = Max(last, pages->blocks[i]);

		pause_at("page-freed");
		CHECK_FOR_INTERRUPTS();
		if (throttled)
			vacuum_nap_if_due();
	}
	FreeSpaceMapVacuumRange(index, first, last + 1);
}

void
pages_free(Relation index, List *owners, bool throttled)
{
	ListCell *cell;

	foreach (cell, owners)
		free_owned_pages(index, lfirst(cell), throttled);
}
