/*
 * stems.c
 *		Replaces the words of a batch by their stems, and drops its stop words.
 *
 * Stemming a word costs as much as cutting a hundred, so stems are cached.  Each word has one
 * slot that it can be in; the word, padded with zeroes, and its stem are in the slot, so a hit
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
#define SHORT_BYTES (SHORT_WIDTH * sizeof(uint64))
#define LONG_BYTES (LONG_WIDTH * sizeof(uint64))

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

/* Numbers, pairs and element breaks would only crowd the cache. */
static bool
can_have_stem(const Analyzer *analyzer, const char *word, uint32 length)
{
	if ((uint8) word[0] == HIDDEN_WORD_MARK)
		return false;
	if (IS_HIGHBIT_SET(word[0]))
		return analyzer_word_kind(analyzer, word, length) == WORD_SPACED;
	for (uint32 i = 0; i < length; i++)
		if (word[i] < '0' || word[i] > '9')
			return true;
	return false;
}

static uint32
find_stem(const Analyzer *analyzer, const char *word, uint32 length, char *stem)
{
	bool is_hidden = word_is_hidden(word, length);
	uint32 stem_length = language_stem(analyzer->language, word, length - is_hidden, stem);

	if (is_hidden && stem_length > 0)
		stem[stem_length++] = (char) HIDDEN_WORD_MARK;
	return stem_length;
}

/* Reads the word padded with zeroes, and returns its slot. */
static pg_attribute_always_inline uint64 *
find_slot(const StemTable *table, int width, const Token *token, uint64 *key)
{
	static const uint64 ones[2 * LONG_WIDTH] = {PG_UINT64_MAX, PG_UINT64_MAX, PG_UINT64_MAX,
												PG_UINT64_MAX};
	const char *mask = (const char *) &ones[LONG_WIDTH] - Min(token->length, LONG_BYTES);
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

static pg_attribute_always_inline bool
slot_holds(const uint64 *slot, int width, const uint64 *key)
{
	uint64 difference = 0;

#pragma GCC unroll 4
	for (int i = 0; i < width; i++)
		difference |= slot[i] ^ key[i];
	return difference == 0;
}

static pg_attribute_always_inline uint32
read_slot(const uint64 *slot, int width, char *stem)
{
	memcpy(stem, slot + width, width * sizeof(uint64));
	return ((const uint8 *) (slot + width))[width * sizeof(uint64) - 1];
}

static pg_attribute_always_inline uint32
look_up(const Analyzer *analyzer, StemTable *table, int width, const Token *token, char *stem)
{
	Size size = width * sizeof(uint64);
	uint64 key[LONG_WIDTH];
	uint64 *slot = find_slot(table, width, token, key);
	uint32 length;

	if (slot_holds(slot, width, key))
		return read_slot(slot, width, stem);
	length = find_stem(analyzer, token->word, token->length, stem);
	if (length < size)
	{
		memcpy(slot, key, size);
		memcpy(slot + width, stem, size);
		((uint8 *) (slot + width))[size - 1] = length;
		table->misses++;
	}
	return length;
}

static pg_noinline uint32
stem_slowly(const Analyzer *analyzer, const Token *token, char *stem)
{
	if (!can_have_stem(analyzer, token->word, token->length))
	{
		memcpy(stem, token->word, token->length);
		return token->length;
	}
	if (token->length <= SHORT_BYTES)
		return look_up(analyzer, &analyzer->stems->short_words, SHORT_WIDTH, token, stem);
	if (token->length <= LONG_BYTES)
		return look_up(analyzer, &analyzer->stems->long_words, LONG_WIDTH, token, stem);
	return find_stem(analyzer, token->word, token->length, stem);
}

static void
grow_if_crowded(StemTable *table, int width)
{
	if (table->misses >> table->bits != 0)
		allocate_table(table, width, table->bits + 2);
}

uint32
analyzer_stem(const Analyzer *analyzer, const char *word, uint32 length, char *stem)
{
	if (analyzer->language == NULL)
	{
		memcpy(stem, word, length);
		return length;
	}
	grow_if_crowded(&analyzer->stems->short_words, SHORT_WIDTH);
	return stem_slowly(analyzer, &(Token){word, length}, stem);
}

/* A short word's key and slot, found ahead of time so that the slot can be prefetched. */
typedef struct Probe
{
	uint64 key[SHORT_WIDTH];
	const uint64 *slot;
} Probe;

void
stem_batch(Tokenizer *tokenizer)
{
	StemCache *cache = tokenizer->analyzer->stems;
	Batch *batch = &tokenizer->batch;
	Probe probes[lengthof(batch->tokens)];
	const StemTable table = cache->short_words;
	int count = batch->count;
	Token *kept = batch->tokens;
	char *stem;

	/* Pairs share their bytes in the batch, but not here. */
	if (tokenizer->stems == NULL)
		tokenizer->stems =
			MemoryContextAlloc(tokenizer->context, 2 * sizeof(batch->words) +
													   lengthof(batch->tokens) * STEM_MAX_GROWTH);
	stem = tokenizer->stems;

	for (int i = 0; i < count; i++)
	{
		probes[i].slot = find_slot(&table, SHORT_WIDTH, &batch->tokens[i], probes[i].key);
		__builtin_prefetch(probes[i].slot);
	}
	for (int i = 0; i < count; i++)
	{
		const Token *token = &batch->tokens[i];
		uint32 length;

		if (likely(token->length <= SHORT_BYTES &&
				   slot_holds(probes[i].slot, SHORT_WIDTH, probes[i].key)))
			length = read_slot(probes[i].slot, SHORT_WIDTH, stem);
		else
			length = stem_slowly(tokenizer->analyzer, token, stem);
		if (unlikely(kept != token))
			*kept = *token;
		kept->word = stem;
		kept->length = length;
		kept += length > 0;
		stem += length;
	}
	batch->count = (int) (kept - batch->tokens);
	grow_if_crowded(&cache->short_words, SHORT_WIDTH);
	grow_if_crowded(&cache->long_words, LONG_WIDTH);
}
