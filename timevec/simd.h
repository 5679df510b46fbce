/* One small set of vector operations for each instruction set, and the choice among them at run time.
 *
 * sgns.h is written once in these operations and included once for each set. Only the functions marked TARGET use
 * instructions beyond the platform's baseline, so one binary runs on every processor.
 */
#ifndef TIMEVEC_SIMD_H
#define TIMEVEC_SIMD_H

#include <math.h>
#include <stddef.h>

#if defined(__x86_64__) || defined(_M_X64)
#define TIMEVEC_X86
#include <immintrin.h>
#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#else
#error "timevec needs an x86-64 or arm64 processor"
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define INLINE static __forceinline
#define COMPILE_FOR(features)
#define UNROLLED
#ifdef TIMEVEC_X86
#define PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define PREFETCH(address) __prefetch(address)
#endif
#else
#define INLINE static inline __attribute__((always_inline))
#define COMPILE_FOR(features) __attribute__((target(features)))
#define UNROLLED _Pragma("GCC unroll 16")
#define PREFETCH(address) __builtin_prefetch(address)
#endif

#include "sgns_types.h"

/* Each set defines:
 *   LANES, CHUNKS   floats in a vector; vectors of one row that fit in registers during an update
 *   OP(name)        the lane-wise operation add, sub, mul, div, min or max
 *   FMA(a, b, c)    a * b + c
 *   AS_EXPONENT(x)  the float whose exponent field is the lowest nine bits of x
 *   totals(v)       a vector whose lane i is the sum of the lanes of v[i]
 */

#define NAME(name) name##_baseline
#define TARGET
#define LANES 4
#define CHUNKS 1
#ifdef TIMEVEC_X86
#define vec __m128
#define OP(name) _mm_##name##_ps
#define LOAD _mm_loadu_ps
#define STORE _mm_storeu_ps
#define SPLAT _mm_set1_ps
#define FMA(a, b, c) _mm_add_ps(_mm_mul_ps(a, b), c)
#define AS_EXPONENT(x) _mm_castsi128_ps(_mm_slli_epi32(_mm_castps_si128(x), 23))
INLINE vec totals_baseline(const vec *v) {
    vec low = _mm_add_ps(_mm_unpacklo_ps(v[0], v[1]), _mm_unpackhi_ps(v[0], v[1]));
    vec high = _mm_add_ps(_mm_unpacklo_ps(v[2], v[3]), _mm_unpackhi_ps(v[2], v[3]));
    return _mm_add_ps(_mm_movelh_ps(low, high), _mm_movehl_ps(high, low));
}
#else
#undef CHUNKS
#define CHUNKS 2
#define vec float32x4_t
#define OP(name) v##name##q_f32
#define LOAD vld1q_f32
#define STORE vst1q_f32
#define SPLAT vdupq_n_f32
#define FMA(a, b, c) vfmaq_f32(c, a, b)
#define AS_EXPONENT(x) vreinterpretq_f32_s32(vshlq_n_s32(vreinterpretq_s32_f32(x), 23))
INLINE vec totals_baseline(const vec *v) { return vpaddq_f32(vpaddq_f32(v[0], v[1]), vpaddq_f32(v[2], v[3])); }
#endif
#include "sgns.h"

#ifdef TIMEVEC_X86

#define NAME(name) name##_avx2
#define TARGET COMPILE_FOR("avx2,fma")
#define LANES 8
#define CHUNKS 1
#define vec __m256
#define OP(name) _mm256_##name##_ps
#define LOAD _mm256_loadu_ps
#define STORE _mm256_storeu_ps
#define SPLAT _mm256_set1_ps
#define FMA _mm256_fmadd_ps
#define AS_EXPONENT(x) _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(x), 23))
/* Within each 128-bit part, lane i becomes that part's sum of v[i]. */
#define PART_TOTALS(v, result)                                                                 \
    {                                                                                          \
        vec low = OP(add)(OP(unpacklo)((v)[0], (v)[1]), OP(unpackhi)((v)[0], (v)[1]));         \
        vec high = OP(add)(OP(unpacklo)((v)[2], (v)[3]), OP(unpackhi)((v)[2], (v)[3]));        \
        result = OP(add)(OP(shuffle)(low, high, 0x44), OP(shuffle)(low, high, 0xEE));          \
    }
TARGET INLINE vec totals_avx2(const vec *v) {
    vec a, b;
    PART_TOTALS(v, a)
    PART_TOTALS(v + 4, b)
    return _mm256_add_ps(_mm256_permute2f128_ps(a, b, 0x20), _mm256_permute2f128_ps(a, b, 0x31));
}
#include "sgns.h"

#define NAME(name) name##_avx512
#define TARGET COMPILE_FOR("avx512f")
#define LANES 16
#define CHUNKS 3
#define vec __m512
#define OP(name) _mm512_##name##_ps
#define LOAD _mm512_loadu_ps
#define STORE _mm512_storeu_ps
#define SPLAT _mm512_set1_ps
#define FMA _mm512_fmadd_ps
#define AS_EXPONENT(x) _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(x), 23))
TARGET INLINE vec add_neighbouring_parts(vec a, vec b) {
    return _mm512_add_ps(_mm512_shuffle_f32x4(a, b, 0x88), _mm512_shuffle_f32x4(a, b, 0xDD));
}
TARGET INLINE vec totals_avx512(const vec *v) {
    vec a, b, c, d;
    PART_TOTALS(v, a)
    PART_TOTALS(v + 4, b)
    PART_TOTALS(v + 8, c)
    PART_TOTALS(v + 12, d)
    return add_neighbouring_parts(add_neighbouring_parts(a, b), add_neighbouring_parts(c, d));
}
#include "sgns.h"

static const Variant *const VARIANTS[] = {&variant_baseline, &variant_avx2, &variant_avx512};

/* How many of VARIANTS this processor and its operating system can run. */
static inline int usable_variants(void) {
#if defined(_MSC_VER) && !defined(__clang__)
    const int fma_and_saved_state = 1 << 12 | 1 << 27;
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    if ((basic[2] & fma_and_saved_state) != fma_and_saved_state) return 1;
    if ((_xgetbv(0) & 0x06) != 0x06 || !(extended[1] & 1 << 5)) return 1;
    return (_xgetbv(0) & 0xE6) == 0xE6 && (extended[1] & 1 << 16) ? 3 : 2;
#else
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 1;
    return __builtin_cpu_supports("avx512f") ? 3 : 2;
#endif
}

#else
static const Variant *const VARIANTS[] = {&variant_baseline};
static inline int usable_variants(void) { return 1; }
#endif

#endif
