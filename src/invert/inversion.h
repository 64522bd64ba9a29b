/*
 * inversion.h
 *		Values to sorted postings, with the help of parallel workers if there are any.
 */
#ifndef INVIDX_INVERSION_H
#define INVIDX_INVERSION_H

#include "storage/dsm.h"

#include "invert/inverter.h"

/* Learns how many words a value had: always in the leader, and by the end of the inversion. */
typedef void (*LengthVisitor)(void *arg, uint32 doc, int column, uint32 length);

typedef struct InversionOptions
{
	const Analyzer *analyzer;
	bool searchable;       /* keep positions and hidden words */
	size_t memory;         /* for all processes together */
	int nworkers;          /* if any, the caller is in parallel mode until inversion_finish() */
	double expected_bytes; /* sizes the workers' portions */
	LengthVisitor visit_length;
	void *arg;
} InversionOptions;

/* Lives in the memory context that is current at its beginning. */
typedef struct Inversion Inversion;

extern Inversion *inversion_begin(const InversionOptions *options);

/*
 * Adds a value of a type that tokenizer_start_value() takes.  Documents never decrease, and unless
 * the inversion is searchable, one may have many values in a column.
 */
extern void inversion_add(Inversion *inversion, uint32 doc, int column, Datum value, Oid type);

/* For adding tokens directly, where there are no workers. */
extern Inverter *inversion_inverter(Inversion *inversion);

/* The postings, which are the same with any number of workers, and last until inversion_end(). */
extern RunSet *inversion_finish(Inversion *inversion);
extern void inversion_end(Inversion *inversion);

/*
 * If workers took part, this many can read the postings through the handle, each within its share
 * of the memory.  Otherwise it is 0.
 */
extern int inversion_nworkers(const Inversion *inversion);
extern dsm_handle inversion_handle(const Inversion *inversion);
extern RunSet *inversion_attach(dsm_handle handle);

#endif
