/*
 * run.h
 *		Sorted runs of records about words, in memory or in temporary files, and their merge.
 *
 * A run is a series of frames of RUN_FRAME_BYTES.  No record crosses a frame, so records are read
 * in place, and a word is found by binary search over the frames.
 *
 *		frame  = record* end-header padding
 *		record = RecordHeader word payload
 *
 * Records are ordered by (column, word, doc, spans_docs), and then by the age of their run.
 */
#ifndef INVIDX_RUN_H
#define INVIDX_RUN_H

#include "port/pg_bswap.h"
#include "storage/fileset.h"

#include "analysis/analyzer.h"

#define RUN_FRAME_BYTES 32768
#define RUN_MAX_PAYLOAD 2560

/* This many bytes past a record may be read, and overwritten while it is the last. */
#define RUN_SLACK_BYTES 16

typedef struct RecordHeader
{
	uint32 doc;            /* the first document that the payload is about */
	uint32 spans_docs : 1; /* whether it is about later ones too */
	uint32 column : 5;
	uint32 length : 11; /* of the word; 0 ends a frame */
	uint32 payload_size : 15;
} RecordHeader;

typedef struct Record
{
	RecordHeader header;
	const char *word; /* the payload follows it */
} Record;

/* A word of a column, held by value. */
typedef struct ColumnWord
{
	int column;
	uint32 length;
	char word[TOKEN_MAX_BYTES];
} ColumnWord;

/* Orders as (column, word) does, though it may tie.  Reads eight bytes of the word. */
static inline uint64
word_sort_prefix(int column, const char *word, uint32 length)
{
	uint64 bytes;

	memcpy(&bytes, word, sizeof(bytes));
	bytes = pg_ntoh64(bytes) & ~(PG_UINT64_MAX >> (8 * Min(length, 7)));
	return (uint64) column << 56 | bytes >> 8;
}

/*
 * Runs that belong together.  They take about "memory" bytes at most, and so does a merge of
 * them.  Memory comes from the context that is current at creation; files need run_set_close().
 */
typedef struct RunSet RunSet;

extern RunSet *run_set_create(size_t memory);
extern void run_set_close(RunSet *set);

/*
 * Adds a record to the run being written, in order: run_reserve() says where to write up to
 * RUN_MAX_PAYLOAD bytes of payload, and run_commit() completes the record.
 */
extern uint8 *run_reserve(RunSet *set, const char *word, uint32 length);
extern void run_commit(RunSet *set, RecordHeader header);
extern void run_end(RunSet *set);

/* Merges runs until the rest can be read at once.  Call it after the last run_end(). */
extern void run_set_finish(RunSet *set);

/*
 * Between processes.  A set that was shared before its first record keeps its files in "files".
 * Exporting writes out and closes its runs, as one of "nowners" sets that will be read together.
 */
#define RUN_MAX_EXPORTED 64

typedef struct ExportedRuns
{
	int nruns;
	struct
	{
		uint32 file_number;
		uint32 nframes;
	} runs[RUN_MAX_EXPORTED];
} ExportedRuns;

extern void run_set_share(RunSet *set, FileSet *files, int owner);
extern void run_set_export(RunSet *set, int nowners, ExportedRuns *exported);
extern void run_set_import(RunSet *set, int owner, const ExportedRuns *exported);

extern uint64 run_set_bytes(const RunSet *set);

/* Cuts a finished set into ranges of words of about equal size, and returns how many. */
extern uint32 run_set_split(RunSet *set, uint32 max_ranges, ColumnWord *bounds);

/* Reads a finished set in order, from the word "from" on (NULL for all).  Several may be open. */
typedef struct RunMerge RunMerge;

extern RunMerge *run_merge_begin(RunSet *set, const ColumnWord *from);
extern void run_merge_end(RunMerge *merge);

/* The current record, valid until the merge advances; NULL at the end. */
extern const Record *run_merge_peek(const RunMerge *merge);
extern void run_merge_advance(RunMerge *merge);

static inline const uint8 *
record_payload(const Record *record)
{
	return (const uint8 *) record->word + record->header.length;
}

static inline int
record_compare_word(const Record *record, const ColumnWord *word)
{
	if (record->header.column != word->column)
		return (int) record->header.column - word->column;
	return word_compare(record->word, record->header.length, word->word, word->length);
}

static inline void
record_copy_word(const Record *record, ColumnWord *word)
{
	word->column = record->header.column;
	word->length = record->header.length;
	memcpy(word->word, record->word, word->length);
}

#endif
