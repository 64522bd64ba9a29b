/*
 * run_internal.h
 *		What the writing and the merging of runs share.
 */
#ifndef INVIDX_RUN_INTERNAL_H
#define INVIDX_RUN_INTERNAL_H

#include "nodes/pg_list.h"

#include "invert/run.h"

/* Never empty.  Its frames are either all in memory or all in the file. */
typedef struct Run
{
	uint32 nframes;
	List *frames;
	File file;          /* or -1 */
	uint32 file_number; /* names the file, in a shared set */
} Run;

typedef struct RunWriter
{
	Run *run; /* NULL until the first record */
	char *frame;
	size_t used;
} RunWriter;

struct RunSet
{
	MemoryContext context;
	List *runs;        /* oldest first; those in memory come last */
	size_t max_frames; /* to hold in memory */
	size_t nresident;
	RunWriter writer;

	FileSet *files; /* NULL unless shared */
	int owner;
	uint32 nfiles;
};

/* Returns a frame of the run, which is read into "buffer" if the run is in a file. */
extern const char *run_read_frame(const Run *run, uint32 number, char *buffer);

/* The same for the frame's first record, without its payload. */
extern Record run_read_first_word(const Run *run, uint32 number, char *buffer);

extern RunMerge *run_merge_begin_runs(List *runs, const ColumnWord *from);

static inline void
record_read(const char *bytes, Record *record)
{
	memcpy(&record->header, bytes, sizeof(RecordHeader));
	record->word = bytes + sizeof(RecordHeader);
}

static inline size_t
record_size(RecordHeader header)
{
	return sizeof(RecordHeader) + header.length + header.payload_size;
}

#endif
