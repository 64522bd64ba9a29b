/*
 * markup.h
 *		HTML and BBCode, read as the characters that they show.
 */
#ifndef INVIDX_MARKUP_H
#define INVIDX_MARKUP_H

#include "analysis/analyzer.h"
#include "analysis/chars.h"

#define MARKUP_MAX_CLOSERS 48

/* Start with zeroes, but for the text. */
typedef struct Markup
{
	const char *text;
	uint32 length;

	/* Where each kind of closer was last found, so that no text is searched for it twice. */
	uint32 closers[MARKUP_MAX_CLOSERS];
} Markup;

/*
 * Reads the "<", "&" or "[" at *offset, and moves past it and any markup that it starts.  Returns
 * the character that this stands for: a space for most tags, and an invisible character for one
 * that only styles its text.  Calls must go forward through the text, but may be repeated.
 */
extern UChar32 markup_read(Markup *markup, uint32 *offset);

/* The end of the tag that the analyzer skips at this offset, or else the offset itself. */
extern uint32 analyzer_skip_tag(const Analyzer *analyzer, Markup *markup, uint32 offset);

/* Likewise for a BBCode tag in an excerpt, whose closer may lie beyond it. */
extern uint32 analyzer_skip_opener(const Analyzer *analyzer, const Markup *markup, uint32 offset);

/* entities.c: likewise for an "&". */
extern UChar32 entity_read(const char *text, uint32 *offset, uint32 length);

#endif
