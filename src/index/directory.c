/*
 * directory.c
 *		The list of an index's segments.
 */
#include "postgres.h"

#include "index/directory.h"
#include "index/locks.h"
#include "index/retire.h"
#include "index/store.h"

void
directory_remove(Metapage *meta, const SegmentEntry *entry)
{
	for (int i = 0; i < meta->nsegments; i++)
	{
		if (memcmp(&meta->segments[i], entry, sizeof(SegmentEntry)) == 0)
		{
			meta->nsegments--;
			memmove(&meta->segments[i], &meta->segments[i + 1],
					(meta->nsegments - i) * sizeof(SegmentEntry));
			return;
		}
	}
	elog(ERROR, "an invidx segment changed while it was being replaced");
}

/* Larger segments come first: their hits let a top-k search skip the most in the others. */
static void
add_entry(Relation index, Metapage *meta, const SegmentEntry *entry)
{
	int place = meta->nsegments;

	if (meta->nsegments == MAX_SEGMENTS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("index \"%s\" cannot have more than %d segments",
							   RelationGetRelationName(index), MAX_SEGMENTS),
						errhint("Partition the table.")));
	for (; place > 0 && meta->segments[place - 1].ndocs < entry->ndocs; place--)
		meta->segments[place] = meta->segments[place - 1];
	meta->segments[place] = *entry;
	meta->nsegments++;
}

void
directory_change(Relation index, const DirectoryChange *change)
{
	SegmentEntry kept = change->added != NULL ? *change->added : (SegmentEntry){0};
	BlobRef retired[2 * MAX_SEGMENTS];
	int nretired = 0;
	MetaUpdate update;
	Metapage *meta;

	pause_at("blob-written");
	meta = meta_update_begin(&update, index);
	for (int i = 0; i < change->nremoved; i++)
	{
		const SegmentEntry *entry = &change->removed[i];

		directory_remove(meta, entry);
		if (entry->body.id != kept.body.id)
			retired[nretired++] = entry->body;
		if (entry->dead.id != 0 && entry->dead.id != kept.dead.id)
			retired[nretired++] = entry->dead;
	}
	if (change->added != NULL)
		add_entry(index, meta, change->added);
	if (change->marks_dead)
		meta->vacuum_cycle++;
	if (change->empties_sealed)
		meta->sealed = (Chain){0};
	if (nretired > 0)
		retire_blobs(index, &update, retired, nretired);
	meta_update_finish(&update);
	pause_at("published");
}

void
index_add_segment(Relation index, BlobRef body, uint32 ndocs)
{
	directory_change(index, &(DirectoryChange){.added = &(SegmentEntry){body, .ndocs = ndocs}});
}

void
directory_open(SegmentSet *set, const SegmentEntry *entries, int nentries)
{
	for (int i = 0; i < nentries; i++)
	{
		const SegmentEntry *entry = &entries[i];

		if (entry->ndead >= entry->ndocs || (entry->ndead > 0) != (entry->dead.id != 0) ||
			segment_ndocs(segment_set_add(set, entry->body, entry->dead)) != entry->ndocs)
			report_damage(set->index, "A segment differs from its entry in the metapage.");
	}
}
