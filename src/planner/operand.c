/*
 * operand.c
 *		What an index can do for a query: the matches that it can find and the scores it can give.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat.h"
#include "index/view.h"
#include "planner/bind.h"
#include "planner/column.h"
#include "planner/operand.h"
#include "planner/row.h"
#include "planner/statistics.h"

/* invidx_query(query, match, operators, analyzer, synonyms) */
#define CONSTRUCTOR_ARGUMENTS 5
#define CONSTRUCTOR_ANALYZER 3

static bool
function_is(Oid function, PGFunction address)
{
	FmgrInfo info;

	if (function < FirstNormalObjectId || !OidIsValid(get_func_support(function)))
		return false;
	fmgr_info(function, &info);
	return info.fn_addr == address;
}

bool
is_match_function(Oid function)
{
	return function_is(function, invidx_match);
}

bool
is_match_call(Node *node)
{
	OpExpr *match = (OpExpr *) node;

	if (!IsA(node, OpExpr))
		return false;
	set_opfuncid(match);
	return is_match_function(match->opfuncid);
}

bool
is_score_call(Node *node)
{
	FuncExpr *call = (FuncExpr *) node;

	return IsA(node, FuncExpr) &&
		   (call->funcresulttype == FLOAT8OID
				? function_is(call->funcid, invidx_score)
				: call->funcresulttype == INT8ARRAYOID && function_is(call->funcid, invidx_tally));
}

bool
is_tally(const Operand *score)
{
	return exprType(score->call) == INT8ARRAYOID;
}

bool
gives_tally(const IndexUse *use)
{
	return use->scores != NIL && is_tally(linitial(use->scores));
}

List *
invidx_indexes(RelOptInfo *rel, bool all)
{
	List *indexes = NIL;
	ListCell *cell;

	foreach (cell, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		if (index->relam >= FirstNormalObjectId && index->relam == invidx_access_method() &&
			!index->hypothetical && (all || index->indpred == NIL || index->predOK))
			indexes = lappend(indexes, index);
	}
	return indexes;
}

static const Analyzer *
constant_analyzer(Node *name)
{
	if (!IsA(name, Const) || ((Const *) name)->constisnull || exprType(name) != TEXTOID)
		return NULL;
	return analyzer_lookup(TextDatumGetCString(((Const *) name)->constvalue));
}

/* By name alone, so the function may be anyone's, with arguments of any type. */
static bool
is_call_of(Node *node, const char *name, int nargs)
{
	return IsA(node, FuncExpr) && list_length(((FuncExpr *) node)->args) == nargs &&
		   strcmp(get_func_name(((FuncExpr *) node)->funcid), name) == 0;
}

/* A guess, or NULL.  A scan that finds another analyzer at run time does without its index. */
static const Analyzer *
expected_analyzer(Node *query)
{
	const QueryValue *constant = constant_query(query);

	if (constant != NULL)
		return query_value_analyzer(constant);
	if (is_call_of(query, "invidx_query", CONSTRUCTOR_ARGUMENTS))
		return constant_analyzer(list_nth(((FuncExpr *) query)->args, CONSTRUCTOR_ANALYZER));
	if (is_call_of(query, "_invidx_bind", 2))
	{
		Node *given = linitial(((FuncExpr *) query)->args);
		const Analyzer *own = exprType(given) == exprType(query) ? expected_analyzer(given) : NULL;

		return own != NULL ? own : constant_analyzer(lsecond(((FuncExpr *) query)->args));
	}
	return NULL;
}

static bool
add_index_column(IndexOptInfo *index, Node *text, QueryTarget *target)
{
	ListCell *cell;

	foreach (cell, index->indextlist)
	{
		Node *key = strip_relabeling((Node *) lfirst_node(TargetEntry, cell)->expr);

		if (foreach_current_index(cell) < index->nkeycolumns && equal(key, strip_relabeling(text)))
		{
			target->columns[target->ncolumns++] = foreach_current_index(cell);
			return true;
		}
	}
	return false;
}

/* The text in coalesce(text, ''), which as an ARRAY's element is as good as the whole; or NULL. */
static Node *
coalesced_text(Node *node)
{
	CoalesceExpr *coalesce = (CoalesceExpr *) strip_relabeling(node);
	Const *otherwise;

	if (!IsA(coalesce, CoalesceExpr) || list_length(coalesce->args) != 2)
		return NULL;
	otherwise = lsecond(coalesce->args);
	return IsA(otherwise, Const) && !otherwise->constisnull &&
				   (otherwise->consttype == TEXTOID || otherwise->consttype == VARCHAROID) &&
				   toast_raw_datum_size(otherwise->constvalue) == VARHDRSZ
			   ? linitial(coalesce->args)
			   : NULL;
}

static bool
add_element(IndexOptInfo *index, Node *element, QueryTarget *target)
{
	Node *text = coalesced_text(element);

	return add_index_column(index, element, target) ||
		   (text != NULL && add_index_column(index, text, target));
}

static bool
index_holds(IndexOptInfo *index, Node *body, QueryTarget *target)
{
	ArrayExpr *array = (ArrayExpr *) strip_relabeling(body);
	ListCell *cell;

	memset(target, 0, sizeof(QueryTarget));
	if (add_index_column(index, body, target))
		return true;
	target->is_array = true;
	if (!IsA(array, ArrayExpr))
		return add_element(index, body, target);
	if (array->multidims || array->elements == NIL || list_length(array->elements) > INDEX_MAX_KEYS)
		return false;
	foreach (cell, array->elements)
		if (!add_element(index, lfirst(cell), target))
			return false;
	return true;
}

bool
index_serves(IndexOptInfo *index, Node *body, Node *query, QueryTarget *target)
{
	const Analyzer *expected;
	Relation relation;
	bool serves;

	if (!index_holds(index, body, target))
		return false;
	expected = expected_analyzer(query);
	relation = index_open(index->indexoid, NoLock);
	serves = expected == NULL || expected == index_analyzer(relation);
	index_close(relation, NoLock);
	return serves;
}

bool
is_scan_constant(PlannerInfo *root, Node *expression, RelOptInfo *rel)
{
	return !bms_overlap(pull_varnos(root, expression), rel->relids) &&
		   !contain_volatile_functions(expression) && !contain_subplans(expression);
}

static Operand *
make_operand(PlannerInfo *root, IndexOptInfo *index, Node *call, List *arguments)
{
	Operand *operand = palloc0(sizeof(Operand));

	operand->call = call;
	operand->arguments = arguments;
	if (index_serves(index, linitial(arguments), lsecond(arguments), &operand->target) &&
		is_scan_constant(root, (Node *) list_copy_tail(arguments, 1), index->rel))
		return operand;
	return NULL;
}

Operand *
find_score(const IndexUse *use, Node *node)
{
	ListCell *cell;

	foreach (cell, use->scores)
		if (equal(((Operand *) lfirst(cell))->call, node))
			return lfirst(cell);
	return NULL;
}

static bool
condition_rejects_null(const IndexUse *use, int column)
{
	ListCell *cell;

	foreach (cell, use->conditions)
	{
		const QueryTarget *target = &((Operand *) lfirst(cell))->target;

		if (!target->is_array && target->columns[0] == column)
			return true;
	}
	return false;
}

/* The index gives 0 for a NULL text, whose score is NULL.  False if the scan could not tell. */
static bool
handle_null_text(PlannerInfo *root, const IndexUse *use, Operand *score)
{
	int column = score->target.columns[0];
	AttrNumber attnum = (AttrNumber) use->index->indexkeys[column];
	Relation table;

	if (score->target.is_array || condition_rejects_null(use, column))
		return true;
	if (attnum == 0)
		return false;
	table = table_open(root->simple_rte_array[use->index->rel->relid]->relid, NoLock);
	if (!column_is_never_null(RelationGetDescr(table), attnum))
		score->nullable = attnum;
	table_close(table, NoLock);
	return true;
}

/* An index on the expression ARRAY[title, body] makes it one column for the statistics. */
static bool
source_fits(const Operand *score)
{
	Const *source = llast(score->arguments);

	return list_length(score->arguments) <= SCORE_SOURCE ||
		   (IsA(source, Const) && !source->constisnull &&
			source_columns(DatumGetArrayTypeP(source->constvalue)) == score->target.ncolumns);
}

/* Whether its only columns are those that every path of the relation has as parameters. */
static bool
is_given_laterally(Node *expression, const RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, pull_var_clause(expression, PVC_INCLUDE_PLACEHOLDERS))
		if (!IsA(lfirst(cell), Var) ||
			!bms_is_member(lfirst_node(Var, cell)->varno, rel->lateral_relids))
			return false;
	return true;
}

/* Tallies are read for one column, and beside no score. */
static bool
can_supply(PlannerInfo *root, const IndexUse *use, Operand *score)
{
	if (!is_given_laterally((Node *) list_copy_tail(score->arguments, 1), use->index->rel) ||
		gives_tally(use))
		return false;
	if (is_tally(score))
		return use->scores == NIL && !score->target.is_array;
	return source_fits(score) && handle_null_text(root, use, score);
}

typedef struct ScoreFinder
{
	PlannerInfo *root;
	IndexUse *use;
} ScoreFinder;

static bool
collect_scores(Node *node, ScoreFinder *finder)
{
	IndexUse *use = finder->use;
	Operand *score;

	if (node == NULL || find_score(use, node) != NULL)
		return false;
	if (!is_score_call(node))
		return expression_tree_walker(node, collect_scores, finder);
	score = make_operand(finder->root, use->index, node, ((FuncExpr *) node)->args);
	if (score != NULL && can_supply(finder->root, use, score))
		use->scores = lappend(use->scores, score);
	return false;
}

IndexUse *
index_use(PlannerInfo *root, IndexOptInfo *index, List *clauses, List *outputs)
{
	IndexUse *use = palloc0(sizeof(IndexUse));
	ScoreFinder finder = {root, use};
	ListCell *cell;

	use->index = index;
	foreach (cell, clauses)
	{
		RestrictInfo *clause = lfirst(cell);
		Node *call = (Node *) clause->clause;
		Operand *condition = NULL;

		if (is_match_call(call) && restriction_is_securely_promotable(clause, index->rel))
			condition = make_operand(root, index, call, ((OpExpr *) call)->args);
		if (condition == NULL)
			use->filters = lappend(use->filters, clause);
		else
		{
			use->conditions = lappend(use->conditions, condition);
			use->condition_clauses = lappend(use->condition_clauses, clause);
		}
	}
	collect_scores((Node *) outputs, &finder);
	collect_scores((Node *) extract_actual_clauses(use->filters, false), &finder);
	return use;
}
