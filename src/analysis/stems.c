/*
 * stems.c
 *		Replaces the words of a batch by their stems, and drops its stop words.
 *
 * Stemming a word costs as much as cutting a hundred, so stems are cached.  Each word has one
 * slot that it can be in; words and stems are stored in the slot, padded with zeroes, so a hit
 * costs one cache line and no loop.  Short and long words have a table each.  The tables start
 * small, as most backends only ever stem queries, and grow with the misses up to a bound.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "analysis/tokenizer.h"

/* A slot is the word in this many uint64, then as many for the stem, whose last byte is its length.
 */
#define SHORT_WIDTH 2
#define LONG_WIDTH 4

#define TABLE_MIN_BITS 8
#define TABLE_MAX_BYTES ((Size) 8 * 1024 * 1024)

typedef struct StemTable
{
	void *memory;
	uint64 *slots;
	int bits;
	uint32 misses; /* since it last grew */
} StemTable;

struct StemCache
{
	StemTable short_words;
	StemTable long_words;
};

static void
allocate_table(StemTable *table, int width, int bits)
{
	Size size = ((Size) 2 * width * sizeof(uint64)) << bits;
	void *memory;

	if (size > TABLE_MAX_BYTES)
		return;
	memory = MemoryContextAllocZero(TopMemoryContext, size + PG_CACHE_LINE_SIZE);
	if (table->memory != NULL)
		pfree(table->memory);
	*table = (StemTable){memory, (uint64 *) CACHELINEALIGN(memory), bits};
}

StemCache *
stem_cache_create(void)
{
	StemCache *cache = MemoryContextAllocZero(TopMemoryContext, sizeof(StemCache));

	allocate_table(&cache->short_words, SHORT_WIDTH, TABLE_MIN_BITS);
	allocate_table(&cache->long_words, LONG_WIDTH, TABLE_MIN_BITS);
	return cache;
}

static bool
is_number(const char *word, uint32 length)
{
	for (uint32 i = 0; i < length; i++)
		if (word[i] < '0' || word[i] > '9')
			return false;
	return true;
}

static pg_noinline uint32
find_stem(const Analyzer *analyzer, const char *word, uint32 length, char *stem)
{
	bool is_hidden = word_is_hidden(word, length);
	uint32 stem_length;

	if (length == is_hidden || is_number(word, length) ||
		analyzer_word_kind(analyzer, word, length) != WORD_SPACED)
	{
		memcpy(stem, word, length);
		return length;
	}
	stem_length = language_stem(analyzer->language, word, length - is_hidden, stem);
	if (is_hidden && stem_length > 0)
		stem[stem_length++] = (char) HIDDEN_WORD_MARK;
	return stem_length;
}

static pg_noinline uint32
fill_slot(const Analyzer *analyzer, StemTable *table, int width, uint64 *slot, const Token *token,
		  char *stem)
{
	uint32 length = find_stem(analyzer, token->word, token->length, stem);
	Size size = width * sizeof(uint64);
	char *bytes = (char *) slot;

	if (length < size)
	{
		memset(bytes, 0, 2 * size);
		memcpy(bytes, token->word, token->length);
		memcpy(bytes + size, stem, length);
		bytes[2 * size - 1] = (char) length;
	}
	if (++table->misses == 1U << table->bits)
		allocate_table(table, width, table->bits + 2);
	return length;
}

/* Reads the word padded with zeroes, and returns its slot. */
static pg_attribute_always_inline uint64 *
find_slot(const StemTable *table, int width, const Token *token, uint64 *key)
{
	static const uint64 ones[2 * LONG_WIDTH] = {PG_UINT64_MAX, PG_UINT64_MAX, PG_UINT64_MAX,
												PG_UINT64_MAX};
	const char *mask = (const char *) &ones[LONG_WIDTH] - token->length;
	uint64 hash = 0;

#pragma GCC unroll 4
	for (int i = 0; i < width; i++)
	{
		uint64 kept;

		memcpy(&key[i], token->word + i * sizeof(uint64), sizeof(uint64));
		memcpy(&kept, mask + i * sizeof(uint64), sizeof(uint64));
		key[i] &= kept;
		hash = (hash ^ key[i]) * UINT64CONST(0x9E3779B97F4A7C15);
	}
	return table->slots + (hash >> (64 - table->bits)) * 2 * width;
}

static pg_attribute_always_inline uint32
look_up(const Analyzer *analyzer, StemTable *table, int width, const Token *token, char *stem)
{
	uint64 key[LONG_WIDTH];
	uint64 *slot = find_slot(table, width, token, key);
	uint64 difference = 0;

#pragma GCC unroll 4
	for (int i = 0; i < width; i++)
		difference |= slot[i] ^ key[i];
	if (unlikely(difference != 0))
		return fill_slot(analyzer, table, width, slot, token, stem);
	memcpy(stem, slot + width, width * sizeof(uint64));
	return ((const uint8 *) (slot + width))[width * sizeof(uint64) - 1];
}

void
stem_batch(Tokenizer *tokenizer)
{
	const Analyzer *analyzer = tokenizer->analyzer;
	StemCache *cache = analyzer->stems;
	Batch *batch = &tokenizer->batch;
	const Token *end = batch->tokens + batch->count;
	Token *kept = batch->tokens;
	char *stem;

	/* Pairs share their bytes in the batch, but not here. */
	if (tokenizer->stems == NULL)
		tokenizer->stems =
			MemoryContextAlloc(tokenizer->context, 2 * sizeof(batch->words) +
													   lengthof(batch->tokens) * STEM_MAX_GROWTH);
	stem = tokenizer->stems;

	for (const Token *token = batch->tokens; token < end; token++)
	{
		uint32 length;

		if (likely(token->length <= SHORT_WIDTH * sizeof(uint64)))
			length = look_up(analyzer, &cache->short_words, SHORT_WIDTH, token, stem);
		else if (token->length <= LONG_WIDTH * sizeof(uint64))
			length = look_up(analyzer, &cache->long_words, LONG_WIDTH, token, stem);
		else
			length = find_stem(analyzer, token->word, token->length, stem);
		*kept = (Token){stem, length, token->position, token->start, token->end};
		kept += length > 0;
		stem += length;
	}
	batch->count = (int) (kept - batch->tokens);
}
