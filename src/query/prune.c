/*
 * prune.c
 *		Top-k that skips the blocks and documents that cannot enter it: MaxScore, a list at a time.
 *
 * The "leads" are leaves of which every match has at least one: an AND's rarest word, or all of an
 * OR's.  Each lead gets a pass, the one with the greatest bound first, so that rare words raise
 * the cutoff before a common one is read.  A pass leaves out the documents of earlier leads, so
 * their shares do not loosen its bounds, and the last passes seldom run at all.
 */
#include "postgres.h"

#include "query/pass.h"

/* A longer list's bound is close to its weight, and its impacts are read only if it leads. */
#define EAGER_BOUNDS_BLOCKS 256

/* So many blocks are chosen and prefetched before any of them is read. */
#define BLOCKS_AHEAD 16

static inline PostingList *
driver_list(const Bounded *bounded)
{
	return bounded->leaf->reader->driver->list;
}

/* Of a list with one block. */
static float
best_share(const Leaf *leaf)
{
	ScoredBlock scored;
	float best = 0;

	leaf_score_block(leaf, 0, 0, &scored);
	for (uint32 i = 0; i < scored.ndocs; i++)
		best = Max(best, scored.shares[i]);
	return best;
}

/* For a list in memory, which has no impacts. */
static float
bound_by_counts(const Leaf *leaf, const PostingList *list, uint32 block)
{
	uint32 highest = 0;

	for (uint32 i = block * BLOCK_DOCS; i < Min((block + 1) * BLOCK_DOCS, list->ndocs); i++)
		highest = Max(highest, list->counts[i]);
	return bm25_share(&leaf->bm25, (float) highest, 0);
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
		bounded->block_bounds[block] =
			list->nblocks == 1 ? best_share(leaf) : bound_by_counts(leaf, list, block);
		bounded->bound = Max(bounded->bound, bounded->block_bounds[block]);
	}
}

/* A lone share is its score to the bit, so that even ties can be ruled out, by their place. */
static inline bool
block_could_enter(const Pass *pass, uint32 block)
{
	float bound = pass->lead->block_bounds[block];

	if (bound < pass_needed_share(pass))
		return false;
	return pass->search->nscored > 1 ||
		   best_admits(pass->best,
					   (Rank){bound + pass->others_bound,
							  rank_place(pass->search->segment_number,
										 posting_list_first_doc(driver_list(pass->lead), block))});
}

static void
search_blocks(Pass *pass, const uint32 *blocks, int nblocks)
{
	for (int i = 0; i < nblocks; i++)
		posting_list_prefetch(driver_list(pass->lead), blocks[i]);
	for (int i = 0; i < nblocks; i++)
	{
		if (block_could_enter(pass, blocks[i]))
			pass_add_block(pass, blocks[i]);
		pass->lead->block_bounds[blocks[i]] = -__builtin_inff();
	}
}

/* Searches the best block of each stretch, unless it was searched before. */
static ALWAYS_INLINE void
sweep(Pass *pass, uint32 stretch)
{
	const float *bounds = pass->lead->block_bounds;
	uint32 nblocks = driver_list(pass->lead)->nblocks;
	float needed = pass_needed_share(pass);
	uint32 chosen[BLOCKS_AHEAD];
	int nchosen = 0;

	for (uint32 start = 0; start < nblocks; start += stretch)
	{
		uint32 end = Min(start + stretch, nblocks);
		uint32 block = start;
		float bound = bounds[start];

		for (uint32 i = start + 1; i < end; i++)
		{
			block = bounds[i] > bound ? i : block;
			bound = Max(bounds[i], bound);
		}
		chosen[nchosen] = block;
		nchosen += bound >= needed;
		if (nchosen == BLOCKS_AHEAD)
		{
			search_blocks(pass, chosen, nchosen);
			needed = pass_needed_share(pass);
			nchosen = 0;
		}
	}
	search_blocks(pass, chosen, nchosen);
	pass_flush(pass);
}

static void
run_pass(Pass *pass)
{
	Bounded *lead = pass->lead;
	uint64 stretch = driver_list(lead)->nblocks / (2 * pass->best->k);

	pass_plan(pass);
	if (lead->bound < pass_needed_share(pass))
		return;
	posting_list_prepare(driver_list(lead));
	if (lead->block_bounds == NULL)
		bound_blocks(lead);

	/* A first look at promising blocks raises the cutoff, so that fewer of the rest are read. */
	lead->leaf->reader->is_driving = true;
	if (stretch > 1)
		sweep(pass, stretch);
	sweep(pass, 1);
	lead->leaf->reader->is_driving = false;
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

static bool
is_any_of_leaves(const PlanNode *node)
{
	for (int i = 0; node->kind == PLAN_OR && i < node->nchildren; i++)
	{
		if (!is_any_of_leaves(node->children[i]))
			return false;
	}
	return node->kind == PLAN_OR || node->kind == PLAN_LEAF;
}

/* A pass keeps only documents that have its lead and every required leaf. */
static bool
passes_see_to(const Search *search, const PlanNode *node)
{
	const PlanNode *leading = search->root;

	while (leading->kind == PLAN_AND)
		leading = leading->children[0];
	return node->kind == PLAN_LEAF || (node == leading && is_any_of_leaves(node));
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
	Pass pass;
	MemoryContext caller;

	if (search->root->cost == COST_ALL_ROWS || search->nleaves > MAX_PRUNED_LEAVES)
		return false;
	caller = MemoryContextSwitchTo(search->segment_context);
	for (int i = 0; i < search->nleaves; i++)
	{
		Leaf *leaf = &search->leaves[i];

		all[i] = (Bounded){
			.leaf = leaf, .bound = leaf->bm25.weight, .shares = palloc(BATCH_DOCS * sizeof(float))};
		if (leaf->reader != NULL && driver_list(&all[i])->nblocks <= EAGER_BOUNDS_BLOCKS)
			bound_blocks(&all[i]);
	}
	mark_leads(search, search->root, all);
	search_settle(search, passes_see_to);

	pass.search = search;
	pass.best = best;
	pass.all = all;
	while ((pass.lead = next_lead(all, search->nleaves)) != NULL)
	{
		run_pass(&pass);
		pass.lead->has_led = true;
	}
	MemoryContextSwitchTo(caller);
	return true;
}
