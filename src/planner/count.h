/*
 * count.h
 *		The node that counts matches: for count(*), and for count(*) OVER ().
 *
 * Its children are scans, one for each partition, that it asks for their counts.  For a window,
 * one more child comes first and gives the rows, so a LIMIT above need not wait for them all.
 * Its tuple holds that child's columns, then the count for each call of count(*).
 */
#ifndef INVIDX_COUNT_H
#define INVIDX_COUNT_H

#include "nodes/extensible.h"

/* The members of the plan's custom_private. */
enum
{
	COUNT_HAS_ROWS, /* Boolean */
	COUNT_AGGREGATE /* count(*), to stand for a window function in EXPLAIN */
};

extern const CustomScanMethods count_plan_methods;

#endif
