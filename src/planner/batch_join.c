/*
 * batch_join.c
 *		Running the batch join.
 *
 * A nested loop gives each row's words in turn, so a grouping above it visits its groups at random,
 * and misses the cache several times for every one.  This gives the same rows, but inverts as much
 * of the table as fits in work_mem at a time, and so gives each word's rows together.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "analysis/encoding.h"
#include "compat.h"
#include "invert/inversion.h"
#include "planner/batch_join.h"
#include "planner/children.h"

/* In a larger batch, the rows' own columns would miss the cache. */
#define MAX_BATCH_BYTES ((size_t) 32 * 1024 * 1024)

typedef struct BatchJoin
{
	CustomScanState base;
	const Analyzer *analyzer;
	Oid body_type;
	int ncolumns; /* of the table */
	bool table_has_ended;

	MemoryContext context; /* the batch's */
	Inversion *inversion;  /* NULL between batches */
	size_t size;
	StringInfoData rows; /* a NullableDatum for each column of each */
	PostingReader *reader;
	text *word;
	const Postings *postings;
	int next_posting;
} BatchJoin;

static void
begin_join(CustomScanState *node, EState *estate, int flags)
{
	BatchJoin *join = (BatchJoin *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	FuncExpr *call = linitial(plan->custom_exprs);

	/* For its check of the privilege to call the function. */
	ExecInitFunctionResultSet(&call->xpr, node->ss.ps.ps_ExprContext, &node->ss.ps);
	node->custom_ps = init_children(plan, estate, flags);
	if (!(flags & EXEC_FLAG_EXPLAIN_ONLY))
		join->analyzer =
			analyzer_lookup(TextDatumGetCString(lsecond_node(Const, call->args)->constvalue));
	join->body_type = getBaseType(exprType(linitial(call->args)));
	join->ncolumns = list_length(plan->custom_scan_tlist) - BATCH_JOIN_OWN_COLUMNS;
	join->context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx batch", ALLOCSET_DEFAULT_SIZES);
}

/* A word takes about this much in a run. */
static void
count_words(void *arg, uint32 doc, int column, uint32 length)
{
	((BatchJoin *) arg)->size += length * sizeof(uint32);
}

static void
add_row(BatchJoin *join, uint32 number, TupleTableSlot *row)
{
	MemoryContext caller = MemoryContextSwitchTo(join->context);

	for (int i = 0; i < join->ncolumns; i++)
	{
		Form_pg_attribute column = TupleDescAttr(row->tts_tupleDescriptor, i);
		NullableDatum kept = {.isnull = row->tts_isnull[i]};

		if (!kept.isnull)
			kept.value = datumCopy(row->tts_values[i], column->attbyval, column->attlen);
		appendBinaryStringInfoNT(&join->rows, (const char *) &kept, sizeof(kept));
		join->size += sizeof(kept);
		if (!kept.isnull && !column->attbyval)
			join->size += GetMemoryChunkSpace(DatumGetPointer(kept.value));
	}
	MemoryContextSwitchTo(caller);
	inversion_add(join->inversion, number, 0, row->tts_values[join->ncolumns], join->body_type);
}

static void
begin_batch(BatchJoin *join)
{
	size_t memory = (size_t) work_mem * 1024;
	MemoryContext caller = MemoryContextSwitchTo(join->context);

	initStringInfo(&join->rows);
	join->size = 0;
	join->inversion = inversion_begin(&(InversionOptions){
		.analyzer = join->analyzer, .memory = memory, .visit_length = count_words, .arg = join});
	MemoryContextSwitchTo(caller);

	for (uint32 nrows = 0; join->size < Min(memory / 3, MAX_BATCH_BYTES) && nrows < PG_UINT32_MAX;)
	{
		TupleTableSlot *row = ExecProcNode(linitial(join->base.custom_ps));

		join->table_has_ended = TupIsNull(row);
		if (join->table_has_ended)
			break;
		slot_getallattrs(row);
		if (!row->tts_isnull[join->ncolumns])
			add_row(join, nrows++, row);
	}

	MemoryContextSwitchTo(join->context);
	join->reader = posting_reader_begin(inversion_finish(join->inversion), NULL, NULL);
	MemoryContextSwitchTo(caller);
}

static void
end_batch(BatchJoin *join)
{
	if (join->inversion != NULL)
		inversion_end(join->inversion);
	MemoryContextReset(join->context);
	join->inversion = NULL;
	join->word = NULL;
	join->postings = NULL;
}

static bool
next_word(BatchJoin *join)
{
	const ColumnWord *word;
	MemoryContext caller;

	while (join->inversion == NULL || (word = posting_reader_next_word(join->reader)) == NULL)
	{
		end_batch(join);
		if (join->table_has_ended)
			return false;
		begin_batch(join);
	}
	if (join->word != NULL)
		pfree(join->word);
	caller = MemoryContextSwitchTo(join->context);
	join->word = word_to_text(word->word, word->length);
	MemoryContextSwitchTo(caller);
	return true;
}

static bool
next_postings(BatchJoin *join)
{
	CHECK_FOR_INTERRUPTS();
	while (join->word == NULL || (join->postings = posting_reader_next(join->reader)) == NULL)
	{
		if (!next_word(join))
			return false;
	}
	for (int i = 0; i < join->postings->ndocs; i++)
		__builtin_prefetch((NullableDatum *) join->rows.data +
						   (size_t) join->postings->docs[i] * join->ncolumns);
	join->next_posting = 0;
	return true;
}

static TupleTableSlot *
next_row(CustomScanState *node)
{
	BatchJoin *join = (BatchJoin *) node;
	TupleTableSlot *row = node->ss.ss_ScanTupleSlot;
	const NullableDatum *kept;

	if ((join->postings == NULL || join->next_posting == join->postings->ndocs) &&
		!next_postings(join))
		return NULL;
	kept = (NullableDatum *) join->rows.data +
		   (size_t) join->postings->docs[join->next_posting] * join->ncolumns;

	ExecClearTuple(row);
	row->tts_values[0] = PointerGetDatum(join->word);
	row->tts_values[1] = Int64GetDatum(join->postings->counts[join->next_posting++]);
	row->tts_isnull[0] = row->tts_isnull[1] = false;
	for (int i = 0; i < join->ncolumns; i++)
	{
		row->tts_values[BATCH_JOIN_OWN_COLUMNS + i] = kept[i].value;
		row->tts_isnull[BATCH_JOIN_OWN_COLUMNS + i] = kept[i].isnull;
	}
	ExecStoreVirtualTuple(row);
	if (node->ss.ps.ps_ProjInfo == NULL)
		return row;
	ResetExprContext(node->ss.ps.ps_ExprContext);
	node->ss.ps.ps_ExprContext->ecxt_scantuple = row;
	return ExecProject(node->ss.ps.ps_ProjInfo);
}

static void
end_join(CustomScanState *node)
{
	end_batch((BatchJoin *) node);
	end_children(node);
}

static void
rescan_join(CustomScanState *node)
{
	end_batch((BatchJoin *) node);
	((BatchJoin *) node)->table_has_ended = false;
	rescan_children(node);
}

static const CustomExecMethods exec_methods = {.CustomName = BATCH_JOIN_NAME,
											   .BeginCustomScan = begin_join,
											   .ExecCustomScan = next_row,
											   .EndCustomScan = end_join,
											   .ReScanCustomScan = rescan_join};

static Node *
create_state(CustomScan *plan)
{
	BatchJoin *join = (BatchJoin *) newNode(sizeof(BatchJoin), T_CustomScanState);

	join->base.methods = &exec_methods;
	return (Node *) join;
}

const CustomScanMethods batch_join_methods = {.CustomName = BATCH_JOIN_NAME,
											  .CreateCustomScanState = create_state};
