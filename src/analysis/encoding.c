/*
 * encoding.c
 *		Between the server's encoding and UTF-8, which words are in.
 */
#include "postgres.h"

#include "catalog/pg_conversion.h"
#include "catalog/pg_namespace.h"
#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "analysis/encoding.h"

typedef struct Conversion
{
	int from;
	int to;
	FmgrInfo function;
} Conversion;

static Conversion to_utf8;
static Conversion from_utf8;

/* Only pg_catalog's conversions count: words must not depend on search_path. */
static void
find_conversion(Conversion *conversion, int from, int to)
{
	Oid function = FindDefaultConversion(PG_CATALOG_NAMESPACE, from, to);

	if (!OidIsValid(function))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("invidx does not support encoding \"%s\"", GetDatabaseEncodingName()),
				 errdetail("The server cannot convert it to UTF8.")));
	conversion->from = from;
	conversion->to = to;
	fmgr_info_cxt(function, &conversion->function, TopMemoryContext);
}

void
encoding_prepare(void)
{
	if (server_is_utf8() || OidIsValid(from_utf8.function.fn_oid))
		return;
	find_conversion(&to_utf8, GetDatabaseEncoding(), PG_UTF8);
	find_conversion(&from_utf8, PG_UTF8, GetDatabaseEncoding());
}

/* Converts as far as it can, terminates "result", and returns whether that was all. */
static bool
convert(Conversion *conversion, const char *string, uint32 length, char *result)
{
	Datum converted;

	encoding_prepare();
	converted =
		FunctionCall6(&conversion->function, Int32GetDatum(conversion->from),
					  Int32GetDatum(conversion->to), CStringGetDatum(string),
					  CStringGetDatum(result), Int32GetDatum((int32) length), BoolGetDatum(true));
	return DatumGetUInt32(converted) == length;
}

static const char *
convert_word(Conversion *conversion, const char *word, uint32 length, uint32 *result_length)
{
	char *result;

	*result_length = length;
	if (server_is_utf8())
		return word;
	result = palloc_extended((Size) length * MAX_CONVERSION_GROWTH + 1, MCXT_ALLOC_HUGE);
	if (!convert(conversion, word, length, result))
	{
		pfree(result);
		return NULL;
	}
	*result_length = strlen(result);
	return result;
}

const char *
word_try_to_server(const char *word, uint32 length, uint32 *result_length)
{
	return convert_word(&from_utf8, word, length, result_length);
}

const char *
word_to_server(const char *word, uint32 length, uint32 *result_length)
{
	const char *result = word_try_to_server(word, length, result_length);

	if (result == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_DATA_CORRUPTED),
				 errmsg("word has no equivalent in encoding \"%s\"", GetDatabaseEncodingName())));
	return result;
}

text *
word_to_text(const char *word, uint32 length)
{
	const char *converted = word_to_server(word, length, &length);
	text *result = cstring_to_text_with_len(converted, (int) length);

	if (converted != word)
		pfree(unconstify(char *, converted));
	return result;
}

const char *
word_from_server(const char *string, uint32 length, uint32 *result_length)
{
	return convert_word(&to_utf8, string, length, result_length);
}

bool
server_can_hold(UChar32 c)
{
	char utf8[U8_MAX_LENGTH];
	char converted[U8_MAX_LENGTH * MAX_CONVERSION_GROWTH + 1];
	uint32 length = 0;

	if (c < 0x80 || server_is_utf8())
		return true;
	U8_APPEND_UNSAFE(utf8, length, c);
	return convert(&from_utf8, utf8, length, converted);
}

/* The few characters of EUC_JIS_2004 that stand for a letter and a mark read as the letter. */
UChar32
server_next_char(const char *string, uint32 *offset, uint32 length)
{
	const char *first = string + *offset;
	char utf8[MAX_MULTIBYTE_CHAR_LEN * MAX_CONVERSION_GROWTH + 1];
	uint32 size;
	uint32 read = 0;

	if (!IS_HIGHBIT_SET(*first) || server_is_utf8())
		return utf8_next_char(string, offset, length);
	size = Min((uint32) pg_encoding_mblen(GetDatabaseEncoding(), first), length - *offset);
	*offset += size;
	if (!convert(&to_utf8, first, size, utf8))
		return INVALID_CHAR;
	return utf8_next_char(utf8, &read, strlen(utf8));
}
