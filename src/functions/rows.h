/*
 * rows.h
 *		Writing a set-returning function as a RowStream, whoever calls it.
 */
#ifndef INVIDX_ROWS_H
#define INVIDX_ROWS_H

#include "planner/stream.h"

/*
 * Starts on the function's arguments, in a memory context that lasts as long as the stream.
 * *cache, at first NULL, is kept for the next stream; what it points to belongs in fn_mcxt.
 */
typedef RowStream *(*StreamOpener)(FunctionCallInfo fcinfo, void **cache);

/* The whole body of the function. */
extern Datum return_rows(FunctionCallInfo fcinfo, StreamOpener open);

#endif
