/*
 * parse.c
 *		Reading posting strings, and the lines of the Hadoop jobs.
 *
 * All the delimiters are ASCII, which no server encoding uses inside another character.
 */
#include "postgres.h"

#include "common/int.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "compat.h"
#include "postings/format.h"

#define MAX_SHOWN_BYTES 80

static void malformed(const char *what, const char *start, const char *end, const char *detail)
	__attribute__((noreturn));

static void
malformed(const char *what, const char *start, const char *end, const char *detail)
{
	int shown = pg_mbcliplen(start, (int) (end - start), MAX_SHOWN_BYTES);

	ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
					errmsg("malformed %s: \"%.*s%s\"", what, shown, start,
						   start + shown < end ? "..." : ""),
					errdetail_internal("%s", detail)));
}

static const char *
find_tab(const char *start, const char *end)
{
	const char *tab = memchr(start, '\t', end - start);

	return tab != NULL ? tab : end;
}

/* Where the digits that end at "end" start. */
static const char *
skip_digits_back(const char *start, const char *end)
{
	while (end > start && end[-1] >= '0' && end[-1] <= '9')
		end--;
	return end;
}

static int64
parse_count(const char *digits, const char *end)
{
	int64 count = 0;

	for (const char *digit = digits; digit < end; digit++)
	{
		if (pg_mul_s64_overflow(count, 10, &count) ||
			pg_add_s64_overflow(count, *digit - '0', &count))
			ereport(ERROR, (errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
							errmsg("count %.*s is out of range for type bigint",
								   (int) Min(end - digits, MAX_SHOWN_BYTES), digits)));
	}
	return count;
}

/* The end of the quoted name at "start", or NULL if it has none. */
static const char *
skip_quoted(const char *start, const char *end)
{
	for (const char *next = start + 1; next < end; next++)
	{
		if (*next == '"' && (++next == end || *next != '"'))
			return next;
	}
	return NULL;
}

static text *
unquote(const char *start, const char *end)
{
	text *name = palloc(VARHDRSZ + (end - start));
	char *out = VARDATA(name);

	for (const char *next = start + 1; next < end - 1; next += *next == '"' ? 2 : 1)
		*out++ = *next;
	SET_VARSIZE(name, out - (char *) name);
	return name;
}

bool
parse_item(ItemParser *parser, text **name, int64 *count)
{
	const char *start = parser->next;
	const char *quoted_end = start;
	const char *end;
	const char *digits;

	if (start == parser->end)
		return false;
	if (*start == '"' && (quoted_end = skip_quoted(start, parser->end)) == NULL)
		malformed("posting", start, parser->end, "The quoted name has no closing quote.");
	end = find_tab(quoted_end, parser->end);
	digits = skip_digits_back(quoted_end, end);
	if (digits == end || digits - quoted_end < 3 || memcmp(digits - 3, "-->", 3) != 0 ||
		digits - 3 == start || (quoted_end > start && digits - 3 != quoted_end))
		malformed("posting", start, end, "Expected a name, \"-->\" and a count.");

	*name = quoted_end > start ? unquote(start, quoted_end)
							   : cstring_to_text_with_len(start, (int) (digits - 3 - start));
	*count = parse_count(digits, end);
	parser->next = end < parser->end ? end + 1 : end;
	return true;
}

static const char *
line_end(const text *line)
{
	const char *start = VARDATA_ANY(line);
	const char *end = start + VARSIZE_ANY_EXHDR(line);

	while (end > start && (end[-1] == '\n' || end[-1] == '\r'))
		end--;
	return end;
}

text *
parse_postings_line(const text *line, ItemParser *items)
{
	const char *start = VARDATA_ANY(line);
	const char *end = line_end(line);
	const char *tab = find_tab(start, end);

	if (start == end)
		return NULL;
	if (tab == start || end - tab < 2)
		malformed("line of postings", start, end, "Expected a word, a tab and postings.");
	*items = (ItemParser){tab + 1, end};
	return cstring_to_text_with_len(start, (int) (tab - start));
}

/* The opening quote of a quoted name that ends the key after "--", or NULL. */
static const char *
find_quoted_name(const char *start, const char *end)
{
	if (end[-1] != '"')
		return NULL;
	for (ptrdiff_t i = end - start - 2; i >= 2; i--)
	{
		if (start[i] != '"')
			continue;
		if (start[i - 1] != '"')
			return start[i - 1] == '-' && start[i - 2] == '-' ? start + i : NULL;
		i--;
	}
	return NULL;
}

/* What follows the last "--", or NULL. */
static const char *
find_plain_name(const char *start, const char *end)
{
	for (const char *name = end; name - start >= 2; name--)
	{
		if (name[-1] == '-' && name[-2] == '-')
			return name;
	}
	return NULL;
}

text *
parse_counts_line(const text *line, text **name, int64 *count)
{
	const char *start = VARDATA_ANY(line);
	const char *end = line_end(line);
	const char *digits = skip_digits_back(start, end);
	const char *quoted = NULL;
	const char *name_start = NULL;

	if (start == end)
		return NULL;
	if (digits < end && digits - start >= 2 && digits[-1] == '\t')
	{
		quoted = find_quoted_name(start, digits - 1);
		name_start = quoted != NULL ? quoted : find_plain_name(start, digits - 1);
	}
	if (name_start == NULL || name_start - 2 == start || name_start == digits - 1 ||
		find_tab(start, end) < (quoted != NULL ? quoted : digits - 1))
		malformed("line of counts", start, end,
				  "Expected a word, \"--\", a name, a tab and a count.");

	*name = quoted != NULL ? unquote(quoted, digits - 1)
						   : cstring_to_text_with_len(name_start, (int) (digits - 1 - name_start));
	*count = parse_count(digits, end);
	return cstring_to_text_with_len(start, (int) (name_start - 2 - start));
}
