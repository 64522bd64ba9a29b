/*
 * survey.c
 *		Which of an index's pages can be reached from its metapage.
 *
 * Pages are written before anything leads to them, and freed only after nothing does.  So all that
 * a crash or an error can leave behind is unreachable pages, and a sweep finds every one.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/indexfsm.h"

#include "index/chain.h"
#include "index/pages.h"
#include "index/retire.h"
#include "index/survey.h"

static void
reach(Relation index, Survey *survey, BlockNumber *blocks, uint32 nblocks)
{
	for (uint32 i = 0; i < nblocks; i++)
	{
		if (blocks[i] >= survey->nblocks)
			report_damage(index, "A page number is out of range.");
		if (survey_reached(survey, blocks[i]))
			report_damage(index, psprintf("Page %u has two owners.", blocks[i]));
		bitset_add(survey->reached, blocks[i]);
	}
	pfree(blocks);
}

static void
reach_blob(Relation index, Survey *survey, BlobRef blob)
{
	CHECK_FOR_INTERRUPTS();
	if (blob.id != 0)
		reach(index, survey, blob_list_pages(index, blob), blob.npages);
}

static void
reach_buffer(Relation index, Survey *survey, const Chain *chain)
{
	StringInfoData rows;
	BlockNumber *blocks = chain_read(index, chain, PAGE_BUFFER, &rows);

	if (chain->npages > 0 && blocks[chain->npages - 1] != chain->tail)
		report_damage(index, "The buffer does not end where the metapage says.");
	reach(index, survey, blocks, chain->npages);
	pfree(rows.data);
}

Survey *
survey_take(Relation index)
{
	Survey *survey = palloc(sizeof(Survey));
	Metapage *meta = &survey->meta;
	RetiredBlob *retired;
	BlockNumber *blocks;
	int nretired;

	meta_read(index, meta);
	survey->nblocks = RelationGetNumberOfBlocks(index);
	survey->reached = palloc0(BITSET_WORDS((uint64) survey->nblocks) * sizeof(uint64));
	bitset_add(survey->reached, METAPAGE_BLOCK);

	reach_buffer(index, survey, &meta->active);
	reach_buffer(index, survey, &meta->sealed);
	for (int i = 0; i < meta->nsegments; i++)
	{
		reach_blob(index, survey, meta->segments[i].body);
		reach_blob(index, survey, meta->segments[i].dead);
	}
	retired = retired_read(index, &meta->retired, &nretired, &blocks);
	reach(index, survey, blocks, meta->retired.npages);
	for (int i = 0; i < nretired; i++)
		reach_blob(index, survey, retired[i].blob);
	return survey;
}

BlockNumber
survey_count_unreached(const Survey *survey, BlockNumber end)
{
	BlockNumber count = 0;

	for (BlockNumber block = 0; block < end; block++)
		count += !survey_reached(survey, block);
	return count;
}

/* Whether this owner may have gained pages that the survey does not know of. */
static bool
may_be_growing(const Metapage *meta, uint64 owner)
{
	return owner != 0 && (owner >= meta->next_id || owner == meta->merge_blob ||
						  owner == meta->active.id || owner == meta->retired.id);
}

void
survey_sweep(Relation index, const Survey *survey)
{
	for (BlockNumber block = 0; block < survey->nblocks; block++)
	{
		Buffer buffer;

		if (survey_reached(survey, block))
			continue;
		CHECK_FOR_INTERRUPTS();
		buffer = page_lock(index, block, BUFFER_LOCK_EXCLUSIVE);
		if (may_be_growing(&survey->meta, page_trailer(BufferGetPage(buffer))->owner))
			UnlockReleaseBuffer(buffer);
		else
			page_free(index, buffer);
	}
	IndexFreeSpaceMapVacuum(index);
}
