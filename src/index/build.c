/*
 * build.c
 *		CREATE INDEX: a scan of the table that fills one segment after another.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "commands/progress.h"
#include "optimizer/optimizer.h"
#include "pgstat.h"
#include "storage/bufmgr.h"

#include "index/build.h"
#include "index/flush.h"
#include "index/store.h"

enum
{
	PHASE_SCAN = PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE + 1,
	PHASE_WRITE
};

typedef struct Build
{
	Relation index;
	MemoryContext context;
	int nworkers;
	double table_bytes;
	SegmentBuilder *segment; /* NULL between segments */
	uint32 segment_rows;
	int64 rows;
} Build;

char *
index_build_phase_name(int64 phase)
{
	switch (phase)
	{
		case PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE:
			return "initializing";
		case PHASE_SCAN:
			return "scanning table";
		case PHASE_WRITE:
			return "writing segment";
		default:
			return NULL;
	}
}

static void
finish_segment(Build *build)
{
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_WRITE);
	index_add_segment(build->index, segment_builder_finish(build->segment), build->segment_rows);
	build->segment = NULL;
	build->segment_rows = 0;
}

/* A merge takes memory for each row of its inputs, so a build merges only when it must. */
static void
begin_segment(Build *build)
{
	MemoryContext caller = MemoryContextSwitchTo(build->context);
	Metapage meta;

	meta_read(build->index, &meta);
	if (meta.nsegments == MAX_SEGMENTS)
		make_room_for_segment(build->index);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_SCAN);
	build->segment =
		segment_builder_begin_parallel(build->index, build->nworkers, build->table_bytes);
	MemoryContextSwitchTo(caller);
}

static void
add_row(Relation index, ItemPointer tid, Datum *values, bool *isnull, bool alive, void *arg)
{
	Build *build = arg;

	if (build->segment == NULL)
		begin_segment(build);
	segment_builder_add_row(build->segment, *tid);
	for (int column = 0; column < IndexRelationGetNumberOfKeyAttributes(index); column++)
	{
		if (!isnull[column])
			segment_builder_add_value(build->segment, column, values[column]);
	}
	build->segment_rows++;
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, ++build->rows);
	if (segment_builder_is_full(build->segment))
		finish_segment(build);
}

IndexBuildResult *
index_build_segments(Relation heap, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	Build build = {.index = index,
				   .context = CurrentMemoryContext,
				   .nworkers =
					   plan_create_index_workers(RelationGetRelid(heap), RelationGetRelid(index)),
				   .table_bytes = (double) RelationGetNumberOfBlocks(heap) * BLCKSZ};

	/* A synchronized scan could start in the middle, and documents should be in heap order. */
	result->heap_tuples =
		table_index_build_scan(heap, index, info, false, true, add_row, &build, NULL);
	if (build.segment != NULL)
		finish_segment(&build);
	result->index_tuples = (double) build.rows;
	return result;
}
