/*
 * store.h
 *		What it takes to fill a new index: blob ids, pages and segments.
 */
#ifndef INVIDX_STORE_H
#define INVIDX_STORE_H

#include "utils/rel.h"

#include "segment/segment.h"

extern uint64 index_new_blob_id(Relation index);

/* A PageAllocator that any number of processes may use at once.  "arg" is not used. */
extern Buffer index_allocate_page(Relation index, void *arg);

/* Publishes a finished segment of at least one row. */
extern void index_add_segment(Relation index, BlobRef body, uint32 ndocs);

/* The type to tokenize a column (from 0) as. */
static inline Oid
index_column_type(Relation index, int column)
{
	return index->rd_opcintype[column];
}

#endif
