/*
 * highlight_passage.c
 *		Chooses the passage that a snippet shows.
 *
 * A window slides over the occurrences to find the best run of them that fits.  The room that is
 * left goes to the text on both sides, which is cut between words.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "analysis/encoding.h"
#include "query/highlight.h"

/* A place in the text, cheap to move to one nearby. */
typedef struct Place
{
	const MatchedText *text;
	uint32 offset;
	uint32 chars; /* before it */
} Place;

static uint32
count_chars(const char *string, uint32 length)
{
	return server_is_utf8() ? utf8_count_chars(string, length)
							: pg_mbstrlen_with_len(string, (int) length);
}

static uint32
chars_before(Place *place, uint32 offset)
{
	if (offset >= place->offset)
		place->chars += count_chars(place->text->string + place->offset, offset - place->offset);
	else
		place->chars -= count_chars(place->text->string + offset, place->offset - offset);
	place->offset = offset;
	return place->chars;
}

/* Moves on until that many characters are before it, or the text ends.  Returns the offset. */
static uint32
advance_to(Place *place, uint64 chars)
{
	const MatchedText *text = place->text;
	bool is_utf8 = server_is_utf8();

	for (; place->chars < chars && place->offset < text->length; place->chars++)
	{
		CHECK_FOR_INTERRUPTS();
		place->offset += is_utf8 ? 1 : pg_mblen(text->string + place->offset);
		while (is_utf8 && place->offset < text->length && U8_IS_TRAIL(text->string[place->offset]))
			place->offset++;
	}
	return place->offset;
}

/* The run with the most distinct terms, and then the most occurrences.  One of them always fits. */
static Passage
best_run(const MatchedText *matched, uint32 max_chars)
{
	const Occurrence *all = matched->occurrences;
	uint32 *counts = palloc0(matched->query->nterms * sizeof(uint32));
	Place start = {matched};
	Place end = {matched};
	size_t first = 0;
	size_t best_first = 0;
	size_t best_size = 0;
	int distinct = 0;
	int best_distinct = 0;
	Passage run;

	for (size_t last = 0; last < matched->count; last++)
	{
		CHECK_FOR_INTERRUPTS();
		distinct += counts[all[last].term]++ == 0;
		chars_before(&end, all[last].bytes.end);
		while (first < last && end.chars - chars_before(&start, all[first].bytes.start) > max_chars)
			distinct -= --counts[all[first++].term] == 0;
		if (distinct > best_distinct || (distinct == best_distinct && last - first >= best_size))
		{
			best_distinct = distinct;
			best_first = first;
			best_size = last - first + 1;
		}
	}
	run = all[best_first].bytes;
	for (size_t i = best_first; i < best_first + best_size; i++)
		run.end = Max(run.end, all[i].bytes.end);
	return run;
}

/* The widest passage around the run; what one side cannot use goes to the other. */
static Passage
widen(const MatchedText *matched, Passage run, uint32 max_chars)
{
	Place place = {matched};
	int64 start = chars_before(&place, run.start);
	int64 spare = max_chars - (chars_before(&place, run.end) - start);
	Passage passage;

	if (spare > 0)
	{
		advance_to(&place, Max(start - spare / 2, 0) + max_chars);
		start = Max((int64) place.chars - max_chars, 0);
	}
	place = (Place){matched};
	passage.start = advance_to(&place, start);
	passage.end = advance_to(&place, start + max_chars);
	return passage;
}

/* Draws the ends in to the nearest words, but no further than the run. */
static Passage
cut_between_words(const MatchedText *matched, Passage widest, Passage run)
{
	Tokenizer *tokenizer = tokenizer_create(
		matched->query->analyzer, TOKENIZE_HIDDEN | TOKENIZE_OFFSETS | TOKENIZE_UNSTEMMED);
	Passage cut = {widest.start == 0 ? 0 : run.start, Min(run.end, widest.end)};
	const Token *tokens;
	int ntokens;

	tokenizer_start(tokenizer, matched->string, matched->length);
	while ((ntokens = tokenizer_next(tokenizer, &tokens)) > 0 && tokens->start < widest.end)
	{
		for (const Token *token = tokens; token < tokens + ntokens; token++)
		{
			if (token->start >= widest.start)
				cut.start = Min(cut.start, token->start);
			if (token->end <= widest.end)
				cut.end = Max(cut.end, token->end);
		}
	}
	tokenizer_free(tokenizer);
	if (widest.end == matched->length || cut.end <= cut.start)
		cut.end = widest.end;
	return cut;
}

Passage
best_passage(const MatchedText *matched, uint32 max_chars)
{
	Passage run = {0, 0};

	if (matched->length <= max_chars)
		return (Passage){0, matched->length};
	if (matched->count > 0)
		run = best_run(matched, max_chars);
	return cut_between_words(matched, widen(matched, run, max_chars), run);
}
