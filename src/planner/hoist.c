/*
 * hoist.c
 *		Has a table's scan compute the scores that the query needs further up.
 *
 * A scan hands only Vars and placeholders to the joins, sorts, aggregates and windows above it.
 * A score wrapped in a placeholder is computed by the scan, where the index can give it, and the
 * text itself travels no further.  Any other scan evaluates the call, with the same result.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/placeholder.h"
#include "optimizer/prep.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "planner/hooks.h"
#include "planner/operand.h"
#include "planner/shards.h"
#include "planner/statistics.h"

typedef struct Hoist
{
	PlannerInfo *root;
	RelOptInfo *rel;
	bool has_children;
	List *indexes;
	List *placeholders;
} Hoist;

/* Whether an outer join may put NULLs in the relation's place. */
static bool
is_nullable(Node *tree, Index relid, bool nullable)
{
	ListCell *cell;

	if (IsA(tree, RangeTblRef))
		return nullable && ((RangeTblRef *) tree)->rtindex == relid;
	if (IsA(tree, JoinExpr))
	{
		JoinExpr *join = (JoinExpr *) tree;

		return is_nullable(join->larg, relid,
						   nullable || join->jointype == JOIN_FULL ||
							   join->jointype == JOIN_RIGHT) ||
			   is_nullable(join->rarg, relid, nullable || join->jointype != JOIN_INNER);
	}
	foreach (cell, castNode(FromExpr, tree)->fromlist)
		if (is_nullable(lfirst(cell), relid, nullable))
			return true;
	return false;
}

/* A placeholder would keep postgres_fdw from sorting by the score on the shard. */
static bool
has_foreign_child(Hoist *hoist)
{
	ListCell *cell;

	foreach (cell, find_all_inheritors(hoist->root->simple_rte_array[hoist->rel->relid]->relid,
									   NoLock, NULL))
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_FOREIGN_TABLE)
			return true;
	return false;
}

static bool
index_may_give(Hoist *hoist, List *arguments)
{
	QueryTarget target;
	ListCell *cell;

	if (hoist->has_children)
		return list_length(arguments) > SCORE_SOURCE || !has_foreign_child(hoist);
	foreach (cell, hoist->indexes)
		if (index_serves(lfirst(cell), linitial(arguments), lsecond(arguments), &target))
			return true;
	return false;
}

static bool
can_hoist(Hoist *hoist, FuncExpr *score)
{
	Node *call = (Node *) score;

	return bms_equal(pull_varnos(hoist->root, call), hoist->rel->relids) &&
		   !contain_var_clause((Node *) list_copy_tail(score->args, 1)) &&
		   !contain_subplans(call) && !contain_volatile_functions(call) &&
		   !contain_agg_clause(call) && !contain_window_function(call) &&
		   !expression_returns_set(call) &&
		   !is_nullable((Node *) hoist->root->parse->jointree, hoist->rel->relid, false) &&
		   index_may_give(hoist, score->args);
}

static Node *
placeholder_for(Hoist *hoist, Node *score)
{
	ListCell *cell;

	foreach (cell, hoist->placeholders)
		if (equal(lfirst_node(PlaceHolderVar, cell)->phexpr, score))
			return copyObject(lfirst(cell));
	hoist->placeholders =
		lappend(hoist->placeholders,
				make_placeholder_expr(hoist->root, (Expr *) score, bms_copy(hoist->rel->relids)));
	return llast(hoist->placeholders);
}

static Node *
wrap_scores(Node *node, Hoist *hoist)
{
	if (node == NULL || IsA(node, PlaceHolderVar))
		return node;
	if (is_score_call(node) && can_hoist(hoist, (FuncExpr *) node))
		return placeholder_for(hoist, node);

	/* The planner already holds pointers to these, so they are changed in place. */
	if (IsA(node, WindowFunc))
		return memcpy(node, expression_tree_mutator(node, wrap_scores, hoist), sizeof(WindowFunc));
	if (IsA(node, Aggref))
		return memcpy(node, expression_tree_mutator(node, wrap_scores, hoist), sizeof(Aggref));
	if (IsA(node, TargetEntry))
		return memcpy(node, expression_tree_mutator(node, wrap_scores, hoist), sizeof(TargetEntry));
	return expression_tree_mutator(node, wrap_scores, hoist);
}

static bool
contains_score(Node *node, void *unused)
{
	return node != NULL &&
		   (is_score_call(node) || expression_tree_walker(node, contains_score, NULL));
}

void
hoist_scores(PlannerInfo *root, RelOptInfo *rel, bool has_children)
{
	Query *query = root->parse;
	Hoist hoist = {root, rel, has_children, invidx_indexes(rel, true)};

	if (hoist.indexes == NIL && !has_children)
		return;

	/*
	 * Grouping sets put NULLs in the text above the scan.  And a path that takes max(score) from a
	 * ranked scan of its own, if there is one by now, knows the aggregate as it was written.
	 */
	if (query->groupingSets != NIL || root->upper_rels[UPPERREL_GROUP_AGG] != NIL)
		return;
	if (!contains_score((Node *) root->processed_tlist, NULL) &&
		!contains_score(query->havingQual, NULL))
		return;

	/* Citus makes its shards' query from this one, and cannot write out a placeholder. */
	if (table_is_citus(root->simple_rte_array[rel->relid]->relid))
		return;

	wrap_scores((Node *) root->processed_tlist, &hoist);
	query->havingQual = wrap_scores(query->havingQual, &hoist);
#if PG_VERSION_NUM < 170000
	for (int i = 0; i < list_length(query->windowClause); i++)
		wrap_scores((Node *) list_nth_node(WindowClause, query->windowClause, i)->runCondition,
					&hoist);
#endif
}
