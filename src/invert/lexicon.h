/*
 * lexicon.h
 *		The distinct words of some tokens, counted, and numbered from 0 in order of first use.
 */
#ifndef INVIDX_LEXICON_H
#define INVIDX_LEXICON_H

#include "lib/stringinfo.h"

#include "analysis/analyzer.h"

#define LEXICON_INLINE_BYTES 16

/* The most tokens that one call of lexicon_queue() takes, and that can be waiting. */
#define LEXICON_BATCH 64
#define LEXICON_MAX_QUEUED (2 * LEXICON_BATCH)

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
	LexiconWord *words; /* aligned, so that none lies in two cache lines */
	void *words_space;
	uint32 nwords;
	uint32 capacity; /* a power of two */
	uint32 *slots;   /* open addressing; each holds 0, or a word's tag and its number plus 1 */
	uint64 seed;
	StringInfoData long_words;

	uint32 nqueued;
	LexiconWord queued[LEXICON_MAX_QUEUED];
	const char *queued_bytes[LEXICON_MAX_QUEUED];
} Lexicon;

/* A word's place in the sorted order. */
typedef struct SortedWord
{
	uint64 prefix;
	uint32 number;
	uint32 count;
} SortedWord;

#define LEXICON_SLOTS_PER_WORD 2
#define LEXICON_BYTES_PER_WORD                                                                     \
	(sizeof(LexiconWord) + LEXICON_SLOTS_PER_WORD * sizeof(uint32) + 2 * sizeof(SortedWord))

extern void lexicon_init(Lexicon *lexicon, uint32 expected_words);
extern void lexicon_clear(Lexicon *lexicon);

/*
 * Tokens wait in a queue, so that the cache misses of many overlap even where texts are short.
 * If lexicon_queue() returns true, lexicon_resolve() must be called while the tokens last.  That
 * counts the waiting tokens' words, and stores their numbers.
 */
extern bool lexicon_queue(Lexicon *lexicon, int column, const Token *tokens, int ntokens);
extern void lexicon_resolve(Lexicon *lexicon, uint32 *numbers);

/* Sorts by (column, bytes).  "space" has room for twice the words; the result lies within it. */
extern const SortedWord *lexicon_sort(const Lexicon *lexicon, SortedWord *space);

static inline const char *
lexicon_bytes(const Lexicon *lexicon, const LexiconWord *word)
{
	return word->length <= LEXICON_INLINE_BYTES ? (const char *) word->head
												: lexicon->long_words.data + word->offset;
}

#endif
