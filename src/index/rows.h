/*
 * rows.h
 *		Tokenized rows, as they pass from a table to the buffer, and on from there.
 */
#ifndef INVIDX_ROWS_H
#define INVIDX_ROWS_H

#include "segment/segment.h"

/*
 * Takes a row, then the tokens of each column that is not NULL, in order of column and in one call
 * or more.  An empty text is one call with no tokens.
 */
typedef struct RowSink
{
	void (*add_row)(void *arg, ItemPointerData tid);
	void (*add_tokens)(void *arg, int column, const Token *tokens, int ntokens);
	void *arg;
} RowSink;

extern void row_tokenize(Relation index, Tokenizer *tokenizer, ItemPointerData tid,
						 const Datum *values, const bool *isnull, const RowSink *sink);

typedef struct RowEncoder
{
	StringInfoData bytes;
	int column;
	uint32 position;
} RowEncoder;

extern void row_encode_begin(RowEncoder *encoder, ItemPointerData tid);
extern void row_encode_tokens(RowEncoder *encoder, int column, const Token *tokens, int ntokens);
extern void row_encode_end(RowEncoder *encoder);

/* Decodes whole rows, and returns how many. */
extern uint32 rows_decode(Relation index, StringInfo bytes, const RowSink *sink);

#endif
