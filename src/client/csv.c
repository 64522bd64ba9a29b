/*
 * csv.c
 *		Cuts CSV text into rows and fields.
 *
 * A quote is special only at the start of a field, as in spreadsheets, so 5" disks need none.
 */
#include "postgres_fe.h"

#include "common/logging.h"

#include "client/csv.h"
#include "client/progress.h"

static inline bool
at_field_end(const CsvReader *reader, const char *place)
{
	return place == reader->input->end || *place == reader->delimiter || *place == '\n' ||
		   *place == '\r';
}

static const char *
skip_spaces(const CsvReader *reader, const char *place)
{
	while (!at_field_end(reader, place) && *place == ' ')
		place++;
	return place;
}

/* Returns the place after the closing quote. */
static const char *
read_quoted(const char *place, const char *end, Field *field, const char **fault)
{
	*field = (Field){.text = ++place, .quoted = true};
	while ((place = memchr(place, '"', end - place)) != NULL)
	{
		if (place + 1 == end || place[1] != '"')
		{
			field->size = place - field->text;
			return place + 1;
		}
		field->has_doubled_quotes = true;
		place += 2;
	}
	*fault = "a quote is never closed";
	return end;
}

/* Returns the end of the field. */
static const char *
read_field(const CsvReader *reader, const char *place, Field *field, const char **fault)
{
	const char *end = reader->input->end;

	if (reader->skip_spaces)
		place = skip_spaces(reader, place);
	if (place < end && *place == '"')
	{
		place = skip_spaces(reader, read_quoted(place, end, field, fault));
		if (at_field_end(reader, place))
			return place;
		*fault = "text follows a closing quote";
	}
	*field = (Field){.text = place};
	while (!at_field_end(reader, place))
		place++;
	field->size = place - field->text;
	return place;
}

bool
csv_read(CsvReader *reader, Row *row)
{
	const char *end = reader->input->end;
	const char *place = reader->next;

	if (place == end)
		return false;
	row->start = place;
	row->fault = NULL;
	row->nfields = 0;
	row->nfilled = 0;
	for (;;)
	{
		Field field;

		place = read_field(reader, place, &field, &row->fault);
		if (row->nfields < MAX_COLUMNS)
			row->fields[row->nfields++] = field;
		else if (field.size > 0)
			row->fault = "the row has more fields than a table can have columns";
		if (field_trim(field).size > 0)
			row->nfilled = row->nfields;
		if (place == end || *place != reader->delimiter)
			break;
		place++;
	}
	reader->next = skip_line_end(place, end);
	return true;
}

bool
csv_next(CsvReader *reader, Row *row)
{
	for (row->follows_gap = false; csv_read(reader, row); row->follows_gap = true)
		if (row->nfilled > 0 || row->fault)
			return true;
	return false;
}

void
csv_check(const CsvReader *reader, const Row *row)
{
	if (row->fault)
		fatal_with_hint("In CSV, a field that starts with a quote ends with one, and quotes inside "
						"it are doubled. For plain text, pass --lines.",
						"%s: %s", input_place(reader->input, row->start), row->fault);
}

Field
field_trim(Field field)
{
	while (field.size > 0 && isspace((unsigned char) field.text[field.size - 1]))
		field.size--;
	while (field.size > 0 && isspace((unsigned char) *field.text))
	{
		field.text++;
		field.size--;
	}
	return field;
}

Field
field_value(Field field, StringInfo buffer)
{
	const char *end = field.text + field.size;
	const char *place = field.text;
	const char *quote;

	if (!field.has_doubled_quotes)
		return field;
	resetStringInfo(buffer);
	for (; (quote = memchr(place, '"', end - place)) != NULL; place = quote + 2)
		appendBinaryStringInfo(buffer, place, (int) (quote + 1 - place));
	appendBinaryStringInfo(buffer, place, (int) (end - place));
	return (Field){.text = buffer->data, .size = buffer->len, .quoted = true};
}
