/*
 * build_segment.c
 *		Making one segment: rows are inverted, and the postings poured into a segment writer.
 *
 * If workers helped to invert, they also help to write.  The words are cut into ranges of about
 * equal size; each process takes ranges, writes them as slices, and describes those in a file.
 */
#include "postgres.h"

#include <fcntl.h>

#include "miscadmin.h"
#include "storage/buffile.h"
#include "storage/sharedfileset.h"
#include "utils/memutils.h"

#include "index/build.h"
#include "index/store.h"
#include "index/view.h"
#include "invert/inversion.h"
#include "invert/workers.h"

#define INITIAL_ROWS 512

/* The arrays by row get this part of the memory. */
#define ROWS_MEMORY_DIVISOR 4

/* More ranges balance the work better, but each leaves some pages half empty. */
#define RANGES_PER_PROCESS 4

struct SegmentBuilder
{
	MemoryContext context;
	Relation index;
	Inversion *inversion;
	SegmentDocs docs;
	uint32 capacity;
	uint32 max_docs;
	uint32 row_lengths[INDEX_MAX_KEYS]; /* of the tokens added to the last row */
};

/* Followed by each column's lengths, from lengths_offset(). */
typedef struct SharedSegment
{
	Oid index;
	uint64 blob_id;
	dsm_handle postings;
	SharedFileSet slices;
	uint32 ndocs;
	int ncolumns;
	pg_atomic_uint32 next_range;
	uint32 nranges;
	ColumnWord bounds[FLEXIBLE_ARRAY_MEMBER]; /* between the ranges */
} SharedSegment;

PGDLLEXPORT void invidx_segment_worker(dsm_segment *segment, shm_toc *toc);

static void
set_length(void *arg, uint32 doc, int column, uint32 length)
{
	((SegmentBuilder *) arg)->docs.lengths[column][doc] = length_encode(length);
}

SegmentBuilder *
segment_builder_begin_parallel(Relation index, int nworkers, double expected_bytes)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx build", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	SegmentBuilder *builder = palloc0(sizeof(SegmentBuilder));
	int ncolumns = IndexRelationGetNumberOfKeyAttributes(index);
	size_t row_size = sizeof(ItemPointerData) + ncolumns * sizeof(uint16);
	size_t memory = (size_t) maintenance_work_mem * 1024;

	builder->context = context;
	builder->index = index;
	builder->max_docs = Min(memory / ROWS_MEMORY_DIVISOR / row_size, SEGMENT_MAX_DOCS);
	builder->capacity = Min(INITIAL_ROWS, builder->max_docs);
	builder->docs.ncolumns = ncolumns;
	builder->docs.tids = palloc(builder->capacity * sizeof(ItemPointerData));
	for (int column = 0; column < ncolumns; column++)
		builder->docs.lengths[column] = palloc(builder->capacity * sizeof(uint16));
	builder->inversion =
		inversion_begin(&(InversionOptions){.analyzer = index_analyzer(index),
											.searchable = true,
											.memory = memory - builder->max_docs * row_size,
											.nworkers = nworkers,
											.expected_bytes = expected_bytes,
											.visit_length = set_length,
											.arg = builder});
	MemoryContextSwitchTo(caller);
	return builder;
}

SegmentBuilder *
segment_builder_begin(Relation index)
{
	return segment_builder_begin_parallel(index, 0, 0);
}

bool
segment_builder_is_full(const SegmentBuilder *builder)
{
	return builder->docs.ndocs >= builder->max_docs;
}

void
segment_builder_add_row(SegmentBuilder *builder, ItemPointerData tid)
{
	SegmentDocs *docs = &builder->docs;

	if (docs->ndocs == builder->capacity)
	{
		builder->capacity *= 2;
		if (docs->ndocs < builder->max_docs)
			builder->capacity = Min(builder->capacity, builder->max_docs);
		docs->tids = repalloc(docs->tids, builder->capacity * sizeof(ItemPointerData));
		for (int column = 0; column < docs->ncolumns; column++)
			docs->lengths[column] =
				repalloc(docs->lengths[column], builder->capacity * sizeof(uint16));
	}
	docs->tids[docs->ndocs] = tid;
	for (int column = 0; column < docs->ncolumns; column++)
	{
		docs->lengths[column][docs->ndocs] = LENGTH_NULL;
		builder->row_lengths[column] = 0;
	}
	docs->ndocs++;
}

void
segment_builder_add_value(SegmentBuilder *builder, int column, Datum value)
{
	inversion_add(builder->inversion, builder->docs.ndocs - 1, column, value,
				  index_column_type(builder->index, column));
}

void
segment_builder_add_tokens(SegmentBuilder *builder, int column, const Token *tokens, int ntokens)
{
	uint32 doc = builder->docs.ndocs - 1;

	builder->row_lengths[column] +=
		inverter_add(inversion_inverter(builder->inversion), doc, column, tokens, ntokens);
	set_length(builder, doc, column, builder->row_lengths[column]);
}

static SegmentWriter *
begin_writer(Relation index, uint64 blob_id, const SegmentDocs *docs)
{
	return segment_writer_begin(blob_writer_begin(index, blob_id, index_allocate_page, NULL), docs);
}

static void
pour(SegmentWriter *writer, RunSet *runs, const ColumnWord *from, const ColumnWord *to)
{
	PostingReader *reader = posting_reader_begin(runs, from, to);
	const ColumnWord *word;
	const Postings *postings;

	while ((word = posting_reader_next_word(reader)) != NULL)
	{
		segment_writer_word(writer, word->column, word->word, word->length);
		while ((postings = posting_reader_next(reader)) != NULL)
			segment_writer_postings(writer, postings->docs, postings->counts, postings->positions,
									postings->ndocs);
	}
	posting_reader_end(reader);
}

static size_t
lengths_offset(uint32 nranges, uint32 ndocs, int column)
{
	return offsetof(SharedSegment, bounds) + nranges * sizeof(ColumnWord) +
		   (size_t) column * ndocs * sizeof(uint16);
}

static uint16 *
shared_lengths(SharedSegment *shared, int column)
{
	return (uint16 *) ((char *) shared + lengths_offset(shared->nranges, shared->ndocs, column));
}

static void
write_slices(Relation index, SharedSegment *shared, RunSet *runs)
{
	SegmentDocs docs = {.ndocs = shared->ndocs, .ncolumns = shared->ncolumns};
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx slice", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	uint32 range;

	for (int column = 0; column < docs.ncolumns; column++)
		docs.lengths[column] = shared_lengths(shared, column);
	while ((range = pg_atomic_fetch_add_u32(&shared->next_range, 1)) < shared->nranges)
	{
		SegmentWriter *writer = begin_writer(index, shared->blob_id, &docs);
		BufFile *file = BufFileCreateFileSet(&shared->slices.fs, psprintf("%u", range));
		StringInfo slice = makeStringInfo();

		pour(writer, runs, range > 0 ? &shared->bounds[range - 1] : NULL,
			 range + 1 < shared->nranges ? &shared->bounds[range] : NULL);
		segment_writer_finish_slice(writer, slice);
		BufFileWrite(file, slice->data, slice->len);
		BufFileClose(file);
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

void
invidx_segment_worker(dsm_segment *segment, shm_toc *toc)
{
	SharedSegment *shared = worker_begin(toc);
	Relation index = index_open(shared->index, RowExclusiveLock);
	RunSet *runs = inversion_attach(shared->postings);

	SharedFileSetAttach(&shared->slices, segment);
	write_slices(index, shared, runs);
	run_set_close(runs);
	index_close(index, RowExclusiveLock);
	worker_end(toc);
}

static void
adopt_slice(SegmentWriter *writer, SharedSegment *shared, uint32 range)
{
	BufFile *file = BufFileOpenFileSet(&shared->slices.fs, psprintf("%u", range), O_RDONLY, false);
	size_t size = BufFileSize(file);
	char *slice = palloc(size);

	segment_writer_adopt_slice(writer, slice, BufFileRead(file, slice, size));
	pfree(slice);
	BufFileClose(file);
}

static void
pour_in_parallel(SegmentBuilder *builder, SegmentWriter *writer, RunSet *runs, uint64 blob_id)
{
	const SegmentDocs *docs = &builder->docs;
	int nworkers = inversion_nworkers(builder->inversion);
	uint32 nranges = (nworkers + 1) * RANGES_PER_PROCESS;
	ParallelContext *workers = workers_prepare(
		"invidx_segment_worker", nworkers, lengths_offset(nranges, docs->ndocs, docs->ncolumns));
	SharedSegment *shared = workers_state(workers->toc);

	/* There is no segment if the server has run out of them. */
	if (workers->seg == NULL)
	{
		workers_end(workers);
		pour(writer, runs, NULL, NULL);
		return;
	}
	*shared = (SharedSegment){.index = RelationGetRelid(builder->index),
							  .blob_id = blob_id,
							  .postings = inversion_handle(builder->inversion),
							  .ndocs = docs->ndocs,
							  .ncolumns = docs->ncolumns};
	shared->nranges = run_set_split(runs, nranges, shared->bounds);
	SharedFileSetInit(&shared->slices, workers->seg);
	pg_atomic_init_u32(&shared->next_range, 0);
	for (int column = 0; column < docs->ncolumns; column++)
		memcpy(shared_lengths(shared, column), docs->lengths[column], docs->ndocs * sizeof(uint16));

	LaunchParallelWorkers(workers);
	write_slices(builder->index, shared, runs);
	workers_wait(workers);
	for (uint32 range = 0; range < shared->nranges; range++)
		adopt_slice(writer, shared, range);
	workers_end(workers);
}

BlobRef
segment_builder_finish(SegmentBuilder *builder)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->context);
	RunSet *runs = inversion_finish(builder->inversion);
	uint64 blob_id = index_new_blob_id(builder->index);
	SegmentWriter *writer = begin_writer(builder->index, blob_id, &builder->docs);
	BlobRef blob;

	if (inversion_nworkers(builder->inversion) > 0)
		pour_in_parallel(builder, writer, runs, blob_id);
	else
		pour(writer, runs, NULL, NULL);
	blob = segment_writer_finish(writer);

	inversion_end(builder->inversion);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(builder->context);
	return blob;
}
