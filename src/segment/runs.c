/*
 * runs.c
 *		Finding where the positions of postings lie.
 */
#include "postgres.h"

#include "segment/runs.h"

/* The CPU foresees the reads of runs that are closer than this, in postings. */
#define SCATTERED_RUNS 4

static void
map_block(PostingCursor *cursor, uint32 number)
{
	PostingList *list = cursor->list;
	PositionMap *map = &cursor->map;

	cursor->mapped = (int32) number;
	if (list->docs != NULL)
	{
		uint32 first = number * BLOCK_DOCS;

		map->before[0] = 0;
		for (uint32 i = 0; i < Min(BLOCK_DOCS, list->ndocs - first); i++)
			map->before[i + 1] = map->before[i] + list->counts[first + i];
		return;
	}
	if (cursor->position_lane == NULL)
		cursor->position_lane = page_cache_lane(list->segment->pages);
	if (!block_map_positions(posting_cursor_block(cursor, number), map))
		posting_list_report_damage(list);
}

static ALWAYS_INLINE PositionRun
locate(PostingCursor *cursor, uint32 ordinal)
{
	const PostingList *list = cursor->list;
	const PositionMap *map = &cursor->map;
	uint32 index = ordinal % BLOCK_DOCS;
	PositionRun run;

	if (unlikely(ordinal >= list->ndocs))
		posting_list_report_damage(list);
	if (cursor->mapped != (int32) (ordinal / BLOCK_DOCS))
		map_block(cursor, ordinal / BLOCK_DOCS);

	run.count = map->before[index + 1] - map->before[index];
	if (list->docs != NULL)
		return (PositionRun){list->block_positions[cursor->mapped] + map->before[index], run.count};

	run.width = map->widths[index / BLOCK_GROUP_DOCS];
	run.start = position_map_bit(map, index);
	if (unlikely(run.start / 8 + (uint64) run.count * run.width / 8 > list->entry.gap))
		posting_list_report_damage(list);
	run.start += (list->entry.start - list->entry.gap) * 8;
	return run;
}

void
posting_cursor_locate(PostingCursor *cursor, const uint32 *ordinals, uint32 count,
					  PositionRun *runs)
{
	bool prefetch = cursor->list->docs == NULL && is_scattered(ordinals, count, SCATTERED_RUNS);

	posting_cursor_prefetch_each(cursor, ordinals, count);
	for (uint32 i = 0; i < count; i++)
	{
		runs[i] = locate(cursor, ordinals[i]);
		if (prefetch)
			segment_prefetch(cursor->list->segment, runs[i].start / 8);
	}
}

void
posting_cursor_positions(PostingCursor *cursor, uint32 index, Uint32Array *positions)
{
	run_read(cursor, locate(cursor, cursor->number * BLOCK_DOCS + index), positions);
}
