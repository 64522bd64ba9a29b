/*
 * agreement.h
 *		The one analyzer that the origins of a text agree on.
 */
#ifndef INVIDX_AGREEMENT_H
#define INVIDX_AGREEMENT_H

#include "analysis/analyzer.h"
#include "planner/origin.h"

typedef struct Agreement
{
	const Analyzer *analyzer; /* NULL if there is none */
	const char *obstacle;     /* then, a sentence that says why */
	bool only_foreign;        /* foreign tables are the only obstacle */
	List *relations;          /* the tables and indexes whose change could change the answer */
} Agreement;

extern Agreement agree_on_analyzer(const Trace *trace);

extern void report_unknown_analyzer(const char *obstacle, const char *hint)
	__attribute__((noreturn));

#endif
