/*
 * expand.c
 *		One list of postings for a term that stands for many words, or for a phrase.
 *
 * With its own list such a term has an exact df, and is scored and pruned like any word.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "query/positions.h"
#include "query/row.h"
#include "query/terms.h"

/* Words wait to be read until there are so many, so that room is made for them at once. */
#define MAX_WAITING_WORDS 16384

/* Postings from many lists, in the order that they came. */
typedef struct Union
{
	Segment *segment;
	MemoryContext context;
	MemoryContext word_context;
	bool with_positions;
	ARRAY_OF(NodeEntry) waiting;

	Uint32Array docs;
	Uint32Array counts;
	Uint32Array positions;
	uint32 *counts_by_doc; /* takes the place of docs and counts when those would be larger */
} Union;

static void
add_block(Union *all, PostingCursor *cursor)
{
	uint32 *counts = all->counts.items + all->counts.count;

	posting_cursor_counts(cursor, counts);
	if (all->counts_by_doc != NULL)
	{
		for (uint32 i = 0, ndocs = cursor->ndocs; i < ndocs; i++)
			all->counts_by_doc[cursor->docs[i]] += counts[i];
		return;
	}
	memcpy(all->docs.items + all->docs.count, cursor->docs, BLOCK_DOCS * sizeof(uint32));
	all->docs.count += cursor->ndocs;
	all->counts.count += cursor->ndocs;
	for (uint32 i = 0; all->with_positions && i < cursor->ndocs; i++)
		posting_cursor_positions(cursor, i, &all->positions);
}

static void
make_room(Union *all)
{
	size_t total = 0;

	for (size_t i = 0; i < all->waiting.count; i++)
		total += all->waiting.items[i].ndocs;
	if (!all->with_positions && all->counts_by_doc == NULL &&
		all->docs.count + total > all->segment->ndocs / 2)
	{
		all->counts_by_doc =
			MemoryContextAllocZero(all->context, all->segment->ndocs * sizeof(uint32));
		for (size_t i = 0; i < all->docs.count; i++)
			all->counts_by_doc[all->docs.items[i]] += all->counts.items[i];
	}
	if (all->counts_by_doc != NULL)
		total = 0;
	ARRAY_RESERVE(all->context, all->docs, total + BLOCK_ROOM);
	ARRAY_RESERVE(all->context, all->counts, total + BLOCK_ROOM);
}

static void
read_waiting_words(Union *all)
{
	const int ahead = 8;
	Lane *lane = page_cache_lane(all->segment->pages);
	PostingCursor cursor;

	make_room(all);
	for (size_t i = 0; i < all->waiting.count; i++)
	{
		MemoryContext caller = MemoryContextSwitchTo(all->word_context);
		PostingList *list = posting_list_open(all->segment, &all->waiting.items[i]);

		MemoryContextSwitchTo(caller);
		if (list->docs == NULL && i + ahead < all->waiting.count)
			segment_prefetch(all->segment, all->waiting.items[i + ahead].start);
		posting_cursor_start(&cursor, list);
		posting_cursor_follow(&cursor, lane);
		for (uint32 block = 0; block < list->nblocks; block++)
		{
			posting_cursor_load(&cursor, block);
			add_block(all, &cursor);
		}
		MemoryContextReset(all->word_context);
	}
	all->waiting.count = 0;
}

/* Only the hidden whole of a split name lies where another word does. */
static bool
word_may_share_position(const char *word, uint32 length)
{
	return word_is_hidden(word, length) &&
		   (uint32) pg_utf_mblen((const unsigned char *) word) + 1 < length;
}

static bool
stands_for_words(const QueryTerm *term)
{
	return term->kind != TERM_PHRASE && term->kind != TERM_EITHER;
}

/*
 * Adds the words that terms[nterms - 1] stands for, but for those of the terms before it.  Returns
 * false if it takes positions to count them.
 */
static bool
add_words(Union *all, int column, const QueryTerm **terms, int nterms)
{
	WordWalk walk;
	const char *word;
	uint32 length;

	word_walk_start(&walk, all->segment, column, terms[nterms - 1]);
	while (word_walk_next(&walk, &word, &length))
	{
		NodeEntry entry = dictionary_entry(&walk.cursor);
		bool is_repeat = false;

		for (int i = 0; i < nterms - 1 && !is_repeat; i++)
			is_repeat = term_accepts_word(terms[i], word, length);
		if (is_repeat)
			continue;
		if (!all->with_positions && word_may_share_position(word, length))
			return false;

		if (all->waiting.count == MAX_WAITING_WORDS)
			read_waiting_words(all);
		ARRAY_APPEND(all->context, all->waiting, entry);
	}
	return true;
}

static void
add_phrase(Union *all, Term *phrase, int segment_number)
{
	TermReader *reader = term_reader_open(phrase, segment_number);
	Batch batch;

	if (reader == NULL)
		return;
	reader->found_starts = &all->positions;
	for (uint32 block = 0; block < reader->driver->list->nblocks; block++)
	{
		posting_cursor_load(reader->driver, block);
		batch.count = 0;
		batch_add_block(&batch, reader->driver);
		batch_assign_slots(&batch);
		term_reader_count(reader, &batch, &batch);
		for (uint32 i = 0; i < batch.count; i++)
		{
			ARRAY_APPEND(all->context, all->docs, batch.docs[i]);
			ARRAY_APPEND(all->context, all->counts, batch.values[i]);
		}
	}
}

/* Returns false if it takes positions to count the term. */
static bool
add_term(Union *all, Term *term, int segment_number)
{
	const QueryTerm *definition = term->definition;
	int nparts = definition->kind == TERM_EITHER ? definition->nparts : 1;
	const QueryTerm **word_terms = palloc(nparts * sizeof(QueryTerm *));
	int nword_terms = 0;

	for (int i = 0; i < nparts; i++)
	{
		Term *part =
			definition->kind == TERM_EITHER ? &term->siblings[definition->parts[i].term] : term;

		if (stands_for_words(part->definition))
		{
			word_terms[nword_terms++] = part->definition;
			if (!add_words(all, term->column, word_terms, nword_terms))
				return false;
		}
		else if (!all->with_positions)
			return false;
		else if (part->definition->kind == TERM_PHRASE)
			add_phrase(all, part, segment_number);
		else
			add_term(all, part, segment_number);
	}
	return true;
}

static PostingList *
finish_dense(const Union *all)
{
	size_t room = 1;
	uint32 ndocs = 0;
	uint32 *docs;
	uint32 *counts;

	for (uint32 doc = 0; doc < all->segment->ndocs; doc++)
		room += all->counts_by_doc[doc] != 0;
	docs = palloc(room * sizeof(uint32));
	counts = palloc(room * sizeof(uint32));
	for (uint32 doc = 0; doc < all->segment->ndocs; doc++)
	{
		docs[ndocs] = doc;
		counts[ndocs] = all->counts_by_doc[doc];
		ndocs += all->counts_by_doc[doc] != 0;
	}
	return ndocs > 0 ? posting_list_from_arrays(all->segment, ndocs, docs, counts, NULL) : NULL;
}

/* all->docs now holds each posting's place in the result.  Lowers the counts by any repeats. */
static uint32 *
gather_positions(const Union *all, uint32 ndocs, uint32 *counts)
{
	uint32 *positions = palloc_extended(all->positions.count * sizeof(uint32), MCXT_ALLOC_HUGE);
	size_t *ends = MemoryContextAlloc(all->context, ndocs * sizeof(size_t));
	const uint32 *next = all->positions.items;
	size_t total = 0;

	for (uint32 i = 0; i < ndocs; total += counts[i++])
		ends[i] = total;
	for (size_t i = 0; i < all->docs.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		for (uint32 j = 0; j < all->counts.items[i]; j++)
			positions[ends[all->docs.items[i]]++] = *next++;
	}

	total = 0;
	for (uint32 i = 0; i < ndocs; total += counts[i++])
	{
		uint32 *own = positions + ends[i] - counts[i];

		counts[i] = positions_normalize(own, counts[i]);
		if (own != positions + total)
			memmove(positions + total, own, counts[i] * sizeof(uint32));
	}
	return positions;
}

/* A bitset of the documents sorts them, and gives each its place. */
static PostingList *
finish_sparse(Union *all)
{
	uint32 nwords = BITSET_WORDS(all->segment->ndocs);
	uint64 *present = MemoryContextAllocZero(all->context, nwords * sizeof(uint64));
	uint32 *ranks = MemoryContextAlloc(all->context, nwords * sizeof(uint32));
	uint32 ndocs;
	uint32 *docs;
	uint32 *counts;

	for (size_t i = 0; i < all->docs.count; i++)
		bitset_add(present, all->docs.items[i]);
	ndocs = bitset_ranks(present, nwords, ranks);
	docs = palloc((ndocs + BITSET_LIST_SLACK) * sizeof(uint32));
	counts = palloc0(ndocs * sizeof(uint32));
	bitset_list(present, nwords, 0, docs);

	bitset_rank_each(present, ranks, all->docs.items, all->docs.count);
	for (size_t i = 0; i < all->docs.count; i++)
		counts[all->docs.items[i]] += all->counts.items[i];
	return posting_list_from_arrays(all->segment, ndocs, docs, counts,
									all->with_positions ? gather_positions(all, ndocs, counts)
														: NULL);
}

static PostingList *
finish(Union *all)
{
	if (all->docs.count == 0 && all->counts_by_doc == NULL && all->waiting.count <= 1)
		return all->waiting.count > 0 ? posting_list_open(all->segment, all->waiting.items) : NULL;
	read_waiting_words(all);
	return all->counts_by_doc != NULL ? finish_dense(all) : finish_sparse(all);
}

PostingList *
term_expand(Term *term, int segment_number, bool with_positions, MemoryContext context)
{
	Union all = {term->searcher->segments->segments[segment_number]};
	MemoryContext caller;
	PostingList *list = NULL;
	bool counted;

	all.context = AllocSetContextCreate(context, "invidx expansion", ALLOCSET_DEFAULT_SIZES);
	all.word_context = AllocSetContextCreate(all.context, "invidx word", ALLOCSET_DEFAULT_SIZES);
	all.with_positions = with_positions;

	caller = MemoryContextSwitchTo(all.context);
	ARRAY_RESERVE(all.context, all.positions, 1);
	counted = add_term(&all, term, segment_number);
	MemoryContextSwitchTo(context);
	if (counted)
		list = finish(&all);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(all.context);

	return counted ? list : term_expand(term, segment_number, true, context);
}
