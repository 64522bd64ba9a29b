/*
 * hooks.c
 *		Where the planner calls in.
 *
 * These hooks all run after expressions are simplified, which is when a support function loads
 * the library.  So they serve a connection's first query, as planner_hook could not.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "optimizer/cost.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/planner.h"

#include "planner/count.h"
#include "planner/hooks.h"
#include "planner/plan.h"
#include "planner/privacy.h"
#include "planner/shards.h"

static get_relation_info_hook_type next_relation_info_hook;
static set_rel_pathlist_hook_type next_pathlist_hook;
static create_upper_paths_hook_type next_upper_paths_hook;

static void
on_relation_info(PlannerInfo *root, Oid relid, bool has_children, RelOptInfo *rel)
{
	if (next_relation_info_hook != NULL)
		next_relation_info_hook(root, relid, has_children, rel);
	forbid_telling_bitmaps(root, rel);
	if (rel->reloptkind != RELOPT_BASEREL)
		return;
	postpone_past_sort(root);
	if (enable_indexscan)
		hoist_scores(root, rel, has_children);
}

static void
on_pathlist(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *rte)
{
	if (next_pathlist_hook != NULL)
		next_pathlist_hook(root, rel, rti, rte);
	if (relation_is_scannable(rel, rte) && enable_indexscan)
		add_scan_paths(root, rel);
	else if (rte->relkind == RELKIND_FOREIGN_TABLE && !IS_DUMMY_REL(rel))
		expect_many_remote_matches(root, rel);
}

static void
on_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
			   void *extra)
{
	bool may_count = input != NULL && input->reloptkind == RELOPT_BASEREL && enable_indexscan &&
					 enable_indexonlyscan;

	if (next_upper_paths_hook != NULL)
		next_upper_paths_hook(root, stage, input, output, extra);
	if (stage == UPPERREL_GROUP_AGG && may_count)
		add_count_path(root, input, output);
	else if (stage == UPPERREL_WINDOW && may_count)
		add_total_paths(root, input, output);
	else if (stage == UPPERREL_FINAL)
		postpone_past_offset(root, output);
}

void
planner_install_hooks(void)
{
	RegisterCustomScanMethods(&scan_plan_methods);
	RegisterCustomScanMethods(&count_plan_methods);

	next_relation_info_hook = get_relation_info_hook;
	get_relation_info_hook = on_relation_info;
	next_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = on_pathlist;
	next_upper_paths_hook = create_upper_paths_hook;
	create_upper_paths_hook = on_upper_paths;
}
