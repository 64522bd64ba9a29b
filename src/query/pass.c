/*
 * pass.c
 *		Takes batches of a lead's documents through steps that each tighten their bounds.
 *
 * After each step, the documents that can no longer enter the top-k are dropped.  Cheap steps come
 * first, and positions last.  What remains after all of them has its exact shares.
 */
#include "postgres.h"

#include <math.h>

#include "query/pass.h"

#define ROUNDING_SLACK 2e-5F

/* Those that could rule a document out first, then those that could add most. */
static bool
is_looked_up_before(const Bounded *a, const Bounded *b)
{
	if (a->leaf->required != b->leaf->required)
		return a->leaf->required;
	if (a->leaf->required)
		return a->leaf->reader->driver->list->ndocs < b->leaf->reader->driver->list->ndocs;
	return a->bound > b->bound;
}

/* Lists the leaves, but for the lead, that a document of this pass may or must have. */
static int
order_others(const Pass *pass, Bounded **others)
{
	int nothers = 0;

	for (Bounded *other = pass->all; other < pass->all + pass->search->nleaves; other++)
	{
		int i = nothers;

		if (other == pass->lead || other->has_led || other->leaf->reader == NULL ||
			(other->bound == 0 && !other->leaf->required))
			continue;
		for (nothers++; i > 0 && is_looked_up_before(other, others[i - 1]); i--)
			others[i] = others[i - 1];
		others[i] = other;
	}
	return nothers;
}

static inline bool
is_phrase(const Bounded *bounded)
{
	return bounded->leaf->reader->nparts > 0;
}

static inline bool
is_dense_word(const Bounded *bounded)
{
	return !is_phrase(bounded) && bounded->leaf->reader->driver->list->is_dense;
}

static StepKind
first_look(const Bounded *bounded)
{
	if (is_phrase(bounded))
		return STEP_GUESS;
	return is_dense_word(bounded) ? STEP_TEST : STEP_SCORE;
}

static void
add_step(Pass *pass, StepKind kind, Bounded *subject)
{
	pass->steps[pass->nsteps++] = (Step){kind, subject};
}

void
pass_plan(Pass *pass)
{
	Bounded *others[MAX_PRUNED_LEAVES];
	int nothers = order_others(pass, others);

	pass->nsteps = 0;
	for (int i = 0; i < nothers; i++)
		add_step(pass, first_look(others[i]), others[i]);
	pass->others_bound = 0;
	for (int i = nothers - 1; i >= 0; i--)
	{
		pass->steps[i].pending = pass->others_bound;
		pass->others_bound += others[i]->bound;
	}

	for (int i = 0; i < nothers; i++)
	{
		if (is_dense_word(others[i]) && others[i]->bound > 0)
			add_step(pass, STEP_REFINE, others[i]);
	}
	if (is_phrase(pass->lead))
		add_step(pass, STEP_REFINE, pass->lead);
	for (int i = 0; i < nothers; i++)
	{
		if (is_phrase(others[i]))
			add_step(pass, STEP_REFINE, others[i]);
	}
	for (int i = 0; i < pass->search->nleaves; i++)
	{
		if (pass->all[i].has_led)
			add_step(pass, STEP_EXCLUDE, &pass->all[i]);
	}

	pass->slack = pass->nsteps > 0 ? (pass->lead->bound + pass->others_bound) * ROUNDING_SLACK : 0;
	pass->batch.count = 0;
}

static void
exclude(Pass *pass, TermReader *reader)
{
	Batch found;
	bool seen[BATCH_DOCS] = {0};

	term_reader_keep(reader, &pass->batch, &found);
	for (uint32 i = 0; i < found.count; i++)
		seen[found.slots[i]] = true;
	if (found.count > 0)
		batch_keep_marked(&pass->batch, seen, false);
}

/* Finds the documents that have the step's leaf, and a share for each. */
static void
look_up(const Step *step, const Batch *batch, Batch *found, float *shares)
{
	const Leaf *leaf = step->subject->leaf;
	uint64 reached[BATCH_DOCS / 64];

	if (step->kind != STEP_GUESS)
		term_reader_count(leaf->reader, batch, found);
	else
	{
		posting_cursor_keep(leaf->reader->driver, batch, found);
		posting_cursor_count_each(leaf->reader->driver, found);
	}
	bm25_shares(&leaf->bm25, leaf->lengths, found->docs, found->values, found->count, 0, shares,
				reached);
}

/* The commonest step of all, and so a single loop. */
static void
test_word(Pass *pass, const Step *step)
{
	Batch *batch = &pass->batch;
	const Bounded *word = step->subject;
	float needed = pass->best->cutoff - pass->slack - step->pending;
	float gains[2] = {word->leaf->required ? -INFINITY : 0, word->bound};
	uint32 count = posting_cursor_test(word->leaf->reader->driver, batch);
	uint32 kept = 0;

	for (uint32 i = 0; i < count; i++)
	{
		uint32 slot = batch->slots[i];
		float gain = gains[batch->values[i]];
		float sum = pass->sums[slot] + gain;

		word->shares[slot] = gain;
		pass->sums[slot] = sum;
		kept = batch_keep_if(batch, i, batch, kept, sum >= needed);
	}
	batch->count = kept;
}

static void
take_step(Pass *pass, const Step *step)
{
	Batch *batch = &pass->batch;
	Batch matches;
	bool is_needed = step->subject->leaf->required || step->subject == pass->lead;
	Batch *found = is_needed ? batch : &matches;
	float *pg_restrict own = step->subject->shares;
	float *pg_restrict sums = pass->sums;
	float needed = pass->best->cutoff - pass->slack - step->pending;
	float shares[BATCH_DOCS];
	uint32 count = batch->count;
	uint32 kept = 0;

	for (uint32 i = 0; step->kind == STEP_REFINE && i < count; i++)
	{
		sums[batch->slots[i]] -= own[batch->slots[i]];
		own[batch->slots[i]] = 0;
	}
	look_up(step, batch, found, shares);
	for (uint32 i = 0; i < found->count; i++)
	{
		own[found->slots[i]] = shares[i];
		sums[found->slots[i]] += shares[i];
	}

	count = batch->count;
	for (uint32 i = 0; i < count; i++)
		kept = batch_keep_if(batch, i, batch, kept, sums[batch->slots[i]] >= needed);
	batch->count = kept;
}

static void
offer_batch(const Pass *pass)
{
	const Search *search = pass->search;
	const Batch *batch = &pass->batch;

	for (uint32 i = 0; i < batch->count; i++)
	{
		uint32 slot = batch->slots[i];
		Rank rank = {0, rank_place(search->segment_number, batch->docs[i])};

		if (pass->sums[slot] < pass->best->cutoff - pass->slack)
			continue;
		for (int leaf = 0; leaf < search->nscored; leaf++)
			rank.score += pass->all[leaf].shares[slot];
		if (best_admits(pass->best, rank))
			best_add(pass->best, rank);
	}
}

void
pass_flush(Pass *pass)
{
	Batch *batch = &pass->batch;

	if (batch->count == 0)
		return;
	for (Bounded *other = pass->all; other < pass->all + pass->search->nleaves; other++)
	{
		if (other == pass->lead)
			memcpy(other->shares, pass->sums, batch->count * sizeof(float));
		else
			memset(other->shares, 0, batch->count * sizeof(float));
	}
	batch_assign_slots(batch);

	for (const Step *step = pass->steps; step < pass->steps + pass->nsteps && batch->count > 0;
		 step++)
	{
		if (step->kind == STEP_EXCLUDE)
			exclude(pass, step->subject->leaf->reader);
		else if (step->kind == STEP_TEST)
			test_word(pass, step);
		else
			take_step(pass, step);
	}
	search_filter(pass->search, batch);
	offer_batch(pass);
	batch->count = 0;
}

void
leaf_score_block(const Leaf *leaf, uint32 block, float needed, ScoredBlock *out)
{
	PostingCursor *cursor = leaf->reader->driver;
	uint32 least = bm25_least_count(&leaf->bm25, needed);
	uint32 counts[BLOCK_ROOM];
	uint32 ndocs;

	posting_cursor_load(cursor, block);
	posting_cursor_counts(cursor, counts);
	ndocs = cursor->ndocs;
	out->docs = cursor->docs;

	/* A length is a cache miss, which a low count can spare. */
	if (least > 1)
	{
		ndocs = 0;
		for (uint32 i = 0, end = cursor->ndocs; i < end; i++)
		{
			uint32 count = counts[i];

			out->chosen[ndocs] = cursor->docs[i];
			counts[ndocs] = count;
			ndocs += count >= least;
		}
		out->docs = out->chosen;
	}
	out->ndocs = ndocs;
	bm25_shares(&leaf->bm25, leaf->lengths, out->docs, counts, ndocs, needed, out->shares,
				out->reached);
}

void
pass_add_block(Pass *pass, uint32 block)
{
	const uint64 *dead = pass->search->segment->dead;
	Batch *batch = &pass->batch;
	uint32 count = batch->count;
	ScoredBlock scored;

	leaf_score_block(pass->lead->leaf, block, pass_needed_share(pass), &scored);
	for (uint32 word = 0; word < BITSET_WORDS(scored.ndocs); word++)
	{
		for (uint64 bits = scored.reached[word]; bits != 0; bits &= bits - 1)
		{
			uint32 i = word * 64 + __builtin_ctzll(bits);

			batch->docs[count] = scored.docs[i];
			pass->sums[count] = scored.shares[i];
			count += dead == NULL || !bitset_has(dead, scored.docs[i]);
		}
	}
	batch->count = count;

	/* Documents that wait cannot raise the cutoff. */
	if (count + BLOCK_DOCS > BATCH_DOCS || pass->nsteps == 0 || !best_is_full(pass->best))
		pass_flush(pass);
}
