/*
 * best.c
 *		A search's matches, best first.
 *
 * Each call is a top-k of the matches that rank after the last one returned.  So the stream has no
 * end but that of the matches, and holds nothing between calls but its place.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "query/best.h"

static void
sift_down(Rank *heap, size_t size, size_t hole, Rank rank)
{
	for (size_t child; (child = 2 * hole + 1) < size; hole = child)
	{
		child += child + 1 < size && rank_precedes(heap[child], heap[child + 1]);
		if (!rank_precedes(rank, heap[child]))
			break;
		heap[hole] = heap[child];
	}
	heap[hole] = rank;
}

void
best_add(Best *best, Rank rank)
{
	if (!rank_precedes(best->after, rank))
		return;
	if (best_is_full(best))
		sift_down(best->heap.items, best->k, 0, rank);
	else
	{
		ARRAY_APPEND(best->context, best->heap, rank);
		if (!best_is_full(best))
			return;
		for (size_t i = best->k / 2; i-- > 0;)
			sift_down(best->heap.items, best->k, i, best->heap.items[i]);
	}
	best->cutoff = (float) best->heap.items[0].score;
}

static void
offer_every_match(Best *best, Search *search)
{
	Batch batch;
	double scores[BATCH_DOCS];

	search_start_stream(search);
	while (search_next_batch(search, &batch))
	{
		search_score_batch(search, &batch, scores);
		for (uint32 i = 0; i < batch.count; i++)
		{
			Rank rank = {scores[i], rank_place(search->segment_number, batch.docs[i])};

			if (best_admits(best, rank))
				best_add(best, rank);
		}
	}
}

#define ST_SORT sort_ranks
#define ST_ELEMENT_TYPE Rank
#define ST_COMPARE(a, b) (rank_precedes(*(b), *(a)) - rank_precedes(*(a), *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static void
make_hits(Search *search, Best *best)
{
	SegmentSet *set = search->searcher->segments;

	for (size_t i = 0; i < best->heap.count; i++)
		segment_prefetch_tid(set->segments[best->heap.items[i].place >> 32],
							 (uint32) best->heap.items[i].place);
	sort_ranks(best->heap.items, best->heap.count);
	ARRAY_RESERVE(best->context, search->hits, best->heap.count);
	for (size_t i = 0; i < best->heap.count; i++)
	{
		Rank rank = best->heap.items[i];

		search->hits.items[i] =
			(Hit){segment_tid(set->segments[rank.place >> 32], (uint32) rank.place), rank.score};
	}
	search->last_ranked = best->heap.items[best->heap.count - 1];
	pfree(best->heap.items);
}

int
search_next_best(Search *search, uint64 wanted, const Hit **hits)
{
	SegmentSet *set = search->searcher->segments;
	uint64 room = Min((uint64) work_mem * 1024 / (sizeof(Rank) + sizeof(Hit)), PG_INT32_MAX);
	Best best = {.k = Max(Min(wanted, room), 1),
				 .after = search->last_ranked,
				 .context = search->searcher->context};

	if (search->exhausted)
		return 0;
	search_plan(search);

	for (int i = 0; i < set->nsegments; i++)
	{
		search_enter_segment(search, i);
		if (search->root->cost > 0 && !best_prune_segment(&best, search))
			offer_every_match(&best, search);
	}

	search->exhausted = !best_is_full(&best);
	if (best.heap.count > 0)
		make_hits(search, &best);
	segment_set_unpin(set);
	*hits = search->hits.items;
	return (int) best.heap.count;
}
