/*
 * candidates.c
 *		The words of a column that a guess stands for, from the dictionaries of its indexes.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "index/view.h"
#include "planner/column.h"
#include "planner/privacy.h"
#include "planner/origin.h"
#include "planner/shards.h"
#include "query/search.h"
#include "suggest/candidates.h"

static void
add_candidate(void *candidates, const char *word, uint32 length, uint32 rows)
{
	tally_word(candidates, word, length)->rows += rows;
}

/* False if the index is not current. */
static bool
add_index_words(Tally *candidates, const IndexColumn *column, const Guess *guess)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "invidx candidates", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Relation index = index_open(column->index, NoLock);
	IndexView *view = index_view_open(index);

	for (int i = 0; view != NULL && i < guess->nterms; i++)
		searcher_visit_words(searcher_create(view->segments), column->column, &guess->terms[i],
							 add_candidate, candidates);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	index_close(index, NoLock);
	return view != NULL;
}

/* False if no index holds all the table's words. */
static bool
add_table_words(Tally *candidates, Relation table, Node *key, const Guess *guess)
{
	ListCell *cell;

	foreach (cell, key_indexes(table, key))
	{
		const IndexColumn *column = lfirst(cell);

		if (column->analyzer == candidates->analyzer && !column->is_partial &&
			add_index_words(candidates, column, guess))
			return true;
	}
	return false;
}

Tally *
find_candidates(const Source *source, const Guess *guess)
{
	Relation named = table_open(source->relid, NoLock);
	Node *key = column_key(named, source->body);
	Origin origin = {source->relid, named->rd_rel->relhassubclass};
	Tally *candidates = tally_create(source->analyzer);
	bool is_complete = may_select(source->relid, key, 1) && !rows_are_hidden(source->relid);
	List *tables = is_complete ? origin_tables(&origin, named) : NIL;

	for (int i = 0; is_complete && i < list_length(tables); i++)
	{
		Relation table = table_open(list_nth_oid(tables, i), NoLock);

		is_complete = !table_is_citus(RelationGetRelid(table)) &&
					  add_table_words(candidates, table, key_for_child(key, named, table), guess);
		table_close(table, NoLock);
	}
	table_close(named, NoLock);
	return is_complete ? candidates : NULL;
}
