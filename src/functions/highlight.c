/*
 * highlight.c
 *		invidx_highlight and invidx_snippet, and their twins.
 */
#include "postgres.h"

#include "compat.h"
#include "planner/bind.h"
#include "query/highlight.h"

SQL_FUNCTION(invidx_highlight);
SQL_FUNCTION(invidx_snippet);

typedef struct CallSite
{
	QueryArgument query;
	Highlighter *highlighter;
} CallSite;

static MatchedText
read_body(FunctionCallInfo fcinfo)
{
	CallSite *site = fcinfo->flinfo->fn_extra;

	if (site == NULL)
		site = fcinfo->flinfo->fn_extra =
			MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(CallSite));
	if (query_argument(fcinfo, &site->query))
		site->highlighter = NULL;
	if (site->highlighter == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(site->query.context);

		site->highlighter = highlighter_create(site->query.query);
		MemoryContextSwitchTo(caller);
	}
	return highlighter_read(site->highlighter, PG_GETARG_TEXT_PP(0));
}

static MarkStyle
read_style(FunctionCallInfo fcinfo)
{
	return (MarkStyle){PG_GETARG_TEXT_PP(2), PG_GETARG_TEXT_PP(3), PG_GETARG_BOOL(4)};
}

Datum
invidx_highlight(PG_FUNCTION_ARGS)
{
	MatchedText matched = read_body(fcinfo);
	MarkStyle style = read_style(fcinfo);

	PG_RETURN_TEXT_P(mark_passage(&matched, (Passage){0, matched.length}, &style));
}

Datum
invidx_snippet(PG_FUNCTION_ARGS)
{
	int32 max_chars = PG_GETARG_INT32(5);
	MarkStyle style = read_style(fcinfo);
	MatchedText matched;

	if (max_chars < 1)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("max_chars must be at least 1")));
	style.ellipsis = PG_GETARG_TEXT_PP(6);
	matched = read_body(fcinfo);
	PG_RETURN_TEXT_P(mark_passage(&matched, best_passage(&matched, max_chars), &style));
}
