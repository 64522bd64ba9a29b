/*
 * retire.c
 *		Blobs that have left the directory, until no reader can be using them.
 *
 *	retired list = chain(PAGE_RETIRED_LIST) of { RetiredBlob }
 *
 * A reader found a blob in the directory, holds a snapshot taken before that, and holds a lock on
 * the index.  So a retired blob is unused once all snapshots are newer than its retirement, or
 * else at any moment when nobody has the index locked.  The first test always succeeds in the end;
 * the second lets a bulk load or a VACUUM reuse what it has itself retired.
 */
#include "postgres.h"

#include "access/table.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "replication/walsender.h"
#include "replication/walsender_private.h"
#include "storage/lock.h"
#include "storage/procarray.h"
#include "utils/snapmgr.h"

#include "index/chain.h"
#include "index/locks.h"
#include "index/pages.h"
#include "index/retire.h"

typedef struct LocalReader
{
	dlist_node node;
	Oid index;
	MemoryContextCallback callback;
} LocalReader;

static dlist_head local_readers = DLIST_STATIC_INIT(local_readers);

static void
forget_reader(void *arg)
{
	dlist_delete(&((LocalReader *) arg)->node);
}

void
register_reader(Relation index)
{
	LocalReader *reader = palloc(sizeof(LocalReader));

	reader->index = RelationGetRelid(index);
	reader->callback.func = forget_reader;
	reader->callback.arg = reader;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &reader->callback);
	dlist_push_head(&local_readers, &reader->node);
}

static bool
has_local_reader(Relation index)
{
	dlist_iter iter;

	dlist_foreach (iter, &local_readers)
	{
		if (dlist_container(LocalReader, node, iter.cur)->index == RelationGetRelid(index))
			return true;
	}
	return false;
}

/* A standby's readers take no lock here; all that is known of them is the xmin that it reports. */
bool
index_may_have_standby(Relation index)
{
	TransactionId slot_xmin;

	if (!RelationNeedsWAL(index))
		return false;
	for (int i = 0; i < max_wal_senders; i++)
	{
		WalSnd *sender = &WalSndCtl->walsnds[i];
		bool running;

		SpinLockAcquire(&sender->mutex);
		running = sender->pid != 0;
		SpinLockRelease(&sender->mutex);
		if (running)
			return true;
	}
	ProcArrayGetReplicationSlotXmin(&slot_xmin, NULL);
	return TransactionIdIsValid(slot_xmin);
}

bool
index_has_other_users(Relation index)
{
	LOCKTAG tag;
	int nusers;

	SET_LOCKTAG_RELATION(tag, MyDatabaseId, RelationGetRelid(index));
	pfree(GetLockConflicts(&tag, AccessExclusiveLock, &nusers));
	return nusers > 0;
}

void
retire_blobs(Relation index, MetaUpdate *update, const BlobRef *blobs, int nblobs)
{
	/* With the metapage locked, no reader can come between this and the directory's change. */
	FullTransactionId next_xid = ReadNextFullTransactionId();
	StringInfoData entries;

	initStringInfo(&entries);
	for (int i = 0; i < nblobs; i++)
	{
		RetiredBlob entry = {blobs[i], next_xid};

		appendBinaryStringInfo(&entries, (char *) &entry, sizeof(entry));
	}
	chain_append(index, update, &meta_contents(update->page)->retired, PAGE_RETIRED_LIST,
				 entries.data, entries.len);
}

RetiredBlob *
retired_read(Relation index, const Chain *list, int *nblobs, BlockNumber **blocks)
{
	StringInfoData entries;

	*blocks = chain_read(index, list, PAGE_RETIRED_LIST, &entries);
	if (entries.len % sizeof(RetiredBlob) != 0)
		report_damage(index, "The list of retired segments is malformed.");
	*nblobs = (int) (entries.len / sizeof(RetiredBlob));
	return (RetiredBlob *) entries.data;
}

/* The horizon of a table that only this backend can see leaves out this backend's snapshots. */
static GlobalVisState *
readers_horizon(Relation index)
{
	Relation heap = table_open(index->rd_index->indrelid, NoLock);
	GlobalVisState *horizon = GlobalVisTestFor(RELATION_IS_LOCAL(heap) ? NULL : heap);

	table_close(heap, NoLock);
	return horizon;
}

static void
replace_list(Relation index, const RetiredBlob *retired, int nretired)
{
	uint64 id = index_new_blob_id(index);
	MetaUpdate update;
	Metapage *meta = meta_update_begin(&update, index);

	meta->retired = (Chain){.id = id};
	chain_append(index, &update, &meta->retired, PAGE_RETIRED_LIST, (const char *) retired,
				 nretired * sizeof(RetiredBlob));
	meta_update_finish(&update);
}

static OwnedPages *
owned_pages(uint64 owner, BlockNumber *blocks, uint32 nblocks)
{
	OwnedPages *pages = palloc(sizeof(OwnedPages));

	*pages = (OwnedPages){owner, blocks, nblocks};
	return pages;
}

List *
retired_unlist(Relation index, uint64 max_pages, uint64 unread_below)
{
	Metapage meta;
	BlockNumber *list_blocks;
	RetiredBlob *retired;
	int nretired;
	GlobalVisState *horizon;
	int nkept = 0;
	List *unlisted = NIL;

	meta_read(index, &meta);
	if (meta.retired.npages == 0)
		return NIL;
	retired = retired_read(index, &meta.retired, &nretired, &list_blocks);
	horizon = readers_horizon(index);
	if (has_local_reader(index) || index_may_have_standby(index))
		unread_below = 0;
	else if (!index_has_other_users(index))
		unread_below = PG_UINT64_MAX;

	for (int i = 0; i < nretired; i++)
	{
		BlobRef blob = retired[i].blob;
		bool unused =
			blob.id < unread_below || GlobalVisTestIsRemovableFullXid(horizon, retired[i].next_xid);

		if (!unused || blob.npages > max_pages)
		{
			retired[nkept++] = retired[i];
			continue;
		}
		unlisted =
			lappend(unlisted, owned_pages(blob.id, blob_list_pages(index, blob), blob.npages));
		max_pages -= blob.npages;
	}
	if (unlisted == NIL)
		return NIL;
	replace_list(index, retired, nkept);
	pause_at("blobs-unlisted");
	return lappend(unlisted, owned_pages(meta.retired.id, list_blocks, meta.retired.npages));
}
