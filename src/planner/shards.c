/*
 * shards.c
 *		Tables whose rows are on other servers.
 *
 * postgres_fdw runs no function on a shard but in a condition, a sort key or beside an aggregate.
 * So a shard is asked for its statistics by a query that aggregates none of its rows:
 *
 *	SELECT _invidx_shard_statistics(count(body), query) FROM shard WHERE body @@@= ''
 *
 * The shard's planner binds that call to the column's index, as it does a score.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "planner/bind.h"
#include "planner/column.h"
#include "planner/operand.h"
#include "planner/shards.h"

/* How many times the rows that a query asks for a shard is taken to match, at least. */
#define MATCHES_PER_WANTED_ROW 1000

bool
table_is_citus(Oid relid)
{
	Oid catalog = get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE);
	ScanKeyData key;
	Relation tables;
	SysScanDesc scan;
	bool found;

	if (!OidIsValid(catalog))
		return false;
	ScanKeyInit(&key, get_attnum(catalog, "logicalrelid"), BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relid));
	tables = table_open(catalog, AccessShareLock);
	scan = systable_beginscan(tables, InvalidOid, false, NULL, 1, &key);
	found = HeapTupleIsValid(systable_getnext(scan));
	systable_endscan(scan);
	table_close(tables, AccessShareLock);
	return found;
}

bool
table_is_citus_or_shard(Oid relid)
{
	Oid argument = REGCLASSOID;
	Oid is_shard = GetSysCacheOid3(
		PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum("relation_is_a_known_shard"),
		PointerGetDatum(buildoidvector(&argument, 1)), ObjectIdGetDatum(PG_CATALOG_NAMESPACE));

	return OidIsValid(is_shard) &&
		   (table_is_citus(relid) ||
			DatumGetBool(OidFunctionCall1(is_shard, ObjectIdGetDatum(relid))));
}

bool
table_is_remote(Oid relid)
{
	return get_rel_relkind(relid) == RELKIND_FOREIGN_TABLE || table_is_citus(relid);
}

static char *
query_literal(const QueryValue *value, Oid type)
{
	Oid output;
	bool is_varlena;

	getTypeOutputInfo(type, &output, &is_varlena);
	return psprintf("%s::%s",
					quote_literal_cstr(OidOutputFunctionCall(output, PointerGetDatum(value))),
					format_type_be_qualified(type));
}

/* Gives a row for each shard: the query with its statistics, or NULL and an error message. */
static char *
statistics_query(Relation table, Node *key, const StatisticsRequest *request)
{
	const char *schema = quote_identifier(get_namespace_name(extension_schema()));
	Oid type = query_type(extension_schema());
	const QueryValue *nothing =
		query_value_from_text(cstring_to_text(""), request->query->analyzer);
	char *name = quote_qualified_identifier(get_namespace_name(RelationGetNamespace(table)),
											RelationGetRelationName(table));
	char *head = psprintf("SELECT %s._invidx_shard_statistics(pg_catalog.count(%s), %s) FROM ",
						  schema, describe_key(table, key), query_literal(request->value, type));

	if (table->rd_rel->relkind == RELKIND_FOREIGN_TABLE)
		return psprintf("%s ONLY %s WHERE %s OPERATOR(%s.@@@=) %s", head, name,
						key_as_operand(table, key), schema, query_literal(nothing, type));

	/* Citus passes the command through format(), with the name of each shard. */
	return psprintf("SELECT CASE WHEN success THEN result::%s END, result"
					" FROM pg_catalog.run_command_on_shards(%s,"
					" pg_catalog.concat(pg_catalog.replace(%s, '%%', '%%%%'), '%%s WHERE false'))",
					format_type_be_qualified(type), quote_literal_cstr(name),
					quote_literal_cstr(head));
}

static void
add_answer(Relation table, HeapTuple row, const SearchQuery *query, Statistics *sums)
{
	bool failed;
	Datum answer = SPI_getbinval(row, SPI_tuptable->tupdesc, 1, &failed);
	QueryFields fields;

	if (failed)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("could not get statistics from a shard of \"%s\"",
					   RelationGetRelationName(table)),
				errdetail_internal("%s", SPI_getvalue(row, SPI_tuptable->tupdesc, 2)));
	fields = query_value_fields(DatumGetQueryValue(answer));
	if (fields.ncolumns != 1 || fields.nterms != query->nterms)
		elog(ERROR, "a shard of \"%s\" gave the statistics of another query",
			 RelationGetRelationName(table));
	statistics_add(sums, fields.statistics, query);
}

void
add_shard_statistics(Relation table, Node *key, const StatisticsRequest *request, Statistics *sums)
{
	const char *sql = statistics_query(table, key, request);

	SPI_connect();
	if (SPI_execute(sql, true, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not ask for statistics: %s", sql);
	for (uint64 i = 0; i < SPI_processed; i++)
		add_answer(table, SPI_tuptable->vals[i], request->query, sums);
	SPI_finish();
}

static bool
has_match_condition(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, rel->baserestrictinfo)
		if (is_match_call((Node *) lfirst_node(RestrictInfo, cell)->clause))
			return true;
	return false;
}

/*
 * Nothing here knows how many rows a shard matches.  Taken for few, they would all be fetched and
 * then sorted or counted, at a cost that has no bound; the opposite mistake costs next to nothing.
 * The paths that have the shard aggregate are costed apart from these, and stay as cheap as they
 * are.
 */
void
expect_many_remote_matches(PlannerInfo *root, RelOptInfo *rel)
{
	double matches = Max(root->limit_tuples, 1) * MATCHES_PER_WANTED_ROW;
	ListCell *cell;

	if ((root->limit_tuples < 0 && !root->parse->hasAggs) || !has_match_condition(rel) ||
		bms_membership(root->all_baserels) != BMS_SINGLETON)
		return;
	foreach (cell, rel->pathlist)
	{
		Path *path = lfirst(cell);

		path->rows += matches;
		path->total_cost += matches * seq_page_cost;
	}
}
