/*
 * merge.c
 *		Merging runs, by a tree of losers.
 */
#include "postgres.h"

#include "invert/run_internal.h"

/* After the prefix of every word, as no column is this high. */
#define EXHAUSTED PG_UINT64_MAX

typedef struct Cursor
{
	uint64 prefix; /* word_sort_prefix() of the record, or EXHAUSTED */
	Record record;
	const Run *run;
	uint32 frame;
	char *buffer; /* for a run in a file */
} Cursor;

/* Node i has the children 2i and 2i + 1, and cursor c is the leaf ncursors + c. */
struct RunMerge
{
	int ncursors;
	Cursor *winner;
	Cursor **losers;
	Cursor cursors[FLEXIBLE_ARRAY_MEMBER];
};

static inline void
cursor_load(Cursor *cursor, const char *bytes)
{
	Record *record = &cursor->record;

	record_read(bytes, record);
	if (unlikely(record->header.length == 0))
	{
		if (++cursor->frame == cursor->run->nframes)
		{
			cursor->prefix = EXHAUSTED;
			return;
		}
		record_read(run_read_frame(cursor->run, cursor->frame, cursor->buffer), record);
	}
	cursor->prefix = word_sort_prefix(record->header.column, record->word, record->header.length);
}

static inline void
cursor_advance(Cursor *cursor)
{
	const uint8 *next = record_payload(&cursor->record) + cursor->record.header.payload_size;

	/* The processor cannot follow as many streams as there are runs. */
	__builtin_prefetch(next + 128);
	cursor_load(cursor, (const char *) next);
}

static void
cursor_start(Cursor *cursor, const ColumnWord *from)
{
	uint32 beyond = from != NULL ? cursor->run->nframes : 1;

	/* Find the last frame that starts before the word. */
	while (beyond - cursor->frame > 1)
	{
		uint32 middle = cursor->frame + (beyond - cursor->frame) / 2;
		Record first = run_read_first_word(cursor->run, middle, cursor->buffer);

		if (record_compare_word(&first, from) < 0)
			cursor->frame = middle;
		else
			beyond = middle;
	}
	cursor_load(cursor, run_read_frame(cursor->run, cursor->frame, cursor->buffer));
	while (from != NULL && cursor->prefix != EXHAUSTED &&
		   record_compare_word(&cursor->record, from) < 0)
		cursor_advance(cursor);
}

static inline bool
cursor_precedes(const Cursor *a, const Cursor *b)
{
	RecordHeader first = a->record.header;
	RecordHeader second = b->record.header;

	if (a->prefix != b->prefix)
		return a->prefix < b->prefix;
	if (first.length > 7 || first.length != second.length)
	{
		int order = word_compare(a->record.word, first.length, b->record.word, second.length);

		if (order != 0)
			return order < 0;
	}
	if (first.doc != second.doc)
		return first.doc < second.doc;
	if (first.spans_docs != second.spans_docs)
		return second.spans_docs;
	return a < b;
}

/* Fills in the losers under a node, and returns its winner. */
static Cursor *
play(RunMerge *merge, int node)
{
	Cursor *left;
	Cursor *right;
	bool left_wins;

	if (node >= merge->ncursors)
		return &merge->cursors[node - merge->ncursors];
	left = play(merge, 2 * node);
	right = play(merge, 2 * node + 1);
	left_wins = cursor_precedes(left, right);
	merge->losers[node] = left_wins ? right : left;
	return left_wins ? left : right;
}

RunMerge *
run_merge_begin_runs(List *runs, const ColumnWord *from)
{
	int count = list_length(runs);
	RunMerge *merge = palloc0(offsetof(RunMerge, cursors) + count * sizeof(Cursor));

	merge->ncursors = count;
	merge->losers = palloc(count * sizeof(Cursor *));
	for (int i = 0; i < count; i++)
	{
		Cursor *cursor = &merge->cursors[i];

		cursor->run = list_nth(runs, i);
		if (cursor->run->file >= 0)
			cursor->buffer = palloc(RUN_FRAME_BYTES);
		cursor_start(cursor, from);
	}
	if (count > 0)
		merge->winner = play(merge, 1);
	return merge;
}

RunMerge *
run_merge_begin(RunSet *set, const ColumnWord *from)
{
	return run_merge_begin_runs(set->runs, from);
}

void
run_merge_end(RunMerge *merge)
{
	for (int i = 0; i < merge->ncursors; i++)
	{
		if (merge->cursors[i].buffer != NULL)
			pfree(merge->cursors[i].buffer);
	}
	pfree(merge->losers);
	pfree(merge);
}

const Record *
run_merge_peek(const RunMerge *merge)
{
	if (merge->winner == NULL || merge->winner->prefix == EXHAUSTED)
		return NULL;
	return &merge->winner->record;
}

void
run_merge_advance(RunMerge *merge)
{
	Cursor *winner = merge->winner;

	cursor_advance(winner);
	for (size_t node = (merge->ncursors + (winner - merge->cursors)) / 2; node > 0; node /= 2)
	{
		Cursor *rival = merge->losers[node];
		bool upset = cursor_precedes(rival, winner);

		merge->losers[node] = upset ? winner : rival;
		winner = upset ? rival : winner;
	}
	merge->winner = winner;
}
