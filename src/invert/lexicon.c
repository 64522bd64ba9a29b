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
#include "utils/memutils.h"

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

/* A word's first slot is the top of its hash, the best mixed part of a product. */
static inline int
slot_shift(const Lexicon *lexicon)
{
	return 32 - pg_leftmost_one_pos32(slot_count(lexicon));
}

/* The rest of the hash lies above the number, so that a search passes other words unread. */
static inline uint32
slot_tag(uint32 hash, int shift)
{
	return hash << (32 - shift);
}

static void
allocate_words(Lexicon *lexicon)
{
	lexicon->words_space =
		MemoryContextAllocHuge(GetMemoryChunkContext(lexicon->slots),
							   ((size_t) lexicon->capacity + 1) * sizeof(LexiconWord));
	lexicon->words = (LexiconWord *) TYPEALIGN(sizeof(LexiconWord), lexicon->words_space);
}

void
lexicon_init(Lexicon *lexicon, uint32 expected_words)
{
	lexicon->nwords = 0;
	lexicon->nqueued = 0;
	lexicon->capacity = pg_nextpower2_32(Max(expected_words, LEXICON_MAX_QUEUED));
	lexicon->slots = palloc0(slot_count(lexicon) * sizeof(uint32));
	allocate_words(lexicon);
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
	const LexiconWord *old_words = lexicon->words;
	void *old_space = lexicon->words_space;
	uint32 mask;

	lexicon->capacity *= 2;
	allocate_words(lexicon);
	memcpy(lexicon->words, old_words, lexicon->nwords * sizeof(LexiconWord));
	pfree(old_space);
	lexicon->slots = repalloc_huge(lexicon->slots, slot_count(lexicon) * sizeof(uint32));
	memset(lexicon->slots, 0, slot_count(lexicon) * sizeof(uint32));
	mask = slot_count(lexicon) - 1;
	for (uint32 number = 0; number < lexicon->nwords; number++)
	{
		uint32 hash = lexicon->words[number].hash;
		uint32 slot = hash >> slot_shift(lexicon);

		while (lexicon->slots[slot] != 0)
			slot = (slot + 1) & mask;
		lexicon->slots[slot] = slot_tag(hash, slot_shift(lexicon)) | (number + 1);
	}
}

static inline void
make_key(LexiconWord *key, int column, const Token *token, uint64 seed)
{
	uint32 length = token->length;
	uint64 mask[2];
	uint64 head[2];
	uint64 hash;

	memcpy(mask, HEAD_MASK + LEXICON_INLINE_BYTES - Min(length, LEXICON_INLINE_BYTES),
		   sizeof(mask));
	memcpy(head, token->word, sizeof(head));
	head[0] &= mask[0];
	head[1] &= mask[1];
	if (unlikely(length > LEXICON_INLINE_BYTES))
		seed = hash_bytes_extended((const uint8 *) token->word, (int) length, seed);

	hash = (head[0] ^ seed) * UINT64CONST(0x9E3779B97F4A7C15);
	hash = (hash ^ hash >> 32 ^ head[1]) * UINT64CONST(0xBF58476D1CE4E5B9);
	key->head[0] = head[0];
	key->head[1] = head[1];
	key->length = (uint16) length;
	key->column = (uint16) column;
	key->hash = (uint32) (hash >> 32);
}

bool
lexicon_queue(Lexicon *lexicon, int column, const Token *tokens, int ntokens)
{
	LexiconWord *keys = lexicon->queued + lexicon->nqueued;
	const char **bytes = lexicon->queued_bytes + lexicon->nqueued;
	const uint32 *slots = lexicon->slots;
	uint64 seed = lexicon->seed + column;
	int shift = slot_shift(lexicon);
	bool has_long_word = false;

	for (int i = 0; i < ntokens; i++)
	{
		make_key(&keys[i], column, &tokens[i], seed);
		__builtin_prefetch(&slots[keys[i].hash >> shift]);
		if (unlikely(keys[i].length > LEXICON_INLINE_BYTES))
		{
			bytes[i] = tokens[i].word;
			has_long_word = true;
		}
	}
	lexicon->nqueued += ntokens;
	return has_long_word || lexicon->nqueued >= LEXICON_BATCH;
}

static inline bool
is_queued_word(const Lexicon *lexicon, const LexiconWord *word, uint32 index)
{
	const LexiconWord *key = &lexicon->queued[index];

	if (((word->head[0] ^ key->head[0]) | (word->head[1] ^ key->head[1]) |
		 (word->length ^ key->length) | (word->column ^ key->column)) != 0)
		return false;
	return likely(key->length <= LEXICON_INLINE_BYTES) ||
		   memcmp(lexicon_bytes(lexicon, word), lexicon->queued_bytes[index], key->length) == 0;
}

/* Returns the new word's number plus 1. */
static inline uint32
append_queued_word(Lexicon *lexicon, uint32 index)
{
	LexiconWord *word = &lexicon->words[lexicon->nwords];

	*word = lexicon->queued[index];
	word->count = 0;
	word->offset = lexicon->long_words.len;
	if (word->length > LEXICON_INLINE_BYTES)
		appendBinaryStringInfoNT(&lexicon->long_words, lexicon->queued_bytes[index], word->length);
	return ++lexicon->nwords;
}

void
lexicon_resolve(Lexicon *lexicon, uint32 *numbers)
{
	uint32 count = lexicon->nqueued;
	LexiconWord *words;
	uint32 *slots;
	uint32 mask;
	int shift;

	if (lexicon->nwords + count > lexicon->capacity)
		grow(lexicon);
	words = lexicon->words;
	slots = lexicon->slots;
	mask = slot_count(lexicon) - 1;
	shift = slot_shift(lexicon);

	for (uint32 i = 0; i < count; i++)
		__builtin_prefetch(words + (slots[lexicon->queued[i].hash >> shift] & mask) - 1);
	for (uint32 i = 0; i < count; i++)
	{
		uint32 slot = lexicon->queued[i].hash >> shift;
		uint32 tag = slot_tag(lexicon->queued[i].hash, shift);
		uint32 found;

		for (;; slot = (slot + 1) & mask)
		{
			found = slots[slot] ^ tag;
			if (unlikely(slots[slot] == 0))
			{
				found = append_queued_word(lexicon, i);
				slots[slot] = tag | found;
				break;
			}
			if (likely(found <= mask && is_queued_word(lexicon, &words[found - 1], i)))
				break;
		}
		numbers[i] = found - 1;
		words[found - 1].count++;
	}
	lexicon->nqueued = 0;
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
		sorted[number].count = word->count;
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
