/*
 * meta.h
 *		The metapage, block 0, from which every page in use can be reached.
 *
 *	index    = metapage { blob page | chain page | free page }
 *	metapage = PageHeader Metapage PageTrailer(PAGE_META, owner 0)
 *
 * Only the first "nsegments" entries of the directory are stored.  Integers are in the server's
 * byte order, as everywhere in its data files.
 */
#ifndef INVIDX_META_H
#define INVIDX_META_H

#include "access/generic_xlog.h"

#include "segment/segment.h"

#define METAPAGE_BLOCK 0
#define FORMAT_VERSION 1

/* A byte string that grows at its end; see chain.c. */
typedef struct Chain
{
	uint64 id;        /* the owner of its pages */
	BlockNumber head; /* head and tail mean nothing while there are no pages */
	BlockNumber tail;
	uint64 npages;
} Chain;

typedef struct SegmentEntry
{
	BlobRef body;
	BlobRef dead;
	uint32 ndocs; /* dead ones too */
	uint32 ndead; /* always less than ndocs */
} SegmentEntry;

#define META_STALE 0x01    /* a row was left out, because the index was not current */
#define META_FLUSHING 0x02 /* the flush lock's holder is at work, or failed */

#define MAX_SEGMENTS ((BLCKSZ - 512) / (int) sizeof(SegmentEntry))

typedef struct Metapage
{
	uint32 version; /* stays at this place in every format */
	uint16 flags;
	uint16 nsegments;
	uint64 incarnation;   /* random; tells this index from others that had its file */
	uint64 next_id;       /* for blobs and chains */
	uint64 vacuum_cycle;  /* grows whenever rows are marked dead */
	uint64 claimed_below; /* blobs with lower ids are left to the merge lock's holder */
	uint64 merge_blob;    /* the id that this holder drew last */
	Chain active;         /* the buffer: rows in no segment yet */
	Chain sealed;         /* the part of the buffer that is being flushed */
	Chain retired;        /* blobs that a reader may still be using */
	uint64 fingerprint;
	char analyzer[ANALYZER_NAME_SIZE];
	SegmentEntry segments[MAX_SEGMENTS];
} Metapage;

/* Writes the metapage of an empty index to an empty fork. */
extern void meta_create(Relation index, ForkNumber fork);

/* Pins, locks and validates the metapage. */
extern Buffer meta_lock(Relation index, int mode);

static inline Metapage *
meta_contents(Page page)
{
	return (Metapage *) PageGetContents(page);
}

extern void meta_read(Relation index, Metapage *copy);

/* Whether the index holds the words that index_analyzer() gives now. */
extern bool meta_is_current(Relation index, const Metapage *meta);

/* The incarnation to cache the index's blobs and rows under. */
extern uint64 meta_cache_key(Relation index, const Metapage *meta);

/* One atomic change, of the metapage and at most one other page. */
typedef struct MetaUpdate
{
	GenericXLogState *xlog;
	Buffer buffer;
	Page page;
	Buffer other; /* registered and locked by whoever sets it; released with the metapage */
} MetaUpdate;

extern Metapage *meta_update_begin(MetaUpdate *update, Relation index);
extern void meta_update_finish(MetaUpdate *update);

#endif
