/*
 * parse_items.c
 *		Splits a query into operators and pieces of text.
 *
 * People paste code and log lines into search boxes, so a sign is an operator only where it can
 * be little else: a quote, an opening bracket or a minus before a piece of text, and a star or a
 * tilde after one.
 */
#include "postgres.h"

#include <unicode/uchar.h>

#include "analysis/encoding.h"
#include "analysis/markup.h"
#include "query/parser.h"

typedef struct Scanner
{
	Parser *parser;
	const char *text;
	uint32 length;
	uint32 offset;
	int depth;

	/* By depth: brackets opened inside text, as in "f(a, b)", whose closers are text too. */
	int unclosed[QUERY_MAX_DEPTH + 1];
} Scanner;

/* Past the end of the text there is a space. */
static UChar32
char_at(const Scanner *scanner, uint32 offset, uint32 *next)
{
	*next = offset;
	return offset < scanner->length ? server_next_char(scanner->text, next, scanner->length) : ' ';
}

static bool
is_space(UChar32 c)
{
	return c == ' ' || ((c < ' ' || c > '~') && u_isUWhiteSpace(c));
}

static bool
is_quote(UChar32 c)
{
	return c == '"' || c == u'“' || c == u'”' || c == u'„' || c == u'＂';
}

static void
add_item(Parser *parser, ItemKind kind, int first, int limit)
{
	Item *item = palloc(sizeof(Item));

	*item = (Item){kind, first, limit};
	parser->items = lappend(parser->items, item);
}

static void
add_operator(Scanner *scanner, ItemKind kind, uint32 next)
{
	add_item(scanner->parser, kind, 0, 0);
	scanner->offset = next;
}

static bool
recent_item_is(const Parser *parser, int back, ItemKind kind)
{
	int index = list_length(parser->items) - back;

	return index >= 0 && ((const Item *) list_nth(parser->items, index))->kind == kind;
}

static void
read_words(Parser *parser, const char *string, uint32 length, char sign)
{
	int first = parser->nwords;

	parser_read_words(parser, string, length);
	if (sign != '\0')
		parser_loosen_last_word(parser, first, string, length, sign);
	if (parser->nwords > QUERY_MAX_WORDS)
		report_query_limit("words", QUERY_MAX_WORDS);
}

/* Adds the text up to "end".  "sign" is the star or tilde that follows it, if any. */
static void
add_text(Scanner *scanner, ItemKind kind, uint32 end, char sign)
{
	Parser *parser = scanner->parser;
	int first = parser->nwords;

	read_words(parser, scanner->text + scanner->offset, end - scanner->offset, sign);
	if (first < parser->nwords)
		parser->words[first].starts_clause = kind != ITEM_TEXT ||
											 !recent_item_is(parser, 1, ITEM_TEXT) ||
											 recent_item_is(parser, 2, ITEM_NOT);
	add_item(parser, kind, first, parser->nwords);
}

static bool
ends_with(const Scanner *scanner, uint32 end, char sign)
{
	return end > scanner->offset + 1 && scanner->text[end - 1] == sign;
}

/* Starts after the opening quote.  A star may stand on either side of the closing one. */
static void
scan_quoted(Scanner *scanner)
{
	uint32 end = scanner->offset;
	uint32 next;

	while (!is_quote(char_at(scanner, end, &next)) && end < scanner->length)
		end = next;
	if (next < scanner->length && scanner->text[next] == '*')
	{
		add_text(scanner, ITEM_QUOTED, end, '*');
		next++;
	}
	else if (ends_with(scanner, end, '*'))
		add_text(scanner, ITEM_QUOTED, end - 1, '*');
	else
		add_text(scanner, ITEM_QUOTED, end, '\0');
	scanner->offset = next;
}

static bool
closes_group(const Scanner *scanner, UChar32 c)
{
	return c == ')' && scanner->depth > 0 && scanner->unclosed[scanner->depth] == 0;
}

/* A comma or the like may follow a star or a tilde, as in "regress*, model". */
static uint32
trim_punctuation(const Scanner *scanner, uint32 end)
{
	while (end > scanner->offset && strchr(",.;:?!", scanner->text[end - 1]) != NULL)
		end--;
	return end;
}

static void
scan_text(Scanner *scanner)
{
	int *unclosed = &scanner->unclosed[scanner->depth];
	uint32 end = scanner->offset;
	uint32 sign_end;
	uint32 next;
	UChar32 c;

	while (!is_space(c = char_at(scanner, end, &next)) && !closes_group(scanner, c))
	{
		*unclosed += (c == '(') - (c == ')');
		end = next;
	}
	sign_end = trim_punctuation(scanner, end);
	if (ends_with(scanner, sign_end, '*') || ends_with(scanner, sign_end, '~'))
		add_text(scanner, ITEM_TEXT, sign_end - 1, scanner->text[sign_end - 1]);
	else
		add_text(scanner, ITEM_TEXT, end, '\0');
	scanner->offset = end;
}

static bool
scan_keyword(Scanner *scanner, const char *keyword, ItemKind kind)
{
	uint32 end = scanner->offset + strlen(keyword);
	uint32 next;
	UChar32 c;

	if (end > scanner->length ||
		memcmp(scanner->text + scanner->offset, keyword, strlen(keyword)) != 0)
		return false;
	c = char_at(scanner, end, &next);
	if (!is_space(c) && !is_quote(c) && c != '(' && !closes_group(scanner, c))
		return false;
	add_operator(scanner, kind, end);
	return true;
}

/* Whether a minus before this offset excludes what follows, and is no part of a number or flag. */
static bool
can_be_excluded(const Scanner *scanner, uint32 offset)
{
	UChar32 c = char_at(scanner, offset, &offset);

	return c == '(' || is_quote(c) || u_isUAlphabetic(c) ||
		   u_hasBinaryProperty(c, UCHAR_EXTENDED_PICTOGRAPHIC);
}

static void
scan_with_operators(Scanner *scanner)
{
	UChar32 c = ' ';

	while (scanner->offset < scanner->length)
	{
		bool follows_space = is_space(c) || c == '(';
		uint32 next;

		c = char_at(scanner, scanner->offset, &next);
		if (is_space(c))
			scanner->offset = next;
		else if (is_quote(c))
		{
			scanner->offset = next;
			scan_quoted(scanner);
		}
		else if (c == '(')
		{
			if (++scanner->depth > QUERY_MAX_DEPTH)
				report_query_limit("levels of brackets", QUERY_MAX_DEPTH);
			add_operator(scanner, ITEM_OPEN, next);
		}
		else if (closes_group(scanner, c))
		{
			scanner->depth--;
			add_operator(scanner, ITEM_CLOSE, next);
		}
		else if (c == '-' && follows_space && can_be_excluded(scanner, next))
		{
			add_operator(scanner, ITEM_NOT, next);
			if (u_isUAlphabetic(char_at(scanner, next, &next)))
				scan_text(scanner); /* "-OR" excludes a word */
		}
		else if (!scan_keyword(scanner, "AND", ITEM_AND) && !scan_keyword(scanner, "OR", ITEM_OR) &&
				 !scan_keyword(scanner, "NOT", ITEM_NOT))
			scan_text(scanner);
	}
}

static bool
has_space(const Scanner *scanner, uint32 offset, uint32 end)
{
	while (offset < end)
		if (is_space(char_at(scanner, offset, &offset)))
			return true;
	return false;
}

/*
 * For each word, whether it is part of a tag that the row may close after the pasted line.  The
 * row then lacks it, so it is not asked for, unless there is nothing else.
 */
static bool *
find_doubtful_words(const Scanner *scanner)
{
	const Parser *parser = scanner->parser;
	Markup markup = {scanner->text, scanner->length};
	bool *doubtful = palloc0(parser->nwords * sizeof(bool));
	bool has_others = false;
	uint32 offset = 0;
	uint32 tag_end = 0;

	for (int i = 0; i < parser->nwords; i++)
	{
		for (; offset < parser->words[i].start; offset++)
			tag_end = Max(tag_end, analyzer_skip_opener(parser->query->analyzer, &markup, offset));
		doubtful[i] = parser->words[i].start < tag_end;
		has_others |= !doubtful[i];
	}
	return has_others ? doubtful : memset(doubtful, false, parser->nwords * sizeof(bool));
}

/* Analyzes the text whole, as a row's is, since markup may span its spaces. */
static void
scan_without_operators(Scanner *scanner)
{
	Parser *parser = scanner->parser;
	bool is_phrase = parser->source->match == MATCH_PHRASE;
	const bool *doubtful;
	int first = 0;

	read_words(parser, scanner->text, scanner->length, '\0');
	doubtful = find_doubtful_words(scanner);
	for (int limit = 1; limit <= parser->nwords; limit++)
	{
		if (limit == parser->nwords || doubtful[limit] != doubtful[first] ||
			(!is_phrase &&
			 has_space(scanner, parser->words[limit - 1].end, parser->words[limit].start)))
		{
			if (!doubtful[first])
				add_item(parser, is_phrase ? ITEM_QUOTED : ITEM_TEXT, first, limit);
			first = limit;
		}
	}
}

static bool
is_lone_keyword(const List *items)
{
	ItemKind kind = list_length(items) == 1 ? ((const Item *) linitial(items))->kind : ITEM_END;

	return kind == ITEM_AND || kind == ITEM_OR || kind == ITEM_NOT;
}

void
parser_read_items(Parser *parser, bool operators)
{
	Scanner scanner = {parser, parser->source->text, parser->source->length};

	if (operators)
		scan_with_operators(&scanner);

	/* With nothing to operate on, "OR" or "NOT" is the word that was meant. */
	if (!operators || is_lone_keyword(parser->items))
	{
		parser->items = NIL;
		scan_without_operators(&scanner);
	}
	add_item(parser, ITEM_END, 0, 0);
}
