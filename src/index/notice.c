/*
 * notice.c
 *		Telling whoever creates an index how it bears on what matches.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/index.h"
#include "utils/rel.h"

#include "index/am.h"
#include "index/view.h"

static Node *
key_expression(Relation index, int key)
{
	int nbefore = 0;

	for (int i = 0; i < key; i++)
		nbefore += index->rd_index->indkey.values[i] == InvalidAttrNumber;
	return list_nth(RelationGetIndexExpressions(index), nbefore);
}

static bool
has_same_key(Relation other, Relation index, int key)
{
	AttrNumber column = index->rd_index->indkey.values[key];

	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(other); i++)
	{
		if (other->rd_index->indkey.values[i] == column &&
			(column != InvalidAttrNumber ||
			 equal(key_expression(other, i), key_expression(index, key))))
			return true;
	}
	return false;
}

/* The key's analyzer without this index, and the name of the index that gives it, if any. */
static const Analyzer *
analyzer_so_far(Relation heap, Relation index, int key, const char **giver)
{
	const Analyzer *analyzer = analyzer_lookup("standard");
	ListCell *cell;

	*giver = NULL;
	foreach (cell, RelationGetIndexList(heap))
	{
		Relation other = index_open(lfirst_oid(cell), AccessShareLock);
		const char *name = RelationGetRelationName(other);

		if (other != index && index_is_invidx(other) && other->rd_index->indisvalid &&
			has_same_key(other, index, key) && (*giver == NULL || strcmp(name, *giver) < 0))
		{
			analyzer = index_analyzer(other);
			*giver = pstrdup(name);
		}
		index_close(other, AccessShareLock);
	}
	return analyzer;
}

/* Rebuilds need no notice, and one is enough for all the partitions that a statement indexes. */
static bool
is_news(Relation index)
{
	static TimestampTz last_statement;
	static Oid last_index;
	bool repeated = last_statement == GetCurrentStatementStartTimestamp() &&
					(index->rd_rel->relispartition || last_index == RelationGetRelid(index));

	if (repeated || ReindexIsProcessingIndex(RelationGetRelid(index)) ||
		(index->rd_createSubid == InvalidSubTransactionId && index->rd_index->indisvalid))
		return false;
	last_statement = GetCurrentStatementStartTimestamp();
	last_index = RelationGetRelid(index);
	return true;
}

void
notice_other_analyzer(Relation heap, Relation index)
{
	const char *name = RelationGetRelationName(index);
	const Analyzer *analyzer = index_analyzer(index);

	if (!is_news(index))
		return;
	for (int key = 0; key < IndexRelationGetNumberOfKeyAttributes(index); key++)
	{
		const char *column = NameStr(TupleDescAttr(RelationGetDescr(index), key)->attname);
		const char *giver;
		const Analyzer *before = analyzer_so_far(heap, index, key, &giver);

		if (before == analyzer)
			continue;
		if (giver == NULL || strcmp(name, giver) < 0)
			ereport(NOTICE,
					(errmsg("column \"%s\" is now searched with analyzer \"%s\" instead of \"%s\"",
							column, analyzer_name(analyzer), analyzer_name(before)),
					 errdetail("This changes which rows match.")));
		else
			ereport(NOTICE,
					(errmsg("column \"%s\" keeps analyzer \"%s\", that of index \"%s\"", column,
							analyzer_name(before), giver),
					 errdetail("Index \"%s\" serves only queries that name analyzer \"%s\".", name,
							   analyzer_name(analyzer))));
	}
}
