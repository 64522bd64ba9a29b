/*
 * plan.c
 *		Turns a search's conditions and score into one tree, and sets it on a segment.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "query/plan.h"
#include "query/row.h"

Search *
search_create(Searcher *searcher)
{
	Search *search = MemoryContextAllocZero(searcher->context, sizeof(Search));

	search->searcher = searcher;
	search->segment_number = -1;
	search->last_ranked.score = INFINITY;
	return search;
}

void
search_require(Search *search, const QueryTarget *condition)
{
	Assert(search->root == NULL);
	ARRAY_APPEND(search->searcher->context, search->conditions, *condition);
}

void
search_score_by(Search *search, const QueryTarget *target, const Scorer *scorer)
{
	Assert(search->root == NULL);
	search->scored = *target;
	search->scorer = scorer;
}

static Leaf *
add_leaf(Search *search, Term *term)
{
	Leaf *leaf = &search->leaves[search->nleaves++];

	leaf->term = term;
	leaf->bm25.base = 1;
	term->leaf = leaf;
	return leaf;
}

static void
add_scored_leaves(Search *search)
{
	const QueryTarget *target = &search->scored;

	for (int column = 0; column < target->ncolumns; column++)
	{
		Term *terms = searcher_terms(search->searcher, target->query, target->columns[column]);

		for (int term = 0; term < target->query->nterms; term++)
		{
			const Bm25 *bm25 = scorer_term(search->scorer, column, term);

			if (bm25->weight > 0)
				add_leaf(search, &terms[term])->bm25 = *bm25;
		}
	}
	search->nscored = search->nleaves;
}

static PlanNode *
make_node(PlanKind kind, int max_children)
{
	PlanNode *node = palloc0(sizeof(PlanNode) + max_children * sizeof(PlanNode *));

	node->kind = kind;
	node->children = (PlanNode **) (node + 1);
	return node;
}

static PlanNode *
simplify(PlanNode *node)
{
	return node->nchildren == 1 && node->kind != PLAN_NOT ? node->children[0] : node;
}

static PlanNode *
plan_term(Search *search, const QueryTarget *target, int number)
{
	PlanNode *either = make_node(PLAN_OR, target->ncolumns);

	for (int i = 0; i < target->ncolumns; i++)
	{
		Term *term = &searcher_terms(search->searcher, target->query, target->columns[i])[number];
		PlanNode *node = make_node(PLAN_LEAF, 0);

		node->leaf = term->leaf != NULL ? term->leaf : add_leaf(search, term);
		node->has_phrase = term->definition->kind == TERM_PHRASE;
		either->children[either->nchildren++] = node;
	}
	return simplify(either);
}

static PlanNode *
plan_node(Search *search, const QueryTarget *target, const QueryNode *source)
{
	PlanNode *node;

	check_stack_depth();
	if (source->op == QUERY_TERM)
		return plan_term(search, target, source->term);

	node = make_node(source->op == QUERY_AND  ? PLAN_AND
					 : source->op == QUERY_OR ? PLAN_OR
											  : PLAN_NOT,
					 source->nchildren);
	for (int i = 0; i < source->nchildren; i++)
		node->children[node->nchildren++] = plan_node(search, target, source->children[i]);
	return simplify(node);
}

/* Only then does NULL, which matches nothing, differ from a text with no words. */
static bool
matches_empty_text(const SearchQuery *query)
{
	return query_node_holds(query->root, palloc0(query->nterms * sizeof(uint64)));
}

static PlanNode *
plan_conditions(Search *search)
{
	PlanNode *all = make_node(PLAN_AND, 2 * (int) search->conditions.count);

	for (size_t i = 0; i < search->conditions.count; i++)
	{
		const QueryTarget *target = &search->conditions.items[i];

		all->children[all->nchildren++] = plan_node(search, target, target->query->root);
		if (!target->is_array && matches_empty_text(target->query))
		{
			all->children[all->nchildren] = make_node(PLAN_NOT_NULL, 0);
			all->children[all->nchildren++]->column = target->columns[0];
		}
	}
	return simplify(all);
}

static void
mark_required(PlanNode *node)
{
	if (node->kind == PLAN_LEAF)
		node->leaf->required = true;
	for (int i = 0; node->kind == PLAN_AND && i < node->nchildren; i++)
		mark_required(node->children[i]);
}

static size_t
count_terms(const QueryTarget *target)
{
	return target->ncolumns > 0 ? (size_t) target->ncolumns * target->query->nterms : 0;
}

void
search_plan(Search *search)
{
	size_t max_leaves = count_terms(&search->scored);
	MemoryContext caller;

	if (search->root != NULL)
		return;
	caller = MemoryContextSwitchTo(search->searcher->context);
	for (size_t i = 0; i < search->conditions.count; i++)
		max_leaves += count_terms(&search->conditions.items[i]);
	search->leaves = palloc0(max_leaves * sizeof(Leaf));

	add_scored_leaves(search);
	search->root = plan_conditions(search);
	mark_required(search->root);
	for (int i = 0; i < search->nleaves; i++)
		search->leaves[i].term->leaf = NULL;
	MemoryContextSwitchTo(caller);
}

static int
compare_costs(const void *a, const void *b)
{
	int64 left = (*(PlanNode *const *) a)->cost;
	int64 right = (*(PlanNode *const *) b)->cost;

	return (left > right) - (left < right);
}

static void
set_costs(PlanNode *node)
{
	int64 sum = 0;

	for (int i = 0; i < node->nchildren; i++)
	{
		set_costs(node->children[i]);
		node->has_phrase |= node->children[i]->has_phrase;
		sum = node->children[i]->cost > COST_ALL_ROWS - sum ? COST_ALL_ROWS
															: sum + node->children[i]->cost;
	}

	if (node->kind == PLAN_LEAF)
		node->cost = node->leaf->reader != NULL ? node->leaf->reader->driver->list->ndocs : 0;
	else if (node->kind == PLAN_OR)
		node->cost = sum;
	else if (node->kind == PLAN_AND && node->nchildren > 0)
	{
		qsort(node->children, node->nchildren, sizeof(PlanNode *), compare_costs);
		node->cost = node->children[0]->cost;
	}
	else
		node->cost = COST_ALL_ROWS;
}

void
search_enter_segment(Search *search, int segment_number)
{
	MemoryContext caller;

	if (search->segment_context == NULL)
		search->segment_context = AllocSetContextCreate(
			search->searcher->context, "invidx segment search", ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(search->segment_context);
	caller = MemoryContextSwitchTo(search->segment_context);

	search->segment_number = segment_number;
	search->segment = search->searcher->segments->segments[segment_number];
	for (int i = 0; i < search->nleaves; i++)
	{
		Leaf *leaf = &search->leaves[i];

		leaf->reader = term_reader_open(leaf->term, segment_number);
		if (search->scorer != NULL && leaf->reader != NULL)
			leaf->lengths = segment_lengths(search->segment, leaf->term->column);
	}
	set_costs(search->root);
	MemoryContextSwitchTo(caller);
}
