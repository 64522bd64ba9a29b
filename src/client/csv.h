/*
 * csv.h
 *		Cuts CSV text into rows and fields.
 */
#ifndef INVIDX_CLIENT_CSV_H
#define INVIDX_CLIENT_CSV_H

#include "lib/stringinfo.h"

#include "client/input.h"

/* As many as a table can have */
#define MAX_COLUMNS 1600

typedef struct Field
{
	const char *text; /* inside the quotes, if there are any */
	size_t size;
	bool quoted;
	bool has_doubled_quotes;
} Field;

typedef struct Row
{
	const char *start;
	const char *fault; /* why the row is not CSV, or NULL */
	bool follows_gap;  /* a blank row comes before it */
	int nfields;
	int nfilled; /* up to the last field that is not blank */
	Field fields[MAX_COLUMNS];
} Row;

/* May be copied, to read the same rows again. */
typedef struct CsvReader
{
	const Input *input;
	const char *next;
	char delimiter;
	bool skip_spaces; /* at the start of a field */
} CsvReader;

/* Both return false at the end. csv_next passes over rows in which every field is blank. */
extern bool csv_read(CsvReader *reader, Row *row);
extern bool csv_next(CsvReader *reader, Row *row);

/* Exits if the row is not CSV. */
extern void csv_check(const CsvReader *reader, const Row *row);

extern Field field_trim(Field field);

/* The field with single quotes for doubled ones; it may point into the buffer. */
extern Field field_value(Field field, StringInfo buffer);

#endif
