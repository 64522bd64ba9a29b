/*
 * lookup.c
 *		Finding conditions on "word" in a query, and making them reach the source's rows.
 *
 * In the views, words come from a lateral call of invidx_words on a table's column.  There
 * "word = 'x'" implies that the column matches x, so that is added beside it, before the planner
 * distributes conditions; indexes, partitions, row security and shards then treat it as any other.
 *
 * A function's call is also replaced by one of its twin, the same name with a leading "_", which
 * takes the comparison too.  Then invidx_words counts no other words, and invidx_build and its
 * kin, which run a query of their own, put the match in that.
 *
 * For a few whole words the text is not analyzed at all: the scan gives each row's tally of them.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "parser/parsetree.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "planner/hooks.h"
#include "planner/lookup.h"
#include "planner/operand.h"
#include "planner/stream.h"

/* "word" is the first column of every function that is looked into. */
#define WORD_ATTNUM 1

typedef struct Comparison
{
	Index word_rel;
	LookupKind kind;
	Node *operands; /* a text[] that is fixed during a scan */
} Comparison;

/* The table that the planner is opening. */
typedef struct OpenedTable
{
	PlannerInfo *root;
	RelOptInfo *rel;
	bool has_children;
} OpenedTable;

static get_relation_info_hook_type previous_relation_info;
static set_rel_pathlist_hook_type previous_pathlist;

bool
is_word_column(Node *node, Index *rel)
{
	while (IsA(node, RelabelType))
		node = (Node *) ((RelabelType *) node)->arg;
	if (!IsA(node, Var) || ((Var *) node)->varattno != WORD_ATTNUM)
		return false;
	*rel = ((Var *) node)->varno;
	return true;
}

static bool
can_be_copied(Node *expression)
{
	return !contain_volatile_functions(expression) && !contain_subplans(expression);
}

static Node *
singleton_array(Node *element)
{
	ArrayExpr *array = makeNode(ArrayExpr);

	array->array_typeid = TEXTARRAYOID;
	array->array_collid = DEFAULT_COLLATION_OID;
	array->element_typeid = TEXTOID;
	array->elements = list_make1(element);
	array->location = -1;
	return (Node *) array;
}

/* The function that an operator or a call runs, and its arguments; or InvalidOid. */
static Oid
compared_by(Node *clause, List **args)
{
	switch (nodeTag(clause))
	{
		case T_OpExpr:
			*args = ((OpExpr *) clause)->args;
			return get_opcode(((OpExpr *) clause)->opno);
		case T_ScalarArrayOpExpr:
			*args = ((ScalarArrayOpExpr *) clause)->args;
			return ((ScalarArrayOpExpr *) clause)->useOr
					   ? get_opcode(((ScalarArrayOpExpr *) clause)->opno)
					   : InvalidOid;
		case T_FuncExpr:
			*args = ((FuncExpr *) clause)->args;
			return ((FuncExpr *) clause)->funcid;
		default:
			return InvalidOid;
	}
}

static bool
match_one_comparison(Node *clause, Comparison *comparison)
{
	bool is_any = IsA(clause, ScalarArrayOpExpr);
	List *args = NIL;
	Oid function = compared_by(clause, &args);
	Node *operand;

	if (function != F_TEXTEQ && function != F_TEXTLIKE && function != F_STARTS_WITH)
		return false;
	if (is_word_column(linitial(args), &comparison->word_rel))
		operand = lsecond(args);
	else if (function == F_TEXTEQ && !is_any &&
			 is_word_column(lsecond(args), &comparison->word_rel))
		operand = linitial(args);
	else
		return false;
	if (contain_var_clause(operand) || !can_be_copied(operand) ||
		!OidIsValid(exprInputCollation(clause)) ||
		!get_collation_isdeterministic(exprInputCollation(clause)))
		return false;

	comparison->kind = function == F_TEXTEQ     ? LOOKUP_EQUAL
					   : function == F_TEXTLIKE ? LOOKUP_LIKE
												: LOOKUP_PREFIX;
	comparison->operands = is_any ? copyObject(operand) : singleton_array(copyObject(operand));
	return true;
}

/* An OR of comparisons of one kind is that comparison with ANY of their operands. */
static bool
match_comparison(Node *clause, Comparison *comparison)
{
	ListCell *cell;

	if (!is_orclause(clause))
		return match_one_comparison(clause, comparison);
	foreach (cell, ((BoolExpr *) clause)->args)
	{
		Comparison arm;

		if (IsA(lfirst(cell), ScalarArrayOpExpr) || !match_one_comparison(lfirst(cell), &arm))
			return false;
		if (foreach_current_index(cell) == 0)
			*comparison = arm;
		else if (arm.word_rel == comparison->word_rel && arm.kind == comparison->kind)
		{
			ArrayExpr *operands = castNode(ArrayExpr, comparison->operands);

			operands->elements =
				list_concat(operands->elements, castNode(ArrayExpr, arm.operands)->elements);
		}
		else
			return false;
	}
	return true;
}

/* The extension's function of that name and these argument types, or InvalidOid. */
static Oid
find_function(Oid schema, const char *name, List *args)
{
	Oid types[FUNC_MAX_ARGS];
	ListCell *cell;

	foreach (cell, args)
		types[foreach_current_index(cell)] = getBaseType(exprType(lfirst(cell)));
	return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
						   PointerGetDatum(buildoidvector(types, list_length(args))),
						   ObjectIdGetDatum(schema));
}

static List *
append_comparison(List *args, const Comparison *comparison)
{
	Const *kind =
		makeConst(CHAROID, -1, InvalidOid, 1, CharGetDatum(comparison->kind), false, true);

	return list_concat_copy(args, list_make2(kind, comparison->operands));
}

/* "body @@@= _invidx_word_query(analyzer, kind, operands)", for a call of invidx_words. */
static Node *
implied_match(PlannerInfo *root, FuncExpr *words, const Comparison *comparison)
{
	Oid schema = get_func_namespace(words->funcid);
	Expr *body = copyObject(linitial(words->args));
	List *args = append_comparison(list_make1(copyObject(lsecond(words->args))), comparison);
	Oid function = find_function(schema, "_invidx_word_query", args);
	Oid query_type = get_func_rettype(function);
	Oid match = GetSysCacheOid4(OPERNAMENSP, Anum_pg_operator_oid, CStringGetDatum("@@@="),
								ObjectIdGetDatum(getBaseType(exprType((Node *) body))),
								ObjectIdGetDatum(query_type), ObjectIdGetDatum(schema));
	FuncExpr *query = makeFuncExpr(function, query_type, args, InvalidOid, DEFAULT_COLLATION_OID,
								   COERCE_EXPLICIT_CALL);

	return eval_const_expressions(root, (Node *) make_opclause(match, BOOLOID, false, body,
															   (Expr *) query, InvalidOid,
															   exprCollation((Node *) body)));
}

FuncExpr *
words_of_table(PlannerInfo *root, Index rel, Index table)
{
	FuncExpr *call = stream_call(rt_fetch(rel, root->parse->rtable));
	const char *name = call != NULL ? get_func_name(call->funcid) : "";
	int varno;

	if ((strcmp(name, "invidx_words") != 0 && strcmp(name, "_invidx_words") != 0) ||
		list_length(call->args) != 2 || !can_be_copied((Node *) call) ||
		contain_var_clause(lsecond(call->args)) ||
		!bms_get_singleton_member(pull_varnos(root, linitial(call->args)), &varno))
		return NULL;
	return (Index) varno == table ? call : NULL;
}

static bool
is_few_words(const Comparison *comparison)
{
	const Const *constant = (const Const *) comparison->operands;
	const ArrayExpr *list = (const ArrayExpr *) comparison->operands;
	const ArrayType *array;

	if (comparison->kind != LOOKUP_EQUAL)
		return false;
	if (IsA(list, ArrayExpr))
		return !list->multidims && list_length(list->elements) <= MAX_TALLIED_WORDS;
	if (!IsA(constant, Const) || constant->constisnull)
		return false;
	array = DatumGetArrayTypeP(constant->constvalue);
	return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) <= MAX_TALLIED_WORDS;
}

/* Makes the call "_invidx_tallied_words(_invidx_tally(body, query), query)", for the match's. */
static void
take_words_from_tally(const OpenedTable *table, FuncExpr *words, const OpExpr *match)
{
	Oid schema = get_func_namespace(words->funcid);
	Node *tally = hoist_call(table->root, table->rel, table->has_children,
							 makeFuncExpr(find_function(schema, "_invidx_tally", match->args),
										  INT8ARRAYOID, copyObject(match->args), InvalidOid,
										  match->inputcollid, COERCE_EXPLICIT_CALL));

	if (tally == NULL)
		return;
	words->args = list_make2(tally, copyObject(lsecond(match->args)));
	words->funcid = find_function(schema, "_invidx_tallied_words", words->args);
}

/*
 * Each added clause follows from its neighbour, so the list means the same under any join.  Words
 * that fail a clause may be left out only where no outer join would keep their row.
 */
static Node *
add_implied_matches(const OpenedTable *table, Node *clauses, bool is_inner)
{
	PlannerInfo *root = table->root;
	List *implied = NIL;
	ListCell *cell;

	foreach (cell, castNode(List, clauses))
	{
		Comparison comparison;
		FuncExpr *words;

		if (!match_comparison(lfirst(cell), &comparison) ||
			(words = words_of_table(root, comparison.word_rel, table->rel->relid)) == NULL)
			continue;
		implied = lappend(implied, implied_match(root, words, &comparison));
		if (is_inner && is_few_words(&comparison) && is_match_call(llast(implied)) &&
			!relation_is_nullable(root, comparison.word_rel))
			take_words_from_tally(table, words, llast(implied));
	}

	/* The planner may start again after it removes a join. */
	return (Node *) list_concat_unique((List *) clauses, implied);
}

/* Goes through the conditions that have the table in scope.  Returns whether the node has it. */
static bool
imply_in_join_tree(const OpenedTable *table, Node *node)
{
	bool is_inner = !IsA(node, JoinExpr) || ((JoinExpr *) node)->jointype == JOIN_INNER;
	Node **clauses;
	List *children;
	ListCell *cell;

	if (IsA(node, RangeTblRef))
		return (Index) ((RangeTblRef *) node)->rtindex == table->rel->relid;
	if (IsA(node, JoinExpr))
	{
		clauses = &((JoinExpr *) node)->quals;
		children = list_make2(((JoinExpr *) node)->larg, ((JoinExpr *) node)->rarg);
	}
	else
	{
		clauses = &castNode(FromExpr, node)->quals;
		children = ((FromExpr *) node)->fromlist;
	}
	foreach (cell, children)
	{
		if (imply_in_join_tree(table, lfirst(cell)))
		{
			*clauses = add_implied_matches(table, *clauses, is_inner);
			return true;
		}
	}
	return false;
}

static void
look_into_table(PlannerInfo *root, Oid relid, bool is_parent, RelOptInfo *rel)
{
	if (previous_relation_info != NULL)
		previous_relation_info(root, relid, is_parent, rel);
	if (root->hasLateralRTEs && rel->reloptkind == RELOPT_BASEREL)
		imply_in_join_tree(&(OpenedTable){root, rel, is_parent}, (Node *) root->parse->jointree);
}

static void
look_into_function(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *entry)
{
	FuncExpr *call = stream_call(entry);
	Comparison best = {.kind = LOOKUP_LIKE};
	ListCell *cell;
	List *args;
	const char *name;
	Oid twin;

	if (previous_pathlist != NULL)
		previous_pathlist(root, rel, rti, entry);
	if (call == NULL)
		return;
	foreach (cell, rel->baserestrictinfo)
	{
		Comparison comparison;

		if (best.kind != LOOKUP_EQUAL &&
			match_comparison((Node *) lfirst_node(RestrictInfo, cell)->clause, &comparison))
			best = comparison;
	}
	if (best.operands == NULL)
		return;
	args = append_comparison(call->args, &best);
	name = get_func_name(call->funcid);
	twin = find_function(get_func_namespace(call->funcid),
						 name[0] == '_' ? name : psprintf("_%s", name), args);
	if (is_stream_function(twin))
	{
		call->funcid = twin;
		call->args = args;
	}
}

void
lookup_install_hooks(void)
{
	previous_relation_info = get_relation_info_hook;
	get_relation_info_hook = look_into_table;
	previous_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = look_into_function;
}
