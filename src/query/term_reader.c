/*
 * term_reader.c
 *		Reading one term in one segment, and checking phrases against positions.
 */
#include "postgres.h"

#include "query/positions.h"
#include "query/terms.h"

static PostingCursor *
open_cursor(PostingList *list)
{
	PostingCursor *cursor = palloc(sizeof(PostingCursor));

	posting_cursor_start(cursor, list);
	return cursor;
}

static int
compare_parts(const void *a, const void *b)
{
	return (int) ((const PartReader *) a)->cursor->list->ndocs -
		   (int) ((const PartReader *) b)->cursor->list->ndocs;
}

static void
open_breaks(TermReader *reader, const Term *phrase)
{
	Segment *segment = reader->driver->list->segment;
	NodeEntry entry;

	reader->gapped_span = phrase_gapped_span(phrase->definition);
	if (reader->gapped_span > 0 &&
		dictionary_find(segment, phrase->column, ELEMENT_BREAK_WORD, 1, &entry))
		reader->breaks = open_cursor(posting_list_open(segment, &entry));
}

static TermReader *
open_phrase(Term *phrase, int segment_number)
{
	const TermPart *parts = phrase->definition->parts;
	int nparts = phrase->definition->nparts;
	TermReader *reader;

	for (int i = 0; i < nparts; i++)
	{
		if (term_postings(&phrase->siblings[parts[i].term], segment_number) == NULL)
			return NULL;
	}

	reader = palloc0(sizeof(TermReader));
	reader->nparts = nparts;
	reader->parts = palloc(nparts * sizeof(PartReader));
	for (int i = 0; i < nparts; i++)
	{
		PostingList *list = term_postings(&phrase->siblings[parts[i].term], segment_number);

		reader->parts[i] = (PartReader){open_cursor(list), parts[i].offset, -1};
	}
	qsort(reader->parts, nparts, sizeof(PartReader), compare_parts);
	reader->driver = reader->parts[0].cursor;
	open_breaks(reader, phrase);

	/* They grow in the context where they start. */
	ARRAY_RESERVE(CurrentMemoryContext, reader->starts, 64);
	ARRAY_RESERVE(CurrentMemoryContext, reader->others, 64);
	return reader;
}

TermReader *
term_reader_open(Term *term, int segment_number)
{
	PostingList *list;
	TermReader *reader;

	if (term->definition->kind == TERM_PHRASE)
		return open_phrase(term, segment_number);

	list = term_postings(term, segment_number);
	if (list == NULL)
		return NULL;
	reader = palloc0(sizeof(TermReader));
	reader->driver = open_cursor(list);
	return reader;
}

static inline void
read_positions(PostingCursor *cursor, int index, Uint32Array *positions)
{
	positions->count = 0;
	posting_cursor_positions(cursor, index, positions);
}

uint32
phrase_count_here(TermReader *reader, uint32 doc)
{
	const PartReader *anchor = &reader->parts[0];
	Uint32Array *starts = &reader->starts;
	int index;

	read_positions(anchor->cursor, anchor->index, starts);
	for (const PartReader *part = anchor + 1; part < anchor + reader->nparts; part++)
	{
		read_positions(part->cursor, part->index, &reader->others);
		positions_keep_followed(starts, &reader->others, (int32) (part->offset - anchor->offset));
		if (starts->count == 0)
			return 0;
	}
	for (size_t i = 0; i < starts->count; i++)
		starts->items[i] -= anchor->offset;

	if (reader->breaks != NULL && (index = posting_cursor_find(reader->breaks, doc)) >= 0)
	{
		read_positions(reader->breaks, index, &reader->others);
		positions_keep_unbroken(starts, &reader->others, reader->gapped_span);
	}
	return starts->count;
}
