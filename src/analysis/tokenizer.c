/*
 * tokenizer.c
 *		Drives the stages of the tokenizer over a text, or over each string of a value.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "analysis/encoding.h"
#include "analysis/tokenizer.h"
#include "compat.h"

/* The strings of an array, or else of a JSON value. */
typedef struct Elements
{
	ArrayIterator array;
	JsonbIterator *json;
} Elements;

Tokenizer *
tokenizer_create(const Analyzer *analyzer, int flags)
{
	Tokenizer *tokenizer = palloc(sizeof(Tokenizer));

	memset(tokenizer, 0, offsetof(Tokenizer, markup));
	tokenizer->analyzer = analyzer;
	tokenizer->flags = flags;
	tokenizer->is_utf8 = server_is_utf8();
	tokenizer->context = CurrentMemoryContext;
	return tokenizer;
}

void
tokenizer_free(Tokenizer *tokenizer)
{
	if (tokenizer->value_context != NULL)
		MemoryContextDelete(tokenizer->value_context);
	if (tokenizer->stretch.chars != NULL)
		pfree(tokenizer->stretch.chars);
	if (tokenizer->stems != NULL)
		pfree(tokenizer->stems);
	pfree(tokenizer);
}

static void
set_text(Tokenizer *tokenizer, const char *string, size_t length)
{
	tokenizer->text = string;
	tokenizer->length = length;
	tokenizer->offset = 0;
	tokenizer->stretch = (Stretch){.chars = tokenizer->stretch.chars};
	if (tokenizer->analyzer->options & (OPTION_HTML | OPTION_BBCODE))
		tokenizer->markup = (Markup){string, length};
}

void
tokenizer_start(Tokenizer *tokenizer, const char *text, size_t length)
{
	set_text(tokenizer, text, length);
	tokenizer->position = 0;
	tokenizer->elements = NULL;
}

static bool
next_array_element(Tokenizer *tokenizer, ArrayIterator array)
{
	Datum element;
	bool is_null;

	while (array_iterate(array, &element, &is_null))
	{
		CHECK_FOR_INTERRUPTS();
		if (!is_null)
		{
			const text *string = (const text *) DatumGetPointer(element);

			set_text(tokenizer, VARDATA_ANY(string), VARSIZE_ANY_EXHDR(string));
			return true;
		}
	}
	return false;
}

static bool
next_json_string(Tokenizer *tokenizer, JsonbIterator **json)
{
	JsonbIteratorToken token;
	JsonbValue value;

	while ((token = JsonbIteratorNext(json, &value, false)) != WJB_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		if ((token == WJB_VALUE || token == WJB_ELEM) && value.type == jbvString)
		{
			set_text(tokenizer, value.val.string.val, value.val.string.len);
			return true;
		}
	}
	return false;
}

static bool
next_element(Tokenizer *tokenizer)
{
	Elements *elements = tokenizer->elements;
	MemoryContext caller = MemoryContextSwitchTo(tokenizer->value_context);
	bool found = elements->array != NULL ? next_array_element(tokenizer, elements->array)
										 : next_json_string(tokenizer, &elements->json);

	MemoryContextSwitchTo(caller);
	if (!found)
		tokenizer->elements = NULL;
	return found;
}

static void
start_elements(Tokenizer *tokenizer, Datum value, Oid type)
{
	tokenizer_start(tokenizer, "", 0);
	tokenizer->elements = palloc0(sizeof(Elements));
	if (type == JSONBOID)
		tokenizer->elements->json = JsonbIteratorInit(&DatumGetJsonbP(value)->root);
	else
		tokenizer->elements->array = array_create_iterator(DatumGetArrayTypeP(value), 0, NULL);
	next_element(tokenizer);
}

void
tokenizer_start_value(Tokenizer *tokenizer, Datum value, Oid type)
{
	text *string = (text *) DatumGetPointer(value);
	bool is_text = type == TEXTOID || type == VARCHAROID;
	MemoryContext caller;

	if (is_text && !VARATT_IS_EXTERNAL(string) && !VARATT_IS_COMPRESSED(string))
	{
		tokenizer_start(tokenizer, VARDATA_ANY(string), VARSIZE_ANY_EXHDR(string));
		return;
	}
	if (!is_text && type != JSONBOID && type != TEXTARRAYOID)
	{
		type = getBaseType(type);
		is_text = type != JSONBOID && !type_is_array(type);
	}

	if (tokenizer->value_context == NULL)
		tokenizer->value_context =
			AllocSetContextCreate(tokenizer->context, "invidx value", ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(tokenizer->value_context);
	caller = MemoryContextSwitchTo(tokenizer->value_context);
	if (is_text)
	{
		string = DatumGetTextPP(value);
		tokenizer_start(tokenizer, VARDATA_ANY(string), VARSIZE_ANY_EXHDR(string));
	}
	else
		start_elements(tokenizer, value, type);
	MemoryContextSwitchTo(caller);
}

static void
add_element_break(Tokenizer *tokenizer)
{
	Batch *batch = &tokenizer->batch;
	char *word = batch->words + batch->used;

	if (tokenizer->flags & TOKENIZE_HIDDEN)
	{
		batch->words[batch->used++] = ELEMENT_BREAK_WORD[0];
		batch->tokens[batch->count++] = (Token){word, 1, tokenizer->position};
	}
	tokenizer->position++;
}

/* Returns false at the end of the value. */
static bool
take_step(Tokenizer *tokenizer)
{
	Stretch *stretch = &tokenizer->stretch;

	if (stretch->is_open || stretch->next < stretch->count)
	{
		if (stretch->is_open && stretch->count - stretch->next <= STRETCH_LOOKAHEAD)
			stretch_read(tokenizer);
		stretch_cut_words(tokenizer);
	}
	else if (tokenizer->offset < tokenizer->length)
		stretch->is_open = !ascii_cut_words(tokenizer);
	else if (tokenizer->elements != NULL && next_element(tokenizer))
		add_element_break(tokenizer);
	else
		return false;
	return true;
}

int
tokenizer_next(Tokenizer *tokenizer, const Token **tokens)
{
	Batch *batch = &tokenizer->batch;
	bool has_more;

	*tokens = batch->tokens;
	do
	{
		batch->count = 0;
		batch->used = 0;
		do
		{
			CHECK_FOR_INTERRUPTS();
			has_more = take_step(tokenizer);
		} while (has_more && batch_has_room(batch));
		if (tokenizer->analyzer->language != NULL && !(tokenizer->flags & TOKENIZE_UNSTEMMED))
			stem_batch(tokenizer);
	} while (has_more && batch->count == 0);
	return batch->count;
}
