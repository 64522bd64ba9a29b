/*
 * typo.c
 *		Edit distance with swaps of neighbours, a character at a time and near the diagonal only.
 *
 * The server's Levenshtein function knows no swaps, and cannot tell that a prefix is hopeless.
 */
#include "postgres.h"

#include "analysis/encoding.h"
#include "query/typo.h"

#define TOO_FAR (TYPO_MAX_EDITS + 1)

/* The shortest words in which one edit is forgiven, and two. */
#define ONE_EDIT_CHARS 3
#define TWO_EDITS_CHARS 6

int
typo_forgiven_edits(const char *word, uint32 length)
{
	uint32 chars = utf8_count_chars(word, length);

	return (chars >= ONE_EDIT_CHARS) + (chars >= TWO_EDITS_CHARS);
}

static inline uint32
read_char(const char *word, uint32 length, uint32 *offset)
{
	uint32 character = (uint32) (uint8) word[(*offset)++] << 24;

	for (int shift = 16; shift >= 0 && *offset < length && (word[*offset] & 0xC0) == 0x80;
		 shift -= 8)
		character |= (uint32) (uint8) word[(*offset)++] << shift;
	return character;
}

static inline uint8 *
write_char(uint8 *out, uint32 character)
{
	do
		*out++ = character >> 24;
	while ((character <<= 8) != 0);
	return out;
}

void
typo_matcher_init(TypoMatcher *matcher, const QueryTerm *term)
{
	uint32 length = Min(term->length, WORD_MAX_BYTES);

	Assert(term->max_edits <= TYPO_MAX_EDITS);
	matcher->max_edits = term->max_edits;
	matcher->nchars = 0;
	for (uint32 offset = 0; offset < length;)
		matcher->chars[matcher->nchars++] = read_char(term->word, length, &offset);

	matcher->depth = 0;
	matcher->is_dead = false;
	for (int i = 0; i <= TYPO_BAND; i++)
	{
		int used = i - TYPO_MAX_EDITS;

		matcher->rows[0][i] = used >= 0 && used <= matcher->nchars ? used : TOO_FAR;
	}
}

static void
extend_path(TypoMatcher *matcher, uint32 character)
{
	int depth = ++matcher->depth;
	const uint8 *above = matcher->rows[depth - 1];
	uint8 *row = matcher->rows[depth];
	int left = TOO_FAR;
	int least = TOO_FAR;

	matcher->path[depth - 1] = character;
	for (int i = 0; i < TYPO_BAND; i++)
	{
		int used = depth + i - TYPO_MAX_EDITS;
		int edits = TOO_FAR;

		if (used >= 0 && used <= matcher->nchars)
			edits = Min(left, above[i + 1]) + 1;
		if (used >= 1 && used <= matcher->nchars)
		{
			edits = Min(edits, above[i] + (character != matcher->chars[used - 1]));
			if (used >= 2 && depth >= 2 && character == matcher->chars[used - 2] &&
				matcher->path[depth - 2] == matcher->chars[used - 1])
				edits = Min(edits, matcher->rows[depth - 2][i] + 1);
		}
		left = Min(edits, TOO_FAR);
		row[i] = left;
		least = Min(least, left);
	}
	row[TYPO_BAND] = TOO_FAR;
	matcher->is_dead = least > matcher->max_edits;
}

bool
typo_matcher_test(TypoMatcher *matcher, const char *word, uint32 length)
{
	int depth = 0;
	int cell;

	for (uint32 offset = 0; offset < length;)
	{
		uint32 character = read_char(word, length, &offset);

		if (depth == matcher->depth || matcher->path[depth] != character)
		{
			matcher->depth = depth;
			extend_path(matcher, character);
		}
		if (++depth == matcher->depth && matcher->is_dead)
			return false;
	}
	matcher->depth = depth;
	matcher->is_dead = false;

	cell = matcher->nchars - depth + TYPO_MAX_EDITS;
	return cell >= 0 && cell < TYPO_BAND && matcher->rows[depth][cell] <= matcher->max_edits &&
		   !word_is_hidden(word, length);
}

/*
 * The least character above the path's that could follow its first "depth" characters, or 0.
 * With an edit to spare any could; without, only one that the term has next in some alignment,
 * or that begins or completes a swap.
 */
static uint32
next_viable_char(const TypoMatcher *matcher, int depth, bool *any_is_viable)
{
	const uint8 *row = matcher->rows[depth];
	uint32 best = 0;

	for (int i = 0; i < TYPO_BAND; i++)
	{
		int used = depth + i - TYPO_MAX_EDITS;
		uint32 candidates[2] = {0, 0};

		*any_is_viable |= row[i] < matcher->max_edits;
		if (used >= 0 && used < matcher->nchars && row[i] <= matcher->max_edits)
			candidates[0] = matcher->chars[used];
		if (depth >= 1 && used >= 1 && used < matcher->nchars &&
			matcher->rows[depth - 1][i] < matcher->max_edits &&
			matcher->path[depth - 1] == matcher->chars[used])
			candidates[1] = matcher->chars[used - 1];

		for (int j = 0; j < 2; j++)
		{
			if (candidates[j] > matcher->path[depth] && (best == 0 || candidates[j] < best))
				best = candidates[j];
		}
	}
	return best;
}

uint32
typo_matcher_skip(const TypoMatcher *matcher, uint8 *out)
{
	for (int depth = matcher->depth - 1; depth >= 0; depth--)
	{
		bool any_is_viable = false;
		uint32 next = next_viable_char(matcher, depth, &any_is_viable);
		uint8 *end = out;

		if (next == 0 && !any_is_viable)
			continue;
		for (int i = 0; i < depth; i++)
			end = write_char(end, matcher->path[i]);
		if (!any_is_viable)
			return write_char(end, next) - out;

		/* Past every word with the path's character here; only a hidden word's mark is 0xFF. */
		end = write_char(end, matcher->path[depth]);
		if (end[-1] != HIDDEN_WORD_MARK)
		{
			end[-1]++;
			return end - out;
		}
	}
	return 0;
}
