/*
 * inverter.h
 *		Tokens to sorted postings: the one kernel behind invidx_build, CREATE INDEX and flushes.
 */
#ifndef INVIDX_INVERTER_H
#define INVIDX_INVERTER_H

#include "invert/run.h"

/* Smaller limits are raised to this. */
#define INVERTER_MIN_MEMORY ((size_t) 256 * 1024)

/* Starts small, in the current memory context, and spills rather than outgrow "memory" bytes. */
typedef struct Inverter Inverter;

extern Inverter *inverter_create(size_t memory, bool positions);

/*
 * Adds tokens, and returns how many of them are not hidden.  Documents never decrease, nor do
 * positions within a column of a document.  Hidden words are for inverters that keep positions.
 */
extern uint32 inverter_add(Inverter *inverter, uint32 doc, int column, const Token *tokens,
						   int ntokens);

/* Must be called wherever other inverters, to be read with this one, take the next documents. */
extern void inverter_cut(Inverter *inverter);

/* Where the postings go. */
extern RunSet *inverter_runs(Inverter *inverter);

/* Frees the inverter, and returns its runs, finished.  The caller closes them. */
extern RunSet *inverter_finish(Inverter *inverter);

/* Some of a word's postings.  Documents increase, from one batch to the next as well. */
typedef struct Postings
{
	int ndocs;
	uint32 *docs;
	uint32 *counts;
	uint32 *positions; /* counts[i] for each document, if the inverter kept them */

	/* The last count nears 2^32, which no single value reaches, and goes on in the next batch. */
	bool unfinished;
} Postings;

/* Reads the words from "from" up to, and without, "to".  NULL is no bound. */
typedef struct PostingReader PostingReader;

extern PostingReader *posting_reader_begin(RunSet *runs, const ColumnWord *from,
										   const ColumnWord *to);
extern void posting_reader_end(PostingReader *reader);

/* Each returns NULL at its end, and a result that is valid until it is next called. */
extern const ColumnWord *posting_reader_next_word(PostingReader *reader);
extern const Postings *posting_reader_next(PostingReader *reader);

#endif
