/*
 * tokenize.c
 *		invidx_tokenize and invidx_words: the words of one text.
 *
 * Both are called for each row of a table, so they keep their tokenizer from one text to the next.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "utils/builtins.h"

#include "analysis/encoding.h"
#include "compat.h"
#include "functions/rows.h"
#include "invert/lexicon.h"
#include "planner/bind.h"
#include "planner/lookup.h"
#include "planner/tally.h"

SQL_FUNCTION(invidx_tokenize);
SQL_FUNCTION(invidx_words);
SQL_FUNCTION(invidx_tallied_words);

/* To guess how many distinct words a text has, within what a stream's memory starts with. */
#define BYTES_PER_WORD 8
#define MAX_EXPECTED_WORDS 1024

typedef struct CallSite
{
	Oid body_type;
	char *spec;
	const Analyzer *analyzer;
	Tokenizer *tokenizer;
	WordLookup *lookup; /* or NULL */
} CallSite;

typedef struct TokenStream
{
	RowStream base;
	const Analyzer *analyzer;
	Tokenizer *tokenizer;
	const char *string;
	const Token *tokens;
	int ntokens;
	uint32 run_ends; /* positions so far that only a hidden word took */
	bool is_utf8;
	uint32 offset; /* where the last token ended, in bytes */
	int32 chars;   /* and in characters */
} TokenStream;

typedef struct CountStream
{
	RowStream base;
	Lexicon lexicon;
	uint32 next;
} CountStream;

typedef struct TallyStream
{
	RowStream base;
	const SearchQuery *query;
	int next;
	uint64 counts[]; /* by term */
} TallyStream;

static CallSite *
prepare_call_site(FunctionCallInfo fcinfo, void **cache, int flags)
{
	const text *spec = PG_GETARG_TEXT_PP(1);
	CallSite *site = *cache;
	MemoryContext caller;

	if (site != NULL && strlen(site->spec) == VARSIZE_ANY_EXHDR(spec) &&
		memcmp(site->spec, VARDATA_ANY(spec), VARSIZE_ANY_EXHDR(spec)) == 0)
		return site;

	caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	if (site == NULL)
	{
		site = *cache = palloc0(sizeof(CallSite));
		site->body_type = argument_type(fcinfo, 0);
	}
	else
	{
		pfree(site->spec);
		tokenizer_free(site->tokenizer);
	}
	site->spec = text_to_cstring(spec);
	site->analyzer = analyzer_lookup(site->spec);
	site->tokenizer = tokenizer_create(site->analyzer, flags);
	MemoryContextSwitchTo(caller);
	return site;
}

static inline int32
count_chars(const char *start, uint32 length, bool is_utf8)
{
	int32 count = 0;

	if (!is_utf8)
		return pg_mbstrlen_with_len(start, (int) length);
	for (uint32 i = 0; i < length; i++)
		count += (start[i] & 0xC0) != 0x80;
	return count;
}

/* Cheap for an offset near the last. */
static int32
chars_before(TokenStream *stream, uint32 offset)
{
	if (offset >= stream->offset)
		stream->chars +=
			count_chars(stream->string + stream->offset, offset - stream->offset, stream->is_utf8);
	else
		stream->chars -=
			count_chars(stream->string + offset, stream->offset - offset, stream->is_utf8);
	stream->offset = offset;
	return stream->chars;
}

static const Token *
next_visible_token(TokenStream *stream)
{
	while (stream->ntokens > 0 ||
		   (stream->ntokens = tokenizer_next(stream->tokenizer, &stream->tokens)) > 0)
	{
		const Token *token = stream->tokens++;

		stream->ntokens--;
		if (!word_is_hidden(token->word, token->length))
			return token;
		if (token->start < stream->offset &&
			analyzer_word_kind(stream->analyzer, token->word, token->length) == WORD_PAIRED)
			stream->run_ends++;
	}
	return NULL;
}

static bool
next_token(RowStream *base, Datum *values)
{
	TokenStream *stream = (TokenStream *) base;
	const Token *token = next_visible_token(stream);

	if (token == NULL)
		return false;
	values[0] = PointerGetDatum(word_to_text(token->word, token->length));
	values[1] = UInt32GetDatum(token->position - stream->run_ends + 1);
	values[2] = Int32GetDatum(chars_before(stream, token->start) + 1);
	values[3] = Int32GetDatum(chars_before(stream, token->end));
	return true;
}

static RowStream *
open_tokens(FunctionCallInfo fcinfo, void **cache)
{
	const CallSite *site = prepare_call_site(fcinfo, cache, TOKENIZE_HIDDEN | TOKENIZE_OFFSETS);
	const text *body = PG_GETARG_TEXT_PP(0);
	TokenStream *stream = palloc(sizeof(TokenStream));

	*stream = (TokenStream){.base.next = next_token,
							.analyzer = site->analyzer,
							.tokenizer = site->tokenizer,
							.string = VARDATA_ANY(body),
							.is_utf8 = GetDatabaseEncoding() == PG_UTF8};
	tokenizer_start(site->tokenizer, stream->string, VARSIZE_ANY_EXHDR(body));
	return &stream->base;
}

Datum
invidx_tokenize(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_tokens);
}

static bool
next_count(RowStream *base, Datum *values)
{
	CountStream *stream = (CountStream *) base;
	const LexiconWord *word;

	if (stream->next == stream->lexicon.nwords)
		return false;
	word = &stream->lexicon.words[stream->next++];
	values[0] = PointerGetDatum(word_to_text(lexicon_bytes(&stream->lexicon, word), word->length));
	values[1] = Int64GetDatum(word->count);
	return true;
}

static void
count_tokens(Lexicon *lexicon, const Token *tokens, int ntokens)
{
	uint32 numbers[LEXICON_MAX_QUEUED];

	for (int done = 0; done < ntokens; done += LEXICON_BATCH)
	{
		lexicon_queue(lexicon, 0, tokens + done, Min(ntokens - done, LEXICON_BATCH));
		lexicon_resolve(lexicon, numbers);
	}
}

static RowStream *
open_counts(FunctionCallInfo fcinfo, void **cache)
{
	CallSite *site = prepare_call_site(fcinfo, cache, 0);
	CountStream *stream = palloc(sizeof(CountStream));
	size_t expected = 0;
	const Token *tokens;

	if (PG_NARGS() > 2)
		site->lookup = word_lookup_from_call(fcinfo, site->lookup);
	else
		expected = toast_raw_datum_size(PG_GETARG_DATUM(0)) / BYTES_PER_WORD;
	stream->base = (RowStream){.next = next_count};
	stream->next = 0;
	lexicon_init(&stream->lexicon, Min(expected, MAX_EXPECTED_WORDS));
	tokenizer_start_value(site->tokenizer, PG_GETARG_DATUM(0), site->body_type);
	for (int ntokens; (ntokens = tokenizer_next(site->tokenizer, &tokens)) > 0;)
	{
		const Token *end = tokens + ntokens;

		if (site->lookup == NULL)
			count_tokens(&stream->lexicon, tokens, ntokens);
		else
		{
			for (; (tokens = word_lookup_find(site->lookup, tokens, end)) < end; tokens++)
				count_tokens(&stream->lexicon, tokens, 1);
		}
	}
	return &stream->base;
}

Datum
invidx_words(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_counts);
}

static bool
next_tallied(RowStream *base, Datum *values)
{
	TallyStream *stream = (TallyStream *) base;

	while (stream->next < stream->query->nterms)
	{
		const QueryTerm *term = &stream->query->terms[stream->next];
		uint64 count = stream->counts[stream->next++];

		if (count > 0 && term->kind == TERM_WORD && !word_is_hidden(term->word, term->length))
		{
			values[0] = PointerGetDatum(word_to_text(term->word, term->length));
			values[1] = Int64GetDatum((int64) count);
			return true;
		}
	}
	return false;
}

static RowStream *
open_tallied(FunctionCallInfo fcinfo, void **cache)
{
	QueryArgument *argument;
	TallyStream *stream;

	if (*cache == NULL)
		*cache = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(QueryArgument));
	query_argument(fcinfo, argument = *cache);
	stream = palloc(sizeof(TallyStream) + argument->query->nterms * sizeof(uint64));
	*stream = (TallyStream){.base.next = next_tallied, .query = argument->query};
	tally_read(PG_GETARG_DATUM(0), stream->counts, argument->query->nterms);
	return &stream->base;
}

Datum
invidx_tallied_words(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, open_tallied);
}
