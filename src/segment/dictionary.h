/*
 * dictionary.h
 *		Finding words in a segment.  Keys are a column's number in one byte, then a word.
 */
#ifndef INVIDX_DICTIONARY_H
#define INVIDX_DICTIONARY_H

#include "segment/array.h"
#include "segment/reader.h"

extern bool dictionary_find(Segment *segment, int column, const char *word, uint32 length,
							NodeEntry *entry);

typedef struct DictionaryKey
{
	const uint8 *bytes;
	uint32 length;
} DictionaryKey;

typedef ARRAY_OF(DictionaryKey) KeyArray;

extern void dictionary_sort_keys(DictionaryKey *data, size_t n);

/* Goes forward through the keys that start with a prefix. */
typedef struct DictionaryCursor
{
	Segment *segment;
	DictionaryKey prefix;
	DictionaryKey key; /* the present one */

	/* a stored segment */
	Lane *lane;
	int root_index;
	NodeReader branch;
	NodeReader leaf;

	/* a segment in memory */
	DictionaryKey *next_key;
	DictionaryKey *keys_end;
} DictionaryCursor;

/* Each moves to a key, or returns false if there is none left.  The prefix must stay in place. */
extern bool dictionary_first(DictionaryCursor *cursor, Segment *segment, const uint8 *prefix,
							 uint32 prefix_length);
extern bool dictionary_next(DictionaryCursor *cursor);

/* To the first key from "key" on, which must not be below the present one. */
extern bool dictionary_seek(DictionaryCursor *cursor, const uint8 *key, uint32 key_length);

extern NodeEntry dictionary_entry(const DictionaryCursor *cursor);

static inline int
dictionary_key_compare(DictionaryKey a, DictionaryKey b)
{
	return word_compare((const char *) a.bytes, a.length, (const char *) b.bytes, b.length);
}

#endif
