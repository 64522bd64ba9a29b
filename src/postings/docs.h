/*
 * docs.h
 *		Numbers for documents that arrive in order, and the way back to their names.
 */
#ifndef INVIDX_DOCS_H
#define INVIDX_DOCS_H

#include "invert/inverter.h"
#include "postings/format.h"

/* What entries hold beside their counts. */
typedef enum EntryDetail
{
	ENTRY_COUNTS_ONLY,
	ENTRY_ITEM_NAMES, /* names as append_item_name() writes them */
	ENTRY_NAMES,
	ENTRY_NAMES_AND_LENGTHS
} EntryDetail;

/* Lives in the memory context that is current at its creation. */
typedef struct DocTable DocTable;

extern DocTable *doc_table_create(EntryDetail detail, DocType *type);

/* Whether it has outgrown that much memory, or used up its numbers. */
extern bool doc_table_is_full(const DocTable *table, size_t memory);

/* Returns the document's number.  Numbers increase, though not always by one. */
extern uint32 doc_table_add(DocTable *table, Datum doc);
extern void doc_table_add_length(DocTable *table, uint32 number, uint32 length);

/* Room for a name that the table does not hold. */
typedef struct SpelledName
{
	char digits[24];
} SpelledName;

/* Makes an entry of each posting.  Its name may lie in the matching element of "spelled". */
extern void doc_table_describe(const DocTable *table, const Postings *postings, Entry *entries,
							   SpelledName *spelled);

/* A copy in shared memory, and a table on it that serves to describe postings without lengths. */
extern size_t doc_table_copy_size(const DocTable *table);
extern void doc_table_copy(const DocTable *table, char *space);
extern DocTable *doc_table_attach(char *space);

#endif
