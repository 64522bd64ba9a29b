/*
 * language.h
 *		Stems and stop words, from the server's own Snowball module and lists.
 */
#ifndef INVIDX_LANGUAGE_H
#define INVIDX_LANGUAGE_H

#include "analysis/analyzer.h"

/* A stem is at most this much longer than its word, and never longer than any word may be. */
#define STEM_MAX_GROWTH 16

/* Ended by NULL. */
extern const char *const language_names[];

/* Lives as long as the backend. */
typedef struct Language Language;

/*
 * With no name, nothing is stemmed and the stop words are English.  "analyzer" folds the stop
 * words, and need not have its language yet.
 */
extern Language *language_open(const char *name, const Analyzer *analyzer, bool drops_stop_words);

extern bool language_has_stemmer(const Language *language);

/* Changes whenever a stem or a stop word could. */
extern uint64 language_fingerprint(const Language *language);

/* Writes the stem of a word that is not hidden.  Returns its length, or 0 for a stop word. */
extern uint32 language_stem(Language *language, const char *word, uint32 length, char *stem);

#endif
