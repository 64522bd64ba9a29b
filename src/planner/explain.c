/*
 * explain.c
 *		What EXPLAIN says of a scan.  Nothing here depends on the index's contents.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"

#include "planner/column.h"
#include "planner/scan.h"

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

static char *
describe_operand(const MatchScan *scan, const ScanOperand *operand, const char *separator,
				 List *context)
{
	Relation table = scan->rows.ss_currentRelation;
	List *arguments = ((CustomScan *) scan->node.ss.ps.plan)->custom_exprs;
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfoString(&text, operand->target.is_array ? "ARRAY[" : "");
	for (int i = 0; i < operand->target.ncolumns; i++)
		appendStringInfo(
			&text, "%s%s", i > 0 ? ", " : "",
			describe_key(table, index_key(scan->matches.index, operand->target.columns[i])));
	appendStringInfoString(&text, operand->target.is_array ? "]" : "");
	return psprintf("(%s%s%s)", text.data, separator,
					deparse_expression(list_nth(arguments, operand->arguments[SCORE_QUERY]),
									   context, false, false));
}

static void
explain_order(const ScanPlan *plan, ExplainState *es)
{
	if (plan->order == ORDER_SCORE)
		ExplainPropertyText("Order", "best score first", es);
	else if (plan->order == ORDER_BTREE)
		ExplainPropertyText("Order",
							psprintf("%s%s", quote_identifier(get_rel_name(plan->btree)),
									 ScanDirectionIsBackward(plan->direction) ? " backward" : ""),
							es);
}

void
scan_explain(CustomScanState *node, List *ancestors, ExplainState *es)
{
	const MatchScan *scan = (MatchScan *) node;
	const ScanPlan *plan = scan->matches.plan;
	const ScanOperand *scores = &plan->operands[plan->nconditions];
	List *context = set_deparse_context_plan(es->deparse_cxt, node->ss.ps.plan, ancestors);
	List *described = NIL;

	ExplainPropertyText("Index Name", RelationGetRelationName(scan->matches.index), es);
	if (plan->nconditions > 0)
	{
		char *conditions = describe_operand(scan, &plan->operands[0], " @@@= ", context);

		for (int i = 1; i < plan->nconditions; i++)
			conditions = psprintf("%s AND %s", conditions,
								  describe_operand(scan, &plan->operands[i], " @@@= ", context));
		ExplainPropertyText("Index Cond", conditions, es);
	}
	for (int i = 0; i < plan->nscores; i++)
		described = lappend(described, describe_operand(scan, &scores[i], ", ", context));
	if (described != NIL)
		ExplainPropertyList(plan->gives_tally ? "Index Tallies" : "Index Scores", described, es);
	explain_order(plan, es);
	if (scan->table_scan != NULL)
		ExplainPropertyText("Index Unused", "its analyzer is not the query's, or it needs REINDEX",
							es);
}
