/*
 * prefetch.c
 *		Starts to load the rows that a ranked scan is about to fetch.
 *
 * They lie all over the table.  Asked for together, their reads from disk overlap, and so do their
 * misses in the CPU's cache.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "storage/buf_internals.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "planner/prefetch.h"

#define ROWS_AHEAD 16

int
prefetch_rows(CustomScanState *scan, const Hit *hits, int nhits)
{
	Relation table = scan->ss.ss_currentRelation;

	/* A prefilter spares most fetches, and only in a heap does a TID name a block. */
	if (scan->custom_ps != NIL || table->rd_tableam != GetHeapamTableAmRoutine())
		return nhits;

	nhits = Min(nhits, ROWS_AHEAD);
	for (int i = 0; i < nhits; i++)
	{
		ItemPointerData tid = hits[i].tid;
		Buffer buffer =
			PrefetchBuffer(table, MAIN_FORKNUM, ItemPointerGetBlockNumber(&tid)).recent_buffer;

		if (buffer > 0)
		{
			Page page = BufferBlocks + (size_t) (buffer - 1) * BLCKSZ;

			__builtin_prefetch(GetBufferDescriptor(buffer - 1), 1);
			__builtin_prefetch(page);
			__builtin_prefetch(PageGetItemId(page, ItemPointerGetOffsetNumber(&tid)));
		}
	}
	return nhits;
}
