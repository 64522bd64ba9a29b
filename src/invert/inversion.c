/*
 * inversion.c
 *		Values to sorted postings, with the help of parallel workers if there are any.
 *
 * The leader alone reads the rows and numbers the documents, which is cheap, suits any source and
 * makes the result independent of the workers.  It copies values, still compressed or out of line,
 * into slabs of shared memory.  Workers detoast, tokenize and invert whole slabs; so does the
 * leader whenever it has no empty slab to fill, and hence it never waits before the end.  A slab
 * covers a range of documents and yields runs of its own, so the merge restores their order.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "storage/condition_variable.h"
#include "storage/sharedfileset.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "compat.h"
#include "invert/inversion.h"
#include "invert/workers.h"

#define MIN_SLAB_BYTES ((size_t) 16 * 1024)
#define MAX_SLAB_BYTES ((size_t) 3 * 1024 * 1024)

/* The last slab leaves the other processes idle, so each should get at least this many. */
#define SLABS_PER_PROCESS 8

/* A slab is full when its values, detoasted, come to this many times its size. */
#define MAX_EXPANSION 2

typedef enum SlabState
{
	SLAB_EMPTY, /* the leader's; its items, if any, await visit_length */
	SLAB_FULL,
	SLAB_TAKEN
} SlabState;

typedef struct Slab
{
	pg_atomic_uint32 state;
	size_t used;
	char items[FLEXIBLE_ARRAY_MEMBER];
} Slab;

typedef struct SlabItem
{
	uint32 doc;
	int column;
	Oid type;
	uint32 length; /* in words, once inverted */
	char value[FLEXIBLE_ARRAY_MEMBER];
} SlabItem;

/* In a segment of its own, which keeps the files beyond the end of parallel mode. */
typedef struct SharedRuns
{
	SharedFileSet files;
	size_t memory; /* for each process */
	int nprocesses;
	ExportedRuns exported[FLEXIBLE_ARRAY_MEMBER]; /* the leader's, then each worker's */
} SharedRuns;

typedef struct SlabQueue
{
	char analyzer[ANALYZER_NAME_SIZE];
	bool searchable;
	dsm_handle runs;
	pg_atomic_uint32 closed; /* no more slabs will be filled */
	ConditionVariable changed;
	int nslabs;
	size_t slab_size; /* with the header */
	char slabs[FLEXIBLE_ARRAY_MEMBER];
} SlabQueue;

struct Inversion
{
	InversionOptions options;
	MemoryContext context;
	Tokenizer *tokenizer;
	Inverter *inverter;
	RunSet *runs; /* once finished */

	ParallelContext *workers; /* NULL if there are none, like the rest */
	dsm_segment *segment;
	SlabQueue *queue;
	Slab *filling;
	size_t filled_raw_bytes;
};

PGDLLEXPORT void invidx_inversion_worker(dsm_segment *segment, shm_toc *toc);

static Slab *
slab_at(SlabQueue *queue, int number)
{
	return (Slab *) (queue->slabs + number * queue->slab_size);
}

static size_t
item_size(const void *value)
{
	return MAXALIGN(offsetof(SlabItem, value) + VARSIZE_ANY(value));
}

static uint32
invert_value(Inversion *inversion, uint32 doc, int column, Datum value, Oid type)
{
	const Token *tokens;
	uint32 length = 0;
	int ntokens;

	if (unlikely(inversion->tokenizer == NULL))
	{
		MemoryContext caller = MemoryContextSwitchTo(inversion->context);

		inversion->tokenizer = tokenizer_create(
			inversion->options.analyzer, inversion->options.searchable ? TOKENIZE_HIDDEN : 0);
		MemoryContextSwitchTo(caller);
	}
	tokenizer_start_value(inversion->tokenizer, value, type);
	while ((ntokens = tokenizer_next(inversion->tokenizer, &tokens)) > 0)
		length += inverter_add(inversion->inverter, doc, column, tokens, ntokens);
	return length;
}

/* Inverts a full slab, if there is one. */
static bool
invert_slab(Inversion *inversion)
{
	for (int i = 0; i < inversion->queue->nslabs; i++)
	{
		Slab *slab = slab_at(inversion->queue, i);
		uint32 expected = SLAB_FULL;

		if (!pg_atomic_compare_exchange_u32(&slab->state, &expected, SLAB_TAKEN))
			continue;
		for (size_t offset = 0; offset < slab->used;)
		{
			SlabItem *item = (SlabItem *) (slab->items + offset);

			item->length = invert_value(inversion, item->doc, item->column,
										PointerGetDatum(item->value), item->type);
			offset += item_size(item->value);
		}
		pg_atomic_exchange_u32(&slab->state, SLAB_EMPTY);
		inverter_cut(inversion->inverter);
		return true;
	}
	return false;
}

static void
start_shared_inverter(Inversion *inversion, SharedRuns *shared, int process)
{
	inversion->inverter = inverter_create(shared->memory, inversion->options.searchable);
	run_set_share(inverter_runs(inversion->inverter), &shared->files.fs, process);
}

static void
export_runs(Inversion *inversion, SharedRuns *shared, int process)
{
	run_set_export(inverter_finish(inversion->inverter), shared->nprocesses,
				   &shared->exported[process]);
}

static RunSet *
import_runs(SharedRuns *shared)
{
	RunSet *runs = run_set_create(shared->memory);

	run_set_share(runs, &shared->files.fs, 0);
	for (int process = 0; process < shared->nprocesses; process++)
		run_set_import(runs, process, &shared->exported[process]);
	return runs;
}

static SharedRuns *
attach_shared_runs(dsm_handle handle)
{
	dsm_segment *segment = worker_attach(handle);
	SharedRuns *shared = dsm_segment_address(segment);

	SharedFileSetAttach(&shared->files, segment);
	return shared;
}

void
invidx_inversion_worker(dsm_segment *segment, shm_toc *toc)
{
	SlabQueue *queue = worker_begin(toc);
	SharedRuns *shared = attach_shared_runs(queue->runs);
	Inversion inversion = {
		.options = {.analyzer = analyzer_lookup(queue->analyzer), .searchable = queue->searchable},
		.context = CurrentMemoryContext,
		.queue = queue};

	start_shared_inverter(&inversion, shared, ParallelWorkerNumber + 1);
	for (;;)
	{
		/* The leader inverts whatever is left when it closes the queue, so none can be missed. */
		if (invert_slab(&inversion))
			continue;
		if (pg_atomic_read_u32(&queue->closed))
			break;
		ConditionVariableSleep(&queue->changed, PG_WAIT_EXTENSION);
	}
	ConditionVariableCancelSleep();
	export_runs(&inversion, shared, ParallelWorkerNumber + 1);
	worker_end(toc);
}

static SharedRuns *
create_shared_runs(Inversion *inversion, int nprocesses)
{
	size_t size = offsetof(SharedRuns, exported) + nprocesses * sizeof(ExportedRuns);
	SharedRuns *shared;

	inversion->segment = dsm_create(size, 0);
	shared = memset(dsm_segment_address(inversion->segment), 0, size);
	SharedFileSetInit(&shared->files, inversion->segment);
	shared->nprocesses = nprocesses;
	return shared;
}

static void
start_workers(Inversion *inversion)
{
	const InversionOptions *options = &inversion->options;
	int nprocesses = options->nworkers + 1;
	int nslabs = 2 * nprocesses;
	size_t fair_size = (size_t) (options->expected_bytes / nprocesses / SLABS_PER_PROCESS);
	size_t slab_size = Min(Min(options->memory / 4 / nslabs, fair_size), MAX_SLAB_BYTES);
	SharedRuns *shared = create_shared_runs(inversion, nprocesses);
	SlabQueue *queue;

	slab_size = MAXALIGN(Max(slab_size, MIN_SLAB_BYTES));
	shared->memory = (options->memory - nslabs * slab_size) / nprocesses;
	inversion->workers = workers_prepare("invidx_inversion_worker", options->nworkers,
										 offsetof(SlabQueue, slabs) + nslabs * slab_size);
	queue = inversion->queue = workers_state(inversion->workers->toc);
	strlcpy(queue->analyzer, analyzer_name(options->analyzer), ANALYZER_NAME_SIZE);
	queue->searchable = options->searchable;
	queue->runs = dsm_segment_handle(inversion->segment);
	pg_atomic_init_u32(&queue->closed, false);
	ConditionVariableInit(&queue->changed);
	queue->nslabs = nslabs;
	queue->slab_size = slab_size;
	for (int i = 0; i < nslabs; i++)
	{
		pg_atomic_init_u32(&slab_at(queue, i)->state, SLAB_EMPTY);
		slab_at(queue, i)->used = 0;
	}

	LaunchParallelWorkers(inversion->workers);
	ereport(DEBUG1, (errmsg_internal("inverting with %d parallel workers",
									 inversion->workers->nworkers_launched)));
	if (inversion->workers->nworkers_launched > 0)
	{
		start_shared_inverter(inversion, shared, 0);
		return;
	}
	workers_end(inversion->workers);
	dsm_detach(inversion->segment);
	*inversion = (Inversion){.options = *options, .context = inversion->context};
}

Inversion *
inversion_begin(const InversionOptions *options)
{
	Inversion *inversion = palloc0(sizeof(Inversion));
	int max_processes = (int) Min(options->memory / INVERTER_MIN_MEMORY, INT_MAX);

	inversion->options = *options;
	inversion->options.nworkers = Min(options->nworkers, max_processes - 1);
	inversion->context = CurrentMemoryContext;
	if (inversion->options.nworkers > 0)
		start_workers(inversion);
	if (inversion->inverter == NULL)
		inversion->inverter = inverter_create(options->memory, options->searchable);
	return inversion;
}

Inverter *
inversion_inverter(Inversion *inversion)
{
	Assert(inversion->workers == NULL);
	return inversion->inverter;
}

static void
visit_lengths(Inversion *inversion, Slab *slab)
{
	for (size_t offset = 0; offset < slab->used;)
	{
		SlabItem *item = (SlabItem *) (slab->items + offset);

		inversion->options.visit_length(inversion->options.arg, item->doc, item->column,
										item->length);
		offset += item_size(item->value);
	}
	slab->used = 0;
}

/* There are more slabs than workers, so at any time one is empty or full. */
static Slab *
find_empty_slab(Inversion *inversion)
{
	for (;;)
	{
		for (int i = 0; i < inversion->queue->nslabs; i++)
		{
			Slab *slab = slab_at(inversion->queue, i);

			if (pg_atomic_read_u32(&slab->state) == SLAB_EMPTY)
			{
				pg_memory_barrier();
				visit_lengths(inversion, slab);
				return slab;
			}
		}
		invert_slab(inversion);
	}
}

static void
submit_slab(Inversion *inversion)
{
	if (inversion->filling == NULL)
		return;
	pg_atomic_exchange_u32(&inversion->filling->state, SLAB_FULL);
	ConditionVariableSignal(&inversion->queue->changed);
	inversion->filling = NULL;
	inversion->filled_raw_bytes = 0;
}

/* Whether another process can make sense of a copy of the value. */
static bool
is_portable(const struct varlena *value)
{
	struct varatt_external pointer;

	if (!VARATT_IS_EXTERNAL_ONDISK(value))
		return !VARATT_IS_EXTERNAL(value);
	VARATT_EXTERNAL_GET_POINTER(pointer, value);
	return get_rel_persistence(pointer.va_toastrelid) != RELPERSISTENCE_TEMP;
}

/* Returns false if the leader has to invert the value itself. */
static bool
enqueue(Inversion *inversion, uint32 doc, int column, Datum value, Oid type)
{
	const struct varlena *bytes = (const struct varlena *) DatumGetPointer(value);
	size_t capacity = inversion->queue->slab_size - offsetof(Slab, items);
	size_t size = item_size(bytes);
	SlabItem *item;

	if (size > capacity || !is_portable(bytes))
		return false;
	if (inversion->filling != NULL && inversion->filling->used + size > capacity)
		submit_slab(inversion);
	if (inversion->filling == NULL)
		inversion->filling = find_empty_slab(inversion);

	item = (SlabItem *) (inversion->filling->items + inversion->filling->used);
	*item = (SlabItem){.doc = doc, .column = column, .type = type};
	memcpy(item->value, bytes, VARSIZE_ANY(bytes));
	inversion->filling->used += size;
	inversion->filled_raw_bytes += toast_raw_datum_size(value);
	if (inversion->filled_raw_bytes >= capacity * MAX_EXPANSION)
		submit_slab(inversion);
	return true;
}

void
inversion_add(Inversion *inversion, uint32 doc, int column, Datum value, Oid type)
{
	if (inversion->workers != NULL && enqueue(inversion, doc, column, value, type))
		return;
	inversion->options.visit_length(inversion->options.arg, doc, column,
									invert_value(inversion, doc, column, value, type));
	if (inversion->workers != NULL)
	{
		/* Neither a run nor a slab may have documents on both sides of this one. */
		inverter_cut(inversion->inverter);
		submit_slab(inversion);
	}
}

static RunSet *
finish_with_workers(Inversion *inversion)
{
	SlabQueue *queue = inversion->queue;
	SharedRuns *shared = dsm_segment_address(inversion->segment);

	submit_slab(inversion);
	pg_atomic_exchange_u32(&queue->closed, true);
	ConditionVariableBroadcast(&queue->changed);
	while (invert_slab(inversion))
		;
	export_runs(inversion, shared, 0);
	workers_wait(inversion->workers);
	for (int i = 0; i < queue->nslabs; i++)
		visit_lengths(inversion, slab_at(queue, i));
	workers_end(inversion->workers);
	return import_runs(shared);
}

RunSet *
inversion_finish(Inversion *inversion)
{
	MemoryContext caller = MemoryContextSwitchTo(inversion->context);

	inversion->runs = inversion->workers != NULL ? finish_with_workers(inversion)
												 : inverter_finish(inversion->inverter);
	MemoryContextSwitchTo(caller);
	return inversion->runs;
}

void
inversion_end(Inversion *inversion)
{
	run_set_close(inversion->runs);
	if (inversion->segment != NULL)
		dsm_detach(inversion->segment);
}

int
inversion_nworkers(const Inversion *inversion)
{
	return inversion->segment != NULL ? inversion->options.nworkers : 0;
}

dsm_handle
inversion_handle(const Inversion *inversion)
{
	return dsm_segment_handle(inversion->segment);
}

RunSet *
inversion_attach(dsm_handle handle)
{
	return import_runs(attach_shared_runs(handle));
}
