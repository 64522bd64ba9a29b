/*
 * format.h
 *		Posting strings, and the lines of the Hadoop jobs.
 *
 *		postings      = item (TAB item)* TAB?
 *		item          = name "-->" count
 *		postings line = word TAB postings
 *		counts line   = word "--" name TAB count
 *
 * A name that would be misread is in double quotes, with its own doubled.  A word is never quoted.
 */
#ifndef INVIDX_FORMAT_H
#define INVIDX_FORMAT_H

#include "fmgr.h"
#include "lib/stringinfo.h"
#include "utils/memutils.h"

/* Leaves room for the rest of a row. */
#define POSTINGS_MAX_BYTES (MaxAllocSize - 4096)

/* This many bytes from the start of an entry's name may be read, however short it is. */
#define NAME_READABLE_BYTES 16

/* One document of a word's postings. */
typedef struct Entry
{
	const char *name; /* in the server's encoding; not terminated */
	uint32 name_length;
	uint64 count;
	uint64 doc_length; /* in words, where that was asked for */
} Entry;

/* Returns the name's end.  Writes NAME_READABLE_BYTES at least, as that takes one instruction. */
static inline char *
copy_name(char *out, const Entry *entry)
{
	memcpy(out, entry->name, NAME_READABLE_BYTES);
	if (entry->name_length > NAME_READABLE_BYTES)
		memcpy(out, entry->name, entry->name_length);
	return out + entry->name_length;
}

/* How a document's key is compared and printed. */
typedef enum DocKind
{
	DOC_INTEGER,
	DOC_TEXT, /* by bytes */
	DOC_OTHER
} DocKind;

typedef struct DocType
{
	DocKind kind;
	int16 length;
	bool by_value;
	FmgrInfo *compare; /* for DOC_OTHER, like "output" */
	FmgrInfo output;
} DocType;

extern void doc_type_init(DocType *doc, Oid type, MemoryContext context);
extern int doc_compare(const DocType *doc, Datum a, Datum b);

static inline int64
doc_integer(int length, Datum key)
{
	if (length == sizeof(int64))
		return DatumGetInt64(key);
	return length == sizeof(int32) ? DatumGetInt32(key) : DatumGetInt16(key);
}

/* Appends a name as an item has it. */
extern void append_item_name(StringInfo out, const char *name, size_t length);

/*
 * Appends an item and a tab for each entry, whose name is as append_item_name() wrote it.  Returns
 * false if that would pass POSTINGS_MAX_BYTES.
 */
extern bool append_items(StringInfo out, const Entry *entries, int nentries);

/* "word" may be NULL, where it is not known. */
extern void report_long_postings(const text *word) __attribute__((noreturn));

/* Appends "--", the entry's plain name, a tab and its count. */
extern void append_counts_tail(StringInfo out, const Entry *entry);

/* The unread part of a posting string. */
typedef struct ItemParser
{
	const char *next;
	const char *end;
} ItemParser;

/*
 * These raise an error for malformed text.  The first returns false at the end; the others return
 * the line's word, or NULL for an empty line.
 */
extern bool parse_item(ItemParser *parser, text **name, int64 *count);
extern text *parse_postings_line(const text *line, ItemParser *items);
extern text *parse_counts_line(const text *line, text **name, int64 *count);

#endif
