/*
 * search.c
 *		invidx_search.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "functions/rows.h"
#include "planner/bind.h"
#include "postings/ranking.h"

SQL_FUNCTION(invidx_search);

enum
{
	SEARCH_SOURCE,
	SEARCH_BODY,
	SEARCH_QUERY,
	SEARCH_DOC,
	SEARCH_ANALYZER,
	SEARCH_K
};

typedef struct HitStream
{
	RowStream base;
	Ranking *ranking;
} HitStream;

static bool
next_hit(RowStream *stream, Datum *values)
{
	double score;
	char *doc = ranking_next(((HitStream *) stream)->ranking, &score);

	if (doc == NULL)
		return false;
	values[0] = CStringGetTextDatum(doc);
	values[1] = Float8GetDatum(score);
	return true;
}

static void
close_hits(RowStream *stream)
{
	ranking_close(((HitStream *) stream)->ranking);
}

static int64
k_argument(FunctionCallInfo fcinfo)
{
	if (PG_ARGISNULL(SEARCH_K))
		return PG_INT64_MAX;
	if (PG_GETARG_INT64(SEARCH_K) < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("k must not be negative"));
	return PG_GETARG_INT64(SEARCH_K);
}

/* A query that names its analyzer needs none from the column. */
static Source *
source_argument(FunctionCallInfo fcinfo, const Analyzer *own)
{
	NullableDatum analyzer = fcinfo->args[SEARCH_ANALYZER];
	Source *source;

	if (analyzer.isnull && own != NULL)
		analyzer = (NullableDatum){CStringGetTextDatum(analyzer_name(own)), false};
	source = source_resolve(fcinfo->args[SEARCH_SOURCE], fcinfo->args[SEARCH_BODY],
							fcinfo->args[SEARCH_DOC], analyzer);
	if (own != NULL && own != source->analyzer)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the query names analyzer \"%s\", but the call names \"%s\"",
					   analyzer_name(own), analyzer_name(source->analyzer)));
	return source;
}

static RowStream *
open_search(FunctionCallInfo fcinfo, void **cache)
{
	HitStream *stream = palloc(sizeof(HitStream));
	QueryValue *value = PG_ARGISNULL(SEARCH_QUERY)
							? query_value_from_text(cstring_to_text(""), NULL)
							: bind_argument(fcinfo, SEARCH_QUERY, NULL);
	Source *source = source_argument(fcinfo, query_value_analyzer(value));

	stream->base = (RowStream){.next = next_hit, .close = close_hits};
	stream->ranking =
		ranking_create(source, query_value_bind(value, source->analyzer), k_argument(fcinfo),
					   get_func_namespace(fcinfo->flinfo->fn_oid));
	return &stream->base;
}

Datum
invidx_search(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_search);
}
