/*
 * parse.c
 *		The grammar of queries.
 *
 *	group	:=	all*					joined as "match" says; an excluded one always excludes
 *	all		:=	either (AND either)*
 *	either	:=	unary (OR unary)*
 *	unary	:=	NOT* (text | quoted | "(" group ")")
 *
 * Nothing is a syntax error.  A part with no words is left out, as is an operator that lacks its
 * operand, and the end of the text closes every bracket.  Below, NULL is such a missing part.
 */
#include "postgres.h"

#include "query/parser.h"

/* No character gives more than two words for each of its bytes. */
#define SURELY_SHORT_BYTES (QUERY_MAX_WORDS / 2)

/* A query for any of more words than this was not typed, but pasted. */
#define TYPED_MAX_WORDS 16

static QueryNode *parse_group(Parser *parser);

void
report_query_limit(const char *what, int limit)
{
	ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("search query is too large"),
					errdetail("A query may have at most %d %s.", limit, what)));
}

static QueryNode *
make_node(QueryOperator op, int nchildren)
{
	QueryNode *node = palloc(sizeof(QueryNode) + nchildren * sizeof(QueryNode *));

	*node = (QueryNode){.op = op, .nchildren = nchildren, .children = (QueryNode **) (node + 1)};
	return node;
}

static QueryNode *
negate(QueryNode *node)
{
	QueryNode *negation = make_node(QUERY_NOT, 1);

	negation->children[0] = node;
	return negation;
}

/* Adds an operand of "op", or else its own operands if it has the same operator. */
static List *
add_operand(List *operands, QueryOperator op, QueryNode *node)
{
	if (node == NULL)
		return operands;
	if (node->op != op)
		return lappend(operands, node);
	for (int i = 0; i < node->nchildren; i++)
		operands = lappend(operands, node->children[i]);
	return operands;
}

static QueryNode *
combine(QueryOperator op, List *operands)
{
	QueryNode *node;

	if (operands == NIL)
		return NULL;
	if (list_length(operands) == 1)
		return linitial(operands);
	node = make_node(op, list_length(operands));
	for (int i = 0; i < node->nchildren; i++)
		node->children[i] = list_nth(operands, i);
	return node;
}

static QueryNode *
make_leaf(Parser *parser, int first, int limit)
{
	QueryNode *node = make_node(QUERY_TERM, 0);

	node->term = parser_make_term(parser, first, limit);
	return node;
}

static bool
stands_alone(const Word *word, QueryOperator op)
{
	return word->kind == WORD_DICTIONARY || (word->kind == WORD_PAIRED && op == QUERY_OR);
}

/* Text without spaces is a phrase, except where the script has no spaces to put between words. */
static QueryNode *
make_text(Parser *parser, const Item *item, QueryOperator op)
{
	List *leaves = NIL;
	int first = item->first;

	for (int limit = first + 1; limit <= item->limit; limit++)
	{
		if (limit == item->limit || stands_alone(&parser->words[limit - 1], op) ||
			stands_alone(&parser->words[limit], op))
		{
			leaves = lappend(leaves, make_leaf(parser, first, limit));
			first = limit;
		}
	}
	return combine(op, leaves);
}

static const Item *
peek(const Parser *parser)
{
	return list_nth(parser->items, parser->next_item);
}

static bool
accept_item(Parser *parser, ItemKind kind)
{
	if (peek(parser)->kind != kind)
		return false;
	parser->next_item++;
	return true;
}

static QueryOperator
space_operator(const Parser *parser)
{
	return parser->source->match == MATCH_ANY ? QUERY_OR : QUERY_AND;
}

static QueryNode *
parse_unary(Parser *parser)
{
	bool is_negated = false;
	QueryNode *node = NULL;
	const Item *item;

	while (accept_item(parser, ITEM_NOT))
		is_negated = !is_negated;
	item = peek(parser);
	if (accept_item(parser, ITEM_TEXT))
		node = make_text(parser, item, is_negated ? QUERY_AND : space_operator(parser));
	else if (accept_item(parser, ITEM_QUOTED) && item->first < item->limit)
		node = make_leaf(parser, item->first, item->limit);
	else if (item->kind == ITEM_OPEN)
	{
		parser->next_item++;
		node = parse_group(parser);
		accept_item(parser, ITEM_CLOSE);
	}
	return node != NULL && is_negated ? negate(node) : node;
}

static QueryNode *
parse_either(Parser *parser)
{
	List *operands = NIL;

	do
		operands = add_operand(operands, QUERY_OR, parse_unary(parser));
	while (accept_item(parser, ITEM_OR));
	return combine(QUERY_OR, operands);
}

static QueryNode *
parse_all(Parser *parser)
{
	List *operands = NIL;

	do
		operands = add_operand(operands, QUERY_AND, parse_either(parser));
	while (accept_item(parser, ITEM_AND));
	return combine(QUERY_AND, operands);
}

static QueryNode *
parse_group(Parser *parser)
{
	QueryOperator op = space_operator(parser);
	List *wanted = NIL;
	List *excluded = NIL;

	while (peek(parser)->kind != ITEM_END && peek(parser)->kind != ITEM_CLOSE)
	{
		QueryNode *node = parse_all(parser);

		if (node != NULL && node->op == QUERY_NOT)
			excluded = lappend(excluded, node);
		else
			wanted = add_operand(wanted, op, node);
	}
	wanted = add_operand(NIL, QUERY_AND, combine(op, wanted));
	return combine(QUERY_AND, list_concat(wanted, excluded));
}

static QueryNode *
parse_typed(Parser *parser)
{
	const TypedQuery *source = parser->source;

	parser->tokenizer =
		tokenizer_create(parser->query->analyzer, TOKENIZE_HIDDEN | TOKENIZE_OFFSETS);
	parser_read_items(parser, source->operators && source->match != MATCH_PHRASE);
	parser->is_passage = source->match == MATCH_ANY && parser->nwords > TYPED_MAX_WORDS;
	if (source->synonyms != NULL)
		parser_find_synonyms(parser);
	tokenizer_free(parser->tokenizer);
	return parse_group(parser);
}

static QueryNode *
parse_exact(Parser *parser)
{
	List *leaves = NIL;

	if (!parser_read_exact_words(parser))
		return negate(make_node(QUERY_OR, 0));
	for (int i = 0; i < parser->nwords; i++)
		leaves = lappend(leaves, make_leaf(parser, i, i + 1));
	return combine(QUERY_OR, leaves);
}

SearchQuery *
query_parse(const TypedQuery *source)
{
	SearchQuery *query = palloc0(sizeof(SearchQuery));
	Parser parser = {.source = source, .query = query};

	if (source->length > QUERY_MAX_BYTES)
		report_query_limit("bytes", QUERY_MAX_BYTES);
	query->analyzer = source->analyzer != NULL ? source->analyzer : analyzer_lookup("standard");
	query->root = source->match == MATCH_EXACT ? parse_exact(&parser) : parse_typed(&parser);
	if (query->root == NULL)
		query->root = make_node(QUERY_OR, 0);
	parser_finish_terms(&parser);
	return query;
}

void
query_check(const TypedQuery *source)
{
	bool in_doubt = source->length > SURELY_SHORT_BYTES || source->synonyms != NULL;
	int brackets = 0;

	for (uint32 i = 0; i < source->length && !in_doubt; i++)
		in_doubt = source->text[i] == '(' && ++brackets > QUERY_MAX_DEPTH;
	if (in_doubt)
		query_parse(source);
}
