/*
 * postings.c
 *		Reading lists of postings.  The grammar of stored ones is in format.h.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "segment/memory.h"

void
posting_list_report_damage(const PostingList *list)
{
	segment_report_damage(list->segment, "A list of postings is malformed.");
}

static PostingList *
create_list(Segment *segment, uint32 ndocs)
{
	PostingList *list = palloc0(sizeof(PostingList));

	list->segment = segment;
	list->ndocs = ndocs;
	list->nblocks = count_blocks(ndocs);
	return list;
}

PostingList *
posting_list_open(Segment *segment, const NodeEntry *entry)
{
	PostingList *list;

	if (segment->memory != NULL)
		return memory_segment_postings(segment, entry);

	list = create_list(segment, entry->ndocs);
	list->entry = *entry;
	list->is_dense = list_is_dense(list->ndocs, segment->ndocs);
	list->chunks = entry->start + entry->size -
				   (list->is_dense ? count_chunks(segment->ndocs) * sizeof(Chunk) : 0);
	if (list->nblocks == 1)
	{
		list->only_block[0] = segment->ndocs - 1;
		list->only_block[2] = entry->size;
		list->last_docs = &list->only_block[0];
		list->block_starts = &list->only_block[1];
	}
	return list;
}

PostingList *
posting_list_from_arrays(Segment *segment, uint32 ndocs, const uint32 *docs, const uint32 *counts,
						 const uint32 *positions)
{
	PostingList *list = create_list(segment, ndocs);
	uint32 *last_docs = palloc(list->nblocks * sizeof(uint32));

	for (uint32 block = 0; block < list->nblocks; block++)
		last_docs[block] = docs[Min((block + 1) * BLOCK_DOCS, ndocs) - 1];
	list->last_docs = last_docs;
	list->docs = docs;
	list->counts = counts;
	list->positions = positions;

	if (positions != NULL)
	{
		uint64 *starts = palloc(list->nblocks * sizeof(uint64));
		uint64 total = 0;

		for (uint32 i = 0; i < ndocs; i++)
		{
			if (i % BLOCK_DOCS == 0)
				starts[i / BLOCK_DOCS] = total;
			total += counts[i];
		}
		list->block_positions = starts;
	}
	return list;
}

static inline uint64
skips_offset(const PostingList *list)
{
	return list->chunks - list->nblocks * SKIP_BYTES_PER_BLOCK;
}

/* The first block's start is put between the last documents and the blocks' ends. */
void
posting_list_read_skips(PostingList *list)
{
	Segment *segment = list->segment;
	size_t size = list->nblocks * sizeof(uint32);
	uint32 *skips = MemoryContextAlloc(GetMemoryChunkContext(list), 2 * size + sizeof(uint32));

	segment_copy(segment, segment->row_lane, skips_offset(list), size, skips);
	skips[list->nblocks] = 0;
	segment_copy(segment, segment->row_lane, skips_offset(list) + size, size,
				 skips + list->nblocks + 1);
	list->block_starts = skips + list->nblocks;
	list->last_docs = skips;
}

bool
posting_list_impacts(const PostingList *list, uint16 **lengths, uint8 **counts)
{
	Segment *segment = list->segment;
	size_t size = list->nblocks * sizeof(Impacts);

	if (list->docs != NULL || list->nblocks == 1)
		return false;
	*lengths = blob_load(segment->pages, segment->row_lane, &segment->stored->blob,
						 list->chunks - size, size, CurrentMemoryContext);
	*counts = (uint8 *) (*lengths + (size_t) BLOCK_IMPACTS * list->nblocks);
	return true;
}

/*
 * Even if damage has disordered last_docs, the block that this finds ends at or after "doc", and
 * the one before it ends before.
 */
uint32
posting_list_find_block(const PostingList *list, uint32 hint, uint32 doc)
{
	const uint32 *last_docs = list->last_docs;
	uint32 low = hint > 0 && last_docs[hint - 1] < doc ? hint : 0;
	uint32 high = low;

	for (uint32 step = 1; high < list->nblocks && last_docs[high] < doc; step *= 2)
	{
		low = high + 1;
		high = Min(high + step, list->nblocks);
	}
	while (low < high)
	{
		uint32 middle = low + (high - low) / 2;
		bool before = last_docs[middle] < doc;

		low = before ? middle + 1 : low;
		high = before ? high : middle;
	}
	return low;
}

void
posting_list_prefetch(const PostingList *list, uint32 block)
{
	uint64 start;
	uint32 size;

	if (list->docs != NULL)
		return;
	start = list->entry.start + list->block_starts[block];
	size = Min(list->block_starts[block + 1] - list->block_starts[block], BLOCK_MAX_BYTES);
	for (uint32 line = 0; line < size + CACHE_LINE_BYTES; line += CACHE_LINE_BYTES)
		segment_prefetch(list->segment, start + Min(line, size));
	if (list->is_dense)
	{
		segment_prefetch(list->segment,
						 list->chunks + chunk_word_offset(posting_list_first_doc(list, block)));
		segment_prefetch(list->segment, list->chunks + chunk_word_offset(list->last_docs[block]));
	}
}

void
posting_cursor_start(PostingCursor *cursor, PostingList *list)
{
	cursor->list = list;
	cursor->block_lane = page_cache_lane(list->segment->pages);
	cursor->chunk_lane = list->is_dense ? page_cache_lane(list->segment->pages) : NULL;
	cursor->position_lane = NULL;
	cursor->number = -1;
	cursor->first = 1;
	cursor->last = 0;
	cursor->mapped = -1;
}

/* Lists a dense list's documents from first to last; false unless there are as many as there
 * should. */
static bool
list_chunks(PostingCursor *cursor)
{
	uint32 nfound = 0;

	for (uint32 from = cursor->first; from <= cursor->last;)
	{
		uint32 to = Min(from | (CHUNK_DOCS - 1), cursor->last);
		uint32 nwords = to / 64 - from / 64 + 1;
		const uint8 *chunk = (const uint8 *) posting_cursor_chunk(cursor, from / CHUNK_DOCS);
		uint64 words[CHUNK_WORDS];
		uint32 next = 0;

		memcpy(words, chunk + chunk_word_offset(from % CHUNK_DOCS), nwords * sizeof(uint64));
		words[0] &= ~UINT64CONST(0) << (from % 64);
		words[nwords - 1] &= ~UINT64CONST(0) >> (63 - to % 64);
		nfound += bitset_list_some(words, &next, nwords, from / 64 * 64, cursor->docs + nfound,
								   cursor->ndocs - nfound);
		if (next < nwords)
			return false;
		from = to + 1;
	}
	return nfound == cursor->ndocs;
}

void
posting_cursor_load(PostingCursor *cursor, uint32 number)
{
	PostingList *list = cursor->list;

	if (cursor->number == (int32) number)
		return;
	CHECK_FOR_INTERRUPTS();
	posting_list_prepare(list);
	cursor->number = (int32) number;
	cursor->ndocs = Min(BLOCK_DOCS, list->ndocs - number * BLOCK_DOCS);
	cursor->first = posting_list_first_doc(list, number);
	cursor->last = list->last_docs[number];

	if (list->docs != NULL)
		memcpy(cursor->docs, list->docs + (size_t) number * BLOCK_DOCS,
			   cursor->ndocs * sizeof(uint32));
	else if (cursor->first > cursor->last || cursor->last >= list->segment->ndocs ||
			 !(list->is_dense ? list_chunks(cursor)
							  : block_read_docs(posting_cursor_block(cursor, number), cursor->first,
												cursor->last, cursor->docs)))
		posting_list_report_damage(list);
	memset(cursor->docs + cursor->ndocs, (uint8) NO_MORE_DOCS,
		   (BLOCK_ROOM - cursor->ndocs) * sizeof(uint32));
}

void
posting_cursor_counts(PostingCursor *cursor, uint32 *counts)
{
	const PostingList *list = cursor->list;

	if (list->docs != NULL)
		memcpy(counts, list->counts + (size_t) cursor->number * BLOCK_DOCS,
			   cursor->ndocs * sizeof(uint32));
	else if (!block_read_counts(posting_cursor_block(cursor, cursor->number), counts))
		posting_list_report_damage(list);
}
