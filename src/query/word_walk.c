/*
 * word_walk.c
 *		The words of a segment's dictionary that a term stands for.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "query/terms.h"
#include "query/typo.h"

void
word_walk_start(WordWalk *walk, Segment *segment, int column, const QueryTerm *term)
{
	uint32 fixed = term->kind == TERM_TYPO ? 0 : Min(term->length, NODE_MAX_KEY - 1);

	walk->term = term;
	walk->typo = NULL;
	walk->started = false;
	walk->cursor.segment = segment;
	walk->cursor.prefix.length = make_key(walk->prefix, column, term->word, fixed);
	if (term->kind == TERM_TYPO)
	{
		walk->typo = palloc(sizeof(TypoMatcher));
		typo_matcher_init(walk->typo, term);
	}
}

static bool
advance(WordWalk *walk)
{
	DictionaryCursor *cursor = &walk->cursor;
	uint8 key[NODE_MAX_KEY];
	uint32 length;

	if (!walk->started)
	{
		walk->started = true;
		return dictionary_first(cursor, cursor->segment, walk->prefix, cursor->prefix.length);
	}
	if (walk->typo == NULL || !walk->typo->is_dead)
		return walk->term->kind != TERM_WORD && dictionary_next(cursor);

	key[0] = walk->prefix[0];
	length = typo_matcher_skip(walk->typo, key + 1);
	return length > 0 && dictionary_seek(cursor, key, length + 1);
}

bool
word_walk_next(WordWalk *walk, const char **word, uint32 *length)
{
	while (advance(walk))
	{
		CHECK_FOR_INTERRUPTS();
		*word = (const char *) walk->cursor.key.bytes + 1;
		*length = walk->cursor.key.length - 1;
		if (walk->typo != NULL ? typo_matcher_test(walk->typo, *word, *length)
							   : walk->term->kind == TERM_PREFIX || *length == walk->term->length)
			return true;
	}
	return false;
}
