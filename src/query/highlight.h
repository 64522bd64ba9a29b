/*
 * highlight.h
 *		Where a query's terms stand in a text, and the text with those places marked.
 */
#ifndef INVIDX_HIGHLIGHT_H
#define INVIDX_HIGHLIGHT_H

#include "query/query.h"

/* Bytes of a text. */
typedef struct Passage
{
	uint32 start;
	uint32 end; /* exclusive */
} Passage;

/* Of a term that is scored, that is, outside NOT. */
typedef struct Occurrence
{
	Passage bytes;
	int term;
	int last_word; /* the word, prefix or typo term that it ends with */
	uint32 first_position;
	uint32 last_position;
} Occurrence;

typedef struct MatchedText
{
	const SearchQuery *query;
	const char *string;
	uint32 length;
	Occurrence *occurrences; /* in order of their starts; they may overlap */
	size_t count;
} MatchedText;

/* Reusable, and freed with the memory context that was current at its creation. */
typedef struct Highlighter Highlighter;

extern Highlighter *highlighter_create(const SearchQuery *query);

/* The result is in the current context, and points into "body", which is not compressed. */
extern MatchedText highlighter_read(Highlighter *highlighter, const text *body);

/* The passage of at most "max_chars" characters that has the most distinct terms. */
extern Passage best_passage(const MatchedText *matched, uint32 max_chars);

typedef struct MarkStyle
{
	const text *start_tag;
	const text *end_tag;
	bool escape;
	const text *ellipsis; /* for an end of the passage that is not the text's */
} MarkStyle;

extern text *mark_passage(const MatchedText *matched, Passage passage, const MarkStyle *style);

#endif
