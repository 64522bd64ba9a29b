/*
 * bitpack.h
 *		Integers of 0 to 31 bits, back to back, low bits first.
 *
 * Any one value can be read without the others, and eight fill a whole number of bytes, so one
 * vector shuffle serves a whole run.
 */
#ifndef INVIDX_BITPACK_H
#define INVIDX_BITPACK_H

#include "c.h"

#include "codec/cpu.h"
#include "port/pg_bswap.h"

#define BITPACK_MAX_WIDTH 31

/* Readers and writers may touch this many bytes beyond the packed ones. */
#define BITPACK_SLACK_BYTES 32

/* Unpacking may write this many values beyond the wanted ones. */
#define BITPACK_SLACK_VALUES 8

#ifdef WORDS_BIGENDIAN
#define LITTLE_ENDIAN64(x) pg_bswap64(x)
#else
#define LITTLE_ENDIAN64(x) (x)
#endif

static inline int
bitpack_width(uint32 largest)
{
	return largest == 0 ? 0 : 32 - __builtin_clz(largest);
}

static inline size_t
bitpack_size(size_t nvalues, int width)
{
	return (nvalues * width + 7) / 8;
}

static ALWAYS_INLINE uint32
bitpack_get(const uint8 *packed, uint64 bit, int width)
{
	uint64 word;

	memcpy(&word, packed + bit / 8, sizeof(word));
	return (uint32) (LITTLE_ENDIAN64(word) >> (bit % 8)) & ((1U << width) - 1);
}

/* Writes from bit "bit" of "packed" on, keeping the bits below it.  Returns the next free bit. */
extern uint64 bitpack(uint8 *packed, uint64 bit, const uint32 *values, size_t nvalues, int width);

/* Gives each value plus one. */
extern void bitunpack_counts(const uint8 *packed, size_t nvalues, int width, uint32 *out);

/*
 * Gives an increasing sequence.  Each packed value is how many integers were skipped: from
 * "first" for the first, and after the one before for the others.  "bit" is below 8.
 */
extern void bitunpack_gaps(const uint8 *packed, int bit, size_t nvalues, int width, uint32 first,
						   uint32 *out);

/* So many values are compared with a sequence at once. */
#define BITPACK_MATCH_VALUES 8

/*
 * Sets bit i of the result if the sequence that bitunpack_gaps() would give holds wanted[i], and
 * that is below 2^31.
 */
extern uint32 bitpack_match_gaps(const uint8 *packed, int bit, size_t nvalues, int width,
								 uint32 first, const uint32 wanted[BITPACK_MATCH_VALUES]);

#endif
