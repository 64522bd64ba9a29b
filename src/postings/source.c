/*
 * source.c
 *		From the names that a caller gives to columns, an analyzer and pieces of SQL.
 *
 * Nothing here reads a row or checks a privilege: the queries made from a Source do both.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "planner/bind.h"
#include "postings/source.h"

void
report_null_doc(const char *column)
{
	ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
					errmsg("document column \"%s\" is null in a row that has text", column),
					errhint("Pass another column as \"doc\", or use a view that leaves out "
							"such rows.")));
}

void
report_null_argument(const char *name)
{
	ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
					errmsg("argument \"%s\" must not be null", name)));
}

static char *
column_names(Relation relation)
{
	StringInfoData names;

	initStringInfo(&names);
	for (int i = 0; i < RelationGetNumberOfAttributes(relation); i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), i);

		if (!attribute->attisdropped)
			appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "",
							 quote_identifier(NameStr(attribute->attname)));
	}
	return names.data;
}

static AttrNumber
find_column(Relation relation, Datum name_datum)
{
	char *name = TextDatumGetCString(name_datum);
	AttrNumber attnum = (AttrNumber) attnameAttNum(relation, name, false);

	if (attnum == InvalidAttrNumber)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
						errmsg("column \"%s\" of relation \"%s\" does not exist", name,
							   RelationGetRelationName(relation)),
						errhint("Its columns are: %s.", column_names(relation))));
	return attnum;
}

static char *
column_sql(Relation relation, AttrNumber attnum)
{
	return psprintf("t.%s", quote_identifier(NameStr(*attnumAttName(relation, attnum))));
}

List *
primary_key_columns(Relation table, bool *enforced)
{
	List *columns = NIL;
	ListCell *cell;

	*enforced = false;
	foreach (cell, RelationGetIndexList(table))
	{
		HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(lfirst_oid(cell)));
		Form_pg_index index;

		if (!HeapTupleIsValid(tuple))
			continue;
		index = (Form_pg_index) GETSTRUCT(tuple);
		if (index->indisprimary)
		{
			for (int i = 0; i < index->indnkeyatts; i++)
				columns = lappend_int(columns, index->indkey.values[i]);
			*enforced = index->indimmediate && index->indisvalid;
		}
		ReleaseSysCache(tuple);
	}
	if (table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE &&
		find_inheritance_children(RelationGetRelid(table), NoLock) != NIL)
		*enforced = false;
	return columns;
}

/* The cast makes calls match our functions exactly, so that no one else's can be preferred. */
static void
resolve_body(Source *source, Relation relation, Datum name)
{
	Oid type;

	source->body = find_column(relation, name);
	type = getBaseType(attnumTypeId(relation, source->body));
	if (TypeCategory(type) == TYPCATEGORY_STRING)
		source->body_type = TEXTOID;
	else if (type == TEXTARRAYOID || type == VARCHARARRAYOID)
		source->body_type = TEXTARRAYOID;
	else if (type == JSONBOID)
		source->body_type = JSONBOID;
	else
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("column \"%s\" is of type %s, not text", TextDatumGetCString(name),
							   format_type_be(type)),
						errhint("Use a column of type text, varchar, text[] or jsonb, or a view "
								"that casts this one.")));
	source->body_sql = column_sql(relation, source->body);
	if (attnumTypeId(relation, source->body) != source->body_type)
		source->body_sql =
			psprintf("%s::%s", source->body_sql, format_type_be_qualified(source->body_type));
}

static List *
default_doc(Relation relation, List *key)
{
	int id = attnameAttNum(relation, "id", false);

	if (key != NIL)
		return key;
	if (id == InvalidAttrNumber)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("relation \"%s\" has no primary key and no column \"id\" to use as doc",
						RelationGetRelationName(relation)),
				 errhint("Pass doc => 'column', to say what names a document. Its columns are: %s.",
						 column_names(relation))));
	return list_make1_int(id);
}

static void
resolve_doc(Source *source, Relation relation, NullableDatum name)
{
	bool enforced;
	List *key = primary_key_columns(relation, &enforced);
	StringInfoData columns;
	StringInfoData order;
	ListCell *cell;

	source->doc = name.isnull ? default_doc(relation, key)
							  : list_make1_int(find_column(relation, name.value));
	source->doc_is_key = enforced && equal(source->doc, key);

	initStringInfo(&columns);
	initStringInfo(&order);
	foreach (cell, source->doc)
	{
		AttrNumber attnum = (AttrNumber) lfirst_int(cell);

		source->doc_sql = column_sql(relation, attnum);
		source->doc_type = getBaseType(attnumTypeId(relation, attnum));
		appendStringInfo(&columns, "%s%s", columns.len > 0 ? ", " : "", source->doc_sql);
		appendStringInfo(
			&order, "%s%s%s", order.len > 0 ? ", " : "", source->doc_sql,
			OidIsValid(attnumCollationId(relation, attnum)) ? " COLLATE pg_catalog.\"C\"" : "");
	}
	source->columns_sql = columns.data;
	source->order_sql = order.data;
	if (list_length(source->doc) > 1)
	{
		source->doc_sql = psprintf("ROW(%s)", order.data);
		source->doc_type = RECORDOID;
	}
}

static Relation
open_source(Oid relid)
{
	Relation relation = try_relation_open(relid, AccessShareLock);
	char kind;

	if (relation == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("relation with OID %u does not exist", relid)));
	kind = relation->rd_rel->relkind;
	if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE && kind != RELKIND_VIEW &&
		kind != RELKIND_MATVIEW && kind != RELKIND_FOREIGN_TABLE)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a table or view", RelationGetRelationName(relation)),
						errdetail_relkind_not_supported(kind)));
	return relation;
}

static Source *
resolve_column(Relation relation, Datum body)
{
	Source *source = palloc0(sizeof(Source));

	source->relid = RelationGetRelid(relation);
	source->from_sql = psprintf(
		"%s t", quote_qualified_identifier(get_namespace_name(RelationGetNamespace(relation)),
										   RelationGetRelationName(relation)));
	resolve_body(source, relation, body);
	return source;
}

Source *
source_resolve(NullableDatum relid, NullableDatum body, NullableDatum doc, NullableDatum analyzer)
{
	Source *source;
	Relation relation;

	if (relid.isnull || body.isnull)
		report_null_argument(relid.isnull ? "source" : "body");
	relation = open_source(DatumGetObjectId(relid.value));
	source = resolve_column(relation, body.value);
	resolve_doc(source, relation, doc);
	relation_close(relation, NoLock);

	source->analyzer = analyzer.isnull ? column_analyzer(source->relid, source->body)
									   : analyzer_lookup(TextDatumGetCString(analyzer.value));
	return source;
}

Source *
source_from_arguments(FunctionCallInfo fcinfo)
{
	return source_resolve(fcinfo->args[0], fcinfo->args[1], fcinfo->args[2], fcinfo->args[3]);
}

Source *
source_column(Oid relid, Datum body)
{
	Relation relation = open_source(relid);
	Source *source = resolve_column(relation, body);

	relation_close(relation, NoLock);
	return source;
}
