/*
 * chunk.h
 *		Which of 4,096 documents in a row hold a common word, and the place of each in its list.
 *
 * A chunk is stored as this struct, at any alignment.
 */
#ifndef INVIDX_CHUNK_H
#define INVIDX_CHUNK_H

#include "codec/bitset.h"

#define CHUNK_DOCS 4096
#define CHUNK_WORDS (CHUNK_DOCS / 64)

typedef struct __attribute__((packed, may_alias)) Chunk
{
	uint32 rank;                    /* how many documents the chunks before it hold */
	uint16 word_ranks[CHUNK_WORDS]; /* and how many the words before each */
	uint64 words[CHUNK_WORDS];
} Chunk;

/* Where the word with a document's bit lies, from the start of a row of chunks. */
static ALWAYS_INLINE size_t
chunk_word_offset(uint32 doc)
{
	return doc / CHUNK_DOCS * sizeof(Chunk) + offsetof(Chunk, words) +
		   doc % CHUNK_DOCS / 64 * sizeof(uint64);
}

/* Sets the ranks from the words, and returns the next chunk's rank. */
static inline uint32
chunk_set_ranks(Chunk *chunk, uint32 rank)
{
	chunk->rank = rank;
	for (int i = 0; i < CHUNK_WORDS; i++)
	{
		chunk->word_ranks[i] = (uint16) (rank - chunk->rank);
		rank += __builtin_popcountll(chunk->words[i]);
	}
	return rank;
}

static ALWAYS_INLINE bool
chunk_has(const Chunk *chunk, uint32 doc)
{
	return (chunk->words[doc % CHUNK_DOCS / 64] >> (doc % 64)) & 1;
}

/* How many of the list's documents lie below "doc". */
static ALWAYS_INLINE uint32
chunk_rank(const Chunk *chunk, uint32 doc)
{
	uint32 word = doc % CHUNK_DOCS / 64;

	return chunk->rank + chunk->word_ranks[word] + word_rank(chunk->words[word], doc % 64);
}

#endif
