/*
 * handler.c
 *		The access method's entry point.
 */
#include "postgres.h"

#include "access/amvalidate.h"
#include "access/htup_details.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_opclass.h"
#include "catalog/pg_type.h"
#include "commands/vacuum.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

#include "compat.h"
#include "index/am.h"
#include "index/build.h"
#include "index/meta.h"
#include "index/options.h"
#include "index/store.h"
#include "index/view.h"

static bool
can_tokenize(Oid type)
{
	return type == TEXTOID || type == TEXTARRAYOID || type == JSONBOID;
}

static IndexBuildResult *
invidx_build_index(Relation heap, Relation index, IndexInfo *info)
{
	/* Nothing calls amvalidate before an operator class is used. */
	for (int column = 0; column < IndexRelationGetNumberOfKeyAttributes(index); column++)
	{
		if (!can_tokenize(index_column_type(index, column)))
			ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
							errmsg("invidx cannot index type %s",
								   format_type_be(index_column_type(index, column))),
							errhint("It takes text, varchar, text[] and jsonb.")));
	}
	notice_other_analyzer(heap, index);
	meta_create(index, MAIN_FORKNUM);
	return index_build_segments(heap, index, info);
}

static void
invidx_build_empty(Relation index)
{
	meta_create(index, INIT_FORKNUM);
}

static bool
reject_class(Form_pg_opclass class, const char *fault)
{
	ereport(INFO, (errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				   errmsg("operator class \"%s\" of access method invidx %s",
						  NameStr(class->opcname), fault)));
	return false;
}

static bool
validate_operators(Form_pg_opclass class)
{
	CatCList *operators = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(class->opcfamily));
	bool can_match = false;
	bool valid = true;

	for (int i = 0; i < operators->n_members; i++)
	{
		Form_pg_amop member = (Form_pg_amop) GETSTRUCT(&operators->members[i]->tuple);

		if (member->amopstrategy != MATCH_STRATEGY || member->amoppurpose != AMOP_SEARCH ||
			!check_amop_signature(member->amopopr, BOOLOID, member->amoplefttype,
								  member->amoprighttype))
			valid = reject_class(class, psprintf("has an unsuitable operator, %s",
												 format_operator(member->amopopr)));
		else if (member->amoplefttype == class->opcintype)
			can_match = true;
	}
	ReleaseCatCacheList(operators);
	return can_match ? valid : reject_class(class, "lacks the match operator");
}

static bool
invidx_validate(Oid class_oid)
{
	HeapTuple tuple = SearchSysCache1(CLAOID, ObjectIdGetDatum(class_oid));
	Form_pg_opclass class;
	bool valid;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for operator class %u", class_oid);
	class = (Form_pg_opclass) GETSTRUCT(tuple);
	valid = validate_operators(class);
	if (!can_tokenize(class->opcintype))
		valid = reject_class(class, "is for a type other than text, text[] and jsonb");
	ReleaseSysCache(tuple);
	return valid;
}

SQL_FUNCTION(invidx_handler);

Datum
invidx_handler(PG_FUNCTION_ARGS)
{
	IndexAmRoutine *am = makeNode(IndexAmRoutine);

	am->amstrategies = MATCH_STRATEGY;
	am->amcanmulticol = true;
	am->amoptionalkey = true;
	am->amusemaintenanceworkmem = true;
	am->amparallelvacuumoptions = VACUUM_OPTION_NO_PARALLEL;

	am->ambuild = invidx_build_index;
	am->ambuildempty = invidx_build_empty;
	am->ambuildphasename = index_build_phase_name;
	am->aminsert = invidx_insert;
	am->ambulkdelete = invidx_bulk_delete;
	am->amvacuumcleanup = invidx_vacuum_cleanup;
	am->amcostestimate = invidx_cost_estimate;
	am->amoptions = index_parse_options;
	am->amvalidate = invidx_validate;
	am->ambeginscan = invidx_begin_scan;
	am->amrescan = invidx_rescan;
	am->amgetbitmap = invidx_get_bitmap;
	am->amendscan = invidx_end_scan;
	PG_RETURN_POINTER(am);
}
