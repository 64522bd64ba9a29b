/*
 * copy.h
 *		Rows to and from the server in COPY's binary format, where text needs no escaping.
 */
#ifndef INVIDX_CLIENT_COPY_H
#define INVIDX_CLIENT_COPY_H

/* The most that one value of a row can hold, with room left for the others. */
#define MAX_TEXT_SIZE (1000 * 1000 * 1000)

/* The table must have been created in this transaction. Each row is followed by its values. */
extern void copy_begin(const char *quoted_table);
extern void copy_row(int ncolumns);
extern void copy_null(void);
extern void copy_int32(int32 value);
extern void copy_int64(int64 value);
extern void copy_text(const char *text, size_t size);
extern void copy_end(void);

/* Prints each row of a query that has one text column, never NULL, as a line. */
extern void print_lines(const char *query);

#endif
