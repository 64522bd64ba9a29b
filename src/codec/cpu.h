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

/*
 * Defines name(params) from the always-inline name_body(params), compiled once for each path: the
 * same C, but free to use POPCNT and BMI where the CPU has them.  It cannot return void.
 */
#ifdef INVIDX_HAVE_AVX2
#define CPU_DISPATCH(type, name, params, args)                                                     \
	static AVX2_TARGET type name##_avx2 params                                                     \
	{                                                                                              \
		return name##_body args;                                                                   \
	}                                                                                              \
	type name params                                                                               \
	{                                                                                              \
		return cpu_use_avx2 ? name##_avx2 args : name##_body args;                                 \
	}
#else
#define CPU_DISPATCH(type, name, params, args)                                                     \
	type name params                                                                               \
	{                                                                                              \
		return name##_body args;                                                                   \
	}
#endif

#define CACHE_LINE_BYTES 64

#define ALWAYS_INLINE inline __attribute__((always_inline))

#endif
