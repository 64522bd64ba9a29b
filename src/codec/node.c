/*
 * node.c
 *		Writing and reading dictionary nodes.  The grammar is in node.h.
 */
#include "codec/cpu.h"
#include "codec/node.h"

#define SHORT_LENGTH_LIMIT 15
#define LONG_LENGTHS 0xFF

/* Extends a common prefix of "length" bytes as far as it goes. */
static inline uint32
common_prefix(const uint8 *a, uint32 alength, const uint8 *b, uint32 blength, uint32 length)
{
	uint32 limit = Min(alength, blength);

	while (length < limit && a[length] == b[length])
		length++;
	return length;
}

void
node_writer_add(NodeWriter *node, const uint8 *key, uint32 key_length, const NodeEntry *entry)
{
	uint32 shared = 0;
	uint32 suffix;
	uint8 *out;

	if (node->nentries++ == 0)
	{
		node->end = entry->start - entry->gap;
		out = varint_put(node->bytes, node->end);
	}
	else
	{
		shared = common_prefix(node->key, node->key_length, key, key_length, 0);
		out = node->bytes + node->size;
	}

	suffix = key_length - shared;
	if (shared < SHORT_LENGTH_LIMIT && suffix < SHORT_LENGTH_LIMIT)
		*out++ = shared * 16 + suffix;
	else
	{
		*out++ = LONG_LENGTHS;
		out = varint_put(varint_put(out, shared), suffix);
	}
	memcpy(out, key + shared, suffix);
	out = varint_put(out + suffix, entry->ndocs);
	out = varint_put(out, entry->start - node->end);
	out = varint_put(out, entry->size);

	memcpy(node->key + shared, key + shared, suffix);
	node->key_length = key_length;
	node->end = entry->start + entry->size;
	node->size = out - node->bytes;
}

void
node_reader_start(NodeReader *node, uint32 size)
{
	node->in = (ByteReader){node->bytes, node->bytes + size, false};
	node->entry.start = varint_get(&node->in);
	node->entry.size = 0;
	node->key_length = 0;
}

static ALWAYS_INLINE uint64
get_small_varint(ByteReader *in)
{
	if (likely(in->next < in->end && *in->next < 0x80))
		return *in->next++;
	return varint_get(in);
}

/* Returns how many bytes the new key shares with the old, or -1 at the end. */
static ALWAYS_INLINE int
read_entry(NodeReader *node)
{
	ByteReader in = node->in;
	uint64 shared;
	uint64 length;
	const uint8 *suffix;

	if (in.next >= in.end || in.overrun)
		return -1;
	shared = *in.next / 16;
	length = *in.next % 16;
	if (unlikely(*in.next++ == LONG_LENGTHS))
	{
		shared = varint_get(&in);
		length = varint_get(&in);
	}
	suffix = bytes_get(&in, length);
	if (unlikely(suffix == NULL || length == 0 || shared > node->key_length ||
				 shared + length > NODE_MAX_KEY))
	{
		node->in.overrun = true;
		return -1;
	}

	if (likely(length <= NODE_SLACK))
		memcpy(node->key + shared, suffix, NODE_SLACK);
	else
		memcpy(node->key + shared, suffix, length);
	node->key_length = shared + length;
	node->entry.ndocs = get_small_varint(&in);
	node->entry.gap = get_small_varint(&in);
	node->entry.start += node->entry.size + node->entry.gap;
	node->entry.size = get_small_varint(&in);
	node->in = in;
	return in.overrun ? -1 : (int) shared;
}

bool
node_reader_next(NodeReader *node)
{
	return read_entry(node) >= 0;
}

bool
node_reader_seek(NodeReader *node, const uint8 *key, uint32 key_length)
{
	uint32 matched = 0;

	for (;;)
	{
		int shared;

		matched = common_prefix(node->key, node->key_length, key, key_length, matched);
		if (matched == key_length ||
			(matched < node->key_length && node->key[matched] > key[matched]))
			return true;

		/* A key that keeps the byte by which this one fell short falls short too. */
		do
			shared = read_entry(node);
		while (shared > (int) matched);
		if (shared < 0)
			return false;
		matched = shared;
	}
}
