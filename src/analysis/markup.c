/*
 * markup.c
 *		HTML and BBCode, read as the characters that they show.
 *
 * Posts mix markup with code and mathematics, so only a well-formed tag with a known name is a
 * tag.  Whatever else has brackets is text.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "analysis/tokenizer.h"

/* Every analyzer drops it, and it ends no word. */
#define INVISIBLE 0xFEFF

#define NAME_MAX_BYTES 12
#define NOT_A_TAG 0

/* Each list is sorted. */
/* clang-format off */
static const char *const html_tags[] = {
	"a", "abbr", "acronym", "address", "area", "article", "aside", "audio", "b", "base", "bdi",
	"bdo", "big", "blockquote", "body", "br", "button", "canvas", "caption", "center", "cite",
	"code", "col", "colgroup", "data", "datalist", "dd", "del", "details", "dfn", "dialog", "div",
	"dl", "dt", "em", "embed", "fieldset", "figcaption", "figure", "font", "footer", "form", "frame",
	"frameset", "h1", "h2", "h3", "h4", "h5", "h6", "head", "header", "hgroup", "hr", "html", "i",
	"iframe", "img", "input", "ins", "kbd", "label", "legend", "li", "link", "main", "map", "mark",
	"menu", "meta", "meter", "nav", "nobr", "noscript", "object", "ol", "optgroup", "option",
	"output", "p", "param", "path", "picture", "pre", "progress", "q", "rp", "rt", "ruby", "s",
	"samp", "script", "section", "select", "slot", "small", "source", "span", "strike", "strong",
	"style", "sub", "summary", "sup", "svg", "table", "tbody", "td", "template", "textarea", "tfoot",
	"th", "thead", "time", "title", "tr", "track", "tt", "u", "ul", "var", "video", "wbr"};

static const char *const bbcode_tags[] = {
	"align", "attach", "attachment", "b", "center", "code", "color", "email", "font", "h1", "h2",
	"h3", "hide", "highlight", "html", "i", "img", "indent", "left", "li", "list", "media", "ol",
	"php", "pre", "quote", "right", "s", "size", "spoiler", "strike", "sub", "sup", "table", "td",
	"th", "tr", "u", "ul", "url", "user", "video", "youtube"};

/* These may stand inside a word, in either language. */
static const char *const styling_tags[] = {"b", "big", "color", "em", "font", "i", "mark", "size",
										   "small", "strong", "u", "wbr"};
/* clang-format on */

/* Places in Markup.closers.  Those of the BBCode tags follow. */
typedef enum Closer
{
	CLOSER_COMMENT,
	CLOSER_DECLARATION,
	CLOSER_SCRIPT,
	CLOSER_STYLE,
	CLOSER_BBCODE
} Closer;

StaticAssertDecl(CLOSER_BBCODE + lengthof(bbcode_tags) <= MARKUP_MAX_CLOSERS,
				 "each BBCode tag needs a place for its closer");

typedef struct Tag
{
	char name[NAME_MAX_BYTES + 1]; /* in lower case */
	bool is_closer;
	uint32 name_end;
} Tag;

/* Past the end of the text there are zeroes. */
static inline char
byte_at(const Markup *markup, uint32 offset)
{
	return offset < markup->length ? markup->text[offset] : '\0';
}

static inline bool
is_one_of(char c, const char *set)
{
	return c != '\0' && strchr(set, c) != NULL;
}

/* "string" is in lower case. */
static bool
has_at(const Markup *markup, uint32 offset, const char *string)
{
	while (*string != '\0' && (char) pg_ascii_tolower(byte_at(markup, offset++)) == *string)
		string++;
	return *string == '\0';
}

/* The first offset from "offset" on where "string" starts, or the length of the text. */
static uint32
search(const Markup *markup, uint32 offset, const char *string)
{
	const char *found;

	while ((found = memchr(markup->text + offset, string[0], markup->length - offset)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		offset = found - markup->text;
		if (has_at(markup, offset, string))
			return offset;
		offset++;
	}
	return markup->length;
}

/* Returns the offset after the next closer, or NOT_A_TAG. */
static uint32
find_closer(Markup *markup, int closer, uint32 offset, const char *string)
{
	if (markup->closers[closer] < offset)
		markup->closers[closer] = search(markup, offset, string);
	if (markup->closers[closer] == markup->length)
		return NOT_A_TAG;
	return markup->closers[closer] + strlen(string);
}

/* The index of a tag's name in a list, or -1. */
static int
find_name(const Tag *tag, const char *const *names, size_t count)
{
	const char *name = tag->name;
	const char *const *found = bsearch(&name, names, count, sizeof(char *), pg_qsort_strcmp);

	return found != NULL ? (int) (found - names) : -1;
}

static Tag
read_name(const Markup *markup, uint32 offset)
{
	Tag tag = {.is_closer = byte_at(markup, offset + 1) == '/'};

	tag.name_end = offset + 1 + tag.is_closer;
	for (int i = 0; i < NAME_MAX_BYTES; i++)
	{
		char c = (char) pg_ascii_tolower(byte_at(markup, tag.name_end));

		if ((c < 'a' || c > 'z') && (c < '0' || c > '9'))
			break;
		tag.name[i] = c;
		tag.name_end++;
	}
	return tag;
}

#define SPACES " \t\n\r\f"

static uint32
skip_spaces(const Markup *markup, uint32 offset)
{
	while (is_one_of(byte_at(markup, offset), SPACES))
		offset++;
	return offset;
}

static uint32
skip_until(const Markup *markup, uint32 offset, const char *stops)
{
	for (; offset < markup->length && !is_one_of(markup->text[offset], stops); offset++)
		CHECK_FOR_INTERRUPTS();
	return offset;
}

/*
 * Returns the offset after the ">".  A "<" outside quotes ends the attempt, so no byte is read by
 * more than three: one outside quotes, and one inside each kind.
 */
static uint32
skip_attributes(const Markup *markup, const Tag *tag)
{
	uint32 offset = tag->name_end;
	bool needs_value = tag->name[1] == '\0'; /* which tells a tag from "a<b and c>d" */

	if (!is_one_of(byte_at(markup, offset), SPACES "/>"))
		return NOT_A_TAG;
	for (;;)
	{
		uint32 name = skip_spaces(markup, offset);

		if (has_at(markup, name, ">") || has_at(markup, name, "/>"))
			return name + 1 + (markup->text[name] == '/');
		offset = skip_until(markup, name, SPACES "\"'<>/=&|(),;");
		if (offset == name)
			return NOT_A_TAG;
		offset = skip_spaces(markup, offset);
		if (byte_at(markup, offset) != '=')
		{
			if (needs_value)
				return NOT_A_TAG;
			continue;
		}
		needs_value = false;
		offset = skip_spaces(markup, offset + 1);
		if (is_one_of(byte_at(markup, offset), "\"'"))
			offset = search(markup, offset + 1, markup->text[offset] == '"' ? "\"" : "'") + 1;
		else
			offset = skip_until(markup, offset, SPACES "\"'<>");
	}
}

/* A script or style that is never closed is taken for a mention of the tag, and hides nothing. */
static uint32
skip_html(Markup *markup, uint32 offset, const Tag *tag)
{
	uint32 end;
	uint32 content_end = NOT_A_TAG;

	if (has_at(markup, offset, "<!--"))
		return find_closer(markup, CLOSER_COMMENT, offset + 2, "-->");
	if (has_at(markup, offset, "<!doctype") || has_at(markup, offset, "<?xml"))
		return find_closer(markup, CLOSER_DECLARATION, offset + 2, ">");
	if (find_name(tag, html_tags, lengthof(html_tags)) < 0)
		return NOT_A_TAG;
	end = skip_attributes(markup, tag);
	if (end == NOT_A_TAG || tag->is_closer)
		return end;
	if (strcmp(tag->name, "script") == 0)
		content_end = find_closer(markup, CLOSER_SCRIPT, end, "</script");
	else if (strcmp(tag->name, "style") == 0)
		content_end = find_closer(markup, CLOSER_STYLE, end, "</style");

	/* The closer is then read as a tag of its own. */
	return content_end != NOT_A_TAG ? content_end - strlen("</") - strlen(tag->name) : end;
}

/* Returns the offset after the "]". */
static uint32
skip_bbcode_arguments(const Markup *markup, const Tag *tag, bool is_known)
{
	uint32 end = tag->name_end;

	if (is_known && !tag->is_closer && is_one_of(byte_at(markup, end), "= "))
		end = skip_until(markup, end, "[]\n");
	return byte_at(markup, end) == ']' ? end + 1 : NOT_A_TAG;
}

/* An opening tag counts only if it is closed later, which tells "[i]" from "x[i]". */
static uint32
skip_bbcode(Markup *markup, const Tag *tag)
{
	int index = find_name(tag, bbcode_tags, lengthof(bbcode_tags));
	uint32 end = skip_bbcode_arguments(markup, tag, index >= 0);
	char string[NAME_MAX_BYTES + sizeof("[/]")];
	uint32 closer_end;

	if (end == NOT_A_TAG)
		return NOT_A_TAG;
	if (index < 0)
		return strcmp(tag->name, "hr") == 0 || strcmp(tag->name, "br") == 0 ? end : NOT_A_TAG;
	if (tag->is_closer)
		return end;
	snprintf(string, sizeof(string), "[/%s]", tag->name);
	closer_end = find_closer(markup, CLOSER_BBCODE + index, end, string);
	if (closer_end == NOT_A_TAG || tag->name[1] != '\0')
		return closer_end != NOT_A_TAG ? end : NOT_A_TAG;

	/* Tags of one letter take no argument and do not nest, so a closer belongs to the nearest. */
	snprintf(string, sizeof(string), "[%s]", tag->name);
	return end == tag->name_end + 1 && search(markup, end, string) >= closer_end ? end : NOT_A_TAG;
}

UChar32
markup_read(Markup *markup, uint32 *offset)
{
	char bracket = markup->text[*offset];
	Tag tag;
	uint32 end;

	if (bracket == '&')
		return entity_read(markup->text, offset, markup->length);
	tag = read_name(markup, *offset);
	end = bracket == '<' ? skip_html(markup, *offset, &tag) : skip_bbcode(markup, &tag);
	if (end == NOT_A_TAG)
	{
		++*offset;
		return bracket;
	}
	*offset = end;
	if (find_name(&tag, styling_tags, lengthof(styling_tags)) < 0)
		return ' ';

	/* Styled texts that follow each other directly are separate words. */
	if (tag.is_closer && byte_at(markup, end) == bracket && byte_at(markup, end + 1) != '/')
		return ' ';
	return INVISIBLE;
}

uint32
analyzer_skip_tag(const Analyzer *analyzer, Markup *markup, uint32 offset)
{
	uint8 byte = markup->text[offset];
	uint32 end = offset;

	if (byte == '&' || !byte_starts_markup(&analyzer->ascii, byte))
		return offset;
	return markup_read(markup, &end) == byte ? offset : end;
}

/* Straight after a name or a call, a tag of one letter is more likely a subscript. */
uint32
analyzer_skip_opener(const Analyzer *analyzer, const Markup *markup, uint32 offset)
{
	unsigned char before = offset > 0 ? markup->text[offset - 1] : ' ';
	Tag tag;

	if (markup->text[offset] != '[' || (analyzer->options & OPTION_BBCODE) == 0)
		return offset;
	tag = read_name(markup, offset);
	if (find_name(&tag, bbcode_tags, lengthof(bbcode_tags)) < 0 ||
		(tag.name[1] == '\0' && (before == ')' || (before < 0x80 && isalnum(before)))))
		return offset;
	return Max(skip_bbcode_arguments(markup, &tag, true), offset);
}
