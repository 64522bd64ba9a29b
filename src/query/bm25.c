/*
 * bm25.c
 *		Shares of a score, and their bounds, many at a time.
 */
#include "postgres.h"

#include "codec/impacts.h"
#include "query/bm25.h"

/* Above any real count. */
#define ANY_COUNT 4294967296.0F

#ifdef INVIDX_HAVE_AVX2

/* A large length's code is a float's exponent and leading bits; see codec/length.h. */
static ALWAYS_INLINE AVX2_TARGET __m256
damping_avx2(const Bm25 *bm25, __m256i codes)
{
	__m256i large = _mm256_add_epi32(_mm256_slli_epi32(codes, 13),
									 _mm256_set1_epi32(((127 + 15) << 23) - (0x8000 << 13)));
	__m256 lengths = _mm256_blendv_ps(_mm256_cvtepi32_ps(codes), _mm256_castsi256_ps(large),
									  _mm256_castsi256_ps(_mm256_slli_epi32(codes, 16)));

	return _mm256_add_ps(_mm256_set1_ps(bm25->base),
						 _mm256_mul_ps(_mm256_set1_ps(bm25->per_word), lengths));
}

static ALWAYS_INLINE AVX2_TARGET __m256
share_avx2(const Bm25 *bm25, __m256 damping_per_count)
{
	return _mm256_div_ps(_mm256_set1_ps(bm25->weight),
						 _mm256_add_ps(_mm256_set1_ps(1), damping_per_count));
}

/* Returns how many documents it did. */
static AVX2_TARGET uint32
shares_avx2(const Bm25 *bm25, const uint16 *lengths, const uint32 *docs, const uint32 *counts,
			uint32 ndocs, float needed, float *shares, uint8 *reached)
{
	uint32 i;

	for (i = 0; i + 8 <= ndocs; i += 8)
	{
		const uint32 *d = docs + i;
		__m128i codes =
			_mm_setr_epi16((short) lengths[d[0]], (short) lengths[d[1]], (short) lengths[d[2]],
						   (short) lengths[d[3]], (short) lengths[d[4]], (short) lengths[d[5]],
						   (short) lengths[d[6]], (short) lengths[d[7]]);
		__m256 count = _mm256_cvtepi32_ps(_mm256_loadu_si256((const __m256i *) (counts + i)));
		__m256 share = share_avx2(
			bm25, _mm256_div_ps(damping_avx2(bm25, _mm256_cvtepu16_epi32(codes)), count));

		_mm256_storeu_ps(shares + i, share);
		reached[i / 8] =
			_mm256_movemask_ps(_mm256_cmp_ps(share, _mm256_set1_ps(needed), _CMP_GE_OQ));
	}
	return i;
}

/* Returns how many blocks it did. */
static AVX2_TARGET uint32
block_bounds_avx2(const Bm25 *bm25, const uint16 *lengths, const uint8 *counts, uint32 nblocks,
				  float *bounds, float *greatest)
{
	__m256 highest = _mm256_setzero_ps();
	float lanes[8];
	uint32 block;

	for (block = 0; block + 8 <= nblocks; block += 8)
	{
		__m256 least = _mm256_set1_ps(__builtin_inff());
		__m256 bound;

		for (size_t i = block; i < (size_t) BLOCK_IMPACTS * nblocks; i += nblocks)
		{
			__m256i codes = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *) (lengths + i)));
			__m256 count = _mm256_cvtepi32_ps(
				_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *) (counts + i))));
			__m256 is_any = _mm256_cmp_ps(count, _mm256_set1_ps(IMPACT_ANY_COUNT), _CMP_EQ_OQ);

			count = _mm256_blendv_ps(count, _mm256_set1_ps(ANY_COUNT), is_any);
			least = _mm256_min_ps(least, _mm256_div_ps(damping_avx2(bm25, codes), count));
		}
		bound = share_avx2(bm25, least);
		_mm256_storeu_ps(bounds + block, bound);
		highest = _mm256_max_ps(highest, bound);
	}

	_mm256_storeu_ps(lanes, highest);
	for (int i = 0; i < 8; i++)
		*greatest = Max(*greatest, lanes[i]);
	return block;
}

#endif

void
bm25_shares(const Bm25 *bm25, const uint16 *lengths, const uint32 *docs, const uint32 *counts,
			uint32 ndocs, float needed, float *shares, uint64 *reached)
{
	uint32 i = 0;

	for (uint32 word = 0; word < BITSET_WORDS(ndocs); word++)
		reached[word] = 0;
#ifdef INVIDX_HAVE_AVX2
	if (cpu_use_avx2)
		i = shares_avx2(bm25, lengths, docs, counts, ndocs, needed, shares, (uint8 *) reached);
#endif
	for (; i < ndocs; i++)
	{
		shares[i] = bm25_share(bm25, (float) counts[i], lengths[docs[i]]);
		reached[i / 64] |= (uint64) (shares[i] >= needed) << (i % 64);
	}
}

float
bm25_block_bounds(const Bm25 *bm25, const uint16 *lengths, const uint8 *counts, uint32 nblocks,
				  float *bounds)
{
	float greatest = 0;
	uint32 block = 0;

#ifdef INVIDX_HAVE_AVX2
	if (cpu_use_avx2)
		block = block_bounds_avx2(bm25, lengths, counts, nblocks, bounds, &greatest);
#endif
	for (; block < nblocks; block++)
	{
		float bound = 0;

		for (size_t i = block; i < (size_t) BLOCK_IMPACTS * nblocks; i += nblocks)
		{
			float count = counts[i] == IMPACT_ANY_COUNT ? ANY_COUNT : (float) counts[i];
			float share = bm25_share(bm25, count, lengths[i]);

			bound = Max(bound, share);
		}
		bounds[block] = bound;
		greatest = Max(greatest, bound);
	}
	return greatest;
}
