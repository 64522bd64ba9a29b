/*
 * gather.h
 *		The state of invidx_agg: documents and counts in any order, to be made a posting string.
 */
#ifndef INVIDX_GATHER_H
#define INVIDX_GATHER_H

#include "postings/format.h"

/* A bytea with room to grow, that holds no pointer.  NULL stands for an empty one. */
typedef struct Gathered Gathered;

/* Each returns the state, or a larger copy in the current memory context; it frees nothing. */
extern Gathered *gathered_add(Gathered *state, const DocType *type, Datum doc, int64 count);
extern Gathered *gathered_append(Gathered *state, const Gathered *other);

/* A copy without the spare room. */
extern bytea *gathered_trim(const Gathered *state);

/*
 * Takes any bytea for a state.  One that no aggregate made gives an error or nonsense, which is
 * safe unless the documents are DOC_OTHER.
 */
extern Gathered *gathered_from_bytea(Datum value);

extern text *gathered_postings(const Gathered *state, DocType *type);

#endif
