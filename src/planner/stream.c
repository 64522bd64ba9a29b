/*
 * stream.c
 *		The custom scan that reads a function's RowStream.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "compat.h"
#include "planner/stream.h"

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#endif

#define SCAN_NAME "invidx function"

SQL_FUNCTION(invidx_stream);

typedef struct StreamScan
{
	CustomScanState base;
	SetExprState *call;
	Bitmapset *parameters; /* those in the arguments */
	MemoryContext context; /* the stream's */
	bool is_open;
	RowStream *stream; /* NULL once it has ended */

	/* Rows are kept only when a scan is repeated with the same arguments. */
	Tuplestorestate *kept;
	TupleTableSlot *kept_row;
} StreamScan;

static set_rel_pathlist_hook_type previous_pathlist;

/* It answers no request.  Calling it loads the library, in time for the hooks. */
Datum
invidx_stream(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(NULL);
}

bool
called_for_stream(FunctionCallInfo fcinfo)
{
	return fcinfo->context != NULL && IsA(fcinfo->context, CustomScanState);
}

bool
is_stream_function(Oid function)
{
	Oid support = get_func_support(function);
	FmgrInfo info;

	if (!OidIsValid(support))
		return false;
	fmgr_info(support, &info);
	return info.fn_addr == invidx_stream;
}

FuncExpr *
stream_call(const RangeTblEntry *entry)
{
	Node *call;

	if (entry->rtekind != RTE_FUNCTION || list_length(entry->functions) != 1)
		return NULL;
	call = linitial_node(RangeTblFunction, entry->functions)->funcexpr;
	if (entry->funcordinality || !IsA(call, FuncExpr) ||
		!is_stream_function(((FuncExpr *) call)->funcid))
		return NULL;
	return (FuncExpr *) call;
}

static void
begin_scan(CustomScanState *node, EState *estate, int flags)
{
	StreamScan *scan = (StreamScan *) node;
	Expr *call = linitial(((CustomScan *) node->ss.ps.plan)->custom_exprs);
	TupleTableSlot *row = node->ss.ss_ScanTupleSlot;

	scan->call = ExecInitFunctionResultSet(call, node->ss.ps.ps_ExprContext, &node->ss.ps);
	scan->call->fcinfo->context = (Node *) node;
	scan->parameters = pull_paramids(call);
	scan->context = AllocSetContextCreate(CurrentMemoryContext, SCAN_NAME, STREAM_CONTEXT_SIZES);
	memset(row->tts_isnull, false, row->tts_tupleDescriptor->natts * sizeof(bool));
}

static void
open_stream(StreamScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	FunctionCallInfo fcinfo = scan->call->fcinfo;
	bool has_null = false;
	ListCell *cell;

	foreach (cell, scan->call->args)
	{
		NullableDatum *arg = &fcinfo->args[foreach_current_index(cell)];

		arg->value = ExecEvalExpr(lfirst(cell), scan->base.ss.ps.ps_ExprContext, &arg->isnull);
		has_null |= arg->isnull;
	}
	if (!has_null || !scan->call->func.fn_strict)
		scan->stream = (RowStream *) DatumGetPointer(FunctionCallInvoke(fcinfo));
	scan->is_open = true;
	MemoryContextSwitchTo(caller);
}

static void
close_stream(StreamScan *scan)
{
	if (scan->stream != NULL && scan->stream->close != NULL)
		scan->stream->close(scan->stream);
	scan->stream = NULL;
	MemoryContextReset(scan->context);
}

static inline bool
fetch_row(StreamScan *scan, TupleTableSlot *row)
{
	MemoryContext caller;
	bool found;

	if (unlikely(scan->kept != NULL) && !tuplestore_ateof(scan->kept) &&
		tuplestore_gettupleslot(scan->kept, true, false, scan->kept_row))
	{
		ExecCopySlot(row, scan->kept_row);
		return true;
	}
	if (unlikely(!scan->is_open))
		open_stream(scan);
	if (scan->stream == NULL)
		return false;

	ExecClearTuple(row);
	caller = MemoryContextSwitchTo(scan->base.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
	found = scan->stream->next(scan->stream, row->tts_values);
	MemoryContextSwitchTo(caller);
	if (!found)
	{
		close_stream(scan);
		return false;
	}
	ExecStoreVirtualTuple(row);
	if (unlikely(scan->kept != NULL))
		tuplestore_puttupleslot(scan->kept, row);
	return true;
}

/* Not through ExecScan(), which takes a scan of no table for a join in an EvalPlanQual recheck. */
static TupleTableSlot *
next_row(CustomScanState *node)
{
	ExprContext *context = node->ss.ps.ps_ExprContext;
	TupleTableSlot *row = context->ecxt_scantuple = node->ss.ss_ScanTupleSlot;

	for (;;)
	{
		CHECK_FOR_INTERRUPTS();
		ResetExprContext(context);
		if (!fetch_row((StreamScan *) node, row))
			return NULL;
		if (ExecQual(node->ss.ps.qual, context))
			return node->ss.ps.ps_ProjInfo != NULL ? ExecProject(node->ss.ps.ps_ProjInfo) : row;
		InstrCountFiltered1(node, 1);
	}
}

static void
end_scan(CustomScanState *node)
{
	StreamScan *scan = (StreamScan *) node;

	close_stream(scan);
	scan->is_open = false;
	if (scan->kept != NULL)
		tuplestore_end(scan->kept);
	scan->kept = NULL;
}

static void
rescan(CustomScanState *node)
{
	StreamScan *scan = (StreamScan *) node;
	bool repeats = scan->is_open && !bms_overlap(node->ss.ps.chgParam, scan->parameters);

	if (repeats && scan->kept != NULL)
	{
		tuplestore_rescan(scan->kept);
		return;
	}
	end_scan(node);
	if (repeats)
	{
		MemoryContext caller = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);

		scan->kept = tuplestore_begin_heap(false, false, work_mem);
		if (scan->kept_row == NULL)
			scan->kept_row = ExecInitExtraTupleSlot(node->ss.ps.state,
													node->ss.ss_ScanTupleSlot->tts_tupleDescriptor,
													&TTSOpsMinimalTuple);
		MemoryContextSwitchTo(caller);
	}
}

static void
explain_scan(CustomScanState *node, List *ancestors, ExplainState *explain)
{
	ExplainPropertyText("Function", get_func_name(((StreamScan *) node)->call->func.fn_oid),
						explain);
}

static const CustomExecMethods exec_methods = {.CustomName = SCAN_NAME,
											   .BeginCustomScan = begin_scan,
											   .ExecCustomScan = next_row,
											   .EndCustomScan = end_scan,
											   .ReScanCustomScan = rescan,
											   .ExplainCustomScan = explain_scan};

static Node *
create_state(CustomScan *plan)
{
	StreamScan *scan = (StreamScan *) newNode(sizeof(StreamScan), T_CustomScanState);

	scan->base.methods = &exec_methods;
	return (Node *) scan;
}

static const CustomScanMethods plan_methods = {.CustomName = SCAN_NAME,
											   .CreateCustomScanState = create_state};

static Plan *
create_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets, List *clauses,
			List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = targets;
	plan->scan.plan.qual = extract_actual_clauses(clauses, false);
	plan->flags = path->flags;
	plan->custom_exprs = list_make1(stream_call(planner_rt_fetch(rel->relid, root)));
	plan->custom_scan_tlist = build_physical_tlist(root, rel);
	plan->methods = &plan_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = SCAN_NAME,
											   .PlanCustomPath = create_plan};

static bool
needs_whole_row(RelOptInfo *rel)
{
	Bitmapset *columns = NULL;

	pull_varattnos((Node *) rel->reltarget->exprs, rel->relid, &columns);
	pull_varattnos((Node *) extract_actual_clauses(rel->baserestrictinfo, false), rel->relid,
				   &columns);
	return bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, columns);
}

/*
 * Cutting a text again is cheaper than keeping its rows, which the planner would do to save any
 * repeat.  By now only Memoize reads lateral_vars, and with no join clause it then has no key.
 */
static void
discourage_memoize(RelOptInfo *rel, const FuncExpr *call)
{
	if (rel->joininfo == NIL && !rel->has_eclass_joins &&
		func_volatile(call->funcid) == PROVOLATILE_IMMUTABLE)
		rel->lateral_vars = NIL;
}

/* The path takes the place, and the costs, of the function scan. */
static void
replace_function_scan(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *entry)
{
	Node *call = (Node *) stream_call(entry);
	CustomPath *path;

	if (previous_pathlist != NULL)
		previous_pathlist(root, rel, rti, entry);
	if (call == NULL || list_length(rel->pathlist) != 1 ||
		((Path *) linitial(rel->pathlist))->pathtype != T_FunctionScan ||
		contain_volatile_functions(call) || contain_subplans(call) || needs_whole_row(rel))
		return;

	path = makeNode(CustomPath);
	path->path = *(Path *) linitial(rel->pathlist);
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->methods = &path_methods;
	rel->pathlist = list_make1(path);
	discourage_memoize(rel, (FuncExpr *) call);
}

void
stream_install_hook(void)
{
	RegisterCustomScanMethods(&plan_methods);
	previous_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = replace_function_scan;
}
