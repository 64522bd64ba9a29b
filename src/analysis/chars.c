/*
 * chars.c
 *		What each character folds to, and the part that it plays in words.
 *
 * Folding is NFKC, with case folding unless the analyzer keeps case; then each resulting
 * character loses its accents and is simplified.  A step is skipped where the server's encoding
 * cannot hold its result, so that every word can be returned as text.
 */
#include "postgres.h"

#include <unicode/unorm2.h>
#include <unicode/uscript.h>
#include <unicode/ustring.h>
#include <unicode/utrans.h>

#include "utils/memutils.h"

#include "analysis/chars.h"
#include "analysis/encoding.h"

#define BYTE_ORDER_MARK 0xFEFF
#define SHARP_S 0xDF

/* A short string of code points. */
typedef struct Codes
{
	int length;
	UChar32 codes[FOLDED_MAX_CHARS];
} Codes;

/* Opening one takes milliseconds, so it waits for the first character that needs it. */
typedef struct Transliterator
{
	const UChar *name;
	UTransliterator *handle;
} Transliterator;

static Transliterator to_ascii = {u"Latin-ASCII"};
static Transliterator to_simplified = {u"Traditional-Simplified"};

void
icu_check(UErrorCode status, const char *function)
{
	if (U_FAILURE(status))
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("%s failed: %s", function, u_errorName(status))));
}

static void
normalize(const UNormalizer2 *(*form)(UErrorCode *), const UChar32 *codes, int length,
		  Codes *result)
{
	UChar source[2 * CLUSTER_MAX_CHARS];
	UChar normal[2 * FOLDED_MAX_CHARS];
	UErrorCode status = U_ZERO_ERROR;
	int32 size;

	u_strFromUTF32(source, lengthof(source), &size, codes, length, &status);
	size = unorm2_normalize(form(&status), source, size, normal, lengthof(normal), &status);
	u_strToUTF32(result->codes, FOLDED_MAX_CHARS, &result->length, normal, size, &status);
	icu_check(status, "unorm2_normalize");
}

static void
transliterate(Transliterator *transliterator, UChar32 c, Codes *result)
{
	UChar string[FOLDED_MAX_CHARS];
	UErrorCode status = U_ZERO_ERROR;
	int32 size = 0;
	int32 limit;

	if (transliterator->handle == NULL)
		transliterator->handle =
			utrans_openU(transliterator->name, -1, UTRANS_FORWARD, NULL, 0, NULL, &status);
	U16_APPEND_UNSAFE(string, size, c);
	limit = size;
	utrans_transUChars(transliterator->handle, string, &size, lengthof(string), 0, &limit, &status);
	u_strToUTF32(result->codes, FOLDED_MAX_CHARS, &result->length, string, size, &status);
	icu_check(status, "utrans_transUChars");
}

static UScriptCode
script_of(UChar32 c)
{
	return (UScriptCode) u_getIntPropertyValue(c, UCHAR_SCRIPT);
}

static bool
is_alphanumeric(UChar32 c)
{
	return (U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_N_MASK)) != 0;
}

/* The letters between which a line may break are those of the scripts written without spaces. */
static bool
is_paired(UChar32 c)
{
	switch (u_getIntPropertyValue(c, UCHAR_LINE_BREAK))
	{
		case U_LB_COMPLEX_CONTEXT:
		case U_LB_IDEOGRAPHIC:
		case U_LB_CONDITIONAL_JAPANESE_STARTER:
		case U_LB_NONSTARTER:
			return !u_isdigit(c);
		default:
			return script_of(c) == USCRIPT_HANGUL;
	}
}

/* The class of a folded character. */
static CharClass
classify(int options, UChar32 c)
{
	bool is_mark = (U_GET_GC_MASK(c) & U_GC_M_MASK) != 0;

	if ((options & OPTION_CHINESE) && script_of(c) == USCRIPT_HAN && is_alphanumeric(c))
		return CHAR_DICTIONARY;
	if (options & OPTION_WHITESPACE)
	{
		if (c == BYTE_ORDER_MARK)
			return CHAR_IGNORED;
		return u_isUWhiteSpace(c) || c == INVALID_CHAR ? CHAR_SEPARATOR : CHAR_LETTER;
	}
	if (u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT))
		return !is_mark && u_hasBinaryProperty(c, UCHAR_EMOJI_COMPONENT) ? CHAR_EMOJI_GLUE
																		 : CHAR_IGNORED;
	if (is_mark || is_alphanumeric(c))
		return is_paired(c) ? CHAR_PAIRED : is_mark ? CHAR_MARK : CHAR_LETTER;

	/* The emoji of Latin-1, such as "#" and the copyright sign, are punctuation in most texts. */
	return c > 0xFF && u_hasBinaryProperty(c, UCHAR_EMOJI) ? CHAR_EMOJI : CHAR_SEPARATOR;
}

static bool
sheds_marks(int options, UChar32 c)
{
	return !(options & (OPTION_KEEP_ACCENTS | OPTION_WHITESPACE)) && u_isalpha(c) &&
		   (script_of(c) == USCRIPT_LATIN || script_of(c) == USCRIPT_GREEK);
}

/* Decomposition removes most accents; strokes, dotless letters and ligatures need a spelling. */
static void
remove_accents(int options, UChar32 c, Codes *result)
{
	Codes ascii;

	normalize(unorm2_getNFDInstance, &c, 1, result);
	result->length = 1;
	c = result->codes[0];

	/* The sharp s is left to case folding. */
	if (c < 0x80 || script_of(c) != USCRIPT_LATIN || u_tolower(c) == SHARP_S)
		return;
	transliterate(&to_ascii, c, &ascii);
	for (int i = 0; i < ascii.length; i++)
	{
		if (!u_isalpha(ascii.codes[i]))
			return;
		if (!(options & OPTION_KEEP_CASE))
			ascii.codes[i] = u_tolower(ascii.codes[i]);
	}
	*result = ascii;
}

/* Out of context, so that a stretch of text folds as it does within any other. */
static UChar32
simplify(UChar32 c)
{
	Codes simpler;

	transliterate(&to_simplified, c, &simpler);
	return simpler.length == 1 && server_can_hold(simpler.codes[0]) ? simpler.codes[0] : c;
}

/* Takes a normalized character through the remaining steps.  Returns the number written. */
static int
finish_folding(int options, UChar32 c, CharInfo *folded)
{
	Codes plain;

	if ((options & OPTION_SIMPLIFIED) && script_of(c) == USCRIPT_HAN)
		c = simplify(simplify(c)); /* a few simplified forms have a simpler one still */
	if (!sheds_marks(options, c))
	{
		*folded = CHAR_INFO(classify(options, c), c);
		return 1;
	}
	remove_accents(options, c, &plain);
	if (!server_can_hold(plain.codes[0]))
		plain.codes[0] = c;
	for (int i = 0; i < plain.length; i++)
		folded[i] = CHAR_INFO(CHAR_LETTER, plain.codes[i]) | CHAR_SHEDS_MARKS;
	return plain.length;
}

/* Returns false if the server's encoding cannot hold the words of the result. */
static bool
normalize_for_words(int options, const UChar32 *codes, int length, Codes *result)
{
	normalize(options & OPTION_KEEP_CASE ? unorm2_getNFKCInstance : unorm2_getNFKCCasefoldInstance,
			  codes, length, result);
	for (int i = 0; i < result->length; i++)
	{
		UChar32 c = result->codes[i];

		if (server_can_hold(c) || classify(options, c) == CHAR_SEPARATOR)
			continue;
		if (i == 0 || classify(options, c) != CHAR_MARK ||
			!sheds_marks(options, result->codes[i - 1]))
			return false;
	}
	return true;
}

static CharInfo
case_flags(UChar32 c)
{
	return u_isUUppercase(c) || u_istitle(c) ? CHAR_UPPER : u_isULowercase(c) ? CHAR_LOWER : 0;
}

static CharInfo
store_expansion(CharTable *table, const CharInfo *folded, int length)
{
	uint32 first = table->expansions_used;

	table->expansions = repalloc(table->expansions, (first + length + 1) * sizeof(CharInfo));
	memcpy(table->expansions + first, folded, length * sizeof(CharInfo));
	table->expansions[first + length] = 0;
	table->expansions_used += length + 1;
	return CHAR_INFO(CHAR_EXPANSION, first);
}

static CharInfo
fold_char(CharTable *table, UChar32 c)
{
	int options = table->options;
	CharClass class = classify(options, c);
	CharInfo folded[FOLDED_MAX_CHARS] = {0};
	Codes normal;
	int length = 0;
	bool is_apart;
	bool has_words = false;

	if (class == CHAR_IGNORED || class == CHAR_EMOJI_GLUE)
		return CHAR_INFO(server_can_hold(c) ? class : CHAR_IGNORED, c);
	if (!server_can_hold(c))
		return CHAR_INFO(CHAR_SEPARATOR, INVALID_CHAR);
	if ((options & OPTION_WHITESPACE) || !normalize_for_words(options, &c, 1, &normal))
	{
		normal.length = 1;
		normal.codes[0] = c;
	}

	/* A sign that spells letters or digits, such as a trade mark or a fraction, joins no word. */
	is_apart =
		normal.length > 1 && (class == CHAR_SEPARATOR || class == CHAR_EMOJI ||
							  u_getIntPropertyValue(c, UCHAR_DECOMPOSITION_TYPE) == U_DT_FRACTION);
	if (is_apart)
		folded[length++] = CHAR_INFO(CHAR_SEPARATOR, ' ');
	for (int i = 0; i < normal.length; i++)
	{
		has_words |= is_alphanumeric(normal.codes[i]);
		length += finish_folding(options, normal.codes[i], folded + length);
	}
	if (is_apart && !has_words)
		return CHAR_INFO(class, c);
	if (is_apart)
		folded[length++] = CHAR_INFO(CHAR_SEPARATOR, ' ');
	folded[0] |= case_flags(c);
	return length == 1 ? folded[0] : store_expansion(table, folded, length);
}

static bool
combines(int options, UChar32 c)
{
	UErrorCode status = U_ZERO_ERROR;
	const UNormalizer2 *form = unorm2_getNFKCInstance(&status);

	icu_check(status, "unorm2_getNFKCInstance");
	return !(options & OPTION_WHITESPACE) && !unorm2_hasBoundaryBefore(form, c);
}

CharInfo
char_table_fill(CharTable *table, UChar32 c)
{
	CharInfo **page = &table->pages[c / CHAR_PAGE_SIZE];
	CharInfo info = fold_char(table, c) | (combines(table->options, c) ? CHAR_COMBINES : 0);

	if (*page == NULL)
		*page = MemoryContextAllocZero(TopMemoryContext, CHAR_PAGE_SIZE * sizeof(CharInfo));
	(*page)[c % CHAR_PAGE_SIZE] = info;
	return info;
}

int
char_fold_cluster(CharTable *table, const UChar32 *cluster, int length, CharInfo *folded)
{
	Codes normal;
	int count = 0;

	if (length > 1 && normalize_for_words(table->options, cluster, length, &normal))
	{
		CharInfo flags = case_flags(cluster[0]);

		for (int i = 0; i < normal.length; i++)
			count += char_fold_cluster(table, &normal.codes[i], 1, folded + count);
		folded[0] = (folded[0] & ~(CHAR_UPPER | CHAR_LOWER)) | flags;
		return count;
	}
	for (int i = 0; i < length; i++)
	{
		CharInfo info = char_info(table, cluster[i]);

		if (CHAR_CLASS(info) != CHAR_EXPANSION)
			folded[count++] = info;
		else
			for (const CharInfo *part = char_expansion(table, info); *part != 0; part++)
				folded[count++] = *part;
	}
	return count;
}

CharTable *
char_table_get(int options)
{
	static CharTable *tables[1 << CHAR_OPTION_BITS];

	options &= lengthof(tables) - 1;
	if (tables[options] == NULL)
	{
		CharTable *table = MemoryContextAllocZero(TopMemoryContext, sizeof(CharTable));

		table->options = options;
		table->expansions = MemoryContextAlloc(TopMemoryContext, sizeof(CharInfo));
		tables[options] = table;
	}
	return tables[options];
}
