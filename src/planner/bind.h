/*
 * bind.h
 *		Gives a query the analyzer, and a score the statistics, of the column that it is about.
 *
 * A function that users call is STABLE and has one of these support functions.  The planner then
 * calls its twin instead: the function of the same name with "_" in front, in the same schema.
 *
 *	SUPPORT _invidx_bind_query		f(body, text or invidxquery, ...)
 *									-> _f(body, invidxquery that names its analyzer, ...)
 *	SUPPORT _invidx_bind_source		f(body, ...)
 *									-> _f(body, analyzer text, source oid[], ...)
 *
 * "source" is for source_statistics().  Where no planner sees the call, as in a CHECK constraint,
 * f itself runs.  So the first pair can share a C function that uses query_argument(), while f of
 * the second can be the C function invidx_no_statistics, which raises the error.
 */
#ifndef INVIDX_BIND_H
#define INVIDX_BIND_H

#include "fmgr.h"
#include "nodes/nodes.h"
#include "access/attnum.h"

#include "compat.h"
#include "query/value.h"

/*
 * The analyzer of a column of anything that SELECT can read, which the caller has locked.  Raises
 * an error where it cannot be known, except that a foreign table gets "standard" and a notice.
 */
extern const Analyzer *column_analyzer(Oid relid, AttrNumber attnum);

/* A call site's parsed query.  Start with zeroes, and keep it under fn_extra. */
typedef struct QueryArgument
{
	MemoryContext context; /* a child of fn_mcxt, reset whenever the query changes */
	struct varlena *given; /* the argument, text or invidxquery */
	Datum value;           /* the same as an invidxquery that names its analyzer */
	const SearchQuery *query;
} QueryArgument;

/*
 * Brings "cache" up to date with the second argument, a query about the first.  Returns true if
 * it has changed, and so whatever the caller kept in cache->context is gone.
 */
extern bool query_argument(FunctionCallInfo fcinfo, QueryArgument *cache);

/*
 * The type that the function is declared to take, which tells the overloads of one C function
 * apart.  The call's expression would not do: it may be missing, or of a merely compatible type.
 */
extern Oid argument_type(FunctionCallInfo fcinfo, int argument);

/* An argument, text or invidxquery, with "analyzer" unless that is NULL or it names its own. */
extern QueryValue *bind_argument(FunctionCallInfo fcinfo, int argument, const Analyzer *analyzer);

/* The analyzer that the value names.  Raises an error if there is none. */
extern const Analyzer *named_analyzer(const QueryValue *value);

/* The value of an invidxquery constant; NULL for any other expression. */
extern const QueryValue *constant_query(Node *query);

/* The type invidxquery, given the extension's schema. */
extern Oid query_type(Oid schema);

/* Neither value may be compressed or out of line. */
static inline bool
same_bytes(const void *a, const void *b)
{
	return VARSIZE_ANY_EXHDR(a) == VARSIZE_ANY_EXHDR(b) &&
		   memcmp(VARDATA_ANY(a), VARDATA_ANY(b), VARSIZE_ANY_EXHDR(a)) == 0;
}

#endif
