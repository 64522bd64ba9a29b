/*
 * array.h
 *		Arrays that grow, past the 1 GB of a StringInfo if need be.
 */
#ifndef INVIDX_ARRAY_H
#define INVIDX_ARRAY_H

/* Returns "items", which may be NULL, with room for "needed" of them; only NULL uses "context". */
static inline void *
array_reserve(MemoryContext context, void *items, size_t *capacity, size_t needed, size_t item_size)
{
	size_t grown;

	if (likely(needed <= *capacity))
		return items;
	grown = Max(needed, Max(*capacity * 2, 16));
	items = items == NULL ? MemoryContextAllocHuge(context, grown * item_size)
						  : repalloc_huge(items, grown * item_size);
	*capacity = grown;
	return items;
}

#define ARRAY_OF(type)                                                                             \
	struct                                                                                         \
	{                                                                                              \
		type *items;                                                                               \
		size_t count;                                                                              \
		size_t capacity;                                                                           \
	}

/* Makes room for "more" items after the present ones. */
#define ARRAY_RESERVE(context, array, more)                                                        \
	((array).items = array_reserve(context, (array).items, &(array).capacity,                      \
								   (array).count + (more), sizeof(*(array).items)))

#define ARRAY_APPEND(context, array, item)                                                         \
	(ARRAY_RESERVE(context, array, 1), (array).items[(array).count++] = (item))

typedef ARRAY_OF(uint8) ByteArray;
typedef ARRAY_OF(uint32) Uint32Array;

#endif
