/*
 * row.h
 *		A query against one value, with no index.  No value makes it fail.
 */
#ifndef INVIDX_ROW_H
#define INVIDX_ROW_H

#include "query/query.h"

/* Reusable, and freed with the memory context that was current at its creation. */
typedef struct RowMatcher RowMatcher;

extern RowMatcher *row_matcher_create(const SearchQuery *query);

/* Analyzes a text, varchar, text[] or jsonb value.  The calls below then speak of it. */
extern void row_matcher_read(RowMatcher *matcher, Datum value, Oid type);

extern uint32 row_matcher_length(const RowMatcher *matcher);
extern const uint64 *row_matcher_counts(const RowMatcher *matcher);              /* by term */
extern const uint32 *row_matcher_positions(const RowMatcher *matcher, int term); /* increasing */

/* Whether a document with these counts, by term, satisfies the node. */
extern bool query_node_holds(const QueryNode *node, const uint64 *counts);

/* Whether a word is one that a word, prefix or typo term stands for. */
extern bool term_accepts_word(const QueryTerm *term, const char *word, uint32 length);

#endif
