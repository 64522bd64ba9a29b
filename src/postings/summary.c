/*
 * summary.c
 *		Summarizing one word.
 */
#include "postgres.h"

#include "analysis/encoding.h"
#include "postings/summary.h"

/* Starts the buffer with the word, and returns where the string's header is. */
static int
begin_summary(const ColumnWord *word, SummaryString string, StringInfo buffer)
{
	uint32 length;
	const char *bytes = word_to_server(word->word, word->length, &length);
	int start = (int) (offsetof(Summary, texts) + INTALIGN(VARHDRSZ + length));
	text *word_text;

	buffer->len = 0;
	enlargeStringInfo(buffer, start + VARHDRSZ);
	word_text = (text *) ((Summary *) buffer->data)->texts;
	SET_VARSIZE(word_text, VARHDRSZ + length);
	memcpy(VARDATA(word_text), bytes, length);
	buffer->len = start + VARHDRSZ;
	if (string == SUMMARY_LINE)
	{
		appendBinaryStringInfoNT(buffer, bytes, (int) length);
		appendStringInfoCharMacro(buffer, '\t');
	}
	if (bytes != word->word)
		pfree(unconstify(char *, bytes));
	return start;
}

const Summary *
summarize_next_word(CorpusReader *reader, SummaryString string, StringInfo buffer, size_t limit)
{
	const ColumnWord *word = corpus_next_word(reader);
	Summary totals = {0};
	const Entry *entries;
	int start;

	buffer->len = 0;
	if (word == NULL)
		return NULL;
	start = begin_summary(word, string, buffer);
	for (int nentries; (nentries = corpus_next_entries(reader, &entries)) > 0;)
	{
		totals.docs += nentries;
		for (int i = 0; i < nentries; i++)
			totals.total += (int64) entries[i].count;
		if (string != SUMMARY_EMPTY && !append_items(buffer, entries, nentries))
			report_long_postings(summary_word((Summary *) buffer->data));
		if ((size_t) buffer->len > limit)
			return NULL;
	}
	if (string == SUMMARY_POSTINGS)
		buffer->len--; /* the last tab */
	SET_VARSIZE(buffer->data + start, buffer->len - start);
	return memcpy(buffer->data, &totals, offsetof(Summary, texts));
}
