/*
 * corpus.h
 *		The postings of a source: its words in byte order, each with its documents in theirs.
 */
#ifndef INVIDX_CORPUS_H
#define INVIDX_CORPUS_H

#include "planner/lookup.h"
#include "postings/docs.h"
#include "postings/source.h"

/*
 * Reads the whole source, or with "lookup" only the rows and words that it admits, within
 * maintenance_work_mem.  Memory is of the current context; files need corpus_close().
 */
typedef struct Corpus Corpus;

extern Corpus *corpus_invert(const Source *source, EntryDetail detail, WordLookup *lookup);
extern uint64 corpus_ndocs(const Corpus *corpus);
extern void corpus_close(Corpus *corpus);

/* Several readers may be open.  Each result is valid until the same function is next called. */
typedef struct CorpusReader CorpusReader;

extern CorpusReader *corpus_read(Corpus *corpus);

/* Returns NULL at the end. */
extern const ColumnWord *corpus_next_word(CorpusReader *reader);

/* The word's next entries.  Returns 0 at their end. */
extern int corpus_next_entries(CorpusReader *reader, const Entry **entries);

#endif
