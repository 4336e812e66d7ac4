#include "host_kernels.h"

#include "driver.h"
#include "kernels.c"

#define AT(i) (memory)(w[i] + HOST_SHIFT)
#define PLACE(i) AT(i), w[i + 1]

static bool can_reduce(const u64 *w) {
  bool reachable = w[3] >= 2 && w[3] <= 8 && mock_reach(w[0] + w[1], w[2]);
  for (u64 k = 0; reachable && k < w[3]; k++) {
    reachable = mock_reach(w[4 + 2 * k] + w[5 + 2 * k], w[2]);
  }
  return reachable;
}

#define RUNNER(formula, T, element_bytes)                                                \
  static int run_##formula##_##T(const u64 *w) {                                         \
    REQUIRE(can_reduce(w), MOCK_ILLEGAL_ADDRESS);                                        \
    tutti_##formula##_##T(PLACE(0), w[2], w[3], PLACE(4), PLACE(6), PLACE(8), PLACE(10), \
                          PLACE(12), PLACE(14), PLACE(16), PLACE(18));                   \
    return 0;                                                                            \
  }
EACH_REDUCTION(RUNNER)

#define DIVIDER(T)                                                \
  static int run_DIVIDE_##T(const u64 *w) {                       \
    REQUIRE(mock_reach(w[0] + w[1], w[2]), MOCK_ILLEGAL_ADDRESS); \
    tutti_DIVIDE_##T(PLACE(0), w[2], w[3]);                       \
    return 0;                                                     \
  }
EACH_DIVISION(DIVIDER)

static int run_move_runs(const u64 *w) {
  const u64 *table = mock_reach(w[0] + w[1], 16 * w[2]);
  REQUIRE(table != NULL && (u64)table % 8 == 0 && mock_reach(w[4] + w[5], w[6]),
          MOCK_ILLEGAL_ADDRESS);
  for (u64 run = 0, start = w[5]; run < w[2]; start = table[2 * run++ + 1]) {
    REQUIRE(mock_reach(w[3] + table[2 * run], table[2 * run + 1] - start), MOCK_ILLEGAL_ADDRESS);
  }
  tutti_move_runs(PLACE(0), w[2], AT(3), PLACE(4), w[6], w[7]);
  return 0;
}

#define ROW(formula, T, element_bytes) {"tutti_" #formula "_" #T, MOST_WORDS, run_##formula##_##T},
#define DIVISION_ROW(T) {"tutti_DIVIDE_" #T, 4, run_DIVIDE_##T},
const host_kernel host_kernels[] = {
    {"tutti_move_runs", 8, run_move_runs},
    EACH_DIVISION(DIVISION_ROW) EACH_REDUCTION(ROW){NULL, 0, NULL},
};
