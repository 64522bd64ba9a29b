/*
 * lookup.h
 *		Look-ups: a condition on "word" becomes a condition on the rows that the words come from.
 *
 * The condition itself stays in the plan, so a look-up only has to admit every word that passes it.
 */
#ifndef INVIDX_LOOKUP_H
#define INVIDX_LOOKUP_H

#include "nodes/params.h"
#include "utils/array.h"

#include "query/value.h"

/* How a word is compared with each operand.  SQL passes it as a "char". */
typedef enum LookupKind
{
	LOOKUP_EQUAL = '=',
	LOOKUP_LIKE = '~',
	LOOKUP_PREFIX = '^'
} LookupKind;

typedef struct WordLookup
{
	Oid schema; /* the extension's */
	int nterms;
	QueryTerm *terms; /* words and prefixes, in byte order; none covers another */
} WordLookup;

/* "operands" is a text[], or NULL for SQL's. */
extern WordLookup *word_lookup_create(Oid schema, LookupKind kind, ArrayType *operands);
extern bool word_lookup_admits(const WordLookup *lookup, const char *word, uint32 length);

/* A query that matches every row with an admitted word. */
extern QueryValue *word_lookup_query(const WordLookup *lookup, const Analyzer *analyzer);

/* The same as a condition on "body", SQL of a type that the tokenizer takes.  It needs a $1. */
extern char *word_lookup_sql(const WordLookup *lookup, const Analyzer *analyzer, const char *body,
							 ParamExternData *parameter);

extern void lookup_install_hooks(void);

#endif
