/*
 * terms.h
 *		A query's terms in one column of an index: their postings, and reading them.
 */
#ifndef INVIDX_TERMS_H
#define INVIDX_TERMS_H

#include "query/search.h"
#include "segment/dictionary.h"
#include "segment/postings.h"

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
	int index; /* of the present document in the cursor's block */
} PartReader;

/*
 * Tells how often a term occurs in a document.  A phrase is not listed beforehand, but checked
 * where it is asked for; its rarest part "drives", that is, gives the documents worth asking for.
 */
typedef struct TermReader
{
	PostingCursor *driver;

	/* a phrase */
	int nparts;        /* 0 for any other term */
	PartReader *parts; /* rarest first */
	PostingCursor *breaks;
	uint32 gapped_span;
	Uint32Array starts; /* of the last document where it was found */
	Uint32Array others;
} TermReader;

/* NULL if no row of the segment can have the term.  It lives in the current context. */
extern TermReader *term_reader_open(Term *term, int segment_number);

/* Every part's cursor is at "doc". */
extern uint32 phrase_count_here(TermReader *reader, uint32 doc);

/* A phrase that cannot occur "at_least" times may be reported as absent. */
static ALWAYS_INLINE uint32
term_reader_count(TermReader *reader, uint32 doc, uint32 at_least)
{
	if (reader->nparts == 0)
	{
		int index = posting_cursor_find(reader->driver, doc);

		return index < 0 ? 0 : posting_cursor_count(reader->driver, index);
	}

	for (PartReader *part = reader->parts; part < reader->parts + reader->nparts; part++)
	{
		part->index = posting_cursor_find(part->cursor, doc);
		if (part->index < 0 ||
			(at_least > 1 && posting_cursor_count(part->cursor, part->index) < at_least))
			return 0;
	}
	return phrase_count_here(reader, doc);
}

#endif
