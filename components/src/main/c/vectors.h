/*
 * What the kernels' formulas are made of: the compiler's vector types, and for each CPU level the
 * conversions between floats and the two 16-bit formats. Those round to nearest even, keep
 * subnormals, and give the same bits at every level. A NaN to be narrowed must be canonical.
 */
#ifndef TUTTI_VECTORS_H
#define TUTTI_VECTORS_H

#include <stdint.h>

/* `V` is the operands' vector type and `M` that of their comparisons, with lanes of 0 or ~0. */
#define SELECT(mask, a, b) ((V)(((mask) & (M)(a)) | (~(mask) & (M)(b))))
#define NAN_WHERE(mask, a) SELECT(mask, (V){0} + __builtin_nanf(""), a)
#define CANONICAL(value)        \
  ({                            \
    V raw = (value);            \
    NAN_WHERE(raw != raw, raw); \
  })

#define TARGET_baseline
#define TARGET_avx2 __attribute__((target("avx2,f16c")))
#define TARGET_avx512 __attribute__((target("avx512f,avx512bw,avx512dq")))
#define INLINE(level) static inline __attribute__((always_inline)) TARGET_##level

/* Names a level's vector of each floating type. One of 16-bit numbers widens to one of floats. */
#define VECTORS(level, width)                                                 \
  typedef float float_##level __attribute__((vector_size(width)));            \
  typedef double double_##level __attribute__((vector_size(width)));          \
  typedef uint32_t bits_##level __attribute__((vector_size(width)));          \
  typedef uint16_t float16_##level __attribute__((vector_size((width) / 2))); \
  typedef float16_##level bfloat16_##level;

/* Not AVX512_BF16's instruction, which flushes subnormals. */
#define BFLOAT16_CONVERSIONS(level)                                         \
  INLINE(level) float_##level widen_bfloat16_##level(bfloat16_##level x) {  \
    return (float_##level)(extend_##level(x) << 16);                        \
  }                                                                         \
  INLINE(level) bfloat16_##level narrow_bfloat16_##level(float_##level x) { \
    bits_##level bits = (bits_##level)x;                                    \
    return truncate_##level((bits + 0x7fff + (bits >> 16 & 1)) >> 16);      \
  }

#if __GNUC__ >= 9 || defined(__clang__)
#define CONVERT_LANES __builtin_convertvector
#else
#define CONVERT_LANES(x, To) ((To){x[0], x[1], x[2], x[3]})
#endif

VECTORS(baseline, 16)

INLINE(baseline) bits_baseline extend_baseline(float16_baseline x) {
  return CONVERT_LANES(x, bits_baseline);
}

INLINE(baseline) float16_baseline truncate_baseline(bits_baseline x) {
  return CONVERT_LANES(x, float16_baseline);
}

BFLOAT16_CONVERSIONS(baseline)

/* The exponents' biases differ by 112. Floating arithmetic normalises and rounds subnormals. */
INLINE(baseline) float_baseline widen_float16_baseline(float16_baseline x) {
  typedef bits_baseline V;
  typedef __typeof__((V){0} < 0) M;
  V bits = extend_baseline(x), normal = ((bits & 0x7fff) << 13) + (112 << 23);
  V subnormal = (V)((float_baseline)(normal + (1 << 23)) - 0x1p-14f);
  V finite = SELECT((M)normal < 113 << 23, subnormal, normal);
  V special = (V)((M)normal >= 143 << 23) & 0x7f800000;
  return (float_baseline)(finite | special | (bits & 0x8000) << 16);
}

INLINE(baseline) float16_baseline narrow_float16_baseline(float_baseline x) {
  typedef bits_baseline V;
  typedef __typeof__(x < x) M;
  V magnitude = (V)x & 0x7fffffff;
  V normal = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  V subnormal = (V)((float_baseline)magnitude + 0.5f) - (126 << 23);
  V finite = SELECT((M)magnitude < 113 << 23, subnormal, normal);
  V special = ((V)(x != x) & 0x200) | 0x7c00;
  return truncate_baseline(SELECT((M)magnitude < 143 << 23, finite, special) |
                           ((V)x >> 16 & 0x8000));
}

#ifdef __x86_64__
#include <immintrin.h>

VECTORS(avx2, 32)

INLINE(avx2) bits_avx2 extend_avx2(float16_avx2 x) {
  return (bits_avx2)_mm256_cvtepu16_epi32((__m128i)x);
}

INLINE(avx2) float16_avx2 truncate_avx2(bits_avx2 x) {
  return (float16_avx2)_mm_packus_epi32(_mm256_castsi256_si128((__m256i)x),
                                        _mm256_extracti128_si256((__m256i)x, 1));
}

BFLOAT16_CONVERSIONS(avx2)

INLINE(avx2) float_avx2 widen_float16_avx2(float16_avx2 x) { return _mm256_cvtph_ps((__m128i)x); }

INLINE(avx2) float16_avx2 narrow_float16_avx2(float_avx2 x) {
  return (float16_avx2)_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
}

VECTORS(avx512, 64)

INLINE(avx512) bits_avx512 extend_avx512(float16_avx512 x) {
  return (bits_avx512)_mm512_cvtepu16_epi32((__m256i)x);
}

INLINE(avx512) float16_avx512 truncate_avx512(bits_avx512 x) {
  return (float16_avx512)_mm512_cvtepi32_epi16((__m512i)x);
}

BFLOAT16_CONVERSIONS(avx512)

INLINE(avx512) float_avx512 widen_float16_avx512(float16_avx512 x) {
  return _mm512_cvtph_ps((__m256i)x);
}

INLINE(avx512) float16_avx512 narrow_float16_avx512(float_avx512 x) {
  return (float16_avx512)_mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
}

/* Gives X(..., level) for each level. */
#define EACH_LEVEL(X, ...) X(__VA_ARGS__, baseline) X(__VA_ARGS__, avx2) X(__VA_ARGS__, avx512)
#else
#define EACH_LEVEL(X, ...) X(__VA_ARGS__, baseline)
#endif

#endif
