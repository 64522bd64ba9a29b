/*
 * docs.c
 *		Numbers for documents that arrive in order, and the way back to their names.
 *
 * An integer key's number is its distance from the first key, so its name takes no memory, and no
 * cache miss to find.  Other names are listed, as are all from the first key that is too far away.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/builtins.h"

#include "postings/docs.h"

/* Leaves half of the numbers for listed documents. */
#define MAX_KEY_DISTANCE PG_INT32_MAX

StaticAssertDecl(sizeof(SpelledName) > Max(MAXINT8LEN, NAME_READABLE_BYTES), "a key must fit");

struct DocTable
{
	EntryDetail detail;
	DocType *type;
	bool is_listing;
	uint32 next_number;
	int64 first_key;
	uint32 first_listed;

	/* For the listed documents. */
	StringInfoData names;
	StringInfoData name_starts; /* a uint32 for each, and one for the end */
	StringInfoData lengths;     /* a uint64 for each */
};

static void
end_name(DocTable *table)
{
	uint32 end = table->names.len;

	enlargeStringInfo(&table->names, NAME_READABLE_BYTES);
	appendBinaryStringInfoNT(&table->name_starts, (const char *) &end, sizeof(end));
}

DocTable *
doc_table_create(EntryDetail detail, DocType *type)
{
	DocTable *table = palloc0(sizeof(DocTable));

	table->detail = detail;
	table->type = type;
	table->is_listing = type->kind != DOC_INTEGER || detail == ENTRY_NAMES_AND_LENGTHS;
	initStringInfo(&table->names);
	initStringInfo(&table->name_starts);
	initStringInfo(&table->lengths);
	end_name(table);
	return table;
}

bool
doc_table_is_full(const DocTable *table, size_t memory)
{
	return table->next_number == PG_UINT32_MAX ||
		   (size_t) table->names.len + table->name_starts.len + table->lengths.len > memory;
}

/* Below 10^8 it divides all the digits at once, as lanes of one integer, and takes no branch. */
static inline uint32
spell_integer(int64 integer, SpelledName *name)
{
	uint64 lanes = (uint64) integer;
	uint64 high;
	int zeros;

	if (unlikely(lanes >= 100000000))
		return pg_lltoa(integer, name->digits);
	high = (uint32) lanes / 10000;
	lanes = high | (lanes - high * 10000) << 32;
	high = (lanes * 10486 >> 20) & UINT64CONST(0x0000007F0000007F);
	lanes = high | (lanes - high * 100) << 16;
	high = (lanes * 103 >> 10) & UINT64CONST(0x000F000F000F000F);
	lanes = high | (lanes - high * 10) << 8;

	zeros = pg_rightmost_one_pos64(lanes | UINT64CONST(1) << 56) / 8;
	lanes = (lanes | UINT64CONST(0x3030303030303030)) >> (8 * zeros);
#ifdef WORDS_BIGENDIAN
	lanes = pg_bswap64(lanes);
#endif
	memcpy(name->digits, &lanes, sizeof(lanes));
	return 8 - zeros;
}

static void
list_doc(DocTable *table, Datum doc)
{
	SpelledName spelled;
	const char *name = spelled.digits;
	size_t length;

	if (table->type->kind == DOC_INTEGER)
		length = spell_integer(doc_integer(table->type->length, doc), &spelled);
	else
	{
		name = OutputFunctionCall(&table->type->output, doc);
		length = strlen(name);
	}
	if (table->detail == ENTRY_ITEM_NAMES)
		append_item_name(&table->names, name, length);
	else
		appendBinaryStringInfoNT(&table->names, name, (int) length);
	end_name(table);
	if (table->detail == ENTRY_NAMES_AND_LENGTHS)
		appendBinaryStringInfoNT(&table->lengths, (const char *) &(uint64){0}, sizeof(uint64));
}

uint32
doc_table_add(DocTable *table, Datum doc)
{
	if (table->detail == ENTRY_COUNTS_ONLY)
		return table->next_number++;
	if (!table->is_listing)
	{
		int64 key = doc_integer(table->type->length, doc);
		uint64 distance;

		if (table->next_number == 0)
			table->first_key = key;
		distance = (uint64) key - (uint64) table->first_key;
		if (distance <= MAX_KEY_DISTANCE)
		{
			table->first_listed = table->next_number = (uint32) distance + 1;
			return (uint32) distance;
		}
		table->is_listing = true;
	}
	list_doc(table, doc);
	return table->next_number++;
}

void
doc_table_add_length(DocTable *table, uint32 number, uint32 length)
{
	if (table->detail == ENTRY_NAMES_AND_LENGTHS)
		((uint64 *) table->lengths.data)[number] += length;
}

void
doc_table_describe(const DocTable *table, const Postings *postings, Entry *entries,
				   SpelledName *spelled)
{
	const DocTable docs = *table; /* which the stores below cannot change */
	const uint32 *starts = (const uint32 *) docs.name_starts.data;
	const uint32 *numbers = postings->docs;
	const uint32 *counts = postings->counts;

	for (int i = 0, ndocs = postings->ndocs; i < ndocs; i++)
	{
		uint32 number = numbers[i];
		Entry entry = {.name = spelled[i].digits, .count = counts[i]};

		if (number < docs.first_listed)
			entry.name_length = spell_integer(docs.first_key + number, &spelled[i]);
		else if (docs.detail != ENTRY_COUNTS_ONLY)
		{
			number -= docs.first_listed;
			entry.name = docs.names.data + starts[number];
			entry.name_length = starts[number + 1] - starts[number];
			__builtin_prefetch(entry.name);
			if (docs.detail == ENTRY_NAMES_AND_LENGTHS)
				entry.doc_length = ((const uint64 *) docs.lengths.data)[number];
		}
		entries[i] = entry;
	}
}

size_t
doc_table_copy_size(const DocTable *table)
{
	return sizeof(DocTable) + table->name_starts.len + table->names.len + NAME_READABLE_BYTES;
}

void
doc_table_copy(const DocTable *table, char *space)
{
	Assert(table->detail != ENTRY_NAMES_AND_LENGTHS);
	memcpy(space, table, sizeof(DocTable));
	space += sizeof(DocTable);
	memcpy(space, table->name_starts.data, table->name_starts.len);
	memcpy(space + table->name_starts.len, table->names.data, table->names.len);
}

DocTable *
doc_table_attach(char *space)
{
	DocTable *table = memcpy(palloc(sizeof(DocTable)), space, sizeof(DocTable));

	table->name_starts.data = space + sizeof(DocTable);
	table->names.data = table->name_starts.data + table->name_starts.len;
	return table;
}
