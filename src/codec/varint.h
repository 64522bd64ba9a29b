/*
 * varint.h
 *		Unsigned integers, seven bits to a byte, low bits first.
 */
#ifndef INVIDX_VARINT_H
#define INVIDX_VARINT_H

#include "c.h"

#define VARINT_MAX_BYTES 10

static inline uint8 *
varint_put(uint8 *out, uint64 value)
{
	while (value >= 0x80)
	{
		*out++ = (uint8) (value | 0x80);
		value >>= 7;
	}
	*out++ = (uint8) value;
	return out;
}

/* Untrusted bytes.  A read past the end gives zero and sets "overrun", to be checked once. */
typedef struct ByteReader
{
	const uint8 *next;
	const uint8 *end;
	bool overrun;
} ByteReader;

static inline uint64
varint_get(ByteReader *in)
{
	uint64 value = 0;

	for (int shift = 0; shift < 64 && in->next < in->end; shift += 7)
	{
		uint8 byte = *in->next++;

		value |= (uint64) (byte & 0x7F) << shift;
		if (byte < 0x80)
			return value;
	}
	in->overrun = true;
	return 0;
}

/* Steps over "length" bytes and returns them, or NULL if there are fewer. */
static inline const uint8 *
bytes_get(ByteReader *in, uint64 length)
{
	if (length > (uint64) (in->end - in->next))
	{
		in->overrun = true;
		return NULL;
	}
	in->next += length;
	return in->next - length;
}

#endif
