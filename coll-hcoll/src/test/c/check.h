/* What all the tests share: failing, and seeded random numbers. */
#ifndef CHECK_H
#define CHECK_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Prints the call that this thread is working on, if there is one. */
void describe_current_call(void);

#define CHECK(condition)                                                      \
  do {                                                                        \
    if (!(condition)) {                                                       \
      fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
      describe_current_call();                                                \
      _Exit(1);                                                               \
    }                                                                         \
  } while (0)

static inline uint64_t scramble(uint64_t value) {
  value = (value ^ value >> 31) * 0x9e3779b97f4a7c15u + 0x632be59bd9b4e019u;
  value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9u;
  return value ^ value >> 32;
}

/* Returns a number from 0 to `bound` - 1, and moves the state on. */
static inline size_t below(uint64_t *state, size_t bound) {
  *state = scramble(*state + 1);
  return *state % bound;
}

/* The suites. */
void test_stepped(uint64_t seed);
void test_threads(uint64_t seed);
void test_trees(uint64_t seed);
void test_mismatches(uint64_t seed);
void test_regions(uint64_t seed);
void test_kernels(uint64_t seed);
void test_pack(uint64_t seed);

#endif
