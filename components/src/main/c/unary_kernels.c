/*
 * The kernels of one operand: the division that ends an average, and the conversions between floats
 * and the 16-bit formats. As in kernels.c, results have the same bits on every CPU, and a NaN is
 * the canonical one.
 */
#include <string.h>

#include "kernels.h"
#include "vectors.h"

#define WIDEN_float(x, level) x
#define WIDEN_double(x, level) x
#define WIDEN_float16(x, level) widen_float16_##level(x)
#define WIDEN_bfloat16(x, level) widen_bfloat16_##level(x)
#define NARROW_float(x, level) x
#define NARROW_double(x, level) x
#define NARROW_float16(x, level) narrow_float16_##level(x)
#define NARROW_bfloat16(x, level) narrow_bfloat16_##level(x)

#define CONVERT(a) a
#define DIVIDE(a) a / (__typeof__(a[0]))divisor

/* Every kernel, as X(formula, the type read and its element, the type written and its element). */
#define EACH_KERNEL(X)                              \
  X(DIVIDE, float, FLOAT, float, FLOAT)             \
  X(DIVIDE, double, DOUBLE, double, DOUBLE)         \
  X(DIVIDE, float16, FLOAT16, float16, FLOAT16)     \
  X(DIVIDE, bfloat16, BFLOAT16, bfloat16, BFLOAT16) \
  X(CONVERT, float, FLOAT, float16, FLOAT16)        \
  X(CONVERT, float, FLOAT, bfloat16, BFLOAT16)      \
  X(CONVERT, float16, FLOAT16, float, FLOAT)        \
  X(CONVERT, bfloat16, BFLOAT16, float, FLOAT)

/* Works on `count` elements from `at`, which fill a vector or are padded with zeros. */
#define STEP(formula, From, To, level, count)                                 \
  {                                                                           \
    From##_##level x = {0};                                                   \
    memcpy(&x, (const char *)from + at * sizeof x[0], (count) * sizeof x[0]); \
    typedef __typeof__(WIDEN_##From(x, level)) V;                             \
    V a = WIDEN_##From(x, level);                                             \
    typedef __typeof__(a < a) M;                                              \
    To##_##level y = NARROW_##To(CANONICAL(formula(a)), level);               \
    memcpy((char *)to + at * sizeof y[0], &y, (count) * sizeof y[0]);         \
  }

#define KERNEL(formula, From, To, level)                                                        \
  TARGET_##level static void From##_to_##To##_##level(const void *from, void *to, size_t count, \
                                                      int divisor) {                            \
    (void)divisor;                                                                              \
    size_t at = 0, lanes = sizeof(To##_##level) / sizeof((To##_##level){0}[0]);                 \
    for (; at + lanes <= count; at += lanes) STEP(formula, From, To, level, lanes)              \
    if (at < count) STEP(formula, From, To, level, count - at)                                  \
  }
#define KERNELS(formula, From, from, To, to) EACH_LEVEL(KERNEL, formula, From, To)
EACH_KERNEL(KERNELS)

#define NAME(From, To, level) From##_to_##To##_##level,
#define ROW(formula, From, from, To, to) {from, to, {EACH_LEVEL(NAME, From, To)}},
static const struct {
  tutti_element from, to;
  tutti_unary_kernel levels[LEVEL_AVX512 + 1];
} kernels[] = {EACH_KERNEL(ROW)};

tutti_unary_kernel tutti_find_unary_kernel(tutti_level level, tutti_element from,
                                           tutti_element to) {
  for (size_t i = 0; i < sizeof kernels / sizeof kernels[0]; i++) {
    if (kernels[i].from == from && kernels[i].to == to) return kernels[i].levels[level];
  }
  return NULL;
}
