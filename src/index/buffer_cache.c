/*
 * buffer_cache.c
 *		This backend's searchable copies of indexes' buffers.
 *
 * A chain only grows and its id is never used again, so a copy is brought up to date by reading on
 * from where it ends.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "index/buffer_cache.h"
#include "index/chain.h"
#include "index/rows.h"

/* The copies that were used longest ago are dropped once all stand for more than this. */
#define CACHE_MAX_PAGES (8 * 1024 * 1024 / BLCKSZ)

/* What a copy counts for beyond its chain's pages, since even a short one takes memory. */
#define COPY_OVERHEAD_PAGES 4

typedef struct ChainCopy
{
	dlist_node node;
	uint64 incarnation;
	uint64 id;
	ChainCursor cursor;
	MemorySegment *rows;
	uint32 nrows;
	bool intact; /* false while it is extended, and so after an error there */
} ChainCopy;

static dlist_head copies = DLIST_STATIC_INIT(copies); /* the latest used first */

static void
drop_copy(ChainCopy *copy)
{
	dlist_delete(&copy->node);
	memory_segment_release(copy->rows);
	pfree(copy);
}

/* Drops copies that are of no more use to this index, and those that exceed the bound. */
static void
trim_cache(uint64 incarnation, const Metapage *meta)
{
	dlist_mutable_iter iter;
	uint64 npages = 0;

	dlist_foreach_modify (iter, &copies)
	{
		ChainCopy *copy = dlist_container(ChainCopy, node, iter.cur);
		bool flushed = copy->incarnation == incarnation && copy->id != meta->active.id &&
					   copy->id != meta->sealed.id;

		if (flushed || !copy->intact || npages > CACHE_MAX_PAGES)
			drop_copy(copy);
		else
			npages += copy->cursor.npages + COPY_OVERHEAD_PAGES;
	}
}

static ChainCopy *
find_copy(SegmentSet *set, const Chain *chain)
{
	dlist_iter iter;
	MemorySegment *rows;
	ChainCopy *copy;

	dlist_foreach (iter, &copies)
	{
		copy = dlist_container(ChainCopy, node, iter.cur);
		if (copy->id == chain->id && copy->incarnation == set->incarnation && copy->intact)
		{
			dlist_move_head(&copies, &copy->node);
			return copy;
		}
	}
	rows =
		memory_segment_create(TopMemoryContext, IndexRelationGetNumberOfKeyAttributes(set->index));
	copy = MemoryContextAlloc(TopMemoryContext, sizeof(ChainCopy));
	*copy = (ChainCopy){.incarnation = set->incarnation, .id = chain->id, .rows = rows};
	dlist_push_head(&copies, &copy->node);
	return copy;
}

static void
add_row(void *arg, ItemPointerData tid)
{
	memory_segment_add_row(arg, tid);
}

static void
add_tokens(void *arg, int column, const Token *tokens, int ntokens)
{
	memory_segment_add_tokens(arg, column, tokens, ntokens);
}

bool
buffer_cache_add(SegmentSet *set, const Metapage *meta, const Chain *chain, uint32 *nrows)
{
	StringInfoData bytes = {0};
	ChainCopy *copy;
	uint64 npages;

	if (chain->npages == 0)
		return true;

	copy = find_copy(set, chain);
	npages = copy->cursor.npages;
	copy->intact = false;
	if (!chain_read_on(set->index, chain, PAGE_BUFFER, &copy->cursor, &bytes))
		return false;
	if (bytes.data != NULL)
	{
		copy->nrows += rows_decode(set->index, &bytes, &(RowSink){add_row, add_tokens, copy->rows});
		pfree(bytes.data);
	}
	copy->intact = true;

	(void) segment_set_add_memory(set, copy->rows);
	*nrows += copy->nrows;
	if (copy->cursor.npages > npages)
		trim_cache(set->incarnation, meta);
	return true;
}
