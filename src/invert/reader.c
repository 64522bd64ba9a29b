/*
 * reader.c
 *		An inverter's merged blocks, as words and their postings.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "invert/block.h"
#include "invert/inverter.h"

/* Blocks are gathered until a batch has this many occurrences, and ends with a whole document. */
#define BATCH_OCCURRENCES 256

struct PostingReader
{
	RunMerge *merge;
	const ColumnWord *to;
	bool in_word; /* the merge's current record is of "word" */
	Postings postings;
	size_t npositions;
	size_t max_docs;
	size_t max_positions;
	ColumnWord word;
};

PostingReader *
posting_reader_begin(RunSet *runs, const ColumnWord *from, const ColumnWord *to)
{
	PostingReader *reader = palloc0(sizeof(PostingReader));

	reader->merge = run_merge_begin(runs, from);
	reader->to = to;
	reader->max_docs = reader->max_positions = BATCH_OCCURRENCES + BLOCK_MAX_OCCURRENCES;
	reader->postings.docs = palloc(reader->max_docs * sizeof(uint32));
	reader->postings.counts = palloc(reader->max_docs * sizeof(uint32));
	reader->postings.positions = palloc(reader->max_positions * sizeof(uint32));
	return reader;
}

void
posting_reader_end(PostingReader *reader)
{
	run_merge_end(reader->merge);
	pfree(reader->postings.docs);
	pfree(reader->postings.counts);
	pfree(reader->postings.positions);
	pfree(reader);
}

static const Record *
advance(PostingReader *reader)
{
	const Record *record;

	run_merge_advance(reader->merge);
	record = run_merge_peek(reader->merge);
	reader->in_word = record != NULL && record->header.length == reader->word.length &&
					  record_compare_word(record, &reader->word) == 0;
	return record;
}

const ColumnWord *
posting_reader_next_word(PostingReader *reader)
{
	const Record *record = run_merge_peek(reader->merge);

	while (reader->in_word)
		record = advance(reader);
	if (record == NULL || (reader->to != NULL && record_compare_word(record, reader->to) >= 0))
		return NULL;
	record_copy_word(record, &reader->word);
	reader->in_word = true;
	return &reader->word;
}

static void
make_room_for_block(PostingReader *reader)
{
	Postings *postings = &reader->postings;

	if (unlikely((size_t) postings->ndocs + BLOCK_MAX_OCCURRENCES > reader->max_docs))
	{
		reader->max_docs *= 2;
		postings->docs = repalloc_huge(postings->docs, reader->max_docs * sizeof(uint32));
		postings->counts = repalloc_huge(postings->counts, reader->max_docs * sizeof(uint32));
	}
	if (unlikely(reader->npositions + BLOCK_MAX_OCCURRENCES > reader->max_positions))
	{
		reader->max_positions += reader->max_positions / 2;
		postings->positions =
			repalloc_huge(postings->positions, reader->max_positions * sizeof(uint32));
	}
}

static bool
continues_last_doc(const Postings *postings, const Record *record)
{
	return postings->ndocs > 0 && postings->docs[postings->ndocs - 1] == record->header.doc;
}

/* Appends a block to the batch, and returns its number of occurrences. */
static uint32
append_block(PostingReader *reader, const Record *record)
{
	Postings *postings = &reader->postings;
	const uint8 *payload = record_payload(record);
	int ndocs = payload[0] + 1;
	int gap_width = BLOCK_GAP_WIDTH(payload[1]);
	int count_width = BLOCK_COUNT_WIDTH(payload[1]);
	int position_width = BLOCK_POSITION_WIDTH(payload[1]);
	const uint8 *gap = payload + 2;
	const uint8 *count = gap + (ptrdiff_t) (ndocs - 1) * gap_width;
	uint32 earlier = continues_last_doc(postings, record) ? postings->counts[--postings->ndocs] : 0;
	uint32 *docs = postings->docs + postings->ndocs;
	uint32 *counts = postings->counts + postings->ndocs;
	uint32 doc = record->header.doc;
	uint32 total = 0;

	for (int i = 0; i < ndocs; i++, gap += gap_width, count += count_width)
	{
		uint32 occurrences = block_get(count, count_width) + 1;

		docs[i] = doc;
		counts[i] = occurrences;
		total += occurrences;
		doc += block_get(gap, gap_width);
	}
	counts[0] += earlier;
	postings->ndocs += ndocs;

	if (position_width > 0)
	{
		const uint8 *position = count;
		uint32 *positions = postings->positions + reader->npositions;

		for (uint32 i = 0; i < total; i++, position += position_width)
			positions[i] = block_get(position, position_width);
		reader->npositions += total;
	}
	return total;
}

const Postings *
posting_reader_next(PostingReader *reader)
{
	const Record *record = run_merge_peek(reader->merge);
	Postings *postings = &reader->postings;
	uint64 occurrences = 0;

	if (!reader->in_word)
		return NULL;
	postings->ndocs = 0;
	reader->npositions = 0;
	do
	{
		make_room_for_block(reader);
		occurrences += append_block(reader, record);
		record = advance(reader);
		postings->unfinished = reader->in_word && continues_last_doc(postings, record);
	} while (postings->unfinished ? occurrences < PG_UINT32_MAX - BLOCK_MAX_OCCURRENCES
								  : reader->in_word && occurrences < BATCH_OCCURRENCES);
	return postings;
}
