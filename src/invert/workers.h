/*
 * workers.h
 *		Starting parallel workers on one piece of shared memory.
 */
#ifndef INVIDX_WORKERS_H
#define INVIDX_WORKERS_H

#include "access/parallel.h"

/*
 * Enters parallel mode, and prepares up to "nworkers" calls of an exported function of this
 * library.  The caller fills in workers_state(), then calls LaunchParallelWorkers().
 */
extern ParallelContext *workers_prepare(const char *function, int nworkers, size_t state_size);
extern void *workers_state(shm_toc *toc);

/* Waits for the workers.  Their state stays readable until workers_end() leaves parallel mode. */
extern void workers_wait(ParallelContext *workers);
extern void workers_end(ParallelContext *workers);

/* A worker starts and ends with these, so that it is seen and counted as part of its leader. */
extern void *worker_begin(shm_toc *toc);
extern void worker_end(shm_toc *toc);

/* Maps another segment of the leader's, until the worker exits. */
extern dsm_segment *worker_attach(dsm_handle handle);

#endif
