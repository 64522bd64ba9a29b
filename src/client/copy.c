/*
 * copy.c
 *		Rows to and from the server in COPY's binary format.
 *
 *		stream	= header row* int16(-1)
 *		row		= int16(columns) (int32(size) bytes | int32(-1))*
 */
#include "postgres_fe.h"

#include "common/logging.h"
#include "port/pg_bswap.h"

#include "client/copy.h"
#include "client/session.h"

/* The signature, no flags, and an empty extension whose last byte is the string's terminator */
static const char header[] = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0";

static char buffer[65536];
static size_t buffered;
static uint64 rows;

static void
check_copy_result(void)
{
	PGresult *result;

	while ((result = PQgetResult(session_connection())) != NULL)
		PQclear(session_check(result));
}

static void
flush_buffer(void)
{
	if (PQputCopyData(session_connection(), buffer, (int) buffered) != 1)
		session_check(NULL);
	buffered = 0;
}

static void
put(const void *bytes, size_t size)
{
	while (size > 0)
	{
		size_t part = Min(size, sizeof(buffer) - buffered);

		memcpy(buffer + buffered, bytes, part);
		buffered += part;
		bytes = (const char *) bytes + part;
		size -= part;
		if (buffered == sizeof(buffer))
			flush_buffer();
	}
}

static void
put_int16(int16 value)
{
	uint16 bytes = pg_hton16(value);

	put(&bytes, sizeof(bytes));
}

static void
put_int32(int32 value)
{
	uint32 bytes = pg_hton32(value);

	put(&bytes, sizeof(bytes));
}

void
copy_begin(const char *quoted_table)
{
	/* Frozen pages are all-visible, so counts from the index need no VACUUM first. */
	session_run("COPY %s FROM STDIN (FORMAT binary, FREEZE)", quoted_table);
	put(header, sizeof(header));
	rows = 0;
}

void
copy_row(int ncolumns)
{
	put_int16(ncolumns);
	rows++;
}

void
copy_null(void)
{
	put_int32(-1);
}

void
copy_int32(int32 value)
{
	put_int32(sizeof(value));
	put_int32(value);
}

void
copy_int64(int64 value)
{
	uint64 bytes = pg_hton64(value);

	put_int32(sizeof(bytes));
	put(&bytes, sizeof(bytes));
}

void
copy_text(const char *text, size_t size)
{
	if (size > MAX_TEXT_SIZE)
		pg_fatal("row " UINT64_FORMAT " holds a value of over 1 GB", rows);
	put_int32((int32) size);
	put(text, size);
}

void
copy_end(void)
{
	put_int16(-1);
	flush_buffer();
	if (PQputCopyEnd(session_connection(), NULL) != 1)
		session_check(NULL);
	check_copy_result();
}

void
print_lines(const char *query)
{
	int header_size = sizeof(header);
	char *message;
	int size;

	/* The server sends a message for each row, and one for the end; the first has the header. */
	session_run("COPY (%s) TO STDOUT (FORMAT binary)", query);
	while ((size = PQgetCopyData(session_connection(), &message, false)) > 0)
	{
		int text_start = header_size + (int) (sizeof(int16) + sizeof(int32));

		if (size >= text_start)
		{
			fwrite(message + text_start, 1, size - text_start, stdout);
			if (putchar('\n') == EOF || ferror(stdout))
				pg_fatal("could not write to standard output: %m");
		}
		PQfreemem(message);
		header_size = 0;
	}
	check_copy_result();
}
