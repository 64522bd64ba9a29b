/*
 * reader.c
 *		Decodes and folds a stretch of text, for words.c to cut.
 *
 * What it hands on is plain: invisible characters and folded accents are gone, and every other
 * mark has the class of the character that it sits on.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "analysis/encoding.h"
#include "analysis/tokenizer.h"

/* A character as it stands in the text. */
typedef struct SourceChar
{
	UChar32 code;
	CharInfo info;
	uint32 end;
} SourceChar;

static inline bool
starts_markup(const Tokenizer *tokenizer, uint32 offset)
{
	return byte_starts_markup(&tokenizer->analyzer->ascii, tokenizer->text[offset]);
}

/* Past the end of the text there is a space. */
static pg_noinline UChar32
decode_slowly(Tokenizer *tokenizer, uint32 *offset)
{
	if (*offset >= tokenizer->length)
		return ' ';
	if (starts_markup(tokenizer, *offset))
		return markup_read(&tokenizer->markup, offset);
	return server_next_char(tokenizer->text, offset, tokenizer->length);
}

static pg_attribute_always_inline SourceChar
read_char(Tokenizer *tokenizer, uint32 offset)
{
	const Analyzer *analyzer = tokenizer->analyzer;
	SourceChar c;

	if (likely(offset < tokenizer->length && tokenizer->is_utf8 &&
			   !starts_markup(tokenizer, offset)))
	{
		c.code = utf8_next_char(tokenizer->text, &offset, tokenizer->length);
		c.end = offset;
	}
	else
	{
		uint32 end = offset;

		c.code = decode_slowly(tokenizer, &end);
		c.end = end;
	}
	c.info = char_info(analyzer->chars, c.code);
	return c;
}

/* Adds a character of any class but an expansion. */
static void
append_in_context(Stretch *stretch, CharInfo info, uint32 start, uint32 end)
{
	FoldedChar *last = stretch->count > 0 ? &stretch->chars[stretch->count - 1] : NULL;
	CharClass before = stretch->count > 0 ? CHAR_CLASS(last->info) : CHAR_SEPARATOR;

	switch (CHAR_CLASS(info))
	{
		case CHAR_IGNORED:
			/* A variation selector belongs to its emoji. */
			if (before == CHAR_EMOJI && u_hasBinaryProperty(CHAR_CODE(info), UCHAR_EMOJI_COMPONENT))
				last->end = end;
			return;
		case CHAR_EMOJI_GLUE:
			if (before != CHAR_EMOJI && before != CHAR_EMOJI_GLUE)
				return;
			break;
		case CHAR_MARK:
			if (before != CHAR_LETTER && before != CHAR_PAIRED && before != CHAR_DICTIONARY)
				return;
			if (last->info & CHAR_SHEDS_MARKS)
			{
				last->end = end;
				return;
			}
			info = CHAR_INFO(before, CHAR_CODE(info));
			break;
		default:
			break;
	}
	stretch->chars[stretch->count++] = (FoldedChar){info, start, end};
}

/* Adds the character at "start" with those that combine with it.  Returns where they end. */
static pg_noinline uint32
append_cluster(Tokenizer *tokenizer, uint32 start)
{
	UChar32 cluster[CLUSTER_MAX_CHARS];
	uint32 bounds[CLUSTER_MAX_CHARS + 1] = {start};
	CharInfo folded[FOLDED_MAX_CHARS];
	int length = 0;
	int count;
	bool is_same;

	CHECK_FOR_INTERRUPTS();
	while (length < CLUSTER_MAX_CHARS)
	{
		SourceChar c = read_char(tokenizer, bounds[length]);

		if (length > 0 && !(c.info & CHAR_COMBINES))
			break;
		cluster[length++] = c.code;
		bounds[length] = c.end;
	}
	count = char_fold_cluster(tokenizer->analyzer->chars, cluster, length, folded);

	/* Where nothing was joined, each character keeps its own offsets. */
	is_same = count == length;
	for (int i = 0; i < count; i++)
		append_in_context(&tokenizer->stretch, folded[i], bounds[is_same ? i : 0],
						  bounds[is_same ? i + 1 : length]);
	return bounds[length];
}

/*
 * Drops the characters that were cut, and reads on until the stretch ends or words.c has all
 * that it may look at.  A space follows the last character either way.
 */
void
stretch_read(Tokenizer *tokenizer)
{
	Stretch *stretch = &tokenizer->stretch;
	const uint8 *roles = tokenizer->analyzer->ascii.roles;
	uint32 offset = tokenizer->offset;
	int count = stretch->count - stretch->next;
	SourceChar next = read_char(tokenizer, offset);
	FoldedChar *chars;

	if (stretch->chars == NULL)
		stretch->chars =
			MemoryContextAlloc(tokenizer->context, (STRETCH_CAPACITY + 1) * sizeof(FoldedChar));
	chars = memmove(stretch->chars, stretch->chars + stretch->next, count * sizeof(FoldedChar));
	stretch->next = 0;

	while (count < 2 * STRETCH_LOOKAHEAD)
	{
		SourceChar c = next;

		if (c.code < 0x80 && roles[c.code] == 0)
		{
			stretch->is_open = false;
			offset = c.end;
			break;
		}
		next = read_char(tokenizer, c.end);
		if (likely(CHAR_CLASS(c.info) < CHAR_MARK && !(next.info & CHAR_COMBINES)))
		{
			chars[count++] = (FoldedChar){c.info, offset, c.end};
			offset = c.end;
			continue;
		}
		stretch->count = count;
		offset = append_cluster(tokenizer, offset);
		count = stretch->count;
		next = read_char(tokenizer, offset);
	}
	chars[count].info = CHAR_INFO(CHAR_SEPARATOR, ' ');
	stretch->count = count;
	tokenizer->offset = offset;
}
