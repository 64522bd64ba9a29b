/*
 * cpu.c
 *		Choice between the AVX2 and the portable code paths, at run time.
 */
#include "codec/cpu.h"

bool cpu_use_avx2 = false;

void
cpu_allow_avx2(bool allowed)
{
#ifdef INVIDX_HAVE_AVX2
	cpu_use_avx2 = allowed && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#endif
}
