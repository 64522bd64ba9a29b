/*
 * ascii.c
 *		Cuts plain ASCII text into words, 64 bytes at a time.
 *
 * Each block is folded in bulk and reduced to one bit mask for each role of a byte; words are
 * then read off the edges of the mask of word bytes.  In every server encoding, a byte below 128
 * is an ASCII character.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "analysis/tokenizer.h"
#include "codec/cpu.h"

#define BLOCK_BYTES 64

/* A word that fits the window, with the separator that ends it, is never too long. */
#define WINDOW_BYTES WORD_MAX_BYTES

typedef void (*BlockClassifier)(const AsciiRules *rules, const char *block, char *folded,
								uint64 *masks);

static int
byte_roles(int options, int byte)
{
	CharInfo info;

	if (byte >= 0x80 || ((options & OPTION_HTML) && (byte == '<' || byte == '&')) ||
		((options & OPTION_BBCODE) && byte == '['))
		return 1 << BYTE_SPECIAL;
	info = char_info(char_table_get(options), byte);
	if (CHAR_CLASS(info) != CHAR_LETTER)
		return byte == '+' || byte == '#' ? 1 << BYTE_SUFFIX : 0;
	if ((options & OPTION_CAMEL) && (info & CHAR_UPPER))
		return (1 << BYTE_WORD) | (1 << BYTE_CAPITAL);
	return 1 << BYTE_WORD;
}

void
ascii_rules_init(AsciiRules *rules, int options)
{
	memset(rules, 0, sizeof(*rules));
	rules->case_bit = options & (OPTION_KEEP_CASE | OPTION_WHITESPACE) ? 0 : 'a' - 'A';
	for (int byte = 0; byte < 256; byte++)
	{
		rules->roles[byte] = byte_roles(options, byte);
		rules->folded[byte] = byte >= 'A' && byte <= 'Z' ? byte | rules->case_bit : byte;
		for (int role = 0; role < BYTE_ROLES; role++)
			if (byte < 0x80 && (rules->roles[byte] & (1 << role)))
				rules->nibbles[role][byte % 16] |= 1 << (byte / 16);
	}
}

static inline void
classify_portable(const AsciiRules *rules, const char *block, char *folded, uint64 *masks)
{
	memset(masks, 0, BYTE_ROLES * sizeof(uint64));
	for (int first = 0; first < BLOCK_BYTES; first += 8)
	{
		uint64 roles = 0;

		for (int i = 0; i < 8; i++)
		{
			uint8 byte = block[first + i];

			folded[first + i] = (char) rules->folded[byte];
			roles |= (uint64) rules->roles[byte] << (8 * i);
		}

		/* The multiplication gathers the low bit of each byte in the top byte. */
		for (int role = 0; role < BYTE_ROLES; role++)
		{
			uint64 bits = (roles >> role) & UINT64CONST(0x0101010101010101);

			masks[role] |= (bits * UINT64CONST(0x0102040810204080)) >> 56 << first;
		}
	}
}

/* Appends the offsets of the set bits.  Eight at a time, as their number is hard to predict. */
static pg_attribute_always_inline int
list_bits(uint64 bits, uint32 base, uint16 *offsets)
{
	int count = __builtin_popcountll(bits);

	do
	{
#pragma GCC unroll 8
		for (int i = 0; i < 8; i++)
		{
			*offsets++ = base + __builtin_ctzll(bits | (UINT64CONST(1) << 63));
			bits &= bits - 1;
		}
	} while (bits != 0);
	return count;
}

/*
 * Lists where words start and end, by turns, in the first "size" bytes of "text".  Returns the
 * offset of the first byte that needs the reader, or "size"; no edge is listed from there on.
 */
static pg_attribute_always_inline uint32
find_edges(const AsciiRules *rules, BlockClassifier classify, const char *text, uint32 size,
		   char *folded, uint16 *edges, int *nedges)
{
	uint64 previous = 0;

	for (uint32 base = 0; base < size; base += BLOCK_BYTES)
	{
		const char *block = text + base;
		char padded[BLOCK_BYTES];
		uint64 masks[BYTE_ROLES];
		uint64 after_one;
		uint64 after_two;
		uint64 special;

		if (size - base < BLOCK_BYTES)
		{
			memset(padded, ' ', BLOCK_BYTES);
			block = memcpy(padded, block, size - base);
		}
		classify(rules, block, folded + base, masks);
		after_one = (masks[BYTE_WORD] << 1) | (previous >> 63);
		after_two = (masks[BYTE_WORD] << 2) | (previous >> 62);
		special = masks[BYTE_SPECIAL] | (masks[BYTE_SUFFIX] & after_one & ~after_two) |
				  (masks[BYTE_CAPITAL] & after_one);
		*nedges += list_bits((masks[BYTE_WORD] ^ after_one) & (special - 1) & ~special, base,
							 edges + *nedges);
		if (special != 0)
			return base + pg_rightmost_one_pos64(special);
		previous = masks[BYTE_WORD];
	}
	return size;
}

static pg_attribute_always_inline bool
cut_window(Tokenizer *tokenizer, BlockClassifier classify)
{
	Batch *batch = &tokenizer->batch;
	Token *tokens = batch->tokens + batch->count;
	char *folded = batch->words + batch->used;
	uint32 offset = tokenizer->offset;
	uint32 position = tokenizer->position;
	uint32 size = Min(tokenizer->length - offset, WINDOW_BYTES);
	uint16 edges[WINDOW_BYTES + 8];
	int nedges = 0;
	uint32 stop = find_edges(&tokenizer->analyzer->ascii, classify, tokenizer->text + offset, size,
							 folded, edges, &nedges);
	bool is_plain = stop == size;

	/* A word with no end yet is left for the next step, unless the text ends with it. */
	if (nedges % 2 != 0 && offset + stop == tokenizer->length)
		edges[nedges++] = stop;
	else if (nedges % 2 != 0)
		stop = edges[--nedges];

	for (int i = 0; i < nedges; i += 2)
	{
		tokens->word = folded + edges[i];
		tokens->length = edges[i + 1] - edges[i];
		tokens->position = position++;
		tokens++;
	}
	if (tokenizer->flags & TOKENIZE_OFFSETS)
	{
		for (Token *token = batch->tokens + batch->count; token < tokens; token++)
		{
			token->start = offset + (token->word - folded);
			token->end = token->start + token->length;
		}
	}
	batch->count += nedges / 2;
	batch->used += stop;
	tokenizer->position = position;
	tokenizer->offset += stop;
	return is_plain && stop > 0;
}

#ifdef INVIDX_HAVE_AVX2
AVX2_TARGET static pg_attribute_always_inline void
classify_avx2(const AsciiRules *rules, const char *block, char *folded, uint64 *masks)
{
	const __m256i bit_of = _mm256_setr_epi64x((int64) UINT64CONST(0x8040201008040201), 0,
											  (int64) UINT64CONST(0x8040201008040201), 0);

	memset(masks, 0, BYTE_ROLES * sizeof(uint64));
#pragma GCC unroll 2
	for (int first = 0; first < BLOCK_BYTES; first += 32)
	{
		__m256i bytes = _mm256_loadu_si256((const __m256i *) (block + first));
		__m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(15));
		__m256i bit = _mm256_shuffle_epi8(bit_of, high);
		__m256i capitals = _mm256_and_si256(_mm256_cmpgt_epi8(bytes, _mm256_set1_epi8('A' - 1)),
											_mm256_cmpgt_epi8(_mm256_set1_epi8('Z' + 1), bytes));
		__m256i change = _mm256_and_si256(capitals, _mm256_set1_epi8((char) rules->case_bit));

		_mm256_storeu_si256((__m256i *) (folded + first), _mm256_or_si256(bytes, change));
#pragma GCC unroll 4
		for (int role = 0; role < BYTE_ROLES; role++)
		{
			__m256i table = _mm256_broadcastsi128_si256(
				_mm_loadu_si128((const __m128i *) rules->nibbles[role]));
			__m256i found = _mm256_and_si256(_mm256_shuffle_epi8(table, bytes), bit);
			uint32 absent = _mm256_movemask_epi8(_mm256_cmpeq_epi8(found, _mm256_setzero_si256()));

			masks[role] |= (uint64) ~absent << first;
		}
		masks[BYTE_SPECIAL] |= (uint64) (uint32) _mm256_movemask_epi8(bytes) << first;
	}
}

AVX2_TARGET static bool
cut_window_avx2(Tokenizer *tokenizer)
{
	return cut_window(tokenizer, classify_avx2);
}
#endif

/* Takes one step from between two words.  Returns false if what comes next needs the reader. */
bool
ascii_cut_words(Tokenizer *tokenizer)
{
	if (IS_HIGHBIT_SET(tokenizer->text[tokenizer->offset]))
		return false;
#ifdef INVIDX_HAVE_AVX2
	if (cpu_use_avx2)
		return cut_window_avx2(tokenizer);
#endif
	return cut_window(tokenizer, classify_portable);
}
