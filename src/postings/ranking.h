/*
 * ranking.h
 *		The best documents of a source, where the rows with one "doc" count as one document.
 */
#ifndef INVIDX_RANKING_H
#define INVIDX_RANKING_H

#include "postings/source.h"
#include "query/value.h"

/* It lives in the current memory context, but for its files. */
typedef struct Ranking Ranking;

/* "value" names its analyzer.  "schema" is the extension's. */
extern Ranking *ranking_create(const Source *source, const QueryValue *value, int64 k, Oid schema);

/* Best first, then by document.  The name is palloc'd; NULL at the end. */
extern char *ranking_next(Ranking *ranking, double *score);

extern void ranking_close(Ranking *ranking);

#endif
