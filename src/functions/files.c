/*
 * files.c
 *		invidx_read_files: the lines of the files under a directory on the server.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "catalog/pg_collation.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "compat.h"
#include "functions/rows.h"

SQL_FUNCTION(invidx_read_files);

#define READ_BYTES 16384
#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct LineStream
{
	RowStream base;
	char *directory;
	Datum pattern;
	int encoding;
	List *names; /* of the files, relative to the directory */
	int next_name;

	File file; /* or -1 */
	MemoryContextCallback closer;
	const char *name;
	int64 line;
	off_t offset;
	StringInfoData bytes; /* its cursor is at the next line */
} LineStream;

/* A call from C would skip this check, which the executor makes. */
static void
require_function(Oid function)
{
	if (!DatumGetBool(DirectFunctionCall2(has_function_privilege_id, ObjectIdGetDatum(function),
										  CStringGetTextDatum("EXECUTE"))))
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION, get_func_name(function));
}

/* The server's functions allow a path by how it starts, so the verdict holds for all below it. */
static char *
allowed_directory(Datum directory)
{
	char *path = TextDatumGetCString(directory);

	require_function(F_PG_READ_BINARY_FILE_TEXT);
	require_function(F_PG_LS_DIR_TEXT);
	OidFunctionCall1(F_PG_STAT_FILE_TEXT, directory);
	canonicalize_path(path);
	return path;
}

/* "prefix" is empty, or a relative path that ends in a slash. */
static void
list_files(LineStream *stream, const char *prefix)
{
	char *path = psprintf("%s/%s", stream->directory, prefix);
	DIR *directory = AllocateDir(path);
	List *prefixes = NIL;
	ListCell *cell;

	for (const struct dirent *entry; (entry = ReadDir(directory, path)) != NULL;)
	{
		char *name = psprintf("%s%s", prefix, entry->d_name);
		char *full_name = psprintf("%s%s", path, entry->d_name);
		struct stat status;

		CHECK_FOR_INTERRUPTS();
		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
			continue;
		if (stat(full_name, &status) < 0)
		{
			if (errno != ENOENT)
				ereport(ERROR, (errcode_for_file_access(),
								errmsg("could not stat file \"%s\": %m", full_name)));
		}
		else if (S_ISDIR(status.st_mode))
			prefixes = lappend(prefixes, psprintf("%s/", name));
		else if (S_ISREG(status.st_mode) && status.st_size > 0 &&
				 DatumGetBool(DirectFunctionCall2Coll(textlike, C_COLLATION_OID,
													  CStringGetTextDatum(name), stream->pattern)))
			stream->names = lappend(stream->names, name);
		pfree(full_name);
	}
	FreeDir(directory);
	foreach (cell, prefixes)
		list_files(stream, lfirst(cell));
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

static void
close_file(void *arg)
{
	LineStream *stream = arg;

	if (stream->file >= 0)
		FileClose(stream->file);
	stream->file = -1;
}

/* Drops the lines that have been given, and returns false at the file's end. */
static bool
read_more(LineStream *stream)
{
	StringInfo bytes = &stream->bytes;
	ssize_t count;

	CHECK_FOR_INTERRUPTS();
	bytes->len -= bytes->cursor;
	if (bytes->cursor > 0)
		memmove(bytes->data, bytes->data + bytes->cursor, bytes->len);
	bytes->cursor = 0;
	enlargeStringInfo(bytes, READ_BYTES);
	count = FileRead(stream->file, bytes->data + bytes->len, READ_BYTES, stream->offset,
					 PG_WAIT_EXTENSION);
	if (count < 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read file \"%s\": %m", FilePathName(stream->file))));
	bytes->len += (int) count;
	stream->offset += count;
	return count > 0;
}

static void
open_next_file(LineStream *stream)
{
	const char *name = list_nth(stream->names, stream->next_name++);
	char *path = psprintf("%s/%s", stream->directory, name);
	int mark_length = strlen(UTF8_BYTE_ORDER_MARK);

	pg_verifymbstr(name, (int) strlen(name), false);
	stream->file = PathNameOpenFile(path, O_RDONLY | PG_BINARY);
	if (stream->file < 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not open file \"%s\": %m", path)));
	stream->name = name;
	stream->line = 0;
	stream->offset = 0;
	resetStringInfo(&stream->bytes);
	read_more(stream);
	if (stream->encoding == PG_UTF8 && stream->bytes.len >= mark_length &&
		memcmp(stream->bytes.data, UTF8_BYTE_ORDER_MARK, mark_length) == 0)
		stream->bytes.cursor = mark_length;
}

/* The length of the next line with its line feed, which no encoding uses inside a character. */
static int
measure_line(LineStream *stream)
{
	StringInfo bytes = &stream->bytes;
	int searched = 0;

	do
	{
		const char *start = bytes->data + bytes->cursor;
		const char *feed = memchr(start + searched, '\n', bytes->len - bytes->cursor - searched);

		if (feed != NULL)
			return (int) (feed + 1 - start);
		searched = bytes->len - bytes->cursor;
	} while (read_more(stream));
	return searched;
}

static void
name_line(void *arg)
{
	const LineStream *stream = arg;

	errcontext("line %lld of file \"%s\", read as %s", (long long) stream->line, stream->name,
			   pg_encoding_to_char(stream->encoding));
}

/* Returns NULL at the file's end. */
static text *
read_line(LineStream *stream)
{
	ErrorContextCallback context = {error_context_stack, name_line, stream};
	const char *line;
	const char *converted;
	int length;

	error_context_stack = &context;
	stream->line++;
	length = measure_line(stream);
	line = stream->bytes.data + stream->bytes.cursor;
	stream->bytes.cursor += length;
	converted = pg_any_to_server(line, length, stream->encoding);
	error_context_stack = context.previous;

	if (length == 0)
		return NULL;
	if (converted != line)
		length = (int) strlen(converted);
	if (converted[length - 1] == '\n')
		length -= length > 1 && converted[length - 2] == '\r' ? 2 : 1;
	return cstring_to_text_with_len(converted, length);
}

static bool
next_line(RowStream *base, Datum *values)
{
	LineStream *stream = (LineStream *) base;
	text *body;

	while (stream->file < 0 || (body = read_line(stream)) == NULL)
	{
		close_file(stream);
		if (stream->next_name == list_length(stream->names))
			return false;
		open_next_file(stream);
	}
	values[0] = CStringGetTextDatum(stream->name);
	values[1] = Int64GetDatum(stream->line);
	values[2] = PointerGetDatum(body);
	return true;
}

static RowStream *
open_lines(FunctionCallInfo fcinfo, void **cache)
{
	LineStream *stream = palloc(sizeof(LineStream));
	const char *encoding = text_to_cstring(PG_GETARG_TEXT_PP(2));

	*stream = (LineStream){.base.next = next_line,
						   .directory = allowed_directory(PG_GETARG_DATUM(0)),
						   .pattern = PG_GETARG_DATUM(1),
						   .encoding = pg_char_to_encoding(encoding),
						   .file = -1,
						   .closer = {.func = close_file, .arg = stream}};
	if (stream->encoding < 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("unknown encoding \"%s\"", encoding),
						errhint("Use one of PostgreSQL's, such as UTF8, LATIN1 or GB18030.")));
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &stream->closer);
	initStringInfo(&stream->bytes);
	list_files(stream, "");
	list_sort(stream->names, compare_names);
	return &stream->base;
}

Datum
invidx_read_files(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_lines);
}
