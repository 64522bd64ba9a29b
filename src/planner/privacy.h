/*
 * privacy.h
 *		What the current user may learn from an index.
 *
 * An index knows every row.  So what it tells about a word, through an estimate, a score or a
 * counter, is only for a user who could have counted the rows with a SELECT of their own.
 */
#ifndef INVIDX_PRIVACY_H
#define INVIDX_PRIVACY_H

#include "nodes/pathnodes.h"

/* Whether the current user may select every column of "varno" that the expression uses. */
extern bool may_select(Oid relid, Node *expression, int varno);

/* Raises an error unless that holds for a key of the table. */
extern void require_select(Oid relid, Node *key);

/* Whether row security applies to the current user. */
extern bool rows_are_hidden(Oid relid);

/* Whether the user may read the expression in all rows.  Ties the plan to the current role. */
extern bool sees_all_rows(PlannerInfo *root, Index rti, Node *expression);

/*
 * EXPLAIN ANALYZE shows how many rows a bitmap scan has found, before any are hidden.  So behind
 * row security and security barriers, this leaves an invidx index to the custom scan.
 */
extern void forbid_telling_bitmaps(PlannerInfo *root, RelOptInfo *rel);

#endif
