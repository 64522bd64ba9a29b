/*
 * summary.h
 *		A row for each word of a corpus: its totals, and its posting string.
 */
#ifndef INVIDX_SUMMARY_H
#define INVIDX_SUMMARY_H

#include "compat.h"
#include "postings/corpus.h"

/* The last two need a corpus with ENTRY_ITEM_NAMES. */
typedef enum SummaryString
{
	SUMMARY_EMPTY,
	SUMMARY_POSTINGS,
	SUMMARY_LINE /* of Hadoop's postings */
} SummaryString;

typedef struct Summary
{
	int64 docs;
	int64 total;
	char texts[FLEXIBLE_ARRAY_MEMBER]; /* the word, then the string */
} Summary;

static inline const text *
summary_word(const Summary *summary)
{
	return (const text *) summary->texts;
}

static inline const text *
summary_string(const Summary *summary)
{
	return (const text *) (summary->texts + INTALIGN(VARSIZE(summary->texts)));
}

static inline size_t
summary_size(const Summary *summary)
{
	const text *string = summary_string(summary);

	return MAXALIGN((const char *) string + VARSIZE(string) - (const char *) summary);
}

/*
 * Summarizes the reader's next word in "buffer".  Returns NULL at the end, or once the buffer has
 * passed "limit", which it then says by its length.
 */
extern const Summary *summarize_next_word(CorpusReader *reader, SummaryString string,
										  StringInfo buffer, size_t limit);

/* All the words in order, with the help of workers if the corpus had some. */
typedef struct SummaryReader SummaryReader;

extern SummaryReader *summary_reader_begin(Corpus *corpus, SummaryString string);
extern void summary_reader_end(SummaryReader *reader);

/* The result is valid until the next call, and NULL at the end. */
extern const Summary *summary_reader_next(SummaryReader *reader);

#endif
