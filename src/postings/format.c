/*
 * format.c
 *		Writing posting strings, and the lines of the Hadoop jobs.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "compat.h"
#include "postings/format.h"

/* The arrow, the count and the tab. */
#define ITEM_TAIL_MAX_BYTES (3 + MAXINT8LEN + 1)

void
doc_type_init(DocType *doc, Oid type, MemoryContext context)
{
	TypeCacheEntry *cached;
	Oid output;
	bool is_varlena;

	type = getBaseType(type);
	cached = lookup_type_cache(type, TYPECACHE_CMP_PROC_FINFO);
	doc->length = cached->typlen;
	doc->by_value = cached->typbyval;
	doc->compare = &cached->cmp_proc_finfo;
	if (type == INT2OID || type == INT4OID || type == INT8OID)
		doc->kind = DOC_INTEGER;
	else if (type == TEXTOID || type == VARCHAROID)
		doc->kind = DOC_TEXT;
	else
		doc->kind = DOC_OTHER;

	if (!OidIsValid(cached->cmp_proc))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FUNCTION),
						errmsg("documents of type %s cannot be ordered", format_type_be(type)),
						errhint("Cast them to text.")));
	getTypeOutputInfo(type, &output, &is_varlena);
	fmgr_info_cxt(output, &doc->output, context);
}

int
doc_compare(const DocType *doc, Datum a, Datum b)
{
	return DatumGetInt32(FunctionCall2Coll(doc->compare, C_COLLATION_OID, a, b));
}

static bool
breaks_item(const char *name, size_t length)
{
	bool breaks = length == 0 || name[0] == '"';

	for (size_t i = 0; i < length; i++)
		breaks |= (name[i] == '\t') | (name[i] == '\n') | (name[i] == '\r');
	return breaks;
}

static void
append_name(StringInfo out, const char *name, size_t length, bool quoted)
{
	if (!quoted)
	{
		appendBinaryStringInfo(out, name, (int) length);
		return;
	}
	appendStringInfoChar(out, '"');
	for (size_t i = 0; i < length; i++)
	{
		if (name[i] == '"')
			appendStringInfoCharMacro(out, '"');
		appendStringInfoCharMacro(out, name[i]);
	}
	appendStringInfoChar(out, '"');
}

void
append_item_name(StringInfo out, const char *name, size_t length)
{
	append_name(out, name, length, breaks_item(name, length));
}

bool
append_items(StringInfo out, const Entry *entries, int nentries)
{
	size_t room = (size_t) nentries * ITEM_TAIL_MAX_BYTES;
	char *next;

	for (int i = 0; i < nentries; i++)
		room += entries[i].name_length;
	if (out->len + room > POSTINGS_MAX_BYTES)
		return false;
	enlargeStringInfo(out, (int) room);

	next = out->data + out->len;
	for (const Entry *entry = entries; entry < entries + nentries; entry++)
	{
		next = copy_name(next, entry);
		*next++ = '-';
		*next++ = '-';
		*next++ = '>';
		if (likely(entry->count < 10))
			*next++ = (char) ('0' + entry->count);
		else
			next += pg_ulltoa_n(entry->count, next);
		*next++ = '\t';
	}
	out->len = (int) (next - out->data);
	return true;
}

void
report_long_postings(const text *word)
{
	ereport(ERROR,
			(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			 word != NULL ? errmsg("the postings of word \"%s\" exceed 1 GB", text_to_cstring(word))
						  : errmsg("a posting string exceeds 1 GB"),
			 errhint("Use invidx_counts, which returns a row for each document.")));
}

/* A key is split at its last "--", unless it ends in a quoted name. */
static bool
breaks_key(const char *name, size_t length)
{
	if (breaks_item(name, length) || name[0] == '-' || name[length - 1] == '"')
		return true;
	for (size_t i = 1; i < length; i++)
	{
		if (name[i - 1] == '-' && name[i] == '-')
			return true;
	}
	return false;
}

void
append_counts_tail(StringInfo out, const Entry *entry)
{
	appendBinaryStringInfo(out, "--", 2);
	append_name(out, entry->name, entry->name_length, breaks_key(entry->name, entry->name_length));
	enlargeStringInfo(out, 1 + MAXINT8LEN);
	out->data[out->len++] = '\t';
	out->len += pg_ulltoa_n(entry->count, out->data + out->len);
}
