/*
 * positions.c
 *		What phrases and alternatives do with positions in one text.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "codec/cpu.h"
#include "query/positions.h"

#ifdef INVIDX_HAVE_AVX2

/* Up to this many positions, comparing with all of them beats a merge and its branches. */
#define COMPARE_ALL_LIMIT 32

static AVX2_TARGET void
keep_followed_avx2(Uint32Array *starts, const Uint32Array *others, int32 distance)
{
	uint32 valid = (uint32) ((UINT64CONST(1) << others->count) - 1);
	size_t kept = 0;

	for (size_t i = 0; i < starts->count; i++)
	{
		uint32 start = starts->items[i];
		__m256i wanted = _mm256_set1_epi32((int32) (start + distance));
		uint32 equal = 0;

		for (size_t j = 0; j < others->count; j += 8)
		{
			__m256i group = _mm256_loadu_si256((const __m256i *) (others->items + j));

			equal |=
				(uint32) _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(group, wanted)))
				<< j;
		}
		starts->items[kept] = start;
		kept += (equal & valid) != 0;
	}
	starts->count = kept;
}

#endif

void
positions_keep_followed(Uint32Array *starts, const Uint32Array *others, int32 distance)
{
	size_t kept = 0;

#ifdef INVIDX_HAVE_AVX2
	if (cpu_use_avx2 && others->count <= COMPARE_ALL_LIMIT)
	{
		keep_followed_avx2(starts, others, distance);
		return;
	}
#endif
	CHECK_FOR_INTERRUPTS();
	for (size_t i = 0, j = 0; i < starts->count && j < others->count;)
	{
		uint32 start = starts->items[i];
		int64 wanted = (int64) start + distance;
		int64 other = others->items[j];

		starts->items[kept] = start;
		kept += wanted == other;
		i += wanted <= other;
		j += wanted >= other;
	}
	starts->count = kept;
}

void
positions_keep_unbroken(Uint32Array *starts, const Uint32Array *breaks, uint32 span)
{
	size_t kept = 0;

	for (size_t i = 0, j = 0; i < starts->count; i++)
	{
		uint32 start = starts->items[i];

		while (j < breaks->count && breaks->items[j] < start)
			j++;
		if (j == breaks->count || breaks->items[j] - start > span)
			starts->items[kept++] = start;
	}
	starts->count = kept;
}

#define ST_SORT sort_positions
#define ST_ELEMENT_TYPE uint32
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

size_t
positions_normalize(uint32 *positions, size_t count)
{
	size_t kept = 1;

	if (count <= 1)
		return count;
	sort_positions(positions, count);
	for (size_t i = 1; i < count; i++)
	{
		if (positions[i] != positions[kept - 1])
			positions[kept++] = positions[i];
	}
	return kept;
}
