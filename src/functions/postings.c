/*
 * postings.c
 *		The functions of a source: invidx_build, invidx_counts, invidx_vocabulary, invidx_tfidf,
 *		invidx_export and invidx_analyzer.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "analysis/encoding.h"
#include "compat.h"
#include "functions/hadoop.h"
#include "functions/rows.h"
#include "planner/bind.h"
#include "postings/corpus.h"

SQL_FUNCTION(invidx_build);
SQL_FUNCTION(invidx_counts);
SQL_FUNCTION(invidx_vocabulary);
SQL_FUNCTION(invidx_tfidf);
SQL_FUNCTION(invidx_export);
SQL_FUNCTION(invidx_analyzer);
SQL_FUNCTION(invidx_word_query);

/* After "source, body, doc, analyzer": a look-up's two arguments, or the format of an export. */
#define EXTRA_ARGUMENT 4

typedef struct CorpusStream
{
	RowStream base;
	Corpus *corpus;
	CorpusReader *reader;
	StringInfoData word;   /* each starts with room for a text's header */
	StringInfoData string; /* the row's other text */

	/* With a row for each entry. */
	const Entry *entry;
	int nentries;

	/* For TF-IDF. */
	CorpusReader *scout; /* counts a word's documents ahead of "reader" */
	double idf;
} CorpusStream;

typedef struct WordTotals
{
	int64 docs;
	int64 occurrences;
} WordTotals;

static Datum
finish_text(StringInfo buffer)
{
	SET_VARSIZE(buffer->data, buffer->len);
	return PointerGetDatum(buffer->data);
}

static void
set_text(StringInfo buffer, const char *bytes, uint32 length)
{
	buffer->len = VARHDRSZ;
	appendBinaryStringInfoNT(buffer, bytes, (int) length);
	finish_text(buffer);
}

static bool
next_word(CorpusStream *stream)
{
	const ColumnWord *word = corpus_next_word(stream->reader);
	const char *bytes;
	uint32 length;

	if (word == NULL)
		return false;
	bytes = word_to_server(word->word, word->length, &length);
	set_text(&stream->word, bytes, length);
	return true;
}

/* Reads the rest of the word's entries, and appends them as items if "stream" is given. */
static WordTotals
read_word(CorpusReader *reader, CorpusStream *stream)
{
	WordTotals totals = {0};
	const Entry *entries;

	for (int nentries; (nentries = corpus_next_entries(reader, &entries)) > 0;)
	{
		totals.docs += nentries;
		for (int i = 0; i < nentries; i++)
			totals.occurrences += (int64) entries[i].count;
		if (stream != NULL && !append_items(&stream->string, entries, nentries))
			report_long_postings((text *) stream->word.data);
	}
	return totals;
}

static bool
next_entry(CorpusStream *stream)
{
	if (stream->nentries > 1)
	{
		stream->nentries--;
		stream->entry++;
		return true;
	}
	while ((stream->nentries = corpus_next_entries(stream->reader, &stream->entry)) == 0)
	{
		if (!next_word(stream))
			return false;
		if (stream->scout != NULL && corpus_next_word(stream->scout) != NULL)
			stream->idf = log10((double) corpus_ndocs(stream->corpus) /
								(double) read_word(stream->scout, NULL).docs);
	}
	return true;
}

static bool
next_postings(RowStream *base, Datum *values)
{
	CorpusStream *stream = (CorpusStream *) base;
	WordTotals totals;

	if (!next_word(stream))
		return false;
	stream->string.len = VARHDRSZ;
	totals = read_word(stream->reader, stream);
	stream->string.len--;
	values[0] = PointerGetDatum(stream->word.data);
	values[1] = finish_text(&stream->string);
	values[2] = Int64GetDatum(totals.docs);
	values[3] = Int64GetDatum(totals.occurrences);
	return true;
}

static bool
next_vocabulary(RowStream *base, Datum *values)
{
	CorpusStream *stream = (CorpusStream *) base;
	WordTotals totals;

	if (!next_word(stream))
		return false;
	totals = read_word(stream->reader, NULL);
	values[0] = PointerGetDatum(stream->word.data);
	values[1] = Int64GetDatum(totals.docs);
	values[2] = Int64GetDatum(totals.occurrences);
	return true;
}

static bool
next_count(RowStream *base, Datum *values)
{
	CorpusStream *stream = (CorpusStream *) base;

	if (!next_entry(stream))
		return false;
	set_text(&stream->string, stream->entry->name, stream->entry->name_length);
	values[0] = PointerGetDatum(stream->word.data);
	values[1] = PointerGetDatum(stream->string.data);
	values[2] = Int64GetDatum((int64) stream->entry->count);
	return true;
}

static bool
next_tfidf(RowStream *base, Datum *values)
{
	CorpusStream *stream = (CorpusStream *) base;
	double tf;

	if (!next_count(base, values))
		return false;
	tf = (double) stream->entry->count / (double) stream->entry->doc_length;
	values[3] = Float8GetDatum(tf);
	values[4] = Float8GetDatum(stream->idf);
	values[5] = Float8GetDatum(tf * stream->idf);
	return true;
}

static void
begin_line(CorpusStream *stream)
{
	set_text(&stream->string, stream->word.data + VARHDRSZ, stream->word.len - VARHDRSZ);
}

static bool
next_postings_line(RowStream *base, Datum *values)
{
	CorpusStream *stream = (CorpusStream *) base;

	if (!next_word(stream))
		return false;
	begin_line(stream);
	appendStringInfoCharMacro(&stream->string, '\t');
	read_word(stream->reader, stream);
	values[0] = finish_text(&stream->string);
	return true;
}

static bool
next_counts_line(RowStream *base, Datum *values)
{
	CorpusStream *stream = (CorpusStream *) base;

	if (!next_entry(stream))
		return false;
	begin_line(stream);
	append_counts_tail(&stream->string, stream->entry);
	values[0] = finish_text(&stream->string);
	return true;
}

static void
close_corpus(RowStream *base)
{
	corpus_close(((CorpusStream *) base)->corpus);
}

static RowStream *
open_corpus(FunctionCallInfo fcinfo, void **lookup, EntryDetail detail,
			bool (*next)(RowStream *, Datum *))
{
	CorpusStream *stream = palloc0(sizeof(CorpusStream));

	if (PG_NARGS() == EXTRA_ARGUMENT + 2)
		*lookup = word_lookup_from_call(fcinfo, *lookup);
	stream->base = (RowStream){.next = next, .close = close_corpus};
	stream->corpus = corpus_invert(source_from_arguments(fcinfo), detail, *lookup);
	stream->reader = corpus_read(stream->corpus);
	if (detail == ENTRY_NAMES_AND_LENGTHS)
		stream->scout = corpus_read(stream->corpus);
	initStringInfo(&stream->word);
	initStringInfo(&stream->string);
	return &stream->base;
}

static RowStream *
open_build(FunctionCallInfo fcinfo, void **cache)
{
	return open_corpus(fcinfo, cache, ENTRY_ITEM_NAMES, next_postings);
}

Datum
invidx_build(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_build);
}

static RowStream *
open_counts(FunctionCallInfo fcinfo, void **cache)
{
	return open_corpus(fcinfo, cache, ENTRY_NAMES, next_count);
}

Datum
invidx_counts(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_counts);
}

static RowStream *
open_vocabulary(FunctionCallInfo fcinfo, void **cache)
{
	return open_corpus(fcinfo, cache, ENTRY_COUNTS_ONLY, next_vocabulary);
}

Datum
invidx_vocabulary(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_vocabulary);
}

static RowStream *
open_tfidf(FunctionCallInfo fcinfo, void **cache)
{
	return open_corpus(fcinfo, cache, ENTRY_NAMES_AND_LENGTHS, next_tfidf);
}

Datum
invidx_tfidf(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_tfidf);
}

static RowStream *
open_export(FunctionCallInfo fcinfo, void **cache)
{
	if (hadoop_format_argument(fcinfo, EXTRA_ARGUMENT) == HADOOP_COUNTS)
		return open_corpus(fcinfo, cache, ENTRY_NAMES, next_counts_line);
	return open_corpus(fcinfo, cache, ENTRY_ITEM_NAMES, next_postings_line);
}

Datum
invidx_export(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_export);
}

Datum
invidx_analyzer(PG_FUNCTION_ARGS)
{
	Oid relid = PG_GETARG_OID(0);
	const Analyzer *analyzer =
		column_analyzer(relid, source_column(relid, PG_GETARG_DATUM(1))->body);

	PG_RETURN_TEXT_P(cstring_to_text(analyzer_name(analyzer)));
}

/* _invidx_word_query(analyzer, kind, operands) */
Datum
invidx_word_query(PG_FUNCTION_ARGS)
{
	const Analyzer *analyzer = analyzer_lookup(text_to_cstring(PG_GETARG_TEXT_PP(0)));
	WordLookup *lookup = word_lookup_from_call(fcinfo, fcinfo->flinfo->fn_extra);

	fcinfo->flinfo->fn_extra = lookup;
	PG_RETURN_POINTER(PG_DETOAST_DATUM_COPY(PointerGetDatum(word_lookup_query(lookup, analyzer))));
}
