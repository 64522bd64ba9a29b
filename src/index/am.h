/*
 * am.h
 *		The access method's callbacks.
 */
#ifndef INVIDX_AM_H
#define INVIDX_AM_H

#include "access/amapi.h"
#include "nodes/execnodes.h"

/* The one strategy: the text matches the query. */
#define MATCH_STRATEGY 1

/* notice.c */
extern void notice_other_analyzer(Relation heap, Relation index);

/* insert.c */
extern bool invidx_insert(Relation index, Datum *values, bool *isnull, ItemPointer tid,
						  Relation heap, IndexUniqueCheck unique, bool unchanged, IndexInfo *info);

/* vacuum.c */
extern IndexBulkDeleteResult *invidx_bulk_delete(IndexVacuumInfo *info,
												 IndexBulkDeleteResult *stats,
												 IndexBulkDeleteCallback is_dead, void *arg);
extern IndexBulkDeleteResult *invidx_vacuum_cleanup(IndexVacuumInfo *info,
													IndexBulkDeleteResult *stats);

/* scan.c */
extern IndexScanDesc invidx_begin_scan(Relation index, int nkeys, int norderbys);
extern void invidx_rescan(IndexScanDesc scan, ScanKey keys, int nkeys, ScanKey orderbys,
						  int norderbys);
extern int64 invidx_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap);
extern void invidx_end_scan(IndexScanDesc scan);

/* cost.c */
extern void invidx_cost_estimate(struct PlannerInfo *root, struct IndexPath *path,
								 double loop_count, Cost *startup_cost, Cost *total_cost,
								 Selectivity *selectivity, double *correlation, double *pages);

#endif
