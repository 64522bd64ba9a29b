/*
 * vacuum.c
 *		Marking rows dead, and the upkeep that follows.
 */
#include "postgres.h"

#include "commands/vacuum.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "codec/bitset.h"
#include "compat.h"
#include "index/am.h"
#include "index/compact.h"
#include "index/flush.h"

/* Sets the bits of the rows that have died, and returns their number. */
static uint32
find_dead_rows(Segment *segment, uint64 *dead, IndexBulkDeleteCallback is_dead, void *arg)
{
	uint32 ndocs = segment_ndocs(segment);
	uint32 ndied = 0;

	for (uint32 doc = 0; doc < ndocs; doc++)
	{
		ItemPointerData tid;

		if (doc % 1024 == 0)
			vacuum_nap_if_due();
		if (bitset_has(dead, doc))
			continue;
		tid = segment_tid(segment, doc);
		if (is_dead(&tid, arg))
		{
			bitset_add(dead, doc);
			ndied++;
		}
	}
	return ndied;
}

static uint32
vacuum_segment(Compaction *compaction, const SegmentEntry *entry, IndexBulkDeleteCallback is_dead,
			   void *arg)
{
	Relation index = compaction->index;
	SegmentSet *set = segment_set_create(index, meta_cache_key(index, &compaction->meta));
	DirectoryChange change = {.removed = entry, .nremoved = 1, .marks_dead = true};
	SegmentEntry marked = *entry;
	size_t size;
	uint64 *dead;

	directory_open(set, entry, 1);
	size = BITSET_WORDS(entry->ndocs) * sizeof(uint64);
	dead = palloc0(size);
	if (entry->ndead > 0)
		memcpy(dead, segment_dead(set->segments[0]), size);
	marked.ndead += find_dead_rows(set->segments[0], dead, is_dead, arg);
	segment_set_unpin(set);
	if (marked.ndead == entry->ndead)
		return 0;
	if (marked.ndead != pg_popcount((const char *) dead, (int) size))
		report_damage(index, "A segment's dead rows differ from their count in the metapage.");

	if (marked.ndead < marked.ndocs)
	{
		marked.dead = segment_write_dead(compaction_begin_blob(compaction), dead, entry->ndocs);
		change.added = &marked;
	}
	compaction_publish(compaction, &change);
	return marked.ndead - entry->ndead;
}

/*
 * Every row that VACUUM wants gone was inserted before this call, so after the flush it is in a
 * claimed segment, which nobody copies meanwhile.  CREATE INDEX CONCURRENTLY relies on the same to
 * learn which rows the index has.
 */
IndexBulkDeleteResult *
invidx_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
				   IndexBulkDeleteCallback is_dead, void *arg)
{
	Compaction *compaction;
	MemoryContext context;

	if (stats == NULL)
		stats = palloc0(sizeof(IndexBulkDeleteResult));

	compaction = compaction_begin(info->index);
	context = AllocSetContextCreate(CurrentMemoryContext, "invidx vacuum", ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(context);
	for (int i = 0; i < compaction->meta.nsegments; i++)
	{
		stats->tuples_removed +=
			vacuum_segment(compaction, &compaction->meta.segments[i], is_dead, arg);
		MemoryContextReset(context);
	}
	compaction_end(compaction);
	return stats;
}

IndexBulkDeleteResult *
invidx_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	Survey *survey;

	if (info->analyze_only)
		return stats;
	if (stats == NULL)
		stats = palloc0(sizeof(IndexBulkDeleteResult));

	index_compact(info->index, false);

	survey = flush_lock_and_survey(info->index);
	stats->num_pages = survey->nblocks;
	stats->pages_deleted = stats->pages_free = survey_count_unreached(survey, survey->nblocks);
	stats->estimated_count = false;
	stats->num_index_tuples = 0;
	for (int i = 0; i < survey->meta.nsegments; i++)
		stats->num_index_tuples += entry_live_docs(&survey->meta.segments[i]);
	return stats;
}
