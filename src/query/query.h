/*
 * query.h
 *		A parsed query: a Boolean tree whose leaves are terms.
 */
#ifndef INVIDX_QUERY_H
#define INVIDX_QUERY_H

#include "analysis/analyzer.h"

typedef enum TermKind
{
	TERM_WORD,   /* that word, which may be a hidden one */
	TERM_PREFIX, /* every word that starts so, hidden ones too */
	TERM_TYPO,   /* every word within max_edits, hidden ones excepted */
	TERM_PHRASE, /* all its parts, each at its offset from the first */
	TERM_EITHER  /* any of its parts, counted as one word */
} TermKind;

typedef struct TermPart
{
	int term;      /* a lower index in SearchQuery.terms */
	uint32 offset; /* in a phrase: 0 for the first part, then increasing */
} TermPart;

/* A term occurs at a set of positions in a text; a phrase, where its first part does. */
typedef struct QueryTerm
{
	TermKind kind;
	int scored; /* how often it counts in a score; 0 unless it is a leaf outside NOT */

	const char *word; /* word, prefix, typo */
	uint32 length;
	int max_edits; /* typo: 1 or 2, in characters; swapping neighbours is one edit */

	int nparts; /* phrase, either: at least two */
	TermPart *parts;
} QueryTerm;

typedef enum QueryOperator
{
	QUERY_TERM,
	QUERY_AND, /* at least one child */
	QUERY_OR,  /* with no children, it matches nothing */
	QUERY_NOT  /* one child */
} QueryOperator;

typedef struct QueryNode
{
	QueryOperator op;
	int term; /* index in SearchQuery.terms */
	int nchildren;
	struct QueryNode **children;
} QueryNode;

/* The same text and options always give the same terms in the same order. */
typedef struct SearchQuery
{
	const Analyzer *analyzer;
	int nterms;
	QueryTerm *terms; /* distinct */
	QueryNode *root;
} SearchQuery;

#endif
