/*
 * block.c
 *		Encoding and decoding blocks of postings.  The grammar is in block.h.
 */
#include "codec/block.h"

#define HEADER_BYTES 2

static inline uint32
count_groups(uint32 ndocs)
{
	return (ndocs + BLOCK_GROUP_DOCS - 1) / BLOCK_GROUP_DOCS;
}

static inline uint32
bitset_words(uint32 first, uint32 last)
{
	return last / 64 - first / 64 + 1;
}

static uint8 *
pack_values(uint8 *out, const uint32 *values, int nvalues, int width)
{
	bitpack(out, 0, values, nvalues, width);
	return out + bitpack_size(nvalues, width);
}

static uint8 *
encode_bitset(const BlockContents *contents, uint32 first, uint32 nwords, uint8 *out)
{
	uint64 words[BLOCK_BITSET_MAX_WORDS] = {0};

	for (int i = 0; i < contents->ndocs; i++)
		bitset_add(words, contents->docs[i] - first / 64 * 64);
	memcpy(out, words, nwords * sizeof(uint64));
	return out + nwords * sizeof(uint64);
}

size_t
block_encode(const BlockContents *contents, uint32 first, bool allow_bitset, uint8 *out)
{
	int ndocs = contents->ndocs;
	uint32 nwords = bitset_words(first, contents->docs[ndocs - 1]);
	uint8 *next = out + HEADER_BYTES;
	uint32 values[BLOCK_DOCS] = {0};
	uint32 all = 0;

	if (allow_bitset && nwords <= BLOCK_BITSET_MAX_WORDS)
	{
		out[0] = BLOCK_BITSET + nwords;
		next = encode_bitset(contents, first, nwords, next);
	}
	else
	{
		for (int i = 0; i < ndocs; i++)
		{
			values[i] = contents->docs[i] - first;
			first = contents->docs[i] + 1;
			all |= values[i];
		}
		out[0] = bitpack_width(all);
		next = pack_values(next, values, ndocs, out[0]);
	}

	all = 0;
	for (int i = 0; i < ndocs; i++)
	{
		values[i] = contents->counts[i] - 1;
		all |= values[i];
	}
	out[1] = bitpack_width(all);
	next = pack_values(next, values, ndocs, out[1]);

	next = pack_values(next, contents->widths, (int) count_groups(ndocs), BLOCK_WIDTH_BITS);
	if (contents->positions != 0)
		next = varint_put(next, contents->positions);
	return next - out;
}

bool
block_parse(Block *block)
{
	int format = block->bytes[0];
	size_t doc_bytes;

	if (block->size < HEADER_BYTES || block->bytes[1] > BITPACK_MAX_WIDTH)
		return false;
	if (format <= BLOCK_MAX_GAP_WIDTH)
	{
		block->nwords = 0;
		doc_bytes = bitpack_size(block->ndocs, format);
	}
	else
	{
		block->nwords = format - BLOCK_BITSET;
		if (block->nwords > BLOCK_BITSET_MAX_WORDS ||
			block->nwords != (int) bitset_words(block->first, block->last))
			return false;
		doc_bytes = block->nwords * sizeof(uint64);
		memcpy(block->words, block->bytes + HEADER_BYTES, sizeof(block->words));
	}
	block->count_width = block->bytes[1];
	block->counts = block->bytes + HEADER_BYTES + doc_bytes;
	return HEADER_BYTES + doc_bytes + bitpack_size(block->ndocs, block->count_width) < block->size;
}

bool
block_read_docs(const Block *block, uint32 *docs)
{
	if (block->nwords == 0)
		bitunpack_gaps(block->bytes + HEADER_BYTES, 0, block->ndocs, block->bytes[0], block->first,
					   docs);
	else if (bitset_count(block->words, block->nwords) == block->ndocs)
		bitset_list(block->words, block->nwords, block->first / 64 * 64, docs);
	else
		return false;
	return docs[0] >= block->first && docs[block->ndocs - 1] <= block->last;
}

bool
block_map_positions(const Block *block, PositionMap *map)
{
	uint32 ngroups = count_groups(block->ndocs);
	const uint8 *counts_end = block->counts + bitpack_size(block->ndocs, block->count_width);
	ByteReader in = {counts_end, block->bytes + block->size};
	const uint8 *widths = bytes_get(&in, bitpack_size(ngroups, BLOCK_WIDTH_BITS));
	uint64 bit = in.next < in.end ? varint_get(&in) * 8 : 0;
	bool valid = true;

	if (in.overrun)
		return false;

	/* Read as gaps, "count - 1" adds up to running totals. */
	map->before[0] = 0;
	bitunpack_gaps(block->counts, 0, block->ndocs, block->count_width, 1, map->before + 1);

	for (uint32 group = 0; group < ngroups; group++)
	{
		uint32 start = group * BLOCK_GROUP_DOCS;
		uint32 end = Min(start + BLOCK_GROUP_DOCS, block->ndocs);
		uint32 width = bitpack_get(widths, (uint64) group * BLOCK_WIDTH_BITS, BLOCK_WIDTH_BITS);

		valid &= width > 0;
		map->widths[group] = width;
		map->group_bits[group] = bit;
		bit += (uint64) (map->before[end] - map->before[start]) * width;
	}
	return valid;
}
