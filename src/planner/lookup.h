/*
 * lookup.h
 *		Look-ups: a condition on "word" becomes a condition on the rows that the words come from.
 *
 * The condition itself stays in the plan, so a look-up only has to admit every word that passes it.
 */
#ifndef INVIDX_LOOKUP_H
#define INVIDX_LOOKUP_H

#include "nodes/params.h"
#include "nodes/pathnodes.h"

#include "query/value.h"

/* How a word is compared with each operand.  SQL passes it as a "char". */
typedef enum LookupKind
{
	LOOKUP_EQUAL = '=',
	LOOKUP_LIKE = '~',
	LOOKUP_PREFIX = '^'
} LookupKind;

/* Up to this many whole words are counted by the index.  So many always fit in a query. */
#define MAX_TALLIED_WORDS 32

/* Words and prefixes. */
typedef struct WordLookup WordLookup;

/*
 * From a function's last two arguments: a LookupKind, and a text[] of operands or NULL.  The
 * result is in fn_mcxt.  "previous", unless it is NULL, is either returned or freed.
 */
extern WordLookup *word_lookup_from_call(FunctionCallInfo fcinfo, WordLookup *previous);

/* The first token before "end" whose word is admitted, or else "end". */
extern const Token *word_lookup_find(const WordLookup *lookup, const Token *token,
									 const Token *end);

/* A query that matches every row with an admitted word.  The look-up keeps it. */
extern QueryValue *word_lookup_query(WordLookup *lookup, const Analyzer *analyzer);

/* The same as a condition on "body", SQL of a type that the tokenizer takes.  It needs a $1. */
extern char *word_lookup_sql(WordLookup *lookup, const Analyzer *analyzer, const char *body,
							 ParamExternData *parameter);

/* If it is of a few whole words, SQL for the tally of that query in "body"; or else NULL. */
extern char *word_lookup_tally_sql(const WordLookup *lookup, const char *body);

/* Whether the expression is the first column of a relation, and if so, of which. */
extern bool is_word_column(Node *node, Index *rel);

/* The relation's call of invidx_words, if it is one, on the table's text with a fixed analyzer. */
extern FuncExpr *words_of_table(PlannerInfo *root, Index rel, Index table);

extern void lookup_install_hooks(void);

#endif
