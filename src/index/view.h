/*
 * view.h
 *		What a reader sees of an index: its segments and buffered rows at one moment.
 */
#ifndef INVIDX_VIEW_H
#define INVIDX_VIEW_H

#include "segment/segment.h"

typedef struct IndexView
{
	SegmentSet *segments;
	uint64 vacuum_cycle; /* see index_view_outdated_by_vacuum() */
	uint32 buffered_rows;
} IndexView;

extern bool index_is_invidx(Relation index);

/* The analyzer that the index's options name.  It reads no page, so it suits partitioned ones. */
extern const Analyzer *index_analyzer(Relation index);

/* False if the index's words are not those that index_analyzer() gives now: it needs REINDEX. */
extern bool index_is_current(Relation index);

/*
 * Opens a view in the current memory context, which also frees it.  It holds every row that is
 * visible to a snapshot taken earlier, and stays readable while that snapshot is held.  Returns
 * NULL if the index is not current.
 */
extern IndexView *index_view_open(Relation index);

/*
 * The same for an index that need not be current, and from its pages instead of this backend's
 * caches.  It also gives the metapage that the view shows.
 */
struct Metapage;
extern IndexView *index_view_open_afresh(Relation index, struct Metapage *meta);

/*
 * Whether VACUUM has marked rows dead since the view was opened.  If not, a heap page that was
 * seen to be all-visible before this call holds only visible rows of the view.
 */
extern bool index_view_outdated_by_vacuum(const IndexView *view);

#endif
