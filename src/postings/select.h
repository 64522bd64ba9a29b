/*
 * select.h
 *		Running a SELECT as the caller would: same user, same snapshot.
 */
#ifndef INVIDX_SELECT_H
#define INVIDX_SELECT_H

#include "executor/tuptable.h"
#include "nodes/params.h"
#include "nodes/plannodes.h"

typedef struct Select
{
	const char *sql;
	ParamListInfo parameters;
	PlannedStmt *plan;   /* never a parallel one */
	bool allows_workers; /* whether it may run in parallel mode */
	bool has_enough;     /* a visitor may set this to end the run */
} Select;

/* "parameter" is $1, or NULL if there is none. */
extern Select *select_plan(const char *sql, const ParamExternData *parameter);

/* The size of the local tables that the plan reads, with their out-of-line values. */
extern double select_pages(const Select *select);

/* The visitor runs in a memory context that lasts as long as the query. */
typedef void (*SlotVisitor)(void *arg, TupleTableSlot *row);
extern void select_run(const Select *select, SlotVisitor visit, void *arg);

#endif
