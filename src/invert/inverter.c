/*
 * inverter.c
 *		Inverting tokens, a chunk at a time.
 *
 * A chunk is small enough for the processor's cache.  Its tokens are noted as word numbers; when
 * it is full, a counting sort groups them by word, and they are written out as a compact run.
 * Nothing but the runs outlives a chunk, which may end anywhere, even inside a document.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "invert/block.h"
#include "invert/inverter.h"
#include "invert/lexicon.h"

#define INITIAL_TOKENS 256
#define MAX_CHUNK_TOKENS (1 << 20)
#define PREFETCH_DISTANCE 32

/* A chunk also ends when it has this few tokens for each word or stretch. */
#define TOKENS_PER_WORD 4

/* Tokens of one document. */
typedef struct Stretch
{
	uint32 doc;
	uint32 end;
} Stretch;

typedef struct Occurrence
{
	uint32 doc;
	uint32 position;
} Occurrence;

/* The arrays by token, a share of those by word and by stretch, and two bytes of long words. */
#define BYTES_PER_TOKEN                                                                            \
	(2 * sizeof(uint32) + sizeof(Occurrence) +                                                     \
	 (LEXICON_BYTES_PER_WORD + sizeof(Stretch)) / TOKENS_PER_WORD + 2)

struct Inverter
{
	MemoryContext context; /* all but the runs */
	RunSet *runs;
	Lexicon lexicon;
	uint32 max_tokens; /* a power of two */

	uint32 ntokens;
	uint32 capacity;
	uint32 *numbers;   /* each token's word */
	uint32 *positions; /* or NULL */
	Stretch *stretches;
	uint32 nstretches;

	void *scratch; /* for sorting */
	size_t scratch_size;
};

Inverter *
inverter_create(size_t memory, bool positions)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx inverter", ALLOCSET_DEFAULT_SIZES);
	Inverter *inverter = MemoryContextAllocZero(context, sizeof(Inverter));
	MemoryContext caller;

	memory = Max(memory, INVERTER_MIN_MEMORY);
	inverter->context = context;
	inverter->max_tokens =
		pg_prevpower2_32((uint32) Min(memory / 3 * 2 / BYTES_PER_TOKEN, MAX_CHUNK_TOKENS));
	inverter->runs = run_set_create(memory - inverter->max_tokens * BYTES_PER_TOKEN);

	caller = MemoryContextSwitchTo(context);
	lexicon_init(&inverter->lexicon, INITIAL_TOKENS / TOKENS_PER_WORD);
	inverter->capacity = INITIAL_TOKENS;
	inverter->numbers = palloc(INITIAL_TOKENS * sizeof(uint32));
	inverter->positions = positions ? palloc(INITIAL_TOKENS * sizeof(uint32)) : NULL;
	inverter->stretches = palloc(INITIAL_TOKENS / TOKENS_PER_WORD * sizeof(Stretch));
	MemoryContextSwitchTo(caller);
	return inverter;
}

RunSet *
inverter_runs(Inverter *inverter)
{
	return inverter->runs;
}

/* Writes one word's next occurrences as a block, and returns its size. */
static inline uint32
encode_block(uint8 *out, const Occurrence *occurrences, int count, bool positions)
{
	uint32 gaps[BLOCK_MAX_OCCURRENCES + 1];
	uint32 starts[BLOCK_MAX_OCCURRENCES + 1];
	uint32 gap_bits = 0;
	uint32 position_bits = occurrences[0].position | 1;
	int ndocs = 1;
	int gap_width;
	int count_width;
	int position_width;
	uint8 *next = out + 2;

	/* An entry is overwritten until a new document claims it, which takes no branch. */
	starts[0] = 0;
	for (int i = 1; i < count; i++)
	{
		uint32 gap = occurrences[i].doc - occurrences[i - 1].doc;

		gaps[ndocs] = gap;
		starts[ndocs] = i;
		ndocs += gap != 0;
		gap_bits |= gap;
		position_bits |= occurrences[i].position;
	}
	starts[ndocs] = count;

	gap_width = block_width(gap_bits);
	count_width = ndocs < count;
	position_width = positions ? block_width(position_bits) : 0;
	out[0] = (uint8) (ndocs - 1);
	out[1] = (uint8) BLOCK_WIDTHS(gap_width, count_width, position_width);
	for (int i = 1; i < ndocs; i++)
		next = block_put(next, gaps[i], gap_width);
	for (int i = 0; i < ndocs * count_width; i++)
		*next++ = (uint8) (starts[i + 1] - starts[i] - 1);
	for (int i = 0; positions && i < count; i++)
		next = block_put(next, occurrences[i].position, position_width);
	return (uint32) (next - out);
}

static void
write_word(Inverter *inverter, const LexiconWord *word, const Occurrence *next,
		   const Occurrence *end)
{
	const char *bytes = lexicon_bytes(&inverter->lexicon, word);

	while (next < end)
	{
		int count = (int) Min(end - next, BLOCK_MAX_OCCURRENCES);
		uint8 *payload;
		uint32 size;

		/* End with a whole document if that leaves any, so that the reader's batches can end. */
		if (next + count < end && next[count].doc != next->doc)
		{
			while (next[count - 1].doc == next[count].doc)
				count--;
		}
		payload = run_reserve(inverter->runs, bytes, word->length);
		size = encode_block(payload, next, count, inverter->positions != NULL);
		run_commit(inverter->runs, (RecordHeader){.doc = next->doc,
												  .spans_docs = next[count - 1].doc != next->doc,
												  .column = word->column,
												  .length = word->length,
												  .payload_size = size});
		next += count;
	}
}

/* Moves each token to the place that "places" has for its word, and advances that place. */
static void
scatter(const Inverter *inverter, uint32 *places, Occurrence *occurrences)
{
	const uint32 *numbers = inverter->numbers;
	const uint32 *positions = inverter->positions;
	uint32 ntokens = inverter->ntokens;
	uint32 token = 0;

	for (uint32 i = 0; i < inverter->nstretches; i++)
	{
		Stretch stretch = inverter->stretches[i];

		for (; token < stretch.end; token++)
		{
			if (likely(token + PREFETCH_DISTANCE < ntokens))
				__builtin_prefetch(&occurrences[places[numbers[token + PREFETCH_DISTANCE]]], 1);
			occurrences[places[numbers[token]]++] =
				(Occurrence){stretch.doc, positions != NULL ? positions[token] : 0};
		}
	}
}

static void *
scratch_space(Inverter *inverter, size_t size)
{
	if (size > inverter->scratch_size)
	{
		inverter->scratch = inverter->scratch != NULL ? repalloc(inverter->scratch, size)
													  : MemoryContextAlloc(inverter->context, size);
		inverter->scratch_size = size;
	}
	return inverter->scratch;
}

static inline void
resolve_queued(Inverter *inverter)
{
	lexicon_resolve(&inverter->lexicon,
					inverter->numbers + inverter->ntokens - inverter->lexicon.nqueued);
}

void
inverter_cut(Inverter *inverter)
{
	Lexicon *lexicon = &inverter->lexicon;
	uint32 *places;
	Occurrence *occurrences;
	const SortedWord *sorted;
	uint32 start = 0;

	if (inverter->ntokens == 0)
		return;
	resolve_queued(inverter);
	places = lexicon->slots; /* no more words will be looked up */
	occurrences = scratch_space(inverter, inverter->ntokens * sizeof(Occurrence) +
											  lexicon->nwords * (2 * sizeof(SortedWord)));
	sorted = lexicon_sort(lexicon, (SortedWord *) (occurrences + inverter->ntokens));
	for (uint32 i = 0; i < lexicon->nwords; i++)
	{
		places[sorted[i].number] = start;
		start += sorted[i].count;
	}
	scatter(inverter, places, occurrences);

	for (uint32 i = 0; i < lexicon->nwords; i++)
	{
		const LexiconWord *word = &lexicon->words[sorted[i].number];

		__builtin_prefetch(
			&lexicon->words[sorted[Min(i + PREFETCH_DISTANCE, lexicon->nwords - 1)].number]);
		write_word(inverter, word, occurrences, occurrences + sorted[i].count);
		occurrences += sorted[i].count;
	}
	run_end(inverter->runs);

	lexicon_clear(lexicon);
	inverter->ntokens = 0;
	inverter->nstretches = 0;
	CHECK_FOR_INTERRUPTS();
}

/* Makes room for a batch of tokens in a new stretch. */
static inline void
make_room(Inverter *inverter)
{
	bool arrays_full = inverter->ntokens + LEXICON_BATCH > inverter->capacity ||
					   inverter->nstretches == inverter->capacity / TOKENS_PER_WORD;

	if ((arrays_full && inverter->capacity == inverter->max_tokens) ||
		inverter->lexicon.nwords + LEXICON_MAX_QUEUED > inverter->max_tokens / TOKENS_PER_WORD ||
		(uint32) inverter->lexicon.long_words.len > inverter->max_tokens)
		inverter_cut(inverter);
	else if (arrays_full)
	{
		size_t capacity = inverter->capacity *= 2;

		inverter->numbers = repalloc(inverter->numbers, capacity * sizeof(uint32));
		if (inverter->positions != NULL)
			inverter->positions = repalloc(inverter->positions, capacity * sizeof(uint32));
		inverter->stretches =
			repalloc(inverter->stretches, capacity / TOKENS_PER_WORD * sizeof(Stretch));
	}
}

uint32
inverter_add(Inverter *inverter, uint32 doc, int column, const Token *tokens, int ntokens)
{
	uint32 nhidden = 0;

	for (int done = 0; done < ntokens; done += LEXICON_BATCH)
	{
		const Token *batch = tokens + done;
		int count = Min(ntokens - done, LEXICON_BATCH);

		make_room(inverter);
		if (inverter->positions != NULL)
		{
			uint32 *positions = inverter->positions + inverter->ntokens;

			for (int i = 0; i < count; i++)
			{
				positions[i] = batch[i].position;
				nhidden += word_is_hidden(batch[i].word, batch[i].length);
			}
		}
		inverter->ntokens += count;
		if (lexicon_queue(&inverter->lexicon, column, batch, count))
			resolve_queued(inverter);

		if (inverter->nstretches == 0 || inverter->stretches[inverter->nstretches - 1].doc != doc)
			inverter->nstretches++;
		inverter->stretches[inverter->nstretches - 1] = (Stretch){doc, inverter->ntokens};
	}
	return ntokens - nhidden;
}

RunSet *
inverter_finish(Inverter *inverter)
{
	RunSet *runs = inverter->runs;

	inverter_cut(inverter);
	MemoryContextDelete(inverter->context);
	run_set_finish(runs);
	return runs;
}
