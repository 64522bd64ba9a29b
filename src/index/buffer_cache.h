/*
 * buffer_cache.h
 *		This backend's searchable copies of indexes' buffers.
 */
#ifndef INVIDX_BUFFER_CACHE_H
#define INVIDX_BUFFER_CACHE_H

#include "index/meta.h"

/*
 * Adds the rows of one of the metapage's two buffer chains to the set, and their number to "nrows".
 * Returns false if the chain's pages are gone, as they are after a flush.
 */
extern bool buffer_cache_add(SegmentSet *set, const Metapage *meta, const Chain *chain,
							 uint32 *nrows);

#endif
