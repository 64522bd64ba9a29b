/*
 * chars.h
 *		What each character folds to, and the part that it plays in words.
 *
 * All answers come from ICU, and are kept per code point for the life of the backend.
 */
#ifndef INVIDX_CHARS_H
#define INVIDX_CHARS_H

#include <unicode/uchar.h>

/* An analyzer's options.  The first CHAR_OPTION_BITS of them decide how characters are read. */
#define OPTION_WHITESPACE 0x001
#define OPTION_KEEP_CASE 0x002
#define OPTION_KEEP_ACCENTS 0x004
#define OPTION_SIMPLIFIED 0x008
#define OPTION_CHINESE 0x010
#define CHAR_OPTION_BITS 5
#define OPTION_STOPWORDS 0x020
#define OPTION_HTML 0x040
#define OPTION_BBCODE 0x080
#define OPTION_CAMEL 0x100

typedef enum CharClass
{
	/* These stand for themselves. */
	CHAR_SEPARATOR = 1,
	CHAR_LETTER, /* digits too */
	CHAR_PAIRED,
	CHAR_DICTIONARY,
	CHAR_EMOJI,

	/* These depend on what goes before them. */
	CHAR_MARK,
	CHAR_EMOJI_GLUE, /* invisible, but part of an emoji sequence */

	CHAR_IGNORED,
	CHAR_EXPANSION /* folds to several characters; see char_expansion() */
} CharClass;

/* The folded code point in the low 21 bits, these flags, and the class on top.  Never 0. */
typedef uint32 CharInfo;

#define CHAR_CODE_MASK 0x1FFFFF
#define CHAR_UPPER 0x200000       /* before folding */
#define CHAR_LOWER 0x400000       /* before folding */
#define CHAR_SHEDS_MARKS 0x800000 /* marks that follow are accents to fold away */
#define CHAR_COMBINES 0x1000000   /* normalization may join it to the character before */
#define CHAR_CLASS_SHIFT 28

#define CHAR_INFO(class, code) (((CharInfo) (class) << CHAR_CLASS_SHIFT) | (CharInfo) (code))
#define CHAR_CLASS(info) ((CharClass) ((info) >> CHAR_CLASS_SHIFT))
#define CHAR_CODE(info) ((UChar32) ((info) & CHAR_CODE_MASK))

/* A character and those that combine with it are folded together, up to this many. */
#define CLUSTER_MAX_CHARS 8

/* Unicode promises that normalization makes a text at most 18 times longer. */
#define FOLDED_MAX_CHARS (CLUSTER_MAX_CHARS * 18 + 2)

#define CHAR_PAGE_SIZE 256

typedef struct CharTable
{
	int options;
	CharInfo *expansions; /* sequences, each ended by 0 */
	uint32 expansions_used;
	CharInfo *pages[(UCHAR_MAX_VALUE + 1) / CHAR_PAGE_SIZE];
} CharTable;

extern CharTable *char_table_get(int options);
extern CharInfo char_table_fill(CharTable *table, UChar32 c);

static inline CharInfo
char_info(CharTable *table, UChar32 c)
{
	const CharInfo *page = table->pages[(uint32) c / CHAR_PAGE_SIZE];

	if (likely(page != NULL && page[(uint32) c % CHAR_PAGE_SIZE] != 0))
		return page[(uint32) c % CHAR_PAGE_SIZE];
	return char_table_fill(table, c);
}

/* Ended by 0, and valid until the next look-up. */
static inline const CharInfo *
char_expansion(const CharTable *table, CharInfo info)
{
	return table->expansions + CHAR_CODE(info);
}

/* Folds a cluster into at most FOLDED_MAX_CHARS, none an expansion.  Returns their number. */
extern int char_fold_cluster(CharTable *table, const UChar32 *cluster, int length,
							 CharInfo *folded);

/* ICU fails only for lack of memory or of its data, whatever the text. */
extern void icu_check(UErrorCode status, const char *function);

#endif
