/*
 * page.c
 *		What every page of an index has in common, and the errors for one that is not as expected.
 */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "utils/rel.h"

#include "segment/blob.h"

void
page_init(Page page, PageKind kind, uint64 owner)
{
	PageInit(page, BLCKSZ, sizeof(PageTrailer));
	*page_trailer(page) = (PageTrailer){owner, InvalidBlockNumber, kind, INVIDX_PAGE_MAGIC};
}

bool
page_belongs_to(Page page, PageKind kind, uint64 owner)
{
	const PageTrailer *trailer = page_trailer(page);
	LocationIndex lower = ((PageHeader) page)->pd_lower;

	return trailer->magic == INVIDX_PAGE_MAGIC && trailer->kind == kind &&
		   trailer->owner == owner && lower >= SizeOfPageHeaderData &&
		   lower <= BLCKSZ - sizeof(PageTrailer);
}

void
report_damage(Relation index, const char *what)
{
	ereport(ERROR, (errcode(ERRCODE_INDEX_CORRUPTED),
					errmsg("index \"%s\" is damaged", RelationGetRelationName(index)),
					errdetail_internal("%s", what), errhint("Please REINDEX it.")));
	pg_unreachable();
}

/* Early minor releases forget in a subtransaction where its parent started. */
bool
snapshot_may_predate_reuse(void)
{
	return RecoveryInProgress() || TransactionStartedDuringRecovery();
}

void
report_foreign_page(Relation index, BlockNumber block)
{
	if (snapshot_may_predate_reuse())
		ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
						errmsg("canceling statement due to conflict with recovery"),
						errdetail("The primary reused pages of index \"%s\" that the query needed.",
								  RelationGetRelationName(index)),
						errhint("Retry the query, or turn hot_standby_feedback on.")));
	report_damage(index, psprintf("Block %u is not the page that was expected.", block));
}
