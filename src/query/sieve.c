/*
 * sieve.c
 *		A segment's short words in memory, arranged to find those near a misspelled one.
 *
 * Any two characters may start a word that is two edits away, so a walk of the dictionary must
 * seek in thousands of leaves, which lie all over the segment.  Here words are grouped by length,
 * each with the set of its characters, hashed to 32 bits.  An edit takes at most one member from
 * that set and adds at most one, which rules out nearly every word in a few instructions.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "analysis/encoding.h"
#include "codec/cpu.h"
#include "query/sieve.h"

#define SIEVE_MAX_CHARS 24
#define SIEVE_MAX_WORD_BYTES (SIEVE_MAX_CHARS * U8_MAX_LENGTH)
#define SIEVE_MAX_BYTES ((size_t) 32 * 1024 * 1024)

/* A seek takes about as long as adding this many words. */
#define WORDS_PER_SEEK 16

/* Sets are tested this many at a time, so a group's may be read this far past their end. */
#define BATCH_SETS 32

/* Words of the same numbers of characters and of bytes. */
typedef struct SieveGroup
{
	int chars;
	uint32 length;
	uint32 count;
	const uint32 *sets;
	const uint8 *words;
} SieveGroup;

typedef struct GroupDraft
{
	Uint32Array sets;
	ByteArray words;
} GroupDraft;

typedef struct Draft
{
	size_t size;
	int ngroups;
	GroupDraft groups[SIEVE_MAX_CHARS + 1][SIEVE_MAX_WORD_BYTES + 1];
} Draft;

/* A character's bit comes from its last byte, so each letter of an alphabet has its own. */
static uint32
character_set(const char *word, uint32 length)
{
	uint32 set = 0;

	for (uint32 i = 0; i < length; i++)
		if (i + 1 == length || !U8_IS_TRAIL(word[i + 1]))
			set |= 1U << ((uint8) word[i] % 32);
	return set;
}

static void
draft_word(Draft *draft, const char *word, uint32 length)
{
	uint32 chars = utf8_count_chars(word, length);
	GroupDraft *group;

	if (chars > SIEVE_MAX_CHARS || length > SIEVE_MAX_WORD_BYTES || word_is_hidden(word, length))
		return;
	group = &draft->groups[chars][length];
	draft->ngroups += group->sets.count == 0;
	draft->size += sizeof(uint32) + length;
	ARRAY_APPEND(CurrentMemoryContext, group->sets, character_set(word, length));
	ARRAY_RESERVE(CurrentMemoryContext, group->words, length);
	memcpy(group->words.items + group->words.count, word, length);
	group->words.count += length;
}

/* One allocation holds the groups, then each one's sets and words. */
static void
keep_draft(Sieve *sieve, const Draft *draft, MemoryContext context)
{
	SieveGroup *groups =
		MemoryContextAllocZero(context, draft->ngroups * (sizeof(SieveGroup) + sizeof(uint32)) +
											draft->size + BATCH_SETS * sizeof(uint32));
	char *space = (char *) (groups + draft->ngroups);

	for (int chars = 0; chars <= SIEVE_MAX_CHARS; chars++)
		for (uint32 length = 1; length <= SIEVE_MAX_WORD_BYTES; length++)
		{
			const GroupDraft *group = &draft->groups[chars][length];
			size_t sets_size = group->sets.count * sizeof(uint32);

			if (group->sets.count == 0)
				continue;
			groups[sieve->ngroups++] = (SieveGroup){
				chars, length, group->sets.count, memcpy(space, group->sets.items, sets_size),
				memcpy(space + sets_size, group->words.items, group->words.count)};
			space += sets_size + INTALIGN(group->words.count);
		}
	sieve->groups = groups;
}

static void
fill_sieve(Sieve *sieve, Segment *segment, int column)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "invidx sieve", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Draft *draft = palloc0(sizeof(Draft));
	uint8 prefix = column;
	DictionaryCursor cursor;
	bool has_word = dictionary_first(&cursor, segment, &prefix, 1);

	for (; has_word && draft->size <= SIEVE_MAX_BYTES; has_word = dictionary_next(&cursor))
	{
		CHECK_FOR_INTERRUPTS();
		draft_word(draft, (const char *) cursor.key.bytes + 1, cursor.key.length - 1);
	}
	if (!has_word)
		keep_draft(sieve, draft, segment->stored->context);
	sieve->was_tried = true;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

Sieve *
segment_sieve(Segment *segment, int column)
{
	Sieve **sieve = &segment->outline->sieves[column];

	if (*sieve == NULL)
		*sieve = MemoryContextAllocZero(segment->stored->context, sizeof(Sieve));
	if (!(*sieve)->was_tried && (*sieve)->seeks > segment_nwords(segment) / WORDS_PER_SEEK)
		fill_sieve(*sieve, segment, column);
	return *sieve;
}

/* Without its lowest "count" members, which is at most TYPO_MAX_EDITS. */
static ALWAYS_INLINE uint32
drop_members(uint32 set, int count)
{
	set &= set - (count >= 1);
	return set & (set - (count >= 2));
}

/* Which sets of a batch lack at most "lost" members of "typed", and add at most "gained". */
static ALWAYS_INLINE uint32
near_sets(const uint32 *sets, uint32 typed, int lost, int gained)
{
	static const uint32 bits[BATCH_SETS] = {
		1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,  1U << 7,
		1U << 8,  1U << 9,  1U << 10, 1U << 11, 1U << 12, 1U << 13, 1U << 14, 1U << 15,
		1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20, 1U << 21, 1U << 22, 1U << 23,
		1U << 24, 1U << 25, 1U << 26, 1U << 27, 1U << 28, 1U << 29, 1U << 30, 1U << 31};
	uint32 near = 0;

	for (int i = 0; i < BATCH_SETS; i++)
	{
		uint32 excess =
			drop_members(typed & ~sets[i], lost) | drop_members(sets[i] & ~typed, gained);

		near |= bits[i] & -(uint32) (excess == 0);
	}
	return near;
}

/* Of the edits that make a word longer, none can take a character away; and the reverse. */
static ALWAYS_INLINE size_t
sift_group_body(const SieveGroup *group, uint32 typed, TypoMatcher *typo, KeyArray *words)
{
	int lost = typo->max_edits - Max(group->chars - typo->nchars, 0);
	int gained = typo->max_edits - Max(typo->nchars - group->chars, 0);

	for (uint32 first = 0; lost >= 0 && gained >= 0 && first < group->count; first += BATCH_SETS)
	{
		for (uint32 near = near_sets(group->sets + first, typed, lost, gained); near != 0;
			 near &= near - 1)
		{
			uint32 number = first + pg_rightmost_one_pos32(near);
			DictionaryKey word = {group->words + (size_t) number * group->length, group->length};

			if (number < group->count &&
				typo_matcher_test(typo, (const char *) word.bytes, word.length))
				ARRAY_APPEND(CurrentMemoryContext, *words, word);
		}
	}
	return words->count;
}

static size_t sift_group(const SieveGroup *group, uint32 typed, TypoMatcher *typo, KeyArray *words);
CPU_DISPATCH(size_t, sift_group,
			 (const SieveGroup *group, uint32 typed, TypoMatcher *typo, KeyArray *words),
			 (group, typed, typo, words))

bool
sieve_sift(const Sieve *sieve, const QueryTerm *term, TypoMatcher *typo, KeyArray *words)
{
	uint32 typed = character_set(term->word, term->length);

	if (sieve->groups == NULL || typo->nchars + typo->max_edits > SIEVE_MAX_CHARS)
		return false;
	for (int i = 0; i < sieve->ngroups; i++)
		sift_group(&sieve->groups[i], typed, typo, words);
	if (words->count > 0)
		dictionary_sort_keys(words->items, words->count);
	return true;
}
