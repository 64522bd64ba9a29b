/*
 * meta.c
 *		Reading and changing the metapage.
 */
#include "postgres.h"

#include "access/xloginsert.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"

#include "index/meta.h"
#include "index/store.h"
#include "index/view.h"

StaticAssertDecl(sizeof(Metapage) <= PAGE_PAYLOAD, "the directory must fit the metapage");

static size_t
meta_size(const Metapage *meta)
{
	return offsetof(Metapage, segments) + meta->nsegments * sizeof(SegmentEntry);
}

static LocationIndex
meta_page_end(Page page)
{
	return PageGetContents(page) - page + meta_size(meta_contents(page));
}

void
meta_create(Relation index, ForkNumber fork)
{
	const Analyzer *analyzer = index_analyzer(index);
	Metapage meta = {.version = FORMAT_VERSION, .next_id = 1};
	Buffer buffer;
	Page page;

	if (RelationGetNumberOfBlocksInFork(index, fork) != 0)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));
	if (!pg_strong_random(&meta.incarnation, sizeof(meta.incarnation)))
		elog(ERROR, "could not generate a random number");
	meta.active.id = meta.next_id++;
	meta.retired.id = meta.next_id++;
	meta.fingerprint = analyzer_fingerprint(analyzer);
	strlcpy(meta.analyzer, analyzer_name(analyzer), sizeof(meta.analyzer));

	buffer = ReadBufferExtended(index, fork, P_NEW, RBM_NORMAL, NULL);
	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	page = BufferGetPage(buffer);

	START_CRIT_SECTION();
	page_init(page, PAGE_META, 0);
	memcpy(meta_contents(page), &meta, meta_size(&meta));
	((PageHeader) page)->pd_lower = meta_page_end(page);
	MarkBufferDirty(buffer);
	if (fork == INIT_FORKNUM || RelationNeedsWAL(index))
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();

	UnlockReleaseBuffer(buffer);
}

Buffer
meta_lock(Relation index, int mode)
{
	Buffer buffer = ReadBuffer(index, METAPAGE_BLOCK);
	Page page = BufferGetPage(buffer);
	const Metapage *meta = meta_contents(page);

	LockBuffer(buffer, mode);
	if (!page_belongs_to(page, PAGE_META, 0))
		report_damage(index, "The first page is not a metapage.");
	if (meta->version != FORMAT_VERSION)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("index \"%s\" has format version %u, which invidx cannot read",
							   RelationGetRelationName(index), meta->version),
						errdetail("This release reads version %d.", FORMAT_VERSION),
						errhint("REINDEX it, or install the release that wrote it.")));
	if (meta->nsegments > MAX_SEGMENTS || ((PageHeader) page)->pd_lower != meta_page_end(page) ||
		meta->analyzer[ANALYZER_NAME_SIZE - 1] != '\0')
		report_damage(index, "The metapage is malformed.");
	return buffer;
}

void
meta_read(Relation index, Metapage *copy)
{
	Buffer buffer = meta_lock(index, BUFFER_LOCK_SHARE);
	const Metapage *meta = meta_contents(BufferGetPage(buffer));

	memcpy(copy, meta, meta_size(meta));
	UnlockReleaseBuffer(buffer);
}

bool
meta_is_current(Relation index, const Metapage *meta)
{
	const Analyzer *analyzer = index_analyzer(index);

	return (meta->flags & META_STALE) == 0 && meta->fingerprint == analyzer_fingerprint(analyzer) &&
		   strcmp(meta->analyzer, analyzer_name(analyzer)) == 0;
}

/*
 * SET TABLESPACE copies the file.  If that is rolled back, the old file goes on to use ids that the
 * copy used for other contents, so the file is part of the key.
 */
uint64
meta_cache_key(Relation index, const Metapage *meta)
{
	return hash_bytes_uint32_extended(index->rd_rel->relfilenode, meta->incarnation);
}

Metapage *
meta_update_begin(MetaUpdate *update, Relation index)
{
	update->buffer = meta_lock(index, BUFFER_LOCK_EXCLUSIVE);
	update->xlog = GenericXLogStart(index);
	update->page = GenericXLogRegisterBuffer(update->xlog, update->buffer, 0);
	update->other = InvalidBuffer;
	return meta_contents(update->page);
}

void
meta_update_finish(MetaUpdate *update)
{
	((PageHeader) update->page)->pd_lower = meta_page_end(update->page);
	GenericXLogFinish(update->xlog);
	if (BufferIsValid(update->other))
		UnlockReleaseBuffer(update->other);
	UnlockReleaseBuffer(update->buffer);
}

uint64
index_new_blob_id(Relation index)
{
	MetaUpdate update;
	uint64 id = meta_update_begin(&update, index)->next_id++;

	meta_update_finish(&update);
	return id;
}
