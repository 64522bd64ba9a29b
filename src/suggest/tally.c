/*
 * tally.c
 *		Words as the index holds them, each with its counts and the way that people spell it.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "query/row.h"
#include "suggest/tally.h"

typedef struct WordEntry
{
	TalliedWord *word;
	uint32 hash;
	char status;
} WordEntry;

#define SH_PREFIX wordtable
#define SH_ELEMENT_TYPE WordEntry
#define SH_KEY_TYPE TalliedWord *
#define SH_KEY word
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key)->word, (int) (key)->length)
#define SH_EQUAL(table, a, b) (word_compare((a)->word, (a)->length, (b)->word, (b)->length) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

#define EXPECTED_WORDS 128

Tally *
tally_create(const Analyzer *analyzer)
{
	Tally *tally = palloc0(sizeof(Tally));

	tally->analyzer = analyzer;
	tally->tokenizer = tokenizer_create(analyzer, TOKENIZE_UNSTEMMED);
	tally->by_word = wordtable_create(CurrentMemoryContext, EXPECTED_WORDS, NULL);
	tally->by_spelling = wordtable_create(CurrentMemoryContext, EXPECTED_WORDS, NULL);
	return tally;
}

static TalliedWord *
enter_word(wordtable_hash *table, const char *word, uint32 length, bool *found)
{
	TalliedWord key = {word, length};
	WordEntry *entry = wordtable_insert(table, &key, found);

	if (!*found)
	{
		entry->word = MemoryContextAlloc(table->ctx, sizeof(TalliedWord) + length);
		*entry->word = (TalliedWord){memcpy(entry->word + 1, word, length), length};
	}
	return entry->word;
}

TalliedWord *
tally_word(Tally *tally, const char *word, uint32 length)
{
	bool found;
	TalliedWord *tallied = enter_word(tally->by_word, word, length, &found);

	if (!found)
		ARRAY_APPEND(tally->by_word->ctx, tally->words, tallied);
	return tallied;
}

/* A tie goes to the first in byte order, so the order of rows has no say. */
static void
count_spelling(Tally *tally, TalliedWord *word, const Token *token)
{
	bool found;
	TalliedWord *spelling = enter_word(tally->by_spelling, token->word, token->length, &found);
	const TalliedWord *best = word->spelling;

	spelling->occurrences++;
	if (best == NULL || spelling->occurrences > best->occurrences ||
		(spelling->occurrences == best->occurrences &&
		 word_compare(spelling->word, spelling->length, best->word, best->length) < 0))
		word->spelling = spelling;
}

static bool
spelling_fits(const Tally *tally, const Token *token)
{
	return tally->pattern == NULL || term_accepts_word(tally->pattern, token->word, token->length);
}

static bool
is_wanted(const Tally *tally, const char *word, uint32 length)
{
	for (int i = 0; i < tally->nwanted; i++)
		if (term_accepts_word(&tally->wanted[i], word, length))
			return true;
	return tally->wanted == NULL;
}

static void
count_token(Tally *tally, const Token *token)
{
	char stem[STEM_BUFFER_BYTES];
	uint32 length;
	TalliedWord *word;

	if (tally->wanted == NULL && !spelling_fits(tally, token))
		return;
	length = analyzer_stem(tally->analyzer, token->word, token->length, stem);
	if (length == 0 || !is_wanted(tally, stem, length))
		return;
	word = tally_word(tally, stem, length);
	word->occurrences++;
	word->rows += word->last_row != tally->rows;
	word->last_row = tally->rows;
	if (spelling_fits(tally, token))
		count_spelling(tally, word, token);
}

void
tally_row(Tally *tally, Datum value, Oid type)
{
	const Token *tokens;
	int ntokens;

	tally->rows++;
	tokenizer_start_value(tally->tokenizer, value, type);
	while ((ntokens = tokenizer_next(tally->tokenizer, &tokens)) > 0)
		for (int i = 0; i < ntokens; i++)
			count_token(tally, &tokens[i]);
}
