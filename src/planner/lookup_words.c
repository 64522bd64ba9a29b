/*
 * lookup_words.c
 *		The words and prefixes that a look-up asks for.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "analysis/encoding.h"
#include "compat.h"
#include "planner/lookup.h"

struct WordLookup
{
	MemoryContext context;
	Oid schema; /* the extension's */
	LookupKind kind;
	ArrayType *operands;

	int nterms;
	QueryTerm *terms; /* in byte order; none covers another */

	/* By first byte, the length_bit() of each word that may be admitted.  Few others pass. */
	uint32 lengths[256];

	QueryValue *query; /* or NULL */
	const Analyzer *query_analyzer;
};

static inline uint32
length_bit(uint32 length)
{
	return (uint32) 1 << Min(length, 31);
}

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
	return term->word != NULL && term->length <= WORD_MAX_BYTES &&
		   (is_prefix || (term->length > 0 && !word_is_hidden(term->word, term->length)));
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

static void
admit_term(WordLookup *lookup, QueryTerm term)
{
	uint32 lengths = length_bit(term.length);

	lookup->terms[lookup->nterms++] = term;
	if (term.length == 0)
		memset(lookup->lengths, 0xFF, sizeof(lookup->lengths));
	else
		lookup->lengths[(uint8) term.word[0]] |= term.kind == TERM_PREFIX ? -lengths : lengths;
}

static void
make_terms(WordLookup *lookup)
{
	Datum *values;
	bool *nulls;
	int noperands;
	int nterms = 0;
	QueryTerm *terms;

	deconstruct_array(lookup->operands, TEXTOID, -1, false, TYPALIGN_INT, &values, &nulls,
					  &noperands);
	terms = lookup->terms = palloc_extended(noperands * sizeof(QueryTerm), MCXT_ALLOC_HUGE);
	for (int i = 0; i < noperands; i++)
		nterms += !nulls[i] && make_term(&terms[nterms], lookup->kind, values[i]);
	qsort(terms, nterms, sizeof(QueryTerm), compare_terms);
	for (int i = 0; i < nterms; i++)
	{
		if (i == 0 || !term_covers(&terms[lookup->nterms - 1], terms[i].word, terms[i].length))
			admit_term(lookup, terms[i]);
	}
}

WordLookup *
word_lookup_from_call(FunctionCallInfo fcinfo, WordLookup *previous)
{
	LookupKind kind = PG_GETARG_CHAR(PG_NARGS() - 2);
	ArrayType *operands = PG_ARGISNULL(PG_NARGS() - 1) ? construct_empty_array(TEXTOID)
													   : PG_GETARG_ARRAYTYPE_P(PG_NARGS() - 1);
	size_t size = VARSIZE(operands);
	MemoryContext caller;
	WordLookup *lookup;

	if (previous != NULL)
	{
		if (previous->kind == kind && VARSIZE(previous->operands) == size &&
			memcmp(previous->operands, operands, size) == 0)
			return previous;
		MemoryContextDelete(previous->context);
	}
	caller = MemoryContextSwitchTo(
		AllocSetContextCreate(fcinfo->flinfo->fn_mcxt, "invidx look-up", ALLOCSET_DEFAULT_SIZES));
	lookup = palloc0(sizeof(WordLookup));
	lookup->context = CurrentMemoryContext;
	lookup->schema = get_func_namespace(fcinfo->flinfo->fn_oid);
	lookup->kind = kind;
	lookup->operands = memcpy(palloc(size), operands, size);
	make_terms(lookup);
	MemoryContextSwitchTo(caller);
	return lookup;
}

/* Only the last term that is not after the word can cover it. */
static bool
admits(const WordLookup *lookup, const char *word, uint32 length)
{
	const QueryTerm *term = lookup->terms;

	for (int count = lookup->nterms; count > 1; count -= count / 2)
	{
		if (word_compare(term[count / 2].word, term[count / 2].length, word, length) <= 0)
			term += count / 2;
	}
	return term_covers(term, word, length);
}

const Token *
word_lookup_find(const WordLookup *lookup, const Token *token, const Token *end)
{
	for (; token < end; token++)
	{
		if (unlikely(lookup->lengths[(uint8) token->word[0]] & length_bit(token->length)) &&
			admits(lookup, token->word, token->length))
			break;
	}
	return token;
}

QueryValue *
word_lookup_query(WordLookup *lookup, const Analyzer *analyzer)
{
	if (lookup->query_analyzer != analyzer)
	{
		MemoryContext caller = MemoryContextSwitchTo(lookup->context);

		lookup->query = query_value_from_terms(analyzer, lookup->terms, lookup->nterms);
		lookup->query_analyzer = analyzer;
		MemoryContextSwitchTo(caller);
	}
	return lookup->query;
}

char *
word_lookup_sql(WordLookup *lookup, const Analyzer *analyzer, const char *body,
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

char *
word_lookup_tally_sql(const WordLookup *lookup, const char *body)
{
	if (lookup->kind != LOOKUP_EQUAL || lookup->nterms > MAX_TALLIED_WORDS)
		return NULL;
	return psprintf("%s._invidx_tally(%s, $1)",
					quote_identifier(get_namespace_name(lookup->schema)), body);
}
