/*
 * agreement.c
 *		The one analyzer that the origins of a text agree on.
 */
#include "postgres.h"

#include "access/relation.h"
#include "utils/rel.h"

#include "planner/agreement.h"
#include "planner/bind.h"
#include "planner/column.h"

typedef struct Poll
{
	const Analyzer *first;
	const Analyzer *other;
	const char *foreign_table;
	List *relations;
} Poll;

static void
vote(Poll *poll, const Analyzer *analyzer)
{
	if (poll->first == NULL)
		poll->first = analyzer;
	else if (poll->first != analyzer)
		poll->other = analyzer;
}

/* Votes for the analyzer of the table's first index on the key, if it has one. */
static bool
poll_indexes(Poll *poll, Relation table, Node *key)
{
	List *indexes = key_indexes(table, key);
	ListCell *cell;

	poll->relations = lappend_oid(poll->relations, RelationGetRelid(table));
	foreach (cell, indexes)
		poll->relations = lappend_oid(poll->relations, ((IndexColumn *) lfirst(cell))->index);
	if (indexes != NIL)
		vote(poll, ((IndexColumn *) linitial(indexes))->analyzer);
	return indexes != NIL;
}

/* A table's own index speaks for all its descendants.  Without one, each speaks for itself. */
static void
poll_origin(Poll *poll, const Origin *origin)
{
	Relation parent = relation_open(origin->table, NoLock);
	Node *key = origin_key(origin, parent);
	ListCell *cell;

	foreach (cell, poll_indexes(poll, parent, key) ? NIL : origin_tables(origin, parent))
	{
		Relation table = relation_open(lfirst_oid(cell), NoLock);

		if (table->rd_rel->relkind == RELKIND_FOREIGN_TABLE)
			poll->foreign_table = pstrdup(RelationGetRelationName(table));
		else if (table == parent || !poll_indexes(poll, table, key_for_child(key, parent, table)))
			vote(poll, analyzer_lookup("standard"));
		relation_close(table, NoLock);
	}
	relation_close(parent, NoLock);
}

Agreement
agree_on_analyzer(const Trace *trace)
{
	Agreement agreement = {.obstacle = trace->unknown};
	Poll poll = {0};
	ListCell *cell;

	if (agreement.obstacle != NULL)
		return agreement;
	foreach (cell, trace->origins)
		poll_origin(&poll, lfirst(cell));
	agreement.relations = poll.relations;
	if (poll.first == NULL)
		poll.first = analyzer_lookup("standard");

	if (poll.other != NULL)
		agreement.obstacle =
			psprintf(_("The text comes from columns whose analyzers are \"%s\" and \"%s\"."),
					 analyzer_name(poll.first), analyzer_name(poll.other));
	else if (poll.foreign_table != NULL)
	{
		agreement.obstacle = psprintf(_("The indexes behind foreign table \"%s\" are not known."),
									  poll.foreign_table);
		agreement.only_foreign = poll.first == analyzer_lookup("standard");
	}
	else
		agreement.analyzer = poll.first;
	return agreement;
}

void
report_unknown_analyzer(const char *obstacle, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("could not determine which analyzer to use"), errdetail_internal("%s", obstacle),
			hint != NULL ? errhint("%s", hint) : 0);
}

const Analyzer *
column_analyzer(Oid relid, AttrNumber attnum)
{
	Trace trace = trace_column(relid, attnum);
	Agreement agreement = agree_on_analyzer(&trace);
	const char *hint = _("Name an analyzer, as in analyzer => 'standard'.");

	if (agreement.analyzer != NULL)
		return agreement.analyzer;
	if (!agreement.only_foreign)
		report_unknown_analyzer(agreement.obstacle, hint);
	ereport(NOTICE, errmsg("using analyzer \"standard\""),
			errdetail_internal("%s", agreement.obstacle), errhint("%s", hint));
	return analyzer_lookup("standard");
}
