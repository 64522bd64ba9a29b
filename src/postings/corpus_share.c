/*
 * corpus_share.c
 *		Letting workers read the corpus that they helped to invert.
 */
#include "postgres.h"

#include "postings/corpus_internal.h"

typedef struct SharedCorpus
{
	dsm_handle postings;
	int64 docs[FLEXIBLE_ARRAY_MEMBER]; /* a copy of the DocTable, aligned */
} SharedCorpus;

int
corpus_nworkers(const Corpus *corpus)
{
	return corpus->part != NULL ? inversion_nworkers(corpus->part->inversion) : 0;
}

RunSet *
corpus_runs(const Corpus *corpus)
{
	return corpus->part->runs;
}

size_t
corpus_shared_size(const Corpus *corpus)
{
	return offsetof(SharedCorpus, docs) + doc_table_copy_size(corpus->part->docs);
}

void
corpus_share(const Corpus *corpus, void *space)
{
	SharedCorpus *shared = space;

	shared->postings = inversion_handle(corpus->part->inversion);
	doc_table_copy(corpus->part->docs, (char *) shared->docs);
}

Corpus *
corpus_attach(void *space)
{
	SharedCorpus *shared = space;
	Corpus *corpus = palloc0(sizeof(Corpus));

	corpus->part = palloc0(sizeof(Part));
	corpus->part->runs = inversion_attach(shared->postings);
	corpus->part->docs = doc_table_attach((char *) shared->docs);
	return corpus;
}

void
corpus_detach(Corpus *corpus)
{
	run_set_close(corpus->part->runs);
}
