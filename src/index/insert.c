/*
 * insert.c
 *		Adding a row to an index.
 */
#include "postgres.h"

#include "storage/predicate.h"
#include "utils/memutils.h"

#include "index/am.h"
#include "index/chain.h"
#include "index/flush.h"
#include "index/locks.h"
#include "index/options.h"
#include "index/store.h"
#include "index/view.h"

/* A larger row becomes a segment at once: every reader would have to hold it in memory. */
#define BUFFERED_ROW_MAX_BYTES (128 * 1024)

/* Inserts outrun a flush in progress until the buffer is this many times its size. */
#define BUFFER_OVERRUN 8

/* Lasts for a statement. */
typedef struct Inserter
{
	Relation index;
	Tokenizer *tokenizer;
	MemoryContext row_context;
	RowEncoder encoder;
	SegmentBuilder *builder; /* takes over from the encoder if the row is too large */
} Inserter;

static Inserter *
inserter_create(Relation index, MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	Inserter *inserter = palloc0(sizeof(Inserter));

	inserter->tokenizer = tokenizer_create(index_analyzer(index), TOKENIZE_HIDDEN);
	inserter->row_context = AllocSetContextCreate(context, "invidx insert", ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(caller);
	return inserter;
}

static void
add_row(void *arg, ItemPointerData tid)
{
	Inserter *inserter = arg;

	inserter->builder = NULL;
	row_encode_begin(&inserter->encoder, tid);
}

static void
add_tokens(void *arg, int column, const Token *tokens, int ntokens)
{
	Inserter *inserter = arg;

	if (inserter->builder != NULL)
	{
		segment_builder_add_tokens(inserter->builder, column, tokens, ntokens);
		return;
	}
	row_encode_tokens(&inserter->encoder, column, tokens, ntokens);
	if (inserter->encoder.bytes.len > BUFFERED_ROW_MAX_BYTES)
	{
		RowSink sink;

		inserter->builder = segment_builder_begin(inserter->index);
		sink = builder_sink(inserter->builder);
		row_encode_end(&inserter->encoder);
		(void) rows_decode(inserter->index, &inserter->encoder.bytes, &sink);
	}
}

static void
store_row(Inserter *inserter)
{
	Relation index = inserter->index;

	if (inserter->builder != NULL)
	{
		(void) flush_begin(index, true);
		flush_single_row(index, inserter->builder);
	}
	else
	{
		StringInfo row = &inserter->encoder.bytes;
		uint64 buffered;

		row_encode_end(&inserter->encoder);
		buffered = chain_append_active(index, row->data, row->len);
		if (buffered < (uint64) buffer_size_bytes ||
			!flush_begin(index,
						 buffered >= (uint64) BUFFER_OVERRUN * Max(buffer_size_bytes, BLCKSZ)))
			return;
		flush_buffer(index);
	}
	merge_small_segments(index);
	flush_end(index);
}

/* The index lacks a row from now on, even if its analyzer is changed back. */
static void
mark_stale(Relation index)
{
	Metapage seen;
	MetaUpdate update;

	meta_read(index, &seen);
	if (seen.flags & META_STALE)
		return;
	meta_update_begin(&update, index)->flags |= META_STALE;
	meta_update_finish(&update);
}

bool
invidx_insert(Relation index, Datum *values, bool *isnull, ItemPointer tid, Relation heap,
			  IndexUniqueCheck unique, bool unchanged, IndexInfo *info)
{
	Inserter *inserter;
	MemoryContext caller;

	if (!index_is_current(index))
	{
		mark_stale(index);
		index_advise_reindex(index);
		return false;
	}
	if (info->ii_AmCache == NULL)
		info->ii_AmCache = inserter_create(index, info->ii_Context);
	inserter = info->ii_AmCache;
	inserter->index = index;

	caller = MemoryContextSwitchTo(inserter->row_context);
	row_tokenize(index, inserter->tokenizer, *tid, values, isnull,
				 &(RowSink){add_row, add_tokens, inserter});
	pause_at("tokenized");
	store_row(inserter);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(inserter->row_context);

	/* The caller checked before, but a reader may have come between that and the row's arrival. */
	CheckForSerializableConflictIn(index, NULL, InvalidBlockNumber);
	return false;
}
