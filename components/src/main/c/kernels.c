/*
 * The reduction kernels. Each is one formula over the compiler's vector types, so being vectorised
 * depends on no alias analysis, and every vector width, the one-element tail included, computes the
 * same thing.
 *
 * Results have the same bits on every CPU and in either operand order:
 * - Integers wrap. Sums and products use unsigned lanes, whose bits are those of signed ones.
 * - Floating MAX and MIN follow Java's Math: NaN wins, and -0.0 is below 0.0.
 * - 16-bit numbers are widened to floats, and the result is rounded to nearest even. A float has
 *   enough bits for that to be the exact result's rounding.
 * - A NaN result is Java's canonical NaN, since hardware picks a payload by operand order.
 */
#include "kernels.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "vectors.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* Formulas, over the types `V` and `M` that vectors.h describes. */
#define MAX(a, b) SELECT(a > b, a, b)
#define MIN(a, b) SELECT(a < b, a, b)
#define SUM(a, b) (a + b)
#define PROD(a, b) (a * b)
#define BAND(a, b) (a & b)
#define BOR(a, b) (a | b)
#define BXOR(a, b) (a ^ b)
#define LAND(a, b) ((V)((a != 0) & (b != 0)) & 1)
#define LOR(a, b) ((V)((a | b) != 0) & 1)
#define LXOR(a, b) ((V)((a == 0) ^ (b == 0)) & 1)

/* The loser is masked out. Of equal operands only zeros differ, and their signs are combined. */
#define FMAX(a, b) NAN_WHERE((a != a) | (b != b), ((M)a | (a < b)) & ((M)b | (b < a)))
#define FMIN(a, b) NAN_WHERE((a != a) | (b != b), ((M)a & (a <= b)) | ((M)b & (b <= a)))
#define FSUM(a, b) CANONICAL(a + b)
#define FPROD(a, b) CANONICAL(a *b)

/* The textbook product, on lanes that alternate between real and imaginary. */
#define CPROD(a, b)                                                                      \
  ({                                                                                     \
    V a_swapped = a, b_swapped = b, sign = {0};                                          \
    for (size_t lane = 0; lane < sizeof a / sizeof a[0]; lane++) {                       \
      a_swapped[lane] = a[lane ^ 1];                                                     \
      b_swapped[lane] = b[lane ^ 1];                                                     \
      sign[lane] = lane & 1 ? 1 : -1;                                                    \
    }                                                                                    \
    V real = SELECT(sign < 0, a, a_swapped), imaginary = SELECT(sign < 0, a_swapped, a); \
    CANONICAL(real *b + imaginary * b_swapped * sign);                                   \
  })

/* Every kernel over vectors, as X(formula, lane type, lanes in an element). */
#define EACH_WIDTH(X, F) X(F, uint8_t, 1) X(F, uint16_t, 1) X(F, uint32_t, 1) X(F, uint64_t, 1)
#define EACH_ORDER(X, F) \
  X(F, uint8_t, 1) X(F, uint16_t, 1) X(F, int16_t, 1) X(F, int32_t, 1) X(F, int64_t, 1)
#define EACH_REAL(X, F, lanes) X(F, float, lanes) X(F, double, lanes)
/* clang-format off */
#define EACH_KERNEL(X)                                                                \
  EACH_ORDER(X, MAX) EACH_ORDER(X, MIN) EACH_WIDTH(X, SUM) EACH_WIDTH(X, PROD)        \
  EACH_WIDTH(X, LAND) EACH_WIDTH(X, LOR) EACH_WIDTH(X, LXOR)                          \
  X(BAND, uint8_t, 1) X(BOR, uint8_t, 1) X(BXOR, uint8_t, 1)                          \
  EACH_REAL(X, FMAX, 1) EACH_REAL(X, FMIN, 1) EACH_REAL(X, FSUM, 1)                   \
  EACH_REAL(X, FPROD, 1) EACH_REAL(X, CPROD, 2)

/* Every kernel that widens 16-bit numbers, in the same form. */
#define EACH_HALF(X, F) X(F, float16, 1) X(F, bfloat16, 1)
#define EACH_HALF_KERNEL(X) \
  EACH_HALF(X, FMAX) EACH_HALF(X, FMIN) EACH_HALF(X, FSUM) EACH_HALF(X, FPROD)
/* clang-format on */

/*
 * Reduces while `width` bytes remain, from offset `at`. The empty asm hides the offset from the
 * optimiser, which would otherwise unroll and vectorise the tails to several times their size.
 */
#define LOOP(formula, T, width)                          \
  for (; at + (width) <= bytes; at += (width)) {         \
    typedef T V __attribute__((vector_size(width)));     \
    V a, b;                                              \
    typedef __typeof__(a < b) M __attribute__((unused)); \
    memcpy(&a, (const char *)left + at, sizeof a);       \
    memcpy(&b, (const char *)right + at, sizeof b);      \
    V result = formula(a, b);                            \
    memcpy((char *)to + at, &result, sizeof result);     \
    __asm__("" : "+r"(at));                              \
  }

#define KERNEL(name) static void name(const void *left, const void *right, void *to, size_t bytes)

#define BASELINE(formula, T, lanes)                            \
  __attribute__((noinline)) KERNEL(formula##_##T##_baseline) { \
    size_t at = 0;                                             \
    LOOP(formula, T, 16)                                       \
    LOOP(formula, T, lanes * sizeof(T))                        \
  }
EACH_KERNEL(BASELINE)

/* Reduces `length` bytes from `at`, which fill a vector or are padded with zeros. */
#define HALF_STEP(formula, T, level, length)                  \
  {                                                           \
    T##_##level x = {0}, y = {0};                             \
    memcpy(&x, (const char *)left + at, length);              \
    memcpy(&y, (const char *)right + at, length);             \
    typedef float_##level V;                                  \
    V a = widen_##T##_##level(x), b = widen_##T##_##level(y); \
    typedef __typeof__(a < b) M;                              \
    x = narrow_##T##_##level(formula(a, b));                  \
    memcpy((char *)to + at, &x, length);                      \
  }
#define HALF(formula, T, level)                                                  \
  TARGET_##level KERNEL(formula##_##T##_##level) {                               \
    size_t at = 0, width = sizeof(T##_##level);                                  \
    for (; at + width <= bytes; at += width) HALF_STEP(formula, T, level, width) \
    if (at < bytes) HALF_STEP(formula, T, level, bytes - at)                     \
  }
#define HALVES(formula, T, lanes) EACH_LEVEL(HALF, formula, T)
EACH_HALF_KERNEL(HALVES)

#ifdef __x86_64__
/* Arrays start anywhere in a cache line, and stores across two lines take half as long again. */
static inline size_t head_of(const void *to, size_t bytes, size_t element) {
  size_t head = -(uintptr_t)to % 64;
  return bytes >= 2048 && head % element == 0 ? head : 0;
}

/*
 * A wider kernel leaves its head and tail to the baseline, whose SSE code would stall on the dirty
 * upper halves that GCC leaves before a call within the file.
 */
#define WIDE(formula, T, lanes, level, width)                                                    \
  TARGET_##level KERNEL(formula##_##T##_##level) {                                               \
    size_t at = head_of(to, bytes, lanes * sizeof(T));                                           \
    if (at != 0) formula##_##T##_baseline(left, right, to, at);                                  \
    LOOP(formula, T, width)                                                                      \
    if (at == bytes) return;                                                                     \
    __builtin_ia32_vzeroupper();                                                                 \
    formula##_##T##_baseline((const char *)left + at, (const char *)right + at, (char *)to + at, \
                             bytes - at);                                                        \
  }
#define AVX2(formula, T, lanes) WIDE(formula, T, lanes, avx2, 32)
#define AVX512(formula, T, lanes) WIDE(formula, T, lanes, avx512, 64)
EACH_KERNEL(AVX2)
EACH_KERNEL(AVX512)

/* __builtin_cpu_supports knows this feature only from GCC 11 on. */
static bool has_f16c(void) {
  unsigned a, b, c, d;
  __cpuid(1, a, b, c, d);
  return (c & bit_F16C) != 0;
}

tutti_level tutti_best_level(void) {
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq")) return LEVEL_AVX512;
  return __builtin_cpu_supports("avx2") && has_f16c() ? LEVEL_AVX2 : LEVEL_BASELINE;
}
#else
tutti_level tutti_best_level(void) { return LEVEL_BASELINE; }
#endif

/*
 * MINLOC and MAXLOC. Packed pairs of 6 and 12 bytes fit no vector, so one loop serves all levels.
 * NaN beats every number. Ties go to the lower index, and then, between zeros or NaNs that differ,
 * to the lower bytes.
 */
#define LOCATE(name, T, beats)                                                                 \
  KERNEL(name##_##T) {                                                                         \
    struct __attribute__((packed)) {                                                           \
      T value;                                                                                 \
      int32_t index;                                                                           \
    } a, b;                                                                                    \
    for (size_t at = 0; at + sizeof a <= bytes; at += sizeof a) {                              \
      memcpy(&a, (const char *)left + at, sizeof a);                                           \
      memcpy(&b, (const char *)right + at, sizeof b);                                          \
      bool a_nan = __builtin_isnan((double)a.value), b_nan = __builtin_isnan((double)b.value); \
      int lead = (a.value beats b.value) - (b.value beats a.value) + a_nan - b_nan;            \
      if (lead == 0) lead = (a.index < b.index) - (b.index < a.index);                         \
      if (lead == 0) lead = memcmp(&b, &a, sizeof(T));                                         \
      memmove((char *)to + at, (const char *)(lead > 0 ? left : right) + at, sizeof a);        \
    }                                                                                          \
  }
#define EACH_VALUE(X) X(int16_t) X(int32_t) X(int64_t) X(float) X(double)
#define LOCATORS(T) LOCATE(MINLOC, T, <) LOCATE(MAXLOC, T, >)
EACH_VALUE(LOCATORS)

/* Kernels are numbered, which keeps the table of operators and elements to a byte an entry. */
#define ID(formula, T) ID_##formula##_##T
#define VECTOR_ID(formula, T, lanes) ID(formula, T),
#define LOCATOR_IDS(T) ID(MINLOC, T), ID(MAXLOC, T),
enum { NO_KERNEL, EACH_KERNEL(VECTOR_ID) EACH_HALF_KERNEL(VECTOR_ID) EACH_VALUE(LOCATOR_IDS) };

#define NAME(formula, T, level) formula##_##T##_##level,
#define LEVELS(formula, T, lanes) {EACH_LEVEL(NAME, formula, T)},
#define LOCATOR_LEVELS(T) {MINLOC_##T}, {MAXLOC_##T},
static const tutti_kernel kernels[][LEVEL_AVX512 + 1] = {
    {NULL}, EACH_KERNEL(LEVELS) EACH_HALF_KERNEL(LEVELS) EACH_VALUE(LOCATOR_LEVELS)};

/* clang-format off */
#define INTEGER(T, Unsigned, sum) {                                                      \
  [OP_MAX] = ID_MAX_##T,          [OP_MIN] = ID_MIN_##T,                                 \
  [OP_SUM] = ID_##sum##_##Unsigned, [OP_PROD] = ID_PROD_##Unsigned,                      \
  [OP_LAND] = ID_LAND_##Unsigned, [OP_BAND] = ID_BAND_uint8_t,                           \
  [OP_LOR] = ID_LOR_##Unsigned,   [OP_BOR] = ID_BOR_uint8_t,                             \
  [OP_LXOR] = ID_LXOR_##Unsigned, [OP_BXOR] = ID_BXOR_uint8_t}
#define REAL(T) {                                                                        \
  [OP_MAX] = ID_FMAX_##T, [OP_MIN] = ID_FMIN_##T,                                        \
  [OP_SUM] = ID_FSUM_##T, [OP_PROD] = ID_FPROD_##T, [OP_AVG] = ID_FSUM_##T}
#define COMPLEX(T) {[OP_SUM] = ID_FSUM_##T, [OP_PROD] = ID_CPROD_##T, [OP_AVG] = ID_FSUM_##T}
#define PAIR(T) {[OP_MINLOC] = ID_MINLOC_##T, [OP_MAXLOC] = ID_MAXLOC_##T}
/* clang-format on */

static const uint8_t choices[ELEMENTS][OPERATORS] = {
    [BYTE] = INTEGER(uint8_t, uint8_t, SUM),
    [CHAR] = INTEGER(uint16_t, uint16_t, SUM),
    [SHORT] = INTEGER(int16_t, uint16_t, SUM),
    /* A sum of booleans saturates, since the JVM expects each to be 0 or 1. */
    [BOOLEAN] = INTEGER(uint8_t, uint8_t, LOR),
    [INT] = INTEGER(int32_t, uint32_t, SUM),
    [LONG] = INTEGER(int64_t, uint64_t, SUM),
    [FLOAT] = REAL(float),
    [DOUBLE] = REAL(double),
    [INT2] = PAIR(int32_t),
    [SHORT_INT] = PAIR(int16_t),
    [LONG_INT] = PAIR(int64_t),
    [FLOAT_INT] = PAIR(float),
    [DOUBLE_INT] = PAIR(double),
    [FLOAT_COMPLEX] = COMPLEX(float),
    [DOUBLE_COMPLEX] = COMPLEX(double),
    [FLOAT16] = REAL(float16),
    [BFLOAT16] = REAL(bfloat16),
};

tutti_kernel tutti_find_kernel(tutti_level level, tutti_operator op, tutti_element element) {
  const tutti_kernel *levels = kernels[choices[element][op]];
  return levels[level] != NULL ? levels[level] : levels[LEVEL_BASELINE];
}
