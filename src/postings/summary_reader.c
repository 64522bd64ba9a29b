/*
 * summary_reader.c
 *		Summarizing all the words of a corpus, by ranges in parallel.
 *
 * Whoever reads the rows may write, or leave a cursor open, so no worker can run between two rows.
 * The work therefore goes in rounds.  In each, all the processes take ranges of words and summarize
 * them in arenas of shared memory, until one arena is nearly full.  The leader then hands out those
 * summaries in order, and makes the ones that did not fit as it comes to them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "invert/workers.h"
#include "postings/summary.h"

/* For all arenas together.  With less than the least, rounds would not pay for their workers. */
#define MAX_ARENA_BYTES ((size_t) 32 * 1024 * 1024)
#define MIN_ARENA_BYTES ((size_t) 16 * 1024 * 1024)

/* About how much larger summaries are than runs. */
#define EXPANSION 4

#define RANGE_RUN_BYTES ((size_t) 256 * 1024)
#define MAX_RANGES 1024

typedef struct Range
{
	size_t start; /* in the segment */
	uint32 nwords;
	bool is_complete;
} Range;

/* Followed by the bounds between the ranges, a copy of the corpus, and the arenas. */
typedef struct SharedSummaries
{
	SummaryString string;
	size_t corpus_offset;
	size_t arenas_offset;
	size_t arena_size;
	pg_atomic_uint32 round_is_over;
	pg_atomic_uint32 next_range;
	uint32 nranges;
	Range ranges[MAX_RANGES];
	ColumnWord bounds[FLEXIBLE_ARRAY_MEMBER];
} SharedSummaries;

struct SummaryReader
{
	MemoryContext context;
	Corpus *corpus;
	SummaryString string;
	StringInfoData buffer;
	CorpusReader *words; /* for those that no round has summarized; or NULL */

	dsm_segment *segment; /* NULL without workers, like the rest */
	SharedSummaries *shared;
	uint32 next_range;
	Range unread; /* of the range before that */
};

PGDLLEXPORT void invidx_summary_worker(dsm_segment *segment, shm_toc *toc);

static CorpusReader *
read_range(Corpus *corpus, const SharedSummaries *shared, uint32 number)
{
	return corpus_read_range(corpus, number > 0 ? &shared->bounds[number - 1] : NULL,
							 number + 1 < shared->nranges ? &shared->bounds[number] : NULL);
}

/* Summarizes as much of a range as fits between two offsets, and returns where that ends. */
static size_t
fill_range(Corpus *corpus, SharedSummaries *shared, uint32 number, size_t next, size_t end,
		   StringInfo buffer)
{
	CorpusReader *words = read_range(corpus, shared, number);
	Range range = {.start = next};
	const Summary *summary;

	while ((summary = summarize_next_word(words, shared->string, buffer, end - next)) != NULL)
	{
		memcpy((char *) shared + next, summary, buffer->len);
		next += summary_size(summary);
		range.nwords++;
	}
	range.is_complete = buffer->len == 0;
	shared->ranges[number] = range;
	corpus_reader_end(words);
	return range.is_complete ? next : end;
}

static void
fill_arena(Corpus *corpus, SharedSummaries *shared, int process, StringInfo buffer)
{
	size_t next = shared->arenas_offset + process * shared->arena_size;
	size_t end = next + shared->arena_size;
	uint32 number;

	while (end - next > shared->arena_size / 8 && !pg_atomic_read_u32(&shared->round_is_over) &&
		   (number = pg_atomic_fetch_add_u32(&shared->next_range, 1)) < shared->nranges)
		next = fill_range(corpus, shared, number, next, end, buffer);
	pg_atomic_write_u32(&shared->round_is_over, true);
}

void
invidx_summary_worker(dsm_segment *segment, shm_toc *toc)
{
	SharedSummaries *shared = dsm_segment_address(worker_attach(*(dsm_handle *) worker_begin(toc)));
	Corpus *corpus = corpus_attach((char *) shared + shared->corpus_offset);

	fill_arena(corpus, shared, ParallelWorkerNumber + 1, makeStringInfo());
	corpus_detach(corpus);
	worker_end(toc);
}

static void
run_round(SummaryReader *reader)
{
	ParallelContext *workers = workers_prepare("invidx_summary_worker",
											   corpus_nworkers(reader->corpus), sizeof(dsm_handle));

	*(dsm_handle *) workers_state(workers->toc) = dsm_segment_handle(reader->segment);
	pg_atomic_write_u32(&reader->shared->round_is_over, false);
	LaunchParallelWorkers(workers);
	fill_arena(reader->corpus, reader->shared, 0, &reader->buffer);
	workers_wait(workers);
	workers_end(workers);
}

static void
prepare_rounds(SummaryReader *reader)
{
	RunSet *runs = corpus_runs(reader->corpus);
	int nprocesses = corpus_nworkers(reader->corpus) + 1;
	size_t wanted = Min(run_set_bytes(runs) * EXPANSION, MAX_ARENA_BYTES);
	size_t arenas = Min(wanted, (size_t) maintenance_work_mem * 1024 / 4);
	uint32 nranges = Min(run_set_bytes(runs) / RANGE_RUN_BYTES + nprocesses, MAX_RANGES);
	size_t corpus_offset = MAXALIGN(sizeof(SharedSummaries) + nranges * sizeof(ColumnWord));
	size_t arenas_offset = corpus_offset + MAXALIGN(corpus_shared_size(reader->corpus));
	SharedSummaries *shared;

	if (arenas == 0 || arenas < Min(wanted, MIN_ARENA_BYTES))
		return;
	reader->segment = dsm_create(arenas_offset + arenas, 0);
	shared = reader->shared = dsm_segment_address(reader->segment);
	shared->string = reader->string;
	shared->corpus_offset = corpus_offset;
	shared->arenas_offset = arenas_offset;
	shared->arena_size = MAXALIGN_DOWN(arenas / nprocesses);
	pg_atomic_init_u32(&shared->round_is_over, false);
	pg_atomic_init_u32(&shared->next_range, 0);
	shared->nranges = run_set_split(runs, nranges, shared->bounds);
	corpus_share(reader->corpus, (char *) shared + corpus_offset);
}

SummaryReader *
summary_reader_begin(Corpus *corpus, SummaryString string)
{
	SummaryReader *reader = palloc0(sizeof(SummaryReader));

	reader->context = CurrentMemoryContext;
	reader->corpus = corpus;
	reader->string = string;
	initStringInfo(&reader->buffer);
	if (corpus_nworkers(corpus) > 0)
		prepare_rounds(reader);
	if (reader->shared == NULL)
		reader->words = corpus_read(corpus);
	return reader;
}

void
summary_reader_end(SummaryReader *reader)
{
	if (reader->segment != NULL)
		dsm_detach(reader->segment);
}

static bool
enter_next_range(SummaryReader *reader)
{
	SharedSummaries *shared = reader->shared;
	MemoryContext caller;

	if (shared == NULL || reader->next_range == shared->nranges)
		return false;
	caller = MemoryContextSwitchTo(reader->context);
	if (reader->next_range == pg_atomic_read_u32(&shared->next_range))
		run_round(reader);
	reader->unread = shared->ranges[reader->next_range];
	if (!reader->unread.is_complete)
	{
		reader->words = read_range(reader->corpus, shared, reader->next_range);
		for (uint32 i = 0; i < reader->unread.nwords; i++)
			corpus_next_word(reader->words);
	}
	reader->next_range++;
	MemoryContextSwitchTo(caller);
	return true;
}

const Summary *
summary_reader_next(SummaryReader *reader)
{
	const Summary *summary;

	do
	{
		if (reader->unread.nwords > 0)
		{
			summary = (const Summary *) ((char *) reader->shared + reader->unread.start);
			reader->unread.start += summary_size(summary);
			reader->unread.nwords--;
			return summary;
		}
		if (reader->words != NULL)
		{
			summary = summarize_next_word(reader->words, reader->string, &reader->buffer, SIZE_MAX);
			if (summary != NULL)
				return summary;
			corpus_reader_end(reader->words);
			reader->words = NULL;
		}
	} while (enter_next_range(reader));
	return NULL;
}
