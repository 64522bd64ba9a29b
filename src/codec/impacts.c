/*
 * impacts.c
 *		Choosing the (count, length) pairs that bound a block's scores.
 */
#include "codec/impacts.h"
#include "codec/length.h"

/* The pairs that no other dominates; counts and lengths both decrease. */
typedef struct Frontier
{
	int size;
	uint8 counts[IMPACT_ANY_COUNT];
	uint16 lengths[IMPACT_ANY_COUNT];
} Frontier;

static void
find_frontier(Frontier *frontier, const uint32 *docs, const uint32 *counts, int ndocs,
			  const uint16 *lengths)
{
	uint16 shortest[IMPACT_ANY_COUNT + 1];
	uint32 highest = 1;

	memset(shortest, 0xFF, sizeof(shortest));
	for (int i = 0; i < ndocs; i++)
	{
		uint32 count = Min(counts[i], IMPACT_ANY_COUNT);

		shortest[count] = Min(shortest[count], lengths[docs[i]]);
		highest = Max(highest, count);
	}

	frontier->counts[0] = highest;
	frontier->lengths[0] = shortest[highest];
	frontier->size = 1;
	for (uint32 count = highest - 1; count > 0; count--)
	{
		frontier->counts[frontier->size] = count;
		frontier->lengths[frontier->size] = shortest[count];
		frontier->size += shortest[count] < frontier->lengths[frontier->size - 1];
	}
}

/* Replaces two neighbours by one pair that dominates both: the one that scores lowest at b = 0.75.
 */
static void
join_neighbours(Frontier *frontier, float average_length)
{
	int best = 0;
	float best_damping = -1;

	for (int i = 0; i + 1 < frontier->size; i++)
	{
		float length = (float) length_decode(frontier->lengths[i + 1]);
		float damping = (average_length + 3 * length) / (float) frontier->counts[i];

		if (damping > best_damping)
		{
			best = i;
			best_damping = damping;
		}
	}

	frontier->size--;
	frontier->lengths[best] = frontier->lengths[best + 1];
	for (int i = best + 1; i < frontier->size; i++)
	{
		frontier->counts[i] = frontier->counts[i + 1];
		frontier->lengths[i] = frontier->lengths[i + 1];
	}
}

Impacts
impacts_compute(const uint32 *docs, const uint32 *counts, int ndocs, const uint16 *lengths,
				float average_length)
{
	Frontier frontier;
	Impacts impacts;

	find_frontier(&frontier, docs, counts, ndocs, lengths);
	while (frontier.size > BLOCK_IMPACTS)
		join_neighbours(&frontier, average_length);

	for (int i = 0; i < BLOCK_IMPACTS; i++)
	{
		impacts.counts[i] = frontier.counts[Min(i, frontier.size - 1)];
		impacts.lengths[i] = frontier.lengths[Min(i, frontier.size - 1)];
	}
	return impacts;
}
