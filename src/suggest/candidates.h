/*
 * candidates.h
 *		The words of a column that a guess stands for, from the dictionaries of its indexes.
 */
#ifndef INVIDX_CANDIDATES_H
#define INVIDX_CANDIDATES_H

#include "postings/source.h"
#include "suggest/guess.h"
#include "suggest/tally.h"

/*
 * Each word's "rows" is no less than the number that the caller can see, but may count deleted
 * ones: nothing here is fit to show.  Returns NULL unless the source is a table whose rows are all
 * indexed, and all the caller's to read.
 */
extern Tally *find_candidates(const Source *source, const Guess *guess);

#endif
