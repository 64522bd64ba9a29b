/*
 * query_type.c
 *		invidx_query, and the input and output of invidxquery.
 *
 * A query with the default options is written as its text.  Any other is a JSON object:
 *
 *	{"invidx_query": "text", "match": "any", "operators": false, "analyzer": "english",
 *	 "synonyms": [...], "only_term": 0, "statistics": [[documents, words, df, ...], ...]}
 *
 * The binary form is a version byte, then the same text.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/numeric.h"

#include "compat.h"
#include "query/value.h"

SQL_FUNCTION(invidx_query);
SQL_FUNCTION(invidx_query_cast);
SQL_FUNCTION(invidx_query_in);
SQL_FUNCTION(invidx_query_out);
SQL_FUNCTION(invidx_query_recv);
SQL_FUNCTION(invidx_query_send);

#define OBJECT_START "{\"invidx_query\": "
#define BINARY_VERSION 1

static const char *const match_names[] = {
	[MATCH_ALL] = "all", [MATCH_ANY] = "any", [MATCH_PHRASE] = "phrase", [MATCH_EXACT] = "exact"};

static const QueryFields default_fields = {{.match = MATCH_ALL, .operators = true}, -1};

static MatchMode
match_from_name(const char *name, MatchMode last)
{
	for (int i = 0; i <= (int) last; i++)
		if (pg_strcasecmp(name, match_names[i]) == 0)
			return (MatchMode) i;
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid value for \"match\": \"%s\"", name),
					errhint("Valid values are all, any and phrase.")));
}

/* An option that is NULL takes its default. */
Datum
invidx_query(PG_FUNCTION_ARGS)
{
	QueryFields fields = default_fields;
	const text *string;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	string = PG_GETARG_TEXT_PP(0);
	fields.source.text = VARDATA_ANY(string);
	fields.source.length = VARSIZE_ANY_EXHDR(string);
	if (!PG_ARGISNULL(1))
		fields.source.match = match_from_name(text_to_cstring(PG_GETARG_TEXT_PP(1)), MATCH_PHRASE);
	if (!PG_ARGISNULL(2))
		fields.source.operators = PG_GETARG_BOOL(2);
	if (!PG_ARGISNULL(3))
		fields.source.analyzer = analyzer_lookup(text_to_cstring(PG_GETARG_TEXT_PP(3)));
	if (!PG_ARGISNULL(4))
		fields.source.synonyms = PG_GETARG_JSONB_P(4);
	PG_RETURN_POINTER(query_value_make(&fields));
}

static void
require(bool condition, const char *key)
{
	if (!condition)
		ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
						errmsg("invalid input syntax for type %s", "invidxquery"),
						errdetail("Key \"%s\" is unknown or has an invalid value.", key),
						errhint("Make the value with invidx_query().")));
}

static char *
read_string(const JsonbValue *value, const char *key)
{
	require(value->type == jbvString, key);
	return pnstrdup(value->val.string.val, value->val.string.len);
}

static int64
read_count(const JsonbValue *value, const char *key, int64 limit)
{
	int64 count;

	require(value->type == jbvNumeric, key);
	count = DatumGetInt64(DirectFunctionCall1(numeric_int8, NumericGetDatum(value->val.numeric)));
	require(count >= 0 && count <= limit, key);
	return count;
}

static JsonbContainer *
read_array(const JsonbValue *value, const char *key)
{
	require(value->type == jbvBinary && JsonContainerIsArray(value->val.binary.data), key);
	return value->val.binary.data;
}

static void
read_statistics(const JsonbValue *value, const char *key, QueryFields *fields)
{
	JsonbContainer *columns = read_array(value, key);
	Statistics *statistics;

	fields->ncolumns = (int) JsonContainerSize(columns);
	require(fields->ncolumns <= INDEX_MAX_KEYS, key);
	fields->statistics = statistics = palloc(fields->ncolumns * sizeof(Statistics));
	for (int i = 0; i < fields->ncolumns; i++)
	{
		JsonbContainer *column = read_array(getIthJsonbValueFromContainer(columns, i), key);
		int count = (int) JsonContainerSize(column);
		uint64 *numbers = palloc(count * sizeof(uint64));

		require(count >= 2 && (i == 0 || count == 2 + fields->nterms), key);
		for (int j = 0; j < count; j++)
			numbers[j] = read_count(getIthJsonbValueFromContainer(column, j), key, PG_INT64_MAX);
		statistics[i] = (Statistics){numbers[0], numbers[1], numbers + 2};
		fields->nterms = count - 2;
	}
}

static void
read_field(const char *key, JsonbValue *value, QueryFields *fields)
{
	if (strcmp(key, "invidx_query") == 0)
		fields->source.text = read_string(value, key);
	else if (strcmp(key, "match") == 0)
		fields->source.match = match_from_name(read_string(value, key), MATCH_EXACT);
	else if (strcmp(key, "analyzer") == 0)
		fields->source.analyzer = analyzer_lookup(read_string(value, key));
	else if (strcmp(key, "synonyms") == 0)
		fields->source.synonyms = JsonbValueToJsonb(value);
	else if (strcmp(key, "only_term") == 0)
		fields->only_term = (int) read_count(value, key, PG_INT32_MAX);
	else if (strcmp(key, "statistics") == 0)
		read_statistics(value, key, fields);
	else
	{
		require(strcmp(key, "operators") == 0 && value->type == jbvBool, key);
		fields->source.operators = value->val.boolean;
	}
}

static bool
looks_like_object(const char *string)
{
	return strncmp(string, OBJECT_START, strlen(OBJECT_START)) == 0;
}

static QueryValue *
read_query(const char *string)
{
	QueryFields fields = default_fields;

	fields.source.text = string;
	if (looks_like_object(string))
	{
		Jsonb *object = DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(string)));
		JsonbIterator *iterator = JsonbIteratorInit(&object->root);
		JsonbValue key;
		JsonbValue value;

		JsonbIteratorNext(&iterator, &key, true);
		while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY)
		{
			JsonbIteratorNext(&iterator, &value, true);
			read_field(pnstrdup(key.val.string.val, key.val.string.len), &value, &fields);
		}
	}
	fields.source.length = strlen(fields.source.text);
	return query_value_make(&fields);
}

static void
write_statistics(StringInfo out, const QueryFields *fields)
{
	appendStringInfoString(out, ", \"statistics\": [");
	for (int i = 0; i < fields->ncolumns; i++)
	{
		const Statistics *column = &fields->statistics[i];

		appendStringInfo(out, "%s[" UINT64_FORMAT ", " UINT64_FORMAT, i > 0 ? ", " : "",
						 column->documents, column->words);
		for (int term = 0; term < fields->nterms; term++)
			appendStringInfo(out, ", " UINT64_FORMAT, column->df[term]);
		appendStringInfoChar(out, ']');
	}
	appendStringInfoChar(out, ']');
}

static char *
write_query(const QueryValue *value)
{
	QueryFields fields = query_value_fields(value);
	Jsonb *synonyms = unconstify(Jsonb *, fields.source.synonyms);
	char *string = pnstrdup(fields.source.text, fields.source.length);
	StringInfoData out;
	int plain_length;

	initStringInfo(&out);
	appendStringInfoString(&out, OBJECT_START);
	escape_json(&out, string);
	plain_length = out.len;
	if (fields.source.match != MATCH_ALL)
		appendStringInfo(&out, ", \"match\": \"%s\"", match_names[fields.source.match]);
	if (!fields.source.operators)
		appendStringInfoString(&out, ", \"operators\": false");
	if (fields.source.analyzer != NULL)
		appendStringInfo(&out, ", \"analyzer\": \"%s\"", analyzer_name(fields.source.analyzer));
	if (synonyms != NULL)
		appendStringInfo(&out, ", \"synonyms\": %s",
						 JsonbToCString(NULL, &synonyms->root, VARSIZE(synonyms)));
	if (fields.only_term >= 0)
		appendStringInfo(&out, ", \"only_term\": %d", fields.only_term);
	if (fields.ncolumns > 0)
		write_statistics(&out, &fields);
	if (out.len == plain_length && !looks_like_object(string))
		return string;
	appendStringInfoChar(&out, '}');
	return out.data;
}

Datum
invidx_query_in(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(read_query(PG_GETARG_CSTRING(0)));
}

/* An explicit cast undoes the cast to text.  An implicit one takes any text as it was typed. */
Datum
invidx_query_cast(PG_FUNCTION_ARGS)
{
	const text *string = PG_GETARG_TEXT_PP(0);

	if (PG_GETARG_BOOL(2))
		PG_RETURN_POINTER(read_query(text_to_cstring(string)));
	PG_RETURN_POINTER(query_value_from_text(string, NULL));
}

Datum
invidx_query_out(PG_FUNCTION_ARGS)
{
	PG_RETURN_CSTRING(write_query(PG_GETARG_QUERY_VALUE(0)));
}

Datum
invidx_query_recv(PG_FUNCTION_ARGS)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int version = pq_getmsgbyte(message);
	int length;

	if (version != BINARY_VERSION)
		ereport(ERROR, (errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
						errmsg("unsupported invidxquery version number %d", version)));
	PG_RETURN_POINTER(read_query(pq_getmsgtext(message, message->len - message->cursor, &length)));
}

Datum
invidx_query_send(PG_FUNCTION_ARGS)
{
	const char *string = write_query(PG_GETARG_QUERY_VALUE(0));
	StringInfoData message;

	pq_begintypsend(&message);
	pq_sendbyte(&message, BINARY_VERSION);
	pq_sendtext(&message, string, (int) strlen(string));
	PG_RETURN_BYTEA_P(pq_endtypsend(&message));
}
