/*
 * invidx.c
 *		Module start-up.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/guc.h"

#include "codec/cpu.h"
#include "index/options.h"
#include "planner/batch_join.h"
#include "planner/hooks.h"
#include "planner/lookup.h"
#include "planner/stream.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

static bool enable_simd = true;

static void
assign_enable_simd(bool allowed, void *extra)
{
	cpu_allow_avx2(allowed);
}

void
_PG_init(void)
{
	DefineCustomBoolVariable("invidx.enable_simd", "Uses AVX2 instructions where the CPU has them.",
							 "Results are the same either way.", &enable_simd, true, PGC_USERSET,
							 GUC_NOT_IN_SAMPLE, NULL, assign_enable_simd, NULL);

	index_options_init();
	planner_install_hooks();
	lookup_install_hooks();
	stream_install_hook();
	batch_join_install_hook();

	MarkGUCPrefixReserved("invidx");
}
