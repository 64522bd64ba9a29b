/*
 * visibility.c
 *		Counts a scan's rows without reading those on all-visible pages.
 *
 * The visibility map is read after the view of the index was opened.  A row of the view that our
 * snapshot cannot see yet has cleared its page's bit by then.  A dead one keeps the bit clear
 * until VACUUM has marked it in the index, which the last check notices.
 */
#include "postgres.h"

#include "access/visibilitymap.h"
#include "port/pg_bswap.h"
#include "storage/bufmgr.h"
#include "storage/predicate.h"
#include "utils/rel.h"

#include "planner/scan.h"

/* The layout of a page of the map: two bits for each block, of which the lower is all-visible. */
#define BLOCKS_PER_MAP_WORD (64 / BITS_PER_HEAPBLOCK)
#define WORDS_PER_MAP_PAGE ((BLCKSZ - MAXALIGN(SizeOfPageHeaderData)) / sizeof(uint64))

/* Asking the map about one match takes about as long as copying its bits for this many blocks. */
#define BLOCKS_PER_LOOKUP 256

typedef struct Counter
{
	MatchScan *scan;
	Buffer map;
	int64 visible;
} Counter;

/* One bit for each of the word's blocks, set if it is not all-visible. */
static uint64
doubtful_blocks(uint64 word)
{
#ifdef WORDS_BIGENDIAN
	word = pg_bswap64(word);
#endif
	word = ~word & UINT64CONST(0x5555555555555555);
	if (word == 0)
		return 0;
	word = (word | word >> 1) & UINT64CONST(0x3333333333333333);
	word = (word | word >> 2) & UINT64CONST(0x0F0F0F0F0F0F0F0F);
	word = (word | word >> 4) & UINT64CONST(0x00FF00FF00FF00FF);
	word = (word | word >> 8) & UINT64CONST(0x0000FFFF0000FFFF);
	return (uint32) (word | word >> 16);
}

/* The bitset for search_count().  Lowers *nblocks if the map ends before that block. */
static uint64 *
read_map(Counter *counter, BlockNumber *nblocks)
{
	uint32 nwords = (uint32) (((uint64) *nblocks + BLOCKS_PER_MAP_WORD - 1) / BLOCKS_PER_MAP_WORD);
	uint64 *doubtful = palloc0((nwords / 2 + 1) * sizeof(uint64));

	for (uint32 first = 0; first < nwords; first += WORDS_PER_MAP_PAGE)
	{
		const uint64 *words;

		visibilitymap_get_status(counter->scan->rows.ss_currentRelation,
								 first * BLOCKS_PER_MAP_WORD, &counter->map);
		if (!BufferIsValid(counter->map))
		{
			*nblocks = first * BLOCKS_PER_MAP_WORD;
			break;
		}
		words = (const uint64 *) PageGetContents(BufferGetPage(counter->map));
		for (uint32 i = first; i < Min(nwords, first + WORDS_PER_MAP_PAGE); i++)
			doubtful[i / 2] |= doubtful_blocks(words[i - first]) << (i % 2 * BLOCKS_PER_MAP_WORD);
	}
	return doubtful;
}

static void
check_row(void *arg, ItemPointerData tid)
{
	Counter *counter = arg;

	counter->visible += VM_ALL_VISIBLE(counter->scan->rows.ss_currentRelation,
									   ItemPointerGetBlockNumber(&tid), &counter->map) ||
						scan_fetch(counter->scan, tid);
}

static int64
count_by_map(MatchScan *scan)
{
	Relation table = scan->rows.ss_currentRelation;
	MemoryContext outer = MemoryContextSwitchTo(scan->matches.context);
	Search *search = matches_search(&scan->matches);
	Counter counter = {scan, InvalidBuffer};

	/* Blocks that were added since the last VACUUM are not all-visible. */
	BlockNumber nblocks = (BlockNumber) table->rd_rel->relpages;
	const uint64 *doubtful;
	uint64 certain;

	/* The rows that are not fetched would otherwise be without their predicate locks. */
	PredicateLockRelation(table, scan->rows.ps.state->es_snapshot);
	if (search_estimate(search) * BLOCKS_PER_LOOKUP < nblocks)
		nblocks = 0;
	doubtful = read_map(&counter, &nblocks);
	certain = search_count(search, doubtful, nblocks, check_row, &counter);
	if (BufferIsValid(counter.map))
		ReleaseBuffer(counter.map);
	MemoryContextSwitchTo(outer);
	return (int64) certain + counter.visible;
}

int64
scan_count(MatchScan *scan)
{
	int64 count = 0;

	scan_start(scan);
	if (scan->matches.searcher != NULL && !scan->matches.is_empty)
	{
		int64 by_map = count_by_map(scan);

		if (!index_view_outdated_by_vacuum(scan->matches.view))
			return by_map;
	}
	while (scan_next_match(scan))
		count++;
	return count;
}
