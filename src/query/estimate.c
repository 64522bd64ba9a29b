/*
 * estimate.c
 *		Guesses how many rows a search matches, from the dictionary alone.
 */
#include "postgres.h"

#include <math.h>

#include "query/plan.h"

/* Of the rows with all its words, those where a phrase has them in order. */
#define PHRASE_FRACTION 0.25

/* Walking the dictionary for a typo would cost as much as the search. */
#define TYPO_EXTRA_ROWS 20

static void
add_rows(void *total, const char *word, uint32 length, uint32 rows)
{
	*(double *) total += rows;
}

/* Words that are asked for together go together more often than by chance. */
static double
both(double a, double b)
{
	return Min(a, b) * sqrt(Max(a, b));
}

static double
either(double a, double b)
{
	return a + b - a * b;
}

static double
term_fraction(const Term *term, double nrows)
{
	const QueryTerm *definition = term->definition;
	bool is_phrase = definition->kind == TERM_PHRASE;
	double fraction = is_phrase ? 1 : 0;

	if (definition->kind == TERM_WORD || definition->kind == TERM_PREFIX)
	{
		double rows = 0;

		searcher_visit_words(term->searcher, term->column, definition, add_rows, &rows);
		return definition->kind == TERM_WORD ? rows / nrows : 1 - exp(-rows / nrows);
	}

	for (int i = 0; i < definition->nparts; i++)
	{
		double part = term_fraction(&term->siblings[definition->parts[i].term], nrows);

		fraction = is_phrase ? both(fraction, part) : either(fraction, part);
	}
	if (definition->kind == TERM_TYPO)
		return Min(fraction + TYPO_EXTRA_ROWS / nrows, 1);
	return is_phrase ? fraction * PHRASE_FRACTION : fraction;
}

static double
node_fraction(const PlanNode *node, double nrows)
{
	double fraction = node->kind == PLAN_OR ? 0 : 1;

	if (node->kind == PLAN_LEAF)
		return term_fraction(node->leaf->term, nrows);
	if (node->kind == PLAN_NOT)
		return 1 - node_fraction(node->children[0], nrows);
	for (int i = 0; i < node->nchildren; i++)
	{
		double child = node_fraction(node->children[i], nrows);

		fraction = node->kind == PLAN_OR ? either(fraction, child) : both(fraction, child);
	}
	return fraction;
}

double
search_estimate(Search *search)
{
	const SegmentSet *set = search->searcher->segments;
	double nrows = 0;

	search_plan(search);
	for (int i = 0; i < set->nsegments; i++)
		nrows += set->segments[i]->ndocs;
	return nrows > 0 ? nrows * node_fraction(search->root, nrows) : 0;
}
