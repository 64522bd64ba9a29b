/*
 * parse_terms.c
 *		Makes a term of the words in a leaf of a query.
 *
 * Equal terms are made once.  No phrase has a phrase for a part, and no choice a choice.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "lib/qunique.h"
#include "miscadmin.h"

#include "query/parser.h"

/* Synonyms of different lengths multiply within a phrase, so their number needs its own bound. */
#define QUERY_MAX_EXPANSIONS 16384

typedef struct TermEntry
{
	int term;
	char status;
} TermEntry;

static uint32
hash_term(const QueryTerm *term)
{
	if (term->nparts > 0)
		return hash_bytes((const unsigned char *) term->parts,
						  (int) (term->nparts * sizeof(TermPart)));
	return hash_bytes((const unsigned char *) term->word, (int) term->length);
}

static bool
equal_terms(const QueryTerm *a, const QueryTerm *b)
{
	if (a->kind != b->kind || a->max_edits != b->max_edits || a->nparts != b->nparts)
		return false;
	if (a->nparts > 0)
		return memcmp(a->parts, b->parts, a->nparts * sizeof(TermPart)) == 0;
	return word_compare(a->word, a->length, b->word, b->length) == 0;
}

#define TERM_OF(table, index) (&((SearchQuery *) (table)->private_data)->terms[index])

#define SH_PREFIX termtable
#define SH_ELEMENT_TYPE TermEntry
#define SH_KEY_TYPE int
#define SH_KEY term
#define SH_HASH_KEY(table, key) hash_term(TERM_OF(table, key))
#define SH_EQUAL(table, a, b) equal_terms(TERM_OF(table, a), TERM_OF(table, b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* A phrase or a choice under construction. */
typedef struct Compound
{
	TermKind kind;
	int nparts;
	int size;
	TermPart *parts;
} Compound;

static int make_sequence(Parser *parser, int first, int limit);

void
parser_count_expansion(Parser *parser)
{
	if (++parser->expansions > QUERY_MAX_EXPANSIONS)
		report_query_limit("words once its synonyms are spelled out", QUERY_MAX_EXPANSIONS);
}

static int
intern(Parser *parser, QueryTerm term)
{
	SearchQuery *query = parser->query;
	TermEntry *entry;
	bool found;

	if (parser->term_table == NULL)
	{
		parser->terms_size = 8;
		parser->term_table = termtable_create(CurrentMemoryContext, parser->terms_size, query);
		query->terms = palloc(parser->terms_size * sizeof(QueryTerm));
	}
	else if (query->nterms == parser->terms_size)
		query->terms = repalloc(query->terms, (parser->terms_size *= 2) * sizeof(QueryTerm));
	query->terms[query->nterms] = term;
	entry = termtable_insert(parser->term_table, query->nterms, &found);
	query->nterms += !found;
	return entry->term;
}

static void
add_part(Parser *parser, Compound *compound, int term, uint32 offset)
{
	const QueryTerm *nested = &parser->query->terms[term];

	if (nested->kind == compound->kind)
	{
		for (int i = 0; i < nested->nparts; i++)
			add_part(parser, compound, nested->parts[i].term, offset + nested->parts[i].offset);
		return;
	}
	if (compound->parts == NULL)
		compound->parts = palloc((compound->size = 4) * sizeof(TermPart));
	else if (compound->nparts == compound->size)
		compound->parts = repalloc(compound->parts, (compound->size *= 2) * sizeof(TermPart));
	compound->parts[compound->nparts++] = (TermPart){term, offset};
}

static int
compare_parts(const void *a, const void *b)
{
	return ((const TermPart *) a)->term - ((const TermPart *) b)->term;
}

static int
finish_compound(Parser *parser, Compound *compound)
{
	int term;

	if (compound->parts == NULL)
		elog(ERROR, "query term has no words");
	if (compound->kind == TERM_EITHER && compound->nparts > 1)
	{
		qsort(compound->parts, compound->nparts, sizeof(TermPart), compare_parts);
		compound->nparts =
			(int) qunique(compound->parts, compound->nparts, sizeof(TermPart), compare_parts);
	}
	if (compound->nparts > 1)
		return intern(parser, (QueryTerm){.kind = compound->kind,
										  .nparts = compound->nparts,
										  .parts = compound->parts});
	term = compound->parts[0].term;
	pfree(compound->parts);
	return term;
}

static void
add_choice(Parser *parser, Compound *either, TermKind kind, Spelling spelling, int max_edits)
{
	QueryTerm term = {
		.kind = kind, .word = spelling.word, .length = spelling.length, .max_edits = max_edits};

	if (kind == TERM_TYPO)
	{
		QueryTerm as_typed = {.kind = TERM_WORD, .word = term.word, .length = term.length};

		term.nparts = 1;
		term.parts = palloc(sizeof(TermPart));
		term.parts[0] = (TermPart){intern(parser, as_typed), 0};
	}
	add_part(parser, either, intern(parser, term), 0);
}

/* The hidden word that a split name with this spelling leaves. */
static void
add_hidden_choice(Parser *parser, Compound *either, Spelling spelling)
{
	add_choice(parser, either, TERM_WORD, (Spelling){spelling.word, spelling.length + 1}, 0);
}

/* A stem can be shorter than the prefix that was typed, so a prefix also stands for its stem. */
static void
add_word_choices(Parser *parser, Compound *either, const Word *word)
{
	const Spelling *prefix = &word->prefix;

	parser_count_expansion(parser);
	if (prefix->word != NULL)
	{
		add_choice(parser, either, TERM_PREFIX, *prefix, 0);
		if (word->exact.word == NULL ||
			(word->exact.length >= prefix->length &&
			 memcmp(word->exact.word, prefix->word, prefix->length) == 0))
			return;
	}
	add_choice(parser, either, word->max_edits > 0 ? TERM_TYPO : TERM_WORD, word->exact,
			   word->max_edits);
}

/*
 * A row may split a name otherwise than the query does, and so give it another number of
 * positions.  That does no harm at the end of a phrase, so only there is a name looked for whole.
 */
static bool
is_final_name(const Word *word, const Word *last)
{
	return word->name.word != NULL && last->end <= word->name_end;
}

static void
add_name_choices(Parser *parser, Compound *either, const Word *word)
{
	if (word->name_prefix.word != NULL)
		add_choice(parser, either, TERM_PREFIX, word->name_prefix, 0);
	add_choice(parser, either, TERM_WORD, word->name, 0);
	add_hidden_choice(parser, either, word->name);
}

/* Whether a synonym takes just the positions of the word, and so leaves the rest in place. */
static bool
fits_in_place(const Synonym *synonym, const Word *word)
{
	return synonym->limit == synonym->first + 1 && synonym->width == word->width;
}

/* Adds a choice: "term", which is "width" positions wide, then the words from "next" on. */
static void
add_continued_choice(Parser *parser, Compound *either, int term, uint32 width, int next, int limit)
{
	Compound phrase = {TERM_PHRASE};

	parser_count_expansion(parser);
	add_part(parser, &phrase, term, 0);
	if (next < limit)
	{
		const Word *before = &parser->words[next - 1];
		uint32 gap = before[1].position - before->position - before->width;

		add_part(parser, &phrase, make_sequence(parser, next, limit), width + gap);
	}
	add_part(parser, either, finish_compound(parser, &phrase), 0);
}

/*
 * The term for the word at "index".  If something of another width may stand in for it, the
 * phrase forks there: the term then covers all the words up to "limit", and *is_rest is set.
 */
static int
make_step(Parser *parser, int index, int limit, bool *is_rest)
{
	const Word *word = &parser->words[index];
	Compound here = {TERM_EITHER};
	Compound rest = {TERM_EITHER};
	ListCell *cell;

	add_word_choices(parser, &here, word);
	if (index == limit - 1 && analyzer_splits_names(parser->query->analyzer) &&
		parser->source->match != MATCH_EXACT && word->kind == WORD_SPACED &&
		word->prefix.word == NULL)
		add_hidden_choice(parser, &here, word->exact);
	if (is_final_name(word, &parser->words[limit - 1]))
		add_name_choices(parser, &rest, word);
	foreach (cell, word->synonyms)
	{
		const Synonym *synonym = lfirst(cell);

		if (fits_in_place(synonym, word))
			add_part(parser, &here, synonym->term, 0);
		else if (synonym->first == index && synonym->limit <= limit)
			add_continued_choice(parser, &rest, synonym->term, synonym->width, synonym->limit,
								 limit);
	}

	*is_rest = rest.nparts > 0;
	if (!*is_rest)
		return finish_compound(parser, &here);
	add_continued_choice(parser, &rest, finish_compound(parser, &here), word->width, index + 1,
						 limit);
	return finish_compound(parser, &rest);
}

static int
make_sequence(Parser *parser, int first, int limit)
{
	Compound phrase = {TERM_PHRASE};
	bool is_rest = false;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	for (int i = first; i < limit && !is_rest; i++)
		add_part(parser, &phrase, make_step(parser, i, limit, &is_rest),
				 parser->words[i].position - parser->words[first].position);
	return finish_compound(parser, &phrase);
}

/* A synonym of several words that are typed apart stands in for each of them. */
int
parser_make_term(Parser *parser, int first, int limit)
{
	Compound either = {TERM_EITHER};
	ListCell *cell;

	add_part(parser, &either, make_sequence(parser, first, limit), 0);
	foreach (cell, parser->words[first].synonyms)
	{
		const Synonym *synonym = lfirst(cell);

		if (synonym->limit >= limit)
			add_part(parser, &either, synonym->term, 0);
	}
	return finish_compound(parser, &either);
}

static void
mark_leaves(const Parser *parser, const QueryNode *node, bool is_scored, int *numbers)
{
	if (node->op == QUERY_TERM)
	{
		QueryTerm *term = &parser->query->terms[node->term];

		numbers[node->term] = 1;
		term->scored += is_scored && (term->scored == 0 || parser->is_passage);
	}
	for (int i = 0; i < node->nchildren; i++)
		mark_leaves(parser, node->children[i], is_scored && node->op != QUERY_NOT, numbers);
}

static void
renumber_leaves(QueryNode *node, const int *numbers)
{
	if (node->op == QUERY_TERM)
		node->term = numbers[node->term];
	for (int i = 0; i < node->nchildren; i++)
		renumber_leaves(node->children[i], numbers);
}

/* Marks the terms that are scored, and drops those that were only merged into others. */
void
parser_finish_terms(Parser *parser)
{
	SearchQuery *query = parser->query;
	int *numbers = palloc0(query->nterms * sizeof(int)); /* 1 if in use; later, the new index */
	int kept = 0;

	mark_leaves(parser, query->root, true, numbers);
	for (int i = query->nterms - 1; i >= 0; i--)
		for (int j = 0; numbers[i] != 0 && j < query->terms[i].nparts; j++)
			numbers[query->terms[i].parts[j].term] = 1;
	for (int i = 0; i < query->nterms; i++)
	{
		QueryTerm *term = &query->terms[i];

		if (numbers[i] == 0)
			continue;
		for (int j = 0; j < term->nparts; j++)
			term->parts[j].term = numbers[term->parts[j].term];
		numbers[i] = kept;
		query->terms[kept++] = *term;
	}
	query->nterms = kept;
	renumber_leaves(query->root, numbers);
}
