/*
 * options.c
 *		An index's options, and the settings of its upkeep.
 */
#include "postgres.h"

#include "access/reloptions.h"
#include "access/xact.h"
#include "utils/guc.h"
#include "utils/rel.h"

#include "index/options.h"
#include "index/view.h"

#define DEFAULT_ANALYZER "standard"

typedef struct IndexOptions
{
	int32 vl_len_;
	int analyzer; /* the offset of a string */
} IndexOptions;

int buffer_size_bytes = 256 * 1024;
int insert_merge_blocks = 8 * 1024 * 1024 / BLCKSZ;
char *debug_pause_at = "";

static relopt_kind options_kind;

static void
validate_analyzer(const char *spec)
{
	if (spec != NULL)
		(void) analyzer_lookup(spec);
}

void
index_options_init(void)
{
	options_kind = add_reloption_kind();
	add_string_reloption(options_kind, "analyzer", "How text is cut into words", NULL,
						 validate_analyzer, AccessExclusiveLock);

	DefineCustomIntVariable("invidx.buffer_size",
							"Sets how much of inserted rows an index gathers for a new segment.",
							NULL, &buffer_size_bytes, buffer_size_bytes, 1, 4 * 1024 * 1024,
							PGC_USERSET, GUC_UNIT_BYTE, NULL, NULL, NULL);
	DefineCustomIntVariable("invidx.insert_merge_size",
							"Sets the size of the largest merge that an insert volunteers for.",
							"Larger merges are left to VACUUM.", &insert_merge_blocks,
							insert_merge_blocks, 0, INT_MAX, PGC_USERSET, GUC_UNIT_BLOCKS, NULL,
							NULL, NULL);
	DefineCustomStringVariable(
		"invidx.debug_pause_at", "Names a step of an index's upkeep for tests to stop at.", NULL,
		&debug_pause_at, "", PGC_SUSET, GUC_NOT_IN_SAMPLE | GUC_NO_SHOW_ALL, NULL, NULL, NULL);
}

bytea *
index_parse_options(Datum options, bool validate)
{
	static const relopt_parse_elt table[] = {
		{"analyzer", RELOPT_TYPE_STRING, offsetof(IndexOptions, analyzer)}};

	return build_reloptions(options, validate, options_kind, sizeof(IndexOptions), table,
							lengthof(table));
}

/* Kept in the relcache entry, which drops it when the options change. */
const Analyzer *
index_analyzer(Relation index)
{
	if (index->rd_amcache == NULL)
	{
		IndexOptions *options = (IndexOptions *) index->rd_options;
		const char *spec = options != NULL ? GET_STRING_RELOPTION(options, analyzer) : NULL;
		const Analyzer *analyzer = analyzer_lookup(spec != NULL ? pstrdup(spec) : DEFAULT_ANALYZER);

		index->rd_amcache = MemoryContextAlloc(index->rd_indexcxt, sizeof(const Analyzer *));
		*(const Analyzer **) index->rd_amcache = analyzer;
	}
	return *(const Analyzer **) index->rd_amcache;
}

void
index_advise_reindex(Relation index)
{
	static TimestampTz advised_statement;
	static Oid advised_index;

	if (advised_statement == GetCurrentStatementStartTimestamp() &&
		advised_index == RelationGetRelid(index))
		return;
	advised_statement = GetCurrentStatementStartTimestamp();
	advised_index = RelationGetRelid(index);
	ereport(WARNING,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("index \"%s\" is out of date", RelationGetRelationName(index)),
			 errdetail("Its analyzer, or a library behind it, has changed. Searches read the whole "
					   "table instead."),
			 errhint("REINDEX it.")));
}
