/*
 * lookup_words.c
 *		The words and prefixes that a look-up asks for.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "analysis/encoding.h"
#include "compat.h"
#include "planner/lookup.h"

/* Cuts a pattern down to the text that its matches start with; true if they may go on. */
static bool
reduce_like_pattern(char *pattern)
{
	const char *next = pattern;
	bool goes_on;

	while (*next != '\0' && *next != '%' && *next != '_')
	{
		if (*next == '\\' && *++next == '\0')
			break;
		*pattern++ = *next++;
	}
	goes_on = *next != '\0';
	*pattern = '\0';
	return goes_on;
}

/* Returns false if no word can pass the comparison. */
static bool
make_term(QueryTerm *term, LookupKind kind, Datum operand)
{
	char *string = TextDatumGetCString(operand);
	bool is_prefix = kind == LOOKUP_LIKE ? reduce_like_pattern(string) : kind == LOOKUP_PREFIX;

	*term = (QueryTerm){.kind = is_prefix ? TERM_PREFIX : TERM_WORD};
	term->word = word_from_server(string, strlen(string), &term->length);
	return term->word != NULL && term->length <= WORD_MAX_BYTES && (is_prefix || term->length > 0);
}

static bool
term_covers(const QueryTerm *term, const char *word, uint32 length)
{
	return (term->kind == TERM_PREFIX ? length >= term->length : length == term->length) &&
		   memcmp(word, term->word, term->length) == 0;
}

/* A prefix comes before all that it covers. */
static int
compare_terms(const void *a, const void *b)
{
	const QueryTerm *first = a;
	const QueryTerm *second = b;
	int order = word_compare(first->word, first->length, second->word, second->length);

	return order != 0 ? order : (second->kind == TERM_PREFIX) - (first->kind == TERM_PREFIX);
}

WordLookup *
word_lookup_create(Oid schema, LookupKind kind, ArrayType *operands)
{
	WordLookup *lookup = palloc0(sizeof(WordLookup));
	Datum *values = NULL;
	bool *nulls = NULL;
	int noperands = 0;
	int nterms = 0;
	QueryTerm *terms;

	if (operands != NULL)
		deconstruct_array(operands, TEXTOID, -1, false, TYPALIGN_INT, &values, &nulls, &noperands);
	terms = palloc_extended(noperands * sizeof(QueryTerm), MCXT_ALLOC_HUGE);
	for (int i = 0; i < noperands; i++)
		nterms += !nulls[i] && make_term(&terms[nterms], kind, values[i]);
	qsort(terms, nterms, sizeof(QueryTerm), compare_terms);

	lookup->schema = schema;
	lookup->terms = terms;
	for (int i = 0; i < nterms; i++)
	{
		if (i == 0 || !term_covers(&terms[lookup->nterms - 1], terms[i].word, terms[i].length))
			terms[lookup->nterms++] = terms[i];
	}
	return lookup;
}

/* Only the last term that is not after the word can cover it. */
bool
word_lookup_admits(const WordLookup *lookup, const char *word, uint32 length)
{
	const QueryTerm *term = lookup->terms;

	for (int count = lookup->nterms; count > 1; count -= count / 2)
	{
		if (word_compare(term[count / 2].word, term[count / 2].length, word, length) <= 0)
			term += count / 2;
	}
	return lookup->nterms > 0 && term_covers(term, word, length);
}

QueryValue *
word_lookup_query(const WordLookup *lookup, const Analyzer *analyzer)
{
	return query_value_from_terms(analyzer, lookup->terms, lookup->nterms);
}

char *
word_lookup_sql(const WordLookup *lookup, const Analyzer *analyzer, const char *body,
				ParamExternData *parameter)
{
	*parameter = (ParamExternData){.value = PointerGetDatum(word_lookup_query(lookup, analyzer)),
								   .pflags = PARAM_FLAG_CONST,
								   .ptype = GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid,
															CStringGetDatum("invidxquery"),
															ObjectIdGetDatum(lookup->schema))};
	return psprintf("%s OPERATOR(%s.@@@=) $1", body,
					quote_identifier(get_namespace_name(lookup->schema)));
}
