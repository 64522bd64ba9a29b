/*
 * parse_synonyms.c
 *		Finds the words of a query that have synonyms.
 *
 * Synonyms come as groups of texts that mean the same.  Each text is analyzed as the query is, and
 * is found wherever the query has the same words in a row.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "compat.h"
#include "query/parser.h"

/* One text of a group.  Its words follow those of the query while the group is looked at. */
typedef struct Member
{
	int first;
	int limit;
	int term; /* -1 until it is needed */
} Member;

static void
report_malformed(void)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("synonyms must be an array of arrays of strings"),
					errhint("For example: [[\"dataframe\", \"data frame\"]].")));
}

static JsonbContainer *
require_array(JsonbContainer *container)
{
	if (!JsonContainerIsArray(container) || JsonContainerIsScalar(container))
		report_malformed();
	return container;
}

static JsonbValue *
require_element(JsonbContainer *array, uint32 index, enum jbvType type)
{
	JsonbValue *element = getIthJsonbValueFromContainer(array, index);

	CHECK_FOR_INTERRUPTS();
	if (element->type != type)
		report_malformed();
	return element;
}

static bool
occurs_at(const Parser *parser, const Member *member, int first)
{
	for (int i = 0; i < member->limit - member->first; i++)
	{
		const Word *typed = &parser->words[first + i];
		const Spelling *listed = &parser->words[member->first + i].exact;

		if ((i > 0 && typed->starts_clause) || typed->exact.length != listed->length ||
			memcmp(typed->exact.word, listed->word, listed->length) != 0)
			return false;
	}
	return true;
}

static void
add_synonym(Parser *parser, int first, int limit, Member *member)
{
	const Word *last = &parser->words[member->limit - 1];
	Synonym *synonym = palloc(sizeof(Synonym));

	if (member->term < 0)
		member->term = parser_make_term(parser, member->first, member->limit);
	*synonym = (Synonym){first, limit, member->term,
						 last->position + last->width - parser->words[member->first].position};
	for (int i = first; i < limit; i++)
	{
		parser_count_expansion(parser);
		parser->words[i].synonyms = lappend(parser->words[i].synonyms, synonym);
	}
}

static void
apply_group(Parser *parser, JsonbContainer *group)
{
	int nwords = parser->nwords;
	Member *members = palloc(JsonContainerSize(group) * sizeof(Member));
	Member *end = members;

	for (uint32 i = 0; i < JsonContainerSize(group); i++)
	{
		JsonbValue *string = require_element(group, i, jbvString);

		*end = (Member){.first = parser->nwords, .term = -1};
		parser_read_words(parser, string->val.string.val, string->val.string.len);
		end->limit = parser->nwords;
		if (end->first < end->limit)
			end++;
		pfree(string);
	}
	for (Member *member = members; member < end; member++)
	{
		int length = member->limit - member->first;

		for (int first = 0; first + length <= nwords; first++)
		{
			CHECK_FOR_INTERRUPTS();
			if (!occurs_at(parser, member, first))
				continue;
			for (Member *other = members; other < end; other++)
				if (other != member)
					add_synonym(parser, first, first + length, other);
		}
	}
	parser->nwords = nwords;
	pfree(members);
}

void
parser_find_synonyms(Parser *parser)
{
	Jsonb *synonyms = unconstify(Jsonb *, parser->source->synonyms);
	JsonbContainer *groups = require_array(&synonyms->root);

	if (VARSIZE(synonyms) > SYNONYMS_MAX_BYTES)
		report_query_limit("bytes of synonyms", SYNONYMS_MAX_BYTES);
	for (uint32 i = 0; i < JsonContainerSize(groups); i++)
		apply_group(parser, require_array(require_element(groups, i, jbvBinary)->val.binary.data));
}
