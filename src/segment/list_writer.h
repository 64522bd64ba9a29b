/*
 * list_writer.h
 *		Writes the postings of one word after another.
 */
#ifndef INVIDX_LIST_WRITER_H
#define INVIDX_LIST_WRITER_H

#include "segment/format.h"

typedef struct ListWriter ListWriter;

extern ListWriter *list_writer_create(BlobWriter *blob, uint32 segment_ndocs);

/* "lengths" are those of the word's column. */
extern void list_writer_start(ListWriter *list, const uint16 *lengths, float average_length);
extern void list_writer_add(ListWriter *list, const uint32 *docs, const uint32 *counts,
							const uint32 *positions, int ndocs);

/* Returns the word's dictionary entry.  With no documents, nothing was written. */
extern NodeEntry list_writer_finish(ListWriter *list);

#endif
