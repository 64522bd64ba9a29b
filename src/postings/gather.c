/*
 * gather.c
 *		The state of invidx_agg.
 *
 *		state = used:uint32 (count:varint key)* spare
 *		key   = zigzag:varint | length:varint text | length:varint datum
 *
 * Adding only appends a few bytes, since a large grouping visits its states at random.  Sorting
 * waits until the end.
 */
#include "postgres.h"

#include "common/int.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/builtins.h"
#include "utils/datum.h"

#include "analysis/analyzer.h"
#include "codec/varint.h"
#include "compat.h"
#include "postings/gather.h"

struct Gathered
{
	int32 vl_len_;
	uint32 used;
	uint8 bytes[FLEXIBLE_ARRAY_MEMBER];
};

typedef struct Item
{
	union
	{
		int64 integer;
		const char *text;
		Datum datum;
	} key;
	uint32 length; /* of a text */
	int64 count;
} Item;

static void
report_malformed_state(void)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
					errmsg("malformed state of invidx_agg")));
}

static inline Gathered *
make_room(Gathered *state, size_t room)
{
	size_t used = state != NULL ? state->used : 0;
	size_t size = offsetof(Gathered, bytes) + used + room;
	Gathered *larger;

	if (likely(state != NULL && size <= VARSIZE(state)))
		return state;
	if (size > POSTINGS_MAX_BYTES)
		report_long_postings(NULL);
	size = Min(pg_nextpower2_size_t(size), POSTINGS_MAX_BYTES);
	larger = palloc0(size);
	SET_VARSIZE(larger, size);
	larger->used = used;
	if (state != NULL)
		memcpy(larger->bytes, state->bytes, used);
	return larger;
}

Gathered *
gathered_add(Gathered *state, const DocType *type, Datum doc, int64 count)
{
	uint8 head[2 * VARINT_MAX_BYTES];
	uint8 *end = varint_put(head, count);
	size_t length = 0;
	char *out;

	if (count < 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("count must not be negative, but is %lld", (long long) count)));
	if (type->kind == DOC_INTEGER)
	{
		int64 key = doc_integer(type->length, doc);

		end = varint_put(end, (uint64) key << 1 ^ (key < 0 ? PG_UINT64_MAX : 0));
	}
	else
	{
		if (type->length == -1)
			doc = PointerGetDatum(PG_DETOAST_DATUM_PACKED(doc));
		length = type->kind == DOC_TEXT
					 ? VARSIZE_ANY_EXHDR(DatumGetPointer(doc))
					 : datumEstimateSpace(doc, false, type->by_value, type->length);
		end = varint_put(end, length);
	}

	state = make_room(state, end - head + length);
	out = (char *) state->bytes + state->used;
	state->used += end - head + length;
	for (const uint8 *next = head; next < end; next++)
		*out++ = (char) *next;
	if (type->kind == DOC_TEXT)
		memcpy(out, VARDATA_ANY(DatumGetPointer(doc)), length);
	else if (type->kind == DOC_OTHER)
		datumSerialize(doc, false, type->by_value, type->length, &out);
	return state;
}

Gathered *
gathered_append(Gathered *state, const Gathered *other)
{
	state = make_room(state, other->used);
	memcpy(state->bytes + state->used, other->bytes, other->used);
	state->used += other->used;
	return state;
}

bytea *
gathered_trim(const Gathered *state)
{
	size_t size = offsetof(Gathered, bytes) + state->used;
	bytea *copy = memcpy(palloc(size), state, size);

	SET_VARSIZE(copy, size);
	return copy;
}

Gathered *
gathered_from_bytea(Datum value)
{
	Gathered *state = (Gathered *) PG_DETOAST_DATUM(value);

	if (VARSIZE(state) < offsetof(Gathered, bytes) || state->used == 0 ||
		state->used > VARSIZE(state) - offsetof(Gathered, bytes))
		report_malformed_state();
	return state;
}

static inline int
compare_items(const Item *a, const Item *b, const DocType *type)
{
	if (type->kind == DOC_INTEGER)
		return (a->key.integer > b->key.integer) - (a->key.integer < b->key.integer);
	if (type->kind == DOC_TEXT)
		return word_compare(a->key.text, a->length, b->key.text, b->length);
	return doc_compare(type, a->key.datum, b->key.datum);
}

/*
 * A merge sort that moves only where its halves overlap, which is little if the items came almost
 * in order, as from a table, or in stretches, as from workers.  "spare" holds half of them.
 */
static void
sort_items(Item *items, size_t count, Item *spare, const DocType *type)
{
	size_t left = count - count / 2;
	size_t right = 0;

	if (left > 1)
		sort_items(items, left, spare, type);
	if (count - left > 1)
		sort_items(items + left, count - left, spare, type);
	for (; left + right < count && compare_items(&items[left + right], &items[left - 1], type) < 0;
		 right++)
		spare[right] = items[left + right];
	while (right > 0)
	{
		Item *last = &items[left + right - 1];

		if (left > 0 && compare_items(&spare[right - 1], &items[left - 1], type) < 0)
			*last = items[--left];
		else
			*last = spare[--right];
		CHECK_FOR_INTERRUPTS();
	}
}

static inline void
read_item(ByteReader *in, const DocType *type, Item *item)
{
	uint64 number;
	char *bytes;
	bool isnull;

	item->count = (int64) varint_get(in);
	number = varint_get(in);
	if (type->kind == DOC_INTEGER)
	{
		item->key.integer = (int64) (number >> 1 ^ -(number & 1));
		return;
	}
	bytes = (char *) bytes_get(in, number);
	item->length = (uint32) number;
	if (type->kind == DOC_TEXT)
		item->key.text = bytes;
	else
		item->key.datum = datumRestore(&bytes, &isnull);
}

static Item *
read_items(const Gathered *state, const DocType *type, size_t *nitems)
{
	ByteReader in = {state->bytes, state->bytes + state->used};
	size_t capacity = state->used / (type->kind == DOC_INTEGER ? 4 : 16) + 1;
	Item *items = palloc_extended(capacity * sizeof(Item), MCXT_ALLOC_HUGE);
	size_t count = 0;

	while (in.next < in.end && !in.overrun)
	{
		if (count == capacity)
			items = repalloc_huge(items, (capacity *= 2) * sizeof(Item));
		read_item(&in, type, &items[count++]);
		CHECK_FOR_INTERRUPTS();
	}
	if (in.overrun)
		report_malformed_state();
	*nitems = count;
	return items;
}

/* Of equal documents that print differently, such as 1.0 and 1.00, the first name in byte order. */
static const char *
least_name(const Item *first, const Item *end, DocType *type)
{
	const char *least = OutputFunctionCall(&type->output, first->key.datum);

	for (const Item *item = first + 1; item < end; item++)
	{
		if (!datumIsEqual(item->key.datum, first->key.datum, type->by_value, type->length))
		{
			const char *name = OutputFunctionCall(&type->output, item->key.datum);

			least = strcmp(name, least) < 0 ? name : least;
		}
	}
	return least;
}

/* Writes the name of the document that these items are about. */
static void
write_name(StringInfo name, const Item *first, const Item *end, DocType *type)
{
	name->len = 0;
	if (type->kind == DOC_INTEGER)
		name->len = pg_lltoa(first->key.integer, name->data);
	else if (type->kind == DOC_TEXT)
		append_item_name(name, first->key.text, first->length);
	else
	{
		const char *printed = least_name(first, end, type);

		append_item_name(name, printed, strlen(printed));
	}
}

text *
gathered_postings(const Gathered *state, DocType *type)
{
	size_t nitems;
	Item *items = read_items(state, type, &nitems);
	Item *spare = palloc_extended(nitems / 2 * sizeof(Item), MCXT_ALLOC_HUGE);
	const Item *end = items + nitems;
	StringInfoData name;
	StringInfoData out;

	sort_items(items, nitems, spare, type);
	pfree(spare);
	initStringInfo(&name);
	initStringInfo(&out);
	out.len = VARHDRSZ;
	for (const Item *first = items, *next; first < end; first = next)
	{
		int64 count = first->count;

		for (next = first + 1; next < end && compare_items(first, next, type) == 0; next++)
		{
			if (pg_add_s64_overflow(count, next->count, &count))
				ereport(ERROR, (errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
								errmsg("count is out of range for type bigint")));
		}
		write_name(&name, first, next, type);
		if (!append_items(&out, &(Entry){name.data, name.len, count}, 1))
			report_long_postings(NULL);
		CHECK_FOR_INTERRUPTS();
	}
	pfree(items);
	SET_VARSIZE(out.data, out.len - 1);
	return (text *) out.data;
}
