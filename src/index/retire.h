/*
 * retire.h
 *		Blobs that have left the directory, until no reader can be using them.
 */
#ifndef INVIDX_RETIRE_H
#define INVIDX_RETIRE_H

#include "access/transam.h"

#include "index/meta.h"

typedef struct RetiredBlob
{
	BlobRef blob;
	FullTransactionId next_xid; /* when it left the directory */
} RetiredBlob;

/* Lists the blobs as part of the update that takes them out of the directory. */
extern void retire_blobs(Relation index, MetaUpdate *update, const BlobRef *blobs, int nblobs);

/* The list, oldest first, and its own pages.  These two need the flush lock. */
extern RetiredBlob *retired_read(Relation index, const Chain *list, int *nblobs,
								 BlockNumber **blocks);

/*
 * Takes blobs that no reader can be using off the list, up to "max_pages" in all, and returns their
 * OwnedPages for the caller to free.  A failure between the two steps leaves pages for a sweep, and
 * never a list of reused pages.  The caller may know that no other backend reads the blobs with ids
 * below "unread_below".
 */
extern List *retired_unlist(Relation index, uint64 max_pages, uint64 unread_below);

/* Whether another transaction holds any lock on the index. */
extern bool index_has_other_users(Relation index);
extern bool index_may_have_standby(Relation index);

/* Counts this backend as a reader of the index until the current memory context is freed. */
extern void register_reader(Relation index);

#endif
