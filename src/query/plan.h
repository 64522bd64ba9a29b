/*
 * plan.h
 *		A search's conditions and score as one tree over its leaves, set on one segment at a time.
 */
#ifndef INVIDX_PLAN_H
#define INVIDX_PLAN_H

#include "query/bm25.h"
#include "query/terms.h"

/* A term in a column. */
typedef struct Leaf
{
	Term *term;
	Bm25 bm25;
	bool required; /* every match has it */

	/* in the present segment */
	TermReader *reader;    /* NULL if no row has it */
	const uint16 *lengths; /* if it has a reader, and the search a scorer */
} Leaf;

typedef enum PlanKind
{
	PLAN_LEAF,
	PLAN_NOT_NULL,
	PLAN_AND, /* with no children, it matches everything */
	PLAN_OR,
	PLAN_NOT
} PlanKind;

/* The cost of a node that a row with none of its terms could match. */
#define COST_ALL_ROWS PG_INT64_MAX

typedef struct PlanNode
{
	PlanKind kind;
	Leaf *leaf;
	int column;
	int nchildren;
	struct PlanNode **children; /* of an AND, cheapest first */

	bool has_phrase;

	/* in the present segment */
	int64 cost;      /* how many postings it takes to find all that could match */
	bool is_settled; /* whatever gives the candidates has seen to it that they all match */
} PlanNode;

/* Where no rare word leads to them, candidates are found as a bitset for each window. */
#define WINDOW_DOCS (4 * CHUNK_DOCS)
#define WINDOW_WORDS (WINDOW_DOCS / 64)

typedef struct Window
{
	uint32 base; /* the document of bit 0 */
	uint32 count;
	uint64 words[WINDOW_WORDS];
} Window;

/* A match's place in the ranking: by score, then by segment and document. */
typedef struct Rank
{
	double score;
	uint64 place;
} Rank;

struct Search
{
	Searcher *searcher;
	ARRAY_OF(QueryTarget) conditions;
	QueryTarget scored;
	const Scorer *scorer;

	PlanNode *root; /* NULL until the search is read */
	int nleaves;
	int nscored; /* these leaves come first, in the order that their shares add up in */
	Leaf *leaves;

	int segment_number;
	Segment *segment;
	MemoryContext segment_context;
	const Leaf *lead;  /* whose driver gives the candidates, or NULL if windows do */
	uint32 next_block; /* of that driver */
	uint32 next_doc;   /* for the next window */
	uint32 next_word;  /* of the window, to be listed */
	Window *window;

	bool exhausted;
	Rank last_ranked;
	ARRAY_OF(Hit) hits;
};

extern void search_plan(Search *search);

/* plan.c: opens the leaves' readers on a segment, and sets the nodes' costs. */
extern void search_enter_segment(Search *search, int segment_number);

/* stream.c: after search_enter_segment(), starts on the segment's first document. */
extern void search_start_stream(Search *search);

/* Gives the next live matches, in slots from 0 on; false at the segment's end. */
extern bool search_next_batch(Search *search, Batch *batch);

/* The same through all the segments, which it enters in turn.  The last batch is empty. */
extern bool search_advance(Search *search, Batch *batch);

/* Scores such a batch. */
extern void search_score_batch(const Search *search, const Batch *batch, double *scores);

/*
 * window.c: fills search->window with the next live candidates; false at the segment's end.
 * They match every node that has no phrase in it and that the root implies.
 */
extern bool search_next_window(Search *search);

/* filter.c: marks the nodes that the root implies and that "holds" vouches for as settled. */
extern void search_settle(Search *search, bool (*holds)(const Search *, const PlanNode *));

/* Keeps the documents that match. */
extern void search_filter(const Search *search, Batch *batch);

#endif
