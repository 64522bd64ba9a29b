/*
 * window.c
 *		Finds a search's candidates as bitsets, a window of documents at a time.
 *
 * Each node is given the documents that are still in question, and reads only the blocks that
 * could hold one of them.  No positions are read: a phrase stands for all its words.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "query/plan.h"

static inline void
add_words(uint64 *pg_restrict out, const Chunk *pg_restrict chunk)
{
	for (int i = 0; i < CHUNK_WORDS; i++)
		out[i] |= chunk->words[i];
}

static void
mark_chunks(PostingCursor *cursor, const Window *asked, uint64 *out)
{
	for (uint32 bit = 0; (bit = bitset_next(asked->words, WINDOW_WORDS, bit)) < WINDOW_DOCS;)
	{
		add_words(out + (size_t) bit / CHUNK_DOCS * CHUNK_WORDS,
				  posting_cursor_chunk(cursor, (asked->base + bit) / CHUNK_DOCS));
		bit += CHUNK_DOCS - bit % CHUNK_DOCS;
	}
}

/* Returns "out". */
static ALWAYS_INLINE uint64 *
mark_blocks_body(PostingCursor *cursor, const Window *asked, uint64 *out)
{
	uint32 base = asked->base;

	for (uint32 bit = 0; (bit = bitset_next(asked->words, WINDOW_WORDS, bit)) < WINDOW_DOCS &&
						 posting_cursor_seek(cursor, base + bit);
		 bit = cursor->last + 1 - base)
	{
		uint32 start = cursor->first >= base ? 0 : posting_cursor_rank(cursor, base);
		uint32 end = cursor->last < base + WINDOW_DOCS
						 ? cursor->ndocs
						 : posting_cursor_rank(cursor, base + WINDOW_DOCS);

		for (uint32 i = start; i < end; i++)
			bitset_add(out, cursor->docs[i] - base);
	}
	return out;
}

static uint64 *mark_blocks(PostingCursor *cursor, const Window *asked, uint64 *out);
CPU_DISPATCH(uint64 *, mark_blocks, (PostingCursor * cursor, const Window *asked, uint64 *out),
			 (cursor, asked, out))

static void
mark_list(PostingCursor *cursor, const Window *asked, uint64 *out)
{
	if (cursor->list->is_dense)
		mark_chunks(cursor, asked, out);
	else
		mark_blocks(cursor, asked, out);
}

static void
mark_not_null(Segment *segment, int column, const Window *asked, uint64 *out)
{
	const uint16 *lengths = segment_lengths(segment, column) + asked->base;
	uint32 ndocs = Min(WINDOW_DOCS, segment->ndocs - asked->base);

	for (uint32 i = 0; i < ndocs; i++)
		out[i / 64] |= (uint64) (lengths[i] != LENGTH_NULL) << (i % 64);
}

static void narrow(const Search *search, const PlanNode *node, Window *window);

/* Sets the bits of the node's candidates that are asked for, and perhaps of others of them. */
static void
mark(const Search *search, const PlanNode *node, const Window *asked, uint64 *pg_restrict out)
{
	if (node->cost == 0)
		return;
	if (node->kind == PLAN_LEAF && !node->has_phrase)
		mark_list(node->leaf->reader->driver, asked, out);
	else if (node->kind == PLAN_NOT_NULL)
		mark_not_null(search->segment, node->column, asked, out);
	else if (node->kind == PLAN_OR)
	{
		for (int i = 0; i < node->nchildren; i++)
			mark(search, node->children[i], asked, out);
	}
	else
	{
		Window candidates = *asked;

		narrow(search, node, &candidates);
		for (int i = 0; i < WINDOW_WORDS; i++)
			out[i] |= candidates.words[i];
	}
}

static void
keep_marked(Window *pg_restrict window, const uint64 *pg_restrict marked, bool wanted)
{
	uint64 flip = wanted ? 0 : ~UINT64CONST(0);

	for (int i = 0; i < WINDOW_WORDS; i++)
		window->words[i] &= marked[i] ^ flip;
	window->count = bitset_count(window->words, WINDOW_WORDS);
}

/* Leaves only the node's candidates in the window. */
static void
narrow(const Search *search, const PlanNode *node, Window *window)
{
	bool negated = node->kind == PLAN_NOT;
	uint64 marked[WINDOW_WORDS];

	check_stack_depth();
	if (node->kind == PLAN_AND)
	{
		for (int i = 0; i < node->nchildren && window->count > 0; i++)
			narrow(search, node->children[i], window);
	}
	else if (node->kind == PLAN_LEAF && node->has_phrase && node->cost > 0)
	{
		const TermReader *phrase = node->leaf->reader;

		for (int i = 0; i < phrase->nparts && window->count > 0; i++)
		{
			memset(marked, 0, sizeof(marked));
			mark_list(phrase->parts[i].cursor, window, marked);
			keep_marked(window, marked, true);
		}
	}
	else if (!negated || !node->has_phrase)
	{
		memset(marked, 0, sizeof(marked));
		mark(search, negated ? node->children[0] : node, window, marked);
		keep_marked(window, marked, !negated);
	}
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
	if (cursor->list->is_dense)
		return doc;
	if (!posting_cursor_seek(cursor, doc))
		return NO_MORE_DOCS;
	next = cursor->docs[posting_cursor_rank(cursor, doc)];
	return Min(next, cursor->last + 1);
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
	Window *window = search->window;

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
