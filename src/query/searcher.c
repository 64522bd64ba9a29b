/*
 * searcher.c
 *		Looks a query's terms up in an index, once, and answers what follows from that alone.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "query/terms.h"

Searcher *
searcher_create(SegmentSet *segments)
{
	Searcher *searcher = palloc0(sizeof(Searcher));

	searcher->segments = segments;
	searcher->context = CurrentMemoryContext;
	return searcher;
}

static bool
terms_equal(const QueryTerm *a, const QueryTerm *b)
{
	if (a->kind != b->kind)
		return false;
	if (a->kind == TERM_PHRASE || a->kind == TERM_EITHER)
		return a->nparts == b->nparts &&
			   memcmp(a->parts, b->parts, a->nparts * sizeof(TermPart)) == 0;
	return word_compare(a->word, a->length, b->word, b->length) == 0 &&
		   (a->kind != TERM_TYPO || a->max_edits == b->max_edits);
}

static bool
have_same_terms(const SearchQuery *a, const SearchQuery *b)
{
	if (a->nterms != b->nterms)
		return false;
	for (int i = 0; a != b && i < a->nterms; i++)
	{
		if (!terms_equal(&a->terms[i], &b->terms[i]))
			return false;
	}
	return true;
}

Term *
searcher_terms(Searcher *searcher, const SearchQuery *query, int column)
{
	size_t nsegments = searcher->segments->nsegments;
	TermPostings *postings;
	Term *terms;

	if (query->nterms == 0)
		return NULL;
	for (size_t i = 0; i < searcher->term_arrays.count; i++)
	{
		terms = searcher->term_arrays.items[i];
		if (terms->column == column && have_same_terms(terms->query, query))
			return terms;
	}

	terms = MemoryContextAlloc(searcher->context, query->nterms * sizeof(Term));
	postings =
		MemoryContextAllocZero(searcher->context, query->nterms * nsegments * sizeof(TermPostings));
	for (int i = 0; i < query->nterms; i++)
	{
		const QueryTerm *definition = &query->terms[i];

		terms[i] =
			(Term){searcher, query, definition, column, terms, false, postings + i * nsegments};
		for (int part = 0; definition->kind == TERM_PHRASE && part < definition->nparts; part++)
			terms[definition->parts[part].term].in_phrase = true;
	}
	ARRAY_APPEND(searcher->context, searcher->term_arrays, terms);
	return terms;
}

static PostingList *
look_up_word(const Term *term, Segment *segment)
{
	NodeEntry entry;
	MemoryContext caller;
	PostingList *list;

	if (!dictionary_find(segment, term->column, term->definition->word, term->definition->length,
						 &entry))
		return NULL;
	caller = MemoryContextSwitchTo(term->searcher->context);
	list = posting_list_open(segment, &entry);
	MemoryContextSwitchTo(caller);
	return list;
}

PostingList *
term_postings(Term *term, int segment_number)
{
	TermPostings *postings = &term->by_segment[segment_number];
	Searcher *searcher = term->searcher;

	if (postings->known)
		return postings->list;
	if (term->definition->kind == TERM_WORD)
		postings->list = look_up_word(term, searcher->segments->segments[segment_number]);
	else
		postings->list = term_expand(term, segment_number, term->in_phrase, searcher->context);
	postings->known = true;
	return postings->list;
}

static uint64
term_df(Term *term)
{
	uint64 df = 0;

	for (int i = 0; i < term->searcher->segments->nsegments; i++)
	{
		const PostingList *list = term_postings(term, i);

		df += list != NULL ? list->ndocs : 0;
	}
	return df;
}

void
searcher_add_statistics(Searcher *searcher, const QueryTarget *target, Statistics *sums)
{
	SegmentSet *set = searcher->segments;
	bool *needs_df = score_needs_df(target->query);

	for (int i = 0; i < target->ncolumns; i++)
	{
		Term *terms = searcher_terms(searcher, target->query, target->columns[i]);

		for (int segment = 0; segment < set->nsegments; segment++)
		{
			ColumnTotals totals = segment_totals(set->segments[segment], target->columns[i]);

			sums[i].documents += totals.documents;
			sums[i].words += totals.words;
		}
		for (int term = 0; term < target->query->nterms; term++)
			sums[i].df[term] += needs_df[term] ? term_df(&terms[term]) : 0;
	}
	pfree(needs_df);
	segment_set_unpin(set);
}

void
searcher_visit_words(Searcher *searcher, int column, const QueryTerm *term, WordVisitor visit,
					 void *arg)
{
	SegmentSet *set = searcher->segments;

	for (int i = 0; i < set->nsegments; i++)
	{
		WordWalk walk;
		const char *word;
		uint32 length;

		word_walk_start(&walk, set->segments[i], column, term);
		while (word_walk_next(&walk, &word, &length))
		{
			if (!word_is_hidden(word, length))
				visit(arg, word, length, dictionary_entry(&walk.cursor).ndocs);
		}
	}
	segment_set_unpin(set);
}

static void
visit_list(PostingList *list, RowVisitor visit, void *arg)
{
	Segment *segment = list->segment;
	PostingCursor cursor;

	posting_cursor_start(&cursor, list);
	for (uint32 block = 0; block < list->nblocks; block++)
	{
		uint32 counts[BLOCK_ROOM];

		posting_cursor_load(&cursor, block);
		posting_cursor_counts(&cursor, counts);
		for (uint32 i = 0; i < cursor.ndocs; i++)
		{
			uint32 doc = cursor.docs[i];

			if (segment->dead == NULL || !bitset_has(segment->dead, doc))
				visit(arg, segment_tid(segment, doc), counts[i]);
		}
	}
}

void
searcher_visit_rows(Searcher *searcher, int column, const SearchQuery *query, int term,
					RowVisitor visit, void *arg)
{
	Term *terms = searcher_terms(searcher, query, column);

	for (int i = 0; i < searcher->segments->nsegments; i++)
	{
		PostingList *list = term_postings(&terms[term], i);

		if (list != NULL)
			visit_list(list, visit, arg);
	}
	segment_set_unpin(searcher->segments);
}
