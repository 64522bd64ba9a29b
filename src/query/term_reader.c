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

		reader->parts[i] = (PartReader){open_cursor(list), parts[i].offset};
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

static ALWAYS_INLINE void
read_run(PostingCursor *cursor, PositionRun run, Uint32Array *positions)
{
	positions->count = 0;
	run_read(cursor, run, positions);
}

static bool
find_run(PostingCursor *cursor, uint32 doc, PositionRun *run)
{
	int32 ordinal = posting_cursor_find(cursor, doc);

	if (ordinal >= 0)
		posting_cursor_locate(cursor, &(uint32){ordinal}, 1, run);
	return ordinal >= 0;
}

/*
 * Returns how many of the starts, which are positions of the first part, have this part at its
 * distance.  Only if "keep" is set are the starts cut down to those.
 */
static ALWAYS_INLINE uint32
follow_starts(TermReader *reader, const PartReader *part, PositionRun run, bool keep)
{
	Uint32Array *starts = &reader->starts;
	int32 distance = (int32) (part->offset - reader->parts[0].offset);
	uint32 followed;

	if (unlikely(starts->count > BITPACK_MATCH_VALUES || part->cursor->list->docs != NULL))
	{
		read_run(part->cursor, run, &reader->others);
		positions_keep_followed(starts, &reader->others, distance);
		return starts->count;
	}

	followed = bitpack_match_gaps(run_borrow(part->cursor, run), (int) (run.start % 8), run.count,
								  (int) run.width, -distance, starts->items) &
			   ((1U << starts->count) - 1);
	if (keep)
	{
		starts->count = 0;
		for (uint32 bits = followed; bits != 0; bits &= bits - 1)
			starts->items[starts->count++] = starts->items[__builtin_ctz(bits)];
	}
	return __builtin_popcount(followed);
}

/* The starts are those of the first two parts; returns how many are the whole phrase's. */
static uint32
finish_phrase(TermReader *reader, uint32 doc)
{
	Uint32Array *starts = &reader->starts;
	PositionRun run;

	for (int i = 2; i < reader->nparts; i++)
	{
		if (!find_run(reader->parts[i].cursor, doc, &run) ||
			follow_starts(reader, &reader->parts[i], run, true) == 0)
			return 0;
	}
	for (size_t i = 0; i < starts->count; i++)
		starts->items[i] -= reader->parts[0].offset;

	if (reader->breaks != NULL && find_run(reader->breaks, doc, &run))
	{
		read_run(reader->breaks, run, &reader->others);
		positions_keep_unbroken(starts, &reader->others, reader->gapped_span);
	}
	for (size_t i = 0; reader->found_starts != NULL && i < starts->count; i++)
		ARRAY_APPEND(CurrentMemoryContext, *reader->found_starts, starts->items[i]);
	return starts->count;
}

/* The runs are those of the two rarest parts, which rule out most documents. */
static ALWAYS_INLINE uint32
check_positions_body(TermReader *reader, Batch *batch, const PositionRun *first,
					 const PositionRun *second)
{
	bool is_pair = reader->nparts == 2 && reader->breaks == NULL && reader->found_starts == NULL;
	uint32 ndocs = batch->count;
	uint32 kept = 0;

	for (uint32 i = 0; i < ndocs; i++)
	{
		uint32 count;

		read_run(reader->parts[0].cursor, first[i], &reader->starts);
		count = follow_starts(reader, &reader->parts[1], second[i], !is_pair);
		if (!is_pair && count > 0)
			count = finish_phrase(reader, batch->docs[i]);
		batch->values[kept] = count;
		kept = batch_keep_if(batch, i, batch, kept, count > 0);
	}
	return kept;
}

static uint32 check_positions(TermReader *reader, Batch *batch, const PositionRun *first,
							  const PositionRun *second);
CPU_DISPATCH(uint32, check_positions,
			 (TermReader * reader, Batch *batch, const PositionRun *first,
			  const PositionRun *second),
			 (reader, batch, first, second))

static void
count_phrase(TermReader *reader, const Batch *in, Batch *out)
{
	uint32 ordinals[2][BATCH_DOCS]; /* by slot */
	PositionRun runs[2][BATCH_DOCS];

	/* A part that rules nothing out is asked last, about the fewest documents. */
	for (int i = 0; i < reader->nparts; i++, in = out)
	{
		int part = (i + reader->is_driving) % reader->nparts;

		posting_cursor_keep(reader->parts[part].cursor, in, out);
		if (out->count == 0)
			return;
		for (uint32 j = 0; part < 2 && j < out->count; j++)
			ordinals[part][out->slots[j]] = out->values[j];
	}

	for (int part = 0; part < 2; part++)
	{
		for (uint32 j = 0; j < out->count; j++)
			out->values[j] = ordinals[part][out->slots[j]];
		posting_cursor_locate(reader->parts[part].cursor, out->values, out->count, runs[part]);
	}
	out->count = check_positions(reader, out, runs[0], runs[1]);
}

void
term_reader_count(TermReader *reader, const Batch *in, Batch *out)
{
	if (reader->nparts > 0)
		count_phrase(reader, in, out);
	else
	{
		posting_cursor_keep(reader->driver, in, out);
		posting_cursor_count_each(reader->driver, out);
	}
}
