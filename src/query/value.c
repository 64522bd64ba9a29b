/*
 * value.c
 *		The invidxquery type, as it is stored.
 *
 *	value		:=	header synonyms? statistics* analyzer? text
 *	synonyms	:=	jsonb
 *	statistics	:=	documents:uint64 words:uint64 df:uint64[nterms]		not aligned
 *	analyzer	:=	its canonical name, then a zero byte
 */
#include "postgres.h"

#include "compat.h"
#include "lib/stringinfo.h"

#include "query/value.h"

struct QueryValue
{
	int32 vl_len_;
	uint8 match;
	bool operators;
	bool has_synonyms;
	bool has_analyzer;
	int32 only_term;
	int32 ncolumns;
	int32 nterms;
	char data[FLEXIBLE_ARRAY_MEMBER];
};

static const char *
statistics_of(const QueryValue *value)
{
	return value->data + (value->has_synonyms ? VARSIZE(value->data) : 0);
}

static const char *
analyzer_name_of(const QueryValue *value)
{
	return statistics_of(value) + sizeof(uint64) * value->ncolumns * (2 + value->nterms);
}

static TypedQuery
source_of(const QueryValue *value)
{
	const char *name = analyzer_name_of(value);
	const char *string = value->has_analyzer ? name + strlen(name) + 1 : name;

	return (TypedQuery){.text = string,
						.length = (const char *) value + VARSIZE(value) - string,
						.match = (MatchMode) value->match,
						.operators = value->operators,
						.analyzer = query_value_analyzer(value),
						.synonyms = value->has_synonyms ? (const Jsonb *) value->data : NULL};
}

static QueryValue *
pack(const QueryFields *fields)
{
	const TypedQuery *source = &fields->source;
	QueryValue header = {.match = source->match,
						 .operators = source->operators,
						 .has_synonyms = source->synonyms != NULL,
						 .has_analyzer = source->analyzer != NULL,
						 .only_term = fields->only_term,
						 .ncolumns = fields->ncolumns,
						 .nterms = fields->nterms};
	StringInfoData bytes;

	initStringInfo(&bytes);
	appendBinaryStringInfo(&bytes, (const char *) &header, offsetof(QueryValue, data));
	if (source->synonyms != NULL)
		appendBinaryStringInfo(&bytes, (const char *) source->synonyms, VARSIZE(source->synonyms));
	for (int i = 0; i < fields->ncolumns; i++)
	{
		const Statistics *column = &fields->statistics[i];

		appendBinaryStringInfo(&bytes, (const char *) &column->documents, sizeof(uint64));
		appendBinaryStringInfo(&bytes, (const char *) &column->words, sizeof(uint64));
		appendBinaryStringInfo(&bytes, (const char *) column->df,
							   (int) (fields->nterms * sizeof(uint64)));
	}
	if (source->analyzer != NULL)
		appendBinaryStringInfo(&bytes, analyzer_name(source->analyzer),
							   (int) strlen(analyzer_name(source->analyzer)) + 1);
	appendBinaryStringInfo(&bytes, source->text, (int) source->length);
	SET_VARSIZE(bytes.data, bytes.len);
	return (QueryValue *) bytes.data;
}

/* A stored value can fail this too, if a new ICU or stemmer has since changed its words. */
static void
check_extras(const SearchQuery *query, int only_term, int ncolumns, int nterms)
{
	if (only_term >= query->nterms || (ncolumns > 0 && nterms != query->nterms))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("statistics of a search query do not fit its words"),
						errhint("Make the query again from its text.")));
}

QueryValue *
query_value_make(const QueryFields *fields)
{
	QueryFields checked = *fields;

	if (fields->only_term < 0 && fields->ncolumns == 0)
		query_check(&fields->source);
	else
	{
		const SearchQuery *query = query_parse(&fields->source);

		check_extras(query, fields->only_term, fields->ncolumns, fields->nterms);
		checked.source.analyzer = query->analyzer;
	}
	return pack(&checked);
}

QueryFields
query_value_fields(const QueryValue *value)
{
	QueryFields fields = {source_of(value), value->only_term, .nterms = value->nterms};

	fields.statistics = query_value_statistics(value, &fields.ncolumns);
	return fields;
}

QueryValue *
query_value_from_text(const text *source, const Analyzer *analyzer)
{
	QueryFields fields = {
		{VARDATA_ANY(source), VARSIZE_ANY_EXHDR(source), MATCH_ALL, true, analyzer}, -1};

	return query_value_make(&fields);
}

QueryValue *
query_value_from_terms(const Analyzer *analyzer, const QueryTerm *terms, int nterms)
{
	const char *list = query_spell_terms(terms, nterms);
	QueryFields fields = {{list, strlen(list), MATCH_EXACT, true, analyzer}, -1};

	return pack(&fields);
}

const Analyzer *
query_value_analyzer(const QueryValue *value)
{
	return value->has_analyzer ? analyzer_lookup(analyzer_name_of(value)) : NULL;
}

QueryValue *
query_value_bind(QueryValue *value, const Analyzer *analyzer)
{
	QueryFields fields;

	if (value->has_analyzer)
		return value;
	fields = query_value_fields(value);
	fields.source.analyzer = analyzer;
	return query_value_make(&fields);
}

SearchQuery *
query_value_parse(const QueryValue *value)
{
	TypedQuery source = source_of(value);
	SearchQuery *query = query_parse(&source);

	check_extras(query, value->only_term, value->ncolumns, value->nterms);
	if (value->only_term >= 0)
		*query->root = (QueryNode){.op = QUERY_TERM, .term = value->only_term};
	return query;
}

QueryValue *
query_value_only_term(const QueryValue *value, int term)
{
	QueryFields fields = query_value_fields(value);

	fields.only_term = term;
	if (fields.source.analyzer == NULL)
		fields.source.analyzer = analyzer_lookup("standard");
	return pack(&fields);
}

QueryValue *
query_value_with_statistics(const QueryValue *value, int ncolumns, const Statistics *statistics)
{
	QueryFields fields = query_value_fields(value);
	const SearchQuery *query = query_parse(&fields.source);

	fields.source.analyzer = query->analyzer;
	fields.ncolumns = ncolumns;
	fields.nterms = query->nterms;
	fields.statistics = statistics;
	return pack(&fields);
}

Statistics *
query_value_statistics(const QueryValue *value, int *ncolumns)
{
	Size count = 2 + value->nterms;
	Statistics *statistics;

	*ncolumns = value->ncolumns;
	if (value->ncolumns == 0)
		return NULL;
	statistics = palloc(value->ncolumns * sizeof(Statistics));
	for (int i = 0; i < value->ncolumns; i++)
	{
		uint64 *numbers = palloc(count * sizeof(uint64));

		memcpy(numbers, statistics_of(value) + i * count * sizeof(uint64), count * sizeof(uint64));
		statistics[i] = (Statistics){numbers[0], numbers[1], numbers + 2};
	}
	return statistics;
}
