/*
 * tokenizer.h
 *		What the stages of the tokenizer share.  Private to this folder.
 *
 * ascii.c cuts plain ASCII into words, a block at a time.  Where it meets anything else, reader.c
 * decodes and folds a stretch of characters, up to the next ASCII separator, and words.c cuts
 * that.  The first is only a short cut: the other two would give the same words.  stems.c then
 * stems each batch.
 */
#ifndef INVIDX_TOKENIZER_H
#define INVIDX_TOKENIZER_H

#include "analysis/analyzer.h"
#include "analysis/chars.h"
#include "analysis/language.h"
#include "analysis/markup.h"

/* What a byte is to ascii.c. */
typedef enum ByteRole
{
	BYTE_WORD,    /* part of a word */
	BYTE_SPECIAL, /* needs the reader */
	BYTE_SUFFIX,  /* needs it after a word of one letter */
	BYTE_CAPITAL, /* needs it inside a word */
	BYTE_ROLES
} ByteRole;

typedef struct AsciiRules
{
	uint8 roles[256]; /* a bit for each ByteRole; none for a plain separator */
	uint8 folded[256];
	uint8 nibbles[BYTE_ROLES][16]; /* by a byte's low half, a bit for each high half below 8 */
	uint8 case_bit;                /* set in capitals to fold them, or 0 */
} AsciiRules;

static inline bool
byte_starts_markup(const AsciiRules *rules, uint8 byte)
{
	return byte < 0x80 && (rules->roles[byte] & (1 << BYTE_SPECIAL));
}

typedef struct StemCache StemCache;

struct Analyzer
{
	char name[ANALYZER_NAME_SIZE];
	uint64 fingerprint;
	int options;
	CharTable *chars;
	AsciiRules ascii;
	Language *language; /* or NULL */
	StemCache *stems;
};

/* A folded character, and the bytes of the text that it came from. */
typedef struct FoldedChar
{
	CharInfo info;
	uint32 start;
	uint32 end;
} FoldedChar;

/* To cut the next word, words.c looks at no more characters than this. */
#define STRETCH_LOOKAHEAD (WORD_MAX_BYTES + 8)
#define STRETCH_CAPACITY (2 * STRETCH_LOOKAHEAD + FOLDED_MAX_CHARS)

/* The characters of the current stretch that are read but not yet cut. */
typedef struct Stretch
{
	FoldedChar *chars;
	int next;
	int count;
	bool is_open; /* the reader has yet to reach its end */
	bool in_run;  /* the next character was the second of a pair */
} Stretch;

/* A batch takes another step while it is below the goals.  No step adds more than its bounds. */
#define BATCH_GOAL_TOKENS 256
#define BATCH_GOAL_BYTES 2048
#define STEP_MAX_TOKENS 768
#define STEP_MAX_BYTES (2 * TOKEN_MAX_BYTES)

/* Stages may read and write this far past the words of a batch. */
#define BATCH_SLACK_BYTES 64

typedef struct Batch
{
	int count;
	uint32 used;
	Token tokens[BATCH_GOAL_TOKENS + STEP_MAX_TOKENS];
	char words[BATCH_GOAL_BYTES + STEP_MAX_BYTES + BATCH_SLACK_BYTES];
} Batch;

static inline bool
batch_has_room(const Batch *batch)
{
	return batch->count < BATCH_GOAL_TOKENS && batch->used < BATCH_GOAL_BYTES;
}

struct Tokenizer
{
	const Analyzer *analyzer;
	int flags;
	bool is_utf8;
	MemoryContext context;

	const char *text;
	uint32 length;
	uint32 offset;   /* of the first byte not yet read */
	uint32 position; /* of the next word */
	Stretch stretch;
	char *stems; /* the words of the batch, once it is stemmed */

	MemoryContext value_context; /* a detoasted value, and the state of its elements */
	struct Elements *elements;   /* those after the current text, if any */

	/* From here on, nothing starts as zeroes. */
	Markup markup;
	Batch batch;
};

/* ascii.c */
extern void ascii_rules_init(AsciiRules *rules, int options);
extern bool ascii_cut_words(Tokenizer *tokenizer);

/* reader.c */
extern void stretch_read(Tokenizer *tokenizer);

/* stems.c */
extern StemCache *stem_cache_create(void);
extern void stem_batch(Tokenizer *tokenizer);

/* words.c */
extern void stretch_cut_words(Tokenizer *tokenizer);

#endif
