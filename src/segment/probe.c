/*
 * probe.c
 *		Looking documents up in a list of postings, many at a time.
 */
#include "postgres.h"

#include "segment/probe.h"

/* From this mean distance on, in documents or postings, the CPU does not foresee the reads. */
#define SCATTERED_DOCS 128
#define SCATTERED_POSTINGS 16

void
batch_keep_marked(Batch *batch, const bool *marked, bool wanted)
{
	uint32 count = batch->count;
	uint32 kept = 0;

	for (uint32 i = 0; i < count; i++)
		kept = batch_keep_if(batch, i, batch, kept, marked[batch->slots[i]] == wanted);
	batch->count = kept;
}

static inline bool
is_scattered(const uint32 *values, uint32 count, uint32 distance)
{
	return count > 1 && values[count - 1] - values[0] >= count * distance;
}

static ALWAYS_INLINE uint32
keep_in_chunks_body(PostingCursor *cursor, const Batch *in, Batch *out)
{
	const PostingList *list = cursor->list;
	uint32 count = in->count;
	uint32 kept = 0;

	if (is_scattered(in->docs, count, SCATTERED_DOCS))
	{
		for (uint32 i = 0; i < count; i++)
			segment_prefetch(list->segment, list->chunks + chunk_word_offset(in->docs[i]));
	}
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

/* The first of docs[from .. to) that is not below "doc", or "to". */
static ALWAYS_INLINE uint32
lower_bound(const uint32 *docs, uint32 from, uint32 to, uint32 doc)
{
	uint32 size = to - from;

	for (; size > 1; size -= size / 2)
		from += (docs[from + size / 2 - 1] < doc) * (size / 2);
	return from + (size == 1 && docs[from] < doc);
}

/* Matches in->docs[from .. to) with the loaded block, by looking the fewer up among the others. */
static ALWAYS_INLINE uint32
keep_in_block(const PostingCursor *cursor, const Batch *in, uint32 from, uint32 to, Batch *out,
			  uint32 kept)
{
	uint32 base = cursor->number * BLOCK_DOCS;

	if (to - from > 16)
	{
		uint32 low = posting_cursor_rank(cursor, in->docs[from]);
		uint32 high = posting_cursor_rank(cursor, in->docs[to - 1] + 1);

		/* What "out" overwrites is below every document that is still to be looked up. */
		if (2 * (high - low) < to - from)
		{
			for (uint32 rank = low; rank < high; rank++)
			{
				uint32 i = lower_bound(in->docs, from, to, cursor->docs[rank]);

				if (in->docs[i] != cursor->docs[rank])
					continue;
				out->values[kept] = base + rank;
				kept = batch_keep_if(in, i, out, kept, true);
			}
			return kept;
		}
	}

	for (uint32 i = from; i < to; i++)
	{
		uint32 rank = posting_cursor_rank(cursor, in->docs[i]);

		out->values[kept] = base + rank;
		kept = batch_keep_if(in, i, out, kept, cursor->docs[rank] == in->docs[i]);
	}
	return kept;
}

static uint32
keep_in_blocks(PostingCursor *cursor, const Batch *in, Batch *out)
{
	uint32 count = in->count;
	uint32 kept = 0;

	for (uint32 from = 0; from < count && posting_cursor_seek(cursor, in->docs[from]);)
	{
		uint32 to = lower_bound(in->docs, from + 1, count, cursor->last + 1);

		kept = keep_in_block(cursor, in, from, to, out, kept);
		from = to;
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
