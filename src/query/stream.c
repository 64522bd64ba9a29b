/*
 * stream.c
 *		All of a search's matches in document order, a batch at a time.
 *
 * Candidates come from a rare word that every match has, or else from windows.  The filter then
 * checks whatever that left open.
 */
#include "postgres.h"

#include "query/plan.h"

/* A word leads if no more than one document in so many has it. */
#define LEAD_RARITY 128

static bool
is_leading_word(const Search *search, const PlanNode *node)
{
	return node->leaf == search->lead && !node->has_phrase;
}

static bool
has_no_phrase(const Search *search, const PlanNode *node)
{
	return !node->has_phrase;
}

void
search_start_stream(Search *search)
{
	const PlanNode *rarest = search->root;

	while (rarest->kind == PLAN_AND && rarest->nchildren > 0)
		rarest = rarest->children[0];
	search->lead = NULL;
	if (rarest->kind == PLAN_LEAF && rarest->cost > 0 &&
		rarest->cost <= Max(search->segment->ndocs / LEAD_RARITY, BLOCK_DOCS))
	{
		search->lead = rarest->leaf;
		search->lead->reader->is_driving = true;
	}
	else if (search->window == NULL)
		search->window = MemoryContextAlloc(search->searcher->context, sizeof(Window));

	search->next_block = 0;
	search->next_doc = 0;
	search->next_word = WINDOW_WORDS;
	search_settle(search, search->lead != NULL ? is_leading_word : has_no_phrase);
}

static void
list_lead(Search *search, Batch *batch)
{
	PostingCursor *cursor = search->lead->reader->driver;

	while (batch->count + BLOCK_DOCS <= BATCH_DOCS && search->next_block < cursor->list->nblocks)
	{
		posting_cursor_load(cursor, search->next_block++);
		batch_add_block(batch, cursor);
	}
}

static void
list_windows(Search *search, Batch *batch)
{
	const Window *window = search->window;

	do
	{
		if (search->next_word == WINDOW_WORDS)
		{
			if (!search_next_window(search))
				return;
			search->next_word = 0;
		}
		batch->count +=
			bitset_list_some(window->words, &search->next_word, WINDOW_WORDS, window->base,
							 batch->docs + batch->count, BATCH_DOCS - batch->count);
	} while (search->next_word == WINDOW_WORDS);
}

static void
drop_dead(const uint64 *dead, Batch *batch)
{
	uint32 count = batch->count;

	batch->count = 0;
	for (uint32 i = 0; i < count; i++)
		batch->count =
			batch_keep_if(batch, i, batch, batch->count, !bitset_has(dead, batch->docs[i]));
}

bool
search_next_batch(Search *search, Batch *batch)
{
	do
	{
		batch->count = 0;
		(search->lead != NULL ? list_lead : list_windows)(search, batch);
		if (batch->count == 0)
			return false;
		batch_assign_slots(batch);
		if (search->lead != NULL && search->segment->dead != NULL)
			drop_dead(search->segment->dead, batch);
		search_filter(search, batch);
	} while (batch->count == 0);
	batch_assign_slots(batch);
	return true;
}

bool
search_advance(Search *search, Batch *batch)
{
	search_plan(search);
	batch->count = 0;
	while (search->segment == NULL || !search_next_batch(search, batch))
	{
		if (search->segment_number + 1 == search->searcher->segments->nsegments)
			return false;
		search_enter_segment(search, search->segment_number + 1);
		search_start_stream(search);
	}
	return true;
}

void
search_score_batch(const Search *search, const Batch *batch, double *scores)
{
	memset(scores, 0, batch->count * sizeof(double));
	for (const Leaf *leaf = search->leaves; leaf < search->leaves + search->nscored; leaf++)
	{
		Batch found;
		float shares[BATCH_DOCS];
		uint64 reached[BATCH_DOCS / 64];

		if (leaf->reader == NULL)
			continue;
		term_reader_count(leaf->reader, batch, &found);
		bm25_shares(&leaf->bm25, leaf->lengths, found.docs, found.values, found.count, 0, shares,
					reached);
		for (uint32 i = 0; i < found.count; i++)
			scores[found.slots[i]] += shares[i];
	}
}

int
search_next(Search *search, const Hit **hits)
{
	SegmentSet *set = search->searcher->segments;
	Batch batch;
	double scores[BATCH_DOCS];

	if (!search_advance(search, &batch))
	{
		segment_set_unpin(set);
		return 0;
	}

	for (uint32 i = 0; i < batch.count; i++)
		segment_prefetch_tid(search->segment, batch.docs[i]);
	search_score_batch(search, &batch, scores);
	ARRAY_RESERVE(search->searcher->context, search->hits, batch.count);
	for (uint32 i = 0; i < batch.count; i++)
		search->hits.items[i] = (Hit){segment_tid(search->segment, batch.docs[i]), scores[i]};
	segment_set_unpin(set);
	*hits = search->hits.items;
	return (int) batch.count;
}
