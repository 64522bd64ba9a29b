/*
 * parse_words.c
 *		Analyzes the pieces of text in a query.
 */
#include "postgres.h"

#include "analysis/encoding.h"
#include "query/parser.h"
#include "query/typo.h"

/* The mark of a hidden word follows the copy, so one byte more spells the hidden form. */
static Spelling
copy_spelling(const Token *token)
{
	uint32 length = token->length - word_is_hidden(token->word, token->length);
	char *word = palloc(length + 1);

	memcpy(word, token->word, length);
	word[length] = (char) HIDDEN_WORD_MARK;
	return (Spelling){word, length};
}

Word *
parser_add_word(Parser *parser, const Token *token, WordKind kind)
{
	Word *word;

	if (parser->words == NULL)
		parser->words = palloc((parser->words_size = 8) * sizeof(Word));
	else if (parser->nwords == parser->words_size)
		parser->words = repalloc(parser->words, (parser->words_size *= 2) * sizeof(Word));
	word = &parser->words[parser->nwords++];
	*word = (Word){.kind = kind,
				   .position = token->position,
				   .width = 1,
				   .start = token->start,
				   .end = token->end};
	return word;
}

/*
 * A query may end in the middle of a row's run of pairs.  So its own run's hidden word is left
 * out, but for its position, and a lone character is whatever word starts with it.
 */
void
parser_read_words(Parser *parser, const char *string, uint32 length)
{
	Spelling name = {0};
	uint32 name_end = 0;
	const Token *tokens;
	int ntokens;

	tokenizer_start(parser->tokenizer, string, length);
	while ((ntokens = tokenizer_next(parser->tokenizer, &tokens)) > 0)
	{
		for (const Token *token = tokens; token < tokens + ntokens; token++)
		{
			WordKind kind = analyzer_word_kind(parser->query->analyzer, token->word, token->length);
			Word *word;

			if (word_is_hidden(token->word, token->length))
			{
				if (kind == WORD_PAIRED)
					parser->words[parser->nwords - 1].width++;
				else
				{
					name = copy_spelling(token);
					name_end = token->end;
				}
				continue;
			}
			word = parser_add_word(parser, token, kind);
			word->exact = copy_spelling(token);
			if (kind == WORD_PAIRED && utf8_count_chars(token->word, token->length) == 1)
				word->prefix = word->exact;
			if (token->end <= name_end)
			{
				word->name = name;
				word->name_end = name_end;
				name_end = 0;
			}
		}
	}
}

/* The last word of a text and the name that it is part of, both as they are spelled. */
typedef struct LastWord
{
	Token token;
	Spelling word;
	Spelling name;
} LastWord;

static LastWord
read_last_word(const Analyzer *analyzer, const char *string, uint32 length)
{
	Tokenizer *tokenizer =
		tokenizer_create(analyzer, TOKENIZE_HIDDEN | TOKENIZE_OFFSETS | TOKENIZE_UNSTEMMED);
	LastWord last = {0};
	const Token *tokens;
	int ntokens;

	tokenizer_start(tokenizer, string, length);
	while ((ntokens = tokenizer_next(tokenizer, &tokens)) > 0)
	{
		for (const Token *token = tokens; token < tokens + ntokens; token++)
		{
			if (token->end < length)
				continue;
			if (word_is_hidden(token->word, token->length))
				last.name = copy_spelling(token);
			else
			{
				last.token = *token;
				last.word = copy_spelling(token);
			}
		}
	}
	tokenizer_free(tokenizer);
	return last;
}

/* Applies the star or tilde after a text, whose words start at "first", if a word touches it. */
void
parser_loosen_last_word(Parser *parser, int first, const char *string, uint32 length, char sign)
{
	const Analyzer *analyzer = parser->query->analyzer;
	LastWord last = read_last_word(analyzer, string, length);
	Word *word = parser->nwords > first ? &parser->words[parser->nwords - 1] : NULL;
	bool is_stop_word = word == NULL || word->position != last.token.position;

	if (last.word.length == 0 ||
		analyzer_word_kind(analyzer, last.word.word, last.word.length) != WORD_SPACED)
		return;
	if (sign == '~')
	{
		if (!is_stop_word)
			word->max_edits = typo_forgiven_edits(last.word.word, last.word.length);
		return;
	}
	if (is_stop_word)
		word = parser_add_word(parser, &last.token, WORD_SPACED);
	word->prefix = last.word;
	for (int i = first; i < parser->nwords; i++)
		if (parser->words[i].name_end == length)
			parser->words[i].name_prefix = last.name;
}
