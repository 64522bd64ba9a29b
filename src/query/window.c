/*
 * window.c
 *		Finds and scores all of a search's matches, a window of documents at a time.
 *
 * Each node is given the documents that are still in question, and reads only the blocks that
 * could hold one of them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "query/plan.h"

/* Looking one document up costs about as much as reading this many in a row. */
#define LOOKUP_COST 6

/* The documents of a window where a term occurs, and how often. */
typedef struct Occurrences
{
	uint32 docs[WINDOW_DOCS + BLOCK_ROOM];
	uint32 counts[WINDOW_DOCS + BLOCK_ROOM];
} Occurrences;

static inline bool
lookups_are_cheaper(const PostingList *list, const Window *asked)
{
	return (uint64) asked->count * LOOKUP_COST * list->segment->ndocs <
		   (uint64) list->ndocs * WINDOW_DOCS;
}

/* Loads the next block, from bit *from on, that could hold a document that is asked for. */
static ALWAYS_INLINE bool
next_block(PostingCursor *cursor, const Window *asked, uint32 *from)
{
	uint32 bit = bitset_next(asked->words, WINDOW_WORDS, *from);

	if (bit == WINDOW_DOCS || !posting_cursor_seek(cursor, asked->base + bit))
		return false;
	*from = cursor->block.last + 1 - asked->base;
	return true;
}

/* The indexes of the loaded block's documents that lie in the window. */
static ALWAYS_INLINE void
block_overlap(PostingCursor *cursor, uint32 base, uint32 *start, uint32 *end)
{
	const Block *block = &cursor->block;

	*start = block->first >= base ? 0 : posting_cursor_rank(cursor, base);
	*end = block->last < base + WINDOW_DOCS ? block->ndocs
											: posting_cursor_rank(cursor, base + WINDOW_DOCS);
}

/* Lists the documents that are asked for and that the reader's driver holds, with its counts. */
static ALWAYS_INLINE uint32
list_driver(PostingCursor *cursor, const Window *asked, Occurrences *found)
{
	uint32 nfound = 0;

	for (uint32 from = 0; next_block(cursor, asked, &from);)
	{
		const uint32 *docs = posting_cursor_docs(cursor);
		uint32 counts[BLOCK_ROOM];
		uint32 i;
		uint32 end;

		posting_cursor_counts(cursor, counts);
		for (block_overlap(cursor, asked->base, &i, &end); i < end; i++)
		{
			found->docs[nfound] = docs[i];
			found->counts[nfound] = counts[i];
			nfound += bitset_has(asked->words, docs[i] - asked->base);
		}
	}
	return nfound;
}

static ALWAYS_INLINE uint32
find_occurrences_body(TermReader *reader, const Window *asked, Occurrences *found)
{
	uint32 ncandidates;
	uint32 nfound = 0;

	if (lookups_are_cheaper(reader->driver->list, asked))
		ncandidates = bitset_list(asked->words, WINDOW_WORDS, asked->base, found->docs);
	else
	{
		ncandidates = list_driver(reader->driver, asked, found);
		if (reader->nparts == 0)
			return ncandidates;
	}

	for (uint32 i = 0; i < ncandidates; i++)
	{
		uint32 count = term_reader_count(reader, found->docs[i], 1);

		found->docs[nfound] = found->docs[i];
		found->counts[nfound] = count;
		nfound += count > 0;
	}
	return nfound;
}

static uint32 find_occurrences(TermReader *reader, const Window *asked, Occurrences *found);
CPU_DISPATCH(uint32, find_occurrences,
			 (TermReader * reader, const Window *asked, Occurrences *found), (reader, asked, found))

static pg_noinline void
mark_occurrences(TermReader *reader, const Window *asked, uint64 *out)
{
	Occurrences found;
	uint32 nfound = find_occurrences(reader, asked, &found);

	for (uint32 i = 0; i < nfound; i++)
		bitset_add(out, found.docs[i] - asked->base);
}

/* Returns "out". */
static ALWAYS_INLINE uint64 *
mark_blocks_body(PostingCursor *cursor, const Window *asked, uint64 *out)
{
	const Block *block = &cursor->block;
	uint32 base = asked->base;

	for (uint32 from = 0; next_block(cursor, asked, &from);)
	{
		if (block->nwords > 0)
		{
			int first_word = (int) (block->first / 64) - (int) (base / 64);
			int end = Min(first_word + block->nwords, WINDOW_WORDS);

			for (int i = Max(first_word, 0); i < end; i++)
				out[i] |= block->words[i - first_word];
		}
		else
		{
			const uint32 *docs = posting_cursor_docs(cursor);
			uint32 i;
			uint32 end;

			for (block_overlap(cursor, base, &i, &end); i < end; i++)
				bitset_add(out, docs[i] - base);
		}
	}
	return out;
}

static uint64 *mark_blocks(PostingCursor *cursor, const Window *asked, uint64 *out);
CPU_DISPATCH(uint64 *, mark_blocks, (PostingCursor * cursor, const Window *asked, uint64 *out),
			 (cursor, asked, out))

static void
mark_not_null(Segment *segment, int column, const Window *asked, uint64 *out)
{
	const uint16 *lengths = segment_lengths(segment, column) + asked->base;
	uint32 ndocs = Min(WINDOW_DOCS, segment->ndocs - asked->base);

	for (uint32 i = 0; i < ndocs; i++)
		out[i / 64] |= (uint64) (lengths[i] != LENGTH_NULL) << (i % 64);
}

static void narrow(const Search *search, const PlanNode *node, Window *window);

/* Sets the bits of the node's matches that are asked for, and perhaps of others of its matches. */
static void
mark(const Search *search, const PlanNode *node, const Window *asked, uint64 *out)
{
	if (node->cost == 0)
		return;
	if (node->kind == PLAN_LEAF)
	{
		TermReader *reader = node->leaf->reader;

		if (reader->nparts > 0 || lookups_are_cheaper(reader->driver->list, asked))
			mark_occurrences(reader, asked, out);
		else
			mark_blocks(reader->driver, asked, out);
	}
	else if (node->kind == PLAN_NOT_NULL)
		mark_not_null(search->segment, node->column, asked, out);
	else if (node->kind == PLAN_OR)
	{
		for (int i = 0; i < node->nchildren; i++)
			mark(search, node->children[i], asked, out);
	}
	else
	{
		Window matches = *asked;

		narrow(search, node, &matches);
		for (int i = 0; i < WINDOW_WORDS; i++)
			out[i] |= matches.words[i];
	}
}

/* Leaves only the node's matches in the window. */
static void
narrow(const Search *search, const PlanNode *node, Window *window)
{
	bool negated = node->kind == PLAN_NOT;
	uint64 flip = negated ? ~UINT64CONST(0) : 0;
	uint64 marked[WINDOW_WORDS];

	check_stack_depth();
	if (node->kind == PLAN_AND)
	{
		for (int i = 0; i < node->nchildren && window->count > 0; i++)
			narrow(search, node->children[i], window);
		return;
	}

	memset(marked, 0, sizeof(marked));
	mark(search, negated ? node->children[0] : node, window, marked);
	for (int i = 0; i < WINDOW_WORDS; i++)
		window->words[i] &= marked[i] ^ flip;
	window->count = bitset_count(window->words, WINDOW_WORDS);
}

/* No document from "doc" on and below the result matches the node. */
static uint32
next_candidate(const PlanNode *node, uint32 doc)
{
	uint32 next = NO_MORE_DOCS;
	PostingCursor *cursor;

	if (node->cost == 0)
		return NO_MORE_DOCS;
	if (node->cost == COST_ALL_ROWS)
		return doc;
	if (node->kind == PLAN_AND)
		return next_candidate(node->children[0], doc);
	if (node->kind == PLAN_OR)
	{
		for (int i = 0; i < node->nchildren; i++)
		{
			uint32 candidate = next_candidate(node->children[i], doc);

			if (candidate < doc + WINDOW_DOCS)
				return doc;
			next = Min(next, candidate);
		}
		return next;
	}

	cursor = node->leaf->reader->driver;
	if (!posting_cursor_seek(cursor, doc))
		return NO_MORE_DOCS;
	if (cursor->block.nwords > 0)
		return doc;
	next = cursor->docs[posting_cursor_rank(cursor, doc)];
	return Min(next, cursor->block.last + 1);
}

static void
fill_with_live_docs(Window *window, const Segment *segment)
{
	uint32 ndocs = Min(WINDOW_DOCS, segment->ndocs - window->base);

	memset(window->words, 0xFF, sizeof(window->words));
	if (ndocs < WINDOW_DOCS)
	{
		memset(window->words + ndocs / 64, 0, (WINDOW_WORDS - ndocs / 64) * sizeof(uint64));
		window->words[ndocs / 64] = (UINT64CONST(1) << (ndocs % 64)) - 1;
	}
	window->count = ndocs;
	if (segment->dead != NULL)
	{
		for (uint32 i = 0; i < BITSET_WORDS(ndocs); i++)
			window->words[i] &= ~segment->dead[window->base / 64 + i];
		window->count = bitset_count(window->words, WINDOW_WORDS);
	}
}

bool
search_next_window(Search *search)
{
	Window *window = &search->window;

	while (search->next_doc < search->segment->ndocs)
	{
		uint32 doc = next_candidate(search->root, search->next_doc);

		CHECK_FOR_INTERRUPTS();
		if (doc >= search->segment->ndocs)
			break;
		window->base = doc - doc % WINDOW_DOCS;
		search->next_doc = window->base + WINDOW_DOCS;
		fill_with_live_docs(window, search->segment);
		narrow(search, search->root, window);
		if (window->count > 0)
			return true;
	}
	search->next_doc = search->segment->ndocs;
	return false;
}

static void
add_shares(const Leaf *leaf, const Window *window, double *scores)
{
	Occurrences found;
	uint32 nfound = find_occurrences(leaf->reader, window, &found);

	for (uint32 start = 0; start < nfound; start += BLOCK_DOCS)
	{
		uint32 ndocs = Min(BLOCK_DOCS, nfound - start);
		float shares[BLOCK_ROOM];
		uint64 reached[BLOCK_DOCS / 64];

		bm25_block_shares(&leaf->bm25, leaf->lengths, found.docs + start, found.counts + start,
						  ndocs, 0, shares, reached);
		for (uint32 i = 0; i < ndocs; i++)
			scores[found.docs[start + i] - window->base] += shares[i];
	}
}

const WindowList *
search_list_window(Search *search)
{
	const Window *window = &search->window;
	WindowList *list;

	if (search->list == NULL)
		search->list = MemoryContextAlloc(search->searcher->context, sizeof(WindowList));
	list = search->list;

	bitset_list(window->words, WINDOW_WORDS, window->base, list->docs);
	for (uint32 i = 0; i < window->count; i++)
		list->scores[list->docs[i] - window->base] = 0;
	for (int i = 0; i < search->nscored; i++)
	{
		if (search->leaves[i].reader != NULL)
			add_shares(&search->leaves[i], window, list->scores);
	}
	return list;
}

int
search_next(Search *search, const Hit **hits)
{
	SegmentSet *set = search->searcher->segments;
	const WindowList *list;

	search_plan(search);
	while (search->segment == NULL || !search_next_window(search))
	{
		if (search->segment_number + 1 == set->nsegments)
		{
			segment_set_unpin(set);
			return 0;
		}
		search_enter_segment(search, search->segment_number + 1);
	}

	list = search_list_window(search);
	ARRAY_RESERVE(search->searcher->context, search->hits, search->window.count);
	for (uint32 i = 0; i < search->window.count; i++)
		search->hits.items[i] = (Hit){segment_tid(search->segment, list->docs[i]),
									  list->scores[list->docs[i] - search->window.base]};
	segment_set_unpin(set);
	*hits = search->hits.items;
	return (int) search->window.count;
}
