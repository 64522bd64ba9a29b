/*
 * locks.h
 *		The two locks of an index's upkeep.  Readers and plain inserts take neither.
 */
#ifndef INVIDX_LOCKS_H
#define INVIDX_LOCKS_H

#include "utils/relcache.h"

/* In the order that they are taken in.  An error releases them. */
typedef enum IndexLock
{
	MERGE_LOCK = 1, /* held for long, by VACUUM and invidx_merge() */
	FLUSH_LOCK      /* held for every change of the directory or of the retired blobs */
} IndexLock;

extern bool index_lock(Relation index, IndexLock lock, bool wait);
extern void index_unlock(Relation index, IndexLock lock);
extern bool index_lock_is_abandoned(Relation index, IndexLock lock);

/* For polling without joining a lock's queue.  "naps" starts at 0; they end after half a second. */
extern bool nap_unless_tired(int *naps);

/*
 * Lets a test stop a process between two steps: if invidx.debug_pause_at names this step, it waits
 * for whoever holds pg_advisory_lock(hashtext(step)).
 */
extern void pause_at(const char *step);

#endif
