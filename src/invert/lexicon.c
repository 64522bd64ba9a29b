/*
 * lexicon.c
 *		Numbering and sorting the words of a chunk.
 *
 * Slots are only four bytes, and words lie in order of first use, so the frequent ones share a
 * few cache lines and never lose their slot to a rare one.  Short words compare as two integers.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "common/pg_prng.h"
#include "port/pg_bitutils.h"

#include "invert/lexicon.h"
#include "invert/run.h"

StaticAssertDecl(LEXICON_INLINE_BYTES <= TOKEN_READABLE_BYTES, "a word's head must be readable");

/* Fewer words are sorted by comparison alone. */
#define RADIX_SORT_MIN_WORDS 128

/* The 16 bytes from HEAD_MASK[16 - n] on keep the first n bytes of a head. */
static const uint8 HEAD_MASK[2 * LEXICON_INLINE_BYTES] = {
	0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF};

static inline uint32
slot_count(const Lexicon *lexicon)
{
	return lexicon->capacity * LEXICON_SLOTS_PER_WORD;
}

void
lexicon_init(Lexicon *lexicon, uint32 expected_words)
{
	lexicon->nwords = 0;
	lexicon->capacity = pg_nextpower2_32(Max(expected_words, LEXICON_BATCH));
	lexicon->words = palloc(lexicon->capacity * sizeof(LexiconWord));
	lexicon->slots = palloc0(slot_count(lexicon) * sizeof(uint32));
	/* Random, so that no text can be made to collide. */
	lexicon->seed = pg_prng_uint64(&pg_global_prng_state);
	initStringInfo(&lexicon->long_words);
}

void
lexicon_clear(Lexicon *lexicon)
{
	lexicon->nwords = 0;
	memset(lexicon->slots, 0, slot_count(lexicon) * sizeof(uint32));
	resetStringInfo(&lexicon->long_words);
}

static void
grow(Lexicon *lexicon)
{
	uint32 mask;

	lexicon->capacity *= 2;
	lexicon->words = repalloc_huge(lexicon->words, lexicon->capacity * sizeof(LexiconWord));
	lexicon->slots = repalloc_huge(lexicon->slots, slot_count(lexicon) * sizeof(uint32));
	memset(lexicon->slots, 0, slot_count(lexicon) * sizeof(uint32));
	mask = slot_count(lexicon) - 1;
	for (uint32 number = 0; number < lexicon->nwords; number++)
	{
		uint32 slot = lexicon->words[number].hash & mask;

		while (lexicon->slots[slot] != 0)
			slot = (slot + 1) & mask;
		lexicon->slots[slot] = number + 1;
	}
}

/* Fills in the head and the hash. */
static inline void
make_key(LexiconWord *key, const Token *token, uint64 seed)
{
	uint64 mask[2];
	uint64 head[2];
	uint64 hash;

	memcpy(mask, HEAD_MASK + LEXICON_INLINE_BYTES - Min(token->length, LEXICON_INLINE_BYTES),
		   sizeof(mask));
	memcpy(head, token->word, sizeof(head));
	key->head[0] = head[0] & mask[0];
	key->head[1] = head[1] & mask[1];
	if (unlikely(token->length > LEXICON_INLINE_BYTES))
		seed = hash_bytes_extended((const uint8 *) token->word, (int) token->length, seed);

	hash = (key->head[0] ^ seed) * UINT64CONST(0x9E3779B97F4A7C15);
	hash = (hash ^ hash >> 32 ^ key->head[1]) * UINT64CONST(0xBF58476D1CE4E5B9);
	key->hash = (uint32) (((hash ^ hash >> 32) * UINT64CONST(0x94D049BB133111EB)) >> 32);
}

static inline bool
is_word(const Lexicon *lexicon, const LexiconWord *word, const LexiconWord *key, int column,
		const Token *token)
{
	if (((word->head[0] ^ key->head[0]) | (word->head[1] ^ key->head[1]) |
		 (word->length ^ token->length) | (word->column ^ column)) != 0)
		return false;
	return likely(token->length <= LEXICON_INLINE_BYTES) ||
		   memcmp(lexicon_bytes(lexicon, word), token->word, token->length) == 0;
}

static inline void
append_word(Lexicon *lexicon, const LexiconWord *key, int column, const Token *token)
{
	lexicon->words[lexicon->nwords++] = (LexiconWord){.head = {key->head[0], key->head[1]},
													  .length = (uint16) token->length,
													  .column = (uint16) column,
													  .hash = key->hash,
													  .offset = lexicon->long_words.len};
	if (token->length > LEXICON_INLINE_BYTES)
		appendBinaryStringInfoNT(&lexicon->long_words, token->word, (int) token->length);
}

/* In three passes, so that the cache misses of a batch overlap. */
void
lexicon_add(Lexicon *lexicon, int column, const Token *tokens, int ntokens, uint32 *numbers)
{
	LexiconWord keys[LEXICON_BATCH];
	LexiconWord *words;
	uint32 *slots;
	uint32 mask;

	if (lexicon->nwords + ntokens > lexicon->capacity)
		grow(lexicon);
	words = lexicon->words;
	slots = lexicon->slots;
	mask = slot_count(lexicon) - 1;

	for (int i = 0; i < ntokens; i++)
	{
		make_key(&keys[i], &tokens[i], lexicon->seed + column);
		__builtin_prefetch(&slots[keys[i].hash & mask]);
	}
	for (int i = 0; i < ntokens; i++)
		__builtin_prefetch(words + slots[keys[i].hash & mask] - 1);
	for (int i = 0; i < ntokens; i++)
	{
		uint32 slot = keys[i].hash & mask;

		while (slots[slot] != 0 &&
			   unlikely(!is_word(lexicon, &words[slots[slot] - 1], &keys[i], column, &tokens[i])))
			slot = (slot + 1) & mask;
		if (unlikely(slots[slot] == 0))
		{
			append_word(lexicon, &keys[i], column, &tokens[i]);
			slots[slot] = lexicon->nwords;
		}
		numbers[i] = slots[slot] - 1;
		words[numbers[i]].count++;
	}
}

static inline int
compare_sorted_words(const SortedWord *a, const SortedWord *b, const Lexicon *lexicon)
{
	const LexiconWord *first = &lexicon->words[a->number];
	const LexiconWord *second = &lexicon->words[b->number];

	if (a->prefix != b->prefix)
		return a->prefix < b->prefix ? -1 : 1;
	return word_compare(lexicon_bytes(lexicon, first), first->length,
						lexicon_bytes(lexicon, second), second->length);
}

#define ST_SORT sort_by_comparison
#define ST_ELEMENT_TYPE SortedWord
#define ST_COMPARE_ARG_TYPE const Lexicon
#define ST_COMPARE(a, b, lexicon) compare_sorted_words(a, b, lexicon)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* A radix sort from the lowest byte up, between two arrays.  Returns the one with the result. */
static SortedWord *
sort_by_prefix(SortedWord *from, SortedWord *to, uint32 count)
{
	uint32 starts[sizeof(uint64)][256] = {0};

	for (uint32 i = 0; i < count; i++)
	{
		for (size_t byte = 0; byte < sizeof(uint64); byte++)
			starts[byte][(uint8) (from[i].prefix >> (8 * byte))]++;
	}
	for (size_t byte = 0; byte < sizeof(uint64); byte++)
	{
		uint32 *start = starts[byte];
		SortedWord *filled = to;

		if (start[(uint8) (from[0].prefix >> (8 * byte))] == count)
			continue;
		for (uint32 value = 0, sum = 0; value < 256; value++)
		{
			sum += start[value];
			start[value] = sum - start[value];
		}
		for (uint32 i = 0; i < count; i++)
			to[start[(uint8) (from[i].prefix >> (8 * byte))]++] = from[i];
		to = from;
		from = filled;
	}
	return from;
}

const SortedWord *
lexicon_sort(const Lexicon *lexicon, SortedWord *space)
{
	uint32 count = lexicon->nwords;
	SortedWord *sorted = space;

	for (uint32 number = 0; number < count; number++)
	{
		const LexiconWord *word = &lexicon->words[number];

		sorted[number].prefix =
			word_sort_prefix(word->column, (const char *) word->head, word->length);
		sorted[number].number = number;
	}
	if (count < RADIX_SORT_MIN_WORDS)
	{
		sort_by_comparison(sorted, count, lexicon);
		return sorted;
	}

	sorted = sort_by_prefix(space, space + count, count);
	for (uint32 start = 0, end = 1; start < count; start = end++)
	{
		while (end < count && sorted[end].prefix == sorted[start].prefix)
			end++;
		if (end - start > 1)
			sort_by_comparison(sorted + start, end - start, lexicon);
	}
	return sorted;
}
