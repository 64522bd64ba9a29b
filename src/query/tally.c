/*
 * tally.c
 *		Every row of an index with its length and how often each term of a query occurs in it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "query/tally.h"
#include "query/terms.h"

/* A term's first posting from the present document on. */
typedef struct TermPlace
{
	PostingCursor *cursor;
	uint32 index; /* in the cursor's block */
	uint32 doc;   /* or NO_MORE_DOCS */
	uint32 counts[BLOCK_ROOM];
} TermPlace;

struct TallyReader
{
	SegmentSet *segments;
	Term *terms;
	int nterms;
	int column;
	Tally tally;

	/* The segment being read, in a context of its own. */
	MemoryContext context;
	int number;
	uint32 ndocs;
	uint32 doc;
	const uint16 *lengths;
	TermPlace *places;
	ItemPointerData tids[BLOCK_DOCS];
};

TallyReader *
tally_reader_create(Searcher *searcher, const SearchQuery *query, int column)
{
	TallyReader *reader = palloc0(sizeof(TallyReader));

	reader->segments = searcher->segments;
	reader->terms = searcher_terms(searcher, query, column);
	reader->nterms = query->nterms;
	reader->column = column;
	reader->tally.counts = palloc(query->nterms * sizeof(uint64));
	reader->context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx tally", ALLOCSET_DEFAULT_SIZES);
	reader->number = -1;
	return reader;
}

static void
advance(TermPlace *place)
{
	PostingCursor *cursor = place->cursor;

	if (cursor->number < 0 || ++place->index == cursor->ndocs)
	{
		if ((uint32) (cursor->number + 1) == cursor->list->nblocks)
		{
			place->doc = NO_MORE_DOCS;
			return;
		}
		posting_cursor_load(cursor, cursor->number + 1);
		posting_cursor_counts(cursor, place->counts);
		place->index = 0;
	}
	place->doc = cursor->docs[place->index];
}

static void
open_next_segment(TallyReader *reader)
{
	Segment *segment = reader->segments->segments[++reader->number];
	MemoryContext caller = MemoryContextSwitchTo(reader->context);

	MemoryContextReset(reader->context);
	reader->doc = 0;
	reader->ndocs = segment_ndocs(segment);
	reader->lengths = segment_lengths(segment, reader->column);
	reader->places = palloc0(reader->nterms * sizeof(TermPlace));
	for (int i = 0; i < reader->nterms; i++)
	{
		PostingList *list = term_postings(&reader->terms[i], reader->number);
		TermPlace *place = &reader->places[i];

		place->doc = NO_MORE_DOCS;
		if (list == NULL)
			continue;
		place->cursor = palloc(sizeof(PostingCursor));
		posting_cursor_start(place->cursor, list);
		advance(place);
	}
	MemoryContextSwitchTo(caller);
}

/* False if the document is dead. */
static bool
read_document(TallyReader *reader)
{
	Segment *segment = reader->segments->segments[reader->number];
	uint32 doc = reader->doc++;

	if (doc % BLOCK_DOCS == 0)
		segment_read_tids(segment, doc, Min(reader->ndocs - doc, BLOCK_DOCS), reader->tids);
	reader->tally.tid = reader->tids[doc % BLOCK_DOCS];
	reader->tally.length = reader->lengths[doc];
	for (int i = 0; i < reader->nterms; i++)
	{
		TermPlace *place = &reader->places[i];

		reader->tally.counts[i] = place->doc == doc ? place->counts[place->index] : 0;
		if (place->doc == doc)
			advance(place);
	}
	return segment->dead == NULL || !bitset_has(segment->dead, doc);
}

const Tally *
tally_reader_next(TallyReader *reader)
{
	bool found = false;

	while (!found)
	{
		CHECK_FOR_INTERRUPTS();
		if (reader->doc < reader->ndocs)
			found = read_document(reader);
		else if (reader->number + 1 < reader->segments->nsegments)
			open_next_segment(reader);
		else
			break;
	}
	segment_set_unpin(reader->segments);
	return found ? &reader->tally : NULL;
}
