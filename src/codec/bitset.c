/*
 * bitset.c
 *		Counting and listing the members of bitsets.
 */
#include "codec/bitset.h"

static ALWAYS_INLINE uint32
bitset_count_body(const uint64 *set, uint32 nwords)
{
	uint32 total = 0;

	for (uint32 i = 0; i < nwords; i++)
		total += __builtin_popcountll(set[i]);
	return total;
}

CPU_DISPATCH(uint32, bitset_count, (const uint64 *set, uint32 nwords), (set, nwords))

static ALWAYS_INLINE uint32
bitset_ranks_body(const uint64 *set, uint32 nwords, uint32 *ranks)
{
	uint32 total = 0;

	for (uint32 i = 0; i < nwords; i++)
	{
		ranks[i] = total;
		total += __builtin_popcountll(set[i]);
	}
	return total;
}

CPU_DISPATCH(uint32, bitset_ranks, (const uint64 *set, uint32 nwords, uint32 *ranks),
			 (set, nwords, ranks))

static ALWAYS_INLINE uint32 *
bitset_rank_each_body(const uint64 *set, const uint32 *ranks, uint32 *members, size_t nmembers)
{
	for (size_t i = 0; i < nmembers; i++)
		members[i] = bitset_rank(set, ranks, members[i]);
	return members;
}

CPU_DISPATCH(uint32 *, bitset_rank_each,
			 (const uint64 *set, const uint32 *ranks, uint32 *members, size_t nmembers),
			 (set, ranks, members, nmembers))

/* Members are written eight at a time, wanted or not, to spare a hard-to-predict branch each. */
static ALWAYS_INLINE uint32
bitset_list_some_body(const uint64 *set, uint32 *next, uint32 nwords, uint32 base, uint32 *out,
					  uint32 room)
{
	uint32 total = 0;
	uint32 i;

	for (i = *next; i < nwords && total + __builtin_popcountll(set[i]) <= room; i++)
	{
		uint64 word = set[i];
		uint32 *members = out + total;

		total += __builtin_popcountll(word);
		for (; word != 0; members += BITSET_LIST_SLACK)
		{
#pragma GCC unroll 8
			for (int j = 0; j < BITSET_LIST_SLACK; j++)
			{
				members[j] = base + i * 64 + __builtin_ctzll(word | UINT64CONST(1) << 63);
				word &= word - 1;
			}
		}
	}
	*next = i;
	return total;
}

CPU_DISPATCH(uint32, bitset_list_some,
			 (const uint64 *set, uint32 *next, uint32 nwords, uint32 base, uint32 *out,
			  uint32 room),
			 (set, next, nwords, base, out, room))

uint32
bitset_list(const uint64 *set, uint32 nwords, uint32 base, uint32 *out)
{
	return bitset_list_some(set, &(uint32){0}, nwords, base, out, PG_UINT32_MAX);
}
