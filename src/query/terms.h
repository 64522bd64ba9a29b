/*
 * terms.h
 *		A query's terms in one column of an index: their postings, and reading them.
 */
#ifndef INVIDX_TERMS_H
#define INVIDX_TERMS_H

#include "query/search.h"
#include "segment/dictionary.h"
#include "segment/runs.h"

struct Searcher
{
	SegmentSet *segments;
	MemoryContext context;
	ARRAY_OF(struct Term *) term_arrays;
};

typedef struct TermPostings
{
	bool known;
	PostingList *list; /* NULL if no row of the segment has the term */
} TermPostings;

typedef struct Term
{
	Searcher *searcher;
	const SearchQuery *query;
	const QueryTerm *definition;
	int column;
	struct Term *siblings; /* all the query's terms in this column */
	bool in_phrase;
	TermPostings *by_segment;
	struct Leaf *leaf; /* while a search is being planned */
} Term;

/* By term number.  Queries with the same terms share them. */
extern Term *searcher_terms(Searcher *searcher, const SearchQuery *query, int column);

/* One list, whatever the kind of term, kept with the searcher.  It has positions if in_phrase. */
extern PostingList *term_postings(Term *term, int segment_number);

/* What term_postings() does for all but a plain word.  The list is made in "context". */
extern PostingList *term_expand(Term *term, int segment_number, bool with_positions,
								MemoryContext context);

/* Goes through the words of a segment that a word, prefix or typo term stands for. */
typedef struct WordWalk
{
	const QueryTerm *term;
	struct TypoWalk *typo; /* for such a term */
	bool started;
	uint8 prefix[NODE_MAX_KEY];
	DictionaryCursor cursor;
} WordWalk;

extern void word_walk_start(WordWalk *walk, Segment *segment, int column, const QueryTerm *term);
extern bool word_walk_next(WordWalk *walk, const char **word, uint32 *length);

typedef struct PartReader
{
	PostingCursor *cursor;
	uint32 offset;
} PartReader;

/*
 * Tells how often a term occurs in documents.  A phrase is not listed beforehand, but checked
 * where it is asked for; its rarest part "drives", that is, gives the documents worth asking for.
 */
typedef struct TermReader
{
	PostingCursor *driver;
	bool is_driving; /* the driver holds every document that is asked for */

	/* a phrase */
	int nparts;        /* 0 for any other term */
	PartReader *parts; /* rarest first */
	PostingCursor *breaks;
	uint32 gapped_span;
	Uint32Array starts;
	Uint32Array others;
	Uint32Array *found_starts; /* if it is set, gets the position of each occurrence */
} TermReader;

/* NULL if no row of the segment can have the term.  It lives in the current context. */
extern TermReader *term_reader_open(Term *term, int segment_number);

/* Keeps the documents where the term occurs, with its counts.  "out" may be "in". */
extern void term_reader_count(TermReader *reader, const Batch *in, Batch *out);

/* The same, if the counts are of no use. */
static inline void
term_reader_keep(TermReader *reader, const Batch *in, Batch *out)
{
	if (reader->nparts > 0)
		term_reader_count(reader, in, out);
	else
		posting_cursor_keep(reader->driver, in, out);
}

#endif
