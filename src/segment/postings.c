/*
 * postings.c
 *		Reading lists of postings.  The grammar of stored ones is in format.h.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "segment/memory.h"

static void
check_list(const PostingList *list, bool valid)
{
	if (unlikely(!valid))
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
	if (list->nblocks == 1)
	{
		list->only_block[0] = segment->ndocs - 1;
		list->only_block[1] = entry->size;
		list->last_docs = &list->only_block[0];
		list->block_ends = &list->only_block[1];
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

/* Reads "size" bytes for each block, from that many bytes for each block into the skips. */
static void *
load_skips(const PostingList *list, Lane *lane, size_t offset, size_t size, MemoryContext context)
{
	Segment *segment = list->segment;
	uint64 skips = list->entry.start + list->entry.size - list->nblocks * SKIP_BYTES_PER_BLOCK;

	return blob_load(segment->pages, lane, &segment->stored->blob, skips + list->nblocks * offset,
					 list->nblocks * size, context);
}

bool
posting_list_impacts(const PostingList *list, uint16 **lengths, uint8 **counts)
{
	if (list->docs != NULL || list->nblocks == 1)
		return false;
	*lengths = load_skips(list, list->segment->row_lane, 2 * sizeof(uint32), sizeof(Impacts),
						  CurrentMemoryContext);
	*counts = (uint8 *) (*lengths + (size_t) BLOCK_IMPACTS * list->nblocks);
	return true;
}

void
posting_cursor_start(PostingCursor *cursor, PostingList *list)
{
	if (list->last_docs == NULL)
	{
		const uint32 *skips = load_skips(list, list->segment->row_lane, 0, 2 * sizeof(uint32),
										 GetMemoryChunkContext(list));

		list->block_ends = skips + list->nblocks;
		list->last_docs = skips;
	}
	cursor->list = list;
	cursor->block_lane = page_cache_lane(list->segment->pages);
	cursor->position_lane = NULL;
	cursor->number = -1;
	cursor->block.first = 1;
	cursor->block.last = 0;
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
posting_cursor_load(PostingCursor *cursor, uint32 number)
{
	const PostingList *list = cursor->list;
	Block *block = &cursor->block;
	uint32 start;

	if (cursor->number == (int32) number)
		return;
	CHECK_FOR_INTERRUPTS();
	cursor->number = (int32) number;
	cursor->has_docs = false;
	cursor->has_ranks = false;
	cursor->has_position_map = false;
	block->ndocs = Min(BLOCK_DOCS, list->ndocs - number * BLOCK_DOCS);
	block->first = number > 0 ? list->last_docs[number - 1] + 1 : 0;
	block->last = list->last_docs[number];
	block->nwords = 0;
	if (list->docs != NULL)
		return;

	start = number > 0 ? list->block_ends[number - 1] : 0;
	block->size = list->block_ends[number] - start;
	check_list(list, block->size <= BLOCK_MAX_BYTES && block->first <= block->last &&
						 block->last < list->segment->ndocs);
	segment_copy(list->segment, cursor->block_lane, list->entry.start + start, block->size,
				 block->bytes);
	check_list(list, block_parse(block));
}

void
posting_cursor_read_docs(PostingCursor *cursor)
{
	const PostingList *list = cursor->list;
	uint32 ndocs = cursor->block.ndocs;

	if (list->docs != NULL)
		memcpy(cursor->docs, list->docs + (size_t) cursor->number * BLOCK_DOCS,
			   ndocs * sizeof(uint32));
	else
		check_list(list, block_read_docs(&cursor->block, cursor->docs));
	for (uint32 i = ndocs; i <= BLOCK_DOCS; i++)
		cursor->docs[i] = NO_MORE_DOCS;
	cursor->has_docs = true;
}

void
posting_cursor_read_ranks(PostingCursor *cursor)
{
	const Block *block = &cursor->block;

	check_list(cursor->list,
			   bitset_ranks(block->words, block->nwords, cursor->ranks) == block->ndocs);
	cursor->has_ranks = true;
}

void
posting_cursor_counts(const PostingCursor *cursor, uint32 *counts)
{
	const Block *block = &cursor->block;

	if (cursor->list->counts != NULL)
		memcpy(counts, cursor->list->counts + (size_t) cursor->number * BLOCK_DOCS,
			   block->ndocs * sizeof(uint32));
	else
		bitunpack_counts(block->counts, block->ndocs, block->count_width, counts);
}

static void
read_position_map(PostingCursor *cursor)
{
	const PostingList *list = cursor->list;
	uint32 *before = cursor->position_map.before;

	if (list->docs == NULL)
		check_list(list, block_map_positions(&cursor->block, &cursor->position_map));
	else
	{
		before[0] = 0;
		for (uint32 i = 0; i < cursor->block.ndocs; i++)
			before[i + 1] = before[i] + posting_cursor_count(cursor, i);
	}
	if (cursor->position_lane == NULL)
		cursor->position_lane = page_cache_lane(list->segment->pages);
	cursor->has_position_map = true;
}

void
posting_cursor_positions(PostingCursor *cursor, uint32 index, Uint32Array *positions)
{
	const PostingList *list = cursor->list;
	const PositionMap *map = &cursor->position_map;
	uint32 count;

	if (!cursor->has_position_map)
		read_position_map(cursor);
	count = map->before[index + 1] - map->before[index];

	if (list->docs != NULL)
	{
		ARRAY_RESERVE(CurrentMemoryContext, *positions, count + BITPACK_SLACK_VALUES);
		memcpy(positions->items + positions->count,
			   list->positions + list->block_positions[cursor->number] + map->before[index],
			   count * sizeof(uint32));
	}
	else
	{
		int width = (int) map->widths[index / BLOCK_GROUP_DOCS];
		uint64 bit = position_map_bit(map, index);
		size_t size = (bit % 8 + (uint64) count * width + 7) / 8;
		const uint8 *packed;

		check_list(list, bit / 8 + size <= list->entry.gap);
		packed =
			blob_borrow(list->segment->pages, cursor->position_lane, &list->segment->stored->blob,
						list->entry.start - list->entry.gap + bit / 8, size);
		ARRAY_RESERVE(CurrentMemoryContext, *positions, (size_t) count + BITPACK_SLACK_VALUES);
		bitunpack_gaps(packed, (int) (bit % 8), count, width, 0,
					   positions->items + positions->count);
	}
	positions->count += count;
}
