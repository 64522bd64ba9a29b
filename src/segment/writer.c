/*
 * writer.c
 *		Writes a segment: its dictionary and its rows.  The grammar is in format.h.
 */
#include "postgres.h"

#include "segment/blob_io.h"
#include "segment/list_writer.h"

struct SegmentWriter
{
	BlobWriter *blob;
	const SegmentDocs *docs;
	ColumnTotals totals[INDEX_MAX_KEYS];
	uint64 nwords;

	ListWriter *list;
	uint32 key_length; /* of the open word */
	uint8 key[NODE_MAX_KEY];

	NodeWriter leaf;
	NodeWriter branch;
	StringInfoData root;
};

/* A slice is described by this, its extents and its root entries. */
typedef struct SliceHeader
{
	uint64 nwords;
	uint64 extents_size;
} SliceHeader;

SegmentWriter *
segment_writer_begin(BlobWriter *blob, const SegmentDocs *docs)
{
	SegmentWriter *writer = palloc0(sizeof(SegmentWriter));

	Assert(docs->ndocs <= SEGMENT_MAX_DOCS);
	writer->blob = blob;
	writer->docs = docs;
	for (int column = 0; column < docs->ncolumns; column++)
		writer->totals[column] = column_totals_compute(docs->lengths[column], docs->ndocs);
	writer->list = list_writer_create(blob, docs->ndocs);
	initStringInfo(&writer->root);
	return writer;
}

static inline bool
node_is_full(const NodeWriter *node, int max_entries)
{
	return node->nentries == max_entries || node->size >= NODE_FULL_BYTES;
}

/* Empties the node, but for its last key, and returns where it went. */
static NodeEntry
write_node(SegmentWriter *writer, NodeWriter *node)
{
	NodeEntry written = {.start = blob_writer_offset(writer->blob), .size = node->size};

	blob_write(writer->blob, node->bytes, node->size);
	node->nentries = 0;
	return written;
}

static void
close_branch(SegmentWriter *writer)
{
	NodeWriter *branch = &writer->branch;
	NodeEntry written = write_node(writer, branch);

	root_entry_append(&writer->root, &(RootEntry){branch->key, branch->key_length, 0, written.start,
												  written.size});
}

static void
close_leaf(SegmentWriter *writer)
{
	NodeEntry written = write_node(writer, &writer->leaf);

	node_writer_add(&writer->branch, writer->leaf.key, writer->leaf.key_length, &written);
	if (node_is_full(&writer->branch, BRANCH_ENTRIES))
		close_branch(writer);
}

/* A word that got no postings, as when all its rows were dead, leaves no trace. */
static void
close_word(SegmentWriter *writer)
{
	NodeEntry entry = list_writer_finish(writer->list);

	if (entry.ndocs == 0)
		return;
	writer->nwords += !word_is_hidden((const char *) writer->key, writer->key_length);
	node_writer_add(&writer->leaf, writer->key, writer->key_length, &entry);
	if (node_is_full(&writer->leaf, LEAF_ENTRIES))
		close_leaf(writer);
}

static void
close_dictionary(SegmentWriter *writer)
{
	close_word(writer);
	if (writer->leaf.nentries > 0)
		close_leaf(writer);
	if (writer->branch.nentries > 0)
		close_branch(writer);
}

void
segment_writer_word(SegmentWriter *writer, int column, const char *word, uint32 length)
{
	const ColumnTotals *totals = &writer->totals[column];

	Assert(length > 0 && length <= TOKEN_MAX_BYTES);
	close_word(writer);
	writer->key_length = make_key(writer->key, column, word, length);
	list_writer_start(writer->list, writer->docs->lengths[column],
					  (float) totals->words / (float) Max(totals->documents, 1));
}

void
segment_writer_postings(SegmentWriter *writer, const uint32 *docs, const uint32 *counts,
						const uint32 *positions, int ndocs)
{
	list_writer_add(writer->list, docs, counts, positions, ndocs);
}

void
segment_writer_finish_slice(SegmentWriter *writer, StringInfo slice)
{
	StringInfo extents;
	SliceHeader header;

	close_dictionary(writer);
	extents = blob_writer_detach(writer->blob);
	header = (SliceHeader){writer->nwords, extents->len};
	appendBinaryStringInfo(slice, (const char *) &header, sizeof(header));
	appendBinaryStringInfo(slice, extents->data, extents->len);
	appendBinaryStringInfo(slice, writer->root.data, writer->root.len);
}

void
segment_writer_adopt_slice(SegmentWriter *writer, const char *slice, size_t length)
{
	uint64 slice_start = blob_writer_offset(writer->blob);
	SliceHeader header;
	ByteReader root;

	memcpy(&header, slice, sizeof(header));
	writer->nwords += header.nwords;
	blob_writer_adopt(writer->blob, slice + sizeof(header), header.extents_size);

	root = (ByteReader){(const uint8 *) slice + sizeof(header) + header.extents_size,
						(const uint8 *) slice + length};
	while (root.next < root.end)
	{
		RootEntry entry = root_entry_read(&root);

		entry.slice_start = slice_start;
		root_entry_append(&writer->root, &entry);
	}
}

BlobRef
segment_writer_finish(SegmentWriter *writer)
{
	const SegmentDocs *docs = writer->docs;
	BlobWriter *blob = writer->blob;
	SegmentFooter footer;

	close_dictionary(writer);
	footer = (SegmentFooter){blob_writer_offset(blob), writer->root.len, writer->nwords,
							 docs->ndocs, docs->ncolumns};

	blob_write(blob, docs->tids, docs->ndocs * sizeof(ItemPointerData));
	for (int column = 0; column < docs->ncolumns; column++)
		blob_write(blob, docs->lengths[column], docs->ndocs * sizeof(uint16));
	for (uint32 doc = 0; doc < docs->ndocs; doc += ZONE_DOCS)
	{
		Zone zone = zone_compute(docs->tids + doc, Min(ZONE_DOCS, docs->ndocs - doc));

		blob_write(blob, &zone, sizeof(zone));
	}
	blob_write(blob, writer->root.data, writer->root.len);
	blob_write(blob, writer->totals, docs->ncolumns * sizeof(ColumnTotals));
	blob_write(blob, &footer, sizeof(footer));
	return blob_writer_finish(blob);
}

BlobRef
segment_write_dead(BlobWriter *blob, const uint64 *dead, uint32 ndocs)
{
	blob_write(blob, dead, BITSET_WORDS(ndocs) * sizeof(uint64));
	return blob_writer_finish(blob);
}
