/*
 * parser.h
 *		What the stages of the query parser share.
 *
 * parse_items.c splits the text into operators and pieces of text, which parse_words.c analyzes.
 * parse_synonyms.c notes what else may stand for some of the words.  parse.c then builds the tree,
 * and parse_terms.c makes a term of the words in each leaf.
 */
#ifndef INVIDX_PARSER_H
#define INVIDX_PARSER_H

#include "nodes/pg_list.h"

#include "query/parse.h"

typedef struct Spelling
{
	const char *word; /* NULL for none */
	uint32 length;
} Spelling;

/* A word of the query, or of a synonym. */
typedef struct Word
{
	Spelling exact;  /* none for a prefix that is also a stop word */
	Spelling prefix; /* if it stands for all the words that start so */
	int max_edits;
	WordKind kind;
	uint32 position;
	uint32 width; /* in positions: 2 if it ends a run of pairs, whose hidden word follows */
	uint32 start; /* in its piece of text */
	uint32 end;
	bool starts_clause; /* no synonym spans it and the word before */

	/* For the first part of a name that "camel" has split. */
	Spelling name;
	Spelling name_prefix;
	uint32 name_end;

	List *synonyms; /* each Synonym that covers it */
} Word;

/* A term that may stand in for the words from "first" up to "limit". */
typedef struct Synonym
{
	int first;
	int limit;
	int term;
	uint32 width;
} Synonym;

typedef enum ItemKind
{
	ITEM_TEXT, /* written without spaces */
	ITEM_QUOTED,
	ITEM_OPEN,
	ITEM_CLOSE,
	ITEM_AND,
	ITEM_OR,
	ITEM_NOT,
	ITEM_END
} ItemKind;

typedef struct Item
{
	ItemKind kind;
	int first; /* its words, if any */
	int limit;
} Item;

typedef struct Parser
{
	const TypedQuery *source;
	SearchQuery *query;
	Tokenizer *tokenizer;

	Word *words;
	int nwords;
	int words_size;
	bool is_passage; /* a pasted text, whose repeats tell what it is about */

	List *items;
	int next_item;

	struct termtable_hash *term_table;
	int terms_size;
	int expansions; /* steps spent on synonyms and terms */
} Parser;

/* parse.c */
extern void report_query_limit(const char *what, int limit);

/* parse_exact.c */
extern bool parser_read_exact_words(Parser *parser);

/* parse_items.c */
extern void parser_read_items(Parser *parser, bool operators);

/* parse_words.c */
extern Word *parser_add_word(Parser *parser, const Token *token, WordKind kind);
extern void parser_read_words(Parser *parser, const char *string, uint32 length);
extern void parser_loosen_last_word(Parser *parser, int first, const char *string, uint32 length,
									char sign);

/* parse_synonyms.c */
extern void parser_find_synonyms(Parser *parser);

/* parse_terms.c */
extern void parser_count_expansion(Parser *parser);
extern int parser_make_term(Parser *parser, int first, int limit);
extern void parser_finish_terms(Parser *parser);

#endif
