/*
 * hoist.c
 *		Has a table's scan compute the scores that the query needs further up.
 *
 * A scan hands only Vars and placeholders to the joins, sorts, aggregates and windows above it.
 * A score wrapped in a placeholder is computed by the scan, where the index can give it, and the
 * text itself travels no further.  Any other scan evaluates the call, with the same result.
 *
 * A score's query may come from another relation of a join.  The placeholder then makes the table
 * depend on that one, as LATERAL would.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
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
	Relids outer; /* the relation that its placeholders take queries from, if any */
} Hoist;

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

bool
relation_is_nullable(PlannerInfo *root, Index relid)
{
	return is_nullable((Node *) root->parse->jointree, relid, false);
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

	/* Citus makes its shards' query from this one, and cannot write out a placeholder. */
	if (table_is_citus(hoist->root->simple_rte_array[hoist->rel->relid]->relid))
		return false;
	if (hoist->has_children)
		return list_length(arguments) > SCORE_SOURCE || !has_foreign_child(hoist);
	foreach (cell, hoist->indexes)
		if (index_serves(lfirst(cell), linitial(arguments), lsecond(arguments), &target))
			return true;
	return false;
}

static bool
contains_match_for(Node *node, FuncExpr *score)
{
	if (node == NULL)
		return false;
	if (is_match_call(node) && equal(lsecond(((OpExpr *) node)->args), lsecond(score->args)) &&
		equal(linitial(((OpExpr *) node)->args), linitial(score->args)))
		return true;
	return expression_tree_walker(node, contains_match_for, score);
}

static bool
has_lateral_placeholder(Node *node, Hoist *hoist)
{
	if (node == NULL)
		return false;
	if (IsA(node, PlaceHolderVar) &&
		!bms_equal(((PlaceHolderVar *) node)->phrels, hoist->rel->relids))
		return !bms_is_subset(pull_varnos(hoist->root, (Node *) ((PlaceHolderVar *) node)->phexpr),
							  ((PlaceHolderVar *) node)->phrels);
	return expression_tree_walker(node, has_lateral_placeholder, hoist);
}

/*
 * Whether the table may depend on "outer".  That costs no good plan if it is matched against the
 * same query.  It makes no cycle if no other table has been made to depend so, and either "outer"
 * comes first, as LATERAL requires, or nothing is lateral yet.
 */
static bool
can_depend_on(Hoist *hoist, Relids outer, FuncExpr *score)
{
	PlannerInfo *root = hoist->root;
	Query *query = root->parse;
	int relid;

	if (!bms_get_singleton_member(outer, &relid) || bms_overlap(outer, hoist->rel->relids) ||
		query->commandType != CMD_SELECT || query->rowMarks != NIL ||
		(hoist->has_children && enable_partitionwise_join) || relation_is_nullable(root, relid) ||
		!contains_match_for((Node *) query->jointree, score))
		return false;
	if (hoist->outer == NULL && (root->simple_rel_array[relid] != NULL || !root->hasLateralRTEs) &&
		!has_lateral_placeholder((Node *) list_make2(root->processed_tlist, query->havingQual),
								 hoist))
	{
		hoist->outer = outer;
		root->hasLateralRTEs = true;
	}
	return bms_equal(hoist->outer, outer);
}

static bool
can_hoist(Hoist *hoist, FuncExpr *score)
{
	Node *call = (Node *) score;
	Node *rest = (Node *) list_copy_tail(score->args, 1);

	return bms_equal(pull_varnos(hoist->root, linitial(score->args)), hoist->rel->relids) &&
		   !contain_subplans(call) && !contain_volatile_functions(call) &&
		   !contain_agg_clause(call) && !contain_window_function(call) &&
		   !expression_returns_set(call) && !relation_is_nullable(hoist->root, hoist->rel->relid) &&
		   index_may_give(hoist, score->args) &&
		   (!contain_var_clause(rest) ||
			can_depend_on(hoist, pull_varnos(hoist->root, rest), score));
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

Node *
hoist_call(PlannerInfo *root, RelOptInfo *rel, bool has_children, FuncExpr *call)
{
	Hoist hoist = {root, rel, has_children, invidx_indexes(rel, true)};

	return enable_indexscan && can_hoist(&hoist, call) ? placeholder_for(&hoist, (Node *) call)
													   : NULL;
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

	wrap_scores((Node *) root->processed_tlist, &hoist);
	query->havingQual = wrap_scores(query->havingQual, &hoist);
#if PG_VERSION_NUM < 170000
	for (int i = 0; i < list_length(query->windowClause); i++)
		wrap_scores((Node *) list_nth_node(WindowClause, query->windowClause, i)->runCondition,
					&hoist);
#endif
}
