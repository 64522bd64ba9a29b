/*
 * compat.h
 *		What differs between PostgreSQL 15 to 18.
 */
#ifndef INVIDX_COMPAT_H
#define INVIDX_COMPAT_H

#include "fmgr.h"

/* Declares a function that SQL calls.  Before 16, PG_FUNCTION_INFO_V1 does not export it. */
#define SQL_FUNCTION(name)                                                                         \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	PG_FUNCTION_INFO_V1(name)

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* Before 16, a walker's type has an empty list of parameters, which in C23 means that it has none.
 */
#if PG_VERSION_NUM < 160000
#include "nodes/nodeFuncs.h"
#define as_callback(result, function) ((result (*)())(pg_funcptr_t) (function))
#define expression_tree_walker(node, walker, context)                                              \
	expression_tree_walker(node, as_callback(bool, walker), context)
#define expression_tree_mutator(node, mutator, context)                                            \
	expression_tree_mutator(node, as_callback(Node *, mutator), context)
#define query_tree_walker(query, walker, context, flags)                                           \
	query_tree_walker(query, as_callback(bool, walker), context, flags)
#endif

#if PG_VERSION_NUM >= 160000
#define relation_file(relation) ((relation)->rd_locator)
#else
#define relation_file(relation) ((relation)->rd_node)
#endif

#if PG_VERSION_NUM >= 160000
#define schema_aclcheck(schema, role, mode) object_aclcheck(NamespaceRelationId, schema, role, mode)
#else
#define schema_aclcheck(schema, role, mode) pg_namespace_aclcheck(schema, role, mode)
#endif

/* Sleeps if VACUUM's cost limit says so, and checks for interrupts. */
#if PG_VERSION_NUM >= 180000
#define vacuum_nap_if_due() vacuum_delay_point(false)
#else
#define vacuum_nap_if_due() vacuum_delay_point()
#endif

/* The vacuum_truncate setting, given a table's StdRdOptions, which may be NULL. */
#if PG_VERSION_NUM >= 180000
#define options_allow_truncation(options)                                                          \
	((options) != NULL && (options)->vacuum_truncate_set ? (options)->vacuum_truncate              \
														 : vacuum_truncate)
#else
#define options_allow_truncation(options) ((options) == NULL || (options)->vacuum_truncate)
#endif

/* The next datum of a sort that has no NULLs; a copy, if it is passed by reference. */
#if PG_VERSION_NUM >= 160000
#define tuplesort_next_datum(sort, datum)                                                          \
	tuplesort_getdatum(sort, true, true, datum, &(bool) {0}, NULL)
#else
#define tuplesort_next_datum(sort, datum) tuplesort_getdatum(sort, true, datum, &(bool) {0}, NULL)
#endif

#if PG_VERSION_NUM >= 180000
#define executor_run_to_end(query) ExecutorRun(query, ForwardScanDirection, 0)
#else
#define executor_run_to_end(query) ExecutorRun(query, ForwardScanDirection, 0, true)
#endif

/* An index scan with no keys. */
#if PG_VERSION_NUM >= 180000
#define begin_index_scan(table, index, snapshot) index_beginscan(table, index, snapshot, NULL, 0, 0)
#else
#define begin_index_scan(table, index, snapshot) index_beginscan(table, index, snapshot, 0, 0)
#endif

#if PG_VERSION_NUM >= 180000
#define pathkey_is_descending(key) ((key)->pk_cmptype == COMPARE_GT)
#else
#define pathkey_is_descending(key) ((key)->pk_strategy == BTGreaterStrategyNumber)
#endif

/* From 18 on, a NOT NULL constraint may be NOT VALID. */
#if PG_VERSION_NUM >= 180000
#define column_is_never_null(columns, attnum)                                                      \
	(TupleDescCompactAttr(columns, (attnum) - 1)->attnullability == ATTNULLABLE_VALID)
#else
#define column_is_never_null(columns, attnum) (TupleDescAttr(columns, (attnum) - 1)->attnotnull)
#endif

/* Whether an outer query's condition on a window function has been moved into its WindowAgg. */
#if PG_VERSION_NUM >= 170000
#define has_run_condition(window, call) ((call)->runCondition != NIL)
#else
#define has_run_condition(window, call) ((window)->runCondition != NIL)
#endif

#endif
