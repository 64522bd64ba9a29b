/*
 * guess.h
 *		What the last word of a typed text may be meant for.
 */
#ifndef INVIDX_GUESS_H
#define INVIDX_GUESS_H

#include "query/query.h"

typedef struct Guess
{
	QueryTerm pattern; /* the spellings that complete or correct it */
	QueryTerm *terms;  /* what the index holds for them, and perhaps for others */
	int nterms;
} Guess;

/* NULL if the text has no words. */
extern Guess *guess_word(const Analyzer *analyzer, const text *typed, bool corrects);

#endif
