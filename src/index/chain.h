/*
 * chain.h
 *		Byte strings that grow at their end: the buffer, and the list of retired blobs.
 */
#ifndef INVIDX_CHAIN_H
#define INVIDX_CHAIN_H

#include "index/meta.h"

/* Appends to a chain in the metapage that "update" is changing.  It all appears with the update. */
extern void chain_append(Relation index, MetaUpdate *update, Chain *chain, PageKind kind,
						 const char *bytes, size_t length);

/* Appends to the active chain.  Returns the size of the whole buffer, in bytes. */
extern uint64 chain_append_active(Relation index, const char *bytes, size_t length);

/* How far a chain has been read; all zero at first. */
typedef struct ChainCursor
{
	uint64 npages; /* "block" included */
	BlockNumber block;
	uint32 offset;
} ChainCursor;

/*
 * Adds the rest of the chain to "bytes", which is initialized here if it has no data pointer and
 * there is anything to add.  Returns false if a page is not the chain's any more.
 */
extern bool chain_read_on(Relation index, const Chain *chain, PageKind kind, ChainCursor *cursor,
						  StringInfo bytes);

/* The first chain->npages pages of a chain that cannot be freed meanwhile, and all its bytes. */
extern BlockNumber *chain_read(Relation index, const Chain *chain, PageKind kind, StringInfo bytes);

#endif
