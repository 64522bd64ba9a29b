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
count_zone(Segment *segment, const Doubts *doubts, const uint64 *matches, uint32 first_doc)
{
	uint32 docs[ZONE_DOCS + BITSET_LIST_SLACK];
	uint32 ndocs = bitset_count(matches, ZONE_WORDS);
	uint64 sure = 0;

	if (ndocs == 0 || zone_is_sure(doubts, segment_zone(segment, first_doc / ZONE_DOCS)))
		return ndocs;

	bitset_list(matches, ZONE_WORDS, first_doc, docs);
	for (uint32 i = 0; i < ndocs; i++)
	{
		ItemPointerData tid = segment_tid(segment, docs[i]);
		BlockNumber block = ItemPointerGetBlockNumber(&tid);

		if (block < doubts->nblocks && !bitset_has(doubts->blocks, block))
			sure++;
		else
			doubts->check(doubts->check_arg, tid);
	}
	return sure;
}

static uint64
count_segment(Search *search, int segment_number, const Doubts *doubts)
{
	Segment *segment = search->searcher->segments->segments[segment_number];
	bool all_sure = zone_is_sure(doubts, segment_extent(segment));
	const Window *window = &search->window;
	const PlanNode *root = search->root;
	uint64 total = 0;

	if (all_sure && segment->dead == NULL && root->kind == PLAN_LEAF &&
		root->leaf->term->definition->kind != TERM_PHRASE)
	{
		const PostingList *list = term_postings(root->leaf->term, segment_number);

		return list != NULL ? list->ndocs : 0;
	}

	search_enter_segment(search, segment_number);
	while (search_next_window(search))
	{
		if (all_sure)
			total += window->count;
		for (uint32 bit = 0; !all_sure && bit < WINDOW_DOCS; bit += ZONE_DOCS)
			total += count_zone(segment, doubts, window->words + bit / 64, window->base + bit);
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
