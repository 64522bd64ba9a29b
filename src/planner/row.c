/*
 * row.c
 *		Matching and scoring by analyzing a row's text: right under any plan.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "codec/length.h"
#include "planner/bind.h"
#include "planner/row.h"
#include "planner/statistics.h"
#include "planner/tally.h"

PG_FUNCTION_INFO_V1(invidx_match);
PG_FUNCTION_INFO_V1(invidx_score);
PG_FUNCTION_INFO_V1(invidx_tally);
SQL_FUNCTION(invidx_no_statistics);

typedef struct CallSite
{
	Oid body_type;
	QueryArgument query;
	RowMatcher *matcher;

	MemoryContext scorer_context; /* a child of query.context */
	Scorer *scorer;
	int ncolumns;
	Datum arguments[SCORE_MAX_ARGUMENTS]; /* that the scorer was made for, from the weights on */
} CallSite;

static CallSite *
call_site(FunctionCallInfo fcinfo)
{
	CallSite *site = fcinfo->flinfo->fn_extra;

	if (site == NULL)
	{
		site = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(CallSite));
		site->body_type = argument_type(fcinfo, 0);
		fcinfo->flinfo->fn_extra = site;
	}
	if (query_argument(fcinfo, &site->query))
	{
		site->matcher = NULL;
		site->scorer_context = NULL;
		site->scorer = NULL;
	}
	if (site->matcher == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(site->query.context);

		site->matcher = row_matcher_create(site->query.query);
		MemoryContextSwitchTo(outer);
	}
	return site;
}

/* LEAKPROOF: any error is about the query alone. */
Datum
invidx_match(PG_FUNCTION_ARGS)
{
	CallSite *site = call_site(fcinfo);

	row_matcher_read(site->matcher, PG_GETARG_DATUM(0), site->body_type);
	PG_RETURN_BOOL(query_node_holds(site->query.query->root, row_matcher_counts(site->matcher)));
}

Datum
tally_value(RowMatcher *matcher, const SearchQuery *query, Datum value, Oid type)
{
	row_matcher_read(matcher, value, type);
	return tally_datum(length_encode(row_matcher_length(matcher)), row_matcher_counts(matcher),
					   query->nterms);
}

Datum
invidx_tally(PG_FUNCTION_ARGS)
{
	CallSite *site = call_site(fcinfo);

	return tally_value(site->matcher, site->query.query, PG_GETARG_DATUM(0), site->body_type);
}

static bool
is_number(ScoreArgument argument)
{
	return argument == SCORE_K1 || argument == SCORE_B;
}

static bool
scorer_is_current(const CallSite *site, FunctionCallInfo fcinfo)
{
	if (site->scorer == NULL)
		return false;
	for (int i = SCORE_WEIGHTS; i < PG_NARGS(); i++)
		if (is_number(i)
				? DatumGetFloat8(site->arguments[i]) != PG_GETARG_FLOAT8(i)
				: !same_bytes(DatumGetPointer(site->arguments[i]), PG_GETARG_ARRAYTYPE_P(i)))
			return false;
	return true;
}

static void
make_scorer(CallSite *site, FunctionCallInfo fcinfo)
{
	StatisticsRequest request = {DatumGetQueryValue(site->query.value), site->query.query};
	MemoryContext outer;

	site->scorer = NULL;
	if (site->scorer_context == NULL)
		site->scorer_context =
			AllocSetContextCreate(site->query.context, "invidx scorer", ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(site->scorer_context);
	outer = MemoryContextSwitchTo(site->scorer_context);
	for (int i = SCORE_WEIGHTS; i < PG_NARGS(); i++)
		site->arguments[i] = is_number(i) ? Float8GetDatum(PG_GETARG_FLOAT8(i))
										  : PointerGetDatum(PG_GETARG_ARRAYTYPE_P_COPY(i));
	site->scorer =
		scorer_for_call(fcinfo->flinfo->fn_mcxt, site->arguments, &request, &site->ncolumns);
	MemoryContextSwitchTo(outer);
}

double
score_column(RowMatcher *matcher, const Scorer *scorer, double score, int column, Datum value,
			 Oid type)
{
	row_matcher_read(matcher, value, type);
	return scorer_add_column(scorer, score, column, row_matcher_counts(matcher),
							 row_matcher_length(matcher));
}

void
report_column_count(int expected, int given)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("the statistics are of %d columns, but the score is of %d", expected, given));
}

static double
score_elements(const CallSite *site, Datum body)
{
	Datum *values;
	bool *nulls;
	int nelements = 1;
	double score = 0;

	if (site->body_type != TEXTARRAYOID)
		report_column_count(site->ncolumns, nelements);
	deconstruct_array(DatumGetArrayTypeP(body), TEXTOID, -1, false, TYPALIGN_INT, &values, &nulls,
					  &nelements);
	if (nelements != site->ncolumns)
		report_column_count(site->ncolumns, nelements);
	for (int i = 0; i < nelements; i++)
		if (!nulls[i])
			score = score_column(site->matcher, site->scorer, score, i, values[i], TEXTOID);
	return score;
}

Datum
invidx_score(PG_FUNCTION_ARGS)
{
	CallSite *site = call_site(fcinfo);
	Datum body = PG_GETARG_DATUM(SCORE_BODY);

	if (!scorer_is_current(site, fcinfo))
		make_scorer(site, fcinfo);
	if (site->ncolumns > 1)
		PG_RETURN_FLOAT8(score_elements(site, body));
	PG_RETURN_FLOAT8(score_column(site->matcher, site->scorer, 0, 0, body, site->body_type));
}

/* Stands behind the functions that mean nothing until they are bound to a column. */
Datum
invidx_no_statistics(PG_FUNCTION_ARGS)
{
	report_no_statistics();
}
