/*
 * keywords.h
 *		The words that tell a row from the rest of its column.
 */
#ifndef INVIDX_KEYWORDS_H
#define INVIDX_KEYWORDS_H

#include "utils/array.h"

#include "query/value.h"
#include "suggest/tally.h"

typedef struct Keyword
{
	const TalliedWord *word;
	double score;
	bool is_shared; /* with another row */
} Keyword;

typedef ARRAY_OF(Keyword) Keywords;

/* All the words of a value, best first.  "source" is as in planner/statistics.h. */
extern Keywords find_keywords(Datum value, Oid type, const Analyzer *analyzer,
							  const ArrayType *source);

/* A query for any of the best words.  Those that can find another row come first. */
extern QueryValue *keywords_query(const Keywords *keywords, const Analyzer *analyzer,
								  int max_words);

#endif
