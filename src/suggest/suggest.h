/*
 * suggest.h
 *		Completions and corrections of a word, from the rows that the caller can see.
 */
#ifndef INVIDX_SUGGEST_H
#define INVIDX_SUGGEST_H

#include "postings/source.h"
#include "suggest/tally.h"

typedef struct Suggestion
{
	const TalliedWord *word; /* as the index holds it */
	const TalliedWord *spelling;
	uint64 rows;
	bool is_far; /* a correction of two edits */
} Suggestion;

typedef ARRAY_OF(Suggestion) Suggestions;

/* The best "limit", best first, for the last word of "typed".  "schema" is the extension's. */
extern Suggestions suggest_words(const Source *source, Oid schema, const text *typed, bool corrects,
								 size_t limit);

#endif
