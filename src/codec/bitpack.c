/*
 * bitpack.c
 *		Packing and unpacking runs of integers.
 */
#include "codec/bitpack.h"

static ALWAYS_INLINE uint64
bitpack_body(uint8 *packed, uint64 bit, const uint32 *values, size_t nvalues, int width)
{
	uint8 *out = packed + bit / 8;
	unsigned npending = bit % 8;
	uint64 pending = npending > 0 ? *out & ((1U << npending) - 1) : 0;

	for (size_t i = 0; i < nvalues; i++)
	{
		uint64 word;

		pending |= (uint64) values[i] << npending;
		npending += width;
		word = LITTLE_ENDIAN64(pending);
		memcpy(out, &word, sizeof(word));
		out += npending / 8;
		pending >>= npending & ~7U;
		npending %= 8;
	}
	return bit + (uint64) nvalues * width;
}

CPU_DISPATCH(uint64, bitpack,
			 (uint8 * packed, uint64 bit, const uint32 *values, size_t nvalues, int width),
			 (packed, bit, values, nvalues, width))

#ifdef INVIDX_HAVE_AVX2

/* A value and the up to seven bits below it in its first byte must fit in a 32-bit lane. */
#define VECTOR_MAX_WIDTH 25

/* Where the eight values of a group lie.  Each half of a vector is loaded on its own. */
typedef struct GroupLayout
{
	__m256i bytes;
	__m256i shifts;
	__m256i mask;
	int upper_half;
} GroupLayout;

static ALWAYS_INLINE AVX2_TARGET GroupLayout
group_layout(int bit, int width)
{
	GroupLayout layout;
	int middle = bit + 4 * width;
	__m256i bits = _mm256_add_epi32(
		_mm256_mullo_epi16(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32(width)),
		_mm256_setr_m128i(_mm_set1_epi32(bit), _mm_set1_epi32(middle % 8)));
	__m256i spread = _mm256_setr_epi32(0, 0x04040404, 0x08080808, 0x0C0C0C0C, 0, 0x04040404,
									   0x08080808, 0x0C0C0C0C);

	layout.bytes = _mm256_add_epi8(_mm256_shuffle_epi8(_mm256_srli_epi32(bits, 3), spread),
								   _mm256_set1_epi32(0x03020100));
	layout.shifts = _mm256_and_si256(bits, _mm256_set1_epi32(7));
	layout.mask = _mm256_set1_epi32((int) ((1U << width) - 1));
	layout.upper_half = middle / 8;
	return layout;
}

static ALWAYS_INLINE AVX2_TARGET __m256i
unpack_group_plus_one(const uint8 *packed, const GroupLayout *layout)
{
	__m256i raw = _mm256_loadu2_m128i((const __m128i *) (packed + layout->upper_half),
									  (const __m128i *) packed);
	__m256i lanes = _mm256_srlv_epi32(_mm256_shuffle_epi8(raw, layout->bytes), layout->shifts);

	return _mm256_add_epi32(_mm256_and_si256(lanes, layout->mask), _mm256_set1_epi32(1));
}

static AVX2_TARGET void
unpack_counts_avx2(const uint8 *packed, size_t nvalues, int width, uint32 *out)
{
	GroupLayout layout = group_layout(0, width);

	for (size_t i = 0; i < nvalues; i += 8, packed += width)
		_mm256_storeu_si256((__m256i *) (out + i), unpack_group_plus_one(packed, &layout));
}

/* Running totals from *previous, which is moved on to the last of them. */
static ALWAYS_INLINE AVX2_TARGET __m256i
unpack_group_of_gaps(const uint8 *packed, const GroupLayout *layout, __m256i *previous)
{
	__m256i sums = unpack_group_plus_one(packed, layout);
	__m256i totals;
	__m256i values;

	sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 4));
	sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 8));
	totals = _mm256_shuffle_epi32(sums, 0xFF);
	sums = _mm256_add_epi32(sums, _mm256_permute2x128_si256(totals, totals, 0x08));
	values = _mm256_add_epi32(sums, *previous);
	*previous =
		_mm256_add_epi32(*previous, _mm256_permutevar8x32_epi32(sums, _mm256_set1_epi32(7)));
	return values;
}

static AVX2_TARGET void
unpack_gaps_avx2(const uint8 *packed, int bit, size_t nvalues, int width, uint32 first, uint32 *out)
{
	GroupLayout layout = group_layout(bit, width);
	__m256i previous = _mm256_set1_epi32((int) (first - 1));

	for (size_t i = 0; i < nvalues; i += 8, packed += width)
		_mm256_storeu_si256((__m256i *) (out + i),
							unpack_group_of_gaps(packed, &layout, &previous));
}

/* Sets the lanes of "wanted" that equal any lane in the same half of "values". */
static ALWAYS_INLINE AVX2_TARGET __m256i
equal_within_halves(__m256i wanted, __m256i values)
{
	return _mm256_or_si256(
		_mm256_or_si256(_mm256_cmpeq_epi32(wanted, values),
						_mm256_cmpeq_epi32(wanted, _mm256_shuffle_epi32(values, 0x39))),
		_mm256_or_si256(_mm256_cmpeq_epi32(wanted, _mm256_shuffle_epi32(values, 0x4E)),
						_mm256_cmpeq_epi32(wanted, _mm256_shuffle_epi32(values, 0x93))));
}

static AVX2_TARGET uint32
match_gaps_avx2(const uint8 *packed, int bit, size_t nvalues, int width, uint32 first,
				const uint32 *wanted)
{
	GroupLayout layout = group_layout(bit, width);
	__m256i previous = _mm256_set1_epi32((int) (first - 1));
	__m256i sought = _mm256_loadu_si256((const __m256i *) wanted);
	__m256i equal = _mm256_setzero_si256();

	for (int64 left = (int64) nvalues; left > 0; left -= 8, packed += width)
	{
		__m256i beyond = _mm256_cmpgt_epi32(_mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8),
											_mm256_set1_epi32((int) left));
		__m256i values = _mm256_or_si256(unpack_group_of_gaps(packed, &layout, &previous), beyond);

		equal = _mm256_or_si256(
			_mm256_or_si256(equal, equal_within_halves(sought, values)),
			equal_within_halves(sought, _mm256_permute2x128_si256(values, values, 0x01)));
	}
	return _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_andnot_si256(sought, equal)));
}

#endif

void
bitunpack_counts(const uint8 *packed, size_t nvalues, int width, uint32 *out)
{
#ifdef INVIDX_HAVE_AVX2
	if (cpu_use_avx2 && width <= VECTOR_MAX_WIDTH)
	{
		unpack_counts_avx2(packed, nvalues, width, out);
		return;
	}
#endif
	for (size_t i = 0; i < nvalues; i++)
		out[i] = bitpack_get(packed, (uint64) i * width, width) + 1;
}

void
bitunpack_gaps(const uint8 *packed, int bit, size_t nvalues, int width, uint32 first, uint32 *out)
{
#ifdef INVIDX_HAVE_AVX2
	if (cpu_use_avx2 && width <= VECTOR_MAX_WIDTH)
	{
		unpack_gaps_avx2(packed, bit, nvalues, width, first, out);
		return;
	}
#endif
	for (size_t i = 0; i < nvalues; i++)
	{
		out[i] = first + bitpack_get(packed, bit + (uint64) i * width, width);
		first = out[i] + 1;
	}
}

uint32
bitpack_match_gaps(const uint8 *packed, int bit, size_t nvalues, int width, uint32 first,
				   const uint32 wanted[BITPACK_MATCH_VALUES])
{
	uint32 matches = 0;

#ifdef INVIDX_HAVE_AVX2
	if (cpu_use_avx2 && width <= VECTOR_MAX_WIDTH)
		return match_gaps_avx2(packed, bit, nvalues, width, first, wanted);
#endif
	for (size_t i = 0; i < nvalues; i++, first++)
	{
		first += bitpack_get(packed, bit + (uint64) i * width, width);
		for (int j = 0; j < BITPACK_MATCH_VALUES; j++)
			matches |= (uint32) (wanted[j] == first && first <= PG_INT32_MAX) << j;
	}
	return matches;
}
