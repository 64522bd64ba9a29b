/*
 * tokenize.c
 *		invidx_tokenize and invidx_words: the words of one text.
 *
 * Both are called for each row of a table, so they give a value per call, and keep their
 * tokenizer and their memory from one text to the next.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "analysis/analyzer.h"
#include "analysis/encoding.h"
#include "compat.h"

SQL_FUNCTION(invidx_tokenize);
SQL_FUNCTION(invidx_words);

typedef struct WordCount
{
	const char *word;
	uint32 length;
	uint32 count;
} WordCount;

typedef struct WordEntry
{
	WordCount *key;
	uint32 hash;
	char status;
} WordEntry;

#define SH_PREFIX wordtable
#define SH_ELEMENT_TYPE WordEntry
#define SH_KEY_TYPE WordCount *
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key)->word, (int) (key)->length)
#define SH_EQUAL(table, a, b) (word_compare((a)->word, (a)->length, (b)->word, (b)->length) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* Turns offsets in bytes into offsets in characters; cheap for one near the last. */
typedef struct CharCounter
{
	uint32 bytes;
	int32 chars;
} CharCounter;

typedef struct CallSite
{
	TupleDesc columns;
	char *spec;
	const Analyzer *analyzer;
	Tokenizer *tokenizer;
	MemoryContext text_context; /* what belongs to the current text */
	bool is_active;             /* in the middle of a text */

	/* invidx_tokenize */
	const char *string;
	const Token *tokens;
	int ntokens;
	uint32 run_ends; /* positions so far that only a hidden word took */
	CharCounter start;
	CharCounter end;

	/* invidx_words */
	List *counts;
	int next;
} CallSite;

static void
abandon_text(Datum arg)
{
	((CallSite *) DatumGetPointer(arg))->is_active = false;
}

static CallSite *
create_call_site(FunctionCallInfo fcinfo)
{
	CallSite *site = palloc0(sizeof(CallSite));

	if (fcinfo->resultinfo == NULL || !IsA(fcinfo->resultinfo, ReturnSetInfo))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("set-valued function called in context that cannot accept a set")));
	get_call_result_type(fcinfo, NULL, &site->columns);
	BlessTupleDesc(site->columns);
	site->text_context = AllocSetContextCreate(CurrentMemoryContext, "invidx text", 64 * 1024,
											   64 * 1024, ALLOCSET_DEFAULT_MAXSIZE);
	return site;
}

static void
choose_analyzer(CallSite *site, const text *spec, int flags)
{
	if (site->spec != NULL)
	{
		if (strlen(site->spec) == VARSIZE_ANY_EXHDR(spec) &&
			memcmp(site->spec, VARDATA_ANY(spec), VARSIZE_ANY_EXHDR(spec)) == 0)
			return;
		pfree(site->spec);
		tokenizer_free(site->tokenizer);
	}
	site->spec = text_to_cstring(spec);
	site->analyzer = analyzer_lookup(site->spec);
	site->tokenizer = tokenizer_create(site->analyzer, flags);
}

static CallSite *
begin_text(FunctionCallInfo fcinfo, int flags)
{
	const text *spec = PG_GETARG_TEXT_PP(1);
	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	CallSite *site = fcinfo->flinfo->fn_extra;
	const text *body;

	if (site == NULL)
		site = fcinfo->flinfo->fn_extra = create_call_site(fcinfo);
	choose_analyzer(site, spec, flags);

	MemoryContextReset(site->text_context);
	MemoryContextSwitchTo(site->text_context);
	body = PG_GETARG_TEXT_PP(0);
	MemoryContextSwitchTo(caller);
	site->string = VARDATA_ANY(body);
	tokenizer_start(site->tokenizer, site->string, VARSIZE_ANY_EXHDR(body));

	RegisterExprContextCallback(((ReturnSetInfo *) fcinfo->resultinfo)->econtext, abandon_text,
								PointerGetDatum(site));
	site->is_active = true;
	return site;
}

static Datum
end_text(FunctionCallInfo fcinfo, CallSite *site)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	UnregisterExprContextCallback(result->econtext, abandon_text, PointerGetDatum(site));
	site->is_active = false;
	result->isDone = ExprEndResult;
	PG_RETURN_NULL();
}

static Datum
return_row(FunctionCallInfo fcinfo, CallSite *site, Datum *values)
{
	bool nulls[4] = {false};

	((ReturnSetInfo *) fcinfo->resultinfo)->isDone = ExprMultipleResult;
	return PointerGetDatum(heap_form_tuple(site->columns, values, nulls)->t_data);
}

static int32
chars_before(CharCounter *counter, const char *string, uint32 offset)
{
	if (offset >= counter->bytes)
		counter->chars +=
			pg_mbstrlen_with_len(string + counter->bytes, (int) (offset - counter->bytes));
	else
		counter->chars -= pg_mbstrlen_with_len(string + offset, (int) (counter->bytes - offset));
	counter->bytes = offset;
	return counter->chars;
}

static const Token *
next_visible_token(CallSite *site)
{
	while (site->ntokens > 0 ||
		   (site->ntokens = tokenizer_next(site->tokenizer, &site->tokens)) > 0)
	{
		const Token *token = site->tokens++;

		site->ntokens--;
		if (!word_is_hidden(token->word, token->length))
			return token;
		if (token->start < site->end.bytes &&
			analyzer_word_kind(site->analyzer, token->word, token->length) == WORD_PAIRED)
			site->run_ends++;
	}
	return NULL;
}

Datum
invidx_tokenize(PG_FUNCTION_ARGS)
{
	CallSite *site = fcinfo->flinfo->fn_extra;
	const Token *token;
	Datum values[4];

	if (site == NULL || !site->is_active)
	{
		site = begin_text(fcinfo, TOKENIZE_HIDDEN | TOKENIZE_OFFSETS);
		site->ntokens = 0;
		site->run_ends = 0;
		site->start = site->end = (CharCounter){0};
	}
	token = next_visible_token(site);
	if (token == NULL)
		return end_text(fcinfo, site);
	values[0] = PointerGetDatum(word_to_text(token->word, token->length));
	values[1] = UInt32GetDatum(token->position - site->run_ends + 1);
	values[2] = Int32GetDatum(chars_before(&site->start, site->string, token->start) + 1);
	values[3] = Int32GetDatum(chars_before(&site->end, site->string, token->end));
	return return_row(fcinfo, site, values);
}

/* A list of WordCount, in the order in which the words first occur. */
static List *
count_words(Tokenizer *tokenizer)
{
	wordtable_hash *table = NULL;
	List *counts = NIL;
	const Token *tokens;
	int ntokens;

	while ((ntokens = tokenizer_next(tokenizer, &tokens)) > 0)
	{
		if (table == NULL)
			table = wordtable_create(CurrentMemoryContext, 2 * ntokens, NULL);
		for (const Token *token = tokens; token < tokens + ntokens; token++)
		{
			WordCount probe = {token->word, token->length, 0};
			bool found;
			WordEntry *entry = wordtable_insert(table, &probe, &found);

			if (!found)
			{
				entry->key = palloc(sizeof(WordCount) + probe.length);
				probe.word = memcpy(entry->key + 1, probe.word, probe.length);
				*entry->key = probe;
				counts = lappend(counts, entry->key);
			}
			entry->key->count++;
		}
	}
	return counts;
}

Datum
invidx_words(PG_FUNCTION_ARGS)
{
	CallSite *site = fcinfo->flinfo->fn_extra;
	const WordCount *count;
	Datum values[2];

	if (site == NULL || !site->is_active)
	{
		MemoryContext caller;

		site = begin_text(fcinfo, 0);
		caller = MemoryContextSwitchTo(site->text_context);
		site->counts = count_words(site->tokenizer);
		site->next = 0;
		MemoryContextSwitchTo(caller);
	}
	if (site->next == list_length(site->counts))
		return end_text(fcinfo, site);
	count = list_nth(site->counts, site->next++);
	values[0] = PointerGetDatum(word_to_text(count->word, count->length));
	values[1] = Int64GetDatum(count->count);
	return return_row(fcinfo, site, values);
}
