/*
 * statistics.c
 *		A column's statistics for a query, as the current user may know them.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/pg_am.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/syscache.h"

#include "index/view.h"
#include "planner/bind.h"
#include "planner/column.h"
#include "planner/privacy.h"
#include "planner/shards.h"
#include "planner/statistics.h"

#define OIDS_PER_ORIGIN ((int) (sizeof(Origin) / sizeof(Oid)))

static const Origin *
source_origins(const ArrayType *source, int *norigins)
{
	int noids = ArrayGetNItems(ARR_NDIM(source), ARR_DIMS(source));

	if (ARR_HASNULL(source) || noids % OIDS_PER_ORIGIN != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid source of statistics"));
	*norigins = noids / OIDS_PER_ORIGIN;
	return (const Origin *) ARR_DATA_PTR(source);
}

ArrayType *
source_from_trace(const Trace *trace)
{
	Datum *oids = palloc(list_length(trace->origins) * OIDS_PER_ORIGIN * sizeof(Datum));
	Bitmapset *elements = NULL;
	int noids = 0;
	ListCell *cell;

	foreach (cell, trace->origins)
	{
		Oid fields[OIDS_PER_ORIGIN];

		memcpy(fields, lfirst(cell), sizeof(Origin));
		for (int i = 0; i < OIDS_PER_ORIGIN; i++)
			oids[noids++] = ObjectIdGetDatum(fields[i]);
		elements = bms_add_member(elements, (int) ((Origin *) lfirst(cell))->element);
	}
	if (trace->unknown != NULL || trace->blended || bms_num_members(elements) != trace->nelements)
		noids = 0;
	return construct_array(oids, noids, OIDOID, sizeof(Oid), true, TYPALIGN_INT);
}

int
source_columns(const ArrayType *source)
{
	int norigins;
	const Origin *origins = source_origins(source, &norigins);
	int ncolumns = 0;

	for (int i = 0; i < norigins; i++)
	{
		if (origins[i].element >= norigins)
			return 0;
		ncolumns = Max(ncolumns, (int) origins[i].element + 1);
	}
	return ncolumns;
}

bool
source_has_table(const ArrayType *source, bool (*test)(Oid relid))
{
	int norigins;
	const Origin *origins = source_origins(source, &norigins);
	bool found = false;

	for (int i = 0; i < norigins && !found; i++)
	{
		Relation table = table_open(origins[i].table, NoLock);
		ListCell *cell;

		foreach (cell, origin_tables(&origins[i], table))
			found |= test(lfirst_oid(cell));
		table_close(table, NoLock);
	}
	return found;
}

static bool
has_full_index(Relation table, Node *key, const Analyzer *analyzer)
{
	bool found = false;
	ListCell *cell;

	foreach (cell, key_indexes(table, key))
	{
		IndexColumn *column = lfirst(cell);
		Relation index = index_open(column->index, NoLock);

		found |= column->analyzer == analyzer && !column->is_partial && index_is_current(index);
		index_close(index, NoLock);
	}
	return found;
}

bool
column_is_fully_indexed(Oid relid, AttrNumber attnum, const Analyzer *analyzer)
{
	Relation named = table_open(relid, NoLock);
	Origin origin = {relid, named->rd_rel->relhassubclass, InvalidOid, attnum};
	Node *key = origin_key(&origin, named);
	bool indexed = true;
	ListCell *cell;

	foreach (cell, origin_tables(&origin, named))
	{
		Relation table = table_open(lfirst_oid(cell), NoLock);

		indexed = indexed && has_full_index(table, key_for_child(key, named, table), analyzer);
		table_close(table, NoLock);
	}
	table_close(named, NoLock);
	return indexed;
}

void
report_no_statistics(void)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("there is no invidx index to give statistics for this text"),
			errdetail("The text is not that of one column of a local table, and the query carries "
					  "no statistics."),
			errhint("Pass a column, or an expression, that has an invidx index."));
}

static void
report_no_index(Relation table, Node *key, const Analyzer *analyzer, bool is_stale)
{
	const char *hint = _("Create one with CREATE INDEX ... USING invidx.");

	if (is_stale)
		hint = _("The index no longer matches its analyzer. REINDEX it.");
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("there is no invidx index to give statistics for %s of \"%s\"",
				   describe_key(table, key), RelationGetRelationName(table)),
			errdetail("The query's analyzer is \"%s\".", analyzer_name(analyzer)),
			errhint("%s", hint));
}

/* False if the index is not current. */
static bool
add_index_statistics(const IndexColumn *column, const StatisticsRequest *request, Statistics *sums)
{
	QueryTarget target = {request->query, 1, {column->column}};
	MemoryContext scratch;
	MemoryContext outer;
	Relation index;
	IndexView *view;

	if (column->index == request->open_index)
	{
		searcher_add_statistics(request->searcher, &target, sums);
		return true;
	}
	scratch =
		AllocSetContextCreate(CurrentMemoryContext, "invidx statistics", ALLOCSET_DEFAULT_SIZES);
	outer = MemoryContextSwitchTo(scratch);
	index = index_open(column->index, NoLock);
	view = index_view_open(index);
	if (view != NULL)
		searcher_add_statistics(searcher_create(view->segments), &target, sums);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(scratch);
	index_close(index, NoLock);
	return view != NULL;
}

/* Which rows a partial index holds says something about the columns of its predicate. */
static bool
may_use_partial_index(Relation table, Relation named, Oid indexid)
{
	Relation index = index_open(indexid, NoLock);
	Node *predicate = (Node *) RelationGetIndexPredicate(index);

	index_close(index, NoLock);
	return may_select(RelationGetRelid(named), table == named ? predicate : NULL, 1);
}

/* Uses the first index with the query's analyzer; a partial one only for want of another. */
static void
add_table_statistics(Relation table, Relation named, Node *key, const StatisticsRequest *request,
					 Statistics *sums)
{
	List *indexes = key_indexes(table, key);
	bool is_stale = false;
	ListCell *cell;

	for (int partial = 0; partial <= 1; partial++)
		foreach (cell, indexes)
		{
			IndexColumn *column = lfirst(cell);

			if (column->analyzer != request->query->analyzer || column->is_partial != partial ||
				(partial && !may_use_partial_index(table, named, column->index)))
				continue;
			if (add_index_statistics(column, request, sums))
				return;
			is_stale = true;
		}
	report_no_index(table, key, request->query->analyzer, is_stale);
}

Oid
extension_schema(void)
{
	return get_func_namespace(
		GetSysCacheOid1(AMNAME, Anum_pg_am_amhandler, CStringGetDatum("invidx")));
}

/* Replaces each df by a count of the rows that the user's own SELECT finds. */
static void
count_visible_rows(const Origin *origin, Relation table, Node *key,
				   const StatisticsRequest *request, Statistics *sums)
{
	const bool *needed = score_needs_df(request->query);
	Oid schema = extension_schema();
	Oid type = query_type(schema);
	char *sql = psprintf("SELECT pg_catalog.count(*) FROM %s%s WHERE %s OPERATOR(%s.@@@=) $1",
						 origin->inherits ? "" : "ONLY ",
						 quote_qualified_identifier(get_namespace_name(RelationGetNamespace(table)),
													RelationGetRelationName(table)),
						 key_as_operand(table, key), quote_identifier(get_namespace_name(schema)));
	SPIPlanPtr plan;

	SPI_connect();
	plan = SPI_prepare_cursor(sql, 1, &type, CURSOR_OPT_GENERIC_PLAN);
	for (int term = 0; term < request->query->nterms; term++)
	{
		Datum value;
		Datum count;
		bool isnull;

		sums->df[term] = 0;
		if (!needed[term])
			continue;
		value = PointerGetDatum(query_value_only_term(request->value, term));
		if (SPI_execute_plan(plan, &value, NULL, true, 0) != SPI_OK_SELECT)
			elog(ERROR, "could not count rows: %s", sql);
		count = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &isnull);
		sums->df[term] = Min(DatumGetInt64(count), sums->documents);
		SPI_freetuptable(SPI_tuptable);
		pfree(DatumGetPointer(value));
	}
	SPI_finish();
}

/* As with SELECT, the privileges and policies are those of the table that the query names. */
static Statistics *
origin_statistics(const Origin *origin, const StatisticsRequest *request)
{
	Statistics *sums = statistics_create(request->query, 1);
	Relation named = try_table_open(origin->table, AccessShareLock);
	Node *key;
	ListCell *cell;

	if (named == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", origin->table));
	key = origin_key(origin, named);
	require_select(origin->table, key);
	foreach (cell, origin_tables(origin, named))
	{
		Relation table = table_open(lfirst_oid(cell), NoLock);
		Node *own_key = table == named ? key : key_for_child(key, named, table);

		CHECK_FOR_INTERRUPTS();
		if (table_is_remote(lfirst_oid(cell)))
			add_shard_statistics(table, own_key, request, sums);
		else
			add_table_statistics(table, named, own_key, request, sums);
		table_close(table, NoLock);
	}
	if (named->rd_rel->relrowsecurity &&
		check_enable_rls(origin->table, InvalidOid, false) == RLS_ENABLED)
		count_visible_rows(origin, named, key, request, sums);
	table_close(named, NoLock);
	return sums;
}

void
statistics_add(Statistics *sums, const Statistics *more, const SearchQuery *query)
{
	sums->documents += more->documents;
	sums->words += more->words;
	for (int term = 0; term < query->nterms; term++)
		sums->df[term] += more->df[term];
}

Statistics *
source_statistics(const ArrayType *source, const StatisticsRequest *request)
{
	int ncolumns = source_columns(source);
	int norigins;
	const Origin *origins = source_origins(source, &norigins);
	Statistics *sums;

	if (ncolumns == 0)
		report_no_statistics();
	sums = statistics_create(request->query, ncolumns);
	for (int i = 0; i < norigins; i++)
		statistics_add(&sums[origins[i].element], origin_statistics(&origins[i], request),
					   request->query);
	return sums;
}

QueryValue *
embed_statistics(const QueryValue *value, const ArrayType *source)
{
	StatisticsRequest request = {.value = value};

	named_analyzer(value);
	request.query = query_value_parse(value);
	return query_value_with_statistics(value, source_columns(source),
									   source_statistics(source, &request));
}
