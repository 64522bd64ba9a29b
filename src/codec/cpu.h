/*
 * cpu.h
 *		Choice between the AVX2 and the portable code paths, at run time.
 */
#ifndef INVIDX_CPU_H
#define INVIDX_CPU_H

#include <stdbool.h>

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#define INVIDX_HAVE_AVX2 1
#define AVX2_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#endif

/* Whether AVX2_TARGET functions may be called.  Both paths give the same results. */
extern bool cpu_use_avx2;

extern void cpu_allow_avx2(bool allowed);

#endif
