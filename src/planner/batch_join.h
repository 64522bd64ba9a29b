/*
 * batch_join.h
 *		A join of a table and invidx_words that inverts many rows at once, for GROUP BY word.
 */
#ifndef INVIDX_BATCH_JOIN_H
#define INVIDX_BATCH_JOIN_H

#include "nodes/extensible.h"

#define BATCH_JOIN_NAME "invidx batch join"

/*
 * The child gives the columns that are needed above, and then the text.  The scan's row is "word,
 * count" and then those columns.  Its one expression is the call, with NULL for the text.
 */
#define BATCH_JOIN_OWN_COLUMNS 2

extern const CustomScanMethods batch_join_methods;

extern void batch_join_install_hook(void);

#endif
