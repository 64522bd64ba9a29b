/*
 * keywords.c
 *		The words that tell a row from the rest of its column: by count, times BM25's idf.
 *
 * The statistics are those of a score, and so are the rules on who may know them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "analysis/encoding.h"
#include "planner/statistics.h"
#include "suggest/keywords.h"

/* This many words fit in one query, however long, in an encoding of twice the size of UTF-8. */
#define WORDS_PER_QUERY (QUERY_MAX_BYTES / (2 * WORD_MAX_BYTES + SPELLED_TERM_OVERHEAD))

static QueryTerm
word_term(const TalliedWord *word)
{
	return (QueryTerm){.kind = TERM_WORD, .word = word->word, .length = word->length};
}

/* Of several columns, a word is as common as in the one where it is commonest. */
static Keyword
score_word(const TalliedWord *word, const Statistics *statistics, int ncolumns, int term)
{
	uint64 documents = 0;
	uint64 df = 0;

	for (int i = 0; i < ncolumns; i++)
	{
		documents = Max(documents, statistics[i].documents);
		df = Max(df, statistics[i].df[term]);
	}
	return (Keyword){word, (double) word->occurrences * bm25_idf(documents, df), df > 1};
}

/* Adds "count" words from "first" on, to keywords that have room for them. */
static void
score_words(Keywords *keywords, Tally *tally, size_t first, int count, const ArrayType *source)
{
	QueryTerm terms[WORDS_PER_QUERY];
	StatisticsRequest request = {0};
	const Statistics *statistics;

	for (int i = 0; i < count; i++)
		terms[i] = word_term(tally->words.items[first + i]);
	request.value = query_value_from_terms(tally->analyzer, terms, count);
	request.query = query_value_parse(request.value);
	statistics = source_statistics(source, &request);
	for (int i = 0; i < request.query->nterms; i++)
	{
		const QueryTerm *term = &request.query->terms[i];

		keywords->items[keywords->count++] = score_word(tally_word(tally, term->word, term->length),
														statistics, source_columns(source), i);
	}
}

static int
compare_keywords(const void *a, const void *b)
{
	const Keyword *first = a;
	const Keyword *second = b;

	if (first->score != second->score)
		return first->score < second->score ? 1 : -1;
	return word_compare(first->word->word, first->word->length, second->word->word,
						second->word->length);
}

#define ST_SORT sort_keywords
#define ST_ELEMENT_TYPE Keyword
#define ST_COMPARE(a, b) compare_keywords(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

Keywords
find_keywords(Datum value, Oid type, const Analyzer *analyzer, const ArrayType *source)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch =
		AllocSetContextCreate(caller, "invidx keywords", ALLOCSET_DEFAULT_SIZES);
	Tally *tally = tally_create(analyzer);
	Keywords keywords = {0};

	tally_row(tally, value, type);
	ARRAY_RESERVE(caller, keywords, tally->words.count);
	MemoryContextSwitchTo(scratch);
	for (size_t first = 0; first < tally->words.count; first += WORDS_PER_QUERY)
	{
		score_words(&keywords, tally, first, (int) Min(tally->words.count - first, WORDS_PER_QUERY),
					source);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	sort_keywords(keywords.items, keywords.count);
	return keywords;
}

QueryValue *
keywords_query(const Keywords *keywords, const Analyzer *analyzer, int max_words)
{
	QueryTerm *terms = palloc(max_words * sizeof(QueryTerm));
	int nterms = 0;
	uint32 room = QUERY_MAX_BYTES;

	for (int shared = 1; shared >= 0; shared--)
		for (size_t i = 0; i < keywords->count && nterms < max_words; i++)
		{
			const Keyword *keyword = &keywords->items[i];
			uint32 size;

			if (keyword->is_shared != shared)
				continue;
			word_to_server(keyword->word->word, keyword->word->length, &size);
			if (size + SPELLED_TERM_OVERHEAD > room)
				continue;
			room -= size + SPELLED_TERM_OVERHEAD;
			terms[nterms++] = word_term(keyword->word);
		}
	return query_value_from_terms(analyzer, terms, nterms);
}
