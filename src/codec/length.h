/*
 * length.h
 *		A document's length in 16 bits: exact below 32,768 words, within 0.1% from there on.
 *
 * Codes are ordered as lengths are.  A large one is a float: 1, a 5-bit exponent, 10 more bits.
 */
#ifndef INVIDX_LENGTH_H
#define INVIDX_LENGTH_H

#include "c.h"

#define LENGTH_EXACT_LIMIT 0x8000
#define LENGTH_NULL 0xFFFF

static inline uint16
length_encode(uint32 length)
{
	int exponent;

	if (length < LENGTH_EXACT_LIMIT)
		return (uint16) length;
	exponent = 16 - __builtin_clz(length);
	return (uint16) (LENGTH_EXACT_LIMIT | exponent << 10 | ((length >> (exponent + 5)) & 0x3FF));
}

static inline uint32
length_decode(uint16 code)
{
	if (code < LENGTH_EXACT_LIMIT)
		return code;
	return (uint32) ((uint64) (0x400 | (code & 0x3FF)) << (((code >> 10) & 0x1F) + 5));
}

#endif
