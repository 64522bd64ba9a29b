/*
 * view.c
 *		What a reader sees of an index.  It takes no lock but a page's, one at a time.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/snapmgr.h"

#include "index/am.h"
#include "index/buffer_cache.h"
#include "index/directory.h"
#include "index/locks.h"
#include "index/options.h"
#include "index/retire.h"
#include "index/view.h"

bool
index_is_invidx(Relation index)
{
	return index->rd_indam != NULL && index->rd_indam->aminsert == invidx_insert;
}

bool
index_is_current(Relation index)
{
	Metapage meta;

	meta_read(index, &meta);
	return meta_is_current(index, &meta);
}

/* Returns the chain whose pages are gone, or else NULL. */
static const Chain *
try_open(Relation index, const Metapage *meta, uint64 cache_key, IndexView *view)
{
	view->segments = segment_set_create(index, cache_key);
	view->vacuum_cycle = meta->vacuum_cycle;
	view->buffered_rows = 0;
	pause_at("directory-read");

	directory_open(view->segments, meta->segments, meta->nsegments);
	if (!buffer_cache_add(view->segments, meta, &meta->sealed, &view->buffered_rows))
		return &meta->sealed;
	if (!buffer_cache_add(view->segments, meta, &meta->active, &view->buffered_rows))
		return &meta->active;
	return NULL;
}

static IndexView *
open_view(Relation index, Metapage *meta, uint64 cache_key)
{
	IndexView *view = palloc(sizeof(IndexView));
	const Chain *gone;

	register_reader(index);

	/* A flush may free a chain under us; its rows are then in a segment of the new directory. */
	while ((gone = try_open(index, meta, cache_key, view)) != NULL)
	{
		uint64 id = gone->id;

		CHECK_FOR_INTERRUPTS();
		meta_read(index, meta);
		if (meta->active.id == id || meta->sealed.id == id)
			report_damage(index, "A page of the buffer is not the buffer's.");
	}
	return view;
}

IndexView *
index_view_open_afresh(Relation index, Metapage *meta)
{
	static uint32 nopened;

	meta_read(index, meta);
	return open_view(index, meta,
					 hash_bytes_uint32_extended(++nopened, meta_cache_key(index, meta)));
}

/*
 * Under old_snapshot_threshold, VACUUM may have marked rows dead that the snapshot can see.  This
 * must follow the view's last look at the directory.
 */
static void
check_snapshot_age(Relation index)
{
#if PG_VERSION_NUM < 170000
	if (OldSnapshotThresholdActive() && ActiveSnapshotSet())
	{
		Buffer buffer = meta_lock(index, BUFFER_LOCK_SHARE);

		TestForOldSnapshot(GetActiveSnapshot(), index, BufferGetPage(buffer));
		UnlockReleaseBuffer(buffer);
	}
#endif
}

IndexView *
index_view_open(Relation index)
{
	Metapage meta;
	IndexView *view;

	meta_read(index, &meta);
	if (!meta_is_current(index, &meta))
	{
		index_advise_reindex(index);
		return NULL;
	}
	view = open_view(index, &meta, meta_cache_key(index, &meta));
	check_snapshot_age(index);
	return view;
}

bool
index_view_outdated_by_vacuum(const IndexView *view)
{
	Buffer buffer = meta_lock(view->segments->index, BUFFER_LOCK_SHARE);
	bool outdated = meta_contents(BufferGetPage(buffer))->vacuum_cycle != view->vacuum_cycle;

	UnlockReleaseBuffer(buffer);
	return outdated;
}
