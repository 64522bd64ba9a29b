/*
 * suggest.c
 *		Completions and corrections of a word, from the rows that the caller can see.
 *
 * Every word and count that is returned comes from a SELECT, run as the caller.  The dictionaries
 * of indexes only say which words to ask about, and in what order.  Where they cannot, one SELECT
 * reads all the rows with any such word.
 */
#include "postgres.h"

#include "lib/binaryheap.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "planner/bind.h"
#include "postings/select.h"
#include "query/row.h"
#include "suggest/candidates.h"
#include "suggest/suggest.h"

/* A stem's spelling is the first to be seen this often, or the commonest in this many rows. */
#define SPELLING_VOTES 3
#define SPELLING_MAX_ROWS 32

typedef struct Suggester
{
	const Source *source;
	Oid schema;
	const Guess *guess;
	Tally *seen; /* in the rows that were read */

	/* Planned when first needed. */
	Select *count;
	Select *sample;

	/* Of the SELECT that is running. */
	const TalliedWord *sampled;
	uint64 rows;
} Suggester;

static int
compare_suggestions(const void *a, const void *b)
{
	const Suggestion *first = a;
	const Suggestion *second = b;

	if (first->is_far != second->is_far)
		return first->is_far ? 1 : -1;
	if (first->rows != second->rows)
		return first->rows < second->rows ? 1 : -1;
	return word_compare(first->word->word, first->word->length, second->word->word,
						second->word->length);
}

static int
compare_for_heap(Datum a, Datum b, void *unused)
{
	return compare_suggestions(DatumGetPointer(b), DatumGetPointer(a));
}

static Suggestion
make_suggestion(const Guess *guess, const TalliedWord *word)
{
	QueryTerm near = guess->terms[0];
	bool is_far = near.max_edits > 1 && term_accepts_word(&near, word->word, word->length);

	near.max_edits = 1;
	return (Suggestion){word, word->spelling, word->rows,
						is_far && !term_accepts_word(&near, word->word, word->length)};
}

/* Selects from the rows that hold any of the terms. */
static Select *
plan_select(const Suggester *suggester, const char *output, const QueryTerm *terms, int nterms)
{
	const Source *source = suggester->source;
	ParamExternData query = {
		.value = PointerGetDatum(query_value_from_terms(source->analyzer, terms, nterms)),
		.ptype = query_type(suggester->schema)};

	return select_plan(psprintf("SELECT %s FROM %s WHERE %s OPERATOR(%s.@@@=) $1", output,
								source->from_sql, source->body_sql,
								quote_identifier(get_namespace_name(suggester->schema))),
					   &query);
}

/* One plan serves all words.  It is made for none, and so is sure to use the index. */
static void
select_for_word(Suggester *suggester, Select **select, const char *output, const TalliedWord *word,
				SlotVisitor visit)
{
	QueryTerm term = {.kind = TERM_WORD, .word = word->word, .length = word->length};
	QueryValue *query = query_value_from_terms(suggester->source->analyzer, &term, 1);

	if (*select == NULL)
		*select = plan_select(suggester, output, NULL, 0);
	(*select)->parameters->params[0].value = PointerGetDatum(query);
	(*select)->has_enough = false;
	suggester->rows = 0;
	select_run(*select, visit, suggester);
	pfree(query);
}

static void
read_row(void *arg, TupleTableSlot *row)
{
	Suggester *suggester = arg;

	tally_row(suggester->seen, row->tts_values[0], suggester->source->body_type);
}

static bool
spelling_is_settled(const TalliedWord *word)
{
	return word->spelling != NULL && word->spelling->occurrences >= SPELLING_VOTES;
}

static void
read_sample_row(void *arg, TupleTableSlot *row)
{
	Suggester *suggester = arg;

	read_row(suggester, row);
	suggester->sample->has_enough =
		++suggester->rows == SPELLING_MAX_ROWS || spelling_is_settled(suggester->sampled);
}

/* NULL if none that fits is found. */
static const TalliedWord *
find_spelling(Suggester *suggester, const TalliedWord *word)
{
	if (!analyzer_has_stemmer(suggester->source->analyzer))
		return word;
	suggester->sampled = tally_word(suggester->seen, word->word, word->length);
	if (!spelling_is_settled(suggester->sampled))
		select_for_word(suggester, &suggester->sample, suggester->source->body_sql, word,
						read_sample_row);
	return suggester->sampled->spelling;
}

static void
read_count(void *arg, TupleTableSlot *row)
{
	((Suggester *) arg)->rows = DatumGetInt64(row->tts_values[0]);
}

static uint64
count_rows(Suggester *suggester, const TalliedWord *word)
{
	select_for_word(suggester, &suggester->count, "pg_catalog.count(*)", word, read_count);
	return suggester->rows;
}

/*
 * A candidate comes off the heap twice: first to have its bound replaced by its count, which can
 * only move it down, and then as the best of all that are left.
 */
static Suggestions
verify_candidates(Suggester *suggester, const Tally *candidates, size_t limit)
{
	size_t count = candidates->words.count;
	Suggestion *all = palloc_extended(count * sizeof(Suggestion), MCXT_ALLOC_HUGE);
	binaryheap *heap = binaryheap_allocate((int) count, compare_for_heap, NULL);
	Suggestions best = {0};

	for (size_t i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		all[i] = make_suggestion(suggester->guess, candidates->words.items[i]);
		binaryheap_add_unordered(heap, PointerGetDatum(&all[i]));
	}
	binaryheap_build(heap);
	while (best.count < limit && !binaryheap_empty(heap))
	{
		Suggestion *next = (Suggestion *) DatumGetPointer(binaryheap_remove_first(heap));

		if (next->spelling != NULL)
			ARRAY_APPEND(CurrentMemoryContext, best, *next);
		else if ((next->spelling = find_spelling(suggester, next->word)) != NULL &&
				 (next->rows = count_rows(suggester, next->word)) > 0)
			binaryheap_add(heap, PointerGetDatum(next));
	}
	return best;
}

static Suggestions
read_all_rows(Suggester *suggester, size_t limit)
{
	Tally *seen = suggester->seen;
	Suggestions best = {0};

	seen->wanted = suggester->guess->terms;
	seen->nwanted = suggester->guess->nterms;
	select_run(plan_select(suggester, suggester->source->body_sql, seen->wanted, seen->nwanted),
			   read_row, suggester);
	for (size_t i = 0; i < seen->words.count; i++)
		if (seen->words.items[i]->spelling != NULL)
			ARRAY_APPEND(CurrentMemoryContext, best,
						 make_suggestion(suggester->guess, seen->words.items[i]));
	if (best.count > 1)
		qsort(best.items, best.count, sizeof(Suggestion), compare_suggestions);
	best.count = Min(best.count, limit);
	return best;
}

Suggestions
suggest_words(const Source *source, Oid schema, const text *typed, bool corrects, size_t limit)
{
	Suggester suggester = {source, schema, guess_word(source->analyzer, typed, corrects)};
	Tally *candidates;

	if (suggester.guess == NULL)
		return (Suggestions){0};
	suggester.seen = tally_create(source->analyzer);
	suggester.seen->pattern = &suggester.guess->pattern;
	candidates = find_candidates(source, suggester.guess);
	return candidates != NULL ? verify_candidates(&suggester, candidates, limit)
							  : read_all_rows(&suggester, limit);
}
