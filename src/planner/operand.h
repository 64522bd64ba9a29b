/*
 * operand.h
 *		What an index can do for a query: the matches that it can find and the scores it can give.
 */
#ifndef INVIDX_OPERAND_H
#define INVIDX_OPERAND_H

#include "nodes/pathnodes.h"

#include "query/search.h"

/* A call of _invidx_match, _invidx_score or _invidx_tally on columns of the index. */
typedef struct Operand
{
	Node *call;
	List *arguments;
	QueryTarget target;  /* with no query yet */
	AttrNumber nullable; /* a score's column, if it may be NULL in a match; otherwise 0 */
} Operand;

typedef struct IndexUse
{
	IndexOptInfo *index;
	List *conditions;        /* Operands */
	List *condition_clauses; /* their RestrictInfos */
	List *filters;           /* the other RestrictInfos */
	List *scores;            /* distinct Operands; a tally counts as one, and stands alone */
} IndexUse;

extern bool is_match_function(Oid function);
extern bool is_match_call(Node *node);
extern bool is_score_call(Node *node); /* or that of a tally */
extern bool is_tally(const Operand *score);
extern bool gives_tally(const IndexUse *use);

/* The relation's invidx indexes.  Unless "all", only those that hold every row it must give. */
extern List *invidx_indexes(RelOptInfo *rel, bool all);

/* Whether the index holds the text, with the analyzer that the query is expected to name. */
extern bool index_serves(IndexOptInfo *index, Node *body, Node *query, QueryTarget *target);

/* Whether the expression has one value for all rows of the relation, until the next rescan. */
extern bool is_scan_constant(PlannerInfo *root, Node *expression, RelOptInfo *rel);

/* Sorts the clauses into conditions and filters, and finds the scores in filters and outputs. */
extern IndexUse *index_use(PlannerInfo *root, IndexOptInfo *index, List *clauses, List *outputs);

/* The score that the node is, or NULL. */
extern Operand *find_score(const IndexUse *use, Node *node);

#endif
