/*
 * analyzer.c
 *		Analyzer strings: a base, then options, separated by commas.
 */
#include "postgres.h"

#include <unicode/uversion.h>

#include "common/hashfn.h"
#include "lib/stringinfo.h"
#include "nodes/pg_list.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "analysis/encoding.h"
#include "analysis/tokenizer.h"

/* Raise this with any change to the words that some analyzer gives for some text. */
#define ANALYSIS_VERSION 1

/* In the order of the canonical spelling. */
static const struct
{
	const char *name;
	int option;
} option_names[] = {
	{"keep_case", OPTION_KEEP_CASE},   {"keep_accents", OPTION_KEEP_ACCENTS},
	{"simplified", OPTION_SIMPLIFIED}, {"chinese", OPTION_CHINESE},
	{"camel", OPTION_CAMEL},
};

/* Those made so far. */
static List *analyzers = NIL;

static int
find_option(const char *name)
{
	for (size_t i = 0; i < lengthof(option_names); i++)
		if (pg_strcasecmp(name, option_names[i].name) == 0)
			return option_names[i].option;
	return 0;
}

static void
append_options(StringInfo string, int options)
{
	for (size_t i = 0; i < lengthof(option_names); i++)
		if (options & option_names[i].option)
			appendStringInfo(string, "%s%s", string->len > 0 ? ", " : "", option_names[i].name);
}

static void
report_invalid(const char *spec, const char *detail)
{
	StringInfoData options;

	initStringInfo(&options);
	append_options(&options, ~0);
	ereport(ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("invalid analyzer \"%s\"", spec),
			 errdetail_internal("%s", detail),
			 errhint("Valid bases are standard, whitespace. Valid options are %s.", options.data)));
}

/* Fills in the options and the canonical name. */
static void
parse_spec(const char *spec, Analyzer *analyzer)
{
	const char *base = NULL;
	int options = 0;
	StringInfoData name;
	List *items;
	ListCell *cell;

	if (!SplitGUCList(pstrdup(spec), ',', &items))
		report_invalid(spec, "An analyzer is a list of names separated by commas.");
	foreach (cell, items)
	{
		const char *item = lfirst(cell);

		options |= find_option(item);
		if (find_option(item) != 0)
			continue;
		if (pg_strcasecmp(item, "standard") == 0)
			item = "standard";
		else if (pg_strcasecmp(item, "whitespace") == 0)
		{
			item = "whitespace";
			options |= OPTION_WHITESPACE;
		}
		else
			report_invalid(spec, psprintf("\"%s\" is neither a base nor an option.", item));
		if (base != NULL)
			report_invalid(spec, "An analyzer has only one base.");
		base = item;
	}

	/* Options that are implied go unsaid, so that equal analyzers have equal names. */
	if (options & OPTION_WHITESPACE)
		options &= ~(OPTION_KEEP_CASE | OPTION_KEEP_ACCENTS);
	if (options & OPTION_CHINESE)
		options &= ~OPTION_SIMPLIFIED;
	initStringInfo(&name);
	appendStringInfoString(&name, base != NULL ? base : "standard");
	append_options(&name, options);
	strlcpy(analyzer->name, name.data, sizeof(analyzer->name));
	pfree(name.data);
	analyzer->options = options & OPTION_CHINESE ? options | OPTION_SIMPLIFIED : options;
}

static const Analyzer *
find_analyzer(const char *name)
{
	ListCell *cell;

	foreach (cell, analyzers)
		if (strcmp(analyzer_name(lfirst(cell)), name) == 0)
			return lfirst(cell);
	return NULL;
}

const Analyzer *
analyzer_lookup(const char *spec)
{
	const Analyzer *known = find_analyzer(spec);
	Analyzer analyzer;
	MemoryContext caller;

	if (known != NULL)
		return known;
	parse_spec(spec, &analyzer);
	known = find_analyzer(analyzer.name);
	if (known != NULL)
		return known;

	encoding_prepare();
	analyzer.chars = char_table_get(analyzer.options);
	ascii_rules_init(&analyzer.ascii, analyzer.options);
	caller = MemoryContextSwitchTo(TopMemoryContext);
	analyzers = lappend(analyzers, memcpy(palloc(sizeof(Analyzer)), &analyzer, sizeof(Analyzer)));
	MemoryContextSwitchTo(caller);
	return llast(analyzers);
}

const char *
analyzer_name(const Analyzer *analyzer)
{
	return analyzer->name;
}

uint64
analyzer_fingerprint(const Analyzer *analyzer)
{
	UVersionInfo version;

	/* ICU changes its data only with its major version.  White space is stable. */
	u_getVersion(version);
	return hash_combine64(hash_bytes_extended((const unsigned char *) analyzer->name,
											  (int) strlen(analyzer->name), ANALYSIS_VERSION),
						  analyzer->options == OPTION_WHITESPACE ? 0 : version[0]);
}

bool
analyzer_splits_names(const Analyzer *analyzer)
{
	return (analyzer->options & OPTION_CAMEL) != 0;
}

WordKind
analyzer_word_kind(const Analyzer *analyzer, const char *word, uint32 length)
{
	uint32 offset = 0;

	switch (CHAR_CLASS(char_info(analyzer->chars, utf8_next_char(word, &offset, length))))
	{
		case CHAR_PAIRED:
			return WORD_PAIRED;
		case CHAR_DICTIONARY:
			return WORD_DICTIONARY;
		default:
			return WORD_SPACED;
	}
}
