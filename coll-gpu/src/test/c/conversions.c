/* The device kernels' conversions, compiled for the host, against the host's, on every input. */
#include <stdio.h>
#include <stdlib.h>

#define TUTTI_ONLY
#include "../../main/resources/tutti/internal/gpu/backend/kernels.c"
#include "kernels.h"

#define HALVES (1 << 16)

static u16 halves[HALVES];
static u32 floats[HALVES];

static void convert(tutti_element from, const void *in, tutti_element to, void *out) {
  tutti_find_unary_kernel(tutti_best_level(), from, to)(in, out, HALVES, 1);
}

static void differs(const char *function, u32 input) {
  printf("%s differs from the host's on %#x\n", function, input);
  exit(1);
}

#define COMPARE(T, element)                                                           \
  for (u32 i = 0; i < HALVES; i++) halves[i] = (u16)i;                                \
  convert(element, halves, FLOAT, floats);                                            \
  for (u32 i = 0; i < HALVES; i++) {                                                  \
    if (bits_f32(from_##T(i)) != floats[i]) differs("from_" #T, i);                   \
  }                                                                                   \
  for (u32 high = 0; high < HALVES; high++) {                                         \
    for (u32 i = 0; i < HALVES; i++) floats[i] = high << 16 | i;                      \
    convert(FLOAT, floats, element, halves);                                          \
    for (u32 i = 0; i < HALVES; i++) {                                                \
      if (bits_##T(from_f32(floats[i])) != halves[i]) differs("bits_" #T, floats[i]); \
    }                                                                                 \
  }

int main(void) {
  COMPARE(f16, FLOAT16)
  COMPARE(bf16, BFLOAT16)
  return 0;
}
