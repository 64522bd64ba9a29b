/*
 * typo.h
 *		Which words lie within a few edits of a word, and which stretches of a dictionary hold none.
 */
#ifndef INVIDX_TYPO_H
#define INVIDX_TYPO_H

#include "query/query.h"

#define TYPO_MAX_EDITS 2
#define TYPO_BAND (2 * TYPO_MAX_EDITS + 1)
#define TYPO_MAX_DEPTH (WORD_MAX_BYTES + TYPO_MAX_EDITS + 1)

/* A character is its UTF-8 bytes, the first one highest, so that characters sort as bytes do. */
typedef struct TypoMatcher
{
	int max_edits;
	int nchars;
	uint32 chars[WORD_MAX_BYTES];

	/* Kept from one word to the next, since neighbours in a dictionary start alike. */
	int depth;
	bool is_dead; /* no word that starts with the path is near enough */
	uint32 path[TYPO_MAX_DEPTH];

	/* Cell i of row d: the edits between d characters of the path and d + i - 2 of the term. */
	uint8 rows[TYPO_MAX_DEPTH + 1][TYPO_BAND + 1];
} TypoMatcher;

/* How many edits a person may have made in a word of this length: 0 to TYPO_MAX_EDITS. */
extern int typo_forgiven_edits(const char *word, uint32 length);

extern void typo_matcher_init(TypoMatcher *matcher, const QueryTerm *term);
extern bool typo_matcher_test(TypoMatcher *matcher, const char *word, uint32 length);

/*
 * After a test that left is_dead set: writes a string, greater than that word, below which no
 * later word can match.  Returns its length, at most 4 more than the word's, or 0 if none can.
 */
extern uint32 typo_matcher_skip(const TypoMatcher *matcher, uint8 *out);

#endif
