/*
 * load.c
 *		invidx load: a new table from text files or from a CSV file.
 */
#include "postgres_fe.h"

#include "common/logging.h"
#include "mb/pg_wchar.h"

#include "client/copy.h"
#include "client/layout.h"
#include "client/progress.h"
#include "client/session.h"

static const char *const type_names[] = {
	[TYPE_UNKNOWN] = "text", [TYPE_BIGINT] = "bigint", [TYPE_DATE] = "date", [TYPE_TEXT] = "text"};

static void
begin_table(const char *table, const char *columns)
{
	session_run("CREATE TABLE %s (%s)", table, columns);
	copy_begin(table);
}

/* A key is quicker to build afterwards than to keep up row by row. */
static void
finish_table(const char *table, const char *columns, const char *key, int64 rows)
{
	copy_end();
	if (key)
		session_run("ALTER TABLE %s ADD PRIMARY KEY (%s)", table, key);
	progress_clear();
	pg_log_info("loaded " INT64_FORMAT " rows into %s (%s)", rows, table, columns);
}

static void
copy_whole_file(const Input *input, const char *name, int64 *rows)
{
	if (input->end - input->start > MAX_TEXT_SIZE)
		fatal_with_hint("Pass --lines.", "%s: over 1 GB is too much for one row", input->name);
	copy_row(2);
	copy_text(name, strlen(name));
	copy_text(input->start, input->end - input->start);
	(*rows)++;
}

static void
copy_lines(const Input *input, const char *name, int64 *rows, bool show_progress)
{
	const char *line = input->start;

	for (int64 number = 1; line < input->end; number++)
	{
		const char *line_end = find_line_end(line, input->end);

		copy_row(4);
		copy_int64(++*rows);
		copy_text(name, strlen(name));
		copy_int64(number);
		copy_text(line, line_end - line);
		line = skip_line_end(line_end, input->end);
		if (show_progress)
			progress_show(line - input->start, input->end - input->start, "bytes");
	}
}

/* A file's path inside the folder that was given, or the base name of a file that was. */
static const char *
document_name(const char *path, const char *given)
{
	const char *name = path + strlen(given);
	int size;

	if (*name == '\0')
		name = strrchr(path, '/') ? strrchr(path, '/') : path;
	name += strspn(name, "/");
	size = (int) strlen(name);
	if (pg_encoding_verifymbstr(PG_UTF8, name, size) != size)
		fatal_with_hint("Rename the file.", "%s: the name is not UTF-8", path);
	return name;
}

static void
load_text(const char *table, const char *path, const Options *options)
{
	const char *columns =
		options->by_line ? "id bigint, file text, line bigint, body text" : "file text, body text";
	FileList files = {0};
	int64 rows = 0;

	if (options->delimiter || options->skip || options->column_names)
		pg_fatal("--delimiter, --skip and --columns apply only to a CSV file");
	if (is_folder(path))
		list_files(&files, path, "*");
	else
		add_file(&files, path);
	if (files.count == 0)
		pg_fatal("there are no files under \"%s\"", path);

	begin_table(table, columns);
	for (int i = 0; i < files.count; i++)
	{
		const char *name = document_name(files.paths[i], path);
		Input input;

		input_open(&input, files.paths[i], options->encoding);
		if (options->by_line)
			copy_lines(&input, name, &rows, files.count == 1);
		else
			copy_whole_file(&input, name, &rows);
		input_close(&input);
		progress_show(i + 1, files.count, "files");
	}
	finish_table(table, columns, options->by_line ? "id" : "file", rows);
}

/* As in COPY, an empty field is NULL unless it is quoted text. */
static void
copy_field(Field field, ColumnType type, StringInfo buffer)
{
	int64 value;

	if (type == TYPE_BIGINT || type == TYPE_DATE)
	{
		if (field_type(field, &value) == TYPE_UNKNOWN)
			copy_null();
		else if (type == TYPE_DATE)
			copy_int32((int32) value);
		else
			copy_int64(value);
	}
	else if (field.size == 0 && !field.quoted)
		copy_null();
	else
	{
		field = field_value(field, buffer);
		copy_text(field.text, field.size);
	}
}

static int64
copy_csv_rows(const Layout *layout, bool add_id)
{
	CsvReader reader = layout->data;
	const Input *input = reader.input;
	Row *row = pg_malloc(sizeof(Row));
	StringInfoData buffer;
	int64 rows = 0;

	initStringInfo(&buffer);
	while (csv_next(&reader, row))
	{
		rows++;
		copy_row(layout->ncolumns + add_id);
		if (add_id)
			copy_int64(rows);
		for (int i = 0; i < layout->ncolumns; i++)
			copy_field(row->fields[layout->columns[i].field], layout->columns[i].type, &buffer);
		progress_show(reader.next - input->start, input->end - input->start, "bytes");
	}
	pfree(buffer.data);
	pg_free(row);
	return rows;
}

/* Rows are numbered in a column named id, unless the file has one. */
static void
load_csv(const char *table, const char *path, const Options *options)
{
	Layout *layout = pg_malloc(sizeof(Layout));
	const Column *id = NULL;
	StringInfoData columns;
	Input input;

	input_open(&input, path, options->encoding);
	find_layout(layout, &input, options);
	for (int i = 0; i < layout->ncolumns; i++)
		if (strcmp(layout->columns[i].name, "id") == 0)
			id = &layout->columns[i];

	initStringInfo(&columns);
	if (!id)
		appendStringInfoString(&columns, "\"id\" bigint");
	for (int i = 0; i < layout->ncolumns; i++)
		appendStringInfo(&columns, "%s%s %s", columns.len > 0 ? ", " : "",
						 quote_name(layout->columns[i].name), type_names[layout->columns[i].type]);

	begin_table(table, columns.data);
	finish_table(table, columns.data, !id || id->ascending ? "id" : NULL,
				 copy_csv_rows(layout, !id));
	pfree(columns.data);
	pg_free(layout);
	input_close(&input);
}

void
run_load(const Options *options)
{
	const char *table = quote_table(options->table);
	const char *path = options->operands[0];

	if (options->by_line || is_folder(path))
		load_text(table, path, options);
	else
		load_csv(table, path, options);
}
