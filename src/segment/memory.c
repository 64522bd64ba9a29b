/*
 * memory.c
 *		A segment in backend memory: a hash table of words, each with a chain of its occurrences.
 *
 * It only grows, so a reader that stops at the rows it was opened with is not disturbed.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/memutils.h"

#include "segment/array.h"
#include "segment/memory.h"

#define NO_OCCURRENCE PG_UINT32_MAX
#define NULL_LENGTH PG_UINT32_MAX

typedef struct Occurrence
{
	uint32 doc;
	uint32 position;
	uint32 next;
} Occurrence;

typedef struct Key
{
	const uint8 *bytes;
	uint32 length;
} Key;

typedef struct Word
{
	Key key;
	uint32 hash;
	uint32 first; /* occurrence */
	uint32 last;
	char status;
} Word;

#define SH_PREFIX words
#define SH_ELEMENT_TYPE Word
#define SH_KEY_TYPE Key
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_bytes((key).bytes, (int) (key).length)
#define SH_EQUAL(table, a, b)                                                                      \
	((a).length == (b).length && memcmp((a).bytes, (b).bytes, (a).length) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, word) ((word)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct MemorySegment
{
	MemoryContext context;
	int references;
	int ncolumns;
	uint64 nwords; /* hidden ones excepted */
	words_hash *words;
	ARRAY_OF(Occurrence) occurrences;
	ARRAY_OF(ItemPointerData) tids;
	Uint32Array lengths; /* by row, then column */
};

MemorySegment *
memory_segment_create(MemoryContext parent, int ncolumns)
{
	MemoryContext context =
		AllocSetContextCreate(parent, "invidx buffered rows", ALLOCSET_START_SMALL_SIZES);
	MemorySegment *memory = MemoryContextAllocZero(context, sizeof(MemorySegment));

	memory->context = context;
	memory->references = 1;
	memory->ncolumns = ncolumns;
	memory->words = words_create(context, 64, NULL);
	return memory;
}

void
memory_segment_release(MemorySegment *memory)
{
	if (--memory->references == 0)
		MemoryContextDelete(memory->context);
}

static void
release_hold(void *memory)
{
	memory_segment_release(memory);
}

void
memory_segment_hold(MemorySegment *memory, MemoryContext context, SegmentFooter *footer)
{
	MemoryContextCallback *release = MemoryContextAlloc(context, sizeof(*release));

	release->func = release_hold;
	release->arg = memory;
	MemoryContextRegisterResetCallback(context, release);
	memory->references++;

	footer->ndocs = memory->tids.count;
	footer->ncolumns = memory->ncolumns;
	footer->nwords = memory->nwords;
}

void
memory_segment_add_row(MemorySegment *memory, ItemPointerData tid)
{
	ARRAY_RESERVE(memory->context, memory->lengths, memory->ncolumns);
	ARRAY_APPEND(memory->context, memory->tids, tid);
	for (int column = 0; column < memory->ncolumns; column++)
		memory->lengths.items[memory->lengths.count++] = NULL_LENGTH;
}

/* A word enters the table only once it is whole, so that an error leaves readers unharmed. */
static void
add_occurrence(MemorySegment *memory, Key key, uint32 doc, uint32 position)
{
	uint32 number = memory->occurrences.count;
	uint32 hash = hash_bytes(key.bytes, (int) key.length);
	Word *word = words_lookup_hash(memory->words, key, hash);
	Occurrence occurrence = {doc, position, NO_OCCURRENCE};

	if (number == NO_OCCURRENCE)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("too many words are buffered in an index")));
	ARRAY_APPEND(memory->context, memory->occurrences, occurrence);

	if (word == NULL)
	{
		bool found;

		key.bytes = memcpy(MemoryContextAlloc(memory->context, key.length), key.bytes, key.length);
		word = words_insert_hash(memory->words, key, hash, &found);
		word->first = number;
		memory->nwords += !word_is_hidden((const char *) key.bytes, key.length);
	}
	else
		memory->occurrences.items[word->last].next = number;
	word->last = number;
}

void
memory_segment_add_tokens(MemorySegment *memory, int column, const Token *tokens, int ntokens)
{
	uint32 doc = memory->tids.count - 1;
	uint32 *length = &memory->lengths.items[(size_t) doc * memory->ncolumns + column];
	uint8 key[NODE_MAX_KEY];

	if (*length == NULL_LENGTH)
		*length = 0;
	for (const Token *token = tokens; token < tokens + ntokens; token++)
	{
		add_occurrence(memory, (Key){key, make_key(key, column, token->word, token->length)}, doc,
					   token->position);
		*length += !word_is_hidden(token->word, token->length);
	}
}

const ItemPointerData *
memory_segment_tids(const MemorySegment *memory)
{
	return memory->tids.items;
}

const uint16 *
memory_segment_lengths(const MemorySegment *memory, int column, uint32 ndocs, MemoryContext context)
{
	uint16 *codes = MemoryContextAlloc(context, ndocs * sizeof(uint16) + BITPACK_SLACK_BYTES);

	for (uint32 doc = 0; doc < ndocs; doc++)
	{
		uint32 length = memory->lengths.items[(size_t) doc * memory->ncolumns + column];

		codes[doc] = length == NULL_LENGTH ? LENGTH_NULL : length_encode(length);
	}
	return codes;
}

/* Counts a word's documents and occurrences in the first "ndocs" rows. */
static NodeEntry
measure_chain(const MemorySegment *memory, uint32 first, uint32 ndocs)
{
	const Occurrence *occurrences = memory->occurrences.items;
	NodeEntry entry = {.start = first};
	uint32 previous = ndocs;

	for (uint32 i = first; i != NO_OCCURRENCE && occurrences[i].doc < ndocs;
		 i = occurrences[i].next)
	{
		entry.ndocs += occurrences[i].doc != previous;
		entry.size++;
		previous = occurrences[i].doc;
	}
	return entry;
}

bool
memory_segment_find(const MemorySegment *memory, uint32 ndocs, const uint8 *key, uint32 key_length,
					NodeEntry *entry)
{
	const Word *word = words_lookup(memory->words, (Key){key, key_length});

	if (word == NULL)
		return false;
	*entry = measure_chain(memory, word->first, ndocs);
	return entry->ndocs > 0;
}

void
memory_segment_visit_keys(const MemorySegment *memory, uint32 ndocs, const uint8 *prefix,
						  uint32 prefix_length, KeyVisitor visit, void *arg)
{
	words_iterator iterator;
	const Word *word;

	words_start_iterate(memory->words, &iterator);
	while ((word = words_iterate(memory->words, &iterator)) != NULL)
	{
		if (word->key.length >= prefix_length &&
			memcmp(word->key.bytes, prefix, prefix_length) == 0 &&
			memory->occurrences.items[word->first].doc < ndocs)
			visit(arg, word->key.bytes, word->key.length);
	}
}

PostingList *
memory_segment_postings(Segment *segment, const NodeEntry *entry)
{
	const Occurrence *occurrences = segment->memory->occurrences.items;
	uint32 *docs = palloc(entry->ndocs * sizeof(uint32));
	uint32 *counts = palloc0(entry->ndocs * sizeof(uint32));
	uint32 *positions = palloc_extended(entry->size * sizeof(uint32), MCXT_ALLOC_HUGE);
	uint32 next = entry->start;
	uint32 ndocs = 0;

	for (uint64 i = 0; i < entry->size; i++, next = occurrences[next].next)
	{
		if (ndocs == 0 || docs[ndocs - 1] != occurrences[next].doc)
			docs[ndocs++] = occurrences[next].doc;
		counts[ndocs - 1]++;
		positions[i] = occurrences[next].position;
	}
	return posting_list_from_arrays(segment, ndocs, docs, counts, positions);
}
