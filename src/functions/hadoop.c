/*
 * hadoop.c
 *		invidx_unnest and invidx_parse: rows from posting strings and from Hadoop's lines.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "compat.h"
#include "functions/hadoop.h"
#include "functions/rows.h"
#include "postings/format.h"
#include "postings/source.h"

SQL_FUNCTION(invidx_unnest);
SQL_FUNCTION(invidx_parse);

typedef struct ItemStream
{
	RowStream base;
	ItemParser items;
	const text *line; /* of counts, until it has been read */
	text *word;
} ItemStream;

HadoopFormat
hadoop_format_argument(FunctionCallInfo fcinfo, int number)
{
	const char *name;

	if (PG_ARGISNULL(number))
		report_null_argument("format");
	name = text_to_cstring(PG_GETARG_TEXT_PP(number));
	if (strcmp(name, "postings") == 0)
		return HADOOP_POSTINGS;
	if (strcmp(name, "counts") == 0)
		return HADOOP_COUNTS;
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("unknown format \"%s\"", name),
					errhint("The formats are \"postings\" and \"counts\".")));
}

static bool
next_item(RowStream *base, Datum *values)
{
	text *name;
	int64 count;

	if (!parse_item(&((ItemStream *) base)->items, &name, &count))
		return false;
	values[0] = PointerGetDatum(name);
	values[1] = Int64GetDatum(count);
	return true;
}

static RowStream *
open_unnest(FunctionCallInfo fcinfo, void **cache)
{
	ItemStream *stream = palloc0(sizeof(ItemStream));
	const text *postings = PG_GETARG_TEXT_PP(0);

	stream->base.next = next_item;
	stream->items.next = VARDATA_ANY(postings);
	stream->items.end = stream->items.next + VARSIZE_ANY_EXHDR(postings);
	return &stream->base;
}

Datum
invidx_unnest(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_unnest);
}

static bool
next_of_postings_line(RowStream *base, Datum *values)
{
	values[0] = PointerGetDatum(((ItemStream *) base)->word);
	return next_item(base, values + 1);
}

static bool
next_of_counts_line(RowStream *base, Datum *values)
{
	ItemStream *stream = (ItemStream *) base;
	text *word;
	text *name;
	int64 count;

	if (stream->line == NULL || (word = parse_counts_line(stream->line, &name, &count)) == NULL)
		return false;
	stream->line = NULL;
	values[0] = PointerGetDatum(word);
	values[1] = PointerGetDatum(name);
	values[2] = Int64GetDatum(count);
	return true;
}

static RowStream *
open_parse(FunctionCallInfo fcinfo, void **cache)
{
	ItemStream *stream = palloc0(sizeof(ItemStream));

	if (hadoop_format_argument(fcinfo, 1) == HADOOP_COUNTS)
	{
		stream->base.next = next_of_counts_line;
		stream->line = PG_GETARG_TEXT_PP(0);
	}
	else
	{
		stream->base.next = next_of_postings_line;
		stream->word = parse_postings_line(PG_GETARG_TEXT_PP(0), &stream->items);
	}
	return &stream->base;
}

Datum
invidx_parse(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_parse);
}
