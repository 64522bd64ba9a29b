/*
 * suggest.c
 *		invidx_suggest, and the twins of invidx_keywords and invidx_like.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "analysis/encoding.h"
#include "compat.h"
#include "functions/rows.h"
#include "planner/bind.h"
#include "suggest/keywords.h"
#include "suggest/suggest.h"

SQL_FUNCTION(invidx_suggest);
SQL_FUNCTION(invidx_keywords);
SQL_FUNCTION(invidx_like);

/* The last argument of invidx_suggest.  A NULL in any other gives no rows. */
#define SUGGEST_ANALYZER 5

typedef struct SuggestionStream
{
	RowStream base;
	Suggestions suggestions;
	size_t next;
} SuggestionStream;

typedef struct KeywordStream
{
	RowStream base;
	Keywords keywords;
	size_t next;
} KeywordStream;

static size_t
read_limit(FunctionCallInfo fcinfo, int argument)
{
	if (PG_GETARG_INT32(argument) < 0)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("k must not be negative")));
	return PG_GETARG_INT32(argument);
}

static bool
next_suggestion(RowStream *base, Datum *values)
{
	SuggestionStream *stream = (SuggestionStream *) base;
	const Suggestion *next;

	if (stream->next == stream->suggestions.count)
		return false;
	next = &stream->suggestions.items[stream->next++];
	values[0] = PointerGetDatum(word_to_text(next->spelling->word, next->spelling->length));
	values[1] = Int64GetDatum((int64) next->rows);
	return true;
}

static RowStream *
open_suggestions(FunctionCallInfo fcinfo, void **cache)
{
	SuggestionStream *stream = palloc0(sizeof(SuggestionStream));
	Source *source;

	stream->base.next = next_suggestion;
	for (int i = 0; i < SUGGEST_ANALYZER; i++)
		if (PG_ARGISNULL(i))
			return &stream->base;
	source = source_column(PG_GETARG_OID(0), PG_GETARG_DATUM(1));
	source->analyzer = PG_ARGISNULL(SUGGEST_ANALYZER)
						   ? column_analyzer(source->relid, source->body)
						   : analyzer_lookup(text_to_cstring(PG_GETARG_TEXT_PP(SUGGEST_ANALYZER)));
	stream->suggestions =
		suggest_words(source, get_func_namespace(fcinfo->flinfo->fn_oid), PG_GETARG_TEXT_PP(2),
					  PG_GETARG_BOOL(4), read_limit(fcinfo, 3));
	return &stream->base;
}

Datum
invidx_suggest(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_suggestions);
}

static const Analyzer *
read_analyzer(FunctionCallInfo fcinfo)
{
	return analyzer_lookup(text_to_cstring(PG_GETARG_TEXT_PP(1)));
}

/* The arguments start with the body, its analyzer and the source of its statistics. */
static Keywords
read_keywords(FunctionCallInfo fcinfo)
{
	return find_keywords(PG_GETARG_DATUM(0), argument_type(fcinfo, 0), read_analyzer(fcinfo),
						 PG_GETARG_ARRAYTYPE_P(2));
}

static bool
next_keyword(RowStream *base, Datum *values)
{
	KeywordStream *stream = (KeywordStream *) base;
	const Keyword *next;

	if (stream->next == stream->keywords.count)
		return false;
	next = &stream->keywords.items[stream->next++];
	values[0] =
		PointerGetDatum(word_to_text(next->word->spelling->word, next->word->spelling->length));
	values[1] = Float8GetDatum(next->score);
	return true;
}

static RowStream *
open_keywords(FunctionCallInfo fcinfo, void **cache)
{
	KeywordStream *stream = palloc0(sizeof(KeywordStream));
	size_t limit = read_limit(fcinfo, 3);

	stream->base.next = next_keyword;
	stream->keywords = read_keywords(fcinfo);
	stream->keywords.count = Min(stream->keywords.count, limit);
	return &stream->base;
}

Datum
invidx_keywords(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_keywords);
}

Datum
invidx_like(PG_FUNCTION_ARGS)
{
	int32 max_words = PG_GETARG_INT32(3);
	Keywords keywords;

	if (max_words < 1 || max_words > QUERY_MAX_WORDS)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("max_words must be between 1 and %d", QUERY_MAX_WORDS)));
	keywords = read_keywords(fcinfo);
	PG_RETURN_POINTER(keywords_query(&keywords, read_analyzer(fcinfo), max_words));
}
