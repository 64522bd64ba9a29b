/*
 * aggregate.c
 *		invidx_agg, and _invidx_agg for the views.
 *
 * They differ in how the server sees the state.  That of invidx_agg may hold values of any type,
 * so it is "internal", which users cannot forge.  _invidx_agg takes only bigint and text, and has
 * a bytea: Citus combines an aggregate on its workers only if all of its types are real ones.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "compat.h"
#include "postings/gather.h"

SQL_FUNCTION(invidx_agg_add);
SQL_FUNCTION(invidx_agg_combine);
SQL_FUNCTION(invidx_agg_serialize);
SQL_FUNCTION(invidx_agg_deserialize);
SQL_FUNCTION(invidx_agg_final);
SQL_FUNCTION(invidx_agg_add_bigint);
SQL_FUNCTION(invidx_agg_add_text);
SQL_FUNCTION(invidx_agg_combine_bytea);
SQL_FUNCTION(invidx_agg_final_bigint);
SQL_FUNCTION(invidx_agg_final_text);

static DocType bigint_docs = {.kind = DOC_INTEGER, .length = sizeof(int64)};
static DocType text_docs = {.kind = DOC_TEXT, .length = -1};

/* Only an aggregate may change its state in place. */
static MemoryContext
aggregate_context(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (!AggCheckCallContext(fcinfo, &context))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("a part of invidx_agg was called outside an aggregate")));
	return context;
}

/* The type of the second argument. */
static DocType *
doc_type(FunctionCallInfo fcinfo)
{
	FmgrInfo *info = fcinfo->flinfo;

	if (info->fn_extra == NULL)
	{
		DocType *type = MemoryContextAlloc(info->fn_mcxt, sizeof(DocType));

		doc_type_init(type, get_fn_expr_argtype(info, 1), info->fn_mcxt);
		info->fn_extra = type;
	}
	return info->fn_extra;
}

static Gathered *
internal_state(FunctionCallInfo fcinfo, int number)
{
	return PG_ARGISNULL(number) ? NULL : (Gathered *) PG_GETARG_POINTER(number);
}

static Gathered *
bytea_state(FunctionCallInfo fcinfo, int number)
{
	return PG_ARGISNULL(number) ? NULL : gathered_from_bytea(PG_GETARG_DATUM(number));
}

static Datum
return_state(FunctionCallInfo fcinfo, Gathered *state)
{
	fcinfo->isnull = state == NULL;
	PG_RETURN_POINTER(state);
}

static Gathered *
add_arguments(FunctionCallInfo fcinfo, Gathered *state, const DocType *type)
{
	if (PG_ARGISNULL(1) || PG_ARGISNULL(2))
		return state;
	return gathered_add(state, type, PG_GETARG_DATUM(1), PG_GETARG_INT64(2));
}

/* What the server does for a bytea state: moves a new one to where it lasts. */
static Datum
return_internal_state(FunctionCallInfo fcinfo, Gathered *state)
{
	Gathered *old = internal_state(fcinfo, 0);

	if (unlikely(state != old))
	{
		state = memcpy(MemoryContextAlloc(aggregate_context(fcinfo), VARSIZE(state)), state,
					   VARSIZE(state));
		if (old != NULL)
			pfree(old);
	}
	return return_state(fcinfo, state);
}

Datum
invidx_agg_add(PG_FUNCTION_ARGS)
{
	return return_internal_state(
		fcinfo, add_arguments(fcinfo, internal_state(fcinfo, 0), doc_type(fcinfo)));
}

Datum
invidx_agg_combine(PG_FUNCTION_ARGS)
{
	Gathered *state = internal_state(fcinfo, 0);
	const Gathered *other = internal_state(fcinfo, 1);

	return return_internal_state(fcinfo, other != NULL ? gathered_append(state, other) : state);
}

Datum
invidx_agg_serialize(PG_FUNCTION_ARGS)
{
	PG_RETURN_BYTEA_P(gathered_trim(internal_state(fcinfo, 0)));
}

Datum
invidx_agg_deserialize(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(bytea_state(fcinfo, 0));
}

Datum
invidx_agg_final(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(gathered_postings(internal_state(fcinfo, 0), doc_type(fcinfo)));
}

Datum
invidx_agg_add_bigint(PG_FUNCTION_ARGS)
{
	aggregate_context(fcinfo);
	return return_state(fcinfo, add_arguments(fcinfo, bytea_state(fcinfo, 0), &bigint_docs));
}

Datum
invidx_agg_add_text(PG_FUNCTION_ARGS)
{
	aggregate_context(fcinfo);
	return return_state(fcinfo, add_arguments(fcinfo, bytea_state(fcinfo, 0), &text_docs));
}

Datum
invidx_agg_combine_bytea(PG_FUNCTION_ARGS)
{
	aggregate_context(fcinfo);
	PG_RETURN_POINTER(gathered_append(bytea_state(fcinfo, 0), bytea_state(fcinfo, 1)));
}

Datum
invidx_agg_final_bigint(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(gathered_postings(bytea_state(fcinfo, 0), &bigint_docs));
}

Datum
invidx_agg_final_text(PG_FUNCTION_ARGS)
{
	text *postings = gathered_postings(bytea_state(fcinfo, 0), &text_docs);

	/* The state may be anyone's bytes. */
	pg_verifymbstr(VARDATA(postings), (int) VARSIZE_ANY_EXHDR(postings), false);
	PG_RETURN_TEXT_P(postings);
}
