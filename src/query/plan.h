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
	uint32 count;          /* in the document that is being ranked */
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

	/* In the present segment: how many postings it takes to find all that could match. */
	int64 cost;
} PlanNode;

/* Matches are found a window of documents at a time. */
#define WINDOW_DOCS 4096
#define WINDOW_WORDS (WINDOW_DOCS / 64)

typedef struct Window
{
	uint32 base; /* the document of bit 0 */
	uint32 count;
	uint64 words[WINDOW_WORDS];
} Window;

/* A window's matches as a list. */
typedef struct WindowList
{
	uint32 docs[WINDOW_DOCS + BITSET_LIST_SLACK];
	double scores[WINDOW_DOCS]; /* by doc - base */
} WindowList;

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
	uint32 next_doc;
	Window window;
	WindowList *list;

	bool exhausted;
	Rank last_ranked;
	ARRAY_OF(Hit) hits;
};

extern void search_plan(Search *search);

/* Starts on a segment's first document. */
extern void search_enter_segment(Search *search, int segment_number);

/* Fills search->window with the next live matches; false at the segment's end. */
extern bool search_next_window(Search *search);

/* Lists the window's matches, and scores them if the search has a scorer. */
extern const WindowList *search_list_window(Search *search);

#endif
