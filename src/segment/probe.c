/*
 * probe.c
 *		Looking documents up in a list of postings, many at a time.
 */
#include "postgres.h"

#include "segment/probe.h"

/* From this mean distance on, in documents or postings, the CPU does not foresee the reads. */
#define SCATTERED_DOCS 128
#define SCATTERED_POSTINGS 16

/* Finding a document in a batch takes as long as finding so many in a block. */
#define BATCH_SEARCH_COST 8

void
batch_keep_marked(Batch *batch, const bool *marked, bool wanted)
{
	uint32 count = batch->count;
	uint32 kept = 0;

	for (uint32 i = 0; i < count; i++)
		kept = batch_keep_if(batch, i, batch, kept, marked[batch->slots[i]] == wanted);
	batch->count = kept;
}

static ALWAYS_INLINE void
prefetch_chunks(const PostingList *list, const Batch *batch)
{
	if (!is_scattered(batch->docs, batch->count, SCATTERED_DOCS))
		return;
	for (uint32 i = 0; i < batch->count; i++)
		segment_prefetch(list->segment, list->chunks + chunk_word_offset(batch->docs[i]));
}

static ALWAYS_INLINE uint32
posting_cursor_test_body(PostingCursor *cursor, Batch *batch)
{
	uint32 count = batch->count;

	prefetch_chunks(cursor->list, batch);
	for (uint32 i = 0; i < count;)
	{
		uint32 number = batch->docs[i] / CHUNK_DOCS;
		const Chunk *chunk = posting_cursor_chunk(cursor, number);

		do
			batch->values[i] = chunk_has(chunk, batch->docs[i]);
		while (++i < count && batch->docs[i] / CHUNK_DOCS == number);
	}
	return count;
}

CPU_DISPATCH(uint32, posting_cursor_test, (PostingCursor * cursor, Batch *batch), (cursor, batch))

static ALWAYS_INLINE uint32
keep_in_chunks_body(PostingCursor *cursor, const Batch *in, Batch *out)
{
	uint32 count = in->count;
	uint32 kept = 0;

	prefetch_chunks(cursor->list, in);
	for (uint32 i = 0; i < count;)
	{
		uint32 number = in->docs[i] / CHUNK_DOCS;
		const Chunk *chunk = posting_cursor_chunk(cursor, number);

		do
		{
			uint32 doc = in->docs[i];

			out->values[kept] = chunk_rank(chunk, doc);
			kept = batch_keep_if(in, i, out, kept, chunk_has(chunk, doc));
		} while (++i < count && in->docs[i] / CHUNK_DOCS == number);
	}
	return kept;
}

static uint32 keep_in_chunks(PostingCursor *cursor, const Batch *in, Batch *out);
CPU_DISPATCH(uint32, keep_in_chunks, (PostingCursor * cursor, const Batch *in, Batch *out),
			 (cursor, in, out))

#ifdef INVIDX_HAVE_AVX2

static ALWAYS_INLINE AVX2_TARGET __m256i
last_of_each_eight(const uint32 *docs)
{
	return _mm256_setr_epi32((int) docs[7], (int) docs[15], (int) docs[23], (int) docs[31],
							 (int) docs[39], (int) docs[47], (int) docs[55], (int) docs[63]);
}

/* Two comparisons of vectors find a document.  A binary search would wait for seven in a row. */
static AVX2_TARGET uint32
keep_by_batch_avx2(const PostingCursor *cursor, const Batch *in, uint32 *next, Batch *out,
				   uint32 kept)
{
	__m256i lower = last_of_each_eight(cursor->docs);
	__m256i upper = last_of_each_eight(cursor->docs + BLOCK_DOCS / 2);
	uint32 base = cursor->number * BLOCK_DOCS;
	uint32 last = cursor->last;
	uint32 count = in->count;
	uint32 i;

	for (i = *next; i < count && in->docs[i] <= last; i++)
	{
		__m256i doc = _mm256_set1_epi32((int) in->docs[i]);
		__m256i before =
			_mm256_packs_epi32(_mm256_cmpgt_epi32(doc, lower), _mm256_cmpgt_epi32(doc, upper));
		uint32 group = 4 * __builtin_popcount(_mm256_movemask_epi8(before));
		uint32 equal = _mm256_movemask_ps(_mm256_castsi256_ps(
			_mm256_cmpeq_epi32(doc, _mm256_loadu_si256((const __m256i *) (cursor->docs + group)))));

		out->values[kept] = base + group + _tzcnt_u32(equal);
		kept = batch_keep_if(in, i, out, kept, equal != 0);
	}
	*next = i;
	return kept;
}

#endif

/* Looks the documents from *next on up in the loaded block, as far as it reaches. */
static uint32
keep_by_batch(const PostingCursor *cursor, const Batch *in, uint32 *next, Batch *out, uint32 kept)
{
#ifdef INVIDX_HAVE_AVX2
	if (cpu_use_avx2)
		return keep_by_batch_avx2(cursor, in, next, out, kept);
#endif
	for (; *next < in->count && in->docs[*next] <= cursor->last; ++*next)
	{
		uint32 rank = posting_cursor_rank(cursor, in->docs[*next]);

		out->values[kept] = cursor->number * BLOCK_DOCS + rank;
		kept = batch_keep_if(in, *next, out, kept, cursor->docs[rank] == in->docs[*next]);
	}
	return kept;
}

/*
 * The other way round, for ranks low to high of the block.  What "out" overwrites is below every
 * document that is still to be looked up, so it does not mislead the search.
 */
static uint32
keep_by_block(const PostingCursor *cursor, uint32 low, uint32 high, const Batch *in, Batch *out)
{
	uint32 kept = 0;

	for (uint32 rank = low; rank < high; rank++)
	{
		uint32 i = 0;

		for (uint32 size = in->count; size > 1; size -= size / 2)
			i += (in->docs[i + size / 2 - 1] < cursor->docs[rank]) * (size / 2);
		if (in->docs[i] != cursor->docs[rank])
			continue;
		out->values[kept] = cursor->number * BLOCK_DOCS + rank;
		kept = batch_keep_if(in, i, out, kept, true);
	}
	return kept;
}

static uint32
keep_in_blocks(PostingCursor *cursor, const Batch *in, Batch *out)
{
	uint32 count = in->count;
	uint32 kept = 0;

	for (uint32 next = 0; next < count && posting_cursor_seek(cursor, in->docs[next]);)
	{
		if (next == 0 && count > 4 * BATCH_SEARCH_COST && in->docs[count - 1] <= cursor->last)
		{
			uint32 low = posting_cursor_rank(cursor, in->docs[0]);
			uint32 high = posting_cursor_rank(cursor, in->docs[count - 1] + 1);

			if ((high - low) * BATCH_SEARCH_COST < count)
				return keep_by_block(cursor, low, high, in, out);
		}
		kept = keep_by_batch(cursor, in, &next, out, kept);
	}
	return kept;
}

void
posting_cursor_keep(PostingCursor *cursor, const Batch *in, Batch *out)
{
	out->count = (cursor->list->is_dense ? keep_in_chunks : keep_in_blocks)(cursor, in, out);
}

int32
posting_cursor_find(PostingCursor *cursor, uint32 doc)
{
	uint32 rank;

	if (cursor->list->is_dense)
	{
		const Chunk *chunk = posting_cursor_chunk(cursor, doc / CHUNK_DOCS);

		return chunk_has(chunk, doc) ? (int32) chunk_rank(chunk, doc) : -1;
	}
	if (!posting_cursor_seek(cursor, doc))
		return -1;
	rank = posting_cursor_rank(cursor, doc);
	return cursor->docs[rank] == doc ? (int32) (cursor->number * BLOCK_DOCS + rank) : -1;
}

void
posting_cursor_prefetch_each(PostingCursor *cursor, const uint32 *ordinals, uint32 count)
{
	PostingList *list = cursor->list;

	posting_list_prepare(list);
	if (!list->is_dense || !is_scattered(ordinals, count, SCATTERED_POSTINGS))
		return;
	for (uint32 i = 0; i < count; i++)
	{
		uint32 block = Min(ordinals[i] / BLOCK_DOCS, list->nblocks - 1);

		segment_prefetch(list->segment, list->entry.start + list->block_starts[block]);
		segment_prefetch(list->segment, list->entry.start + list->block_starts[block + 1] - 1);
	}
}

/* A chunk's ranks may be damaged, so ordinals are checked where they are used. */
static ALWAYS_INLINE bool
count_stored_body(PostingCursor *cursor, uint32 *values, uint32 count)
{
	uint32 ndocs = cursor->list->ndocs;

	for (uint32 i = 0; i < count; i++)
	{
		uint32 ordinal = values[i];

		if (unlikely(ordinal >= ndocs))
			return false;
		values[i] =
			block_count(posting_cursor_block(cursor, ordinal / BLOCK_DOCS), ordinal % BLOCK_DOCS);
		if (unlikely(values[i] == 0))
			return false;
	}
	return true;
}

static bool count_stored(PostingCursor *cursor, uint32 *values, uint32 count);
CPU_DISPATCH(bool, count_stored, (PostingCursor * cursor, uint32 *values, uint32 count),
			 (cursor, values, count))

void
posting_cursor_count_each(PostingCursor *cursor, Batch *batch)
{
	const PostingList *list = cursor->list;

	if (batch->count == 0)
		return;
	if (list->docs != NULL)
	{
		for (uint32 i = 0; i < batch->count; i++)
			batch->values[i] = list->counts[batch->values[i]];
		return;
	}
	posting_cursor_prefetch_each(cursor, batch->values, batch->count);
	if (!count_stored(cursor, batch->values, batch->count))
		posting_list_report_damage(list);
}
