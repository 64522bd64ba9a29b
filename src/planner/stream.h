/*
 * stream.h
 *		Set-returning functions whose rows go straight to the plan above.
 *
 * The server stores all the rows of a function in FROM before it reads the first.  A function that
 * has the support function _invidx_stream gets a scan that does not.
 */
#ifndef INVIDX_STREAM_H
#define INVIDX_STREAM_H

#include "fmgr.h"
#include "nodes/parsenodes.h"

/* The first member of a function's own state. */
typedef struct RowStream
{
	/* Gives a row, none of it NULL, that need only last until the next call.  False at the end. */
	bool (*next)(struct RowStream *stream, Datum *values);

	/* Releases what is not memory, unless there is an error.  May be NULL. */
	void (*close)(struct RowStream *stream);
} RowStream;

/* For a stream's memory context, which is reset for each row of a lateral join. */
#define STREAM_CONTEXT_SIZES ((Size) 64 * 1024), ((Size) 64 * 1024), ALLOCSET_DEFAULT_MAXSIZE

/* Whether the call comes from that scan, and so must return a pointer to a RowStream. */
extern bool called_for_stream(FunctionCallInfo fcinfo);

extern bool is_stream_function(Oid function);

/* The call, if the entry is a plain one of such a function; else NULL. */
extern FuncExpr *stream_call(const RangeTblEntry *entry);

extern void stream_install_hook(void);

#endif
