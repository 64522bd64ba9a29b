/*
 * prefetch.h
 *		Starts to load the rows that a ranked scan is about to fetch.
 */
#ifndef INVIDX_PREFETCH_H
#define INVIDX_PREFETCH_H

#include "nodes/execnodes.h"

#include "query/search.h"

/* Returns how many of the hits, at least one, it has seen to. */
extern int prefetch_rows(CustomScanState *scan, const Hit *hits, int nhits);

#endif
