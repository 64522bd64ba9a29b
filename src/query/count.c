/*
 * count.c
 *		Counts a search's matches, reading the addresses only of those whose visibility is in doubt.
 */
#include "postgres.h"

#include "query/plan.h"

#define ZONE_WORDS (ZONE_DOCS / 64)

StaticAssertDecl(WINDOW_DOCS % ZONE_DOCS == 0, "a window must be made of whole zones");

typedef struct Doubts
{
	const uint64 *blocks;
	uint32 *ranks;
	BlockNumber nblocks;
	DoubtVisitor check;
	void *check_arg;
} Doubts;

static bool
zone_is_sure(const Doubts *doubts, Zone zone)
{
	return zone.lowest <= zone.highest && zone.highest < doubts->nblocks &&
		   !bitset_has(doubts->blocks, zone.highest) &&
		   bitset_rank(doubts->blocks, doubts->ranks, zone.lowest) ==
			   bitset_rank(doubts->blocks, doubts->ranks, zone.highest);
}

static uint64
count_docs(Segment *segment, const Doubts *doubts, const uint32 *docs, uint32 ndocs)
{
	uint32 zone = PG_UINT32_MAX;
	bool is_sure = false;
	uint64 sure = 0;

	for (uint32 i = 0; i < ndocs; i++)
	{
		ItemPointerData tid;
		BlockNumber block;

		if (docs[i] / ZONE_DOCS != zone)
		{
			zone = docs[i] / ZONE_DOCS;
			is_sure = zone_is_sure(doubts, segment_zone(segment, zone));
		}
		if (is_sure)
		{
			sure++;
			continue;
		}
		tid = segment_tid(segment, docs[i]);
		block = ItemPointerGetBlockNumber(&tid);
		if (block < doubts->nblocks && !bitset_has(doubts->blocks, block))
			sure++;
		else
			doubts->check(doubts->check_arg, tid);
	}
	return sure;
}

static uint64
count_window(Segment *segment, const Doubts *doubts, const Window *window)
{
	uint64 sure = 0;

	for (uint32 bit = 0; bit < WINDOW_DOCS; bit += ZONE_DOCS)
	{
		const uint64 *words = window->words + bit / 64;
		uint32 first = window->base + bit;
		uint32 ndocs = bitset_count(words, ZONE_WORDS);
		uint32 docs[ZONE_DOCS + BITSET_LIST_SLACK];

		if (ndocs == 0 || zone_is_sure(doubts, segment_zone(segment, first / ZONE_DOCS)))
			sure += ndocs;
		else
			sure += count_docs(segment, doubts, docs, bitset_list(words, ZONE_WORDS, first, docs));
	}
	return sure;
}

static uint64
count_segment(Search *search, int segment_number, const Doubts *doubts)
{
	Segment *segment = search->searcher->segments->segments[segment_number];
	bool all_sure = zone_is_sure(doubts, segment_extent(segment));
	const PlanNode *root = search->root;
	Batch batch;
	uint64 total = 0;

	if (all_sure && segment->dead == NULL && root->kind == PLAN_LEAF && !root->has_phrase)
	{
		const PostingList *list = term_postings(root->leaf->term, segment_number);

		return list != NULL ? list->ndocs : 0;
	}

	search_enter_segment(search, segment_number);
	search_start_stream(search);
	if (search->lead == NULL && root->is_settled)
	{
		while (search_next_window(search))
			total +=
				all_sure ? search->window->count : count_window(segment, doubts, search->window);
	}
	else
	{
		while (search_next_batch(search, &batch))
			total += all_sure ? batch.count : count_docs(segment, doubts, batch.docs, batch.count);
	}
	return total;
}

uint64
search_count(Search *search, const uint64 *doubtful, BlockNumber nblocks, DoubtVisitor check,
			 void *arg)
{
	SegmentSet *set = search->searcher->segments;
	Doubts doubts = {doubtful, palloc(BITSET_WORDS(nblocks) * sizeof(uint32)), nblocks, check, arg};
	uint64 total = 0;

	bitset_ranks(doubtful, BITSET_WORDS(nblocks), doubts.ranks);
	search_plan(search);
	for (int i = 0; i < set->nsegments; i++)
		total += count_segment(search, i, &doubts);
	segment_set_unpin(set);
	pfree(doubts.ranks);
	return total;
}
