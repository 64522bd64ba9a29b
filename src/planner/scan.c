/*
 * scan.c
 *		The executor's node for a scan through an invidx index.
 *
 * It works at two levels.  The lower one gives rows of the table, through ExecScan(), which is
 * what lets EvalPlanQual put a newer version of a row in their place.  The upper one copies the
 * scores and the needed columns into the node's own tuple, then filters and projects that.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "port/atomics.h"
#include "utils/rel.h"

#include "planner/children.h"
#include "planner/scan.h"

/* Fetching a row takes about as long as putting this many into the prefilter. */
#define PREFILTER_ROWS_PER_FETCH 12

/*
 * Every process of a parallel scan lists all the matches, which is the cheap part, and fetches
 * those on the runs of blocks that it was the first to reach.
 */
#define CLAIM_BLOCKS 32
#define CLAIM_SLOTS 2048
#define UNCLAIMED 0

static bool
claim_row(MatchScan *scan, ItemPointer tid)
{
	uint32 self = ParallelWorkerNumber + 2;
	pg_atomic_uint32 *claim;
	uint32 owner;

	if (scan->claims == NULL)
		return true;
	claim = &scan->claims[ItemPointerGetBlockNumber(tid) / CLAIM_BLOCKS % CLAIM_SLOTS];
	owner = pg_atomic_read_u32(claim);
	return (owner == UNCLAIMED && pg_atomic_compare_exchange_u32(claim, &owner, self)) ||
		   owner == self;
}

/* A bitmap from other indexes, which spares the fetch of a row that the filters would reject. */
static void
make_prefilter(MatchScan *scan)
{
	TIDBitmap *bitmap = (TIDBitmap *) MultiExecProcNode(linitial(scan->node.custom_ps));
	MemoryContext outer = MemoryContextSwitchTo(scan->matches.context);

	scan->prefilter = tidset_from_bitmap(bitmap);
	MemoryContextSwitchTo(outer);
	tbm_free(bitmap);
}

/* It is made only once the fetches have cost as much as it will, unless that would be telling. */
static bool
passes_prefilter(MatchScan *scan, ItemPointer tid)
{
	const ScanPlan *plan = scan->matches.plan;

	if (scan->node.custom_ps != NIL && !plan->is_discreet &&
		scan->fetched++ == (uint64) (plan->prefilter_rows / PREFILTER_ROWS_PER_FETCH))
		make_prefilter(scan);
	return scan->prefilter == NULL || tidset_find(scan->prefilter, ItemPointerGetBlockNumber(tid),
												  ItemPointerGetOffsetNumber(tid)) != NULL;
}

bool
scan_fetch(MatchScan *scan, ItemPointerData tid)
{
	bool call_again = false;

	CHECK_FOR_INTERRUPTS();
	if (!claim_row(scan, &tid) || !passes_prefilter(scan, &tid) ||
		!table_index_fetch_tuple(scan->fetch, &tid, scan->rows.ps.state->es_snapshot,
								 scan->rows.ss_ScanTupleSlot, &call_again, NULL))
		return false;
	if (!scan->matches.plan->is_discreet)
		pgstat_count_heap_fetch(scan->matches.index);
	return true;
}

static bool
next_from_table(MatchScan *scan)
{
	TupleTableSlot *row = scan->rows.ss_ScanTupleSlot;

	if (scan->table_scan == NULL)
		scan->table_scan = table_beginscan(scan->rows.ss_currentRelation,
										   scan->rows.ps.state->es_snapshot, 0, NULL);
	while (table_scan_getnextslot(scan->table_scan, ForwardScanDirection, row))
	{
		CHECK_FOR_INTERRUPTS();
		ResetExprContext(scan->rows.ps.ps_ExprContext);
		if (claim_row(scan, &row->tts_tid) && matches_recheck(&scan->matches, row))
			return true;
	}
	scan->ended = true;
	return false;
}

bool
scan_next_match(MatchScan *scan)
{
	ItemPointerData tid;

	if (scan->ended)
		return false;
	if (scan->matches.searcher == NULL)
		return next_from_table(scan);
	while (matches_next(&scan->matches, &tid))
		if (scan_fetch(scan, tid))
			return true;
	return false;
}

void
scan_start(MatchScan *scan)
{
	matches_start(&scan->matches);
	scan->started = true;
	scan->ended = scan->matches.is_empty;
	if (scan->node.custom_ps != NIL && scan->matches.plan->is_discreet)
		make_prefilter(scan);
	if (scan->fetch == NULL)
		scan->fetch = table_index_fetch_begin(scan->rows.ss_currentRelation);
}

static MatchScan *
scan_of_rows(ScanState *rows)
{
	return (MatchScan *) ((char *) rows - offsetof(MatchScan, rows));
}

static TupleTableSlot *
next_row(ScanState *rows)
{
	MatchScan *scan = scan_of_rows(rows);
	const Matches *matches = &scan->matches;
	bool must_order =
		matches->plan->order == ORDER_BTREE || (matches->is_ranked && matches->searcher == NULL);

	if (!matches->is_empty && (must_order ? ordering_next(scan) : scan_next_match(scan)))
		return rows->ss_ScanTupleSlot;
	return ExecClearTuple(rows->ss_ScanTupleSlot);
}

static bool
recheck_row(ScanState *rows, TupleTableSlot *row)
{
	return matches_recheck(&scan_of_rows(rows)->matches, row);
}

static void
fill_scan_tuple(MatchScan *scan, TupleTableSlot *row)
{
	const ScanPlan *plan = scan->matches.plan;
	TupleTableSlot *tuple = ExecClearTuple(scan->node.ss.ss_ScanTupleSlot);
	ExprContext *context = scan->node.ss.ps.ps_ExprContext;
	ListCell *cell;

	for (int i = 0; i < plan->nscores; i++)
	{
		AttrNumber nullable = plan->operands[plan->nconditions + i].nullable;

		tuple->tts_values[i] = scan->matches.scores[i].value;
		tuple->tts_isnull[i] =
			scan->matches.scores[i].isnull || (nullable != 0 && slot_attisnull(row, nullable));
	}
	context->ecxt_scantuple = row;
	for_each_from (cell, ((CustomScan *) scan->node.ss.ps.plan)->custom_scan_tlist, plan->nscores)
	{
		int i = foreach_current_index(cell);
		Var *column = (Var *) ((TargetEntry *) lfirst(cell))->expr;

		tuple->tts_values[i] = column->varattno > 0
								   ? slot_getattr(row, column->varattno, &tuple->tts_isnull[i])
								   : ExecEvalExprSwitchContext(scan->special_columns[i], context,
															   &tuple->tts_isnull[i]);
	}
	context->ecxt_scantuple = ExecStoreVirtualTuple(tuple);

	/* For WHERE CURRENT OF. */
	tuple->tts_tid = row->tts_tid;
	tuple->tts_tableOid = row->tts_tableOid;
}

static TupleTableSlot *
exec_scan(CustomScanState *node)
{
	MatchScan *scan = (MatchScan *) node;
	PlanState *state = &node->ss.ps;

	if (!scan->started)
		scan_start(scan);
	for (;;)
	{
		TupleTableSlot *row = ExecScan(&scan->rows, next_row, recheck_row);

		if (TupIsNull(row))
			return ExecClearTuple(node->ss.ss_ScanTupleSlot);
		fill_scan_tuple(scan, row);
		if (ExecQual(state->qual, state->ps_ExprContext))
			return state->ps_ProjInfo != NULL ? ExecProject(state->ps_ProjInfo)
											  : node->ss.ss_ScanTupleSlot;

		if (!scan->matches.plan->is_discreet)
			InstrCountFiltered1(node, 1);
	}
}

static void
begin_scan(CustomScanState *node, EState *estate, int eflags)
{
	MatchScan *scan = (MatchScan *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	Relation table = node->ss.ss_currentRelation;
	ListCell *cell;

	matches_init(
		&scan->matches, node,
		(ScanPlan *) DatumGetPointer(linitial_node(Const, plan->custom_private)->constvalue));
	scan->rows.ps.plan = node->ss.ps.plan;
	scan->rows.ps.state = estate;
	scan->rows.ps.ps_ExprContext = node->ss.ps.ps_ExprContext;
	scan->rows.ss_currentRelation = table;
	scan->rows.ss_ScanTupleSlot = table_slot_create(table, &estate->es_tupleTable);

	scan->special_columns = palloc0(list_length(plan->custom_scan_tlist) * sizeof(ExprState *));
	foreach (cell, plan->custom_scan_tlist)
	{
		Expr *column = lfirst_node(TargetEntry, cell)->expr;

		if (IsA(column, Var) && ((Var *) column)->varattno <= 0)
			scan->special_columns[foreach_current_index(cell)] = ExecInitExpr(column, NULL);
	}
	node->custom_ps = init_children(plan, estate, eflags);
}

static void
stop_scan(MatchScan *scan)
{
	ordering_end(scan);
	if (scan->table_scan != NULL)
		table_endscan(scan->table_scan);
	scan->table_scan = NULL;
	scan->prefilter = NULL;
	scan->fetched = 0;
	scan->started = false;
}

static void
rescan(CustomScanState *node)
{
	MatchScan *scan = (MatchScan *) node;

	stop_scan(scan);
	rescan_children(node);
	ExecScanReScan(&scan->rows);
}

static void
end_scan(CustomScanState *node)
{
	MatchScan *scan = (MatchScan *) node;

	stop_scan(scan);
	if (scan->fetch != NULL)
		table_index_fetch_end(scan->fetch);
	matches_end(&scan->matches);
	end_children(node);
}

static Size
estimate_claims(CustomScanState *node, ParallelContext *context)
{
	return CLAIM_SLOTS * sizeof(pg_atomic_uint32);
}

static void
attach_claims(CustomScanState *node, shm_toc *toc, void *claims)
{
	((MatchScan *) node)->claims = claims;
}

static void
clear_claims(CustomScanState *node, ParallelContext *context, void *claims)
{
	attach_claims(node, NULL, claims);
	for (int i = 0; i < CLAIM_SLOTS; i++)
		pg_atomic_init_u32(&((pg_atomic_uint32 *) claims)[i], UNCLAIMED);
}

static const CustomExecMethods scan_exec_methods = {
	.CustomName = "invidx",
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = exec_scan,
	.EndCustomScan = end_scan,
	.ReScanCustomScan = rescan,
	.EstimateDSMCustomScan = estimate_claims,
	.InitializeDSMCustomScan = clear_claims,
	.ReInitializeDSMCustomScan = clear_claims,
	.InitializeWorkerCustomScan = attach_claims,
	.ExplainCustomScan = scan_explain,
};

Node *
scan_create(CustomScan *plan)
{
	MatchScan *scan = palloc0(sizeof(MatchScan));

	NodeSetTag(scan, T_CustomScanState);
	scan->node.methods = &scan_exec_methods;
	return (Node *) scan;
}
