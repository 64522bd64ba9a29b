/*
 * matches.h
 *		A scan's conditions and scores at run time: from the index, or from a row.
 */
#ifndef INVIDX_MATCHES_H
#define INVIDX_MATCHES_H

#include "nodes/execnodes.h"

#include "index/view.h"
#include "planner/plan.h"

typedef struct Matches
{
	const ScanPlan *plan;
	CustomScanState *owner;
	Relation index;
	IndexView *view;       /* the same for every rescan; NULL if the index is not current */
	ExprState **arguments; /* by place in custom_exprs; NULL until the first start */
	ExprState *keys[INDEX_MAX_KEYS]; /* made when a row is first rechecked */

	/* The rest lasts until the next start. */
	MemoryContext context;
	bool is_empty;      /* a query is NULL */
	Searcher *searcher; /* NULL if the index cannot answer, and so only rows can */
	struct BoundOperand *operands;
	struct Stream *streams; /* one for each score, or one for none; they give the same rows */
	struct TallyReader *tallies;
	bool is_ranked;
	uint64 wanted;

	NullableDatum *scores; /* of the current match */
} Matches;

extern void matches_init(Matches *matches, CustomScanState *owner, const ScanPlan *plan);
extern void matches_end(Matches *matches);

/* Evaluates the arguments.  All else comes after this, which may be called again. */
extern void matches_start(Matches *matches);

/* A new search for the conditions.  Like matches_next(), it needs a searcher. */
extern Search *matches_search(Matches *matches);
extern bool matches_next(Matches *matches, ItemPointer tid);

/* Tests and scores a row of the table by analyzing it, in the per-tuple memory context. */
extern bool matches_recheck(Matches *matches, TupleTableSlot *slot);

#endif
