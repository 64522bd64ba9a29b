/*
 * word_walk.c
 *		The words of a segment's dictionary that a term stands for.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "query/sieve.h"
#include "query/terms.h"

typedef struct TypoWalk
{
	Sieve *sieve; /* NULL for a segment in memory */
	bool is_sifted;
	KeyArray sifted;
	size_t next;
	TypoMatcher matcher;
} TypoWalk;

static TypoWalk *
start_typo(Segment *segment, int column, const QueryTerm *term)
{
	TypoWalk *typo = palloc(sizeof(TypoWalk));

	memset(typo, 0, offsetof(TypoWalk, matcher));
	typo_matcher_init(&typo->matcher, term);
	if (segment->stored != NULL)
	{
		typo->sieve = segment_sieve(segment, column);
		typo->is_sifted = sieve_sift(typo->sieve, term, &typo->matcher, &typo->sifted);
	}
	return typo;
}

void
word_walk_start(WordWalk *walk, Segment *segment, int column, const QueryTerm *term)
{
	uint32 fixed = term->kind == TERM_TYPO ? 0 : Min(term->length, NODE_MAX_KEY - 1);

	walk->term = term;
	walk->typo = term->kind == TERM_TYPO ? start_typo(segment, column, term) : NULL;
	walk->started = false;
	walk->cursor.segment = segment;
	walk->cursor.prefix.length = make_key(walk->prefix, column, term->word, fixed);
}

/* To the next word that may be near enough. */
static bool
advance_typo(WordWalk *walk)
{
	TypoWalk *typo = walk->typo;
	uint8 key[NODE_MAX_KEY];
	uint32 length = 0;

	if (!typo->is_sifted && !typo->matcher.is_dead)
		return dictionary_next(&walk->cursor);

	key[0] = walk->prefix[0];
	if (!typo->is_sifted)
	{
		length = typo_matcher_skip(&typo->matcher, key + 1);
		if (typo->sieve != NULL)
			typo->sieve->seeks++;
	}
	else if (typo->next < typo->sifted.count)
	{
		length = typo->sifted.items[typo->next].length;
		memcpy(key + 1, typo->sifted.items[typo->next++].bytes, length);
	}
	return length > 0 && dictionary_seek(&walk->cursor, key, length + 1);
}

static bool
advance(WordWalk *walk)
{
	DictionaryCursor *cursor = &walk->cursor;

	if (!walk->started)
	{
		walk->started = true;
		if (!dictionary_first(cursor, cursor->segment, walk->prefix, cursor->prefix.length))
			return false;
		if (walk->typo == NULL || !walk->typo->is_sifted)
			return true;
	}
	if (walk->typo != NULL)
		return advance_typo(walk);
	return walk->term->kind != TERM_WORD && dictionary_next(cursor);
}

bool
word_walk_next(WordWalk *walk, const char **word, uint32 *length)
{
	while (advance(walk))
	{
		CHECK_FOR_INTERRUPTS();
		*word = (const char *) walk->cursor.key.bytes + 1;
		*length = walk->cursor.key.length - 1;
		if (walk->typo != NULL ? typo_matcher_test(&walk->typo->matcher, *word, *length)
							   : walk->term->kind == TERM_PREFIX || *length == walk->term->length)
			return true;
	}
	return false;
}
