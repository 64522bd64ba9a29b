/*
 * compat.h
 *		What differs between PostgreSQL 15 to 18.
 */
#ifndef INVIDX_COMPAT_H
#define INVIDX_COMPAT_H

#include "fmgr.h"

/* Declares a function that SQL calls.  Before 16, PG_FUNCTION_INFO_V1 does not export it. */
#define SQL_FUNCTION(name)                                                                         \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	PG_FUNCTION_INFO_V1(name)

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#endif
