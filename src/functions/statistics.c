/*
 * statistics.c
 *		A query that carries its statistics, and so scores alike on every shard.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "planner/bind.h"
#include "planner/statistics.h"
#include "postings/source.h"

SQL_FUNCTION(invidx_with_statistics);
SQL_FUNCTION(invidx_statistics);
SQL_FUNCTION(invidx_shard_statistics);

/* The columns, as the elements of ARRAY[title, body]. */
static Trace
trace_columns(Oid relid, const Datum *names, const bool *nulls, int ncolumns)
{
	Trace all = {.nelements = ncolumns};

	for (int i = 0; i < ncolumns; i++)
	{
		Trace one;
		ListCell *cell;

		if (nulls[i])
			report_null_argument("body");
		one = trace_column(relid, source_column(relid, names[i])->body);
		foreach (cell, one.origins)
			((Origin *) lfirst(cell))->element = i;
		all.origins = list_concat(all.origins, one.origins);
		all.blended |= one.blended || one.nelements > 1 || one.unknown != NULL;
	}
	return all;
}

/* invidx_with_statistics(source, body, query), where "body" is a column's name or an array of them
 */
Datum
invidx_with_statistics(PG_FUNCTION_ARGS)
{
	Oid relid = PG_GETARG_OID(0);
	Datum *names = &PG_GETARG_DATUM(1);
	bool *nulls = &PG_ARGISNULL(1);
	int ncolumns = 1;
	QueryValue *value = bind_argument(fcinfo, 2, NULL);
	Trace trace;

	if (argument_type(fcinfo, 1) == TEXTARRAYOID)
		deconstruct_array(PG_GETARG_ARRAYTYPE_P(1), TEXTOID, -1, false, TYPALIGN_INT, &names,
						  &nulls, &ncolumns);
	if (ncolumns == 0 || ncolumns > INDEX_MAX_KEYS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"body\" must name from 1 to %d columns", INDEX_MAX_KEYS));
	trace = trace_columns(relid, names, nulls, ncolumns);
	if (query_value_analyzer(value) == NULL)
		value =
			query_value_bind(value, column_analyzer(relid, source_column(relid, names[0])->body));
	PG_RETURN_POINTER(embed_statistics(value, source_from_trace(&trace)));
}

/* _invidx_statistics(query, source): what a shard's planner makes of the function below. */
Datum
invidx_statistics(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(embed_statistics(PG_GETARG_QUERY_VALUE(0), PG_GETARG_ARRAYTYPE_P(1)));
}

/* _invidx_shard_statistics(count(body), query) runs only if it was not sent to the shard. */
Datum
invidx_shard_statistics(PG_FUNCTION_ARGS)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("a foreign table could not be asked for its statistics"),
			errhint("Its server must be of postgres_fdw, with invidx in the option "
					"\"extensions\"."));
}
