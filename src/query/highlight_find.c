/*
 * highlight_find.c
 *		Where a query's terms stand in a text.
 *
 * The row matcher gives the positions, so that just what matches is marked.  A second pass of the
 * tokenizer then turns those positions into bytes.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "analysis/encoding.h"
#include "compat.h"
#include "query/highlight.h"
#include "query/row.h"
#include "segment/array.h"

struct Highlighter
{
	const SearchQuery *query;
	RowMatcher *matcher;
	Tokenizer *tokenizer;
};

typedef ARRAY_OF(Occurrence) Occurrences;

/* The state of the second pass. */
typedef struct Locator
{
	const SearchQuery *query;
	Occurrence *next; /* the first that has not started */
	Occurrence *limit;
	ARRAY_OF(Occurrence *) open;
	uint32 previous_start; /* of the token before this one, while any is open */
} Locator;

static int
compare_positions(const void *a, const void *b)
{
	return (*(const uint32 *) a > *(const uint32 *) b) -
		   (*(const uint32 *) a < *(const uint32 *) b);
}

#define ST_SORT sort_occurrences
#define ST_ELEMENT_TYPE Occurrence
#define ST_COMPARE(a, b) compare_positions(&(a)->first_position, &(b)->first_position)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

Highlighter *
highlighter_create(const SearchQuery *query)
{
	Highlighter *highlighter = palloc(sizeof(Highlighter));

	highlighter->query = query;
	highlighter->matcher = row_matcher_create(query);
	highlighter->tokenizer = tokenizer_create(query->analyzer, TOKENIZE_HIDDEN | TOKENIZE_OFFSETS);
	return highlighter;
}

static bool
occurs_at(const RowMatcher *matcher, int term, uint32 position)
{
	size_t count = row_matcher_counts(matcher)[term];

	return count > 0 && bsearch(&position, row_matcher_positions(matcher, term), count,
								sizeof(uint32), compare_positions) != NULL;
}

/* Adds an occurrence for each way in which "term", which occurs at "position", can end it. */
static void
add_endings(const Highlighter *highlighter, Occurrences *found, Occurrence occurrence, int term,
			uint32 position)
{
	const QueryTerm *definition = &highlighter->query->terms[term];

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (definition->kind == TERM_PHRASE)
	{
		TermPart last = definition->parts[definition->nparts - 1];

		add_endings(highlighter, found, occurrence, last.term, position + last.offset);
	}
	else if (definition->kind == TERM_EITHER)
	{
		for (int i = 0; i < definition->nparts; i++)
			if (occurs_at(highlighter->matcher, definition->parts[i].term, position))
				add_endings(highlighter, found, occurrence, definition->parts[i].term, position);
	}
	else
	{
		occurrence.last_word = term;
		occurrence.last_position = position;
		ARRAY_APPEND(CurrentMemoryContext, *found, occurrence);
	}
}

/* Such a term matches the first half of a pair. */
static bool
is_one_paired_char(const Analyzer *analyzer, const QueryTerm *term)
{
	uint32 offset = 0;

	if (term->kind != TERM_PREFIX)
		return false;
	utf8_next_char(term->word, &offset, term->length);
	return offset == term->length &&
		   analyzer_word_kind(analyzer, term->word, term->length) == WORD_PAIRED;
}

/* Returns false once the token is past the occurrence.  A name and its first part share a position.
 */
static bool
extend_occurrence(const Locator *locator, Occurrence *occurrence, const Token *token)
{
	const QueryTerm *last_word = &locator->query->terms[occurrence->last_word];

	if (token->position == occurrence->last_position &&
		term_accepts_word(last_word, token->word, token->length))
		occurrence->bytes.end = Max(occurrence->bytes.end, token->end);
	if (token->position <= occurrence->last_position)
		return true;

	/* The second half of a pair starts the next token. */
	if (token->start > locator->previous_start && token->start < occurrence->bytes.end &&
		is_one_paired_char(locator->query->analyzer, last_word))
		occurrence->bytes.end = token->start;
	return false;
}

static void
locate_token(Locator *locator, const Token *token)
{
	size_t kept = 0;

	CHECK_FOR_INTERRUPTS();
	for (; locator->next < locator->limit && locator->next->first_position <= token->position;
		 locator->next++)
	{
		locator->next->bytes = (Passage){token->start, token->start};
		ARRAY_APPEND(CurrentMemoryContext, locator->open, locator->next);
	}
	for (size_t i = 0; i < locator->open.count; i++)
		if (extend_occurrence(locator, locator->open.items[i], token))
			locator->open.items[kept++] = locator->open.items[i];
	locator->open.count = kept;
	locator->previous_start = token->start;
}

static void
locate_occurrences(Tokenizer *tokenizer, MatchedText *matched)
{
	Locator locator = {matched->query, matched->occurrences, matched->occurrences + matched->count};
	const Token *tokens;
	int ntokens;

	tokenizer_start(tokenizer, matched->string, matched->length);
	while ((locator.next < locator.limit || locator.open.count > 0) &&
		   (ntokens = tokenizer_next(tokenizer, &tokens)) > 0)
	{
		for (const Token *token = tokens; token < tokens + ntokens; token++)
			if (locator.open.count > 0 ||
				(locator.next < locator.limit && locator.next->first_position <= token->position))
				locate_token(&locator, token);
	}
}

MatchedText
highlighter_read(Highlighter *highlighter, const text *body)
{
	const SearchQuery *query = highlighter->query;
	MatchedText matched = {query, VARDATA_ANY(body), VARSIZE_ANY_EXHDR(body)};
	Occurrences found = {0};

	row_matcher_read(highlighter->matcher, PointerGetDatum(body), TEXTOID);
	for (int term = 0; term < query->nterms; term++)
	{
		const uint32 *positions = row_matcher_positions(highlighter->matcher, term);
		size_t count =
			query->terms[term].scored ? row_matcher_counts(highlighter->matcher)[term] : 0;

		for (size_t i = 0; i < count; i++)
			add_endings(highlighter, &found,
						(Occurrence){.term = term, .first_position = positions[i]}, term,
						positions[i]);
	}
	if (found.count > 0)
	{
		sort_occurrences(found.items, found.count);
		matched.occurrences = found.items;
		matched.count = found.count;
		locate_occurrences(highlighter->tokenizer, &matched);
	}
	return matched;
}
