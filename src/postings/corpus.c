/*
 * corpus.c
 *		Inverting a source.
 *
 * The rows are asked for in the order of their documents, which a primary key gives for free.
 * So rows of one document are neighbours, and the order of document numbers is that of postings.
 */
#include "postgres.h"

#include "access/xact.h"
#include "access/relation.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/paths.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat.h"
#include "planner/tally.h"
#include "postings/corpus_internal.h"
#include "postings/select.h"

/* The shares of maintenance_work_mem. */
#define INVERSION_MEMORY(total) ((total) / 2)
#define NAMES_MEMORY(total) Min((total) / 4, MaxAllocSize / 4)
#define SORT_MEMORY(total) ((total) / 8)
#define PARTS_MEMORY(total) ((total) / 8)

typedef struct SourceScan
{
	Corpus *corpus;
	const Source *source;
	EntryDetail detail;
	WordLookup *lookup;
	Tokenizer *tokenizer;       /* for a look-up that reads the text */
	const SearchQuery *tallied; /* for one that reads tallies instead */
	size_t memory;
	InversionOptions options;
	DocType doc_type;
	uint32 number;  /* of the last document */
	Datum last_doc; /* a copy, unless documents are keys */
	MemoryContext context;
	MemoryContext row_context;
} SourceScan;

static void
add_length(void *arg, uint32 doc, int column, uint32 length)
{
	Corpus *corpus = arg;

	doc_table_add_length(corpus->part->docs, doc, length);
}

static void
begin_part(SourceScan *scan)
{
	MemoryContext context =
		AllocSetContextCreate(scan->context, "invidx postings", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Part *part = scan->corpus->part = palloc0(sizeof(Part));

	part->context = context;
	part->docs = doc_table_create(scan->detail, &scan->doc_type);
	part->inversion = inversion_begin(&scan->options);
	MemoryContextSwitchTo(caller);
}

static void
finish_part(Part *part)
{
	part->runs = inversion_finish(part->inversion);
}

static void
free_part(Corpus *corpus)
{
	inversion_end(corpus->part->inversion);
	MemoryContextDelete(corpus->part->context);
	corpus->part = NULL;
}

static void
write_part(SourceScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->context);

	if (scan->corpus->parts == NULL)
		scan->corpus->parts = run_set_create(PARTS_MEMORY(scan->memory));
	MemoryContextSwitchTo(scan->corpus->part->context);
	corpus_write_part(scan->corpus);
	MemoryContextSwitchTo(caller);
	free_part(scan->corpus);
}

static void
begin_doc(SourceScan *scan, Datum doc)
{
	Corpus *corpus = scan->corpus;

	if (doc_table_is_full(corpus->part->docs, NAMES_MEMORY(scan->memory)))
	{
		finish_part(corpus->part);
		write_part(scan);
		begin_part(scan);
	}
	scan->number = doc_table_add(corpus->part->docs, doc);
	corpus->ndocs++;
}

static bool
is_new_doc(SourceScan *scan, Datum doc)
{
	const DocType *type = &scan->doc_type;
	MemoryContext caller;

	if (scan->source->doc_is_key)
		return true;
	if (scan->corpus->ndocs > 0)
	{
		if (doc_compare(type, doc, scan->last_doc) == 0)
			return false;
		if (!type->by_value)
			pfree(DatumGetPointer(scan->last_doc));
	}
	caller = MemoryContextSwitchTo(scan->context);
	scan->last_doc = datumCopy(doc, type->by_value, type->length);
	MemoryContextSwitchTo(caller);
	return true;
}

static void
add_admitted_words(SourceScan *scan, Datum body)
{
	Part *part = scan->corpus->part;
	const Token *tokens;
	int ntokens;

	tokenizer_start_value(scan->tokenizer, body, scan->source->body_type);
	while ((ntokens = tokenizer_next(scan->tokenizer, &tokens)) > 0)
	{
		const Token *end = tokens + ntokens;

		for (; (tokens = word_lookup_find(scan->lookup, tokens, end)) < end; tokens++)
			inverter_add(inversion_inverter(part->inversion), scan->number, 0, tokens, 1);
	}
}

static void
add_tallied_words(SourceScan *scan, Datum tally)
{
	Inverter *inverter = inversion_inverter(scan->corpus->part->inversion);
	uint64 counts[MAX_TALLIED_WORDS];

	tally_read(tally, counts, scan->tallied->nterms);
	for (int i = 0; i < scan->tallied->nterms; i++)
	{
		const QueryTerm *term = &scan->tallied->terms[i];
		char word[WORD_MAX_BYTES + TOKEN_READABLE_BYTES];
		Token token = {memcpy(word, term->word, term->length), term->length};

		while (counts[i]-- > 0)
			inverter_add(inverter, scan->number, 0, &token, 1);
	}
}

static void
add_row(void *arg, TupleTableSlot *row)
{
	SourceScan *scan = arg;
	Datum doc = row->tts_values[0];
	Datum body = row->tts_values[1];
	MemoryContext caller;

	if (row->tts_isnull[1])
		return;
	if (row->tts_isnull[0])
		report_null_doc(
			get_attname(scan->source->relid, (AttrNumber) linitial_int(scan->source->doc), false));

	caller = MemoryContextSwitchTo(scan->row_context);
	if (is_new_doc(scan, doc))
		begin_doc(scan, doc);
	if (scan->tallied != NULL)
		add_tallied_words(scan, body);
	else if (scan->lookup != NULL)
		add_admitted_words(scan, body);
	else
		inversion_add(scan->corpus->part->inversion, scan->number, 0, body,
					  scan->source->body_type);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scan->row_context);
}

static Select *
plan_rows(const SourceScan *scan, const char *body_sql)
{
	const Source *source = scan->source;
	bool needs_order = scan->detail != ENTRY_COUNTS_ONLY || !source->doc_is_key;
	ParamExternData query;
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "SELECT %s, %s FROM %s", source->doc_sql, body_sql, source->from_sql);
	if (scan->lookup != NULL)
		appendStringInfo(&sql, " WHERE %s",
						 word_lookup_sql(scan->lookup, source->analyzer, source->body_sql, &query));
	if (needs_order)
		appendStringInfo(&sql, " ORDER BY %s", source->order_sql);
	return select_plan(sql.data, scan->lookup != NULL ? &query : NULL);
}

/* As many as a parallel scan of the source would get. */
static void
choose_workers(SourceScan *scan, const Select *select)
{
	RelOptInfo *rel;
	Relation relation;
	double pages;

	if (scan->lookup != NULL || !select->allows_workers || max_parallel_workers_per_gather == 0 ||
		IsInParallelMode() || !IsUnderPostmaster)
		return;
	rel = makeNode(RelOptInfo);
	rel->reloptkind = RELOPT_BASEREL;
	rel->rel_parallel_workers = -1;
	relation = relation_open(scan->source->relid, NoLock);
	if (RELKIND_HAS_TABLE_AM(relation->rd_rel->relkind))
		rel->rel_parallel_workers = RelationGetParallelWorkers(relation, -1);
	relation_close(relation, NoLock);

	pages = select_pages(select);
	scan->options.nworkers =
		compute_parallel_worker(rel, pages, -1, max_parallel_workers_per_gather);
	scan->options.expected_bytes = pages * BLCKSZ;
}

/* Returns the nesting level to leave. */
static int
limit_sort_memory(size_t memory)
{
	int level = NewGUCNestLevel();
	char kilobytes[MAXINT8LEN + 1];

	pg_lltoa((int64) Max(memory / 1024, 64), kilobytes);
	set_config_option("work_mem", kilobytes, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
					  false);
	return level;
}

Corpus *
corpus_invert(const Source *source, EntryDetail detail, WordLookup *lookup)
{
	Corpus *corpus = palloc0(sizeof(Corpus));
	size_t memory = (size_t) maintenance_work_mem * 1024;
	SourceScan scan = {.corpus = corpus,
					   .source = source,
					   .detail = detail,
					   .lookup = lookup,
					   .memory = memory,
					   .options = {.analyzer = source->analyzer,
								   .memory = INVERSION_MEMORY(memory),
								   .visit_length = add_length,
								   .arg = corpus},
					   .context = CurrentMemoryContext,
					   .row_context = AllocSetContextCreate(CurrentMemoryContext, "invidx row",
															ALLOCSET_DEFAULT_SIZES)};
	int level = limit_sort_memory(SORT_MEMORY(memory));
	const char *tally_sql = lookup != NULL ? word_lookup_tally_sql(lookup, source->body_sql) : NULL;
	Select *select;

	if (tally_sql != NULL)
		scan.tallied = query_value_parse(word_lookup_query(lookup, source->analyzer));
	else if (lookup != NULL)
		scan.tokenizer = tokenizer_create(source->analyzer, 0);
	doc_type_init(&scan.doc_type, source->doc_type, CurrentMemoryContext);
	select = plan_rows(&scan, tally_sql != NULL ? tally_sql : source->body_sql);
	choose_workers(&scan, select);
	begin_part(&scan);
	select_run(select, add_row, &scan);
	finish_part(corpus->part);
	AtEOXact_GUC(true, level);

	if (corpus->parts != NULL)
	{
		write_part(&scan);
		run_set_finish(corpus->parts);
	}
	return corpus;
}

uint64
corpus_ndocs(const Corpus *corpus)
{
	return corpus->ndocs;
}

void
corpus_close(Corpus *corpus)
{
	if (corpus->part != NULL)
		free_part(corpus);
	else
		run_set_close(corpus->parts);
}
