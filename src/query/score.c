/*
 * score.c
 *		From a query and statistics to each term's weight.
 */
#include "postgres.h"

#include <math.h>

#include "query/bm25.h"

/* Keep single-precision shares finite. */
#define MAX_K1 1e6
#define MAX_WEIGHT 1e12

/* This much of a typo's weight is earned only by the word as typed, which so ranks first. */
#define AS_TYPED_FRACTION 0.02

struct Scorer
{
	int nterms;
	Bm25 terms[FLEXIBLE_ARRAY_MEMBER]; /* by column, then term */
};

Statistics *
statistics_create(const SearchQuery *query, int ncolumns)
{
	Statistics *statistics = palloc0(ncolumns * sizeof(Statistics));

	for (int column = 0; column < ncolumns; column++)
		statistics[column].df = palloc0(query->nterms * sizeof(uint64));
	return statistics;
}

bool *
score_needs_df(const SearchQuery *query)
{
	bool *needed = palloc0(query->nterms * sizeof(bool));

	for (int i = query->nterms - 1; i >= 0; i--)
	{
		const QueryTerm *term = &query->terms[i];

		needed[i] |= term->scored > 0;
		if (term->kind != TERM_PHRASE || !needed[i])
			continue;
		needed[i] = false;
		for (int part = 0; part < term->nparts; part++)
			needed[term->parts[part].term] = true;
	}
	return needed;
}

double
bm25_idf(uint64 documents, uint64 df)
{
	return log(1 + (Max((double) documents - (double) df, 0) + 0.5) / ((double) df + 0.5));
}

static double
term_idf(const SearchQuery *query, int number, const Statistics *statistics)
{
	const QueryTerm *term = &query->terms[number];
	double idf = 0;

	if (term->kind == TERM_PHRASE)
	{
		for (int part = 0; part < term->nparts; part++)
			idf += term_idf(query, term->parts[part].term, statistics);
		return idf;
	}
	return bm25_idf(statistics->documents, statistics->df[number]);
}

static void
check_parameter(const char *name, double value, double highest)
{
	if (isnan(value) || value < 0 || value > highest)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%s must be between 0 and %.0f, not %g", name, highest, value)));
}

static void
weigh_terms(Bm25 *shares, const SearchQuery *query, const Statistics *statistics, double factor)
{
	for (int i = 0; i < query->nterms; i++)
	{
		const QueryTerm *term = &query->terms[i];
		double weight;

		if (!term->scored)
			continue;
		weight = factor * term->scored * term_idf(query, i, statistics);
		if (term->kind == TERM_TYPO)
		{
			shares[term->parts[0].term].weight += (float) (weight * AS_TYPED_FRACTION);
			weight *= 1 - AS_TYPED_FRACTION;
		}
		shares[i].weight += (float) weight;
	}
}

Scorer *
scorer_create(const SearchQuery *query, int ncolumns, const Statistics *statistics,
			  const double *weights, double k1, double b)
{
	Scorer *scorer =
		palloc0(offsetof(Scorer, terms) + (size_t) ncolumns * query->nterms * sizeof(Bm25));

	check_parameter("k1", k1, MAX_K1);
	check_parameter("b", b, 1);
	scorer->nterms = query->nterms;

	for (int column = 0; column < ncolumns; column++)
	{
		const Statistics *totals = &statistics[column];
		Bm25 *shares = scorer->terms + (size_t) column * query->nterms;
		double weight = weights != NULL ? weights[column] : 1;
		double average_length = totals->words > 0 && totals->documents > 0
									? (double) totals->words / (double) totals->documents
									: 1;

		check_parameter("a weight", weight, MAX_WEIGHT);
		for (int i = 0; i < query->nterms; i++)
		{
			shares[i].base = (float) Max(k1 * (1 - b), 1e-20);
			shares[i].per_word = (float) (k1 * b / average_length);
		}
		weigh_terms(shares, query, totals, weight * (k1 + 1));
	}
	return scorer;
}

const Bm25 *
scorer_term(const Scorer *scorer, int column, int term)
{
	return &scorer->terms[(size_t) column * scorer->nterms + term];
}

double
scorer_add_column(const Scorer *scorer, double score, int column, const uint64 *counts,
				  uint64 length)
{
	uint16 code = length_encode(Min(length, PG_UINT32_MAX));

	for (int term = 0; term < scorer->nterms; term++)
	{
		if (counts[term] > 0)
			score += bm25_share(scorer_term(scorer, column, term), (float) counts[term], code);
	}
	return score;
}
