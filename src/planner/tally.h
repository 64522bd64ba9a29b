/*
 * tally.h
 *		A tally (see query/tally.h) as SQL holds it.
 *
 * It is a bigint[]: the length, then the count of each term.  Zeroes at its end are left out.
 */
#ifndef INVIDX_PLANNER_TALLY_H
#define INVIDX_PLANNER_TALLY_H

#include "fmgr.h"

/* "length" is as length_encode() gives it, so that the index and a row's text agree. */
extern Datum tally_datum(uint16 length, const uint64 *counts, int nterms);

/* Fills in all the counts, and returns the length. */
extern uint64 tally_read(Datum tally, uint64 *counts, int nterms);

#endif
