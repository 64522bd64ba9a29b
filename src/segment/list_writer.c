/*
 * list_writer.c
 *		Writes the postings of one word after another.  The grammar is in format.h.
 *
 * Positions go to the blob as they come, a group of documents at a time.  Blocks and skips, a few
 * bytes a document, wait in memory for the end of the word.
 */
#include "postgres.h"

#include "segment/array.h"
#include "segment/list_writer.h"

typedef struct Skip
{
	uint32 last_doc;
	uint32 block_end;
	Impacts impacts;
} Skip;

struct ListWriter
{
	MemoryContext context;
	BlobWriter *blob;
	uint32 segment_ndocs;
	const uint16 *lengths;
	float average_length;

	uint32 ndocs;
	uint64 position_bytes; /* written so far */
	ByteArray blocks;
	ARRAY_OF(Skip) skips;

	BlockContents block; /* the open one */
	int packed_docs;     /* those of its documents whose positions are packed */
	Uint32Array gaps;    /* the position gaps of the others */
	ByteArray packed;    /* packed gaps that are not written yet */
	uint64 packed_bits;
};

ListWriter *
list_writer_create(BlobWriter *blob, uint32 segment_ndocs)
{
	ListWriter *list = palloc0(sizeof(ListWriter));

	list->context = CurrentMemoryContext;
	list->blob = blob;
	list->segment_ndocs = segment_ndocs;
	return list;
}

void
list_writer_start(ListWriter *list, const uint16 *lengths, float average_length)
{
	list->lengths = lengths;
	list->average_length = average_length;
	list->ndocs = 0;
	list->position_bytes = 0;
	list->block.positions = 0;
	list->blocks.count = 0;
	list->skips.count = 0;
}

/* Packs and writes the positions of the open block's documents before "end_doc". */
static void
write_positions(ListWriter *list, int end_doc, bool ends_block)
{
	BlockContents *block = &list->block;
	const uint32 *gaps = list->gaps.items;
	size_t nbytes;

	ARRAY_RESERVE(list->context, list->packed,
				  list->gaps.count * sizeof(uint32) + BITPACK_SLACK_BYTES);
	while (list->packed_docs < end_doc)
	{
		int group = list->packed_docs / BLOCK_GROUP_DOCS;
		int group_end = Min(list->packed_docs + BLOCK_GROUP_DOCS, end_doc);
		size_t ngaps = 0;
		uint32 all = 1;

		for (; list->packed_docs < group_end; list->packed_docs++)
			ngaps += block->counts[list->packed_docs];
		for (size_t i = 0; i < ngaps; i++)
			all |= gaps[i];
		block->widths[group] = bitpack_width(all);
		list->packed_bits =
			bitpack(list->packed.items, list->packed_bits, gaps, ngaps, (int) block->widths[group]);
		gaps += ngaps;
	}
	list->gaps.count -= gaps - list->gaps.items;
	memmove(list->gaps.items, gaps, list->gaps.count * sizeof(uint32));

	nbytes = (list->packed_bits + (ends_block ? 7 : 0)) / 8;
	blob_write(list->blob, list->packed.items, nbytes);
	list->position_bytes += nbytes;
	list->packed.items[0] = list->packed.items[nbytes];
	list->packed_bits = ends_block ? 0 : list->packed_bits % 8;
}

/* A word's only block has no skip entry. */
static void
close_block(ListWriter *list, bool is_only_block)
{
	BlockContents *block = &list->block;
	uint32 first =
		list->skips.count > 0 ? list->skips.items[list->skips.count - 1].last_doc + 1 : 0;

	write_positions(list, block->ndocs, true);
	ARRAY_RESERVE(list->context, list->blocks, BLOCK_MAX_BYTES + BITPACK_SLACK_BYTES);
	list->blocks.count += block_encode(block, first, list->blocks.items + list->blocks.count);

	if (!is_only_block)
	{
		Skip skip = {block->docs[block->ndocs - 1], list->blocks.count,
					 impacts_compute(block->docs, block->counts, block->ndocs, list->lengths,
									 list->average_length)};

		ARRAY_APPEND(list->context, list->skips, skip);
	}
	block->ndocs = 0;
	block->positions = list->position_bytes;
	list->packed_docs = 0;
}

/* Appends the gaps of some documents' positions; returns how many there were. */
static size_t
add_gaps(ListWriter *list, const uint32 *counts, const uint32 *positions, int ndocs)
{
	size_t total = 0;
	size_t start = 0;
	uint32 *gaps;

	for (int i = 0; i < ndocs; i++)
		total += counts[i];
	ARRAY_RESERVE(list->context, list->gaps, total);
	gaps = list->gaps.items + list->gaps.count;
	list->gaps.count += total;

	/* Mending each document's first gap afterwards spares a branch for each position. */
	for (size_t i = 1; i < total; i++)
		gaps[i] = positions[i] - positions[i - 1] - 1;
	for (int i = 0; i < ndocs; i++)
	{
		gaps[start] = positions[start];
		start += counts[i];
	}
	return total;
}

void
list_writer_add(ListWriter *list, const uint32 *docs, const uint32 *counts, const uint32 *positions,
				int ndocs)
{
	/* Bounds the memory that long documents take. */
	const size_t max_waiting_gaps = 65536;
	BlockContents *block = &list->block;

	list->ndocs += ndocs;
	while (ndocs > 0)
	{
		int part;

		if (block->ndocs == BLOCK_DOCS)
			close_block(list, false);
		part = Min(ndocs, BLOCK_DOCS - block->ndocs);
		memcpy(block->docs + block->ndocs, docs, part * sizeof(uint32));
		memcpy(block->counts + block->ndocs, counts, part * sizeof(uint32));
		block->ndocs += part;
		positions += add_gaps(list, counts, positions, part);
		if (list->gaps.count > max_waiting_gaps)
			write_positions(list, block->ndocs - block->ndocs % BLOCK_GROUP_DOCS, false);
		docs += part;
		counts += part;
		ndocs -= part;
	}
}

/* Moves the documents from the blocks, which were written before the word proved dense. */
static Chunk *
extract_chunks(ListWriter *list, uint32 nchunks)
{
	Chunk *chunks = MemoryContextAllocZero(list->context, nchunks * sizeof(Chunk));
	uint8 *bytes = list->blocks.items;
	uint32 start = 0;
	uint32 first = 0;
	uint32 rank = 0;

	list->blocks.count = 0;
	for (size_t number = 0; number < list->skips.count; number++)
	{
		Skip *skip = &list->skips.items[number];
		PackedBlock block = {bytes + start, skip->block_end - start,
							 Min(list->ndocs - number * BLOCK_DOCS, BLOCK_DOCS)};
		uint32 docs[BLOCK_ROOM];
		size_t size;

		block_read_docs(block, first, skip->last_doc, docs);
		for (uint32 i = 0; i < block.ndocs; i++)
			chunks[docs[i] / CHUNK_DOCS].words[docs[i] % CHUNK_DOCS / 64] |= UINT64CONST(1)
																			 << (docs[i] % 64);
		size = block_drop_gaps(bytes + start, block.size, block.ndocs);
		memmove(bytes + list->blocks.count, block.bytes, size);
		list->blocks.count += size;
		start = skip->block_end;
		first = skip->last_doc + 1;
		skip->block_end = list->blocks.count;
	}
	for (uint32 i = 0; i < nchunks; i++)
		rank = chunk_set_ranks(&chunks[i], rank);
	return chunks;
}

/* Appends one field of every skip entry. */
static void
append_skip_field(ListWriter *list, size_t offset, size_t size)
{
	for (size_t i = 0; i < list->skips.count; i++)
	{
		memcpy(list->blocks.items + list->blocks.count, (char *) &list->skips.items[i] + offset,
			   size);
		list->blocks.count += size;
	}
}

static void
append_skips(ListWriter *list)
{
	ARRAY_RESERVE(list->context, list->blocks, list->skips.count * SKIP_BYTES_PER_BLOCK);
	append_skip_field(list, offsetof(Skip, last_doc), sizeof(uint32));
	append_skip_field(list, offsetof(Skip, block_end), sizeof(uint32));
	for (int i = 0; i < BLOCK_IMPACTS; i++)
		append_skip_field(list, offsetof(Skip, impacts.lengths) + i * sizeof(uint16),
						  sizeof(uint16));
	for (int i = 0; i < BLOCK_IMPACTS; i++)
		append_skip_field(list, offsetof(Skip, impacts.counts) + i, sizeof(uint8));
}

NodeEntry
list_writer_finish(ListWriter *list)
{
	NodeEntry entry = {.ndocs = list->ndocs};
	uint32 nchunks = count_chunks(list->segment_ndocs);
	Chunk *chunks = NULL;

	if (list->ndocs == 0)
		return entry;
	close_block(list, list->ndocs <= BLOCK_DOCS);
	if (list_is_dense(list->ndocs, list->segment_ndocs))
		chunks = extract_chunks(list, nchunks);
	if (list->skips.count > 0)
		append_skips(list);

	entry.gap = list->position_bytes;
	entry.start = blob_writer_offset(list->blob);
	blob_write(list->blob, list->blocks.items, list->blocks.count);
	if (chunks != NULL)
	{
		blob_write(list->blob, chunks, nchunks * sizeof(Chunk));
		pfree(chunks);
	}
	entry.size = blob_writer_offset(list->blob) - entry.start;
	list->ndocs = 0;
	return entry;
}
