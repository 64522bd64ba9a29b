/*
 * options.h
 *		An index's options, and the settings of its upkeep.
 */
#ifndef INVIDX_OPTIONS_H
#define INVIDX_OPTIONS_H

#include "utils/relcache.h"

extern int buffer_size_bytes;
extern int insert_merge_blocks;
extern char *debug_pause_at;

/* Called when the module is loaded. */
extern void index_options_init(void);

extern bytea *index_parse_options(Datum options, bool validate);

/* Warns, once in a statement, that the index is not current. */
extern void index_advise_reindex(Relation index);

#endif
