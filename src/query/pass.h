/*
 * pass.h
 *		One pass of a pruned top-k: the documents of one leaf, against all the others.
 */
#ifndef INVIDX_PASS_H
#define INVIDX_PASS_H

#include "query/best.h"

/* Look-ups grow with the square of the leaves; past this many, scoring every match is cheaper. */
#define MAX_PRUNED_LEAVES 64

typedef struct Bounded
{
	Leaf *leaf;
	bool is_lead;
	bool has_led;
	float bound;         /* no share is greater */
	float *block_bounds; /* by its driver's blocks, or NULL */
	float *shares;       /* by the slots of a pass's batch: exact, or else no less */
} Bounded;

typedef enum StepKind
{
	STEP_TEST,   /* guesses a dense word's share by its bitmap: its bound, or 0 */
	STEP_GUESS,  /* guesses a phrase's, by the count of its driver */
	STEP_SCORE,  /* computes it */
	STEP_REFINE, /* computes it, in place of a guess */
	STEP_EXCLUDE /* drops the documents that an earlier pass has seen to */
} StepKind;

typedef struct Step
{
	StepKind kind;
	Bounded *subject;
	float pending; /* the sum of the bounds of the leaves that no step up to this has looked at */
} Step;

typedef struct Pass
{
	Search *search;
	Best *best;
	Bounded *all; /* by leaf */
	Bounded *lead;
	float others_bound;
	float slack; /* for sums in single precision and in any order */
	int nsteps;
	Step steps[2 * MAX_PRUNED_LEAVES];

	Batch batch;
	float sums[BATCH_DOCS]; /* of the shares, by slot */
} Pass;

/* Chooses the steps for pass->lead. */
extern void pass_plan(Pass *pass);

/* What a document's share of the lead must be for it to have a chance. */
static inline float
pass_needed_share(const Pass *pass)
{
	return pass->best->cutoff - pass->slack - pass->others_bound;
}

/* Takes the documents of one of the lead's blocks, which must increase until the next flush. */
extern void pass_add_block(Pass *pass, uint32 block);
extern void pass_flush(Pass *pass);

/* Those of a block's documents whose share may reach "needed", and the bits of those that do. */
typedef struct ScoredBlock
{
	uint32 ndocs;
	const uint32 *docs;
	float shares[BLOCK_DOCS];
	uint64 reached[BLOCK_DOCS / 64];
	uint32 chosen[BLOCK_DOCS];
} ScoredBlock;

/* The block is one of the leaf's driver.  For a phrase the shares are bounds. */
extern void leaf_score_block(const Leaf *leaf, uint32 block, float needed, ScoredBlock *out);

#endif
