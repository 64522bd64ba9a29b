/*
 * shrink.c
 *		Giving an index's unused space back to the file system.
 *
 * A merge writes its output before its inputs are freed, so rewriting the largest segment leaves it
 * at the end of a file that is half empty.  Copying it down and truncating keeps the file near the
 * size of its contents.
 */
#include "postgres.h"

#include <math.h>

#include "access/table.h"
#include "access/xact.h"
#include "catalog/storage.h"
#include "commands/vacuum.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"

#include "compat.h"
#include "index/compact.h"
#include "index/flush.h"
#include "index/locks.h"
#include "index/retire.h"
#include "index/survey.h"

/*
 * VACUUM shrinks a file of over 1.6 times its live contents to 1.4 times, which leaves room for
 * the writes until the next.  A few pages are not worth the exclusive lock.
 */
#define BLOATED_SIZE 1.6
#define ROOMY_SIZE 1.4
#define NEGLIGIBLE_PAGES 2

/* That lock cancels long queries on a standby, so with one the file keeps room for a rewrite. */
#define BLOATED_SIZE_WITH_STANDBY 3

/* Concurrent inserts may keep taking the pages that a move would use. */
#define MAX_MOVES 8

static BlockNumber
last_block(Relation index, BlobRef blob)
{
	BlockNumber *blocks;
	BlockNumber last = 0;

	if (blob.id == 0)
		return 0;
	blocks = blob_list_pages(index, blob);
	for (uint32 i = 0; i < blob.npages; i++)
		last = Max(last, blocks[i]);
	pfree(blocks);
	return last;
}

/* Copies the blob that ends last, if it ends past the target and there is room before its end. */
static bool
move_last_blob(Compaction *compaction, BlockNumber target)
{
	Relation index = compaction->index;
	const SegmentEntry *entry = NULL;
	const BlobRef *blob = NULL;
	BlockNumber end = 0;
	SegmentEntry moved;

	for (int i = 0; i < 2 * compaction->meta.nsegments; i++)
	{
		const SegmentEntry *candidate = &compaction->meta.segments[i / 2];
		const BlobRef *part = i % 2 == 0 ? &candidate->body : &candidate->dead;
		BlockNumber last = last_block(index, *part);

		if (last > end)
		{
			entry = candidate;
			blob = part;
			end = last;
		}
	}
	if (blob == NULL || end < target ||
		survey_count_unreached(flush_lock_and_survey(index), end) < blob->npages)
		return false;

	moved = *entry;
	*(blob == &entry->body ? &moved.body : &moved.dead) =
		blob_rewrite(index, *blob, compaction_begin_blob(compaction));
	compaction_publish(compaction, &(DirectoryChange){entry, 1, &moved});
	return true;
}

static BlockNumber
truncation_point(Relation index, BlockNumber target)
{
	Survey *survey = flush_lock_and_survey(index);
	BlockNumber end = survey->nblocks;

	while (end > target && !survey_reached(survey, end - 1))
		end--;
	return end;
}

/*
 * As for a table, this needs the exclusive lock, which also tells standbys.  Polling for it keeps
 * readers from queueing behind this process.
 */
static void
truncate_file(Relation index, BlockNumber target, BlockNumber least_gain, int *naps)
{
	BlockNumber end;

	if (truncation_point(index, target) + least_gain > RelationGetNumberOfBlocks(index))
		return;
	pause_at("truncating");
	while (!ConditionalLockRelation(index, AccessExclusiveLock))
	{
		if (!nap_unless_tired(naps))
			return;
	}
	end = truncation_point(index, target);
	if (end < RelationGetNumberOfBlocks(index))
		RelationTruncate(index, end);
	UnlockRelation(index, AccessExclusiveLock);
}

static bool
may_truncate(Relation index)
{
	Relation heap = table_open(index->rd_index->indrelid, NoLock);
	bool allowed = options_allow_truncation((StdRdOptions *) heap->rd_options);

	table_close(heap, NoLock);
	return allowed;
}

/*
 * Waits for a moment when nobody else uses the index, and frees what was retired before it.  Only
 * this process retires claimed blobs, so that includes all retired ones with ids below the claim.
 */
static bool
reclaim_when_idle(Compaction *compaction, int *naps)
{
	while (index_has_other_users(compaction->index))
	{
		if (!nap_unless_tired(naps))
			return false;
	}
	pause_at("idle");
	compaction_claim(compaction, compaction->meta.claimed_below);
	return true;
}

void
compaction_shrink(Compaction *compaction, bool full)
{
	Relation index = compaction->index;
	BlockNumber nblocks = RelationGetNumberOfBlocks(index);
	double bloated = index_may_have_standby(index) ? BLOATED_SIZE_WITH_STANDBY : BLOATED_SIZE;
	double live = 1;
	int naps = 0;
	BlockNumber target;

	/* Taking the exclusive lock assigns a transaction id, which a parallel VACUUM cannot do. */
	if (IsInParallelMode() || !may_truncate(index))
		return;

	compaction_claim(compaction, 0);
	for (int i = 0; i < compaction->meta.nsegments; i++)
		live += entry_live_pages(&compaction->meta.segments[i]);
	if (nblocks <= (full ? live : live * bloated + NEGLIGIBLE_PAGES))
		return;
	target = (BlockNumber) ceil(full ? live : live * ROOMY_SIZE);

	for (int moves = 0; moves < MAX_MOVES; moves++)
	{
		/* If the index is never idle, it cannot be truncated either. */
		if (!reclaim_when_idle(compaction, &naps))
			return;
		if (!move_last_blob(compaction, target))
			break;
	}
	truncate_file(index, target, full ? 1 : Max(nblocks / 16, 1), &naps);
}
