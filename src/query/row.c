/*
 * row.c
 *		A query against one value, with no index.
 *
 * The words that the query asks for are picked out of the tokens; phrases and alternatives are
 * then worked out from their parts, by the same code as in the index.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "codec/bitpack.h"
#include "query/positions.h"
#include "query/row.h"
#include "query/typo.h"

struct RowMatcher
{
	const SearchQuery *query;
	MemoryContext context;
	Tokenizer *tokenizer;

	/* Words and prefixes are chained by their first bytes, as term numbers plus one. */
	uint32 bucket_mask;
	int *word_buckets;
	int prefix_buckets[256];
	int *next_in_bucket;
	int ntypos;
	int *typos;

	uint32 length;
	uint64 *counts;
	Uint32Array *positions; /* by term */
	Uint32Array breaks;
};

bool
term_accepts_word(const QueryTerm *term, const char *word, uint32 length)
{
	TypoMatcher typo;

	if (term->kind != TERM_TYPO)
		return (term->kind == TERM_PREFIX ? length >= term->length : length == term->length) &&
			   word[0] == term->word[0] && memcmp(word, term->word, term->length) == 0;
	typo_matcher_init(&typo, term);
	return typo_matcher_test(&typo, word, length);
}

static inline uint32
word_bucket(const RowMatcher *matcher, const char *word, uint32 length)
{
	uint32 sample = (uint8) word[0] | (uint8) word[length / 2] << 8 |
					(uint32) (uint8) word[length - 1] << 16 | length << 24;

	return ((sample * 0x9E3779B1U) >> 16) & matcher->bucket_mask;
}

RowMatcher *
row_matcher_create(const SearchQuery *query)
{
	RowMatcher *matcher = palloc0(sizeof(RowMatcher));
	uint32 nbuckets = pg_nextpower2_32(Max(query->nterms * 4, 128));

	matcher->query = query;
	matcher->context = CurrentMemoryContext;
	matcher->tokenizer = tokenizer_create(query->analyzer, TOKENIZE_HIDDEN);
	matcher->bucket_mask = nbuckets - 1;
	matcher->word_buckets = palloc0(nbuckets * sizeof(int));
	matcher->next_in_bucket = palloc(query->nterms * sizeof(int));
	matcher->typos = palloc(query->nterms * sizeof(int));
	matcher->counts = palloc0(query->nterms * sizeof(uint64));
	matcher->positions = palloc0(query->nterms * sizeof(Uint32Array));

	for (int i = 0; i < query->nterms; i++)
	{
		const QueryTerm *term = &query->terms[i];
		int *bucket;

		if (term->kind == TERM_TYPO)
			matcher->typos[matcher->ntypos++] = i;
		if (term->kind != TERM_WORD && term->kind != TERM_PREFIX)
			continue;
		bucket = term->kind == TERM_WORD
					 ? &matcher->word_buckets[word_bucket(matcher, term->word, term->length)]
					 : &matcher->prefix_buckets[(uint8) term->word[0]];
		matcher->next_in_bucket[i] = *bucket;
		*bucket = i + 1;
	}
	return matcher;
}

/* Two words can share a position, which then counts once. */
static inline void
add_position(RowMatcher *matcher, Uint32Array *positions, uint32 position)
{
	if (positions->count > 0 && positions->items[positions->count - 1] == position)
		return;
	ARRAY_RESERVE(matcher->context, *positions, 1 + BITPACK_SLACK_VALUES);
	positions->items[positions->count++] = position;
}

static inline void
try_term(RowMatcher *matcher, int term, const Token *token)
{
	if (term_accepts_word(&matcher->query->terms[term], token->word, token->length))
		add_position(matcher, &matcher->positions[term], token->position);
}

static inline void
try_bucket(RowMatcher *matcher, int link, const Token *token)
{
	for (; link != 0; link = matcher->next_in_bucket[link - 1])
		try_term(matcher, link - 1, token);
}

static inline void
read_token(RowMatcher *matcher, const Token *token)
{
	if (!word_is_hidden(token->word, token->length))
		matcher->length++;
	else if (token->length == 1)
		add_position(matcher, &matcher->breaks, token->position);

	try_bucket(matcher, matcher->word_buckets[word_bucket(matcher, token->word, token->length)],
			   token);
	try_bucket(matcher, matcher->prefix_buckets[(uint8) token->word[0]], token);
	for (int i = 0; i < matcher->ntypos; i++)
		try_term(matcher, matcher->typos[i], token);
}

static void
append_positions(RowMatcher *matcher, Uint32Array *to, const Uint32Array *from)
{
	if (from->count == 0)
		return;
	ARRAY_RESERVE(matcher->context, *to, from->count + BITPACK_SLACK_VALUES);
	memcpy(to->items + to->count, from->items, from->count * sizeof(uint32));
	to->count += from->count;
}

static void
combine_parts(RowMatcher *matcher, const QueryTerm *term, Uint32Array *starts)
{
	append_positions(matcher, starts, &matcher->positions[term->parts[0].term]);
	for (const TermPart *part = term->parts + 1; part < term->parts + term->nparts; part++)
	{
		CHECK_FOR_INTERRUPTS();
		if (term->kind == TERM_PHRASE)
			positions_keep_followed(starts, &matcher->positions[part->term], (int32) part->offset);
		else
			append_positions(matcher, starts, &matcher->positions[part->term]);
	}

	if (term->kind == TERM_EITHER)
		starts->count = positions_normalize(starts->items, starts->count);
	else if (phrase_gapped_span(term) > 0)
		positions_keep_unbroken(starts, &matcher->breaks, phrase_gapped_span(term));
}

void
row_matcher_read(RowMatcher *matcher, Datum value, Oid type)
{
	const SearchQuery *query = matcher->query;
	const Token *tokens;
	int ntokens;

	matcher->length = 0;
	matcher->breaks.count = 0;
	for (int i = 0; i < query->nterms; i++)
		matcher->positions[i].count = 0;

	tokenizer_start_value(matcher->tokenizer, value, type);
	while ((ntokens = tokenizer_next(matcher->tokenizer, &tokens)) > 0)
	{
		for (int i = 0; i < ntokens; i++)
			read_token(matcher, &tokens[i]);
	}

	for (int i = 0; i < query->nterms; i++)
	{
		if (query->terms[i].kind == TERM_PHRASE || query->terms[i].kind == TERM_EITHER)
			combine_parts(matcher, &query->terms[i], &matcher->positions[i]);
		matcher->counts[i] = matcher->positions[i].count;
	}
}

uint32
row_matcher_length(const RowMatcher *matcher)
{
	return matcher->length;
}

const uint64 *
row_matcher_counts(const RowMatcher *matcher)
{
	return matcher->counts;
}

const uint32 *
row_matcher_positions(const RowMatcher *matcher, int term)
{
	return matcher->positions[term].items;
}

bool
query_node_holds(const QueryNode *node, const uint64 *counts)
{
	bool decisive = node->op == QUERY_OR;

	if (node->op == QUERY_TERM)
		return counts[node->term] > 0;
	if (node->op == QUERY_NOT)
		return !query_node_holds(node->children[0], counts);
	for (int i = 0; i < node->nchildren; i++)
	{
		if (query_node_holds(node->children[i], counts) == decisive)
			return decisive;
	}
	return !decisive;
}
