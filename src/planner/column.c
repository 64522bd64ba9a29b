/*
 * column.c
 *		A table's column, or an indexed expression, and the invidx indexes that hold it.
 */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"
#include "utils/syscache.h"

#include "compat.h"
#include "index/view.h"
#include "planner/column.h"

Node *
strip_relabeling(Node *expression)
{
	for (;;)
	{
		if (IsA(expression, RelabelType))
			expression = (Node *) ((RelabelType *) expression)->arg;
		else if (IsA(expression, CollateExpr))
			expression = (Node *) ((CollateExpr *) expression)->arg;
		else if (IsA(expression, ArrayCoerceExpr) &&
				 IsA(strip_relabeling((Node *) ((ArrayCoerceExpr *) expression)->elemexpr),
					 CaseTestExpr))
			expression = (Node *) ((ArrayCoerceExpr *) expression)->arg;
		else
			return expression;
	}
}

Node *
column_key(Relation table, AttrNumber attnum)
{
	Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), attnum - 1);

	return (Node *) makeVar(1, attnum, column->atttypid, column->atttypmod, column->attcollation,
							0);
}

Node *
index_key(Relation index, int column)
{
	const int16 *attnums = index->rd_index->indkey.values;
	Var *key;
	int earlier = 0;

	if (attnums[column] == 0)
	{
		for (int i = 0; i < column; i++)
			earlier += attnums[i] == 0;
		return strip_relabeling(list_nth(RelationGetIndexExpressions(index), earlier));
	}
	key = makeVar(1, attnums[column], InvalidOid, -1, InvalidOid, 0);
	get_atttypetypmodcoll(index->rd_index->indrelid, key->varattno, &key->vartype, &key->vartypmod,
						  &key->varcollid);
	return (Node *) key;
}

char *
describe_key(Relation table, Node *key)
{
	return deparse_expression(
		key, deparse_context_for(RelationGetRelationName(table), RelationGetRelid(table)), false,
		false);
}

char *
key_as_operand(Relation table, Node *key)
{
	Oid type = getBaseType(exprType(key));

	if (type != JSONBOID)
		type = type_is_array(type) ? TEXTARRAYOID : TEXTOID;
	return psprintf("(%s)::%s", describe_key(table, key), format_type_be_qualified(type));
}

typedef struct Lineage
{
	Relation parent;
	Relation child;
} Lineage;

static Node *
renumber_columns(Node *node, Lineage *lineage)
{
	if (node == NULL)
		return NULL;
	if (IsA(node, Var) && ((Var *) node)->varattno > 0)
	{
		Form_pg_attribute column =
			TupleDescAttr(RelationGetDescr(lineage->parent), ((Var *) node)->varattno - 1);

		return column_key(lineage->child,
						  get_attnum(RelationGetRelid(lineage->child), NameStr(column->attname)));
	}
	return expression_tree_mutator(node, renumber_columns, lineage);
}

Node *
key_for_child(Node *key, Relation parent, Relation child)
{
	Lineage lineage = {parent, child};

	return renumber_columns(key, &lineage);
}

static bool
index_holds_key(Relation index, int column, Node *key)
{
	AttrNumber attnum = index->rd_index->indkey.values[column];

	if (attnum != 0 && IsA(key, Var))
		return attnum == ((Var *) key)->varattno;
	return attnum == 0 && equal(key, index_key(index, column));
}

static int
compare_index_names(const ListCell *a, const ListCell *b)
{
	return strcmp(get_rel_name(((IndexColumn *) lfirst(a))->index),
				  get_rel_name(((IndexColumn *) lfirst(b))->index));
}

Oid
invidx_access_method(void)
{
	return get_index_am_oid("invidx", true);
}

List *
key_indexes(Relation table, Node *key)
{
	Oid access_method = invidx_access_method();
	List *found = NIL;
	ListCell *cell;

	foreach (cell, RelationGetIndexList(table))
	{
		Relation index;

		/* Other indexes are not worth a lock. */
		if (GetSysCacheOid1(RELOID, Anum_pg_class_relam, ObjectIdGetDatum(lfirst_oid(cell))) !=
			access_method)
			continue;
		index = index_open(lfirst_oid(cell), AccessShareLock);
		for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
		{
			IndexColumn *column;

			if (!index->rd_index->indisvalid || !index_holds_key(index, i, key))
				continue;
			column = palloc(sizeof(IndexColumn));
			column->index = RelationGetRelid(index);
			column->column = i;
			column->is_partial = RelationGetIndexPredicate(index) != NIL;
			column->analyzer = index_analyzer(index);
			found = lappend(found, column);
			break;
		}
		index_close(index, NoLock);
	}
	list_sort(found, compare_index_names);
	return found;
}
