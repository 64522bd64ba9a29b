/*
 * index_admin.c
 *		invidx_info(), invidx_check() and invidx_merge().
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/xlog.h"
#include "catalog/index.h"
#include "catalog/pg_inherits.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "compat.h"
#include "index/compact.h"
#include "index/inspect.h"
#include "index/view.h"
#include "planner/shards.h"

typedef void (*IndexAction)(Relation heap, Relation index, void *arg);

/* It comes before any lock is taken, so that nobody can hold up a table that is not theirs. */
static void
require_owned_index(Oid oid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(oid));
	Form_pg_class class;

	if (!HeapTupleIsValid(tuple))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("index with OID %u does not exist", oid)));
	class = (Form_pg_class) GETSTRUCT(tuple);
	if (class->relkind != RELKIND_INDEX && class->relkind != RELKIND_PARTITIONED_INDEX)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not an index", NameStr(class->relname)),
						errhint("Pass the name of an invidx index.")));
	if (!has_privs_of_role(GetUserId(), class->relowner))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_INDEX, NameStr(class->relname));
	ReleaseSysCache(tuple);
}

static void
require_readable(Relation index)
{
	const char *name = RelationGetRelationName(index);

	if (!index_is_invidx(index))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not an invidx index", name)));
	if (RELATION_IS_OTHER_TEMP(index))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot access temporary indexes of other sessions")));
	if (table_is_citus(index->rd_index->indrelid))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("the rows of index \"%s\" are in Citus's shards", name),
						errhint("Pass the index of a shard, on its worker.")));
	if (index->rd_rel->relkind == RELKIND_PARTITIONED_INDEX)
		return;
	if (!RelationIsPermanent(index) && RecoveryInProgress())
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot access unlogged index \"%s\" during recovery", name)));
	if (!index->rd_index->indisvalid)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("index \"%s\" is not valid", name), errhint("REINDEX it.")));
}

static void
act_in_own_context(IndexAction action, Relation heap, Relation index, void *arg)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx upkeep", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);

	action(heap, index, arg);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

/* Acts on the index, or on each of its partitions.  Tables are locked before their indexes. */
static void
for_each_leaf(Oid oid, LOCKMODE lock, IndexAction action, void *arg)
{
	Relation heap;
	Relation index;

	check_stack_depth();
	require_owned_index(oid);
	heap = try_table_open(IndexGetRelation(oid, true), lock);
	index = heap != NULL ? try_relation_open(oid, lock) : NULL;
	if (index == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("index with OID %u was dropped concurrently", oid)));
	require_readable(index);

	if (index->rd_rel->relkind == RELKIND_PARTITIONED_INDEX)
	{
		ListCell *cell;

		foreach (cell, find_inheritance_children(oid, NoLock))
			for_each_leaf(lfirst_oid(cell), lock, action, arg);
	}
	else
		act_in_own_context(action, heap, index, arg);

	relation_close(index, lock);
	table_close(heap, lock);
}

static void
summarize(Relation heap, Relation index, void *arg)
{
	index_summarize(index, arg);
}

SQL_FUNCTION(invidx_info);

Datum
invidx_info(PG_FUNCTION_ARGS)
{
	IndexSummary sums = {0};
	bool nulls[8] = {0};
	TupleDesc descriptor;

	if (get_call_result_type(fcinfo, NULL, &descriptor) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	for_each_leaf(PG_GETARG_OID(0), AccessShareLock, summarize, &sums);

	return HeapTupleGetDatum(
		heap_form_tuple(BlessTupleDesc(descriptor),
						(Datum[]){Int64GetDatum(sums.documents), Int64GetDatum(sums.words),
								  Int64GetDatum(sums.size), Int64GetDatum(sums.segments),
								  Int64GetDatum(sums.buffered_rows), Int64GetDatum(sums.dead_rows),
								  Int64GetDatum(sums.free_size), BoolGetDatum(sums.outdated)},
						nulls));
}

/* Index expressions run as the table's owner, as they do in CREATE INDEX. */
static void
check_as_owner(Relation heap, Relation index, void *arg)
{
	Oid user;
	int security;
	int guc_level = NewGUCNestLevel();

	GetUserIdAndSecContext(&user, &security);
	SetUserIdAndSecContext(heap->rd_rel->relowner, security | SECURITY_RESTRICTED_OPERATION);
#if PG_VERSION_NUM >= 170000
	RestrictSearchPath();
#endif
	index_check(heap, index);
	AtEOXact_GUC(false, guc_level);
	SetUserIdAndSecContext(user, security);
}

SQL_FUNCTION(invidx_check);

Datum
invidx_check(PG_FUNCTION_ARGS)
{
	for_each_leaf(PG_GETARG_OID(0), AccessShareLock, check_as_owner, NULL);
	PG_RETURN_VOID();
}

static void
merge(Relation heap, Relation index, void *arg)
{
	index_compact(index, true);
}

SQL_FUNCTION(invidx_merge);

Datum
invidx_merge(PG_FUNCTION_ARGS)
{
	PreventCommandDuringRecovery("invidx_merge()");
	for_each_leaf(PG_GETARG_OID(0), RowExclusiveLock, merge, NULL);
	PG_RETURN_VOID();
}
