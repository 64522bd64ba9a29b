/*
 * tally.c
 *		A search's matches, each with its length and how often each term of a query occurs in it.
 */
#include "postgres.h"

#include "query/plan.h"
#include "query/tally.h"

struct TallyReader
{
	Search *search;
	Term *terms;
	int nterms;
	int column;
	Tally tally;

	int segment_number;      /* of the cursors */
	PostingCursor **cursors; /* by term; NULL where the segment lacks it */

	/* The present batch, by slot. */
	Batch batch;
	uint32 next;
	ItemPointerData tids[BATCH_DOCS];
	uint16 lengths[BATCH_DOCS];
	uint32 (*counts)[BATCH_DOCS]; /* for each term */
};

TallyReader *
tally_reader_create(Search *search, const SearchQuery *query, int column)
{
	TallyReader *reader = palloc0(sizeof(TallyReader));

	reader->search = search;
	reader->terms = searcher_terms(search->searcher, query, column);
	reader->nterms = query->nterms;
	reader->column = column;
	reader->tally.counts = palloc(query->nterms * sizeof(uint64));
	reader->segment_number = -1;
	reader->cursors = palloc(query->nterms * sizeof(PostingCursor *));
	reader->counts = palloc(query->nterms * sizeof(*reader->counts));
	return reader;
}

static void
open_cursors(TallyReader *reader)
{
	Search *search = reader->search;

	reader->segment_number = search->segment_number;
	for (int term = 0; term < reader->nterms; term++)
	{
		PostingList *list = term_postings(&reader->terms[term], search->segment_number);

		reader->cursors[term] = NULL;
		if (list == NULL)
			continue;
		reader->cursors[term] = MemoryContextAlloc(search->segment_context, sizeof(PostingCursor));
		posting_cursor_start(reader->cursors[term], list);
	}
}

static void
count_term(TallyReader *reader, int term)
{
	Batch found;

	memset(reader->counts[term], 0, reader->batch.count * sizeof(uint32));
	if (reader->cursors[term] == NULL)
		return;
	posting_cursor_keep(reader->cursors[term], &reader->batch, &found);
	posting_cursor_count_each(reader->cursors[term], &found);
	for (uint32 i = 0; i < found.count; i++)
		reader->counts[term][found.slots[i]] = found.values[i];
}

static void
read_batch(TallyReader *reader)
{
	Search *search = reader->search;
	Batch *batch = &reader->batch;
	const uint16 *lengths;

	reader->next = 0;
	if (!search_advance(search, batch))
		return;
	if (reader->segment_number != search->segment_number)
		open_cursors(reader);
	for (int term = 0; term < reader->nterms; term++)
		count_term(reader, term);

	lengths = segment_lengths(search->segment, reader->column);
	for (uint32 i = 0; i < batch->count; i++)
	{
		reader->tids[i] = segment_tid(search->segment, batch->docs[i]);
		reader->lengths[i] = lengths[batch->docs[i]];
	}
}

const Tally *
tally_reader_next(TallyReader *reader)
{
	uint32 slot;

	if (reader->next == reader->batch.count)
	{
		read_batch(reader);
		segment_set_unpin(reader->search->searcher->segments);
		if (reader->batch.count == 0)
			return NULL;
	}
	slot = reader->next++;
	reader->tally.tid = reader->tids[slot];
	reader->tally.length = reader->lengths[slot];
	for (int term = 0; term < reader->nterms; term++)
		reader->tally.counts[term] = reader->counts[term][slot];
	return &reader->tally;
}
