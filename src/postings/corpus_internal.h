/*
 * corpus_internal.h
 *		What inverting a source and reading the result share.
 *
 * Documents are numbered as they arrive, in order, and a table gives each number's name.  If that
 * table outgrows its memory, the documents so far are made a part: their postings are written,
 * with the names spelled out, as one run, and numbering starts again.  The parts are merged in
 * the end.  A record there holds a piece of a group of entries:
 *
 *		payload = is-last-piece:byte piece
 *		group   = (count:varint doc-length:varint name-length:varint name)*
 */
#ifndef INVIDX_CORPUS_INTERNAL_H
#define INVIDX_CORPUS_INTERNAL_H

#include "invert/inversion.h"
#include "postings/corpus.h"

typedef struct Part
{
	MemoryContext context;
	Inversion *inversion;
	RunSet *runs; /* once finished */
	DocTable *docs;
} Part;

struct Corpus
{
	uint64 ndocs;
	Part *part;    /* the last, unless it is among the written ones */
	RunSet *parts; /* the written ones, or NULL */
	uint32 nparts;
};

/* Adds the postings of the finished last part to the written ones. */
extern void corpus_write_part(Corpus *corpus);

#endif
