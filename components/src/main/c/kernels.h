/* The reduction kernels, by CPU level, operator and element. Nothing here needs a JVM. */
#ifndef TUTTI_KERNELS_H
#define TUTTI_KERNELS_H

#include "tutti_kernel.h"

/* Each level includes those before it. Only x86-64 has more than the baseline. */
typedef enum { LEVEL_BASELINE, LEVEL_AVX2, LEVEL_AVX512 } tutti_level;

/* In the order of Operator.java. */
typedef enum {
  OP_MAX,
  OP_MIN,
  OP_SUM,
  OP_PROD,
  OP_LAND,
  OP_BAND,
  OP_LOR,
  OP_BOR,
  OP_LXOR,
  OP_BXOR,
  OP_MINLOC,
  OP_MAXLOC,
  OP_REPLACE,
  OP_NO_OP,
  OP_AVG,
  OPERATORS,
} tutti_operator;

/* In the order of Element.java. */
typedef enum {
  BYTE,
  CHAR,
  SHORT,
  BOOLEAN,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  PACKED,
  INT2,
  SHORT_INT,
  LONG_INT,
  FLOAT_INT,
  DOUBLE_INT,
  FLOAT_COMPLEX,
  DOUBLE_COMPLEX,
  FLOAT16,
  BFLOAT16,
  ELEMENTS,
} tutti_element;

/* The highest level that this CPU and its operating system can run. */
tutti_level tutti_best_level(void);

/* NULL if the operator does not reduce that element. The level is at most the best. The kernel of
 * AVG is that of SUM. */
tutti_kernel tutti_find_kernel(tutti_level level, tutti_operator op, tutti_element element);

/*
 * Converts `count` numbers, or within one type divides them, at any alignment. `to` is exactly
 * `from` or does not overlap it.
 */
typedef void (*tutti_unary_kernel)(const void *from, void *to, size_t count, int divisor);

/* NULL unless both are one real type, or one is FLOAT and the other has 16 bits. */
tutti_unary_kernel tutti_find_unary_kernel(tutti_level level, tutti_element from, tutti_element to);

#endif
