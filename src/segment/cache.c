/*
 * cache.c
 *		What a backend remembers of blobs: page maps, dictionary roots, lengths and dead rows.
 *
 * Blobs that no query is using are dropped, the longest unused first, when they take too much room.
 */
#include "postgres.h"

#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "segment/cache.h"

#define MAX_IDLE_BYTES ((size_t) 64 * 1024 * 1024)
#define MAX_IDLE_BLOBS 2048

typedef struct CacheKey
{
	uint64 incarnation;
	uint64 id;
} CacheKey;

typedef struct CacheEntry
{
	CacheKey key;
	CachedBlob *blob;
} CacheEntry;

static HTAB *cache;
static dlist_head idle_blobs = DLIST_STATIC_INIT(idle_blobs);
static size_t idle_bytes;
static int idle_count;

static void
leave_idle_list(CachedBlob *cached)
{
	dlist_delete(&cached->idle_link);
	idle_bytes -= cached->idle_size;
	idle_count--;
}

static void
release_blob(void *arg)
{
	CachedBlob *cached = arg;

	if (--cached->references > 0)
		return;
	cached->idle_size = MemoryContextMemAllocated(cached->context, false);
	dlist_push_tail(&idle_blobs, &cached->idle_link);
	idle_bytes += cached->idle_size;
	idle_count++;

	while (idle_bytes > MAX_IDLE_BYTES || idle_count > MAX_IDLE_BLOBS)
	{
		CachedBlob *oldest = dlist_head_element(CachedBlob, idle_link, &idle_blobs);
		CacheKey key = {oldest->incarnation, oldest->blob.id};

		leave_idle_list(oldest);
		hash_search(cache, &key, HASH_REMOVE, NULL);
		MemoryContextDelete(oldest->context);
	}
}

/* Its context is the caller's child until nothing more can fail. */
static CachedBlob *
add_blob(PageCache *pages, CacheKey key, BlobRef ref)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "invidx blob", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	CachedBlob *cached = palloc0(sizeof(CachedBlob));

	cached->context = context;
	cached->incarnation = key.incarnation;
	blob_open(pages, ref, &cached->blob);
	MemoryContextSwitchTo(caller);

	((CacheEntry *) hash_search(cache, &key, HASH_ENTER, NULL))->blob = cached;
	MemoryContextSetParent(context, CacheMemoryContext);
	return cached;
}

CachedBlob *
blob_cache_get(PageCache *pages, uint64 incarnation, BlobRef ref)
{
	MemoryContextCallback *release = MemoryContextAlloc(pages->context, sizeof(*release));
	CacheKey key = {incarnation, ref.id};
	CacheEntry *entry;
	CachedBlob *cached;

	if (cache == NULL)
	{
		HASHCTL control = {.keysize = sizeof(CacheKey), .entrysize = sizeof(CacheEntry)};

		cache = hash_create("invidx blobs", 64, &control, HASH_ELEM | HASH_BLOBS);
	}

	entry = hash_search(cache, &key, HASH_FIND, NULL);
	cached = entry != NULL ? entry->blob : add_blob(pages, key, ref);
	if (cached->references++ == 0 && entry != NULL)
		leave_idle_list(cached);

	release->func = release_blob;
	release->arg = cached;
	MemoryContextRegisterResetCallback(pages->context, release);
	return cached;
}
