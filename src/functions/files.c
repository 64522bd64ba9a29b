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

/* A directory that is being listed, within those that led to it. */
typedef struct Folder
{
	dev_t device;
	ino_t inode;
	const struct Folder *outer;
} Folder;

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

/* False for a link that leads nowhere, and for a file that has just been removed. */
static bool
stat_file(const char *path, struct stat *status)
{
	if (stat(path, status) == 0)
		return true;
	if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not stat file \"%s\": %m", path)));
	return false;
}

static bool
closes_cycle(const Folder *folder)
{
	for (const Folder *outer = folder->outer; outer != NULL; outer = outer->outer)
		if (outer->device == folder->device && outer->inode == folder->inode)
			return true;
	return false;
}

/* "prefix" is empty, or a relative path that ends in a slash. */
static void
list_files(LineStream *stream, const char *prefix, const Folder *outer)
{
	char *path = psprintf("%s/%s", stream->directory, prefix);
	Folder folder = {.outer = outer};
	List *prefixes = NIL;
	struct stat status;
	DIR *directory;
	ListCell *cell;

	check_stack_depth();
	if (stat_file(path, &status))
		folder = (Folder){status.st_dev, status.st_ino, outer};
	if (closes_cycle(&folder))
		return;
	directory = AllocateDir(path);
	for (const struct dirent *entry; (entry = ReadDir(directory, path)) != NULL;)
	{
		char *name = psprintf("%s%s", prefix, entry->d_name);
		char *full_name = psprintf("%s%s", path, entry->d_name);

		CHECK_FOR_INTERRUPTS();
		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
			!stat_file(full_name, &status))
			continue;
		if (S_ISDIR(status.st_mode))
			prefixes = lappend(prefixes, psprintf("%s/", name));
		else if (S_ISREG(status.st_mode) && status.st_size > 0 &&
				 DatumGetBool(DirectFunctionCall2Coll(textlike, C_COLLATION_OID,
													  CStringGetTextDatum(name), stream->pattern)))
			stream->names = lappend(stream->names, name);
		pfree(full_name);
	}
	FreeDir(directory);
	foreach (cell, prefixes)
		list_files(stream, lfirst(cell), &folder);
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
	bytes->data[bytes->len] = '\0';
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

/*
 * Sets the length of the next line, and returns that with its end: LF, CR LF or CR.  No encoding
 * uses those bytes inside a character.
 */
static int
measure_line(LineStream *stream, int *length)
{
	StringInfo bytes = &stream->bytes;

	*length = 0;
	for (bool has_more = true;;)
	{
		const char *line = bytes->data + bytes->cursor;
		int available = bytes->len - bytes->cursor;

		*length += (int) strcspn(line + *length, "\r\n");
		if (*length + 1 >= available && has_more)
			has_more = read_more(stream);
		else if (*length == available)
			return available;
		else if (line[*length] == '\0')
			report_invalid_encoding(stream->encoding, line + *length, 1);
		else
			return *length + (line[*length] == '\r' && line[*length + 1] == '\n' ? 2 : 1);
	}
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
	int size;

	error_context_stack = &context;
	stream->line++;
	size = measure_line(stream, &length);
	line = stream->bytes.data + stream->bytes.cursor;
	stream->bytes.cursor += size;
	converted = pg_any_to_server(line, length, stream->encoding);
	error_context_stack = context.previous;

	if (size == 0)
		return NULL;
	if (converted != line)
		length = (int) strlen(converted);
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
	list_files(stream, "", NULL);
	list_sort(stream->names, compare_names);
	return &stream->base;
}

Datum
invidx_read_files(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_lines);
}
