/*
 * analyzer.h
 *		Text to words: the one tokenizer behind postings, the index, queries and highlights.
 *
 * Texts are in the server's encoding.  Words are UTF-8 whatever that is; see encoding.h.
 */
#ifndef INVIDX_ANALYZER_H
#define INVIDX_ANALYZER_H

/* Longer words are cut into pieces at character boundaries. */
#define WORD_MAX_BYTES 1024

/*
 * A hidden word serves searches only: it is indexed, but is no part of postings, the vocabulary
 * or a document's length.  It ends in this byte, which UTF-8 never uses.  There are two kinds:
 *
 * - The last character of a run of two or more paired characters (Han and the like).  It takes a
 *   position of its own, so each character of a run starts exactly one word: a prefix search finds
 *   any single character, and pairs from neighbouring runs never line up as one stretch.
 * - The whole of a name that "camel" has split, at the position of its first part.
 */
#define HIDDEN_WORD_MARK 0xFF
#define TOKEN_MAX_BYTES (WORD_MAX_BYTES + 1)

/* This many bytes from the start of a token's word may be read, however short it is. */
#define TOKEN_READABLE_BYTES 16

/*
 * A phrase with a gap (a stop word) could step over any number of unused positions.  So the last
 * position of each array element or JSON string but the last is followed by one that holds this
 * hidden word, the mark alone, and a phrase with a gap checks that it spans none.
 */
#define ELEMENT_BREAK_WORD "\xFF"

typedef struct Token
{
	const char *word; /* folded; not terminated */
	uint32 length;    /* 1 .. TOKEN_MAX_BYTES */
	uint32 position;  /* from 0, never decreasing; stop words leave gaps */
	uint32 start;     /* bytes of the text that the word came from; see TOKENIZE_OFFSETS */
	uint32 end;       /* exclusive */
} Token;

static inline bool
word_is_hidden(const char *word, uint32 length)
{
	return (uint8) word[length - 1] == HIDDEN_WORD_MARK;
}

/* The byte order of words. */
static inline int
word_compare(const char *a, uint32 alength, const char *b, uint32 blength)
{
	int order = memcmp(a, b, Min(alength, blength));

	return order != 0 ? order : (int) alength - (int) blength;
}

/* Immutable, and lives as long as the backend: equal analyzers are equal pointers. */
typedef struct Analyzer Analyzer;

/* Raises an error that lists the valid names if "spec" is no analyzer. */
extern const Analyzer *analyzer_lookup(const char *spec);

/* The canonical spelling, under ANALYZER_NAME_SIZE bytes with its terminator. */
#define ANALYZER_NAME_SIZE 128
extern const char *analyzer_name(const Analyzer *analyzer);

/* Changes whenever a new ICU, stemmer or stop word list could change the analyzer's words. */
extern uint64 analyzer_fingerprint(const Analyzer *analyzer);

/* Whether the analyzer gives the whole of a split name as a hidden word. */
extern bool analyzer_splits_names(const Analyzer *analyzer);

extern bool analyzer_has_stemmer(const Analyzer *analyzer);

/*
 * Writes what the analyzer makes of a word as it is spelled, and returns the length: 0 for a stop
 * word.  The word is a token's, or else in a buffer of the same size as "stem".
 */
#define STEM_BUFFER_BYTES (TOKEN_MAX_BYTES + 32)
extern uint32 analyzer_stem(const Analyzer *analyzer, const char *word, uint32 length, char *stem);

/* How the text that a word came from is cut into words. */
typedef enum WordKind
{
	WORD_SPACED,    /* at separators */
	WORD_PAIRED,    /* into overlapping pairs; the word is one or two characters */
	WORD_DICTIONARY /* by the Chinese dictionary */
} WordKind;

extern WordKind analyzer_word_kind(const Analyzer *analyzer, const char *word, uint32 length);

#define TOKENIZE_HIDDEN 0x01    /* also give hidden words; positions are the same either way */
#define TOKENIZE_OFFSETS 0x02   /* fill in start and end */
#define TOKENIZE_UNSTEMMED 0x04 /* give words as they are spelled, stop words too */

/*
 * A reusable tokenizer, freed with the memory context that was current at its creation.  Its
 * memory does not grow with the text, it checks for interrupts, and no text makes it fail.
 */
typedef struct Tokenizer Tokenizer;

extern Tokenizer *tokenizer_create(const Analyzer *analyzer, int flags);
extern void tokenizer_free(Tokenizer *tokenizer);

/* Starts on a text, which must stay in place.  Bytes that do not convert are separators. */
extern void tokenizer_start(Tokenizer *tokenizer, const char *text, size_t length);

/* Starts on a text, varchar, text[] or jsonb value; detoasts it as needed. */
extern void tokenizer_start_value(Tokenizer *tokenizer, Datum value, Oid type);

/* The next batch of tokens, valid until the next call.  Returns 0 at the end. */
extern int tokenizer_next(Tokenizer *tokenizer, const Token **tokens);

#endif
