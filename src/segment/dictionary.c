/*
 * dictionary.c
 *		Finding words in a segment: through root, branch and leaf if it is stored.
 */
#include "postgres.h"

#include "segment/dictionary.h"
#include "segment/memory.h"

static void
check_node(const DictionaryCursor *cursor, bool valid)
{
	if (unlikely(!valid))
		segment_report_damage(cursor->segment, "A dictionary node is malformed.");
}

static inline uint64
slice_start(const DictionaryCursor *cursor)
{
	return cursor->segment->outline->root[cursor->root_index].slice_start;
}

static void
load_node(DictionaryCursor *cursor, NodeReader *node, uint64 start, uint64 size)
{
	check_node(cursor, size <= NODE_MAX_BYTES);
	segment_copy(cursor->segment, cursor->lane, slice_start(cursor) + start, size, node->bytes);
	node_reader_start(node, size);
}

static bool
load_branch(DictionaryCursor *cursor, int root_index)
{
	const SegmentOutline *outline = cursor->segment->outline;

	if (root_index == outline->nbranches)
		return false;
	cursor->root_index = root_index;
	load_node(cursor, &cursor->branch, outline->root[root_index].start,
			  outline->root[root_index].size);
	return true;
}

static void
load_leaf(DictionaryCursor *cursor)
{
	load_node(cursor, &cursor->leaf, cursor->branch.entry.start, cursor->branch.entry.size);
}

/* The first branch from "low" on whose last key is not below "key". */
static int
search_root(const SegmentOutline *outline, int low, DictionaryKey key)
{
	int high = outline->nbranches;

	while (low < high)
	{
		int middle = low + (high - low) / 2;
		const RootEntry *entry = &outline->root[middle];

		if (dictionary_key_compare((DictionaryKey){entry->key, entry->key_length}, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool
seek_stored(DictionaryCursor *cursor, DictionaryKey key)
{
	NodeReader *branch = &cursor->branch;
	bool started = cursor->root_index >= 0;

	if (!started ||
		dictionary_key_compare((DictionaryKey){branch->key, branch->key_length}, key) < 0)
	{
		if (!started || !node_reader_seek(branch, key.bytes, key.length))
		{
			check_node(cursor, !started || !branch->in.overrun);
			if (!load_branch(cursor,
							 search_root(cursor->segment->outline, cursor->root_index + 1, key)))
				return false;
			check_node(cursor, node_reader_seek(branch, key.bytes, key.length));
		}
		load_leaf(cursor);
	}
	check_node(cursor, node_reader_seek(&cursor->leaf, key.bytes, key.length));
	return true;
}

static bool
next_stored(DictionaryCursor *cursor)
{
	if (node_reader_next(&cursor->leaf))
		return true;
	check_node(cursor, !cursor->leaf.in.overrun);

	if (!node_reader_next(&cursor->branch))
	{
		check_node(cursor, !cursor->branch.in.overrun);
		if (!load_branch(cursor, cursor->root_index + 1))
			return false;
		check_node(cursor, node_reader_next(&cursor->branch));
	}
	load_leaf(cursor);
	check_node(cursor, node_reader_next(&cursor->leaf));
	return true;
}

/* Makes the leaf's key the present one, if it has the prefix. */
static bool
accept_stored(DictionaryCursor *cursor)
{
	DictionaryKey key = {cursor->leaf.key, cursor->leaf.key_length};

	check_node(cursor, key.length > 1 && key.length <= 1 + TOKEN_MAX_BYTES &&
						   key.bytes[0] < cursor->segment->outline->footer.ncolumns);
	cursor->key = key;
	return key.length >= cursor->prefix.length &&
		   memcmp(key.bytes, cursor->prefix.bytes, cursor->prefix.length) == 0;
}

static void
collect_key(void *arg, const uint8 *key, uint32 key_length)
{
	KeyArray *keys = arg;

	ARRAY_APPEND(CurrentMemoryContext, *keys, ((DictionaryKey){key, key_length}));
}

#define ST_SORT dictionary_sort_keys
#define ST_ELEMENT_TYPE DictionaryKey
#define ST_COMPARE(a, b) dictionary_key_compare(*(a), *(b))
#define ST_SCOPE
#define ST_DEFINE
#include "lib/sort_template.h"

bool
dictionary_first(DictionaryCursor *cursor, Segment *segment, const uint8 *prefix,
				 uint32 prefix_length)
{
	static const uint8 lowest_key[1] = {0};

	cursor->segment = segment;
	cursor->lane = page_cache_lane(segment->pages);
	cursor->prefix = (DictionaryKey){prefix_length > 0 ? prefix : lowest_key, prefix_length};
	if (segment->memory != NULL)
	{
		KeyArray keys = {0};

		memory_segment_visit_keys(segment->memory, segment->ndocs, cursor->prefix.bytes,
								  prefix_length, collect_key, &keys);
		if (keys.count == 0)
			return false;
		dictionary_sort_keys(keys.items, keys.count);
		cursor->next_key = keys.items;
		cursor->keys_end = keys.items + keys.count;
		return dictionary_next(cursor);
	}

	cursor->root_index = -1;
	return dictionary_seek(cursor, cursor->prefix.bytes, Max(prefix_length, 1));
}

bool
dictionary_next(DictionaryCursor *cursor)
{
	if (cursor->segment->memory == NULL)
		return next_stored(cursor) && accept_stored(cursor);
	if (cursor->next_key == cursor->keys_end)
		return false;
	cursor->key = *cursor->next_key++;
	return true;
}

bool
dictionary_seek(DictionaryCursor *cursor, const uint8 *key, uint32 key_length)
{
	DictionaryKey target = {key, key_length};

	if (cursor->segment->memory == NULL)
		return seek_stored(cursor, target) && accept_stored(cursor);
	while (dictionary_key_compare(cursor->key, target) < 0)
	{
		if (!dictionary_next(cursor))
			return false;
	}
	return true;
}

NodeEntry
dictionary_entry(const DictionaryCursor *cursor)
{
	Segment *segment = cursor->segment;
	NodeEntry entry;

	if (segment->memory != NULL)
	{
		memory_segment_find(segment->memory, segment->ndocs, cursor->key.bytes, cursor->key.length,
							&entry);
		return entry;
	}
	entry = cursor->leaf.entry;
	entry.start += slice_start(cursor);
	check_node(cursor, entry.ndocs > 0 && entry.ndocs <= segment->ndocs);
	return entry;
}

bool
dictionary_find(Segment *segment, int column, const char *word, uint32 length, NodeEntry *entry)
{
	uint8 key[NODE_MAX_KEY];
	uint32 key_length;
	DictionaryCursor cursor;

	if (length > TOKEN_MAX_BYTES)
		return false;
	key_length = make_key(key, column, word, length);
	if (segment->memory != NULL)
		return memory_segment_find(segment->memory, segment->ndocs, key, key_length, entry);

	if (!dictionary_first(&cursor, segment, key, key_length) || cursor.key.length != key_length)
		return false;
	*entry = dictionary_entry(&cursor);
	return true;
}
