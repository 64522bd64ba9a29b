/*
 * survey.h
 *		Which of an index's pages can be reached from its metapage.
 */
#ifndef INVIDX_SURVEY_H
#define INVIDX_SURVEY_H

#include "codec/bitset.h"
#include "index/meta.h"

typedef struct Survey
{
	Metapage meta;
	BlockNumber nblocks;
	uint64 *reached; /* a bit for each block */
} Survey;

/* Needs the flush lock.  Reports damage if a page is reached in two ways. */
extern Survey *survey_take(Relation index);

static inline bool
survey_reached(const Survey *survey, BlockNumber block)
{
	return bitset_has(survey->reached, block);
}

/* Among the blocks before "end". */
extern BlockNumber survey_count_unreached(const Survey *survey, BlockNumber end);

/*
 * Frees what failed work has left behind, and enters all free pages in the free space map.  It
 * needs no lock, however old the survey is.
 */
extern void survey_sweep(Relation index, const Survey *survey);

#endif
