/*
 * source.h
 *		The documents that a function is asked about: a relation, a text column and a key.
 */
#ifndef INVIDX_SOURCE_H
#define INVIDX_SOURCE_H

#include "fmgr.h"
#include "nodes/pg_list.h"
#include "utils/relcache.h"

#include "analysis/analyzer.h"

/* The SQL in it is quoted, depends on no search_path, and calls the relation "t". */
typedef struct Source
{
	Oid relid; /* locked until the end of the transaction */
	const char *from_sql;
	const Analyzer *analyzer;

	AttrNumber body;
	Oid body_type; /* of body_sql: text, text[] or jsonb */
	const char *body_sql;

	List *doc;               /* attribute numbers; several for a composite primary key */
	bool doc_is_key;         /* no two rows share a document, and none is NULL */
	Oid doc_type;            /* of doc_sql: a base type, or RECORDOID */
	const char *doc_sql;     /* text in a record is collated by bytes */
	const char *columns_sql; /* the document's columns, as a list */
	const char *order_sql;   /* an ORDER BY list for the order of postings */
} Source;

/* Takes the arguments "source, body, doc, analyzer".  Only the last two may be NULL. */
extern Source *source_resolve(NullableDatum relid, NullableDatum body, NullableDatum doc,
							  NullableDatum analyzer);

/* The same, for a function whose arguments start so. */
extern Source *source_from_arguments(FunctionCallInfo fcinfo);

/* Just the text column of that name, with no doc and no analyzer.  Locks the relation. */
extern Source *source_column(Oid relid, Datum body);

/* The primary key's columns, or NIL.  Sets "enforced" if it holds for all that SELECT can see. */
extern List *primary_key_columns(Relation table, bool *enforced);

extern void report_null_doc(const char *column) __attribute__((noreturn));
extern void report_null_argument(const char *name) __attribute__((noreturn));

#endif
