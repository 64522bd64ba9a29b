/*
 * workers.c
 *		Starting parallel workers on one piece of shared memory.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/instrument.h"
#include "tcop/tcopprot.h"
#include "utils/backend_status.h"

#include "invert/workers.h"

enum
{
	KEY_STATE,
	KEY_USAGE,
	KEY_QUERY,
	NUM_KEYS
};

typedef struct WorkerUsage
{
	BufferUsage buffers;
	WalUsage wal;
} WorkerUsage;

ParallelContext *
workers_prepare(const char *function, int nworkers, size_t state_size)
{
	const char *query = debug_query_string != NULL ? debug_query_string : "";
	size_t sizes[NUM_KEYS] = {[KEY_STATE] = state_size,
							  [KEY_USAGE] = nworkers * sizeof(WorkerUsage),
							  [KEY_QUERY] = strlen(query) + 1};
	ParallelContext *workers;

	EnterParallelMode();
	workers = CreateParallelContext("invidx", function, nworkers);
	for (int key = 0; key < NUM_KEYS; key++)
		shm_toc_estimate_chunk(&workers->estimator, sizes[key]);
	shm_toc_estimate_keys(&workers->estimator, NUM_KEYS);
	InitializeParallelDSM(workers);
	for (int key = 0; key < NUM_KEYS; key++)
		shm_toc_insert(workers->toc, key, shm_toc_allocate(workers->toc, sizes[key]));
	memcpy(shm_toc_lookup(workers->toc, KEY_QUERY, false), query, sizes[KEY_QUERY]);
	return workers;
}

void *
workers_state(shm_toc *toc)
{
	return shm_toc_lookup(toc, KEY_STATE, false);
}

void
workers_wait(ParallelContext *workers)
{
	WorkerUsage *usage = shm_toc_lookup(workers->toc, KEY_USAGE, false);

	WaitForParallelWorkersToFinish(workers);
	for (int i = 0; i < workers->nworkers_launched; i++)
		InstrAccumParallelQuery(&usage[i].buffers, &usage[i].wal);
}

void
workers_end(ParallelContext *workers)
{
	DestroyParallelContext(workers);
	ExitParallelMode();
}

void *
worker_begin(shm_toc *toc)
{
	debug_query_string = shm_toc_lookup(toc, KEY_QUERY, false);
	pgstat_report_activity(STATE_RUNNING, debug_query_string);
	InstrStartParallelQuery();
	return workers_state(toc);
}

void
worker_end(shm_toc *toc)
{
	WorkerUsage *usage = shm_toc_lookup(toc, KEY_USAGE, false);

	InstrEndParallelQuery(&usage[ParallelWorkerNumber].buffers, &usage[ParallelWorkerNumber].wal);
}

dsm_segment *
worker_attach(dsm_handle handle)
{
	dsm_segment *segment = dsm_attach(handle);

	if (segment == NULL)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("could not map dynamic shared memory segment")));
	dsm_pin_mapping(segment);
	return segment;
}
