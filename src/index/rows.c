/*
 * rows.c
 *		Tokenized rows, and their encoding in the buffer.
 *
 *	buffer = { row }
 *	row    = varint(block) varint(offset) { batch } varint(0)
 *	batch  = varint(column + 1) varint(count) { token }
 *	token  = varint(length * 2) word | varint(length * 2 + 1) varint(step) word
 *
 * A token lies "step" positions, or else 1, after the one before it in its column; the first
 * counts from -1.  Columns never decrease within a row, and a NULL one has no batch.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"

#include "codec/varint.h"
#include "index/rows.h"
#include "index/store.h"

#define BEFORE_FIRST_POSITION PG_UINT32_MAX
#define DECODE_BATCH 256

void
row_tokenize(Relation index, Tokenizer *tokenizer, ItemPointerData tid, const Datum *values,
			 const bool *isnull, const RowSink *sink)
{
	sink->add_row(sink->arg, tid);
	for (int column = 0; column < IndexRelationGetNumberOfKeyAttributes(index); column++)
	{
		const Token *tokens = NULL;
		int ntokens;

		if (isnull[column])
			continue;
		tokenizer_start_value(tokenizer, values[column], index_column_type(index, column));
		ntokens = tokenizer_next(tokenizer, &tokens);
		do
			sink->add_tokens(sink->arg, column, tokens, ntokens);
		while (ntokens > 0 && (ntokens = tokenizer_next(tokenizer, &tokens)) > 0);
	}
}

static void
append_varint(StringInfo bytes, uint64 value)
{
	uint8 encoded[VARINT_MAX_BYTES];

	appendBinaryStringInfo(bytes, (char *) encoded, (int) (varint_put(encoded, value) - encoded));
}

void
row_encode_begin(RowEncoder *encoder, ItemPointerData tid)
{
	initStringInfo(&encoder->bytes);
	encoder->column = -1;
	append_varint(&encoder->bytes, ItemPointerGetBlockNumber(&tid));
	append_varint(&encoder->bytes, ItemPointerGetOffsetNumber(&tid));
}

void
row_encode_tokens(RowEncoder *encoder, int column, const Token *tokens, int ntokens)
{
	StringInfo bytes = &encoder->bytes;
	uint32 position = column == encoder->column ? encoder->position : BEFORE_FIRST_POSITION;
	uint32 most = 0;
	uint8 *out;

	append_varint(bytes, column + 1);
	append_varint(bytes, ntokens);
	for (int i = 0; i < ntokens; i++)
		most += tokens[i].length + VARINT_MAX_BYTES;
	enlargeStringInfo(bytes, (int) most);

	out = (uint8 *) bytes->data + bytes->len;
	for (int i = 0; i < ntokens; i++)
	{
		uint32 step = tokens[i].position - position;

		out = varint_put(out, tokens[i].length * 2 + (step != 1));
		if (step != 1)
			out = varint_put(out, step);
		memcpy(out, tokens[i].word, tokens[i].length);
		out += tokens[i].length;
		position = tokens[i].position;
	}
	bytes->len = (int) ((char *) out - bytes->data);
	encoder->column = column;
	encoder->position = position;
}

void
row_encode_end(RowEncoder *encoder)
{
	append_varint(&encoder->bytes, 0);
}

static bool
decode_batch(ByteReader *in, int column, int64 *position, const RowSink *sink)
{
	uint64 remaining = varint_get(in);

	do
	{
		Token tokens[DECODE_BATCH];
		int ntokens = (int) Min(remaining, DECODE_BATCH);

		for (int i = 0; i < ntokens; i++)
		{
			uint64 header = varint_get(in);
			uint64 length = header / 2;

			*position += header % 2 == 0 ? 1 : (uint32) varint_get(in);
			tokens[i] = (Token){.word = (const char *) bytes_get(in, length),
								.length = length,
								.position = *position};
			if (in->overrun || length == 0 || length > TOKEN_MAX_BYTES || *position < 0 ||
				*position > PG_INT32_MAX)
				return false;
		}
		sink->add_tokens(sink->arg, column, tokens, ntokens);
		remaining -= ntokens;
	} while (remaining > 0);
	return true;
}

static bool
decode_row(ByteReader *in, uint64 ncolumns, const RowSink *sink)
{
	uint64 block = varint_get(in);
	uint64 offset = varint_get(in);
	ItemPointerData tid;
	uint64 previous = 0;
	uint64 column;
	int64 position = -1;

	if (block > MaxBlockNumber || offset < FirstOffsetNumber || offset > MaxOffsetNumber)
		return false;
	ItemPointerSet(&tid, block, offset);
	sink->add_row(sink->arg, tid);

	while ((column = varint_get(in)) != 0)
	{
		if (column != previous)
			position = -1;
		if (column < previous || column > ncolumns ||
			!decode_batch(in, (int) column - 1, &position, sink))
			return false;
		previous = column;
	}
	return !in->overrun;
}

uint32
rows_decode(Relation index, StringInfo bytes, const RowSink *sink)
{
	ByteReader in;
	uint32 nrows = 0;

	enlargeStringInfo(bytes, TOKEN_READABLE_BYTES);
	in = (ByteReader){.next = (uint8 *) bytes->data, .end = (uint8 *) bytes->data + bytes->len};
	for (; in.next < in.end; nrows++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!decode_row(&in, IndexRelationGetNumberOfKeyAttributes(index), sink))
			report_damage(index, "A buffered row is malformed.");
	}
	return nrows;
}
