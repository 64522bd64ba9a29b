/*
 * filter.c
 *		Keeps those of a batch of candidates that match a search's conditions.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "query/plan.h"

static bool
settle(const Search *search, PlanNode *node, bool (*holds)(const Search *, const PlanNode *))
{
	node->is_settled = node->kind == PLAN_AND || holds(search, node);
	for (int i = 0; node->kind == PLAN_AND && i < node->nchildren; i++)
		node->is_settled &= settle(search, node->children[i], holds);
	return node->is_settled;
}

void
search_settle(Search *search, bool (*holds)(const Search *, const PlanNode *))
{
	settle(search, search->root, holds);
}

static void filter(const Search *search, const PlanNode *node, Batch *batch);

/* Marks the slots of the documents that match any of the node's children. */
static pg_noinline void
mark_children(const Search *search, const PlanNode *node, const Batch *batch, bool *marked)
{
	Batch matches;

	for (int child = 0; child < node->nchildren; child++)
	{
		matches.count = batch->count;
		memcpy(matches.docs, batch->docs, batch->count * sizeof(uint32));
		memcpy(matches.slots, batch->slots, batch->count * sizeof(uint32));
		filter(search, node->children[child], &matches);
		for (uint32 i = 0; i < matches.count; i++)
			marked[matches.slots[i]] = true;
	}
}

static void
filter(const Search *search, const PlanNode *node, Batch *batch)
{
	check_stack_depth();
	if (node->is_settled || batch->count == 0)
		return;
	if (node->cost == 0)
		batch->count = 0;
	else if (node->kind == PLAN_LEAF)
		term_reader_keep(node->leaf->reader, batch, batch);
	else if (node->kind == PLAN_AND)
	{
		for (int i = 0; i < node->nchildren; i++)
			filter(search, node->children[i], batch);
	}
	else
	{
		bool marked[BATCH_DOCS] = {0};

		if (node->kind == PLAN_NOT_NULL)
		{
			const uint16 *lengths = segment_lengths(search->segment, node->column);

			for (uint32 i = 0; i < batch->count; i++)
				marked[batch->slots[i]] = lengths[batch->docs[i]] != LENGTH_NULL;
		}
		else
			mark_children(search, node, batch, marked);
		batch_keep_marked(batch, marked, node->kind != PLAN_NOT);
	}
}

void
search_filter(const Search *search, Batch *batch)
{
	filter(search, search->root, batch);
}
