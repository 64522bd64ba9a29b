/*
 * block.c
 *		Encoding and decoding blocks of postings.  The grammar is in block.h.
 */
#include "codec/block.h"

#define COUNT_WIDTH 0
#define GAP_WIDTH 1

static inline uint32
count_groups(uint32 ndocs)
{
	return (ndocs + BLOCK_GROUP_DOCS - 1) / BLOCK_GROUP_DOCS;
}

static uint8 *
pack_values(uint8 *out, const uint32 *values, int nvalues, int width)
{
	bitpack(out, 0, values, nvalues, width);
	return out + bitpack_size(nvalues, width);
}

size_t
block_encode(const BlockContents *contents, uint32 first, uint8 *out)
{
	int ndocs = contents->ndocs;
	uint32 values[BLOCK_DOCS];
	uint32 all = 0;
	uint8 *next;

	if (ndocs <= 0)
		pg_unreachable();
	for (int i = 0; i < ndocs; i++)
	{
		values[i] = contents->counts[i] - 1;
		all |= values[i];
	}
	out[COUNT_WIDTH] = bitpack_width(all);
	next = pack_values(out + BLOCK_HEADER_BYTES, values, ndocs, out[COUNT_WIDTH]);
	next = pack_values(next, contents->widths, (int) count_groups(ndocs), BLOCK_WIDTH_BITS);
	if (contents->positions != 0)
		next = varint_put(next, contents->positions);

	all = 0;
	for (int i = 0; i < ndocs; i++)
	{
		values[i] = contents->docs[i] - first;
		first = contents->docs[i] + 1;
		all |= values[i];
	}
	out[GAP_WIDTH] = bitpack_width(all);
	return pack_values(next, values, ndocs, out[GAP_WIDTH]) - out;
}

size_t
block_drop_gaps(uint8 *bytes, size_t size, uint32 ndocs)
{
	size -= bitpack_size(ndocs, bytes[GAP_WIDTH]);
	bytes[GAP_WIDTH] = 0;
	return size;
}

static inline size_t
part_size(PackedBlock block, int part)
{
	return bitpack_size(block.ndocs, block.bytes[part]);
}

static inline bool
parts_fit(PackedBlock block)
{
	return block.bytes[COUNT_WIDTH] <= BITPACK_MAX_WIDTH &&
		   block.bytes[GAP_WIDTH] <= BLOCK_MAX_GAP_WIDTH &&
		   BLOCK_HEADER_BYTES + part_size(block, COUNT_WIDTH) + part_size(block, GAP_WIDTH) <
			   block.size;
}

/* No sum of gaps overflows, so the documents increase. */
bool
block_read_docs(PackedBlock block, uint32 first, uint32 last, uint32 *docs)
{
	if (!parts_fit(block))
		return false;
	bitunpack_gaps(block.bytes + block.size - part_size(block, GAP_WIDTH), 0, block.ndocs,
				   block.bytes[GAP_WIDTH], first, docs);
	return docs[block.ndocs - 1] <= last;
}

bool
block_read_counts(PackedBlock block, uint32 *counts)
{
	if (!parts_fit(block))
		return false;
	bitunpack_counts(block.bytes + BLOCK_HEADER_BYTES, block.ndocs, block.bytes[COUNT_WIDTH],
					 counts);
	return true;
}

bool
block_map_positions(PackedBlock block, PositionMap *map)
{
	uint32 ngroups = count_groups(block.ndocs);
	const uint8 *counts = block.bytes + BLOCK_HEADER_BYTES;
	const uint8 *widths;
	ByteReader in;
	uint64 bit;
	bool valid = true;

	if (!parts_fit(block))
		return false;
	in = (ByteReader){counts + part_size(block, COUNT_WIDTH),
					  block.bytes + block.size - part_size(block, GAP_WIDTH)};
	widths = bytes_get(&in, bitpack_size(ngroups, BLOCK_WIDTH_BITS));
	bit = in.next < in.end ? varint_get(&in) * 8 : 0;
	if (in.overrun)
		return false;

	/* Read as gaps, "count - 1" adds up to running totals. */
	map->before[0] = 0;
	bitunpack_gaps(counts, 0, block.ndocs, block.bytes[COUNT_WIDTH], 1, map->before + 1);

	for (uint32 group = 0; group < ngroups; group++)
	{
		uint32 start = group * BLOCK_GROUP_DOCS;
		uint32 end = Min(start + BLOCK_GROUP_DOCS, block.ndocs);
		uint32 width = bitpack_get(widths, (uint64) group * BLOCK_WIDTH_BITS, BLOCK_WIDTH_BITS);

		valid &= width > 0;
		map->widths[group] = width;
		map->group_bits[group] = bit;
		bit += (uint64) (map->before[end] - map->before[start]) * width;
	}
	return valid;
}
