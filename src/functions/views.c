/*
 * views.c
 *		invidx_create_views, and the two checks that its views make.
 *
 * The views are plain SQL over the source's columns, run with the reader's privileges.  So they
 * follow renames, are dumped like any view, and are open to every plan.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "commands/comment.h"
#include "commands/defrem.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat.h"
#include "planner/stream.h"
#include "postings/format.h"
#include "postings/source.h"

SQL_FUNCTION(invidx_create_views);
SQL_FUNCTION(invidx_doc);
SQL_FUNCTION(invidx_is_key);
SQL_FUNCTION(invidx_check_key);

#define PREFIX_ARGUMENT 4

/* How a view's comment starts, by which a later call knows the view. */
#define MARK "Made by invidx_create_views"

typedef struct Views
{
	const Source *source;
	const char *extension; /* its schema, quoted */
	Oid schema;
	char *counts; /* plain names */
	char *postings;
} Views;

static void
run(const char *sql)
{
	if (SPI_execute(sql, false, 0) < 0)
		elog(ERROR, "SPI_execute failed: %s", sql);
}

static char *
qualified(const Views *views, const char *name)
{
	return quote_qualified_identifier(get_namespace_name(views->schema), name);
}

/* The table that all the expressions are columns of, or InvalidOid. */
static Oid
table_of_columns(const Query *query, List *expressions, List **columns)
{
	int varno = 0;
	ListCell *cell;

	foreach (cell, expressions)
	{
		Var *var = lfirst(cell);

		if (!IsA(var, Var) || var->varlevelsup != 0 || (varno != 0 && var->varno != varno))
			return InvalidOid;
		varno = var->varno;
		*columns = lappend_int(*columns, var->varattno);
	}
	if (varno < 1 || varno > list_length(query->rtable))
		return InvalidOid;
	return rt_fetch(varno, query->rtable)->relid;
}

/* Whether the query takes its words from the source's text column, or from the view "counts". */
static bool
reads_body(const Query *query, const Source *source, Oid counts)
{
	ListCell *cell;

	foreach (cell, query->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);
		const FuncExpr *words = stream_call(entry);
		List *columns = NIL;

		if ((entry->rtekind == RTE_RELATION && entry->relid == counts) ||
			(entry->rtekind == RTE_SUBQUERY && reads_body(entry->subquery, source, counts)))
			return true;
		if (words != NULL && table_of_columns(query, pull_var_clause(linitial(words->args), 0),
											  &columns) == source->relid)
			return linitial_int(columns) == source->body;
	}
	return false;
}

/* The view of that name that an earlier call made for this column, or InvalidOid if it is free. */
static Oid
find_own_view(const Views *views, const char *name, Oid counts)
{
	Oid view = get_relname_relid(name, views->schema);
	const char *comment;
	Relation relation;

	if (!OidIsValid(view))
		return InvalidOid;
	relation = relation_open(view, AccessShareLock);
	comment = GetComment(view, RelationRelationId, 0);
	if (relation->rd_rel->relkind != RELKIND_VIEW || comment == NULL ||
		strncmp(comment, MARK, strlen(MARK)) != 0 ||
		!reads_body(get_view_query(relation), views->source, counts))
		ereport(ERROR,
				(errcode(ERRCODE_DUPLICATE_TABLE), errmsg("relation \"%s\" already exists", name),
				 errdetail("invidx_create_views did not make it for this column."),
				 errhint("Pass another prefix.")));
	relation_close(relation, AccessShareLock);
	return view;
}

/* Stage one.  "doc" is SQL for the document. */
static char *
counts_query(const Views *views, const char *doc)
{
	const Source *source = views->source;
	const char *words =
		psprintf("%s, LATERAL %s.%s(%s, %s::pg_catalog.text) w", source->from_sql, views->extension,
				 source->body_type == TEXTOID ? "invidx_words" : "_invidx_words", source->body_sql,
				 quote_literal_cstr(analyzer_name(source->analyzer)));
	const char *column;

	if (source->doc_is_key)
		return psprintf("SELECT w.word, %s AS doc, w.count FROM %s WHERE %s._invidx_is_key(%s)",
						doc, words, views->extension, source->columns_sql);
	column = get_attname(source->relid, (AttrNumber) linitial_int(source->doc), false);
	return psprintf("SELECT w.word, %s._invidx_doc(%s, %s::pg_catalog.text) AS doc,"
					" pg_catalog.sum(w.count)::pg_catalog.int8 AS count FROM %s GROUP BY 1, 2",
					views->extension, doc, quote_literal_cstr(column), words);
}

static char *
postings_query(const Views *views)
{
	const Source *source = views->source;
	const char *aggregate = "invidx_agg(doc, count)";
	const char *counts = qualified(views, views->counts);
	DocType type;

	doc_type_init(&type, source->doc_type, CurrentMemoryContext);
	if (type.kind == DOC_INTEGER)
		aggregate = "_invidx_agg(doc::pg_catalog.int8, count)";
	else if (type.kind == DOC_TEXT)
		aggregate = "_invidx_agg(doc::pg_catalog.text, count)";

	/* No view can have a record as a column, and its text would sort 10 before 2. */
	if (source->doc_type == RECORDOID)
		counts = psprintf("(%s)", counts_query(views, source->doc_sql));
	return psprintf("SELECT word, %s.%s AS postings, pg_catalog.count(*) AS docs,"
					" pg_catalog.sum(count)::pg_catalog.int8 AS total FROM %s c GROUP BY word",
					views->extension, aggregate, counts);
}

/* The first view's "doc": the column as it is, unless that would group unequal names. */
static const char *
doc_column(const Source *source)
{
	Oid type;
	int32 typmod;
	Oid collation;

	if (source->doc_type == RECORDOID)
		return psprintf("%s::pg_catalog.text", source->doc_sql);
	get_atttypetypmodcoll(source->relid, (AttrNumber) linitial_int(source->doc), &type, &typmod,
						  &collation);
	if (OidIsValid(collation) && !get_collation_isdeterministic(collation))
		return source->order_sql;
	return source->doc_sql;
}

static Form_pg_attribute
doc_attribute(const char *query)
{
	CachedPlanSource *plan = linitial(SPI_plan_get_plan_sources(SPI_prepare(query, 0, NULL)));

	return TupleDescAttr(plan->resultDesc, 1);
}

/* Whether CREATE OR REPLACE can turn the first view into that query. */
static bool
has_same_columns(const Views *views, const char *query)
{
	Form_pg_attribute old = doc_attribute(psprintf("TABLE %s", qualified(views, views->counts)));
	Form_pg_attribute wanted = doc_attribute(query);

	return old->atttypid == wanted->atttypid && old->atttypmod == wanted->atttypmod &&
		   old->attcollation == wanted->attcollation;
}

/* A new view is open to all, as it shows nothing that its reader cannot read in the source. */
static void
define_view(const Views *views, const char *name, const char *query, const char *description)
{
	bool is_new = !OidIsValid(get_relname_relid(name, views->schema));

	name = qualified(views, name);
	run(psprintf("CREATE %s VIEW %s WITH (security_invoker) AS %s", is_new ? "" : "OR REPLACE",
				 name, query));
	if (is_new)
		run(psprintf("COMMENT ON VIEW %s IS '" MARK ": %s'; GRANT SELECT ON %s TO PUBLIC", name,
					 description, name));
}

static void
define_views(const Views *views)
{
	Oid counts = find_own_view(views, views->counts, InvalidOid);
	Oid postings = find_own_view(views, views->postings, counts);
	const char *query = counts_query(views, doc_column(views->source));

	if (OidIsValid(counts) && !has_same_columns(views, query))
	{
		if (OidIsValid(postings))
			run(psprintf("DROP VIEW %s", qualified(views, views->postings)));
		run(psprintf("DROP VIEW %s", qualified(views, views->counts)));
	}
	define_view(views, views->counts, query, "how often each word is in each document");
	define_view(views, views->postings, postings_query(views), "the postings of each word");
}

static void
return_name(FunctionCallInfo fcinfo, const Views *views, const char *name)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Datum view = ObjectIdGetDatum(get_relname_relid(name, views->schema));
	Datum value = CStringGetTextDatum(DatumGetCString(DirectFunctionCall1(regclassout, view)));
	bool isnull = false;

	tuplestore_putvalues(result->setResult, result->setDesc, &value, &isnull);
}

Datum
invidx_create_views(PG_FUNCTION_ARGS)
{
	const Source *source = source_from_arguments(fcinfo);
	Views views = {.source = source,
				   .extension = quote_identifier(
					   get_namespace_name(get_func_namespace(fcinfo->flinfo->fn_oid))),
				   .schema = get_rel_namespace(source->relid)};
	const char *prefix = get_rel_name(source->relid);
	const char *column = get_attname(source->relid, source->body, false);

	if (!PG_ARGISNULL(PREFIX_ARGUMENT))
	{
		prefix = text_to_cstring(PG_GETARG_TEXT_PP(PREFIX_ARGUMENT));
		column = NULL;
	}
	views.counts = makeObjectName(prefix, column, "counts");
	views.postings = makeObjectName(prefix, column, "postings");

	SPI_connect();
	define_views(&views);
	SPI_finish();

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	return_name(fcinfo, &views, views.counts);
	return_name(fcinfo, &views, views.postings);
	PG_RETURN_VOID();
}

/* _invidx_doc(doc, column): the document, which must not be NULL. */
Datum
invidx_doc(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		report_null_doc(PG_ARGISNULL(1) ? "doc" : text_to_cstring(PG_GETARG_TEXT_PP(1)));
	PG_RETURN_DATUM(PG_GETARG_DATUM(0));
}

/* _invidx_is_key(columns): all its work is done by its support function, below. */
Datum
invidx_is_key(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(true);
}

/*
 * A view whose documents are a primary key does not group its rows.  Each plan checks that the key
 * still holds; dropping it, or adding a child table, invalidates the plans.
 */
Datum
invidx_check_key(PG_FUNCTION_ARGS)
{
	SupportRequestSimplify *request = (SupportRequestSimplify *) PG_GETARG_POINTER(0);
	List *columns = NIL;
	Relation table;
	bool enforced;
	Oid relid;

	if (!IsA(request, SupportRequestSimplify) || request->root == NULL ||
		!OidIsValid(relid = table_of_columns(request->root->parse, request->fcall->args, &columns)))
		PG_RETURN_POINTER(NULL);
	table = relation_open(relid, AccessShareLock);
	if (!equal(primary_key_columns(table, &enforced), columns) || !enforced)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("the documents of this view are no longer a primary key of \"%s\"",
							   get_rel_name(relid)),
						errhint("Call invidx_create_views again.")));
	relation_close(table, NoLock);
	PG_RETURN_POINTER(makeBoolConst(true, false));
}
