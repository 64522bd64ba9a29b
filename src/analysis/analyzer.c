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
	{"keep_case", OPTION_KEEP_CASE}, {"keep_accents", OPTION_KEEP_ACCENTS},
	{"stopwords", OPTION_STOPWORDS}, {"simplified", OPTION_SIMPLIFIED},
	{"chinese", OPTION_CHINESE},     {"html", OPTION_HTML},
	{"bbcode", OPTION_BBCODE},       {"camel", OPTION_CAMEL},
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

static const char *
find_language(const char *name)
{
	for (const char *const *language = language_names; *language != NULL; language++)
		if (pg_strcasecmp(name, *language) == 0)
			return *language;
	return NULL;
}

static void
report_invalid(const char *spec, const char *detail)
{
	StringInfoData languages;
	StringInfoData options;

	initStringInfo(&languages);
	for (const char *const *language = language_names; *language != NULL; language++)
		appendStringInfo(&languages, ", %s", *language);
	initStringInfo(&options);
	append_options(&options, ~0);
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid analyzer \"%s\"", spec), errdetail_internal("%s", detail),
					errhint("Valid bases are standard, whitespace%s. Valid options are %s.",
							languages.data, options.data)));
}

/* Returns the options, and sets *language if the base is one. */
static int
parse_spec(const char *spec, const char **language)
{
	char *copy = pstrdup(spec);
	int options = 0;
	int nbases = 0;
	List *items;
	ListCell *cell;

	if (!SplitGUCList(copy, ',', &items))
		report_invalid(spec, "An analyzer is a list of names separated by commas.");
	foreach (cell, items)
	{
		const char *item = lfirst(cell);

		options |= find_option(item);
		if (find_option(item) != 0)
			continue;
		*language = find_language(item);
		if (pg_strcasecmp(item, "whitespace") == 0)
			options |= OPTION_WHITESPACE;
		else if (*language == NULL && pg_strcasecmp(item, "standard") != 0)
			report_invalid(spec, psprintf("\"%s\" is neither a base nor an option.", item));
		if (++nbases > 1)
			report_invalid(spec, "An analyzer has only one base.");
	}
	list_free(items);
	pfree(copy);
	return options;
}

/* Options that are implied go unsaid, so that equal analyzers have equal names. */
static void
make_name(const char *language, int options, char *result)
{
	StringInfoData name;

	initStringInfo(&name);
	if (options & OPTION_WHITESPACE)
	{
		appendStringInfoString(&name, "whitespace");
		options &= ~(OPTION_KEEP_CASE | OPTION_KEEP_ACCENTS);
	}
	else
		appendStringInfoString(&name, language != NULL ? language : "standard");
	append_options(&name, options & OPTION_CHINESE ? options & ~OPTION_SIMPLIFIED : options);
	strlcpy(result, name.data, ANALYZER_NAME_SIZE);
	pfree(name.data);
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

/* ICU changes its data only in a major release.  What is white space does not change at all. */
static uint64
make_fingerprint(const Analyzer *analyzer)
{
	uint64 hash = hash_bytes_extended((const unsigned char *) analyzer->name,
									  (int) strlen(analyzer->name), ANALYSIS_VERSION);
	UVersionInfo version;

	u_getVersion(version);
	if (strcmp(analyzer->name, "whitespace") != 0)
		hash = hash_combine64(hash, version[0]);
	if (analyzer->language != NULL)
		hash = hash_combine64(hash, language_fingerprint(analyzer->language));
	return hash;
}

static const Analyzer *
create_analyzer(const char *name, const char *language, int options)
{
	Analyzer analyzer = {.options =
							 options & OPTION_CHINESE ? options | OPTION_SIMPLIFIED : options};
	MemoryContext caller;

	encoding_prepare();
	strlcpy(analyzer.name, name, sizeof(analyzer.name));
	analyzer.chars = char_table_get(analyzer.options);
	ascii_rules_init(&analyzer.ascii, analyzer.options);
	if (language != NULL || (options & OPTION_STOPWORDS))
	{
		analyzer.language = language_open(language, &analyzer, (options & OPTION_STOPWORDS) != 0);
		analyzer.stems = stem_cache_create();
	}
	analyzer.fingerprint = make_fingerprint(&analyzer);

	caller = MemoryContextSwitchTo(TopMemoryContext);
	analyzers = lappend(analyzers, memcpy(palloc(sizeof(Analyzer)), &analyzer, sizeof(Analyzer)));
	MemoryContextSwitchTo(caller);
	return llast(analyzers);
}

const Analyzer *
analyzer_lookup(const char *spec)
{
	const Analyzer *analyzer = find_analyzer(spec);
	const char *language = NULL;
	char name[ANALYZER_NAME_SIZE];
	int options;

	if (analyzer != NULL)
		return analyzer;
	options = parse_spec(spec, &language);
	make_name(language, options, name);
	analyzer = find_analyzer(name);
	return analyzer != NULL ? analyzer : create_analyzer(name, language, options);
}

const char *
analyzer_name(const Analyzer *analyzer)
{
	return analyzer->name;
}

uint64
analyzer_fingerprint(const Analyzer *analyzer)
{
	return analyzer->fingerprint;
}

bool
analyzer_splits_names(const Analyzer *analyzer)
{
	return (analyzer->options & OPTION_CAMEL) != 0;
}

bool
analyzer_has_stemmer(const Analyzer *analyzer)
{
	return analyzer->language != NULL && language_has_stemmer(analyzer->language);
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
