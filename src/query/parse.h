/*
 * parse.h
 *		What a person typed, to a SearchQuery.
 */
#ifndef INVIDX_PARSE_H
#define INVIDX_PARSE_H

#include "utils/jsonb.h"

#include "query/query.h"

#define QUERY_MAX_BYTES 65536
#define QUERY_MAX_WORDS 4096
#define QUERY_MAX_DEPTH 64
#define SYNONYMS_MAX_BYTES 1048576

/* What a space between words means.  Values are stored on disk. */
typedef enum MatchMode
{
	MATCH_ALL,
	MATCH_ANY,
	MATCH_PHRASE,
	MATCH_EXACT /* the text is from query_spell_terms() */
} MatchMode;

typedef struct TypedQuery
{
	const char *text; /* in the server's encoding; not terminated */
	uint32 length;
	MatchMode match;
	bool operators;
	const Analyzer *analyzer; /* NULL is read as "standard" */
	const Jsonb *synonyms;    /* or NULL */
} TypedQuery;

/* Raises an error if the synonyms are malformed or the query is past a limit; any text is valid. */
extern SearchQuery *query_parse(const TypedQuery *source);

/* Raises the same errors, but parses only if the query is long enough to be in doubt. */
extern void query_check(const TypedQuery *source);

/* The text of a MATCH_EXACT query for words, prefixes and typos; past a limit, for every row. */
#define SPELLED_TERM_OVERHEAD 2
extern char *query_spell_terms(const QueryTerm *terms, int nterms);

#endif
