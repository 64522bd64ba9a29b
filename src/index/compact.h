/*
 * compact.h
 *		The long work that is done under the merge lock, while reads and inserts go on.
 */
#ifndef INVIDX_COMPACT_H
#define INVIDX_COMPACT_H

#include "index/directory.h"

typedef struct Compaction
{
	Relation index;
	Metapage meta;           /* as of the claim; nobody else changes these segments */
	BlockNumber lowest_free; /* where the search for pages goes on */
	MemoryContext context;   /* current until the end */
	MemoryContext caller;
} Compaction;

/* Takes the merge lock, flushes the buffer, and claims all segments. */
extern Compaction *compaction_begin(Relation index);

/* Claims the segments that have been published since, too, and frees what retired_unlist() gives.
 */
extern void compaction_claim(Compaction *compaction, uint64 unread_below);

/* Only one blob may be unpublished at a time. */
extern BlobWriter *compaction_begin_blob(Compaction *compaction);
extern void compaction_publish(Compaction *compaction, const DirectoryChange *change);
extern void compaction_end(Compaction *compaction);

/*
 * Merges segments and gives space back.  If "full", down to one segment with no dead rows and no
 * free pages; else as far as it pays.
 */
extern void index_compact(Relation index, bool full);

/* Moves segments to the start of the file and cuts off its end, if it is mostly unused. */
extern void compaction_shrink(Compaction *compaction, bool full);

#endif
