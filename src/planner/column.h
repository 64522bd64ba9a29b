/*
 * column.h
 *		A table's column, or an indexed expression, and the invidx indexes that hold it.
 */
#ifndef INVIDX_COLUMN_H
#define INVIDX_COLUMN_H

#include "nodes/primnodes.h"
#include "utils/relcache.h"

#include "analysis/analyzer.h"

/* A column of an index, from 0. */
typedef struct IndexColumn
{
	Oid index;
	int column;
	bool is_partial;
	const Analyzer *analyzer;
} IndexColumn;

/* The expression without the casts and collations that leave its text as it is. */
extern Node *strip_relabeling(Node *expression);

/* A key is a Var or an expression with varno 1, as an index's definition holds them. */
extern Node *column_key(Relation table, AttrNumber attnum);
extern Node *index_key(Relation index, int column);
extern char *describe_key(Relation table, Node *key);

/* The key as SQL, cast to the very type that one of our operators takes. */
extern char *key_as_operand(Relation table, Node *key);

/* The key of "parent" in the terms of one of its descendants. */
extern Node *key_for_child(Node *key, Relation parent, Relation child);

/* The IndexColumns that hold the key in the table's valid invidx indexes, by index name. */
extern List *key_indexes(Relation table, Node *key);

/* InvalidOid in a database without the extension. */
extern Oid invidx_access_method(void);

#endif
