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
extern void corpus_reader_end(CorpusReader *reader);

/* Returns NULL at the end. */
extern const ColumnWord *corpus_next_word(CorpusReader *reader);

/* The word's next entries.  Returns 0 at their end. */
extern int corpus_next_entries(CorpusReader *reader, const Entry **entries);

/* How many workers can help to read the corpus.  What follows is only for one that has some. */
extern int corpus_nworkers(const Corpus *corpus);

/* For cutting it into ranges of words, and reading one as posting_reader_begin() does. */
extern RunSet *corpus_runs(const Corpus *corpus);
extern CorpusReader *corpus_read_range(Corpus *corpus, const ColumnWord *from,
									   const ColumnWord *to);

/* The leader fills shared memory, from which a worker gets a corpus that gives no lengths. */
extern size_t corpus_shared_size(const Corpus *corpus);
extern void corpus_share(const Corpus *corpus, void *space);
extern Corpus *corpus_attach(void *space);
extern void corpus_detach(Corpus *corpus);

#endif
