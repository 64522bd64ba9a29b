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
#include "postings/summary.h"

SQL_FUNCTION(invidx_build);
SQL_FUNCTION(invidx_counts);
SQL_FUNCTION(invidx_vocabulary);
SQL_FUNCTION(invidx_tfidf);
SQL_FUNCTION(invidx_export);
SQL_FUNCTION(invidx_analyzer);
SQL_FUNCTION(invidx_word_query);

/* After "source, body, doc, analyzer": a look-up's two arguments, or the format of an export. */
#define EXTRA_ARGUMENT 4

/* A row for each word. */
typedef struct WordStream
{
	RowStream base;
	Corpus *corpus;
	SummaryString string;
	SummaryReader *reader;
} WordStream;

/* A row for each document of each word. */
typedef struct EntryStream
{
	RowStream base;
	Corpus *corpus;
	CorpusReader *reader;
	const Entry *entry;
	int nentries;        /* from that one on */
	StringInfoData word; /* each holds a text */
	StringInfoData string;

	/* For TF-IDF. */
	CorpusReader *scout; /* counts a word's documents ahead of "reader" */
	double idf;
} EntryStream;

static Corpus *
invert_arguments(FunctionCallInfo fcinfo, void **lookup, EntryDetail detail)
{
	if (PG_NARGS() == EXTRA_ARGUMENT + 2)
		*lookup = word_lookup_from_call(fcinfo, *lookup);
	return corpus_invert(source_from_arguments(fcinfo), detail, *lookup);
}

static bool
next_summary(RowStream *base, Datum *values)
{
	WordStream *stream = (WordStream *) base;
	const Summary *summary = summary_reader_next(stream->reader);

	if (summary == NULL)
		return false;
	if (stream->string != SUMMARY_LINE)
		*values++ = PointerGetDatum(summary_word(summary));
	if (stream->string != SUMMARY_EMPTY)
		*values++ = PointerGetDatum(summary_string(summary));
	if (stream->string != SUMMARY_LINE)
	{
		values[0] = Int64GetDatum(summary->docs);
		values[1] = Int64GetDatum(summary->total);
	}
	return true;
}

static void
close_words(RowStream *base)
{
	WordStream *stream = (WordStream *) base;

	summary_reader_end(stream->reader);
	corpus_close(stream->corpus);
}

static RowStream *
open_words(FunctionCallInfo fcinfo, void **cache, SummaryString string)
{
	WordStream *stream = palloc(sizeof(WordStream));

	stream->base = (RowStream){.next = next_summary, .close = close_words};
	stream->corpus = invert_arguments(
		fcinfo, cache, string == SUMMARY_EMPTY ? ENTRY_COUNTS_ONLY : ENTRY_ITEM_NAMES);
	stream->string = string;
	stream->reader = summary_reader_begin(stream->corpus, string);
	return &stream->base;
}

static void
set_text(StringInfo buffer, const char *bytes, uint32 length)
{
	buffer->len = VARHDRSZ;
	appendBinaryStringInfoNT(buffer, bytes, (int) length);
	SET_VARSIZE(buffer->data, buffer->len);
}

static bool
next_word(EntryStream *stream)
{
	const ColumnWord *word = corpus_next_word(stream->reader);
	const char *bytes;
	uint32 length;

	if (word == NULL)
		return false;
	bytes = word_to_server(word->word, word->length, &length);
	set_text(&stream->word, bytes, length);
	if (stream->scout != NULL)
	{
		const Summary *summary =
			summarize_next_word(stream->scout, SUMMARY_EMPTY, &stream->string, SIZE_MAX);

		stream->idf = log10((double) corpus_ndocs(stream->corpus) / (double) summary->docs);
	}
	return true;
}

static bool
next_entry(EntryStream *stream)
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
	}
	return true;
}

static bool
next_count(RowStream *base, Datum *values)
{
	EntryStream *stream = (EntryStream *) base;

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
	EntryStream *stream = (EntryStream *) base;
	double tf;

	if (!next_count(base, values))
		return false;
	tf = (double) stream->entry->count / (double) stream->entry->doc_length;
	values[3] = Float8GetDatum(tf);
	values[4] = Float8GetDatum(stream->idf);
	values[5] = Float8GetDatum(tf * stream->idf);
	return true;
}

static bool
next_counts_line(RowStream *base, Datum *values)
{
	EntryStream *stream = (EntryStream *) base;

	if (!next_entry(stream))
		return false;
	set_text(&stream->string, VARDATA(stream->word.data), stream->word.len - VARHDRSZ);
	append_counts_tail(&stream->string, stream->entry);
	SET_VARSIZE(stream->string.data, stream->string.len);
	values[0] = PointerGetDatum(stream->string.data);
	return true;
}

static void
close_entries(RowStream *base)
{
	corpus_close(((EntryStream *) base)->corpus);
}

static RowStream *
open_entries(FunctionCallInfo fcinfo, void **cache, EntryDetail detail,
			 bool (*next)(RowStream *, Datum *))
{
	EntryStream *stream = palloc0(sizeof(EntryStream));

	stream->base = (RowStream){.next = next, .close = close_entries};
	stream->corpus = invert_arguments(fcinfo, cache, detail);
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
	return open_words(fcinfo, cache, SUMMARY_POSTINGS);
}

Datum
invidx_build(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_build);
}

static RowStream *
open_counts(FunctionCallInfo fcinfo, void **cache)
{
	return open_entries(fcinfo, cache, ENTRY_NAMES, next_count);
}

Datum
invidx_counts(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_counts);
}

static RowStream *
open_vocabulary(FunctionCallInfo fcinfo, void **cache)
{
	return open_words(fcinfo, cache, SUMMARY_EMPTY);
}

Datum
invidx_vocabulary(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_vocabulary);
}

static RowStream *
open_tfidf(FunctionCallInfo fcinfo, void **cache)
{
	return open_entries(fcinfo, cache, ENTRY_NAMES_AND_LENGTHS, next_tfidf);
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
		return open_entries(fcinfo, cache, ENTRY_NAMES, next_counts_line);
	return open_words(fcinfo, cache, SUMMARY_LINE);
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
