/* Every reduction kernel keeps to its operands at any length and alignment, and at every level. */
#include <string.h>

#include "buffer.h"
#include "check.h"
#include "kernels.h"

#define MOST_BYTES 272

static const size_t element_bytes[ELEMENTS] = {
    [BYTE] = 1,      [CHAR] = 2,        [SHORT] = 2,         [BOOLEAN] = 1,
    [INT] = 4,       [LONG] = 8,        [FLOAT] = 4,         [DOUBLE] = 8,
    [PACKED] = 1,    [INT2] = 8,        [SHORT_INT] = 6,     [LONG_INT] = 12,
    [FLOAT_INT] = 8, [DOUBLE_INT] = 12, [FLOAT_COMPLEX] = 8, [DOUBLE_COMPLEX] = 16,
    [FLOAT16] = 2,   [BFLOAT16] = 2};

static void check_levels(tutti_operator op, tutti_element element, size_t bytes, uint64_t *random) {
  char left[MOST_BYTES], right[MOST_BYTES], due[MOST_BYTES];
  for (size_t i = 0; i < bytes; i++) {
    left[i] = (char)below(random, 256);
    right[i] = (char)below(random, 256);
  }
  for (size_t at = 0; at < bytes; at += element_bytes[element]) {
    tutti_find_kernel(LEVEL_BASELINE, op, element)(left + at, right + at, due + at,
                                                   element_bytes[element]);
  }
  for (tutti_level level = LEVEL_BASELINE; level <= tutti_best_level(); level++) {
    buffer operands[] = {buffer_of(left, bytes, random), buffer_of(right, bytes, random),
                         buffer_of(left, bytes, random)};
    char *to = operands[below(random, COUNT(operands))].at;
    tutti_find_kernel(level, op, element)(operands[0].at, operands[1].at, to, bytes);
    CHECK(bytes == 0 || memcmp(to, due, bytes) == 0);
    for (size_t i = 0; i < COUNT(operands); i++) buffer_free(&operands[i]);
  }
}

void test_kernels(uint64_t random) {
  for (tutti_operator op = 0; op < OPERATORS; op++) {
    for (tutti_element element = 0; element < ELEMENTS; element++) {
      if (tutti_find_kernel(LEVEL_BASELINE, op, element) == NULL) continue;
      for (size_t bytes = 0; bytes <= MOST_BYTES; bytes += element_bytes[element]) {
        check_levels(op, element, bytes, &random);
      }
    }
  }
}
