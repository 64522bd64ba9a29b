/*
 * origin.h
 *		The table columns that a piece of text in a query comes from.
 */
#ifndef INVIDX_ORIGIN_H
#define INVIDX_ORIGIN_H

#include "nodes/pathnodes.h"
#include "utils/relcache.h"

/* A column, or an indexed expression.  An array of these travels in plans as an oid[]. */
typedef struct Origin
{
	Oid table;
	uint32 inherits; /* whether the table's descendants are read too */
	Oid index;       /* one that holds the expression; InvalidOid for a column */
	uint32 column;   /* the attribute number, or else the index's column */
	uint32 element;  /* its place in ARRAY[title, body], from 0 */
} Origin;

typedef struct Trace
{
	List *origins;       /* distinct */
	int nelements;       /* of ARRAY[title, body]; otherwise 1 */
	bool blended;        /* one value may hold the text of several origins */
	const char *unknown; /* a sentence on why some origin cannot be known, or NULL */
} Trace;

/* "root" is NULL where the expression belongs to no query, as in a constraint. */
extern Trace trace_expression(PlannerInfo *root, Node *expression);
extern Trace trace_column(Oid relid, AttrNumber attnum);

/* Whether an expression, planned or not, may give a column's text. */
extern bool expression_reads_column(Node *expression);

/* The origin's key; raises an error if the table has no such thing. */
extern Node *origin_key(const Origin *origin, Relation table);

/* The tables that hold the origin's rows, locked. */
extern List *origin_tables(const Origin *origin, Relation table);

#endif
