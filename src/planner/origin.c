/*
 * origin.c
 *		The table columns that a piece of text in a query comes from.
 *
 * The answer must not depend on which subqueries the planner has pulled up.  So an expression
 * whose Vars all come from one subquery is restated in that subquery's terms, as pulling it up
 * would do, until it stands on tables.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/relation.h"
#include "catalog/namespace.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat.h"
#include "planner/column.h"
#include "planner/origin.h"

#define WHOLE_VALUE (-1)

/* The query whose Vars an expression holds, within those that enclose it. */
typedef struct Scope
{
	Query *query;
	const struct Scope *outer;
} Scope;

typedef struct Tracer
{
	Trace *trace;
	const Scope *scope;
	int element;      /* of the ARRAY; WHOLE_VALUE until the first operation on the text */
	List *open_ctes;  /* those being traced, so that recursive ones end */
	int contributors; /* operands of the current operation that added origins */
} Tracer;

static void trace_node(Tracer tracer, Node *node);

static void
give_up(Tracer tracer)
{
	tracer.trace->unknown =
		_("The text is a column's, but here its table is not known or its index could change.");
}

static const Scope *
enclosing_scope(const Scope *scope, Index levels)
{
	for (; scope != NULL && levels > 0; levels--)
		scope = scope->outer;
	return scope;
}

/*
 * Numbers, dates and the like have no say in the analyzer of an expression.  XML has: its cast to
 * text is a mere relabeling, so an index on that cast is one on the column.
 */
static bool
type_holds_text(Oid type)
{
	Oid base = getBaseType(type);
	Oid element = get_element_type(base);
	char category;
	bool preferred;

	get_type_category_preferred(OidIsValid(element) ? element : base, &category, &preferred);
	return category == TYPCATEGORY_STRING || base == JSONBOID || base == XMLOID;
}

static void
add_origin(Tracer tracer, Origin origin)
{
	ListCell *cell;

	if (tracer.element == WHOLE_VALUE && tracer.trace->nelements > 1)
		tracer.trace->blended = true;
	origin.element = Max(tracer.element, 0);
	foreach (cell, tracer.trace->origins)
		if (memcmp(lfirst(cell), &origin, sizeof(Origin)) == 0)
			return;
	tracer.trace->origins =
		lappend(tracer.trace->origins, memcpy(palloc(sizeof(Origin)), &origin, sizeof(Origin)));
}

/* Looks through what only passes a value on, and selects the fields of rows. */
static Node *
simplify(Node *node)
{
	node = strip_relabeling(node);
	if (IsA(node, PlaceHolderVar))
		return simplify((Node *) ((PlaceHolderVar *) node)->phexpr);
	if (IsA(node, FieldSelect))
	{
		FieldSelect *field = (FieldSelect *) node;
		Node *row = simplify((Node *) field->arg);

		if (IsA(row, Var) && ((Var *) row)->varattno == 0)
			return (Node *) makeVar(((Var *) row)->varno, field->fieldnum, field->resulttype,
									field->resulttypmod, field->resultcollid,
									((Var *) row)->varlevelsup);
		if (IsA(row, RowExpr) && field->fieldnum <= list_length(((RowExpr *) row)->args) &&
			list_nth(((RowExpr *) row)->args, field->fieldnum - 1) != NULL)
			return simplify(list_nth(((RowExpr *) row)->args, field->fieldnum - 1));
	}
	return node;
}

/* Sets *first to a Var; true if the expression also depends on another relation. */
static bool
spans_relations(Node *node, Var **first)
{
	if (node == NULL)
		return false;
	if (IsA(node, SubLink))
		return true;
	if (!IsA(node, Var))
		return expression_tree_walker(node, spans_relations, first);
	if (*first == NULL)
		*first = (Var *) node;
	return (*first)->varno != ((Var *) node)->varno ||
		   (*first)->varlevelsup != ((Var *) node)->varlevelsup;
}

/* Replaces each Var by its entry in "columns", or with NIL by the same column of relation 1. */
static Node *
restate(Node *node, List *columns)
{
	Var *var = (Var *) node;
	RowExpr *row;

	if (node == NULL)
		return NULL;
	if (IsA(node, PlaceHolderVar))
		return restate((Node *) ((PlaceHolderVar *) node)->phexpr, columns);
	if (!IsA(node, Var))
		return expression_tree_mutator(node, restate, columns);
	if (columns == NIL)
		return (Node *) makeVar(1, var->varattno, var->vartype, var->vartypmod, var->varcollid, 0);
	if (var->varattno > 0 && var->varattno <= list_length(columns))
		return list_nth(columns, var->varattno - 1);
	row = makeNode(RowExpr);
	row->args = columns;
	row->row_typeid = RECORDOID;
	return (Node *) row;
}

static List *
output_columns(Query *query)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, query->commandType == CMD_SELECT ? query->targetList : query->returningList)
		if (!lfirst_node(TargetEntry, cell)->resjunk)
			columns = lappend(columns, lfirst_node(TargetEntry, cell)->expr);
	return columns;
}

static void
trace_through(Tracer tracer, Node *node, List *columns)
{
	if (columns != NIL)
		trace_node(tracer, restate(node, columns));
}

/* Traces an expression over the output of a query that stands in tracer.scope. */
static void
trace_query(Tracer tracer, Node *node, Query *query)
{
	Scope scope = {query, tracer.scope};
	ListCell *cell;

	check_stack_depth();
	tracer.scope = &scope;
	if (query == NULL)
		give_up(tracer);
	else if (query->setOperations == NULL)
		trace_through(tracer, node, output_columns(query));
	else
		foreach (cell, query->rtable)
			if (lfirst_node(RangeTblEntry, cell)->rtekind == RTE_SUBQUERY)
				trace_query(tracer, node, lfirst_node(RangeTblEntry, cell)->subquery);
}

static void
trace_cte(Tracer tracer, Node *node, RangeTblEntry *rte)
{
	ListCell *cell;

	tracer.scope = enclosing_scope(tracer.scope, rte->ctelevelsup);
	foreach (cell, tracer.scope != NULL ? tracer.scope->query->cteList : NIL)
	{
		CommonTableExpr *cte = lfirst(cell);

		if (strcmp(cte->ctename, rte->ctename) != 0)
			continue;
		if (list_member_ptr(tracer.open_ctes, cte))
			return;
		tracer.open_ctes = lappend(list_copy(tracer.open_ctes), cte);
		trace_query(tracer, node, (Query *) cte->ctequery);
		return;
	}
	give_up(tracer);
}

static void
trace_table_columns(Tracer tracer, Relation table, bool inherits, AttrNumber attnum)
{
	for (int i = 1; i <= RelationGetNumberOfAttributes(table); i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), i - 1);

		if ((attnum == i || attnum == 0) && !column->attisdropped &&
			type_holds_text(column->atttypid))
			add_origin(tracer, (Origin){RelationGetRelid(table), inherits, InvalidOid, i});
	}
	tracer.trace->blended |= attnum == 0;
}

static bool
trace_indexed_expression(Tracer tracer, Relation table, bool inherits, Node *node)
{
	List *indexes;
	IndexColumn *first;

	if (!table->rd_rel->relhasindex || contain_mutable_functions(node) ||
		contain_aggs_of_level(node, 0) || contain_windowfuncs(node))
		return false;
	indexes =
		key_indexes(table, strip_relabeling(eval_const_expressions(NULL, restate(node, NIL))));
	if (indexes == NIL)
		return false;
	first = linitial(indexes);
	add_origin(tracer, (Origin){RelationGetRelid(table), inherits, first->index, first->column});
	return true;
}

/* The planner puts a virtual column's expression in its place, in each query as it gets to it. */
static bool
trace_virtual_columns(Tracer tracer, Relation table, bool inherits, Node *node)
{
#if PG_VERSION_NUM >= 180000
	const TupleConstr *constraints = RelationGetDescr(table)->constr;
	RangeTblEntry rte = {.type = T_RangeTblEntry,
						 .rtekind = RTE_RELATION,
						 .relid = RelationGetRelid(table),
						 .inh = inherits};
	Query query = {.type = T_Query};
	Scope scope = {&query};
	Node *expanded;

	if (constraints == NULL || !constraints->has_generated_virtual)
		return false;
	node = restate(node, NIL);
	expanded = expand_generated_columns_in_expr(node, table, 1);
	if (equal(expanded, node))
		return false;
	query.rtable = list_make1(&rte);
	tracer.scope = &scope;
	trace_node(tracer, expanded);
	return true;
#else
	return false;
#endif
}

static bool
trace_relation(Tracer tracer, Node *node, Oid relid, bool inherits)
{
	Relation table = relation_open(relid, AccessShareLock);
	bool traced = true;

	inherits &= table->rd_rel->relhassubclass;
	if (table->rd_rel->relkind == RELKIND_VIEW)
	{
		tracer.scope = NULL;
		trace_query(tracer, node, get_view_query(table));
	}
	else if (trace_virtual_columns(tracer, table, inherits, node))
		traced = true;
	else if (IsA(node, Var))
		trace_table_columns(tracer, table, inherits, ((Var *) node)->varattno);
	else
		traced = trace_indexed_expression(tracer, table, inherits, node);
	relation_close(table, NoLock);
	return traced;
}

/* A function gives a table's rows if it is declared to; otherwise the text of its arguments. */
static bool
trace_functions(Tracer tracer, Node *node, List *functions)
{
	Oid table = get_typ_typrelid(exprType(linitial_node(RangeTblFunction, functions)->funcexpr));

	if (list_length(functions) == 1 && OidIsValid(table) &&
		get_rel_relkind(table) != RELKIND_COMPOSITE_TYPE)
		return trace_relation(tracer, node, table, true);
	if (IsA(node, Var))
		trace_node(tracer, (Node *) functions);
	return IsA(node, Var);
}

/* Traces an expression whose Vars are all of one relation.  False leaves it to its operands. */
static bool
trace_range(Tracer tracer, Node *node, const Var *var)
{
	RangeTblEntry *rte;
	ListCell *cell;

	tracer.scope = enclosing_scope(tracer.scope, var->varlevelsup);
	if (tracer.scope == NULL || var->varno < 1 ||
		var->varno > list_length(tracer.scope->query->rtable))
	{
		give_up(tracer);
		return true;
	}
	rte = rt_fetch(var->varno, tracer.scope->query->rtable);
	switch (rte->rtekind)
	{
		case RTE_RELATION:
		case RTE_NAMEDTUPLESTORE:
			return !OidIsValid(rte->relid) || trace_relation(tracer, node, rte->relid, rte->inh);
		case RTE_FUNCTION:
			return trace_functions(tracer, node, rte->functions);
		case RTE_SUBQUERY:
			trace_query(tracer, node, rte->subquery);
			break;
		case RTE_CTE:
			trace_cte(tracer, node, rte);
			break;
		case RTE_JOIN:
			trace_through(tracer, node, rte->joinaliasvars);
			break;
		case RTE_VALUES:
			foreach (cell, rte->values_lists)
				trace_through(tracer, node, lfirst(cell));
			break;
		case RTE_TABLEFUNC:
			trace_node(tracer, rte->tablefunc->docexpr);
			break;
#if PG_VERSION_NUM >= 180000
		case RTE_GROUP:
			trace_through(tracer, node, rte->groupexprs);
			break;
#endif
		default:
			give_up(tracer);
	}
	return true;
}

static bool
trace_operand(Node *node, Tracer *tracer)
{
	int before = list_length(tracer->trace->origins);

	trace_node(*tracer, node);
	tracer->contributors += list_length(tracer->trace->origins) > before;
	return false;
}

static void
trace_elements(Tracer tracer, List *elements)
{
	ListCell *cell;

	if (tracer.trace->origins != NIL && tracer.trace->nelements != list_length(elements))
		tracer.trace->blended = true;
	tracer.trace->nelements = list_length(elements);
	foreach (cell, elements)
	{
		tracer.element = foreach_current_index(cell);
		trace_node(tracer, lfirst(cell));
	}
}

/* Conditions, sort keys and filters choose a text but add nothing to it. */
static void
trace_operands(Tracer tracer, Node *node)
{
	tracer.element = Max(tracer.element, 0);
	tracer.contributors = 0;
	if (IsA(node, CaseExpr))
	{
		ListCell *cell;

		foreach (cell, ((CaseExpr *) node)->args)
			trace_operand((Node *) lfirst_node(CaseWhen, cell)->result, &tracer);
		trace_operand((Node *) ((CaseExpr *) node)->defresult, &tracer);
	}
	else if (IsA(node, Aggref))
		expression_tree_walker((Node *) ((Aggref *) node)->args, trace_operand, &tracer);
	else if (!IsA(node, TargetEntry) || !((TargetEntry *) node)->resjunk)
		expression_tree_walker(node, trace_operand, &tracer);
	tracer.trace->blended |= tracer.contributors > 1;
}

/* What stands for a column in an expression that is planned, or that belongs to a domain. */
static bool
hides_column(Node *node)
{
	return IsA(node, SubPlan) || IsA(node, AlternativeSubPlan) || IsA(node, CoerceToDomainValue) ||
		   (IsA(node, Param) && ((Param *) node)->paramkind != PARAM_EXTERN);
}

static void
trace_node(Tracer tracer, Node *node)
{
	Var *var = NULL;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (node == NULL)
		return;
	node = simplify(node);
	if (hides_column(node))
		give_up(tracer);
	else if (IsA(node, SubLink))
	{
		SubLink *link = (SubLink *) node;

		if (link->subLinkType == EXPR_SUBLINK || link->subLinkType == ARRAY_SUBLINK)
			trace_query(tracer, (Node *) makeVar(1, 1, TEXTOID, -1, InvalidOid, 0),
						(Query *) link->subselect);
	}
	else if (!IsA(node, List) && !IsA(node, RangeTblFunction) && !IsA(node, TargetEntry) &&
			 !spans_relations(node, &var) && var != NULL && trace_range(tracer, node, var))
		return;
	else if (tracer.element == WHOLE_VALUE && IsA(node, ArrayExpr) &&
			 !((ArrayExpr *) node)->multidims)
		trace_elements(tracer, ((ArrayExpr *) node)->elements);
	else
		trace_operands(tracer, node);
}

static const Scope *
planner_scope(PlannerInfo *root)
{
	Scope *scope;

	if (root == NULL || root->parse == NULL)
		return NULL;
	scope = palloc(sizeof(Scope));
	scope->query = root->parse;
	scope->outer = planner_scope(root->parent_root);
	return scope;
}

Trace
trace_expression(PlannerInfo *root, Node *expression)
{
	Trace trace = {.nelements = 1};

	trace_node((Tracer){&trace, planner_scope(root), WHOLE_VALUE}, expression);
	return trace;
}

Trace
trace_column(Oid relid, AttrNumber attnum)
{
	Trace trace = {.nelements = 1};

	trace_relation((Tracer){&trace, NULL, WHOLE_VALUE},
				   (Node *) makeVar(1, attnum, get_atttype(relid, attnum), -1, InvalidOid, 0),
				   relid, true);
	return trace;
}

static bool
find_column(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	return IsA(node, Var) || hides_column(node) || expression_tree_walker(node, find_column, NULL);
}

bool
expression_reads_column(Node *expression)
{
	return find_column(expression, NULL);
}

Node *
origin_key(const Origin *origin, Relation table)
{
	Node *key = NULL;

	if (!OidIsValid(origin->index))
	{
		if (origin->column >= 1 && origin->column <= RelationGetNumberOfAttributes(table) &&
			!TupleDescAttr(RelationGetDescr(table), origin->column - 1)->attisdropped)
			key = column_key(table, (AttrNumber) origin->column);
	}
	else if (list_member_oid(RelationGetIndexList(table), origin->index))
	{
		Relation index = index_open(origin->index, AccessShareLock);

		if (origin->column < IndexRelationGetNumberOfKeyAttributes(index))
			key = index_key(index, (int) origin->column);
		index_close(index, NoLock);
	}
	if (key == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("relation \"%s\" has no such column or indexed expression",
					   RelationGetRelationName(table)));
	return key;
}

List *
origin_tables(const Origin *origin, Relation table)
{
	List *tables = NIL;
	ListCell *cell;

	if (!origin->inherits && table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		return list_make1_oid(origin->table);
	foreach (cell, find_all_inheritors(origin->table, AccessShareLock, NULL))
	{
		Oid relid = lfirst_oid(cell);

		if (get_rel_relkind(relid) != RELKIND_PARTITIONED_TABLE &&
			!isOtherTempNamespace(get_rel_namespace(relid)))
			tables = lappend_oid(tables, relid);
	}
	return tables;
}
