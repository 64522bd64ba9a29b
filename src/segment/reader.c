/*
 * reader.c
 *		Opening segments, and reading what they hold about their rows.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "segment/array.h"
#include "segment/memory.h"

SegmentSet *
segment_set_create(Relation index, uint64 incarnation)
{
	SegmentSet *set = palloc0(sizeof(SegmentSet));

	set->index = index;
	set->pages = page_cache_create(index);
	set->context = CurrentMemoryContext;
	set->incarnation = incarnation;
	return set;
}

void
segment_set_unpin(SegmentSet *set)
{
	page_cache_unpin(set->pages);
}

void
segment_report_damage(const Segment *segment, const char *what)
{
	report_damage(segment->pages->index, what);
}

static Segment *
append_segment(SegmentSet *set)
{
	Segment *segment = MemoryContextAllocZero(set->context, sizeof(Segment));

	segment->pages = set->pages;
	segment->row_lane = &set->pages->lanes[PAGE_LANES - 1];
	set->segments = array_reserve(set->context, set->segments, &set->capacity, set->nsegments + 1,
								  sizeof(Segment *));
	set->segments[set->nsegments++] = segment;
	return segment;
}

/* Reads part of a segment, to be kept with its cached blob. */
static void *
load_to_keep(Segment *segment, CachedBlob *cached, uint64 offset, uint64 size)
{
	return blob_load(segment->pages, segment->row_lane, &cached->blob, offset, size,
					 cached->context);
}

static uint64
lengths_offset(const SegmentFooter *footer, uint32 column)
{
	return footer->tids + footer->ndocs * (sizeof(ItemPointerData) + column * sizeof(uint16));
}

static void
read_root(Segment *segment, SegmentOutline *outline, uint64 offset)
{
	const uint8 *bytes = load_to_keep(segment, segment->stored, offset, outline->footer.root_size);
	ByteReader in = {bytes, bytes + outline->footer.root_size};
	ARRAY_OF(RootEntry) root = {0};

	while (in.next < in.end)
	{
		ARRAY_APPEND(segment->stored->context, root, root_entry_read(&in));
		if (in.overrun)
			segment_report_damage(segment, "A dictionary's root is malformed.");
	}
	outline->root = root.items;
	outline->nbranches = (int) root.count;
}

static SegmentOutline *
read_outline(Segment *segment)
{
	CachedBlob *stored = segment->stored;
	SegmentOutline *outline = MemoryContextAllocZero(stored->context, sizeof(SegmentOutline));
	SegmentFooter *footer = &outline->footer;
	uint64 footer_offset = stored->blob.length - sizeof(SegmentFooter);
	uint64 zones;
	uint64 root;
	uint64 totals;

	segment_copy(segment, segment->row_lane, footer_offset, sizeof(SegmentFooter), footer);
	zones = lengths_offset(footer, footer->ncolumns);
	root = zones + count_zones(footer->ndocs) * sizeof(Zone);
	totals = root + footer->root_size;
	if (footer->ndocs == 0 || footer->ndocs > SEGMENT_MAX_DOCS ||
		footer->ncolumns != IndexRelationGetNumberOfKeyAttributes(segment->pages->index) ||
		totals + footer->ncolumns * sizeof(ColumnTotals) != footer_offset)
		segment_report_damage(segment, "A segment's footer is malformed.");

	outline->zones = load_to_keep(segment, stored, zones, root - zones);
	outline->extent = outline->zones[0];
	for (uint32 i = 1; i < count_zones(footer->ndocs); i++)
	{
		outline->extent.lowest = Min(outline->extent.lowest, outline->zones[i].lowest);
		outline->extent.highest = Max(outline->extent.highest, outline->zones[i].highest);
	}
	read_root(segment, outline, root);
	outline->totals = load_to_keep(segment, stored, totals, footer_offset - totals);
	return outline;
}

static const uint64 *
read_dead(SegmentSet *set, Segment *segment, BlobRef ref)
{
	CachedBlob *dead = blob_cache_get(set->pages, set->incarnation, ref);

	if (dead->blob.length != BITSET_WORDS(segment->ndocs) * sizeof(uint64))
		segment_report_damage(segment, "A set of dead rows has the wrong size.");
	if (dead->bytes == NULL)
		dead->bytes = load_to_keep(segment, dead, 0, dead->blob.length);
	return dead->bytes;
}

Segment *
segment_set_add(SegmentSet *set, BlobRef body, BlobRef dead)
{
	Segment *segment = append_segment(set);

	segment->stored = blob_cache_get(set->pages, set->incarnation, body);
	if (segment->stored->outline == NULL)
		segment->stored->outline = read_outline(segment);
	segment->outline = segment->stored->outline;
	segment->ndocs = segment->outline->footer.ndocs;
	if (dead.id != 0)
		segment->dead = read_dead(set, segment, dead);
	segment_set_unpin(set);
	return segment;
}

Segment *
segment_set_add_memory(SegmentSet *set, MemorySegment *memory)
{
	Segment *segment = append_segment(set);

	segment->outline = MemoryContextAllocZero(set->context, sizeof(SegmentOutline));
	segment->memory = memory;
	memory_segment_hold(memory, set->context, &segment->outline->footer);
	segment->ndocs = segment->outline->footer.ndocs;
	return segment;
}

uint32
segment_ndocs(const Segment *segment)
{
	return segment->ndocs;
}

uint64
segment_nwords(const Segment *segment)
{
	return segment->outline->footer.nwords;
}

const uint64 *
segment_dead(const Segment *segment)
{
	return segment->dead;
}

static inline uint64
tid_offset(const Segment *segment, uint32 doc)
{
	return segment->outline->footer.tids + (uint64) doc * sizeof(ItemPointerData);
}

static inline void
check_tid(const Segment *segment, uint32 doc, const ItemPointerData *tid)
{
	Zone zone = segment->outline->zones[doc / ZONE_DOCS];
	BlockNumber block = ItemPointerGetBlockNumberNoCheck(tid);
	OffsetNumber offset = ItemPointerGetOffsetNumberNoCheck(tid);

	if (block < zone.lowest || block > zone.highest || block == InvalidBlockNumber ||
		!OffsetNumberIsValid(offset))
		segment_report_damage(segment, "A row's address is invalid.");
}

void
segment_read_tids(Segment *segment, uint32 first_doc, uint32 ndocs, ItemPointerData *tids)
{
	if (segment->memory != NULL)
	{
		memcpy(tids, memory_segment_tids(segment->memory) + first_doc, ndocs * sizeof(*tids));
		return;
	}

	segment_copy(segment, segment->row_lane, tid_offset(segment, first_doc), ndocs * sizeof(*tids),
				 tids);
	for (uint32 i = 0; i < ndocs; i++)
		check_tid(segment, first_doc + i, &tids[i]);
}

void
segment_prefetch_tid(const Segment *segment, uint32 doc)
{
	if (segment->memory == NULL)
		segment_prefetch(segment, tid_offset(segment, doc));
}

ItemPointerData
segment_tid(Segment *segment, uint32 doc)
{
	ItemPointerData tid;

	if (segment->memory != NULL)
		return memory_segment_tids(segment->memory)[doc];
	memcpy(&tid, segment_borrow(segment, segment->row_lane, tid_offset(segment, doc), sizeof(tid)),
		   sizeof(tid));
	check_tid(segment, doc, &tid);
	return tid;
}

const uint16 *
segment_lengths(Segment *segment, int column)
{
	SegmentOutline *outline = segment->outline;

	if (outline->lengths[column] != NULL)
		return outline->lengths[column];
	if (segment->memory != NULL)
		outline->lengths[column] = memory_segment_lengths(segment->memory, column, segment->ndocs,
														  segment->pages->context);
	else
		outline->lengths[column] =
			load_to_keep(segment, segment->stored, lengths_offset(&outline->footer, column),
						 segment->ndocs * sizeof(uint16));
	return outline->lengths[column];
}

ColumnTotals
segment_totals(Segment *segment, int column)
{
	if (segment->memory != NULL)
		return column_totals_compute(segment_lengths(segment, column), segment->ndocs);
	return segment->outline->totals[column];
}

Zone
segment_zone(Segment *segment, uint32 zone)
{
	uint32 first = zone * ZONE_DOCS;

	if (segment->memory != NULL)
		return zone_compute(memory_segment_tids(segment->memory) + first,
							Min(ZONE_DOCS, segment->ndocs - first));
	return segment->outline->zones[zone];
}

Zone
segment_extent(Segment *segment)
{
	if (segment->memory != NULL)
		return zone_compute(memory_segment_tids(segment->memory), segment->ndocs);
	return segment->outline->extent;
}
