/*
 * corpus_read.c
 *		A corpus's postings as entries: from its only part, or from the merge of its written ones.
 */
#include "postgres.h"

#include "codec/varint.h"
#include "postings/corpus_internal.h"

#define INITIAL_ENTRIES 128

/* A group ends at this size, which bounds the reader's memory where names are long. */
#define GROUP_BYTES (RUN_MAX_PAYLOAD / 2)

struct CorpusReader
{
	const Corpus *corpus;
	Entry *entries;
	SpelledName *spelled;
	int max_entries;

	PostingReader *postings; /* for a part */
	uint64 unfinished_count;

	RunMerge *merge; /* for written parts */
	bool in_word;
	ColumnWord word;
	StringInfoData group;
};

CorpusReader *
corpus_read_range(Corpus *corpus, const ColumnWord *from, const ColumnWord *to)
{
	CorpusReader *reader = palloc0(sizeof(CorpusReader));

	reader->corpus = corpus;
	reader->max_entries = INITIAL_ENTRIES;
	reader->entries = palloc(INITIAL_ENTRIES * sizeof(Entry));
	reader->spelled = palloc(INITIAL_ENTRIES * sizeof(SpelledName));
	if (corpus->part != NULL)
		reader->postings = posting_reader_begin(corpus->part->runs, from, to);
	else
	{
		reader->merge = run_merge_begin(corpus->parts, NULL);
		initStringInfo(&reader->group);
	}
	return reader;
}

CorpusReader *
corpus_read(Corpus *corpus)
{
	return corpus_read_range(corpus, NULL, NULL);
}

void
corpus_reader_end(CorpusReader *reader)
{
	if (reader->postings != NULL)
		posting_reader_end(reader->postings);
	else
	{
		run_merge_end(reader->merge);
		pfree(reader->group.data);
	}
	pfree(reader->entries);
	pfree(reader->spelled);
	pfree(reader);
}

static void
make_room(CorpusReader *reader, int nentries)
{
	if (likely(nentries <= reader->max_entries))
		return;
	reader->max_entries = 2 * nentries;
	reader->entries = repalloc_huge(reader->entries, reader->max_entries * sizeof(Entry));
	reader->spelled = repalloc_huge(reader->spelled, reader->max_entries * sizeof(SpelledName));
}

static int
next_entries_of_part(CorpusReader *reader)
{
	const Postings *postings;
	int nentries = 0;

	while (nentries == 0 && (postings = posting_reader_next(reader->postings)) != NULL)
	{
		make_room(reader, postings->ndocs);
		doc_table_describe(reader->corpus->part->docs, postings, reader->entries, reader->spelled);
		reader->entries[0].count += reader->unfinished_count;
		nentries = postings->ndocs - postings->unfinished;
		reader->unfinished_count = postings->unfinished ? reader->entries[nentries].count : 0;
	}
	return nentries;
}

static void
write_group(Corpus *corpus, const ColumnWord *word, StringInfo group)
{
	for (int done = 0; done < group->len;)
	{
		uint8 *payload = run_reserve(corpus->parts, word->word, word->length);
		int size = Min(group->len - done, RUN_MAX_PAYLOAD - 1);

		memcpy(payload + 1, group->data + done, size);
		done += size;
		payload[0] = done == group->len;
		run_commit(corpus->parts, (RecordHeader){.doc = corpus->nparts,
												 .length = word->length,
												 .payload_size = size + 1});
	}
	resetStringInfo(group);
}

static inline void
append_to_group(StringInfo group, const Entry *entry)
{
	int room = 3 * VARINT_MAX_BYTES + NAME_READABLE_BYTES + (int) entry->name_length;
	uint8 *out;

	if (unlikely(group->maxlen - group->len <= room))
		enlargeStringInfo(group, room);
	out = (uint8 *) group->data + group->len;
	out = varint_put(out, entry->count);
	out = varint_put(out, entry->doc_length);
	out = varint_put(out, entry->name_length);
	group->len = (int) (copy_name((char *) out, entry) - group->data);
}

void
corpus_write_part(Corpus *corpus)
{
	CorpusReader *reader = corpus_read(corpus);
	const ColumnWord *word;
	StringInfoData group;

	initStringInfo(&group);
	while ((word = corpus_next_word(reader)) != NULL)
	{
		for (int nentries; (nentries = next_entries_of_part(reader)) > 0;)
		{
			for (int i = 0; i < nentries; i++)
			{
				append_to_group(&group, &reader->entries[i]);
				if (group.len >= GROUP_BYTES)
					write_group(corpus, word, &group);
			}
		}
		write_group(corpus, word, &group);
	}
	run_end(corpus->parts);
	corpus->nparts++;
}

/* Moves past the current record, and returns whether it was the last of its group. */
static bool
take_piece(CorpusReader *reader)
{
	const Record *record = run_merge_peek(reader->merge);
	const uint8 *payload = record_payload(record);
	bool is_last = payload[0];

	appendBinaryStringInfoNT(&reader->group, (const char *) payload + 1,
							 record->header.payload_size - 1);
	run_merge_advance(reader->merge);
	record = run_merge_peek(reader->merge);
	reader->in_word = record != NULL && record_compare_word(record, &reader->word) == 0;
	return is_last;
}

static int
next_entries_of_merge(CorpusReader *reader)
{
	StringInfo group = &reader->group;
	ByteReader in;
	int nentries = 0;

	if (!reader->in_word)
		return 0;
	resetStringInfo(group);
	while (!take_piece(reader))
		;
	enlargeStringInfo(group, NAME_READABLE_BYTES);
	in = (ByteReader){(const uint8 *) group->data, (const uint8 *) group->data + group->len};
	while (in.next < in.end)
	{
		Entry *entry;

		make_room(reader, nentries + 1);
		entry = &reader->entries[nentries++];
		entry->count = varint_get(&in);
		entry->doc_length = varint_get(&in);
		entry->name_length = (uint32) varint_get(&in);
		entry->name = (const char *) bytes_get(&in, entry->name_length);
	}
	return nentries;
}

const ColumnWord *
corpus_next_word(CorpusReader *reader)
{
	const Record *record;

	if (reader->postings != NULL)
		return posting_reader_next_word(reader->postings);
	while (next_entries_of_merge(reader) > 0)
		;
	record = run_merge_peek(reader->merge);
	if (record == NULL)
		return NULL;
	record_copy_word(record, &reader->word);
	reader->in_word = true;
	return &reader->word;
}

int
corpus_next_entries(CorpusReader *reader, const Entry **entries)
{
	int nentries =
		reader->postings != NULL ? next_entries_of_part(reader) : next_entries_of_merge(reader);

	*entries = reader->entries;
	return nentries;
}
