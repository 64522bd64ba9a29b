/*
 * parse_exact.c
 *		Queries for words as the index holds them, which must not be analyzed again.
 *
 * The text of such a query is a list of "=word", "^prefix" and "~typo", each ended by a space,
 * which no word holds.  It matches a row with any of them; the empty prefix matches every row.
 */
#include "postgres.h"

#include "analysis/encoding.h"
#include "query/parser.h"
#include "query/typo.h"

static const char signs[] = {[TERM_WORD] = '=', [TERM_PREFIX] = '^', [TERM_TYPO] = '~'};

char *
query_spell_terms(const QueryTerm *terms, int nterms)
{
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; i < nterms && list.len <= QUERY_MAX_BYTES; i++)
	{
		uint32 length;
		const char *word = word_to_server(terms[i].word, terms[i].length, &length);

		if (terms[i].length <= WORD_MAX_BYTES && memchr(word, ' ', length) == NULL)
			appendStringInfo(&list, "%c%.*s ", signs[terms[i].kind], (int) length, word);
	}
	if (nterms > QUERY_MAX_WORDS || list.len > QUERY_MAX_BYTES)
		return psprintf("%c ", signs[TERM_PREFIX]);
	return list.data;
}

/* Returns false if the query matches every row. */
bool
parser_read_exact_words(Parser *parser)
{
	const char *item = pnstrdup(parser->source->text, parser->source->length);

	for (const char *end; (end = strchr(item, ' ')) != NULL; item = end + 1)
	{
		Spelling spelling = {0};
		Word *word;

		if (item[0] == signs[TERM_PREFIX] && end == item + 1)
			return false;
		if (end > item + 1)
			spelling.word = word_from_server(item + 1, end - item - 1, &spelling.length);
		if (spelling.word == NULL || spelling.length > WORD_MAX_BYTES)
			continue;
		if (parser->nwords == QUERY_MAX_WORDS)
			report_query_limit("words", QUERY_MAX_WORDS);
		word = parser_add_word(parser, &(Token){0}, WORD_SPACED);
		*(item[0] == signs[TERM_PREFIX] ? &word->prefix : &word->exact) = spelling;
		if (item[0] == signs[TERM_TYPO])
			word->max_edits = typo_forgiven_edits(spelling.word, spelling.length);
	}
	return true;
}
