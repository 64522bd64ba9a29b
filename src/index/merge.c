/*
 * merge.c
 *		Which segments to merge, and merging them.
 *
 * Every segment costs every query, and every merge rewrites its rows.  Inserts merge only where
 * each row moves to a segment several times larger, so a row is rewritten a logarithmic number of
 * times.  VACUUM, for which nobody waits, merges more eagerly.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "index/directory.h"
#include "index/locks.h"
#include "index/merge.h"
#include "index/options.h"

/* An insert's merge has at least so many inputs, which add up to so many times the largest. */
#define SMALL_MERGE_INPUTS 4
#define SMALL_MERGE_GROWTH 3

/* With more segments than this, inserts merge the smallest whatever it takes. */
#define CROWDED_SEGMENTS 32
#define URGENT_MERGE_INPUTS 10

/* VACUUM does not merge a segment that is this many times all smaller ones. */
#define LARGEST_SEGMENT_LEAD 4
#define OTHER_SEGMENT_LEAD 16

/*
 * VACUUM rewrites a segment once one row in this many is dead.  Counts slow down well before that,
 * and by then the VACUUM of a B-tree or GIN index also writes nearly every page.
 */
#define REWRITE_DEAD_SHARE 12

/* Such a segment is only ever rewritten alone. */
static bool
is_full(const SegmentEntry *entry)
{
	return entry_live_docs(entry) > SEGMENT_MAX_DOCS / 2;
}

static int
compare_sizes(const void *a, const void *b)
{
	double difference = entry_live_pages(a) - entry_live_pages(b);

	return (difference > 0) - (difference < 0);
}

/* A body that has been moved is newer than its dead rows. */
static uint64
oldest_blob_id(const SegmentEntry *entry)
{
	return entry->dead.id != 0 ? Min(entry->dead.id, entry->body.id) : entry->body.id;
}

/* The segments that are not full and have only ids from "first_id" on, smallest first. */
static int
list_candidates(const Metapage *meta, uint64 first_id, SegmentEntry *candidates)
{
	int ncandidates = 0;

	for (int i = 0; i < meta->nsegments; i++)
	{
		if (oldest_blob_id(&meta->segments[i]) >= first_id && !is_full(&meta->segments[i]))
			candidates[ncandidates++] = meta->segments[i];
	}
	qsort(candidates, ncandidates, sizeof(SegmentEntry), compare_sizes);
	return ncandidates;
}

/* How many of the candidates, from the first on, fit in one segment. */
static int
count_fitting(const SegmentEntry *candidates, int ncandidates)
{
	uint64 ndocs = 0;

	for (int i = 0; i < ncandidates; i++)
	{
		ndocs += entry_live_docs(&candidates[i]);
		if (ndocs > SEGMENT_MAX_DOCS)
			return i;
	}
	return ncandidates;
}

int
plan_small_merge(const Metapage *meta, SegmentEntry *inputs)
{
	int ncandidates = count_fitting(inputs, list_candidates(meta, meta->claimed_below, inputs));
	double total = 0;
	int ninputs = 0;

	for (int i = 0; i < ncandidates; i++)
	{
		double pages = entry_live_pages(&inputs[i]);

		total += pages;
		if (total > insert_merge_blocks)
			break;
		if (i + 1 >= SMALL_MERGE_INPUTS && total >= SMALL_MERGE_GROWTH * pages)
			ninputs = i + 1;
	}
	return ninputs;
}

int
plan_urgent_merge(const Metapage *meta, SegmentEntry *inputs)
{
	if (list_candidates(meta, meta->claimed_below, inputs) <= CROWDED_SEGMENTS)
		return 0;
	return count_fitting(inputs, URGENT_MERGE_INPUTS);
}

static bool
needs_rewrite(const SegmentEntry *entry, bool full)
{
	return full ? entry->ndead > 0 : (uint64) entry->ndead * REWRITE_DEAD_SHARE >= entry->ndocs;
}

/* The largest segment that should not stay as it is, and all smaller ones. */
static int
plan_consolidation(const Metapage *meta, bool full, SegmentEntry *inputs)
{
	int ncandidates = count_fitting(inputs, list_candidates(meta, 0, inputs));
	double smaller = 0;
	int ninputs = 0;

	for (int i = 0; i < ncandidates; i++)
	{
		double pages = entry_live_pages(&inputs[i]);
		int lead = i == ncandidates - 1 ? LARGEST_SEGMENT_LEAD : OTHER_SEGMENT_LEAD;

		if (needs_rewrite(&inputs[i], full) || (i > 0 && (full || pages < lead * smaller)))
			ninputs = i + 1;
		smaller += pages;
	}
	return ninputs;
}

int
plan_compaction(Metapage *meta, bool full, SegmentEntry *inputs)
{
	int ninputs = plan_consolidation(meta, full, inputs);

	for (int i = 0; ninputs == 0 && i < meta->nsegments; i++)
	{
		if (needs_rewrite(&meta->segments[i], full))
			inputs[ninputs++] = meta->segments[i];
	}
	for (int i = 0; i < ninputs; i++)
		directory_remove(meta, &inputs[i]);
	return ninputs;
}

SegmentEntry
merge_segments(Relation index, const Metapage *meta, const SegmentEntry *inputs, int ninputs,
			   BlobWriter *blob)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx merge", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	SegmentSet *set = segment_set_create(index, meta_cache_key(index, meta));
	SegmentEntry merged = {0};

	/* Larger segments are mostly older, so this order is the nearest to the table's. */
	for (int i = ninputs - 1; i >= 0; i--)
	{
		directory_open(set, &inputs[i], 1);
		merged.ndocs += entry_live_docs(&inputs[i]);
	}
	pause_at("merge-opened");
	merged.body = segment_merge(set, blob);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return merged;
}
