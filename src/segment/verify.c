/*
 * verify.c
 *		Checks everything in a segment that can be checked without the table.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "segment/dictionary.h"
#include "segment/runs.h"

typedef struct Verifier
{
	Segment *segment;
	PostingVisitor visit;
	void *visit_arg;
	uint32 *lengths; /* by column, then document, as the postings add up */
	Uint32Array positions;
} Verifier;

static void
require(const Verifier *verifier, bool holds, const char *what)
{
	if (!holds)
		segment_report_damage(verifier->segment, what);
}

static bool
impacts_cover(const PostingList *list, const uint16 *lengths, const uint8 *counts, uint32 block,
			  uint32 count, uint16 length)
{
	for (size_t i = block; i < (size_t) BLOCK_IMPACTS * list->nblocks; i += list->nblocks)
	{
		if (counts[i] >= Min(count, IMPACT_ANY_COUNT) && lengths[i] <= length)
			return true;
	}
	return false;
}

static void
verify_posting(Verifier *verifier, PostingCursor *cursor, uint32 index, DictionaryKey key)
{
	const char *word = (const char *) key.bytes + 1;
	uint32 doc = cursor->docs[index];
	Uint32Array *positions = &verifier->positions;

	positions->count = 0;
	posting_cursor_positions(cursor, index, positions);
	for (size_t i = 1; i < positions->count; i++)
		require(verifier, positions->items[i - 1] < positions->items[i],
				"A word's positions are out of order.");

	if (!word_is_hidden(word, key.length - 1))
		verifier->lengths[(size_t) key.bytes[0] * verifier->segment->ndocs + doc] +=
			positions->count;
	verifier->visit(verifier->visit_arg, key.bytes[0], word, key.length - 1, doc, positions->items,
					positions->count);
}

static uint32
count_chunked_docs(PostingCursor *cursor)
{
	uint32 ndocs = 0;

	for (uint32 i = 0; i < count_chunks(cursor->list->segment->ndocs); i++)
	{
		Chunk chunk = *posting_cursor_chunk(cursor, i);

		ndocs = chunk_set_ranks(&chunk, ndocs);
	}
	return ndocs;
}

static void
verify_word(Verifier *verifier, const DictionaryCursor *words, MemoryContext word_context)
{
	const uint16 *lengths = segment_lengths(verifier->segment, words->key.bytes[0]);
	MemoryContext caller = MemoryContextSwitchTo(word_context);
	NodeEntry entry = dictionary_entry(words);
	PostingList *list = posting_list_open(verifier->segment, &entry);
	uint16 *impact_lengths;
	uint8 *impact_counts;
	bool has_impacts = posting_list_impacts(list, &impact_lengths, &impact_counts);
	NodeEntry found;
	PostingCursor cursor;
	uint32 counts[BLOCK_ROOM];

	MemoryContextSwitchTo(caller);
	require(verifier,
			dictionary_find(verifier->segment, words->key.bytes[0],
							(const char *) words->key.bytes + 1, words->key.length - 1, &found) &&
				found.start == entry.start,
			"A dictionary does not lead to one of its words.");

	posting_cursor_start(&cursor, list);
	posting_cursor_follow(&cursor, words->lane);
	for (uint32 block = 0; block < list->nblocks; block++)
	{
		posting_cursor_load(&cursor, block);
		posting_cursor_counts(&cursor, counts);
		for (uint32 i = 0; i < cursor.ndocs; i++)
		{
			uint16 length = lengths[cursor.docs[i]];

			require(verifier,
					posting_cursor_find(&cursor, cursor.docs[i]) ==
						(int32) (block * BLOCK_DOCS + i),
					"A list of postings does not lead to one of its rows.");
			require(verifier, length != LENGTH_NULL, "A NULL value has a word.");
			require(verifier,
					!has_impacts || impacts_cover(list, impact_lengths, impact_counts, block,
												  counts[i], length),
					"A block's bounds do not hold for its rows.");
			verify_posting(verifier, &cursor, i, words->key);
		}
	}
	if (list->is_dense)
		require(verifier, count_chunked_docs(&cursor) == list->ndocs,
				"A bitmap holds rows that its list does not.");
	MemoryContextReset(word_context);
}

static void
verify_words(Verifier *verifier)
{
	MemoryContext word_context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx checked word", ALLOCSET_DEFAULT_SIZES);
	DictionaryCursor words;
	uint8 previous[NODE_MAX_KEY];
	DictionaryKey previous_key = {previous, 0};
	uint64 nwords = 0;

	for (bool more = dictionary_first(&words, verifier->segment, NULL, 0); more;
		 more = dictionary_next(&words))
	{
		require(verifier, dictionary_key_compare(previous_key, words.key) < 0,
				"A dictionary is out of order.");
		memcpy(previous, words.key.bytes, words.key.length);
		previous_key.length = words.key.length;
		nwords += !word_is_hidden((const char *) words.key.bytes, words.key.length);
		verify_word(verifier, &words, word_context);
	}
	require(verifier, nwords == segment_nwords(verifier->segment),
			"A segment miscounts its words.");
	MemoryContextDelete(word_context);
}

static void
verify_lengths(const Verifier *verifier, int column)
{
	Segment *segment = verifier->segment;
	const uint16 *lengths = segment_lengths(segment, column);
	const uint32 *counted = verifier->lengths + (size_t) column * segment->ndocs;
	ColumnTotals stored = segment_totals(segment, column);
	ColumnTotals actual = column_totals_compute(lengths, segment->ndocs);

	for (uint32 doc = 0; doc < segment->ndocs; doc++)
		require(verifier,
				lengths[doc] == LENGTH_NULL || lengths[doc] == length_encode(counted[doc]),
				"A row's length differs from its postings.");
	require(verifier, stored.documents == actual.documents && stored.words == actual.words,
			"A segment's statistics differ from its rows.");
}

static void
verify_zones(const Verifier *verifier)
{
	Segment *segment = verifier->segment;
	ItemPointerData tids[ZONE_DOCS];

	for (uint32 first = 0; first < segment->ndocs; first += ZONE_DOCS)
	{
		uint32 ndocs = Min(ZONE_DOCS, segment->ndocs - first);
		Zone stored = segment_zone(segment, first / ZONE_DOCS);
		Zone actual;

		segment_read_tids(segment, first, ndocs, tids);
		actual = zone_compute(tids, ndocs);
		require(verifier, stored.lowest == actual.lowest && stored.highest == actual.highest,
				"A range of heap blocks differs from its rows.");
	}
}

void
segment_verify(Segment *segment, PostingVisitor visit, void *arg)
{
	int ncolumns = (int) segment->outline->footer.ncolumns;
	Verifier verifier = {segment, visit, arg};

	verifier.lengths = palloc_extended((size_t) ncolumns * segment->ndocs * sizeof(uint32),
									   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	verify_words(&verifier);
	for (int column = 0; column < ncolumns; column++)
		verify_lengths(&verifier, column);
	verify_zones(&verifier);

	pfree(verifier.lengths);
	page_cache_unpin(segment->pages);
}
