/*
 * prune.c
 *		Top-k that skips the blocks and documents that cannot enter it: MaxScore, a list at a time.
 *
 * The "leads" are leaves of which every match has at least one: an AND's rarest word, or all of an
 * OR's.  Each lead gets a pass, the one with the greatest bound first, so that rare words raise
 * the cutoff before a common one is read.  A pass scores the lead's blocks with vectors, and looks
 * the other leaves up only while a document could still enter.  It leaves out the documents of
 * earlier leads, so their shares do not loosen its bounds, and the last passes seldom run at all.
 */
#include "postgres.h"

#include "query/best.h"

/* Look-ups grow with the square of the leaves; past this many, scoring every match is cheaper. */
#define MAX_PRUNED_LEAVES 64

/* A longer list's bound is close to its weight, and its impacts are read only if it leads. */
#define EAGER_BOUNDS_BLOCKS 256

typedef struct Bounded
{
	Leaf *leaf;
	bool is_lead;
	bool has_led;
	float bound;
	float *block_bounds; /* by its driver's blocks, or NULL */

	/* during a pass */
	float later_bounds; /* the sum for the leaves that are looked up after it */
	uint32 block;       /* that the last document looked up lay in */
} Bounded;

typedef struct Pass
{
	Search *search;
	Best *best;
	Bounded *lead;
	int nothers;
	Bounded *others[MAX_PRUNED_LEAVES]; /* in the order of looking up; earlier leads last */
} Pass;

static inline const PostingList *
driver_list(const Bounded *bounded)
{
	return bounded->leaf->reader->driver->list;
}

/* For a phrase these are bounds: it occurs no more often than its driver. */
static void
score_block(const Leaf *leaf, uint32 block, float needed, uint32 *counts, float *shares,
			uint64 *reached)
{
	PostingCursor *cursor = leaf->reader->driver;

	posting_cursor_load(cursor, block);
	posting_cursor_counts(cursor, counts);
	bm25_block_shares(&leaf->bm25, leaf->lengths, posting_cursor_docs(cursor), counts,
					  cursor->block.ndocs, needed, shares, reached);
}

static void
bound_blocks(Bounded *bounded)
{
	const Leaf *leaf = bounded->leaf;
	const PostingList *list = driver_list(bounded);
	uint16 *impact_lengths;
	uint8 *impact_counts;

	bounded->block_bounds = palloc0(list->nblocks * sizeof(float));
	bounded->bound = 0;
	if (leaf->bm25.weight == 0)
		return;
	if (posting_list_impacts(list, &impact_lengths, &impact_counts))
	{
		bounded->bound = bm25_block_bounds(&leaf->bm25, impact_lengths, impact_counts,
										   list->nblocks, bounded->block_bounds);
		pfree(impact_lengths);
		return;
	}

	for (uint32 block = 0; block < list->nblocks; block++)
	{
		uint32 counts[BLOCK_ROOM];
		float shares[BLOCK_ROOM];
		uint64 reached[BLOCK_DOCS / 64];
		float bound = 0;

		score_block(leaf, block, 0, counts, shares, reached);
		for (uint32 i = 0; i < leaf->reader->driver->block.ndocs; i++)
			bound = Max(bound, shares[i]);
		bounded->block_bounds[block] = bound;
		bounded->bound = Max(bounded->bound, bound);
	}
}

static bool
node_holds(const Search *search, const PlanNode *node, uint32 doc)
{
	bool decisive = node->kind == PLAN_OR;

	if (node->kind == PLAN_LEAF)
		return node->leaf->count > 0;
	if (node->kind == PLAN_NOT_NULL)
		return segment_lengths(search->segment, node->column)[doc] != LENGTH_NULL;
	if (node->kind == PLAN_NOT)
		return !node_holds(search, node->children[0], doc);
	for (int i = 0; i < node->nchildren; i++)
	{
		if (node_holds(search, node->children[i], doc) == decisive)
			return decisive;
	}
	return !decisive;
}

static ALWAYS_INLINE float
leaf_share(const Leaf *leaf, uint32 doc)
{
	if (leaf->count == 0 || leaf->bm25.weight == 0)
		return 0;
	return bm25_share(&leaf->bm25, (float) leaf->count, leaf->lengths[doc]);
}

/* Every leaf's count is known. */
static void
offer(const Pass *pass, uint32 doc)
{
	const Search *search = pass->search;
	Rank rank = {0, rank_place(search->segment_number, doc)};

	for (int i = 0; i < search->nscored; i++)
		rank.score += leaf_share(&search->leaves[i], doc);
	if (best_admits(pass->best, rank) && node_holds(search, search->root, doc))
		best_add(pass->best, rank);
}

/* Sets the leaf's count, or may set 0 if its share would be below "needed". */
static ALWAYS_INLINE void
count_leaf(Leaf *leaf, uint32 doc, float needed)
{
	uint32 at_least = 1;

	if (leaf->reader->nparts > 0 && leaf->bm25.weight > 0)
		at_least = bm25_needed_count(&leaf->bm25, needed, leaf->lengths[doc]);
	leaf->count = term_reader_count(leaf->reader, doc, at_least);
}

static ALWAYS_INLINE float
bound_at(Bounded *bounded, uint32 doc)
{
	const PostingList *list = driver_list(bounded);

	if (bounded->block_bounds == NULL)
		return bounded->bound;
	if (bounded->block < list->nblocks && doc > list->last_docs[bounded->block])
		bounded->block = posting_list_find_block(list, bounded->block + 1, doc);
	return bounded->block < list->nblocks ? bounded->block_bounds[bounded->block] : 0;
}

/* Counts the other leaves; false as soon as the document cannot enter in this pass. */
static ALWAYS_INLINE bool
look_up_others(const Pass *pass, uint32 doc, float score)
{
	float cutoff = pass->best->cutoff;

	for (int i = 0; i < pass->nothers; i++)
	{
		Bounded *other = pass->others[i];
		Leaf *leaf = other->leaf;
		float needed = cutoff - other->later_bounds - score;
		float share;

		if (other->has_led)
		{
			leaf->count = term_reader_count(leaf->reader, doc, 1);
			if (leaf->count > 0)
				return false;
			continue;
		}

		if (needed > 0 && bound_at(other, doc) < needed)
			return false;
		count_leaf(leaf, doc, needed);
		share = leaf_share(leaf, doc);
		if (share < needed || (leaf->count == 0 && leaf->required))
			return false;
		score += share;
	}
	return true;
}

/* Returns "pass". */
static ALWAYS_INLINE const Pass *
search_block_body(const Pass *pass, uint32 block)
{
	Leaf *lead = pass->lead->leaf;
	const PostingCursor *cursor = lead->reader->driver;
	const uint64 *dead = pass->search->segment->dead;
	uint32 counts[BLOCK_ROOM];
	float shares[BLOCK_ROOM];
	uint64 reached[BLOCK_DOCS / 64];

	score_block(lead, block, pass->best->cutoff - pass->lead->later_bounds, counts, shares,
				reached);
	for (uint32 word = 0; word < BLOCK_DOCS / 64; word++)
	{
		for (uint64 bits = reached[word]; bits != 0; bits &= bits - 1)
		{
			uint32 i = word * 64 + __builtin_ctzll(bits);
			uint32 doc = cursor->docs[i];
			float needed = pass->best->cutoff - pass->lead->later_bounds;
			float share = shares[i];

			if (share < needed || (dead != NULL && bitset_has(dead, doc)))
				continue;
			lead->count = counts[i];
			if (lead->reader->nparts > 0)
			{
				count_leaf(lead, doc, needed);
				share = leaf_share(lead, doc);
				if (lead->count == 0 || share < needed)
					continue;
			}
			if (look_up_others(pass, doc, share))
				offer(pass, doc);
		}
	}
	return pass;
}

static const Pass *search_block(const Pass *pass, uint32 block);
CPU_DISPATCH(const Pass *, search_block, (const Pass *pass, uint32 block), (pass, block))

/* A lone share is its score to the bit, so that even ties can be ruled out, by their place. */
static bool
block_could_enter(const Pass *pass, uint32 block)
{
	const Bounded *lead = pass->lead;
	float bound = lead->block_bounds[block] + lead->later_bounds;
	uint32 first_doc;

	if (bound < pass->best->cutoff)
		return false;
	if (pass->search->nscored > 1)
		return true;
	first_doc = block > 0 ? driver_list(lead)->last_docs[block - 1] + 1 : 0;
	return best_admits(pass->best,
					   (Rank){bound, rank_place(pass->search->segment_number, first_doc)});
}

/* Searches the best block of each stretch, unless it was searched before. */
static void
sweep(const Pass *pass, uint32 stretch)
{
	float *bounds = pass->lead->block_bounds;
	uint32 nblocks = driver_list(pass->lead)->nblocks;

	for (int i = 0; i < pass->nothers; i++)
		pass->others[i]->block = 0;
	for (uint32 start = 0; start < nblocks; start += stretch)
	{
		uint32 end = Min(start + stretch, nblocks);
		uint32 block = start;

		for (uint32 i = start + 1; i < end; i++)
			block = bounds[i] > bounds[block] ? i : block;
		if (block_could_enter(pass, block))
		{
			search_block(pass, block);
			bounds[block] = -__builtin_inff();
		}
	}
}

/* Those that could rule a document out first, then those that could add most. */
static bool
is_looked_up_before(const Bounded *a, const Bounded *b)
{
	if (a->has_led != b->has_led)
		return b->has_led;
	if (a->leaf->required != b->leaf->required)
		return a->leaf->required;
	return a->bound > b->bound;
}

static void
order_others(Pass *pass, Bounded *all, int nall)
{
	float sum = 0;

	pass->nothers = 0;
	for (Bounded *bounded = all; bounded < all + nall; bounded++)
	{
		int i = pass->nothers;

		if (bounded == pass->lead || bounded->leaf->reader == NULL)
			continue;
		for (pass->nothers++; i > 0 && is_looked_up_before(bounded, pass->others[i - 1]); i--)
			pass->others[i] = pass->others[i - 1];
		pass->others[i] = bounded;
	}

	for (int i = pass->nothers - 1; i >= 0; i--)
	{
		pass->others[i]->later_bounds = sum;
		sum += pass->others[i]->has_led ? 0 : pass->others[i]->bound;
	}
	pass->lead->later_bounds = sum;
}

static void
run_pass(const Pass *pass)
{
	Bounded *lead = pass->lead;
	uint64 stretch = driver_list(lead)->nblocks / (2 * pass->best->k);

	if (lead->bound + lead->later_bounds < pass->best->cutoff)
		return;
	if (lead->block_bounds == NULL)
		bound_blocks(lead);

	/* A first look at promising blocks raises the cutoff, so that fewer of the rest are read. */
	if (stretch > 1)
		sweep(pass, stretch);
	sweep(pass, 1);
}

static void
mark_leads(const Search *search, const PlanNode *node, Bounded *all)
{
	if (node->cost == 0)
		return;
	if (node->kind == PLAN_LEAF)
		all[node->leaf - search->leaves].is_lead = true;
	for (int i = 0; i < (node->kind == PLAN_AND ? 1 : node->nchildren); i++)
		mark_leads(search, node->children[i], all);
}

static Bounded *
next_lead(Bounded *all, int nall)
{
	Bounded *next = NULL;

	for (Bounded *bounded = all; bounded < all + nall; bounded++)
	{
		if (bounded->is_lead && !bounded->has_led && (next == NULL || bounded->bound > next->bound))
			next = bounded;
	}
	return next;
}

bool
best_prune_segment(Best *best, Search *search)
{
	Bounded all[MAX_PRUNED_LEAVES];
	Pass pass = {search, best};
	MemoryContext caller;

	if (search->root->cost == COST_ALL_ROWS || search->nleaves > MAX_PRUNED_LEAVES)
		return false;
	caller = MemoryContextSwitchTo(search->segment_context);
	for (int i = 0; i < search->nleaves; i++)
	{
		Leaf *leaf = &search->leaves[i];

		all[i] = (Bounded){.leaf = leaf, .bound = leaf->bm25.weight};
		if (leaf->reader != NULL && driver_list(&all[i])->nblocks <= EAGER_BOUNDS_BLOCKS)
			bound_blocks(&all[i]);
	}

	mark_leads(search, search->root, all);
	while ((pass.lead = next_lead(all, search->nleaves)) != NULL)
	{
		order_others(&pass, all, search->nleaves);
		run_pass(&pass);
		pass.lead->has_led = true;
	}
	MemoryContextSwitchTo(caller);
	return true;
}
