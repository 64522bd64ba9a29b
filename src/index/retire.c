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
static bool
may_have_standby_reader(Relation index)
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

/* The other transactions that hold any lock on the index. */
static VirtualTransactionId *
other_users(Relation index, int *nusers)
{
	LOCKTAG tag;

	SET_LOCKTAG_RELATION(tag, MyDatabaseId, RelationGetRelid(index));
	return GetLockConflicts(&tag, AccessExclusiveLock, nusers);
}

void
wait_for_readers(Relation index, int *naps)
{
	int nusers;
	VirtualTransactionId *users = other_users(index, &nusers);

	for (int i = 0; i < nusers; i++)
	{
		while (!VirtualXactLock(users[i], false))
		{
			if (!nap_unless_tired(naps))
				return;
		}
	}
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

/* How many of the blobs, from the oldest on, no reader can be using. */
static int
count_unused(Relation index, const RetiredBlob *retired, int nretired)
{
	int nunused = 0;

	if (!has_local_reader(index) && !may_have_standby_reader(index))
	{
		int nusers;

		(void) other_users(index, &nusers);
		if (nusers == 0)
			return nretired;
	}

	/* Name no table: the horizon of a temporary one leaves out this backend's own snapshots. */
	while (nunused < nretired && GlobalVisCheckRemovableFullXid(NULL, retired[nunused].next_xid))
		nunused++;
	return nunused;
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
retired_unlist(Relation index, uint64 max_pages)
{
	Metapage meta;
	BlockNumber *list_blocks;
	RetiredBlob *retired;
	int nretired;
	int nunused;
	int nkept = 0;
	List *unlisted = NIL;

	meta_read(index, &meta);
	if (meta.retired.npages == 0)
		return NIL;
	retired = retired_read(index, &meta.retired, &nretired, &list_blocks);
	nunused = count_unused(index, retired, nretired);
	for (int i = 0; i < nretired; i++)
	{
		BlobRef blob = retired[i].blob;

		if (i >= nunused || blob.npages > max_pages)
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
