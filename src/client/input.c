/*
 * input.c
 *		The user's files, as text.
 *
 * A file is mapped, so that it can be read twice whatever its size. A pipe, or text in another
 * encoding, goes through a temporary file first.
 */
#include "postgres_fe.h"

#include <fnmatch.h>
#include <fts.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "common/logging.h"
#include "mb/pg_wchar.h"

#include "client/input.h"
#include "client/progress.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define CHUNK_SIZE 65536

static FILE *
create_spool(void)
{
	FILE *spool = tmpfile();

	if (!spool)
		pg_fatal("could not create a temporary file: %m");
	return spool;
}

static void
write_spool(FILE *spool, const char *bytes, size_t size)
{
	if (fwrite(bytes, 1, size, spool) != size || fflush(spool) != 0)
		pg_fatal("could not write a temporary file: %m");
}

static FILE *
spool_stream(FILE *stream, const char *name)
{
	FILE *spool = create_spool();
	char chunk[CHUNK_SIZE];

	while (!feof(stream) && !ferror(stream))
		write_spool(spool, chunk, fread(chunk, 1, sizeof(chunk), stream));
	if (ferror(stream))
		pg_fatal("could not read \"%s\": %m", name);
	fclose(stream);
	return spool;
}

/* Closes the file too. */
static void
map_file(Input *input, FILE *file)
{
	struct stat status;

	if (fstat(fileno(file), &status) != 0)
		pg_fatal("could not read \"%s\": %m", input->name);
	input->mapping_size = status.st_size;
	input->mapping = NULL;
	input->start = "";
	if (status.st_size > 0)
	{
		input->mapping = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
		if (input->mapping == MAP_FAILED)
			pg_fatal("could not read \"%s\": %m", input->name);
		input->start = input->mapping;
	}
	input->end = input->start + status.st_size;
	fclose(file);
}

static void
convert_to_utf8(Input *input, const char *encoding)
{
	iconv_t converter = iconv_open("UTF-8", encoding);
	FILE *spool = create_spool();
	char *in = unconstify(char *, input->start);
	size_t in_left = input->end - input->start;
	bool flushed = false;

	if (converter == (iconv_t) -1)
		fatal_with_hint("\"iconv --list\" shows the known ones.", "unknown encoding \"%s\"",
						encoding);
	while (!flushed)
	{
		char chunk[CHUNK_SIZE];
		char *out = chunk;
		size_t out_left = sizeof(chunk);

		/* A converter may hold back a last letter, in case an accent follows. */
		flushed = in_left == 0;
		if (iconv(converter, flushed ? NULL : &in, &in_left, &out, &out_left) == (size_t) -1 &&
			errno != E2BIG)
			fatal_with_hint("Name the right encoding with --encoding.",
							"%s: the text is not %s at byte %zu", input->name, encoding,
							(size_t) (in - input->start) + 1);
		write_spool(spool, chunk, out - chunk);
	}
	iconv_close(converter);
	input_close(input);
	map_file(input, spool);
}

static void
verify_utf8(const Input *input)
{
	const char *place = input->start;

	while (place < input->end)
	{
		int valid = pg_encoding_verifymbstr(PG_UTF8, place, Min(input->end - place, CHUNK_SIZE));

		if (valid == 0 && *place == '\0')
			fatal_with_hint("Load only text; if this is UTF-16, pass --encoding=UTF-16LE or "
							"UTF-16BE. Save a spreadsheet as CSV first.",
							"%s: a NUL byte, which text cannot hold", input_place(input, place));
		if (valid == 0)
			fatal_with_hint("Name its encoding with --encoding, such as WINDOWS-1252, GB18030 or "
							"UTF-16.",
							"%s: the text is not UTF-8", input_place(input, place));
		place += valid;
	}
}

void
input_open(Input *input, const char *path, const char *encoding)
{
	bool is_stdin = strcmp(path, "-") == 0;
	FILE *file = is_stdin ? stdin : fopen(path, "rb");
	struct stat status;

	input->name = is_stdin ? "standard input" : path;
	if (!file || fstat(fileno(file), &status) != 0)
		pg_fatal("could not open \"%s\": %m", input->name);
	map_file(input, S_ISREG(status.st_mode) && !is_stdin ? file : spool_stream(file, input->name));
	if (encoding)
		convert_to_utf8(input, encoding);
	if (input->end - input->start >= 3 && memcmp(input->start, BYTE_ORDER_MARK, 3) == 0)
		input->start += 3;
	verify_utf8(input);
}

void
input_close(Input *input)
{
	if (input->mapping)
		munmap(input->mapping, input->mapping_size);
}

char *
input_place(const Input *input, const char *place)
{
	const char *line_end = find_line_end(input->start, place);
	uint64 line = 1;

	for (; line_end < place; line++)
		line_end = find_line_end(skip_line_end(line_end, place), place);
	return psprintf("%s:" UINT64_FORMAT, input->name, line);
}

const char *
find_line_end(const char *place, const char *end)
{
	while (place < end && *place != '\n' && *place != '\r')
		place++;
	return place;
}

const char *
skip_line_end(const char *line_end, const char *end)
{
	if (end - line_end >= 2 && line_end[0] == '\r' && line_end[1] == '\n')
		return line_end + 2;
	return line_end < end ? line_end + 1 : end;
}

bool
is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void
add_file(FileList *list, const char *path)
{
	if (list->count == list->capacity)
	{
		list->capacity = Max(16, list->capacity * 2);
		list->paths = pg_realloc(list->paths, list->capacity * sizeof(char *));
	}
	list->paths[list->count++] = pg_strdup(path);
}

static int
compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

void
list_files(FileList *list, const char *folder, const char *pattern)
{
	char *roots[] = {unconstify(char *, folder), NULL};
	FTS *walk = fts_open(roots, FTS_LOGICAL, compare_names);
	FTSENT *entry;

	if (!walk)
		pg_fatal("could not read \"%s\": %m", folder);
	while ((entry = fts_read(walk)) != NULL)
	{
		if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F && fnmatch(pattern, entry->fts_name, 0) == 0)
			add_file(list, entry->fts_path);
		else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS ||
				 entry->fts_info == FTS_ERR)
			pg_fatal("could not read \"%s\": %s", entry->fts_path, strerror(entry->fts_errno));
	}
	fts_close(walk);
}
