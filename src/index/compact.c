/*
 * compact.c
 *		The long work that is done under the merge lock, while reads and inserts go on.
 *
 * The lock's holder claims the segments that exist.  Inserts go on flushing, and merge only newer
 * segments, so the flush lock is needed just for a moment at each publication.
 */
#include "postgres.h"

#include "commands/vacuum.h"
#include "utils/memutils.h"

#include "compat.h"
#include "index/compact.h"
#include "index/flush.h"
#include "index/locks.h"
#include "index/merge.h"
#include "index/pages.h"
#include "index/retire.h"
#include "index/survey.h"

static void
set_claim(Relation index, bool claimed)
{
	MetaUpdate update;
	Metapage *meta = meta_update_begin(&update, index);

	meta->claimed_below = claimed ? meta->next_id : 0;
	meta->merge_blob = 0;
	meta_update_finish(&update);
}

/* Freeing a large segment takes long, so inserts get the flush lock first. */
static void
end_flush_and_reclaim(Relation index, uint64 unread_below)
{
	List *unused = retired_unlist(index, PG_UINT64_MAX, unread_below);

	flush_end(index);
	pages_free(index, unused, true);
}

void
compaction_claim(Compaction *compaction, uint64 unread_below)
{
	Relation index = compaction->index;

	(void) flush_begin(index, true);
	flush_buffer(index);
	set_claim(index, true);
	meta_read(index, &compaction->meta);
	end_flush_and_reclaim(index, unread_below);
	pause_at("claimed");
}

Compaction *
compaction_begin(Relation index)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx compaction", ALLOCSET_DEFAULT_SIZES);
	Compaction *compaction = MemoryContextAlloc(context, sizeof(Compaction));

	compaction->index = index;
	compaction->context = context;
	compaction->caller = MemoryContextSwitchTo(context);
	(void) index_lock(index, MERGE_LOCK, true);
	compaction_claim(compaction, 0);
	return compaction;
}

static Buffer
allocate_page(Relation index, void *arg)
{
	pause_at("compaction-writing");
	vacuum_nap_if_due();
	return page_allocate_lowest(index, arg);
}

BlobWriter *
compaction_begin_blob(Compaction *compaction)
{
	MetaUpdate update;
	Metapage *meta = meta_update_begin(&update, compaction->index);
	uint64 id = meta->next_id++;

	meta->merge_blob = id;
	meta_update_finish(&update);
	compaction->lowest_free = 0;
	return blob_writer_begin(compaction->index, id, allocate_page, &compaction->lowest_free);
}

void
compaction_publish(Compaction *compaction, const DirectoryChange *change)
{
	pause_at("compaction-written");
	(void) flush_begin(compaction->index, true);
	directory_change(compaction->index, change);
	end_flush_and_reclaim(compaction->index, 0);
}

void
compaction_end(Compaction *compaction)
{
	Relation index = compaction->index;

	(void) flush_begin(index, true);
	set_claim(index, false);
	flush_end(index);
	index_unlock(index, MERGE_LOCK);
	MemoryContextSwitchTo(compaction->caller);
	MemoryContextDelete(compaction->context);
}

void
index_compact(Relation index, bool full)
{
	Compaction *compaction = compaction_begin(index);
	SegmentEntry inputs[MAX_SEGMENTS];
	int ninputs;

	survey_sweep(index, flush_lock_and_survey(index));
	while ((ninputs = plan_compaction(&compaction->meta, full, inputs)) > 0)
	{
		SegmentEntry merged = merge_segments(index, &compaction->meta, inputs, ninputs,
											 compaction_begin_blob(compaction));

		compaction_publish(compaction, &(DirectoryChange){inputs, ninputs, &merged});
	}
	compaction_shrink(compaction, full);
	compaction_end(compaction);
}
