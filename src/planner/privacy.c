/*
 * privacy.c
 *		What the current user may learn from an index.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "compat.h"
#include "planner/operand.h"
#include "planner/privacy.h"

/* A table's OID gets past its schema, which a SELECT of the user's own would not. */
static bool
may_name(Oid relid)
{
	return schema_aclcheck(get_rel_namespace(relid), GetUserId(), ACL_USAGE) == ACLCHECK_OK;
}

bool
may_select(Oid relid, Node *expression, int varno)
{
	Bitmapset *columns = NULL;
	Oid user = GetUserId();
	int member = -1;

	if (!may_name(relid))
		return false;
	if (pg_class_aclcheck(relid, user, ACL_SELECT) == ACLCHECK_OK)
		return true;
	pull_varattnos(expression, varno, &columns);
	while ((member = bms_next_member(columns, member)) >= 0)
	{
		AttrNumber attnum = (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber);

		if (attnum == 0 || pg_attribute_aclcheck(relid, attnum, user, ACL_SELECT) != ACLCHECK_OK)
			return false;
	}
	return columns != NULL;
}

void
require_select(Oid relid, Node *key)
{
	if (may_select(relid, key, 1))
		return;
	if (!may_name(relid))
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_SCHEMA,
					   get_namespace_name(get_rel_namespace(relid)));
	aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(get_rel_relkind(relid)),
				   get_rel_name(relid));
}

bool
rows_are_hidden(Oid relid)
{
	return check_enable_rls(relid, InvalidOid, true) == RLS_ENABLED;
}

/* The table that the query names, whose privileges and policies hold for its descendants. */
static Index
named_table(PlannerInfo *root, Index rti)
{
	while (root->append_rel_array != NULL && root->append_rel_array[rti] != NULL &&
		   OidIsValid(root->append_rel_array[rti]->parent_reloid))
		rti = root->append_rel_array[rti]->parent_relid;
	return rti;
}

bool
sees_all_rows(PlannerInfo *root, Index rti, Node *expression)
{
	Index named = named_table(root, rti);
	RangeTblEntry *rte = root->simple_rte_array[named];

	root->glob->dependsOnRole = true;
	return rte->securityQuals == NIL && !rows_are_hidden(rte->relid) &&
		   may_select(rte->relid, named == rti ? expression : NULL, (int) rti);
}

/* An ordinary view is no barrier: its reader can pass any row to a function of their own. */
static bool
may_be_behind_barrier(PlannerInfo *root, Index rti)
{
	ListCell *cell;

	if (root->simple_rte_array[named_table(root, rti)]->securityQuals != NIL)
		return true;
	while ((root = root->parent_root) != NULL)
		foreach (cell, root->parse->rtable)
			if (lfirst_node(RangeTblEntry, cell)->security_barrier)
				return true;
	return false;
}

void
forbid_telling_bitmaps(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *cell;

	if (rel->indexlist == NIL || !may_be_behind_barrier(root, rel->relid))
		return;
	foreach (cell, invidx_indexes(rel, true))
	{
		IndexOptInfo *index = lfirst(cell);

		index->amhasgetbitmap = sees_all_rows(root, rel->relid, (Node *) index->indextlist);
	}
}
