/*
 * flush.c
 *		The short work that is done under the flush lock: flushes and small merges.
 *
 * A flush seals the buffer's active chain, so that inserts go on in a new one, and replaces the
 * sealed chain by a segment.  If it fails, the chain stays sealed and searchable for the next.
 */
#include "postgres.h"

#include "index/chain.h"
#include "index/directory.h"
#include "index/flush.h"
#include "index/locks.h"
#include "index/merge.h"
#include "index/options.h"
#include "index/pages.h"
#include "index/retire.h"
#include "index/survey.h"

/* An insert frees a little more than it can retire.  The rest waits for VACUUM. */
#define FREED_PER_FLUSH (2 * (uint64) Max(insert_merge_blocks, 1024))

bool
flush_begin(Relation index, bool wait)
{
	MetaUpdate update;
	Metapage *meta;
	bool merge_abandoned;
	bool littered;

	if (!index_lock(index, FLUSH_LOCK, wait))
		return false;

	/* A claim is made and given up under the flush lock, so this cannot miss a live one. */
	merge_abandoned = index_lock_is_abandoned(index, MERGE_LOCK);
	meta = meta_update_begin(&update, index);
	littered = (meta->flags & META_FLUSHING) != 0;
	meta->flags |= META_FLUSHING;
	if (merge_abandoned && meta->claimed_below != 0)
	{
		meta->claimed_below = meta->merge_blob = 0;
		littered = true;
	}
	meta_update_finish(&update);

	if (littered)
		survey_sweep(index, survey_take(index));
	pages_free(index, retired_unlist(index, FREED_PER_FLUSH, 0), false);
	return true;
}

void
flush_end(Relation index)
{
	MetaUpdate update;

	meta_update_begin(&update, index)->flags &= ~META_FLUSHING;
	meta_update_finish(&update);
	index_unlock(index, FLUSH_LOCK);
}

Survey *
flush_lock_and_survey(Relation index)
{
	Survey *survey;

	(void) flush_begin(index, true);
	survey = survey_take(index);
	flush_end(index);
	pause_at("surveyed");
	return survey;
}

static void
builder_add_row(void *arg, ItemPointerData tid)
{
	segment_builder_add_row(arg, tid);
}

static void
builder_add_tokens(void *arg, int column, const Token *tokens, int ntokens)
{
	segment_builder_add_tokens(arg, column, tokens, ntokens);
}

RowSink
builder_sink(SegmentBuilder *builder)
{
	return (RowSink){builder_add_row, builder_add_tokens, builder};
}

static bool
merge_planned(Relation index, int (*plan)(const Metapage *meta, SegmentEntry *inputs))
{
	Metapage meta;
	SegmentEntry inputs[MAX_SEGMENTS];
	SegmentEntry merged;
	int ninputs;
	BlobWriter *blob;

	meta_read(index, &meta);
	ninputs = plan(&meta, inputs);
	if (ninputs == 0)
		return false;
	blob = blob_writer_begin(index, index_new_blob_id(index), index_allocate_page, NULL);
	merged = merge_segments(index, &meta, inputs, ninputs, blob);
	directory_change(index, &(DirectoryChange){inputs, ninputs, &merged});
	return true;
}

void
merge_small_segments(Relation index)
{
	(void) merge_planned(index, plan_small_merge);
}

/* Comes before a segment is added, so that failing merges cannot let the directory fill up. */
void
make_room_for_segment(Relation index)
{
	while (merge_planned(index, plan_urgent_merge))
		pages_free(index, retired_unlist(index, PG_UINT64_MAX, 0), false);
}

static void
flush_sealed(Relation index, Chain sealed)
{
	StringInfoData bytes;
	OwnedPages pages = {.owner = sealed.id, .nblocks = sealed.npages};
	SegmentBuilder *builder;
	SegmentEntry entry = {0};
	RowSink sink;

	if (sealed.npages == 0)
		return;
	pages.blocks = chain_read(index, &sealed, PAGE_BUFFER, &bytes);
	builder = segment_builder_begin(index);
	sink = builder_sink(builder);
	entry.ndocs = rows_decode(index, &bytes, &sink);
	if (entry.ndocs == 0)
		report_damage(index, "The buffer has pages but no rows.");
	entry.body = segment_builder_finish(builder);
	directory_change(index, &(DirectoryChange){.added = &entry, .empties_sealed = true});

	/* Readers copy these pages under a lock and check their owner, so they need no retiring. */
	pages_free(index, list_make1(&pages), false);
	pfree(bytes.data);
}

static Chain
seal_active(Relation index)
{
	MetaUpdate update;
	Metapage *meta = meta_update_begin(&update, index);
	Chain sealed = meta->active;

	if (sealed.npages > 0)
	{
		meta->sealed = sealed;
		meta->active = (Chain){.id = meta->next_id++};
	}
	meta_update_finish(&update);
	pause_at("sealed");
	return sealed;
}

void
flush_buffer(Relation index)
{
	Metapage meta;

	make_room_for_segment(index);
	meta_read(index, &meta);
	flush_sealed(index, meta.sealed);
	flush_sealed(index, seal_active(index));
}

void
flush_single_row(Relation index, SegmentBuilder *builder)
{
	make_room_for_segment(index);
	index_add_segment(index, segment_builder_finish(builder), 1);
}
