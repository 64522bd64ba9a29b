/*
 * select.c
 *		Running a SELECT as the caller would: same user, same snapshot.
 *
 * The executor supplies privileges, row security, views and foreign tables.  It is called without
 * SPI, so that rows are not copied and a look-up does not pay for a cached plan that it uses once.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "optimizer/clauses.h"
#include "storage/bufmgr.h"
#include "tcop/tcopprot.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "compat.h"
#include "postings/select.h"

typedef struct Receiver
{
	DestReceiver base;
	const Select *select;
	SlotVisitor visit;
	void *arg;
} Receiver;

Select *
select_plan(const char *sql, const ParamExternData *parameter)
{
	Select *select = palloc0(sizeof(Select));
	int nparameters = parameter != NULL ? 1 : 0;
	Query *query;

	select->sql = sql;
	/* No parameters are a NULL list: Citus crashes on an empty one. */
	if (parameter != NULL)
	{
		select->parameters = makeParamList(1);
		select->parameters->params[0] = *parameter;
	}
	query =
		linitial_node(Query, pg_analyze_and_rewrite_fixedparams(
								 linitial_node(RawStmt, pg_parse_query(sql)), sql,
								 parameter != NULL ? &parameter->ptype : NULL, nparameters, NULL));
	select->allows_workers = max_parallel_hazard(query) != PROPARALLEL_UNSAFE;
	select->plan = pg_plan_query(query, sql, 0, select->parameters);
	return select;
}

static double
table_pages(Oid relid)
{
	Relation table = relation_open(relid, AccessShareLock);
	double pages = RelationGetNumberOfBlocks(table);

	if (OidIsValid(table->rd_rel->reltoastrelid))
		pages += table_pages(table->rd_rel->reltoastrelid);
	relation_close(table, AccessShareLock);
	return pages;
}

double
select_pages(const Select *select)
{
	double pages = 0;
	ListCell *cell;

	foreach (cell, select->plan->rtable)
	{
		RangeTblEntry *entry = lfirst(cell);

		if (entry->rtekind == RTE_RELATION && RELKIND_HAS_TABLE_AM(entry->relkind))
			pages += table_pages(entry->relid);
	}
	return pages;
}

static bool
receive(TupleTableSlot *row, DestReceiver *base)
{
	Receiver *receiver = (Receiver *) base;

	slot_getallattrs(row);
	receiver->visit(receiver->arg, row);
	return !receiver->select->has_enough;
}

void
select_run(const Select *select, SlotVisitor visit, void *arg)
{
	Receiver receiver = {.base = *None_Receiver, .select = select, .visit = visit, .arg = arg};
	QueryDesc *query;

	receiver.base.receiveSlot = receive;
	query = CreateQueryDesc(select->plan, select->sql, GetActiveSnapshot(), InvalidSnapshot,
							&receiver.base, select->parameters, NULL, 0);
	ExecutorStart(query, 0);
	executor_run_to_end(query);
	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
}
