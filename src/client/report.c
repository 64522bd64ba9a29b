/*
 * report.c
 *		invidx export and invidx search: the commands that print what a function returns.
 */
#include "postgres_fe.h"

#include "lib/stringinfo.h"

#include "client/copy.h"
#include "client/session.h"

static char *
source_arguments(const Options *options)
{
	return psprintf("source => %s, body => %s, doc => %s, analyzer => %s",
					quote_value(options->table), quote_value(options->column),
					quote_value(options->doc), quote_value(options->analyzer));
}

void
run_export(const Options *options)
{
	print_lines(psprintf("SELECT %s.invidx_export(%s, format => %s)", extension_schema(),
						 source_arguments(options),
						 quote_value(options->format ? options->format : "postings")));
}

void
run_search(const Options *options)
{
	const char *schema = extension_schema();
	StringInfoData query;

	initStringInfo(&query);
	for (int i = 0; i < options->noperands; i++)
		appendStringInfo(&query, "%s%s", i > 0 ? " " : "", options->operands[i]);

	print_lines(psprintf("SELECT pg_catalog.concat(doc, E'\\t', score) FROM %s.invidx_search(%s, "
						 "query => %s.invidx_query(%s, match => %s), k => %d)",
						 schema, source_arguments(options), schema, quote_value(query.data),
						 quote_value(options->match), options->limit));
}
