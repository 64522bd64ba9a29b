/*
 * bitset.h
 *		Sets of small integers: member i is bit (i % 64) of word (i / 64).
 */
#ifndef INVIDX_BITSET_H
#define INVIDX_BITSET_H

#include "c.h"

#include "codec/cpu.h"

#define BITSET_WORDS(nbits) (((size_t) (nbits) + 63) / 64)

static ALWAYS_INLINE bool
bitset_has(const uint64 *set, uint32 member)
{
	return (set[member / 64] >> (member % 64)) & 1;
}

static ALWAYS_INLINE void
bitset_add(uint64 *set, uint32 member)
{
	set[member / 64] |= UINT64CONST(1) << (member % 64);
}

/* How many members of a word lie below that bit. */
static ALWAYS_INLINE uint32
word_rank(uint64 word, uint32 bit)
{
	return __builtin_popcountll(word & ((UINT64CONST(1) << bit) - 1));
}

/* How many members lie below "member", given the result of bitset_ranks(). */
static ALWAYS_INLINE uint32
bitset_rank(const uint64 *set, const uint32 *ranks, uint32 member)
{
	return ranks[member / 64] + word_rank(set[member / 64], member % 64);
}

/* The first member from "from" on, or nwords * 64. */
static ALWAYS_INLINE uint32
bitset_next(const uint64 *set, uint32 nwords, uint32 from)
{
	uint32 i = from / 64;
	uint64 word;

	if (i >= nwords)
		return nwords * 64;
	word = set[i] & (~UINT64CONST(0) << (from % 64));
	while (word == 0)
	{
		if (++i == nwords)
			return nwords * 64;
		word = set[i];
	}
	return i * 64 + __builtin_ctzll(word);
}

/* This, bitset_ranks() and bitset_list() return the number of members. */
extern uint32 bitset_count(const uint64 *set, uint32 nwords);

/* Sets ranks[i] to the number of members in the words before i. */
extern uint32 bitset_ranks(const uint64 *set, uint32 nwords, uint32 *ranks);

/* Replaces each of some members by its bitset_rank(), and returns them. */
extern uint32 *bitset_rank_each(const uint64 *set, const uint32 *ranks, uint32 *members,
								size_t nmembers);

/* Lists base + member for each member; may write this many values beyond the last. */
#define BITSET_LIST_SLACK 8
extern uint32 bitset_list(const uint64 *set, uint32 nwords, uint32 base, uint32 *out);

/* Lists whole words from *next on, and moves that on, for as long as the members fit in "room". */
extern uint32 bitset_list_some(const uint64 *set, uint32 *next, uint32 nwords, uint32 base,
							   uint32 *out, uint32 room);

#endif
