/*
 * ordering.c
 *		Matches in an order that the invidx index does not give, as for "newest first".
 *
 * Where matches are many, a B-tree soon leads to the first of them: its entries are looked up in
 * the set of matches, and no other row is read.  Where they are few, it is quicker to fetch and
 * sort them.  No estimate decides between the two.  The walk goes on until it has cost as much as
 * the sort of the remaining matches will, none of which can come before those already given.
 *
 * The sort alone serves where the index cannot answer, in a ranked scan too.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/nbtree.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/tuplesort.h"
#include "utils/typcache.h"

#include "compat.h"
#include "planner/scan.h"

/* Fetching and sorting a row takes about as long as passing this many entries of a B-tree. */
#define STEPS_PER_SORTED_ROW 8

/* The columns of a sorted tuple. */
enum
{
	SORTED_KEY,
	SORTED_TID,
	SORTED_SCORE,
	SORTED_COLUMNS
};

struct Ordering
{
	Relation btree; /* NULL to sort by score */
	IndexScanDesc walk;
	TidSet matches;
	uint64 remaining;
	uint64 steps;

	Tuplesortstate *sort;
	TupleTableSlot *input;
	TupleTableSlot *output;
};

static double
current_score(const MatchScan *scan)
{
	return scan->matches.plan->nscores > 0 ? DatumGetFloat8(scan->matches.scores[0].value) : 0;
}

static void
set_score(MatchScan *scan, double score)
{
	if (scan->matches.plan->nscores > 0)
		scan->matches.scores[0].value = Float8GetDatum(score);
}

/* There is no walk if the matches do not fit in memory. */
static void
begin_walk(MatchScan *scan, Ordering *ordering)
{
	ItemPointerData tid;

	while (matches_next(&scan->matches, &tid))
		if (!tidset_add(&ordering->matches, tid, current_score(scan)))
			return;
	tidset_seal(&ordering->matches);
	ordering->remaining = ordering->matches.count;
	ordering->walk = begin_index_scan(scan->rows.ss_currentRelation, ordering->btree,
									  scan->rows.ps.state->es_snapshot);
	index_rescan(ordering->walk, NULL, 0, NULL, 0);
}

static bool
take_match(MatchScan *scan, TidEntry *match)
{
	match->taken = true;
	set_score(scan, match->score);
	return scan_fetch(scan, match->tid);
}

/* Both indexes know a row by the first address of its HOT chain. */
static bool
next_by_walk(MatchScan *scan, Ordering *ordering)
{
	while (ordering->steps++ < ordering->remaining * STEPS_PER_SORTED_ROW)
	{
		ItemPointer tid = index_getnext_tid(ordering->walk, scan->matches.plan->direction);
		TidEntry *match;

		CHECK_FOR_INTERRUPTS();
		if (tid == NULL)
			break;
		match = tidset_find(&ordering->matches, ItemPointerGetBlockNumber(tid),
							ItemPointerGetOffsetNumber(tid));
		if (match == NULL || match->taken)
			continue;
		ordering->remaining--;
		if (take_match(scan, match))
			return true;
	}
	return false;
}

static AttrNumber
sort_column(const Ordering *ordering)
{
	return ordering->btree->rd_index->indkey.values[0];
}

static void
begin_sort(MatchScan *scan, Ordering *ordering)
{
	TupleDesc columns = CreateTemplateTupleDesc(SORTED_COLUMNS);
	Relation btree = ordering->btree;
	AttrNumber key = SORTED_KEY + 1;
	Oid key_type = FLOAT8OID;
	Oid operator = lookup_type_cache(FLOAT8OID, TYPECACHE_GT_OPR)->gt_opr;
	Oid collation = InvalidOid;
	bool nulls_first = false;

	if (btree != NULL)
	{
		bool backward = ScanDirectionIsBackward(scan->matches.plan->direction);
		bool descending = ((btree->rd_indoption[0] & INDOPTION_DESC) != 0) != backward;

		key_type = get_atttype(btree->rd_index->indrelid, sort_column(ordering));
		operator = get_opfamily_member(btree->rd_opfamily[0], btree->rd_opcintype[0],
									   btree->rd_opcintype[0],
									   descending ? BTGreaterStrategyNumber : BTLessStrategyNumber);
		collation = btree->rd_indcollation[0];
		nulls_first = ((btree->rd_indoption[0] & INDOPTION_NULLS_FIRST) != 0) != backward;
	}
	TupleDescInitEntry(columns, SORTED_KEY + 1, NULL, key_type, -1, 0);
	TupleDescInitEntry(columns, SORTED_TID + 1, NULL, TIDOID, -1, 0);
	TupleDescInitEntry(columns, SORTED_SCORE + 1, NULL, FLOAT8OID, -1, 0);
	ordering->input = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
	ordering->output = MakeSingleTupleTableSlot(columns, &TTSOpsMinimalTuple);
	ordering->sort = tuplesort_begin_heap(columns, 1, &key, &operator, &collation, &nulls_first,
										  work_mem, NULL, TUPLESORT_NONE);
}

static void
sort_row(MatchScan *scan, Ordering *ordering)
{
	TupleTableSlot *row = scan->rows.ss_ScanTupleSlot;
	TupleTableSlot *input = ExecClearTuple(ordering->input);

	memset(input->tts_isnull, false, SORTED_COLUMNS * sizeof(bool));
	input->tts_values[SORTED_TID] = PointerGetDatum(&row->tts_tid);
	input->tts_values[SORTED_SCORE] = Float8GetDatum(current_score(scan));
	input->tts_values[SORTED_KEY] =
		ordering->btree != NULL
			? slot_getattr(row, sort_column(ordering), &input->tts_isnull[SORTED_KEY])
			: input->tts_values[SORTED_SCORE];
	tuplesort_puttupleslot(ordering->sort, ExecStoreVirtualTuple(input));
}

static void
sort_remaining(MatchScan *scan, Ordering *ordering)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->matches.context);

	begin_sort(scan, ordering);
	MemoryContextSwitchTo(outer);
	for (uint32 i = 0; i < ordering->matches.count; i++)
		if (!ordering->matches.entries[i].taken && take_match(scan, &ordering->matches.entries[i]))
			sort_row(scan, ordering);
	while (scan_next_match(scan))
		sort_row(scan, ordering);
	tuplesort_performsort(ordering->sort);
}

static bool
next_by_sort(MatchScan *scan, Ordering *ordering)
{
	TupleTableSlot *sorted = ordering->output;

	if (!tuplesort_gettupleslot(ordering->sort, true, false, sorted, NULL))
		return false;
	slot_getallattrs(sorted);
	set_score(scan, DatumGetFloat8(sorted->tts_values[SORTED_SCORE]));
	if (!table_tuple_fetch_row_version(
			scan->rows.ss_currentRelation,
			(ItemPointer) DatumGetPointer(sorted->tts_values[SORTED_TID]),
			scan->rows.ps.state->es_snapshot, scan->rows.ss_ScanTupleSlot))
		elog(ERROR, "a row that was visible has vanished");
	return true;
}

bool
ordering_next(MatchScan *scan)
{
	Ordering *ordering = scan->ordering;

	if (ordering == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(scan->matches.context);

		ordering = scan->ordering = palloc0(sizeof(Ordering));
		if (scan->matches.plan->order == ORDER_BTREE)
			ordering->btree = index_open(scan->matches.plan->btree, AccessShareLock);
		if (scan->matches.searcher != NULL)
			begin_walk(scan, ordering);
		MemoryContextSwitchTo(outer);
	}
	if (ordering->sort == NULL)
	{
		if (next_by_walk(scan, ordering))
			return true;
		sort_remaining(scan, ordering);
	}
	return next_by_sort(scan, ordering);
}

void
ordering_end(MatchScan *scan)
{
	Ordering *ordering = scan->ordering;

	if (ordering == NULL)
		return;
	if (ordering->sort != NULL)
		tuplesort_end(ordering->sort);
	if (ordering->walk != NULL)
		index_endscan(ordering->walk);
	if (ordering->btree != NULL)
		index_close(ordering->btree, NoLock);
	scan->ordering = NULL;
}
