/*
 * encoding.h
 *		Between the server's encoding and UTF-8, which words are in.
 *
 * The tokenizer gives only words that the server's encoding can hold, so they convert both ways
 * without loss.  SQL_ASCII text is read as UTF-8.  No text makes these functions fail.
 */
#ifndef INVIDX_ENCODING_H
#define INVIDX_ENCODING_H

#include <unicode/utf8.h>

#include "mb/pg_wchar.h"

/* Stands for bytes that are invalid or have no Unicode equivalent.  It separates words. */
#define INVALID_CHAR 0xFFFF

static inline bool
server_is_utf8(void)
{
	int encoding = GetDatabaseEncoding();

	return encoding == PG_UTF8 || encoding == PG_SQL_ASCII;
}

/* Raises an error if the server's encoding has no conversion to UTF-8 at all. */
extern void encoding_prepare(void);

/* A word in the server's encoding: "word" itself if nothing changes, or else a palloc'd copy. */
extern const char *word_to_server(const char *word, uint32 length, uint32 *result_length);
extern text *word_to_text(const char *word, uint32 length);

/* The same for any UTF-8.  Returns NULL if it does not convert. */
extern const char *word_try_to_server(const char *word, uint32 length, uint32 *result_length);

/* The reverse.  Returns NULL if the text does not convert, so that no word can equal it. */
extern const char *word_from_server(const char *string, uint32 length, uint32 *result_length);

extern bool server_can_hold(UChar32 c);

/* The character at *offset, which is below "length" and moves past it. */
extern UChar32 server_next_char(const char *string, uint32 *offset, uint32 length);

/* A stray continuation byte counts as nothing. */
static inline uint32
utf8_count_chars(const char *string, uint32 length)
{
	uint32 count = length;

	for (uint32 i = 0; i < length; i++)
		count -= U8_IS_TRAIL(string[i]);
	return count;
}

static inline UChar32
utf8_next_char(const char *string, uint32 *offset, uint32 length)
{
	UChar32 c;

	U8_NEXT((const uint8 *) string, *offset, length, c);
	return c < 0 ? INVALID_CHAR : c;
}

#endif
