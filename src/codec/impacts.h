/*
 * impacts.h
 *		What bounds the scores in a block, whatever the statistics, k1 and b.
 *
 * A score grows with the count and falls with the length.  So it is enough to keep a few
 * (count, length) pairs such that, for each document, one pair has no lower count and no greater
 * length.
 */
#ifndef INVIDX_IMPACTS_H
#define INVIDX_IMPACTS_H

#include "c.h"

#define BLOCK_IMPACTS 4

/* This count stands for any from here on. */
#define IMPACT_ANY_COUNT 255

typedef struct Impacts
{
	uint8 counts[BLOCK_IMPACTS];
	uint16 lengths[BLOCK_IMPACTS]; /* as length_encode() gives them */
} Impacts;

/* "lengths" is by document.  The average only steers which pairs are kept apart. */
extern Impacts impacts_compute(const uint32 *docs, const uint32 *counts, int ndocs,
							   const uint16 *lengths, float average_length);

#endif
