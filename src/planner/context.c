/*
 * context.c
 *		The PlannerInfo that a call's Vars refer to.
 *
 * In two places the planner simplifies an expression under a PlannerInfo that its Vars do not
 * refer to.  Binding there would take the analyzer of some other table.  A call that is left
 * alone by mistake raises an error when it runs.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "compat.h"
#include "planner/context.h"

static bool
calls_function(Node *node, Oid *function)
{
	if (node == NULL)
		return false;
	if ((IsA(node, FuncExpr) && ((FuncExpr *) node)->funcid == *function) ||
		(IsA(node, OpExpr) && ((OpExpr *) node)->opfuncid == *function))
		return true;
	return expression_tree_walker(node, calls_function, function);
}

/*
 * Functions in FROM are simplified early, and in a subquery that is being pulled up, under a
 * PlannerInfo that skips a level.  Lateral ones are simplified again once hasLateralRTEs is set.
 */
static bool
defer_function_in_from(PlannerInfo *root, Oid function)
{
	bool deferred = false;
	ListCell *cell;

	if (root->hasLateralRTEs)
		return false;
	foreach (cell, root->parse->rtable)
	{
		RangeTblEntry *rte = lfirst(cell);

		if (rte->rtekind == RTE_FUNCTION && calls_function((Node *) rte->functions, &function))
			deferred = rte->lateral = true;
	}
	return deferred;
}

static bool
uses_subplan(Node *node, int *plan_id)
{
	if (node == NULL || IsA(node, Query))
		return false;
	if (IsA(node, SubPlan) && ((SubPlan *) node)->plan_id == *plan_id)
		return true;
	return expression_tree_walker(node, uses_subplan, plan_id);
}

/*
 * Having planned an EXISTS, the planner tries a hashed form of it, and simplifies its WHERE under
 * the outer query.  At that time, and only then, nothing refers to the newest subplan yet.
 */
static bool
is_rewriting_exists(PlannerInfo *root)
{
	int newest = list_length(root->glob->subroots);
	PlannerInfo *subroot = newest > 0 ? llast(root->glob->subroots) : NULL;

	return subroot != NULL && subroot->parent_root == root &&
		   !uses_subplan((Node *) root->init_plans, &newest) &&
		   !uses_subplan((Node *) root->append_rel_list, &newest) &&
		   !query_tree_walker(root->parse, uses_subplan, &newest, 0);
}

bool
find_planner_context(PlannerInfo **root, FuncExpr *call)
{
	if (*root == NULL || (*root)->parse == NULL || (*root)->glob == NULL)
		return true;
	if (!is_rewriting_exists(*root))
		return !defer_function_in_from(*root, call->funcid);

	/* What refers only to outer queries becomes a hash key, which is not simplified again. */
	*root = llast((*root)->glob->subroots);
	return !contain_var_clause((Node *) call);
}
