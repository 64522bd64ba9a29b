/*
 * plan.h
 *		The scan of a table through an invidx index, as a path and as a plan.
 */
#ifndef INVIDX_PLAN_H
#define INVIDX_PLAN_H

#include "access/sdir.h"
#include "nodes/extensible.h"

#include "planner/operand.h"
#include "planner/statistics.h"

typedef enum ScanOrder
{
	ORDER_NONE,  /* close to the table's own */
	ORDER_SCORE, /* best first, by the only score */
	ORDER_BTREE  /* by the first column of a B-tree; with one score at most */
} ScanOrder;

/* The only member of a path's custom_private.  Its child, if any, is the prefilter. */
typedef struct ScanChoice
{
	IndexOptInfo *index;
	List *outputs; /* all that a projection above the scan may use */
	List *scores;  /* the Operands to take from the index */
	ScanOrder order;
	IndexOptInfo *btree;
	ScanDirection direction;
	double filter_selectivity;
	double prefilter_rows;
} ScanChoice;

typedef struct ScanOperand
{
	QueryTarget target;
	int narguments;
	int arguments[SCORE_MAX_ARGUMENTS]; /* places in custom_exprs, from the query on */
	AttrNumber nullable;
} ScanOperand;

/*
 * The only member of a plan's custom_private, as a bytea constant.  The scan's tuple holds the
 * scores, then the table's columns that are needed.
 */
typedef struct ScanPlan
{
	int32 vl_len_;
	Oid index;
	ScanOrder order;
	Oid btree;
	ScanDirection direction;
	int limit; /* places in custom_exprs, or -1; a hint */
	int offset;
	bool is_discreet; /* some matches may be hidden from the user, so no counter shows them */
	double filter_selectivity;
	double page_share; /* how much of a page of ranked rows this table is likely to give */
	double prefilter_rows;
	int nconditions;
	int nscores;
	bool gives_tally;                            /* as its only score */
	ScanOperand operands[FLEXIBLE_ARRAY_MEMBER]; /* conditions, then scores */
} ScanPlan;

extern const CustomPathMethods scan_path_methods;
extern const CustomScanMethods scan_plan_methods;

extern bool relation_is_scannable(RelOptInfo *rel, RangeTblEntry *rte);

/* A path that gives no column, for a count; NULL unless an index answers every clause. */
extern Path *make_counted_path(PlannerInfo *root, RelOptInfo *rel);

/* cost.c: sets the rows and costs of a path, given everything else. */
extern void cost_scan(PlannerInfo *root, CustomPath *custom, const IndexUse *use);
extern void cost_counted_scan(PlannerInfo *root, CustomPath *custom, const IndexUse *use);
extern double heap_pages_for(RelOptInfo *rel, double rows);

static inline ScanChoice *
path_choice(const CustomPath *path)
{
	return linitial(path->custom_private);
}

#endif
