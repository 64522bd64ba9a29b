/*
 * format.c
 *		The small parts of a segment that writers and readers both handle.
 */
#include "postgres.h"

#include "segment/format.h"

static void
append_varint(StringInfo out, uint64 value)
{
	uint8 bytes[VARINT_MAX_BYTES];

	appendBinaryStringInfo(out, (const char *) bytes, (int) (varint_put(bytes, value) - bytes));
}

void
root_entry_append(StringInfo root, const RootEntry *entry)
{
	append_varint(root, entry->key_length);
	appendBinaryStringInfo(root, (const char *) entry->key, (int) entry->key_length);
	append_varint(root, entry->slice_start);
	append_varint(root, entry->start);
	append_varint(root, entry->size);
}

RootEntry
root_entry_read(ByteReader *in)
{
	RootEntry entry;

	entry.key_length = varint_get(in);
	entry.key = bytes_get(in, entry.key_length);
	entry.slice_start = varint_get(in);
	entry.start = varint_get(in);
	entry.size = varint_get(in);
	return entry;
}

ColumnTotals
column_totals_compute(const uint16 *lengths, uint32 ndocs)
{
	ColumnTotals totals = {0, 0};

	for (uint32 doc = 0; doc < ndocs; doc++)
	{
		if (lengths[doc] == LENGTH_NULL)
			continue;
		totals.documents++;
		totals.words += length_decode(lengths[doc]);
	}
	return totals;
}

Zone
zone_compute(const ItemPointerData *tids, uint32 ntids)
{
	Zone zone = {InvalidBlockNumber, 0};

	for (uint32 i = 0; i < ntids; i++)
	{
		BlockNumber block = ItemPointerGetBlockNumberNoCheck(&tids[i]);

		zone.lowest = Min(zone.lowest, block);
		zone.highest = Max(zone.highest, block);
	}
	return zone;
}
