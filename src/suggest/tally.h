/*
 * tally.h
 *		Words as the index holds them, each with its counts and the way that people spell it.
 */
#ifndef INVIDX_TALLY_H
#define INVIDX_TALLY_H

#include "query/query.h"
#include "segment/array.h"

typedef struct TalliedWord
{
	const char *word;
	uint32 length;
	uint64 occurrences;
	uint64 rows;
	uint64 last_row;
	const struct TalliedWord *spelling; /* the commonest that fits; NULL if none was seen */
} TalliedWord;

/* Freed with the memory context that was current at its creation. */
typedef struct Tally
{
	ARRAY_OF(TalliedWord *) words; /* in order of first use */

	/* Optional, and set by the caller: word, prefix and typo terms. */
	const QueryTerm *wanted; /* the words to count; by default, wherever their spelling fits */
	int nwanted;
	const QueryTerm *pattern; /* the spellings that fit; by default, all */

	const Analyzer *analyzer;
	Tokenizer *tokenizer;
	uint64 rows;
	struct wordtable_hash *by_word;
	struct wordtable_hash *by_spelling;
} Tally;

extern Tally *tally_create(const Analyzer *analyzer);

/* A word that is new starts with zeroes. */
extern TalliedWord *tally_word(Tally *tally, const char *word, uint32 length);

/* Counts the words of a text, varchar, text[] or jsonb value, as one row. */
extern void tally_row(Tally *tally, Datum value, Oid type);

#endif
