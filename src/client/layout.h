/*
 * layout.h
 *		Works out what table a CSV file holds.
 */
#ifndef INVIDX_CLIENT_LAYOUT_H
#define INVIDX_CLIENT_LAYOUT_H

#include "client/command.h"
#include "client/csv.h"

typedef enum ColumnType
{
	TYPE_UNKNOWN, /* no value so far */
	TYPE_BIGINT,
	TYPE_DATE,
	TYPE_TEXT
} ColumnType;

typedef struct Column
{
	const char *name;
	int field; /* its place in a row */
	ColumnType type;
	bool ascending; /* integers, each greater than the last: so a key */
	int64 last;
} Column;

typedef struct Layout
{
	CsvReader data; /* at the first row of data */
	int ncolumns;
	Column columns[MAX_COLUMNS];
} Layout;

/*
 * Reads the whole file, and exits at whatever is malformed or ambiguous. Afterwards every row has
 * a field for every column, of the column's type or blank.
 */
extern void find_layout(Layout *layout, const Input *input, const Options *options);

/* The narrowest type of a field; its number, or for a date its days since 2000, in *value. */
extern ColumnType field_type(Field field, int64 *value);

#endif
