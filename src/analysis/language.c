/*
 * language.c
 *		Stems and stop words, from the server's own Snowball module and lists.
 *
 * The module is called directly, so no text search dictionary in the catalogs plays a part.  It
 * lowers a word's case by the database's locale, so it is only ever given words in lower case.
 */
#include "postgres.h"

#include <unistd.h>

#include "common/hashfn.h"
#include "nodes/makefuncs.h"
#include "tsearch/ts_public.h"
#include "utils/memutils.h"

#include "analysis/chars.h"
#include "analysis/encoding.h"
#include "analysis/language.h"

#define SNOWBALL_MODULE "$libdir/dict_snowball"

/* A letter in lower case takes at most half as many bytes again. */
#define LOWERED_MAX_BYTES (2 * WORD_MAX_BYTES)

/* clang-format off */
const char *const language_names[] = {
	"arabic", "armenian", "basque", "catalan", "danish", "dutch", "english",
#if PG_VERSION_NUM >= 180000
	"estonian",
#endif
	"finnish", "french", "german", "greek", "hindi", "hungarian", "indonesian", "irish", "italian",
	"lithuanian", "nepali", "norwegian", "porter", "portuguese", "romanian", "russian", "serbian",
	"spanish", "swedish", "tamil", "turkish", "yiddish", NULL};
/* clang-format on */

struct Language
{
	PGFunction lexize; /* NULL if nothing is stemmed */
	Datum dictionary;
	StopList stop_words; /* folded, in UTF-8 */
	MemoryContext scratch;
};

/* A language that the server has no list for has no stop words. */
static void
read_stop_words(const char *name, const Analyzer *analyzer, StopList *list)
{
	Tokenizer *tokenizer;
	int kept = 0;

	if (access(get_tsearch_config_filename(name, "stop"), F_OK) != 0)
		return;
	readstoplist(name, list, NULL);
	tokenizer = tokenizer_create(analyzer, TOKENIZE_UNSTEMMED);
	for (int i = 0; i < list->len; i++)
	{
		const Token *tokens;

		tokenizer_start(tokenizer, list->stop[i], strlen(list->stop[i]));
		if (tokenizer_next(tokenizer, &tokens) == 1 &&
			analyzer_word_kind(analyzer, tokens->word, tokens->length) != WORD_PAIRED)
			list->stop[kept++] = pnstrdup(tokens->word, tokens->length);
	}
	tokenizer_free(tokenizer);
	list->len = kept;
	if (kept > 1)
		qsort(list->stop, kept, sizeof(char *), pg_qsort_strcmp);
}

static void
open_stemmer(const char *name, Language *language)
{
	DefElem *option = makeDefElem("language", (Node *) makeString(pstrdup(name)), -1);
	PGFunction init =
		(PGFunction) load_external_function(SNOWBALL_MODULE, "dsnowball_init", true, NULL);

	language->lexize =
		(PGFunction) load_external_function(SNOWBALL_MODULE, "dsnowball_lexize", true, NULL);
	language->dictionary = DirectFunctionCall1(init, PointerGetDatum(list_make1(option)));
}

Language *
language_open(const char *name, const Analyzer *analyzer, bool drops_stop_words)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx language", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Language *language = palloc0(sizeof(Language));

	if (name != NULL)
		open_stemmer(name, language);
	language->scratch = AllocSetContextCreate(context, "invidx stem", ALLOCSET_SMALL_SIZES);
	if (drops_stop_words)
		read_stop_words(name != NULL ? name : "english", analyzer, &language->stop_words);
	MemoryContextSwitchTo(caller);
	MemoryContextSetParent(context, TopMemoryContext);
	return language;
}

bool
language_has_stemmer(const Language *language)
{
	return language->lexize != NULL;
}

/* The server takes new stemmers only in a major release. */
uint64
language_fingerprint(const Language *language)
{
	uint64 hash = language->lexize != NULL ? PG_MAJORVERSION_NUM : 0;

	for (int i = 0; i < language->stop_words.len; i++)
	{
		const char *word = language->stop_words.stop[i];

		hash = hash_bytes_extended((const unsigned char *) word, (int) strlen(word), hash);
	}
	return hash;
}

/* Terminates the result. */
static uint32
lower_case(const char *word, uint32 length, char *lowered)
{
	uint32 size = 0;

	for (uint32 offset = 0; offset < length;)
	{
		UChar32 c = utf8_next_char(word, &offset, length);

		if (c >= 0x80 || (c >= 'A' && c <= 'Z'))
			c = u_tolower(c);
		U8_APPEND_UNSAFE(lowered, size, c);
	}
	lowered[size] = '\0';
	return size;
}

static const char *
call_snowball(const Language *language, const char *word, uint32 length)
{
	const TSLexeme *result = (const TSLexeme *) DatumGetPointer(
		DirectFunctionCall4(language->lexize, language->dictionary, PointerGetDatum(word),
							Int32GetDatum((int32) length), PointerGetDatum(NULL)));

	return result->lexeme;
}

/*
 * The module works in the server's encoding, and raises an error if that cannot hold a stem.  It
 * then has nothing but memory to release, so the error can be dropped.  Returns NULL in that case.
 */
static const char *
call_snowball_converting(const Language *language, const char *word, uint32 length)
{
	const char *volatile stem = NULL;
	uint32 size;
	const char *converted = word_try_to_server(word, length, &size);

	if (converted == NULL)
		return NULL;
	PG_TRY();
	{
		stem = call_snowball(language, converted, size);
	}
	PG_CATCH();
	{
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(language->scratch);
		FlushErrorState();
	}
	PG_END_TRY();
	return stem != NULL ? word_from_server(stem, strlen(stem), &size) : NULL;
}

/* Where the stem agrees with the lowered word, it keeps the word's own case. */
static uint32
restore_case(const char *word, const char *lowered, const char *lowered_stem, char *stem,
			 uint32 limit)
{
	uint32 stem_length = strlen(lowered_stem);
	uint32 common = 0;
	uint32 kept = 0;

	while (lowered[common] != '\0' && lowered[common] == lowered_stem[common])
		common++;
	U8_SET_CP_START((const uint8 *) lowered, 0, common);
	for (uint32 i = 0; i < common; i++)
		if (!U8_IS_TRAIL(lowered[i]))
			U8_FWD_1_UNSAFE(word, kept);
	if (kept + stem_length - common > limit)
		return 0;
	memcpy(stem, word, kept);
	memcpy(stem + kept, lowered_stem + common, stem_length - common);
	return kept + stem_length - common;
}

uint32
language_stem(Language *language, const char *word, uint32 length, char *stem)
{
	char lowered[LOWERED_MAX_BYTES];
	uint32 lowered_length = lower_case(word, length, lowered);
	uint32 stem_length = 0;
	const char *lowered_stem = NULL;
	MemoryContext caller;

	if (searchstoplist(&language->stop_words, lowered))
		return 0;
	caller = MemoryContextSwitchTo(language->scratch);
	if (language->lexize != NULL)
		lowered_stem = GetDatabaseEncoding() == PG_UTF8
						   ? call_snowball(language, lowered, lowered_length)
						   : call_snowball_converting(language, lowered, lowered_length);
	if (lowered_stem != NULL)
		stem_length = restore_case(word, lowered, lowered_stem, stem,
								   Min(length + STEM_MAX_GROWTH, WORD_MAX_BYTES));
	MemoryContextSwitchTo(caller);
	MemoryContextReset(language->scratch);
	if (stem_length > 0)
		return stem_length;
	memcpy(stem, word, length);
	return length;
}
