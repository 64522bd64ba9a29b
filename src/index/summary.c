/*
 * summary.c
 *		An index's figures.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/freespace.h"

#include "codec/bitset.h"
#include "index/inspect.h"
#include "index/meta.h"
#include "index/view.h"

static uint32
count_documents(Segment *segment, int ncolumns)
{
	const uint16 *lengths[INDEX_MAX_KEYS];
	const uint64 *dead = segment_dead(segment);
	uint32 ndocs = segment_ndocs(segment);
	uint32 count = 0;

	for (int column = 0; column < ncolumns; column++)
		lengths[column] = segment_lengths(segment, column);
	for (uint32 doc = 0; doc < ndocs; doc++)
	{
		bool has_value = false;

		for (int column = 0; column < ncolumns; column++)
			has_value |= lengths[column][doc] != LENGTH_NULL;
		count += has_value && (dead == NULL || !bitset_has(dead, doc));
	}
	return count;
}

void
index_summarize(Relation index, IndexSummary *sums)
{
	Metapage meta;
	IndexView *view = index_view_open_afresh(index, &meta);
	SegmentSet *set = view->segments;
	BlockNumber nblocks = RelationGetNumberOfBlocks(index);

	for (int i = 0; i < set->nsegments; i++)
		sums->documents +=
			count_documents(set->segments[i], IndexRelationGetNumberOfKeyAttributes(index));
	sums->words += (int64) segment_set_count_words(set);
	segment_set_unpin(set);

	sums->size += (int64) nblocks * BLCKSZ;
	sums->segments += meta.nsegments;
	sums->buffered_rows += view->buffered_rows;
	for (int i = 0; i < meta.nsegments; i++)
		sums->dead_rows += meta.segments[i].ndead;
	for (BlockNumber block = 0; block < nblocks; block++)
	{
		CHECK_FOR_INTERRUPTS();
		if (GetRecordedFreeSpace(index, block) > 0)
			sums->free_size += BLCKSZ;
	}
	sums->outdated |= !meta_is_current(index, &meta);
}
