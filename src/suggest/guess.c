/*
 * guess.c
 *		What the last word of a typed text may be meant for.
 *
 * An index holds stems, and a stem need not start with what was typed: "runni" is on its way to
 * "run", and "maki" to "make".  So the starts of the word, and their stems, are guessed too.
 */
#include "postgres.h"

#include "analysis/encoding.h"
#include "compat.h"
#include "query/row.h"
#include "query/typo.h"
#include "suggest/guess.h"

/* An ending is taken to be at most half of a word, and to leave a stem of more than one byte. */
#define ENDING_MAX_BYTES 16
#define STEM_MIN_BYTES 2
#define GUESS_MAX_TERMS (1 + 3 * (ENDING_MAX_BYTES + 1))

/* The English stemmers put this back where they take an ending away. */
#define SILENT_LETTER 'e'

static QueryTerm
make_term(TermKind kind, const char *word, uint32 length)
{
	QueryTerm term = {.kind = kind, .word = pnstrdup(word, length), .length = length};

	if (kind == TERM_TYPO && (term.max_edits = typo_forgiven_edits(word, length)) == 0)
		term.kind = TERM_WORD;
	return term;
}

/* Returns its length, or 0 if there is none. */
static uint32
read_last_word(const Analyzer *analyzer, const text *typed, char *word)
{
	Tokenizer *tokenizer = tokenizer_create(analyzer, TOKENIZE_UNSTEMMED);
	uint32 length = 0;
	const Token *tokens;
	int ntokens;

	tokenizer_start(tokenizer, VARDATA_ANY(typed), VARSIZE_ANY_EXHDR(typed));
	while ((ntokens = tokenizer_next(tokenizer, &tokens)) > 0)
	{
		length = tokens[ntokens - 1].length;
		memcpy(word, tokens[ntokens - 1].word, length);
	}
	tokenizer_free(tokenizer);
	return length;
}

static void
add_word(Guess *guess, const char *word, uint32 length)
{
	for (int i = 0; i < guess->nterms; i++)
		if (term_accepts_word(&guess->terms[i], word, length))
			return;
	if (length > 0 && length <= WORD_MAX_BYTES)
		guess->terms[guess->nterms++] = make_term(TERM_WORD, word, length);
}

/* Changes "word". */
static void
add_shorter_stems(Guess *guess, const Analyzer *analyzer, char *word, uint32 length)
{
	uint32 shortest = Max(length - Min(length / 2, ENDING_MAX_BYTES), STEM_MIN_BYTES);
	char stem[STEM_BUFFER_BYTES];

	for (uint32 kept = length; kept >= shortest; kept--)
	{
		if (kept < length && U8_IS_TRAIL(word[kept]))
			continue;
		add_word(guess, stem, analyzer_stem(analyzer, word, kept, stem));
		if (kept == length)
			continue;
		add_word(guess, word, kept);
		word[kept] = SILENT_LETTER;
		add_word(guess, word, kept + 1);
	}
}

Guess *
guess_word(const Analyzer *analyzer, const text *typed, bool corrects)
{
	char word[STEM_BUFFER_BYTES] = {0};
	char stem[STEM_BUFFER_BYTES];
	uint32 length = read_last_word(analyzer, typed, word);
	uint32 stem_length;
	Guess *guess;

	if (length == 0)
		return NULL;
	guess = palloc(sizeof(Guess));
	guess->pattern = make_term(corrects ? TERM_TYPO : TERM_PREFIX, word, length);
	guess->terms = palloc(GUESS_MAX_TERMS * sizeof(QueryTerm));
	guess->terms[0] = guess->pattern;
	guess->nterms = 1;
	if (!analyzer_has_stemmer(analyzer))
		return guess;

	if (corrects && (stem_length = analyzer_stem(analyzer, word, length, stem)) > 0)
		guess->terms[0] = make_term(TERM_TYPO, stem, stem_length);
	add_shorter_stems(guess, analyzer, word, length);
	return guess;
}
