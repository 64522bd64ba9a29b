/*
 * import.c
 *		invidx import: a new table of (word, doc, count) from Hadoop's part files.
 *
 * The server parses the lines. The client only has to find where each one ends, since a quoted
 * document name may hold line breaks.
 */
#include "postgres_fe.h"

#include "catalog/pg_type_d.h"
#include "common/logging.h"
#include "lib/stringinfo.h"
#include "port/pg_bswap.h"

#include "client/copy.h"
#include "client/input.h"
#include "client/progress.h"
#include "client/session.h"

#define BATCH_SIZE (1024 * 1024)
#define BATCH_LINES 65536

/* The SQLSTATE class of bad data */
#define DATA_EXCEPTION "22"

/* Lines of one file on their way to the server, as a text[] in its binary form */
typedef struct Batch
{
	const char *table;
	const char *schema;
	const char *format;
	const Input *input;
	StringInfoData array;
	const char **starts; /* of the lines, in the input */
	int nlines;
	int64 rows;
} Batch;

typedef struct ArrayHeader
{
	uint32 ndimensions;
	uint32 has_nulls;
	uint32 element_type;
	uint32 length;
	uint32 lower_bound;
} ArrayHeader;

/* Runs "command" on the parsed rows of the batch's first lines. */
static PGresult *
parse_lines(const Batch *batch, const char *command, int nlines)
{
	char *sql = psprintf("%s FROM pg_catalog.unnest(($1::pg_catalog.text[])[:%d]) line, "
						 "%s.invidx_parse(line, $2::pg_catalog.text) parsed",
						 command, nlines, batch->schema);
	const char *values[] = {batch->array.data, batch->format};
	int sizes[] = {batch->array.len, 0};
	int is_binary[] = {true, false};
	PGresult *result = PQexecParams(session_connection(), sql, lengthof(values), NULL, values,
									sizes, is_binary, 0);

	pfree(sql);
	return result;
}

static bool
is_bad_data(const PGresult *result)
{
	const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	return state && strncmp(state, DATA_EXCEPTION, strlen(DATA_EXCEPTION)) == 0;
}

/* Whether the batch's first lines are refused.  The import's transaction must have ended. */
static bool
has_bad_line(const Batch *batch, int nlines)
{
	PGresult *result = parse_lines(batch, "SELECT pg_catalog.count(*)", nlines);
	bool is_bad = is_bad_data(result);

	PQclear(result);
	return is_bad;
}

/* The server does not say which line it refused, so this finds it by bisection. */
static const char *
find_bad_line(const Batch *batch)
{
	int good = 0;
	int bad = batch->nlines;

	session_run("ROLLBACK");

	/* An array that cannot be converted to the server's encoding is refused whole. */
	if (has_bad_line(batch, 0))
		return batch->input->name;
	while (bad - good > 1)
	{
		int middle = good + (bad - good) / 2;

		if (has_bad_line(batch, middle))
			bad = middle;
		else
			good = middle;
	}
	return input_place(batch->input, batch->starts[good]);
}

static void
send_batch(Batch *batch)
{
	ArrayHeader header = {pg_hton32(1), 0, pg_hton32(TEXTOID), pg_hton32(batch->nlines),
						  pg_hton32(1)};
	char *insert;
	PGresult *result;

	if (batch->nlines == 0)
		return;
	memcpy(batch->array.data, &header, sizeof(header));
	insert = psprintf("INSERT INTO %s SELECT parsed.*", batch->table);
	result = parse_lines(batch, insert, batch->nlines);
	pfree(insert);
	if (is_bad_data(result))
		session_fail(result, find_bad_line(batch));
	session_check(result);
	batch->rows += strtoll(PQcmdTuples(result), NULL, 10);
	PQclear(result);
	resetStringInfo(&batch->array);
	batch->nlines = 0;
}

static void
add_line(Batch *batch, const char *line, int size)
{
	uint32 size_bytes = pg_hton32(size);

	if (batch->nlines == 0)
		appendStringInfoSpaces(&batch->array, sizeof(ArrayHeader));
	batch->starts[batch->nlines++] = line;
	appendBinaryStringInfo(&batch->array, (const char *) &size_bytes, sizeof(size_bytes));
	appendBinaryStringInfo(&batch->array, line, size);
	if (batch->array.len >= BATCH_SIZE || batch->nlines == BATCH_LINES)
		send_batch(batch);
}

/* Returns the place after the quote that closes a name, or NULL. */
static const char *
skip_quoted_name(const char *place, const char *end)
{
	do
	{
		place = memchr(place + 1, '"', end - place - 1);
		if (!place)
			return NULL;
	} while (++place < end && *place == '"');
	return place;
}

/*
 * A quoted name stands between a tab and "-->" in the postings format, and between "--" and a tab
 * in the counts format. Before the first tab, a quote that closes no such name is part of a word.
 */
static const char *
find_record_end(const char *line, const char *end)
{
	const char *place = line;

	for (; place < end && *place != '\n' && *place != '\r'; place++)
	{
		const char *after;

		if (*place != '"' || place == line)
			continue;
		if (place[-1] != '\t' && (place - line < 3 || memcmp(place - 2, "--", 2) != 0))
			continue;
		after = skip_quoted_name(place, end);
		if (after && after < end && *after == (place[-1] == '\t' ? '-' : '\t'))
			place = after - 1;
	}
	return place;
}

/* A line of counts ends with a tab and a number; one of postings has "-->" before its last. */
static const char *
detect_format(const char *line, const char *line_end)
{
	const char *digits = line_end;

	while (digits > line && isdigit((unsigned char) digits[-1]))
		digits--;
	return digits < line_end && digits > line && digits[-1] == '\t' ? "counts" : "postings";
}

static void
import_file(Batch *batch, const char *path, const char *encoding)
{
	const char *line_end;
	Input input;

	input_open(&input, path, encoding);
	batch->input = &input;
	for (const char *line = input.start; line < input.end;
		 line = skip_line_end(line_end, input.end))
	{
		const char *text_end = line_end = find_record_end(line, input.end);

		/* A line of either format ends with a count, so what follows that is padding. */
		while (text_end > line && (text_end[-1] == ' ' || text_end[-1] == '\t'))
			text_end--;
		if (text_end == line)
			continue;
		if (text_end - line > MAX_TEXT_SIZE)
			pg_fatal("%s: the line is over 1 GB long", input_place(&input, line));
		if (!batch->format)
			batch->format = detect_format(line, text_end);
		add_line(batch, line, (int) (text_end - line));
		progress_show(line_end - input.start, input.end - input.start, "bytes");
	}
	send_batch(batch);
	batch->input = NULL;
	input_close(&input);
}

static void
list_parts(FileList *files, const char *path)
{
	int count = files->count;

	if (is_folder(path))
		list_files(files, path, "part-*");
	else
		add_file(files, path);
	if (files->count == count)
		pg_fatal("there are no part-* files under \"%s\"", path);
}

void
run_import(const Options *options)
{
	const char *table = quote_table(options->table);
	Batch batch = {.table = table, .format = options->format};
	FileList files = {0};

	for (int i = 0; i < options->noperands; i++)
		list_parts(&files, options->operands[i]);

	batch.schema = extension_schema();
	batch.starts = pg_malloc(BATCH_LINES * sizeof(char *));
	initStringInfo(&batch.array);
	session_run("CREATE TABLE %s (word text, doc text, count bigint)", table);
	for (int i = 0; i < files.count; i++)
		import_file(&batch, files.paths[i], options->encoding);
	progress_clear();
	pg_log_info("imported " INT64_FORMAT " rows into %s (word, doc, count)", batch.rows, table);
}
