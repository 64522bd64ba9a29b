/*
 * check.c
 *		Verifying an index, and comparing it with its table.
 *
 * Each row, in the index and in the table, is reduced to a digest of its words, positions and
 * lengths.  Sorting the digests by TID brings the two sides together within maintenance_work_mem.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "access/xlog.h"
#include "catalog/index.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "port/pg_bswap.h"
#include "storage/bufmgr.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/tuplesort.h"
#include "utils/typcache.h"
#include "utils/uuid.h"

#include "codec/bitset.h"
#include "compat.h"
#include "index/chain.h"
#include "index/flush.h"
#include "index/inspect.h"
#include "index/store.h"
#include "index/view.h"

/* Sorted as a uuid, that is, by its bytes: by TID, and the index's side first. */
typedef struct RowRecord
{
	uint32 block; /* big-endian, as is the offset */
	uint16 offset;
	uint16 from_table;
	uint64 digest;
} RowRecord;

StaticAssertDecl(sizeof(RowRecord) == UUID_LEN, "a row's record must pass for a uuid");

typedef struct Checker
{
	Relation heap;
	Relation index;
	IndexView *view;
	Tuplesortstate *records;

	Tokenizer *tokenizer;
	ItemPointerData tid; /* of the row that is being tokenized */
	uint64 digest;
	int64 lengths[INDEX_MAX_KEYS]; /* -1 for NULL */
} Checker;

static uint64
digest_word(int column, const char *word, uint32 length)
{
	return hash_bytes_extended((const unsigned char *) word, (int) length, column);
}

/* A row's digest is the sum of these: one for each word's position, and one for each length. */
static uint64
digest_item(uint64 subject, uint32 number)
{
	return hash_bytes_uint32_extended(number, subject);
}

static void
add_record(Checker *checker, ItemPointerData tid, bool from_table, uint64 digest)
{
	RowRecord record = {pg_hton32(ItemPointerGetBlockNumberNoCheck(&tid)),
						pg_hton16(ItemPointerGetOffsetNumberNoCheck(&tid)), from_table, digest};

	tuplesort_putdatum(checker->records, PointerGetDatum(&record), false);
}

static void
digest_posting(void *arg, int column, const char *word, uint32 length, uint32 doc,
			   const uint32 *positions, uint32 count)
{
	uint64 subject = digest_word(column, word, length);

	for (uint32 i = 0; i < count; i++)
		((uint64 *) arg)[doc] += digest_item(subject, positions[i]);
}

/* Returns the number of dead rows. */
static uint32
record_segment(Checker *checker, Segment *segment)
{
	uint32 ndocs = segment_ndocs(segment);
	uint64 *digests = palloc0(ndocs * sizeof(uint64));
	const uint64 *dead = segment_dead(segment);
	uint32 ndead = 0;

	segment_verify(segment, digest_posting, digests);
	for (int column = 0; column < IndexRelationGetNumberOfKeyAttributes(checker->index); column++)
	{
		const uint16 *lengths = segment_lengths(segment, column);

		for (uint32 doc = 0; doc < ndocs; doc++)
			digests[doc] += digest_item(column, lengths[doc]);
	}
	for (uint32 doc = 0; doc < ndocs; doc++)
	{
		CHECK_FOR_INTERRUPTS();
		if (dead != NULL && bitset_has(dead, doc))
			ndead++;
		else
			add_record(checker, segment_tid(segment, doc), false, digests[doc]);
	}
	pfree(digests);
	return ndead;
}

static void
finish_row(Checker *checker, bool from_table)
{
	if (!ItemPointerIsValid(&checker->tid))
		return;
	for (int column = 0; column < IndexRelationGetNumberOfKeyAttributes(checker->index); column++)
	{
		int64 length = checker->lengths[column];

		checker->digest += digest_item(column, length < 0 ? LENGTH_NULL : length_encode(length));
	}
	add_record(checker, checker->tid, from_table, checker->digest);
	ItemPointerSetInvalid(&checker->tid);
}

/* A row of the table is finished by then, so what this finishes is a buffered one. */
static void
start_row(void *arg, ItemPointerData tid)
{
	Checker *checker = arg;

	finish_row(checker, false);
	checker->tid = tid;
	checker->digest = 0;
	memset(checker->lengths, -1, sizeof(checker->lengths));
}

static void
digest_tokens(void *arg, int column, const Token *tokens, int ntokens)
{
	Checker *checker = arg;

	checker->lengths[column] = Max(checker->lengths[column], 0);
	for (const Token *token = tokens; token < tokens + ntokens; token++)
	{
		checker->digest +=
			digest_item(digest_word(column, token->word, token->length), token->position);
		checker->lengths[column] += !word_is_hidden(token->word, token->length);
	}
}

static bool
read_buffer(Relation index, const Metapage *meta, StringInfo rows)
{
	initStringInfo(rows);
	return chain_read_on(index, &meta->sealed, PAGE_BUFFER, &(ChainCursor){0}, rows) &&
		   chain_read_on(index, &meta->active, PAGE_BUFFER, &(ChainCursor){0}, rows);
}

static void
record_index(Checker *checker)
{
	Relation index = checker->index;
	StringInfoData rows;
	Metapage meta;

	do
		checker->view = index_view_open_afresh(index, &meta);
	while (!read_buffer(index, &meta, &rows));

	if (!meta_is_current(index, &meta))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("index \"%s\" is out of date", RelationGetRelationName(index)),
						errdetail("Its analyzer, or a library behind it, has changed."),
						errhint("REINDEX it.")));

	(void) rows_decode(index, &rows, &(RowSink){start_row, digest_tokens, checker});
	finish_row(checker, false);
	for (int i = 0; i < meta.nsegments; i++)
	{
		if (record_segment(checker, checker->view->segments->segments[i]) != meta.segments[i].ndead)
			report_damage(index, "A segment's dead rows differ from their count in the metapage.");
	}
	segment_set_unpin(checker->view->segments);
}

static void
record_table_row(Relation index, ItemPointer tid, Datum *values, bool *isnull, bool alive,
				 void *arg)
{
	Checker *checker = arg;

	row_tokenize(index, checker->tokenizer, *tid, values, isnull,
				 &(RowSink){start_row, digest_tokens, checker});
	finish_row(checker, true);
}

/* Scans as a concurrent build does: the snapshot's rows, each under the TID of its HOT root. */
static void
record_table(Checker *checker, Snapshot snapshot)
{
	IndexInfo *info = BuildIndexInfo(checker->index);
	TableScanDesc scan = table_beginscan_strat(checker->heap, snapshot, 0, NULL, true, true);

	info->ii_Concurrent = true;
	checker->tokenizer = tokenizer_create(index_analyzer(checker->index), TOKENIZE_HIDDEN);
	(void) table_index_build_scan(checker->heap, checker->index, info, true, false,
								  record_table_row, checker, scan);
}

static void
report_row(const Checker *checker, const RowRecord *record, const char *fault)
{
	report_damage(checker->index, psprintf("Row (%u,%u) %s.", pg_ntoh32(record->block),
										   pg_ntoh16(record->offset), fault));
}

/* Whether the table has kept the slot, for a row that is dead, not yet visible, or pruned. */
static bool
slot_is_taken(Relation heap, const RowRecord *record)
{
	BlockNumber block = pg_ntoh32(record->block);
	OffsetNumber offset = pg_ntoh16(record->offset);
	Buffer buffer;
	Page page;
	bool taken;

	if (heap->rd_tableam != GetHeapamTableAmRoutine())
		return true;
	if (block >= RelationGetNumberOfBlocks(heap))
		return false;
	buffer = ReadBuffer(heap, block);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	page = BufferGetPage(buffer);
	taken = offset >= FirstOffsetNumber && offset <= PageGetMaxOffsetNumber(page) &&
			ItemIdIsUsed(PageGetItemId(page, offset));
	UnlockReleaseBuffer(buffer);
	return taken;
}

static bool
next_record(Checker *checker, RowRecord *record)
{
	Datum datum;

	CHECK_FOR_INTERRUPTS();
	if (!tuplesort_next_datum(checker->records, &datum))
		return false;
	memcpy(record, DatumGetPointer(datum), sizeof(RowRecord));
	pfree(DatumGetPointer(datum));
	return true;
}

static void
compare_records(Checker *checker)
{
	RowRecord next;
	bool more = next_record(checker, &next);

	while (more)
	{
		RowRecord record = next;
		bool same_row;

		if (record.from_table)
			report_row(checker, &record, "is in the table but not in the index");
		more = next_record(checker, &next);
		same_row = more && next.block == record.block && next.offset == record.offset;

		if (same_row && next.from_table)
		{
			if (next.digest != record.digest)
				report_row(checker, &record, "has other words in the index than in the table");
			more = next_record(checker, &next);
		}
		/* A VACUUM that came after the view may have freed the slot, and an insert taken it. */
		else if ((same_row || !slot_is_taken(checker->heap, &record)) &&
				 !index_view_outdated_by_vacuum(checker->view))
			report_row(checker, &record,
					   same_row ? "is in the index twice" : "is in the index but not in the table");
	}
}

void
index_check(Relation heap, Relation index)
{
	Snapshot snapshot = RegisterSnapshot(GetTransactionSnapshot());
	Checker checker = {.heap = heap, .index = index};

	/* An index built over broken HOT chains is right only for snapshots newer than itself. */
	if (index->rd_index->indcheckxmin && IsolationUsesXactSnapshot() &&
		!TransactionIdPrecedes(HeapTupleHeaderGetXmin(index->rd_indextuple->t_data),
							   snapshot->xmin))
		ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
						errmsg("index \"%s\" is too new for this transaction's snapshot",
							   RelationGetRelationName(index))));

	/* No lock holds replay still, so a standby cannot tell who owns which page. */
	if (!RecoveryInProgress())
		(void) flush_lock_and_survey(index);

	checker.records =
		tuplesort_begin_datum(UUIDOID, lookup_type_cache(UUIDOID, TYPECACHE_LT_OPR)->lt_opr,
							  InvalidOid, false, maintenance_work_mem, NULL, TUPLESORT_NONE);
	record_index(&checker);
	record_table(&checker, snapshot);
	tuplesort_performsort(checker.records);
	compare_records(&checker);
	tuplesort_end(checker.records);
	UnregisterSnapshot(snapshot);
}
