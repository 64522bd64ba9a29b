/*
 * words.c
 *		Cuts a stretch of folded characters into words.
 *
 * Each cut_*() function takes one step from the first character of a word, and returns the
 * character to go on from.  The space after the stretch stops them all.
 */
#include "postgres.h"

#include <unicode/ubrk.h>

#include "analysis/encoding.h"
#include "analysis/tokenizer.h"

#define ZERO_WIDTH_JOINER 0x200D

/* Bounds on what one step looks at. */
#define PAIRS_PER_STEP 256
#define EMOJI_MAX_CHARS 32
#define DICTIONARY_MAX_CHARS 256

static inline bool
has_class(const FoldedChar *c, CharClass class)
{
	return CHAR_CLASS(c->info) == class;
}

static inline char *
put_char(char *out, const FoldedChar *c)
{
	int size = 0;

	U8_APPEND_UNSAFE(out, size, CHAR_CODE(c->info));
	return out + size;
}

/* Adds the characters from "first" up to "limit" as a word, at the current position. */
static inline Token *
add_token(Tokenizer *tokenizer, const FoldedChar *first, const FoldedChar *limit)
{
	Batch *batch = &tokenizer->batch;
	Token *token = &batch->tokens[batch->count++];
	char *word = batch->words + batch->used;
	char *out = word;

	for (const FoldedChar *c = first; c < limit; c++)
		out = put_char(out, c);
	*token = (Token){word, out - word, tokenizer->position, first->start, limit[-1].end};
	batch->used += token->length;
	return token;
}

static void
add_word(Tokenizer *tokenizer, const FoldedChar *first, const FoldedChar *limit)
{
	add_token(tokenizer, first, limit);
	tokenizer->position++;
}

static void
add_hidden_word(Tokenizer *tokenizer, const FoldedChar *first, const FoldedChar *limit)
{
	if (tokenizer->flags & TOKENIZE_HIDDEN)
	{
		add_token(tokenizer, first, limit)->length++;
		tokenizer->batch.words[tokenizer->batch.used++] = (char) HIDDEN_WORD_MARK;
	}
}

/* As in "getName", "XMLParser" and "utf8Reader", but not in "3F2A". */
static bool
starts_name_part(const FoldedChar *c)
{
	return (c->info & CHAR_UPPER) && ((c[-1].info & CHAR_LOWER) ||
									  (has_class(c + 1, CHAR_LETTER) && (c[1].info & CHAR_LOWER)));
}

static void
add_name(Tokenizer *tokenizer, const FoldedChar *first, const FoldedChar *limit)
{
	const FoldedChar *part = first;

	for (const FoldedChar *c = first + 1; c < limit; c++)
	{
		if (!starts_name_part(c))
			continue;
		if (part == first)
			add_hidden_word(tokenizer, first, limit);
		add_word(tokenizer, part, c);
		part = c;
	}
	add_word(tokenizer, part, limit);
}

/* The length of a "++" or "#" at "c". */
static int
suffix_length(const FoldedChar *c)
{
	if (CHAR_CODE(c->info) == '+')
		return CHAR_CODE(c[1].info) == '+' ? 2 : 0;
	return CHAR_CODE(c->info) == '#' ? 1 : 0;
}

static const FoldedChar *
cut_letters(Tokenizer *tokenizer, const FoldedChar *first)
{
	const FoldedChar *limit = first;
	int size = 0;

	while (has_class(limit, CHAR_LETTER) &&
		   (size += U8_LENGTH(CHAR_CODE(limit->info))) <= WORD_MAX_BYTES)
		limit++;
	if (limit == first + 1 && u_isalpha(CHAR_CODE(first->info)))
		limit += suffix_length(limit);
	if (tokenizer->analyzer->options & OPTION_CAMEL)
		add_name(tokenizer, first, limit);
	else
		add_word(tokenizer, first, limit);
	return limit;
}

/* Neighbouring pairs share the bytes of the character that they have in common. */
static const FoldedChar *
cut_pairs(Tokenizer *tokenizer, const FoldedChar *first)
{
	Batch *batch = &tokenizer->batch;
	Token *token = batch->tokens + batch->count;
	uint32 position = tokenizer->position;
	const FoldedChar *c = first;
	char *word = batch->words + batch->used;
	char *second = put_char(word, c);

	for (; has_class(c + 1, CHAR_PAIRED) && c < first + PAIRS_PER_STEP; c++)
	{
		char *end = put_char(second, c + 1);

		*token++ = (Token){word, end - word, position++, c->start, c[1].end};
		word = second;
		second = end;
	}
	batch->count = (int) (token - batch->tokens);
	batch->used = second - batch->words;
	tokenizer->position = position;
	if (has_class(c + 1, CHAR_PAIRED))
	{
		tokenizer->stretch.in_run = true;
		return c;
	}

	if (c > first || tokenizer->stretch.in_run)
		add_hidden_word(tokenizer, c, c + 1);
	else
		add_token(tokenizer, c, c + 1);
	tokenizer->position++;
	tokenizer->stretch.in_run = false;
	return c + 1;
}

static bool
is_flag_half(const FoldedChar *c)
{
	return u_hasBinaryProperty(CHAR_CODE(c->info), UCHAR_REGIONAL_INDICATOR);
}

/* An emoji takes in its skin tone, its tags, and the emoji that are joined to it. */
static const FoldedChar *
cut_emoji(Tokenizer *tokenizer, const FoldedChar *first)
{
	const FoldedChar *limit = first + (is_flag_half(first) && is_flag_half(first + 1) ? 2 : 1);

	while (limit < first + EMOJI_MAX_CHARS)
	{
		UChar32 code = CHAR_CODE(limit->info);

		if (code == ZERO_WIDTH_JOINER && has_class(limit + 1, CHAR_EMOJI))
			limit += 2;
		else if ((code != ZERO_WIDTH_JOINER && has_class(limit, CHAR_EMOJI_GLUE)) ||
				 u_hasBinaryProperty(code, UCHAR_EMOJI_MODIFIER))
			limit++;
		else
			break;
	}
	add_word(tokenizer, first, limit);
	return limit;
}

static UBreakIterator *
start_dictionary(const UChar *string, int32 size)
{
	static UBreakIterator *iterator;
	UErrorCode status = U_ZERO_ERROR;

	if (iterator == NULL)
		iterator = ubrk_open(UBRK_WORD, "zh", NULL, 0, &status);
	icu_check(status, "ubrk_open");
	ubrk_setText(iterator, string, size, &status);
	icu_check(status, "ubrk_setText");
	return iterator;
}

static const FoldedChar *
cut_by_dictionary(Tokenizer *tokenizer, const FoldedChar *first)
{
	UChar string[2 * DICTIONARY_MAX_CHARS];
	UBreakIterator *iterator;
	const FoldedChar *limit = first;
	const FoldedChar *word = first;
	int32 size = 0;
	int32 offset = 0;

	for (; has_class(limit, CHAR_DICTIONARY) && limit < first + DICTIONARY_MAX_CHARS; limit++)
		U16_APPEND_UNSAFE(string, size, CHAR_CODE(limit->info));
	iterator = start_dictionary(string, size);
	while (word < limit)
	{
		int32 boundary = ubrk_next(iterator);
		const FoldedChar *end = word;

		do
			offset += U16_LENGTH(CHAR_CODE(end->info));
		while (++end < limit && offset < boundary);

		/* In a longer run the last word may go on, so the next step starts with it. */
		if (end == limit && word > first && has_class(limit, CHAR_DICTIONARY))
			break;
		add_word(tokenizer, word, end);
		word = end;
	}
	return word;
}

/* Cuts words until the batch is full or the stretch needs more characters. */
void
stretch_cut_words(Tokenizer *tokenizer)
{
	Stretch *stretch = &tokenizer->stretch;
	const FoldedChar *c = stretch->chars + stretch->next;
	const FoldedChar *limit =
		stretch->chars + stretch->count - (stretch->is_open ? STRETCH_LOOKAHEAD : 0);

	while (c < limit && batch_has_room(&tokenizer->batch))
	{
		if (has_class(c, CHAR_PAIRED))
			c = cut_pairs(tokenizer, c);
		else if (has_class(c, CHAR_LETTER))
			c = cut_letters(tokenizer, c);
		else if (has_class(c, CHAR_DICTIONARY))
			c = cut_by_dictionary(tokenizer, c);
		else if (has_class(c, CHAR_EMOJI))
			c = cut_emoji(tokenizer, c);
		else
			c++;
	}
	stretch->next = (int) (c - stretch->chars);
}
