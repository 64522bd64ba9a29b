/*
 * merge.c
 *		Walking the dictionaries of several segments at once, to merge them or count their words.
 */
#include "postgres.h"

#include "lib/binaryheap.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "segment/dictionary.h"
#include "segment/runs.h"

/* Gives every key of every segment, by key and then by segment. */
typedef struct KeyMerge
{
	DictionaryCursor *cursors;
	binaryheap *heap;
	int segment; /* of the present key, or -1 before the first */
	bool is_new; /* it differs from the key before */
	uint32 key_length;
	uint8 key[NODE_MAX_KEY];
} KeyMerge;

static int
compare_cursors(Datum a, Datum b, void *arg)
{
	const DictionaryCursor *cursors = arg;
	int order =
		dictionary_key_compare(cursors[DatumGetInt32(b)].key, cursors[DatumGetInt32(a)].key);

	return order != 0 ? order : DatumGetInt32(b) - DatumGetInt32(a);
}

static void
key_merge_start(KeyMerge *merge, SegmentSet *set)
{
	merge->cursors = palloc(set->nsegments * sizeof(DictionaryCursor));
	merge->heap = binaryheap_allocate(set->nsegments, compare_cursors, merge->cursors);
	merge->segment = -1;
	merge->key_length = 0;
	for (int i = 0; i < set->nsegments; i++)
	{
		if (dictionary_first(&merge->cursors[i], set->segments[i], NULL, 0))
			binaryheap_add(merge->heap, Int32GetDatum(i));
	}
}

static bool
key_merge_next(KeyMerge *merge)
{
	int previous = merge->segment;
	const DictionaryCursor *cursor;
	int order;

	CHECK_FOR_INTERRUPTS();
	if (previous >= 0 && dictionary_next(&merge->cursors[previous]))
		binaryheap_replace_first(merge->heap, Int32GetDatum(previous));
	else if (previous >= 0)
		binaryheap_remove_first(merge->heap);
	if (binaryheap_empty(merge->heap))
		return false;

	merge->segment = DatumGetInt32(binaryheap_first(merge->heap));
	cursor = &merge->cursors[merge->segment];
	order = dictionary_key_compare(cursor->key, (DictionaryKey){merge->key, merge->key_length});
	if (order < 0 || (order == 0 && merge->segment <= previous))
		segment_report_damage(cursor->segment, "A dictionary is out of order.");
	merge->is_new = order > 0;
	merge->key_length = cursor->key.length;
	memcpy(merge->key, cursor->key.bytes, cursor->key.length);
	return true;
}

uint64
segment_set_count_words(SegmentSet *set)
{
	KeyMerge merge;
	uint64 nwords = 0;

	if (set->nsegments == 1)
		return segment_nwords(set->segments[0]);
	key_merge_start(&merge, set);
	while (key_merge_next(&merge))
		nwords += merge.is_new && !word_is_hidden((const char *) merge.key, merge.key_length);
	segment_set_unpin(set);
	return nwords;
}

/* A segment's live documents keep their order, after those of the segments before it. */
typedef struct Renumbering
{
	uint32 first;
	const uint64 *dead;
	uint32 *dead_ranks;
} Renumbering;

static Renumbering
append_live_rows(Segment *segment, SegmentDocs *docs)
{
	Renumbering numbers = {docs->ndocs, segment->dead, NULL};

	if (segment->dead != NULL)
	{
		numbers.dead_ranks = palloc(BITSET_WORDS(segment->ndocs) * sizeof(uint32));
		bitset_ranks(segment->dead, BITSET_WORDS(segment->ndocs), numbers.dead_ranks);
	}
	for (uint32 doc = 0; doc < segment->ndocs; doc++)
	{
		if (segment->dead != NULL && bitset_has(segment->dead, doc))
			continue;
		docs->tids[docs->ndocs] = segment_tid(segment, doc);
		for (int column = 0; column < docs->ncolumns; column++)
			docs->lengths[column][docs->ndocs] = segment_lengths(segment, column)[doc];
		docs->ndocs++;
	}
	return numbers;
}

static Renumbering *
gather_rows(SegmentSet *set, SegmentDocs *docs)
{
	Renumbering *numbers = palloc(set->nsegments * sizeof(Renumbering));
	size_t room = 0;

	for (int i = 0; i < set->nsegments; i++)
		room += set->segments[i]->ndocs;
	docs->ndocs = 0;
	docs->ncolumns = (int) set->segments[0]->outline->footer.ncolumns;
	docs->tids = palloc_extended(room * sizeof(ItemPointerData), MCXT_ALLOC_HUGE);
	for (int column = 0; column < docs->ncolumns; column++)
		docs->lengths[column] = palloc_extended(room * sizeof(uint16), MCXT_ALLOC_HUGE);

	for (int i = 0; i < set->nsegments; i++)
		numbers[i] = append_live_rows(set->segments[i], docs);
	if (docs->ndocs == 0 || docs->ndocs > SEGMENT_MAX_DOCS)
		report_damage(set->index, "The directory miscounts the rows of its segments.");
	return numbers;
}

static void
copy_block(PostingCursor *cursor, const Renumbering *numbers, Uint32Array *positions,
		   SegmentWriter *writer)
{
	/* Bounds the memory that long documents take. */
	const size_t max_positions = 65536;
	const uint32 *old_docs = cursor->docs;
	uint32 docs[BLOCK_DOCS];
	uint32 counts[BLOCK_DOCS];
	int ndocs = 0;

	for (uint32 i = 0; i < cursor->ndocs; i++)
	{
		uint32 doc = old_docs[i];
		size_t before = positions->count;

		if (numbers->dead == NULL || !bitset_has(numbers->dead, doc))
		{
			if (numbers->dead != NULL)
				doc -= bitset_rank(numbers->dead, numbers->dead_ranks, doc);
			posting_cursor_positions(cursor, i, positions);
			docs[ndocs] = numbers->first + doc;
			counts[ndocs++] = positions->count - before;
		}
		if (i + 1 == cursor->ndocs || positions->count > max_positions)
		{
			segment_writer_postings(writer, docs, counts, positions->items, ndocs);
			ndocs = 0;
			positions->count = 0;
		}
	}
}

BlobRef
segment_merge(SegmentSet *set, BlobWriter *blob)
{
	MemoryContext word_context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx merged word", ALLOCSET_DEFAULT_SIZES);
	SegmentDocs docs;
	const Renumbering *numbers = gather_rows(set, &docs);
	SegmentWriter *writer = segment_writer_begin(blob, &docs);
	Uint32Array positions = {0};
	PostingCursor cursor;
	KeyMerge merge;

	key_merge_start(&merge, set);
	while (key_merge_next(&merge))
	{
		DictionaryCursor *words = &merge.cursors[merge.segment];
		NodeEntry entry = dictionary_entry(words);
		MemoryContext caller = MemoryContextSwitchTo(word_context);
		PostingList *list = posting_list_open(words->segment, &entry);

		MemoryContextSwitchTo(caller);
		if (merge.is_new)
			segment_writer_word(writer, merge.key[0], (const char *) merge.key + 1,
								merge.key_length - 1);

		posting_cursor_start(&cursor, list);
		posting_cursor_follow(&cursor, words->lane);
		for (uint32 block = 0; block < list->nblocks; block++)
		{
			posting_cursor_load(&cursor, block);
			copy_block(&cursor, &numbers[merge.segment], &positions, writer);
		}
		MemoryContextReset(word_context);
	}
	segment_set_unpin(set);
	MemoryContextDelete(word_context);
	return segment_writer_finish(writer);
}
