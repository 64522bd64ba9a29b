/*
 * highlight_mark.c
 *		Writes a passage with tags around what matched.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "analysis/markup.h"
#include "compat.h"
#include "query/highlight.h"

typedef struct Writer
{
	const MatchedText *matched;
	const MarkStyle *style;
	Markup markup;
	uint32 offset; /* of the first byte not yet written */
	StringInfoData out;
} Writer;

/* In every server encoding, a byte below 128 is an ASCII character. */
static const char *const escapes[256] = {
	['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};

static void
write_as_is(Writer *writer, const text *string)
{
	appendBinaryStringInfoNT(&writer->out, VARDATA_ANY(string), VARSIZE_ANY_EXHDR(string));
}

static void
write_text(Writer *writer, uint32 end)
{
	const char *string = writer->matched->string;

	while (writer->offset < end)
	{
		uint32 stop = writer->style->escape ? writer->offset : end;

		CHECK_FOR_INTERRUPTS();
		while (stop < end && escapes[(uint8) string[stop]] == NULL)
			stop++;
		appendBinaryStringInfoNT(&writer->out, string + writer->offset,
								 (int) (stop - writer->offset));
		if (stop < end)
			appendStringInfoString(&writer->out, escapes[(uint8) string[stop++]]);
		writer->offset = stop;
	}
}

static void
write_mark(Writer *writer, uint32 start, uint32 end)
{
	if (start >= end)
		return;
	write_text(writer, start);
	write_as_is(writer, writer->style->start_tag);
	write_text(writer, end);
	write_as_is(writer, writer->style->end_tag);
}

/* A mark stops at each tag of the text's own markup, so that the two nest. */
static void
write_marks(Writer *writer, uint32 start, uint32 end)
{
	for (uint32 offset = start; offset < end;)
	{
		uint32 tag_end =
			analyzer_skip_tag(writer->matched->query->analyzer, &writer->markup, offset);

		CHECK_FOR_INTERRUPTS();
		if (tag_end > offset)
		{
			write_mark(writer, start, offset);
			start = tag_end;
		}
		offset = Max(tag_end, offset + 1);
	}
	write_mark(writer, start, end);
}

text *
mark_passage(const MatchedText *matched, Passage passage, const MarkStyle *style)
{
	Writer writer = {matched, style, {matched->string, matched->length}, passage.start};
	size_t next = 0;

	initStringInfo(&writer.out);
	appendStringInfoSpaces(&writer.out, VARHDRSZ);
	if (passage.start > 0)
		write_as_is(&writer, style->ellipsis);
	while (next < matched->count && matched->occurrences[next].bytes.start < passage.end)
	{
		Passage mark = matched->occurrences[next++].bytes;

		/* Those that overlap or touch share one mark. */
		for (; next < matched->count && matched->occurrences[next].bytes.start <= mark.end; next++)
			mark.end = Max(mark.end, matched->occurrences[next].bytes.end);
		write_marks(&writer, Max(mark.start, passage.start), Min(mark.end, passage.end));
	}
	write_text(&writer, passage.end);
	if (passage.end < matched->length)
		write_as_is(&writer, style->ellipsis);
	SET_VARSIZE(writer.out.data, writer.out.len);
	return (text *) writer.out.data;
}
