/*
 * scan.h
 *		The executor's node for a scan through an invidx index.
 */
#ifndef INVIDX_SCAN_H
#define INVIDX_SCAN_H

#include "access/tableam.h"
#include "commands/explain.h"

#include "planner/matches.h"
#include "planner/tidset.h"

typedef struct Ordering Ordering;

typedef struct MatchScan
{
	CustomScanState node;        /* its scan tuple is the scores, then the needed columns */
	ScanState rows;              /* its scan tuple is the table's row */
	ExprState **special_columns; /* by scan column: whole rows and system columns */
	Matches matches;

	IndexFetchTableData *fetch;
	struct pg_atomic_uint32 *claims; /* in a parallel scan */

	/* The rest lasts until the next rescan. */
	bool started;
	bool ended;
	TableScanDesc table_scan; /* where the index cannot answer */
	uint64 fetched;
	TidSet *prefilter;
	Ordering *ordering;
} MatchScan;

/* scan.c */
extern Node *scan_create(CustomScan *plan);
extern void scan_start(MatchScan *scan);

/* These put a visible row into scan->rows' slot, and return false if there is none. */
extern bool scan_fetch(MatchScan *scan, ItemPointerData tid);
extern bool scan_next_match(MatchScan *scan); /* in the order that the index gives, if any */

/* ordering.c: the same, in the plan's order where the index does not give it. */
extern bool ordering_next(MatchScan *scan);
extern void ordering_end(MatchScan *scan);

/* visibility.c: the number of rows that the scan, which has no filter, would give. */
extern int64 scan_count(MatchScan *scan);

/* explain.c */
extern void scan_explain(CustomScanState *node, List *ancestors, ExplainState *es);

#endif
