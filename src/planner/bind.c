/*
 * bind.c
 *		Support functions that give a call its column's analyzer and statistics.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "compat.h"
#include "planner/agreement.h"
#include "planner/bind.h"
#include "planner/context.h"
#include "planner/shards.h"
#include "planner/statistics.h"

SQL_FUNCTION(invidx_bind_text);
SQL_FUNCTION(invidx_bind_value);
SQL_FUNCTION(invidx_bind_query);
SQL_FUNCTION(invidx_bind_match);
SQL_FUNCTION(invidx_bind_score);
SQL_FUNCTION(invidx_bind_source);
SQL_FUNCTION(invidx_bind_statistics);
SQL_FUNCTION(invidx_load);

/* A call on its way to its twin. */
typedef struct Binding
{
	PlannerInfo *root;
	FuncExpr *call;
	Oid schema;
	Node *body;
	Trace trace;
} Binding;

static void
report_unnamed_analyzer(const char *obstacle)
{
	report_unknown_analyzer(obstacle, _("Name an analyzer in the query, as in "
										"invidx_query('words', analyzer => 'standard')."));
}

const Analyzer *
named_analyzer(const QueryValue *value)
{
	const Analyzer *analyzer = query_value_analyzer(value);

	if (analyzer == NULL)
		report_unnamed_analyzer(_("A column's analyzer is not known under ANY or ALL, in a "
								  "constraint, in a foreign table, or where columns disagree."));
	return analyzer;
}

Oid
argument_type(FunctionCallInfo fcinfo, int argument)
{
	HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid));
	Oid type;

	if (!HeapTupleIsValid(function))
		elog(ERROR, "cache lookup failed for function %u", fcinfo->flinfo->fn_oid);
	type = ((Form_pg_proc) GETSTRUCT(function))->proargtypes.values[argument];
	ReleaseSysCache(function);
	return type;
}

QueryValue *
bind_argument(FunctionCallInfo fcinfo, int argument, const Analyzer *analyzer)
{
	if (argument_type(fcinfo, argument) == TEXTOID)
		return query_value_from_text(PG_GETARG_TEXT_PP(argument), analyzer);
	if (analyzer == NULL)
		return PG_GETARG_QUERY_VALUE(argument);
	return query_value_bind(PG_GETARG_QUERY_VALUE(argument), analyzer);
}

static const Analyzer *
analyzer_argument(FunctionCallInfo fcinfo)
{
	return analyzer_lookup(text_to_cstring(PG_GETARG_TEXT_PP(1)));
}

/* _invidx_bind(query, analyzer) may run for each row, so neither overload looks up its types. */
Datum
invidx_bind_text(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(query_value_from_text(PG_GETARG_TEXT_PP(0), analyzer_argument(fcinfo)));
}

Datum
invidx_bind_value(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(query_value_bind(PG_GETARG_QUERY_VALUE(0), analyzer_argument(fcinfo)));
}

/* A call from the protocol's fast path or from a selectivity function has no expression. */
static Node *
first_argument(Node *call)
{
	if (call == NULL)
		return NULL;
	if (IsA(call, ScalarArrayOpExpr))
		return linitial(((ScalarArrayOpExpr *) call)->args);
	return linitial(IsA(call, FuncExpr) ? ((FuncExpr *) call)->args : ((OpExpr *) call)->args);
}

bool
query_argument(FunctionCallInfo fcinfo, QueryArgument *cache)
{
	struct varlena *given = PG_DETOAST_DATUM_PACKED(PG_GETARG_DATUM(1));
	bool of_column;
	MemoryContext outer;
	QueryValue *value;

	if (cache->given != NULL && same_bytes(cache->given, given))
		return false;

	cache->given = NULL;
	if (cache->context == NULL)
		cache->context =
			AllocSetContextCreate(fcinfo->flinfo->fn_mcxt, "invidx query", ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(cache->context);
	outer = MemoryContextSwitchTo(cache->context);

	of_column = expression_reads_column(first_argument(fcinfo->flinfo->fn_expr));
	value = bind_argument(fcinfo, 1, of_column ? NULL : analyzer_lookup("standard"));
	named_analyzer(value);
	cache->value = PointerGetDatum(PG_DETOAST_DATUM_COPY(PointerGetDatum(value)));
	cache->query = query_value_parse(value);
	cache->given = PG_DETOAST_DATUM_COPY(PointerGetDatum(given));

	MemoryContextSwitchTo(outer);
	return true;
}

/* False if the request is of another kind, or must wait for a later one. */
static bool
begin_binding(Binding *binding, Node *request)
{
	SupportRequestSimplify *simplify = (SupportRequestSimplify *) request;

	if (!IsA(request, SupportRequestSimplify))
		return false;
	binding->root = simplify->root;
	binding->call = simplify->fcall;
	if (!find_planner_context(&binding->root, binding->call))
		return false;
	binding->schema = get_func_namespace(binding->call->funcid);
	binding->body = linitial(binding->call->args);
	binding->trace = trace_expression(binding->root, binding->body);
	return true;
}

static Agreement
find_analyzer(Binding *binding)
{
	Agreement agreement = agree_on_analyzer(&binding->trace);
	PlannerGlobal *glob = binding->root != NULL ? binding->root->glob : NULL;

	if (glob != NULL)
		glob->relationOids = list_concat(glob->relationOids, agreement.relations);
	return agreement;
}

/* By exact signature in the extension's schema, so that search_path has no say. */
static FuncExpr *
make_call(Binding *binding, const char *name, Oid result_type, List *args)
{
	Oid types[FUNC_MAX_ARGS];
	Oid function;
	ListCell *cell;

	foreach (cell, args)
		types[foreach_current_index(cell)] = getBaseType(exprType(lfirst(cell)));
	function = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
							   PointerGetDatum(buildoidvector(types, list_length(args))),
							   ObjectIdGetDatum(binding->schema));
	if (!OidIsValid(function))
		elog(ERROR, "function %s of extension \"invidx\" is missing", name);
	return makeFuncExpr(function, result_type, args, InvalidOid, binding->call->inputcollid,
						COERCE_EXPLICIT_CALL);
}

static FuncExpr *
call_twin(Binding *binding, List *args)
{
	FuncExpr *twin = make_call(binding, psprintf("_%s", get_func_name(binding->call->funcid)),
							   binding->call->funcresulttype, args);

	twin->funcretset = binding->call->funcretset;
	twin->funccollid = binding->call->funccollid;
	return twin;
}

static Const *
make_varlena_const(Oid type, const void *value)
{
	return makeConst(type, -1, get_typcollation(type), -1, PointerGetDatum(value), false, false);
}

static Const *
analyzer_const(const Analyzer *analyzer)
{
	return make_varlena_const(TEXTOID, cstring_to_text(analyzer_name(analyzer)));
}

/* The OIDs would mean something else on Citus's workers, or name one shard of many. */
static Const *
source_const(const ArrayType *source)
{
	if (source_has_table(source, table_is_citus_or_shard))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a shard of a Citus table does not know the statistics of the others"),
				errhint("Score with a query from invidx_with_statistics()."));
	return make_varlena_const(OIDARRAYOID, source);
}

const QueryValue *
constant_query(Node *query)
{
	if (!IsA(query, Const) || ((Const *) query)->constisnull || exprType(query) == TEXTOID)
		return NULL;
	return DatumGetQueryValue(((Const *) query)->constvalue);
}

/*
 * The call's second argument, as an invidxquery that names its analyzer.  If there is none to
 * give, a query that is not known yet may still name its own, which the twin will insist on.
 */
static Node *
bind_query(Binding *binding)
{
	Node *query = lsecond(binding->call->args);
	const QueryValue *constant = constant_query(query);
	bool is_text = exprType(query) == TEXTOID;
	Agreement agreement;
	Oid type;

	if (constant != NULL && query_value_analyzer(constant) != NULL)
		return query;
	agreement = find_analyzer(binding);
	if (agreement.analyzer == NULL)
	{
		if (is_text || constant != NULL)
			report_unnamed_analyzer(agreement.obstacle);
		return query;
	}

	type = query_type(binding->schema);
	if (constant != NULL)
		return (Node *) make_varlena_const(
			type, query_value_bind((QueryValue *) constant, agreement.analyzer));
	if (is_text && IsA(query, Const) && !((Const *) query)->constisnull)
		return (Node *) make_varlena_const(
			type, query_value_from_text(DatumGetTextPP(((Const *) query)->constvalue),
										agreement.analyzer));
	return (Node *) make_call(binding, "_invidx_bind", type,
							  list_make2(query, analyzer_const(agreement.analyzer)));
}

static List *
bound_arguments(Binding *binding)
{
	List *args = list_copy(binding->call->args);

	lsecond(args) = bind_query(binding);
	return args;
}

Datum
invidx_bind_query(PG_FUNCTION_ARGS)
{
	Binding binding;

	if (!begin_binding(&binding, (Node *) PG_GETARG_POINTER(0)))
		PG_RETURN_POINTER(NULL);
	PG_RETURN_POINTER(call_twin(&binding, bound_arguments(&binding)));
}

/* The twin is called through its operator, which is what an index can serve. */
Datum
invidx_bind_match(PG_FUNCTION_ARGS)
{
	Binding binding;
	FuncExpr *twin;
	OpExpr *match;

	if (!begin_binding(&binding, (Node *) PG_GETARG_POINTER(0)))
		PG_RETURN_POINTER(NULL);
	twin = call_twin(&binding, bound_arguments(&binding));
	match = (OpExpr *) make_opclause(
		GetSysCacheOid4(OPERNAMENSP, Anum_pg_operator_oid, CStringGetDatum("@@@="),
						ObjectIdGetDatum(getBaseType(exprType(binding.body))),
						ObjectIdGetDatum(query_type(binding.schema)),
						ObjectIdGetDatum(binding.schema)),
		BOOLOID, false, linitial(twin->args), lsecond(twin->args), InvalidOid,
		exprCollation(binding.body));
	match->opfuncid = twin->funcid;
	PG_RETURN_POINTER(match);
}

/*
 * To _invidx_score(body, query, weights, k1, b [, source]).  The form without a source is
 * IMMUTABLE, and so can go to a shard.  It is used where the query must bring its own statistics.
 */
Datum
invidx_bind_score(PG_FUNCTION_ARGS)
{
	Binding binding;
	const QueryValue *constant;
	bool has_statistics;
	ArrayType *source;
	List *args;
	int ncolumns;

	if (!begin_binding(&binding, (Node *) PG_GETARG_POINTER(0)))
		PG_RETURN_POINTER(NULL);
	constant = constant_query(lsecond(binding.call->args));
	has_statistics = constant != NULL && query_value_statistics(constant, &ncolumns) != NULL;

	/* The planner has a trial run on the argument of a window's count(), with no PlannerInfo. */
	if (binding.root == NULL && binding.trace.unknown != NULL && !has_statistics)
		PG_RETURN_POINTER(NULL);
	args = bound_arguments(&binding);
	if (list_length(args) == SCORE_SOURCE - 1)
		args =
			list_insert_nth(args, SCORE_WEIGHTS,
							make_varlena_const(FLOAT8ARRAYOID, construct_empty_array(FLOAT8OID)));

	source = source_from_trace(&binding.trace);
	if (!has_statistics && source_columns(source) > 0 &&
		(constant != NULL || exprType(lsecond(binding.call->args)) == TEXTOID ||
		 !(source_has_table(source, table_is_remote) ||
		   source_has_table(source, table_is_citus_or_shard))))
		args = lappend(args, source_const(source));
	PG_RETURN_POINTER(call_twin(&binding, args));
}

Datum
invidx_bind_source(PG_FUNCTION_ARGS)
{
	Binding binding;
	Agreement agreement;

	if (!begin_binding(&binding, (Node *) PG_GETARG_POINTER(0)))
		PG_RETURN_POINTER(NULL);
	agreement = find_analyzer(&binding);
	if (agreement.analyzer == NULL)
		report_unknown_analyzer(agreement.obstacle, NULL);
	PG_RETURN_POINTER(
		call_twin(&binding, list_concat(list_make3(binding.body, analyzer_const(agreement.analyzer),
												   source_const(source_from_trace(&binding.trace))),
										list_copy_tail(binding.call->args, 1))));
}

/* _invidx_shard_statistics(count(body), query) stays as it is until it reaches the shard. */
Datum
invidx_bind_statistics(PG_FUNCTION_ARGS)
{
	Binding binding;
	ArrayType *source;

	if (!begin_binding(&binding, (Node *) PG_GETARG_POINTER(0)))
		PG_RETURN_POINTER(NULL);
	source = source_from_trace(&binding.trace);
	if (source_has_table(source, table_is_remote))
		PG_RETURN_POINTER(NULL);
	PG_RETURN_POINTER(make_call(
		&binding, "_invidx_statistics", binding.call->funcresulttype,
		list_make2(lsecond(binding.call->args), make_varlena_const(OIDARRAYOID, source))));
}

/* Being asked has loaded the library, and so the planner's hooks, in time for this very query. */
Datum
invidx_load(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(NULL);
}

Oid
query_type(Oid schema)
{
	return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("invidxquery"),
						   ObjectIdGetDatum(schema));
}
