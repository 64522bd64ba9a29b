/*
 * lexicon.h
 *		The distinct words of some tokens, counted, and numbered from 0 in order of first use.
 */
#ifndef INVIDX_LEXICON_H
#define INVIDX_LEXICON_H

#include "lib/stringinfo.h"

#include "analysis/analyzer.h"

#define LEXICON_INLINE_BYTES 16

/* The most tokens that one call of lexicon_add() takes. */
#define LEXICON_BATCH 64

typedef struct LexiconWord
{
	uint64 head[2]; /* the first bytes, padded with zeros */
	uint16 length;
	uint16 column;
	uint32 hash;
	uint32 count;
	uint32 offset; /* in long_words, if the word is longer than its head */
} LexiconWord;

typedef struct Lexicon
{
	LexiconWord *words;
	uint32 nwords;
	uint32 capacity; /* a power of two */
	uint32 *slots;   /* open addressing; each holds a word's number plus 1, or 0 */
	uint64 seed;
	StringInfoData long_words;
} Lexicon;

/* A word's place in the sorted order. */
typedef struct SortedWord
{
	uint64 prefix;
	uint32 number;
} SortedWord;

#define LEXICON_SLOTS_PER_WORD 2
#define LEXICON_BYTES_PER_WORD                                                                     \
	(sizeof(LexiconWord) + LEXICON_SLOTS_PER_WORD * sizeof(uint32) + 2 * sizeof(SortedWord))

extern void lexicon_init(Lexicon *lexicon, uint32 expected_words);
extern void lexicon_clear(Lexicon *lexicon);

/* Counts each token's word, and stores its number in numbers[i]. */
extern void lexicon_add(Lexicon *lexicon, int column, const Token *tokens, int ntokens,
						uint32 *numbers);

/* Sorts by (column, bytes).  "space" has room for twice the words; the result lies within it. */
extern const SortedWord *lexicon_sort(const Lexicon *lexicon, SortedWord *space);

static inline const char *
lexicon_bytes(const Lexicon *lexicon, const LexiconWord *word)
{
	return word->length <= LEXICON_INLINE_BYTES ? (const char *) word->head
												: lexicon->long_words.data + word->offset;
}

#endif
