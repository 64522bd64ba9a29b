/*
 * pages.h
 *		Taking pages for use, and giving them back.
 */
#ifndef INVIDX_PAGES_H
#define INVIDX_PAGES_H

#include "index/store.h"

/* Pins and locks a page other than the metapage, whose number comes from the disk. */
extern Buffer page_lock(Relation index, BlockNumber block, int mode);

/* A PageAllocator that fills the file from its start.  "arg" points to a BlockNumber, at first 0.
 */
extern Buffer page_allocate_lowest(Relation index, void *arg);

/* Frees an exclusively locked page, if it is not free yet, and releases it. */
extern void page_free(Relation index, Buffer buffer);

typedef struct OwnedPages
{
	uint64 owner;
	const BlockNumber *blocks;
	uint32 nblocks;
} OwnedPages;

/*
 * Frees a list of OwnedPages, which nothing may lead to any more.  A caller that does not hold the
 * flush lock says "throttled", to sleep as VACUUM's cost limit demands.
 */
extern void pages_free(Relation index, List *owners, bool throttled);

#endif
