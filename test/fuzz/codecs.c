/*
 * codecs.c
 *		Fuzz targets for the page codecs.
 *
 * Any bytes are read within bounds, alike on the vector and the portable path, and what is written
 * reads back.  Buffers are from malloc, with just the slack that the codecs ask for.
 */
#include "postgres.h"

#include "codec/block.h"
#include "codec/node.h"
#include "compat.h"

SQL_FUNCTION(invidx_fuzz_block);
SQL_FUNCTION(invidx_fuzz_node);

#define REQUIRE(condition)                                                                         \
	do                                                                                             \
	{                                                                                              \
		if (!(condition))                                                                          \
			elog(ERROR, "not true: %s", #condition);                                               \
	} while (0)

typedef struct DecodedBlock
{
	bool has_docs;
	bool has_counts;
	bool has_map;
	uint32 docs[BLOCK_ROOM];
	uint32 counts[BLOCK_ROOM];
	PositionMap map;
} DecodedBlock;

static ByteReader
read_input(FunctionCallInfo fcinfo)
{
	const bytea *input = PG_GETARG_BYTEA_PP(0);
	const uint8 *bytes = (const uint8 *) VARDATA_ANY(input);

	return (ByteReader){bytes, bytes + VARSIZE_ANY_EXHDR(input)};
}

static void
decode_block(const uint8 *bytes, uint32 size, uint32 ndocs, uint32 first, DecodedBlock *out)
{
	uint8 *copy = calloc(size + BITPACK_SLACK_BYTES, 1);
	PackedBlock block = {memcpy(copy, bytes, size), size, ndocs};

	out->has_docs = block_read_docs(block, first, (1 << BLOCK_MAX_GAP_WIDTH) - 1, out->docs);
	out->has_counts = block_read_counts(block, out->counts);
	out->has_map = block_map_positions(block, &out->map);
	for (uint32 i = 0; i < ndocs; i++)
	{
		uint32 count = block_count(block, i);

		REQUIRE(!out->has_counts || count == out->counts[i]);
		REQUIRE(!out->has_docs || out->docs[i] >= (i == 0 ? first : out->docs[i - 1] + 1));
	}
	free(copy);
}

static void
require_same(const DecodedBlock *a, const DecodedBlock *b, uint32 ndocs)
{
	REQUIRE(a->has_docs == b->has_docs && a->has_counts == b->has_counts);
	REQUIRE(a->has_map == b->has_map);
	for (uint32 i = 0; i < ndocs; i++)
	{
		REQUIRE(!a->has_docs || a->docs[i] == b->docs[i]);
		REQUIRE(!a->has_counts || a->counts[i] == b->counts[i]);
		REQUIRE(!a->has_map || position_map_bit(&a->map, i) == position_map_bit(&b->map, i));
	}
}

static void
check_block_rewritten(const DecodedBlock *decoded, uint32 ndocs, uint32 first)
{
	BlockContents contents = {(int) ndocs, .positions = decoded->map.group_bits[0] / 8};
	uint8 bytes[BLOCK_MAX_BYTES + BITPACK_SLACK_BYTES];
	DecodedBlock again;

	memcpy(contents.docs, decoded->docs, sizeof(contents.docs));
	memcpy(contents.counts, decoded->counts, sizeof(contents.counts));
	memcpy(contents.widths, decoded->map.widths, sizeof(contents.widths));
	decode_block(bytes, block_encode(&contents, first, bytes), ndocs, first, &again);
	require_same(decoded, &again, ndocs);
}

/* The input is the number of documents, the lowest that there could be, and a block. */
Datum
invidx_fuzz_block(PG_FUNCTION_ARGS)
{
	ByteReader in = read_input(fcinfo);
	uint32 ndocs = varint_get(&in) % BLOCK_DOCS + 1;
	uint32 first = varint_get(&in) % (1 << BLOCK_MAX_GAP_WIDTH);
	DecodedBlock portable;
	DecodedBlock vector;

	cpu_allow_avx2(false);
	decode_block(in.next, in.end - in.next, ndocs, first, &portable);
	cpu_allow_avx2(true);
	decode_block(in.next, in.end - in.next, ndocs, first, &vector);
	require_same(&portable, &vector, ndocs);
	if (vector.has_docs && vector.has_counts && vector.has_map)
		check_block_rewritten(&vector, ndocs, first);
	PG_RETURN_VOID();
}

static NodeReader *
open_node(const uint8 *bytes, uint32 size)
{
	NodeReader *node = calloc(1, sizeof(NodeReader));

	memcpy(node->bytes, bytes, size);
	node_reader_start(node, size);
	return node;
}

static bool
follows(const NodeReader *node, const NodeWriter *writer)
{
	int order = memcmp(node->key, writer->key, Min(node->key_length, writer->key_length));

	return order > 0 || (order == 0 && node->key_length > writer->key_length);
}

/* Writes the entries again for as long as their keys increase, and seeks each in the copy. */
static void
check_node_rewritten(NodeReader *node)
{
	NodeWriter *writer = calloc(1, sizeof(NodeWriter));

	while (writer->size < NODE_FULL_BYTES && node_reader_next(node) && follows(node, writer))
	{
		NodeReader *copy;

		node_writer_add(writer, node->key, node->key_length, &node->entry);
		copy = open_node(writer->bytes, writer->size);
		REQUIRE(node_reader_seek(copy, node->key, node->key_length));
		REQUIRE(copy->entry.ndocs == node->entry.ndocs && copy->entry.gap == node->entry.gap);
		REQUIRE(copy->entry.start == node->entry.start && copy->entry.size == node->entry.size);
		REQUIRE(!node_reader_next(copy) && !copy->in.overrun);
		free(copy);
	}
	free(writer);
}

/* The input is a key to seek, after its length, and a node. */
Datum
invidx_fuzz_node(PG_FUNCTION_ARGS)
{
	ByteReader in = read_input(fcinfo);
	uint32 key_length = varint_get(&in) % NODE_MAX_KEY + 1;
	const uint8 *key = bytes_get(&in, key_length);
	uint32 size = Min(in.end - in.next, NODE_MAX_BYTES);
	NodeReader *node = open_node(in.next, size);

	if (key != NULL && node_reader_seek(node, key, key_length))
		while (node_reader_next(node))
			REQUIRE(node->key_length > 0 && node->key_length <= NODE_MAX_KEY);
	free(node);

	node = open_node(in.next, size);
	check_node_rewritten(node);
	free(node);
	PG_RETURN_VOID();
}
