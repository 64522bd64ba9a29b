/*
 * tidset.c
 *		A set of row addresses, each with a score.
 *
 * A chained hash table that is built in one go.  Neighbouring rows fall into neighbouring buckets,
 * so rows that come in the table's order are added at the speed of a copy.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "compat.h"
#include "planner/tidset.h"

#define NO_ENTRY PG_UINT32_MAX
#define FIRST_CAPACITY 256
#define BLOCK_STRIDE 37

static uint32
bucket_of(const TidSet *set, BlockNumber block, OffsetNumber offset)
{
	return (block * BLOCK_STRIDE + offset) & set->mask;
}

bool
tidset_add(TidSet *set, ItemPointerData tid, double score)
{
	if (set->count == set->capacity)
	{
		set->capacity = Max(set->capacity * 2, FIRST_CAPACITY);
		set->entries = set->entries == NULL
						   ? palloc(set->capacity * sizeof(TidEntry))
						   : repalloc(set->entries, set->capacity * sizeof(TidEntry));
	}
	set->entries[set->count++] = (TidEntry){.tid = tid, .score = score};
	return set->count < set->capacity ||
		   2 * set->capacity * sizeof(TidEntry) <= Min(get_hash_memory_limit(), MaxAllocSize);
}

void
tidset_seal(TidSet *set)
{
	uint32 nbuckets = pg_nextpower2_32(set->count + 1);

	set->mask = nbuckets - 1;
	set->buckets = memset(palloc(nbuckets * sizeof(uint32)), 0xFF, nbuckets * sizeof(uint32));
	for (uint32 i = 0; i < set->count; i++)
	{
		TidEntry *entry = &set->entries[i];
		uint32 *bucket = &set->buckets[bucket_of(set, ItemPointerGetBlockNumber(&entry->tid),
												 ItemPointerGetOffsetNumber(&entry->tid))];

		entry->next = *bucket;
		*bucket = i;
	}
}

TidEntry *
tidset_find(const TidSet *set, BlockNumber block, OffsetNumber offset)
{
	for (uint32 i = set->buckets[bucket_of(set, block, offset)]; i != NO_ENTRY;
		 i = set->entries[i].next)
	{
		TidEntry *entry = &set->entries[i];

		if (ItemPointerGetOffsetNumber(&entry->tid) == offset &&
			ItemPointerGetBlockNumber(&entry->tid) == block)
			return entry;
	}
	return NULL;
}

/* Returns the number of offsets: 0 at the end, and less than that for a lossy page. */
#if PG_VERSION_NUM >= 180000
static int
next_page(TBMPrivateIterator *iterator, BlockNumber *block, OffsetNumber *offsets)
{
	TBMIterateResult page;

	if (!tbm_private_iterate(iterator, &page))
		return 0;
	*block = page.blockno;
	return page.lossy ? -1 : tbm_extract_page_tuple(&page, offsets, TBM_MAX_TUPLES_PER_PAGE);
}
#else
#define TBMPrivateIterator TBMIterator
#define tbm_begin_private_iterate tbm_begin_iterate
#define tbm_end_private_iterate tbm_end_iterate

static int
next_page(TBMIterator *iterator, BlockNumber *block, OffsetNumber *offsets)
{
	TBMIterateResult *page = tbm_iterate(iterator);

	if (page == NULL)
		return 0;
	*block = page->blockno;
	memcpy(offsets, page->offsets, Max(page->ntuples, 0) * sizeof(OffsetNumber));
	return page->ntuples;
}
#endif

TidSet *
tidset_from_bitmap(TIDBitmap *bitmap)
{
	TidSet *set = palloc0(sizeof(TidSet));
	TBMPrivateIterator *iterator = tbm_begin_private_iterate(bitmap);
	OffsetNumber offsets[MaxHeapTuplesPerPage];
	BlockNumber block;
	bool complete = true;
	int count;

	while (complete && (count = next_page(iterator, &block, offsets)) != 0)
	{
		CHECK_FOR_INTERRUPTS();
		complete = count > 0;
		for (int i = 0; i < count && complete; i++)
		{
			ItemPointerData tid;

			ItemPointerSet(&tid, block, offsets[i]);
			complete = tidset_add(set, tid, 0);
		}
	}
	tbm_end_private_iterate(iterator);
	if (!complete)
		return NULL;
	tidset_seal(set);
	return set;
}
