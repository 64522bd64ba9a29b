/*
 * format.h
 *		The bytes of a stored segment, in the machine's byte order.
 *
 *	segment	 := slice* tids lengths* zones root ColumnTotals* SegmentFooter
 *	slice	 := ((word+ leaf)+ branch)+		one range of keys; its offsets count from its start
 *	word	 := positions block+ [skips]	"skips" if there is more than one block
 *				[chunk+]					if list_is_dense(); its blocks then have no gaps
 *	positions:= for each block, its documents' position gaps, bit-packed and padded to a byte
 *	block	 := see codec/block.h
 *	skips	 := last_doc:u32[n] block_end:u32[n] length:u16[BLOCK_IMPACTS][n]
 *				count:u8[BLOCK_IMPACTS][n]	the last two are the blocks' impacts
 *	chunk	 := see codec/chunk.h; together they span all of the segment's documents
 *	leaf	 := a node (codec/node.h) with an entry for each word: its gap is the positions, and
 *				its range the rest
 *	branch	 := a node with an entry for each leaf, under the leaf's last key
 *	root	 := (key_length:varint key slice_start:varint start:varint size:varint)*
 *				an entry for each branch, under its last key
 *	key		 := column:u8 word
 *	tids	 := ItemPointerData[ndocs]
 *	lengths	 := u16[ndocs]					for each column; see codec/length.h
 *	zones	 := Zone[ceil(ndocs / ZONE_DOCS)]
 *
 * Positions, blocks, skips and chunks lie apart so that a query pins only the pages that it needs.
 */
#ifndef INVIDX_FORMAT_H
#define INVIDX_FORMAT_H

#include "codec/block.h"
#include "codec/chunk.h"
#include "codec/impacts.h"
#include "codec/node.h"
#include "segment/segment.h"

#define LEAF_ENTRIES 32
#define BRANCH_ENTRIES 32

#define SKIP_BYTES_PER_BLOCK (2 * sizeof(uint32) + sizeof(Impacts))

/* The heap blocks that a run of documents lies in, so that counting need not read their TIDs. */
#define ZONE_DOCS 512

typedef struct Zone
{
	BlockNumber lowest;
	BlockNumber highest;
} Zone;

typedef struct ColumnTotals
{
	uint64 documents; /* where it is not NULL */
	uint64 words;
} ColumnTotals;

typedef struct SegmentFooter
{
	uint64 tids;      /* where they start; what follows has known sizes */
	uint64 root_size; /* in bytes */
	uint64 nwords;    /* hidden ones excepted */
	uint32 ndocs;
	uint32 ncolumns;
} SegmentFooter;

StaticAssertDecl(1 + TOKEN_MAX_BYTES <= NODE_MAX_KEY, "a key must fit in a node");
StaticAssertDecl(SEGMENT_MAX_DOCS <= 1 << BLOCK_MAX_GAP_WIDTH, "a gap must fit in a block");

static inline uint32
count_blocks(uint32 ndocs)
{
	return (ndocs + BLOCK_DOCS - 1) / BLOCK_DOCS;
}

/* A bitmap takes up to twice the room of gaps here, but answers a look-up with no decoding. */
static inline bool
list_is_dense(uint32 ndocs, uint32 segment_ndocs)
{
	return ndocs >= Max(segment_ndocs / 16, 2 * BLOCK_DOCS);
}

static inline uint32
count_chunks(uint32 ndocs)
{
	return (ndocs + CHUNK_DOCS - 1) / CHUNK_DOCS;
}

static inline uint32
count_zones(uint32 ndocs)
{
	return (ndocs + ZONE_DOCS - 1) / ZONE_DOCS;
}

static inline uint32
make_key(uint8 *key, int column, const char *word, uint32 length)
{
	key[0] = (uint8) column;
	memcpy(key + 1, word, length);
	return length + 1;
}

typedef struct RootEntry
{
	const uint8 *key;
	uint32 key_length;
	uint64 slice_start;
	uint64 start;
	uint64 size;
} RootEntry;

extern void root_entry_append(StringInfo root, const RootEntry *entry);
extern RootEntry root_entry_read(ByteReader *in);

extern ColumnTotals column_totals_compute(const uint16 *lengths, uint32 ndocs);
extern Zone zone_compute(const ItemPointerData *tids, uint32 ntids);

#endif
