/*
 * node.h
 *		A node of a dictionary: increasing keys, front-coded, each with a range of bytes.
 *
 *	node	:= origin:varint entry+
 *	entry	:= lengths suffix:bytes ndocs:varint gap:varint size:varint
 *	lengths := (shared * 16 + suffix length):u8		if both are below 15
 *			 | 0xFF shared:varint suffix_length:varint
 *
 * A key is "shared" bytes of the one before, then its suffix.  An entry's range starts "gap" bytes
 * after the end of the one before, or after the origin.
 */
#ifndef INVIDX_NODE_H
#define INVIDX_NODE_H

#include "codec/varint.h"

#define NODE_MAX_KEY 1032

/* A node is full from this size on, so one more entry always fits. */
#define NODE_FULL_BYTES 1024
#define NODE_MAX_BYTES (NODE_FULL_BYTES + NODE_MAX_KEY + 6 * VARINT_MAX_BYTES)

/* Short suffixes are copied in one move of this size. */
#define NODE_SLACK 16

typedef struct NodeEntry
{
	uint32 ndocs;
	uint64 gap;
	uint64 start;
	uint64 size;
} NodeEntry;

typedef struct NodeWriter
{
	int nentries;
	uint32 size;
	uint64 end; /* of the last entry's range */
	uint32 key_length;
	uint8 key[NODE_MAX_KEY]; /* the last one */
	uint8 bytes[NODE_MAX_BYTES];
} NodeWriter;

/*
 * Set nentries to 0 to start a node.  Only the first entry's gap is heeded; the others' follow
 * from where the ranges start.
 */
extern void node_writer_add(NodeWriter *node, const uint8 *key, uint32 key_length,
							const NodeEntry *entry);

/* Whatever the bytes are, reading stays in bounds; "in.overrun" then tells of damage. */
typedef struct NodeReader
{
	ByteReader in;
	NodeEntry entry;
	uint32 key_length;
	uint8 key[NODE_MAX_KEY + NODE_SLACK];
	uint8 bytes[NODE_MAX_BYTES + NODE_SLACK];
} NodeReader;

/* Starts before the first entry of the "size" bytes that were put in "bytes". */
extern void node_reader_start(NodeReader *node, uint32 size);

/* These return false at the end of the node. */
extern bool node_reader_next(NodeReader *node);

/* Moves to the first key that is not below "key", unless it is there already. */
extern bool node_reader_seek(NodeReader *node, const uint8 *key, uint32 key_length);

#endif
