/*
 * layout.c
 *		Works out what table a CSV file holds: its delimiter, its header and its columns' types.
 *
 * Nothing is guessed in silence. A row that is left out is reported, and a file that can be read
 * in two ways is refused with the option that settles it.
 */
#include "postgres_fe.h"

#include <time.h>

#include "common/logging.h"
#include "datatype/timestamp.h"

#include "client/layout.h"
#include "client/progress.h"

#define DELIMITERS ",;\t|"
#define SAMPLE_ROWS 1000
#define EXCEL_HINT "sep="

/* How the first rows look under one delimiter */
typedef struct Shape
{
	int width;        /* the commonest number of fields */
	double agreement; /* the share of rows that have it */
	int nfilled;      /* the most that a row fills */
} Shape;

/* Only what prints back the same is a number: 007 and +7 are names. */
static bool
parse_integer(const char *text, int64 *value)
{
	char printed[32];

	*value = strtoll(text, NULL, 10);
	snprintf(printed, sizeof(printed), INT64_FORMAT, *value);
	return strcmp(printed, text) == 0;
}

/* Only 2024-01-31 is a date: 01/02/2024 has two readings, and stays text. */
static bool
parse_date(const char *text, int64 *days)
{
	struct tm date = {0};
	char printed[32];

	if (strlen(text) != strlen("YYYY-MM-DD") || !strptime(text, "%F", &date))
		return false;
	*days = timegm(&date) / SECS_PER_DAY - (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE);
	return strftime(printed, sizeof(printed), "%F", &date) > 0 && strcmp(printed, text) == 0;
}

ColumnType
field_type(Field field, int64 *value)
{
	char text[sizeof("-9223372036854775808")];

	field = field_trim(field);
	if (field.size == 0)
		return TYPE_UNKNOWN;
	if (field.size >= sizeof(text))
		return TYPE_TEXT;
	memcpy(text, field.text, field.size);
	text[field.size] = '\0';
	if (parse_integer(text, value))
		return TYPE_BIGINT;
	return parse_date(text, value) ? TYPE_DATE : TYPE_TEXT;
}

static Shape
measure_shape(CsvReader reader, Row *row)
{
	int rows_of_width[MAX_COLUMNS + 1] = {0};
	Shape shape = {0};
	int nrows = 0;

	for (; nrows < SAMPLE_ROWS && csv_next(&reader, row); nrows++)
	{
		if (row->fault)
			continue;
		if (++rows_of_width[row->nfields] >= rows_of_width[shape.width])
			shape.width = row->nfields;
		shape.nfilled = Max(shape.nfilled, row->nfilled);
	}
	shape.agreement = (double) rows_of_width[shape.width] / Max(nrows, 1);
	return shape;
}

/* The delimiter under which most rows have the same number of fields, two or more. */
static char
detect_delimiter(CsvReader reader, Row *row)
{
	double best_agreement = 0;
	char best = ',';
	char rival = '\0';

	for (const char *delimiter = DELIMITERS; *delimiter; delimiter++)
	{
		Shape shape;

		reader.delimiter = *delimiter;
		shape = measure_shape(reader, row);
		if (shape.width < 2 || shape.agreement < best_agreement)
			continue;
		rival = shape.agreement == best_agreement ? best : '\0';
		best = *delimiter;
		best_agreement = shape.agreement;
	}
	if (rival)
		fatal_with_hint("Say which with --delimiter.",
						"%s: the fields could be separated by \"%c\" or by \"%c\"",
						reader.input->name, rival, best);
	return best;
}

/* Excel takes a first line such as "sep=;" to name the delimiter. */
static char
read_excel_hint(CsvReader *reader)
{
	const char *line = reader->next;
	const char *line_end = find_line_end(line, reader->input->end);
	size_t size = strlen(EXCEL_HINT);

	if (line_end - line != size + 1 || memcmp(line, EXCEL_HINT, size) != 0)
		return '\0';
	reader->next = skip_line_end(line_end, reader->input->end);
	return line[size];
}

static CsvReader
open_reader(const Input *input, const Options *options, Row *row)
{
	CsvReader reader = {.input = input, .next = input->start, .skip_spaces = true};
	char stated = read_excel_hint(&reader);

	if (options->delimiter)
		stated = options->delimiter;
	reader.delimiter = stated ? stated : ',';
	for (int skipped = 0; skipped < options->skip && csv_read(&reader, row);)
		skipped++;
	if (!stated)
		reader.delimiter = detect_delimiter(reader, row);
	return reader;
}

/*
 * Reads the header, passing over titles and comments. A lone cell is a title if a spreadsheet
 * padded it to the table's width or a blank row follows; otherwise it could head a single column.
 */
static void
read_header(CsvReader *reader, Row *row)
{
	Shape shape = measure_shape(*reader, row);
	const char *doubtful = NULL;

	while (csv_next(reader, row))
	{
		bool is_comment = *row->start == '#' && row->nfields < shape.width;
		bool is_title = row->nfilled == 1 && shape.width > 1 && shape.nfilled > 1;

		if (!is_comment && !is_title)
		{
			if (doubtful && !row->follows_gap)
				fatal_with_hint("For a title, pass --skip. For a single column, pass a --delimiter "
								"that is not in the text.",
								"%s: this could be a title, or the header of a single column",
								input_place(reader->input, doubtful));
			csv_check(reader, row);
			return;
		}
		doubtful = !is_comment && row->nfields == 1 ? row->start : NULL;
		pg_log_warning("%s: skipping a title above the header",
					   input_place(reader->input, row->start));
	}
	pg_fatal("%s: there is no header, and no data", reader->input->name);
}

/* Names are folded to lower case, as SQL folds those that users type. */
static void
name_columns(Layout *layout, const Row *header, const Input *input)
{
	StringInfoData buffer;

	initStringInfo(&buffer);
	layout->ncolumns = header->nfilled;
	for (int i = 0; i < layout->ncolumns; i++)
	{
		Field field = field_trim(field_value(header->fields[i], &buffer));
		char *name = pnstrdup(field.text, field.size);
		int64 value;
		ColumnType type = field_type(field, &value);

		if (type == TYPE_BIGINT || type == TYPE_DATE)
			fatal_with_hint("Name the columns with --columns; if this is the header, add --skip=1.",
							"%s: \"%s\" looks like data, not like a column's name",
							input_place(input, header->start), name);
		for (char *letter = name; *letter; letter++)
			*letter = (char) pg_ascii_tolower(*letter);
		layout->columns[i] = (Column){.name = name, .field = i, .ascending = true};
	}
	pfree(buffer.data);
}

static void
name_columns_from_option(Layout *layout, const char *names, Row *row)
{
	Input input = {.name = "--columns", .start = names, .end = names + strlen(names)};
	CsvReader reader = {.input = &input, .next = names, .delimiter = ','};

	if (!csv_next(&reader, row))
		pg_fatal("--columns names no column");
	csv_check(&reader, row);
	name_columns(layout, row, &input);
}

/* Spaces at the start of a field are text, unless the first row has them after every delimiter. */
static bool
has_spaced_delimiters(const Row *row)
{
	for (int i = 1; i < row->nfilled; i++)
		if (row->fields[i].text[row->fields[i].quoted ? -2 : -1] != ' ')
			return false;
	return row->nfilled > 1;
}

static void
widen_column(Column *column, const Row *row, const Input *input)
{
	Field field = row->fields[column->field];
	int64 value = 0;
	ColumnType type = field_type(field, &value);

	if (type != TYPE_BIGINT || (column->type == TYPE_BIGINT && value <= column->last))
		column->ascending = false;
	column->last = value;
	if (type == TYPE_UNKNOWN || type == column->type)
		return;
	if (column->type != TYPE_UNKNOWN)
	{
		pg_log_warning("%s: column \"%s\" is loaded as text, since this value is not %s",
					   input_place(input, row->start), column->name,
					   column->type == TYPE_DATE ? "a date" : "an integer");
		type = TYPE_TEXT;
	}
	column->type = type;
}

static void
scan_rows(Layout *layout, Row *row)
{
	CsvReader reader = layout->data;

	while (csv_next(&reader, row))
	{
		csv_check(&reader, row);
		if (row->nfields < layout->ncolumns || row->nfilled > layout->ncolumns)
			fatal_with_hint("A field that holds the delimiter or a line break must be in quotes. "
							"--delimiter, --skip and --columns correct a misread header.",
							"%s: expected %d fields separated by \"%c\", found %d",
							input_place(reader.input, row->start), layout->ncolumns,
							reader.delimiter, row->nfields);
		for (int i = 0; i < layout->ncolumns; i++)
			if (layout->columns[i].type != TYPE_TEXT)
				widen_column(&layout->columns[i], row, reader.input);
	}
}

/* R and pandas write their row names under no name. Any other nameless column must be empty. */
static void
settle_nameless_columns(Layout *layout)
{
	int kept = 0;

	for (int i = 0; i < layout->ncolumns; i++)
	{
		Column column = layout->columns[i];

		if (column.name[0] == '\0')
		{
			if (column.type == TYPE_UNKNOWN)
				continue;
			if (i > 0)
				fatal_with_hint("If the header is further down, pass --skip; or name the columns "
								"with --columns and --skip.",
								"%s: column %d has values but no name", layout->data.input->name,
								i + 1);
			column.name = "row_name";
		}
		layout->columns[kept++] = column;
	}
	layout->ncolumns = kept;
}

void
find_layout(Layout *layout, const Input *input, const Options *options)
{
	Row *row = pg_malloc(sizeof(Row));

	layout->data = open_reader(input, options, row);
	if (options->column_names)
	{
		CsvReader first = layout->data;

		name_columns_from_option(layout, options->column_names, row);
		layout->data.skip_spaces = csv_next(&first, row) && has_spaced_delimiters(row);
	}
	else
	{
		read_header(&layout->data, row);
		name_columns(layout, row, input);
		layout->data.skip_spaces = has_spaced_delimiters(row);
	}
	scan_rows(layout, row);
	settle_nameless_columns(layout);
	pg_free(row);
}
