/*
 * run.c
 *		Writing runs, and keeping them within their memory.
 *
 * New runs stay in memory.  When they reach the limit they are merged into one file, so a file
 * is about as large as the memory, however small the runs are.
 */
#include "postgres.h"

#include <fcntl.h>

#include "commands/tablespace.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "invert/run_internal.h"

StaticAssertDecl(INDEX_MAX_KEYS <= 32 && TOKEN_MAX_BYTES < 2048, "RecordHeader is too narrow");

#define MIN_FRAMES 4

/* More files than this are not merged at once, lest they be closed and reopened at each read. */
#define MAX_FAN_IN 256

/* Room for a record, the header that ends the frame, and the slack. */
#define FRAME_ROOM(length, payload_size)                                                           \
	(2 * sizeof(RecordHeader) + (length) + (payload_size) + RUN_SLACK_BYTES)

RunSet *
run_set_create(size_t memory)
{
	RunSet *set = palloc0(sizeof(RunSet));

	set->context = CurrentMemoryContext;
	set->max_frames = Max(memory / RUN_FRAME_BYTES, MIN_FRAMES);
	return set;
}

static void
shared_file_name(char *name, int owner, uint32 file_number)
{
	snprintf(name, MAXPGPATH, "%d.%u", owner, file_number);
}

static void
create_file(RunSet *set, Run *run)
{
	char name[MAXPGPATH];

	if (set->files == NULL)
	{
		PrepareTempTablespaces();
		run->file = OpenTemporaryFile(false);
		return;
	}
	run->file_number = set->nfiles++;
	shared_file_name(name, set->owner, run->file_number);
	run->file = FileSetCreate(set->files, name);
}

static void
write_frame(File file, uint32 number, char *frame)
{
	if (FileWrite(file, frame, RUN_FRAME_BYTES, (off_t) number * RUN_FRAME_BYTES,
				  WAIT_EVENT_BUFFILE_WRITE) != RUN_FRAME_BYTES)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not write to file \"%s\": %m", FilePathName(file))));
}

static const char *
read_frame_start(const Run *run, uint32 number, char *buffer, int size)
{
	CHECK_FOR_INTERRUPTS();
	if (run->file < 0)
		return list_nth(run->frames, (int) number);

	errno = EIO; /* for a short read */
	if (FileRead(run->file, buffer, size, (off_t) number * RUN_FRAME_BYTES,
				 WAIT_EVENT_BUFFILE_READ) != size)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read file \"%s\": %m", FilePathName(run->file))));
	return buffer;
}

const char *
run_read_frame(const Run *run, uint32 number, char *buffer)
{
	return read_frame_start(run, number, buffer, RUN_FRAME_BYTES);
}

Record
run_read_first_word(const Run *run, uint32 number, char *buffer)
{
	Record record;

	record_read(read_frame_start(run, number, buffer, sizeof(RecordHeader) + TOKEN_MAX_BYTES),
				&record);
	return record;
}

static void
release_run(RunSet *set, Run *run)
{
	set->nresident -= list_length(run->frames);
	list_free_deep(run->frames);
	if (run->file >= 0)
		FileClose(run->file);
	pfree(run);
}

static void
close_frame(RunSet *set, RunWriter *writer)
{
	Run *run = writer->run;

	if (run->file >= 0)
	{
		memset(writer->frame + writer->used, 0, RUN_FRAME_BYTES - writer->used);
		write_frame(run->file, run->nframes, writer->frame);
	}
	else
	{
		MemoryContext caller = MemoryContextSwitchTo(set->context);

		memset(writer->frame + writer->used, 0, sizeof(RecordHeader));
		run->frames = lappend(run->frames, writer->frame);
		writer->frame = NULL;
		set->nresident++;
		MemoryContextSwitchTo(caller);
	}
	run->nframes++;
	writer->used = 0;
}

static Run *
create_run(RunSet *set)
{
	Run *run = MemoryContextAllocZero(set->context, sizeof(Run));

	run->file = -1;
	return run;
}

/* Replaces "count" neighbouring runs by one in a file. */
static void
merge_runs(RunSet *set, int first, int count)
{
	MemoryContext caller = MemoryContextSwitchTo(set->context);
	List *inputs = list_truncate(list_copy_tail(set->runs, first), count);
	RunMerge *merge = run_merge_begin_runs(inputs, NULL);
	RunWriter writer = {.run = create_run(set), .frame = palloc(RUN_FRAME_BYTES)};
	ListCell *cell;

	create_file(set, writer.run);
	for (const Record *record; (record = run_merge_peek(merge)) != NULL; run_merge_advance(merge))
	{
		RecordHeader header = record->header;

		if (writer.used + FRAME_ROOM(header.length, header.payload_size) > RUN_FRAME_BYTES)
			close_frame(set, &writer);
		memcpy(writer.frame + writer.used, record->word - sizeof(header), record_size(header));
		writer.used += record_size(header);
	}
	close_frame(set, &writer);
	pfree(writer.frame);
	run_merge_end(merge);

	foreach (cell, inputs)
	{
		Run *run = lfirst(cell);

		if (set->files != NULL && run->file >= 0)
			PathNameDeleteTemporaryFile(FilePathName(run->file), true);
		release_run(set, run);
		set->runs = list_delete_nth_cell(set->runs, first);
	}
	set->runs = list_insert_nth(set->runs, first, writer.run);
	list_free(inputs);
	MemoryContextSwitchTo(caller);
}

static int
count_files(const RunSet *set)
{
	int count = list_length(set->runs);

	while (count > 0 && ((Run *) list_nth(set->runs, count - 1))->file < 0)
		count--;
	return count;
}

static void
spill(RunSet *set)
{
	int nfiles = count_files(set);

	if (nfiles < list_length(set->runs))
		merge_runs(set, nfiles, list_length(set->runs) - nfiles);
}

/* Makes room in memory: at the cost of the older runs if there are any, else of the open one. */
static void
relieve_memory(RunSet *set)
{
	Run *run = set->writer.run;
	ListCell *cell;

	spill(set);
	if (set->nresident <= set->max_frames / 2)
		return;
	create_file(set, run);
	foreach (cell, run->frames)
		write_frame(run->file, foreach_current_index(cell), lfirst(cell));
	list_free_deep(run->frames);
	run->frames = NIL;
	set->nresident = 0;
}

uint8 *
run_reserve(RunSet *set, const char *word, uint32 length)
{
	RunWriter *writer = &set->writer;
	char *out;

	if (unlikely(writer->used + FRAME_ROOM(length, RUN_MAX_PAYLOAD) > RUN_FRAME_BYTES))
		close_frame(set, writer);
	if (unlikely(writer->frame == NULL))
	{
		if (writer->run == NULL)
			writer->run = create_run(set);
		if (set->nresident >= set->max_frames)
			relieve_memory(set);
		writer->frame = MemoryContextAlloc(set->context, RUN_FRAME_BYTES);
	}
	out = writer->frame + writer->used + sizeof(RecordHeader);
	memcpy(out, word, length);
	return (uint8 *) out + length;
}

void
run_commit(RunSet *set, RecordHeader header)
{
	RunWriter *writer = &set->writer;

	Assert(header.payload_size <= RUN_MAX_PAYLOAD);
	memcpy(writer->frame + writer->used, &header, sizeof(header));
	writer->used += record_size(header);
}

void
run_end(RunSet *set)
{
	RunWriter *writer = &set->writer;
	MemoryContext caller;

	if (writer->run == NULL)
		return;
	close_frame(set, writer);
	if (writer->frame != NULL)
		pfree(writer->frame);
	caller = MemoryContextSwitchTo(set->context);
	set->runs = lappend(set->runs, writer->run);
	MemoryContextSwitchTo(caller);
	*writer = (RunWriter){0};
}

static int
fan_in(const RunSet *set)
{
	return (int) Min(set->max_frames, MAX_FAN_IN);
}

/* Merges no more runs than it must, and all once before any twice. */
static void
reduce_files(RunSet *set, int target)
{
	int first = 0;

	spill(set);
	while (list_length(set->runs) > target)
	{
		int count = Min(fan_in(set), list_length(set->runs) - target + 1);

		if (first + count > list_length(set->runs))
			first = 0;
		merge_runs(set, first++, count);
	}
}

void
run_set_finish(RunSet *set)
{
	int nfiles = count_files(set);

	if (nfiles > fan_in(set) || set->nresident + nfiles > set->max_frames)
		reduce_files(set, fan_in(set));
}

void
run_set_close(RunSet *set)
{
	ListCell *cell;

	foreach (cell, set->runs)
		release_run(set, lfirst(cell));
	list_free(set->runs);
	pfree(set);
}

void
run_set_share(RunSet *set, FileSet *files, int owner)
{
	set->files = files;
	set->owner = owner;
}

void
run_set_export(RunSet *set, int nowners, ExportedRuns *exported)
{
	ListCell *cell;

	reduce_files(set, Min(Max(fan_in(set) / nowners, 1), RUN_MAX_EXPORTED));
	exported->nruns = list_length(set->runs);
	foreach (cell, set->runs)
	{
		Run *run = lfirst(cell);

		exported->runs[foreach_current_index(cell)].file_number = run->file_number;
		exported->runs[foreach_current_index(cell)].nframes = run->nframes;
	}
	run_set_close(set);
}

void
run_set_import(RunSet *set, int owner, const ExportedRuns *exported)
{
	MemoryContext caller = MemoryContextSwitchTo(set->context);

	for (int i = 0; i < exported->nruns; i++)
	{
		Run *run = create_run(set);
		char name[MAXPGPATH];

		shared_file_name(name, owner, exported->runs[i].file_number);
		run->nframes = exported->runs[i].nframes;
		run->file = FileSetOpen(set->files, name, O_RDONLY);
		if (run->file < 0)
			ereport(ERROR, (errcode_for_file_access(),
							errmsg("could not open temporary file \"%s\": %m", name)));
		set->runs = lappend(set->runs, run);
	}
	MemoryContextSwitchTo(caller);
}

uint64
run_set_bytes(const RunSet *set)
{
	uint64 nframes = 0;
	ListCell *cell;

	foreach (cell, set->runs)
		nframes += ((const Run *) lfirst(cell))->nframes;
	return nframes * RUN_FRAME_BYTES;
}

/* The longest run stands for them all. */
uint32
run_set_split(RunSet *set, uint32 max_ranges, ColumnWord *bounds)
{
	const Run *longest = NULL;
	char *buffer = palloc(RUN_FRAME_BYTES);
	uint32 nbounds = 0;
	ListCell *cell;

	foreach (cell, set->runs)
	{
		const Run *run = lfirst(cell);

		if (longest == NULL || run->nframes > longest->nframes)
			longest = run;
	}
	for (uint64 i = 1; longest != NULL && i < max_ranges; i++)
	{
		uint32 frame = (uint32) (i * longest->nframes / max_ranges);
		Record record = run_read_first_word(longest, frame, buffer);

		if (frame > 0 && (nbounds == 0 || record_compare_word(&record, &bounds[nbounds - 1]) > 0))
			record_copy_word(&record, &bounds[nbounds++]);
	}
	pfree(buffer);
	return nbounds + 1;
}
