/*
 * ranking.c
 *		The best documents of a source, where the rows with one "doc" count as one document.
 *
 * If each row is a document and an index has the statistics, this is the usual top-k query.
 * Otherwise the statistics are those of whole documents, which no index knows.  So one SELECT adds
 * up each document's tallies, which come from an index where there is one, and from the text where
 * there is not.  The matches wait in a tuplestore until the statistics are complete.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "parser/parse_oper.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"
#include "utils/tuplestore.h"

#include "planner/bind.h"
#include "planner/row.h"
#include "planner/shards.h"
#include "planner/statistics.h"
#include "planner/tally.h"
#include "postings/ranking.h"
#include "postings/select.h"

/* The columns of each SELECT's rows: the document, then its score or its tally. */
enum
{
	COLUMN_DOC,
	COLUMN_VALUE,
	NCOLUMNS
};

struct Ranking
{
	const Source *source;
	const QueryValue *value;
	const char *schema; /* quoted */
	ParamExternData parameter;

	Tuplesortstate *sort;
	TupleTableSlot *input;
	TupleTableSlot *output;
	int64 remaining;
	FmgrInfo doc_output;
};

/* What is gathered from the tallies of all documents. */
typedef struct Census
{
	const Source *source;
	const SearchQuery *query;
	Statistics *statistics;
	uint64 *counts;
	Tuplestorestate *matches;
	MemoryContext row_context;
} Census;

static TupleDesc
row_columns(const Source *source, Oid value_type)
{
	TupleDesc columns = CreateTemplateTupleDesc(NCOLUMNS);

	TupleDescInitEntry(columns, COLUMN_DOC + 1, NULL, source->doc_type, -1, 0);
	TupleDescInitEntry(columns, COLUMN_VALUE + 1, NULL, value_type, -1, 0);
	return columns;
}

static void
begin_sort(Ranking *ranking)
{
	Oid doc_type = ranking->source->doc_type;
	TupleDesc columns = row_columns(ranking->source, FLOAT8OID);
	AttrNumber keys[NCOLUMNS] = {COLUMN_VALUE + 1, COLUMN_DOC + 1};
	Oid collations[NCOLUMNS] = {InvalidOid,
								type_is_collatable(doc_type) ? C_COLLATION_OID : InvalidOid};
	bool nulls_first[NCOLUMNS] = {false};
	Oid operators[NCOLUMNS];

	get_sort_group_operators(FLOAT8OID, false, false, true, NULL, NULL, &operators[0], NULL);
	get_sort_group_operators(doc_type, true, false, false, &operators[1], NULL, NULL, NULL);
	ranking->input = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
	ranking->output = MakeSingleTupleTableSlot(columns, &TTSOpsMinimalTuple);
	ranking->sort = tuplesort_begin_heap(columns, NCOLUMNS, keys, operators, collations,
										 nulls_first, work_mem, NULL, TUPLESORT_ALLOWBOUNDED);
	tuplesort_set_bound(ranking->sort, Max(ranking->remaining, 1));
}

static void
add_hit(Ranking *ranking, Datum doc, Datum score)
{
	TupleTableSlot *hit = ExecClearTuple(ranking->input);

	hit->tts_values[COLUMN_DOC] = doc;
	hit->tts_values[COLUMN_VALUE] = score;
	memset(hit->tts_isnull, false, NCOLUMNS * sizeof(bool));
	tuplesort_puttupleslot(ranking->sort, ExecStoreVirtualTuple(hit));
}

static void
add_scored_row(void *ranking, TupleTableSlot *row)
{
	add_hit(ranking, row->tts_values[COLUMN_DOC], row->tts_values[COLUMN_VALUE]);
}

static void
rank_rows(Ranking *ranking)
{
	const Source *source = ranking->source;
	char *sql = psprintf("SELECT %s, %s.invidx_score(%s, $1) FROM %s WHERE %s OPERATOR(%s.@@@=) $1 "
						 "ORDER BY 2 DESC, %s LIMIT " INT64_FORMAT,
						 source->doc_sql, ranking->schema, source->body_sql, source->from_sql,
						 source->body_sql, ranking->schema, source->order_sql, ranking->remaining);
	int ncolumns;

	if (table_is_citus(source->relid) && query_value_statistics(ranking->value, &ncolumns) == NULL)
	{
		Trace trace = trace_column(source->relid, source->body);

		ranking->parameter.value =
			PointerGetDatum(embed_statistics(ranking->value, source_from_trace(&trace)));
	}
	select_run(select_plan(sql, &ranking->parameter), add_scored_row, ranking);
}

static void
count_document(void *arg, TupleTableSlot *row)
{
	Census *census = arg;
	const SearchQuery *query = census->query;
	MemoryContext caller;

	if (row->tts_isnull[COLUMN_VALUE])
		return;
	if (row->tts_isnull[COLUMN_DOC])
		report_null_doc(get_attname(census->source->relid,
									(AttrNumber) linitial_int(census->source->doc), false));

	caller = MemoryContextSwitchTo(census->row_context);
	census->statistics->documents++;
	census->statistics->words +=
		tally_read(row->tts_values[COLUMN_VALUE], census->counts, query->nterms);
	for (int term = 0; term < query->nterms; term++)
		census->statistics->df[term] += census->counts[term] > 0;
	if (query_node_holds(query->root, census->counts))
		tuplestore_puttupleslot(census->matches, row);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(census->row_context);
}

static char *
tallies_sql(const Ranking *ranking)
{
	const Source *source = ranking->source;
	char *tally = psprintf("%s._invidx_tally(%s, $1)", ranking->schema, source->body_sql);

	if (source->doc_is_key)
		return psprintf("SELECT %s, %s FROM %s", source->doc_sql, tally, source->from_sql);
	return psprintf("SELECT %s, %s._invidx_tally_sum(%s) FROM %s GROUP BY 1",
					list_length(source->doc) > 1 ? source->doc_sql : source->order_sql,
					ranking->schema, tally, source->from_sql);
}

static void
score_matches(Ranking *ranking, Census *census)
{
	TupleTableSlot *row =
		MakeSingleTupleTableSlot(row_columns(ranking->source, INT8ARRAYOID), &TTSOpsMinimalTuple);
	int ncolumns;
	const Statistics *carried = query_value_statistics(ranking->value, &ncolumns);
	Scorer *scorer;

	if (ncolumns > 1)
		report_column_count(ncolumns, 1);
	scorer = scorer_create(census->query, 1, carried != NULL ? carried : census->statistics, NULL,
						   DEFAULT_K1, DEFAULT_B);
	while (tuplestore_gettupleslot(census->matches, true, false, row))
	{
		MemoryContext caller = MemoryContextSwitchTo(census->row_context);
		uint64 length;

		CHECK_FOR_INTERRUPTS();
		slot_getallattrs(row);
		length = tally_read(row->tts_values[COLUMN_VALUE], census->counts, census->query->nterms);
		add_hit(ranking, row->tts_values[COLUMN_DOC],
				Float8GetDatum(scorer_add_column(scorer, 0, 0, census->counts, length)));
		MemoryContextSwitchTo(caller);
		MemoryContextReset(census->row_context);
	}
}

static void
rank_documents(Ranking *ranking)
{
	Census census = {ranking->source, query_value_parse(ranking->value)};

	census.statistics = statistics_create(census.query, 1);
	census.counts = palloc(census.query->nterms * sizeof(uint64));
	census.matches = tuplestore_begin_heap(false, false, work_mem);
	census.row_context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx tally", ALLOCSET_DEFAULT_SIZES);
	select_run(select_plan(tallies_sql(ranking), &ranking->parameter), count_document, &census);
	score_matches(ranking, &census);
	tuplestore_end(census.matches);
}

Ranking *
ranking_create(const Source *source, const QueryValue *value, int64 k, Oid schema)
{
	Ranking *ranking = palloc0(sizeof(Ranking));
	Oid output;
	bool is_varlena;

	ranking->source = source;
	ranking->value = value;
	ranking->schema = quote_identifier(get_namespace_name(schema));
	ranking->parameter =
		(ParamExternData){PointerGetDatum(value), false, PARAM_FLAG_CONST, query_type(schema)};
	ranking->remaining = k;
	getTypeOutputInfo(source->doc_type, &output, &is_varlena);
	fmgr_info(output, &ranking->doc_output);

	begin_sort(ranking);
	if (source->doc_is_key &&
		column_is_fully_indexed(source->relid, source->body, query_value_analyzer(value)))
		rank_rows(ranking);
	else
		rank_documents(ranking);
	tuplesort_performsort(ranking->sort);
	return ranking;
}

char *
ranking_next(Ranking *ranking, double *score)
{
	TupleTableSlot *hit = ranking->output;

	if (ranking->remaining-- <= 0 || !tuplesort_gettupleslot(ranking->sort, true, false, hit, NULL))
		return NULL;
	slot_getallattrs(hit);
	*score = DatumGetFloat8(hit->tts_values[COLUMN_VALUE]);
	return OutputFunctionCall(&ranking->doc_output, hit->tts_values[COLUMN_DOC]);
}

void
ranking_close(Ranking *ranking)
{
	tuplesort_end(ranking->sort);
}
