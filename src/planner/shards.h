/*
 * shards.h
 *		Tables whose rows are on other servers: foreign tables, and those that Citus manages.
 */
#ifndef INVIDX_SHARDS_H
#define INVIDX_SHARDS_H

#include "planner/statistics.h"

/* Citus leaves such a table and its indexes in place, but empty. */
extern bool table_is_citus(Oid relid);

/* Citus sends some queries to a shard as they were written, so the shard too must know itself. */
extern bool table_is_citus_or_shard(Oid relid);

extern bool table_is_remote(Oid relid);

/* Adds the statistics of the key, which the indexes on a remote table's shards give. */
extern void add_shard_statistics(Relation table, Node *key, const StatisticsRequest *request,
								 Statistics *sums);

/* Makes the planner prefer to have a foreign table's server sort or count its matches. */
extern void expect_many_remote_matches(PlannerInfo *root, RelOptInfo *rel);

#endif
