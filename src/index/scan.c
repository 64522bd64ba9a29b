/*
 * scan.c
 *		Bitmap scans.
 */
#include "postgres.h"

#include "access/relscan.h"
#include "access/table.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "index/am.h"
#include "index/view.h"
#include "query/search.h"
#include "query/value.h"

#define TID_BATCH 256

IndexScanDesc
invidx_begin_scan(Relation index, int nkeys, int norderbys)
{
	return RelationGetIndexScan(index, nkeys, norderbys);
}

void
invidx_rescan(IndexScanDesc scan, ScanKey keys, int nkeys, ScanKey orderbys, int norderbys)
{
	if (keys != NULL && scan->numberOfKeys > 0)
		memmove(scan->keyData, keys, scan->numberOfKeys * sizeof(ScanKeyData));
}

void
invidx_end_scan(IndexScanDesc scan)
{
}

/* The answer of an index that knows nothing: any row may match. */
static int64
add_whole_table(Relation index, TIDBitmap *bitmap)
{
	Relation heap = table_open(index->rd_index->indrelid, AccessShareLock);
	BlockNumber nblocks = RelationGetNumberOfBlocks(heap);

	table_close(heap, AccessShareLock);
	for (BlockNumber block = 0; block < nblocks; block++)
	{
		CHECK_FOR_INTERRUPTS();
		tbm_add_page(bitmap, block);
	}
	return nblocks;
}

static int64
add_matches(Search *search, TIDBitmap *bitmap, bool recheck)
{
	int64 total = 0;
	const Hit *hits;
	int nhits;

	while ((nhits = search_next(search, &hits)) > 0)
	{
		for (int done = 0; done < nhits; done += TID_BATCH)
		{
			ItemPointerData tids[TID_BATCH];
			int ntids = Min(nhits - done, TID_BATCH);

			for (int i = 0; i < ntids; i++)
				tids[i] = hits[done + i].tid;
			tbm_add_tuples(bitmap, tids, ntids, recheck);
		}
		total += nhits;
	}
	return total;
}

static int64
search_index(IndexScanDesc scan, TIDBitmap *bitmap)
{
	Relation index = scan->indexRelation;
	IndexView *view = index_view_open(index);
	Search *search;
	bool recheck = false;

	if (view == NULL)
		return add_whole_table(index, bitmap);

	search = search_create(searcher_create(view->segments));
	for (int i = 0; i < scan->numberOfKeys; i++)
	{
		ScanKey key = &scan->keyData[i];
		QueryTarget *target;

		if (key->sk_flags & SK_ISNULL)
			return 0;
		target = palloc0(sizeof(QueryTarget));
		target->query = query_value_parse(DatumGetQueryValue(key->sk_argument));
		target->ncolumns = 1;
		target->columns[0] = key->sk_attno - 1;
		if (target->query->analyzer == index_analyzer(index))
			search_require(search, target);
		else
			recheck = true;
	}
	return add_matches(search, bitmap, recheck);
}

int64
invidx_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx scan", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	int64 nrows = search_index(scan, bitmap);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	pgstat_count_index_scan(scan->indexRelation);
#if PG_VERSION_NUM >= 180000
	if (scan->instrument != NULL)
		scan->instrument->nsearches++;
#endif
	return nrows;
}
