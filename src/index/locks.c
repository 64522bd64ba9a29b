/*
 * locks.c
 *		The two locks of an index's upkeep.
 *
 * They are tuple locks on the index, which nothing else takes.  Unlike page locks, these may be
 * held while other locks are taken, and waits for them show in pg_locks and can be cancelled.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/latch.h"
#include "storage/lock.h"
#include "utils/rel.h"
#include "utils/wait_event.h"

#include "index/locks.h"
#include "index/meta.h"
#include "index/options.h"

#define NAP_MS 5
#define MAX_NAPS 100

static LOCKTAG
lock_tag(Relation index, IndexLock lock)
{
	LOCKTAG tag;

	SET_LOCKTAG_TUPLE(tag, MyDatabaseId, RelationGetRelid(index), METAPAGE_BLOCK, lock);
	return tag;
}

bool
index_lock(Relation index, IndexLock lock, bool wait)
{
	LOCKTAG tag = lock_tag(index, lock);

	return LockAcquire(&tag, ExclusiveLock, false, !wait) != LOCKACQUIRE_NOT_AVAIL;
}

void
index_unlock(Relation index, IndexLock lock)
{
	LOCKTAG tag = lock_tag(index, lock);

	LockRelease(&tag, ExclusiveLock, false);
}

/* Whether no process holds the lock, not even this one. */
bool
index_lock_is_abandoned(Relation index, IndexLock lock)
{
	LOCKTAG tag = lock_tag(index, lock);
	LockAcquireResult result = LockAcquire(&tag, ExclusiveLock, false, true);

	if (result != LOCKACQUIRE_NOT_AVAIL)
		LockRelease(&tag, ExclusiveLock, false);
	return result == LOCKACQUIRE_OK;
}

bool
nap_unless_tired(int *naps)
{
	if (++*naps > MAX_NAPS)
		return false;
	(void) WaitLatch(MyLatch, WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, NAP_MS, PG_WAIT_EXTENSION);
	CHECK_FOR_INTERRUPTS();
	return true;
}

void
pause_at(const char *step)
{
	int64 key;
	LOCKTAG tag;

	if (likely(debug_pause_at[0] == '\0') || strcmp(debug_pause_at, step) != 0)
		return;
	key = (int32) hash_bytes((const unsigned char *) step, (int) strlen(step));
	SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, (uint32) (key >> 32), (uint32) key, 1);
	(void) LockAcquire(&tag, ShareLock, false, false);
	LockRelease(&tag, ShareLock, false);
}
