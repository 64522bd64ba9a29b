/*
 * rows.c
 *		A RowStream for the custom scan, or else a value per call.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "utils/memutils.h"

#include "functions/rows.h"

#define MAX_COLUMNS 8

typedef struct CallSite
{
	void *cache;
	TupleDesc columns;     /* NULL if there is one */
	MemoryContext context; /* the stream's */
	RowStream *stream;     /* NULL between sets */
} CallSite;

static void
end_set(Datum arg)
{
	CallSite *site = (CallSite *) DatumGetPointer(arg);

	if (site->stream->close != NULL)
		site->stream->close(site->stream);
	site->stream = NULL;
	MemoryContextReset(site->context);
}

static void
begin_set(FunctionCallInfo fcinfo, CallSite *site, StreamOpener open)
{
	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);

	if (fcinfo->resultinfo == NULL || !IsA(fcinfo->resultinfo, ReturnSetInfo))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("set-valued function called in context that cannot accept a set")));
	if (site->context == NULL)
	{
		if (get_call_result_type(fcinfo, NULL, &site->columns) == TYPEFUNC_COMPOSITE)
			BlessTupleDesc(site->columns);
		site->context =
			AllocSetContextCreate(CurrentMemoryContext, "invidx function", STREAM_CONTEXT_SIZES);
	}
	MemoryContextSwitchTo(site->context);
	site->stream = open(fcinfo, &site->cache);
	MemoryContextSwitchTo(caller);
	RegisterExprContextCallback(((ReturnSetInfo *) fcinfo->resultinfo)->econtext, end_set,
								PointerGetDatum(site));
}

Datum
return_rows(FunctionCallInfo fcinfo, StreamOpener open)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	CallSite *site = fcinfo->flinfo->fn_extra;
	Datum values[MAX_COLUMNS];
	bool nulls[MAX_COLUMNS] = {false};

	if (site == NULL)
		site = fcinfo->flinfo->fn_extra =
			MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(CallSite));
	if (called_for_stream(fcinfo))
		PG_RETURN_POINTER(open(fcinfo, &site->cache));

	if (site->stream == NULL)
		begin_set(fcinfo, site, open);
	if (!site->stream->next(site->stream, values))
	{
		UnregisterExprContextCallback(result->econtext, end_set, PointerGetDatum(site));
		end_set(PointerGetDatum(site));
		result->isDone = ExprEndResult;
		PG_RETURN_NULL();
	}
	result->isDone = ExprMultipleResult;
	if (site->columns == NULL)
		return values[0];
	return HeapTupleGetDatum(heap_form_tuple(site->columns, values, nulls));
}
