// What the method of timing, in bench.c, shares with the cells in patterns.c.

#ifndef BENCH_H
#define BENCH_H

typedef struct {
  const char *name;
  void (*call)(int count, int root);
  // What element i of one block of the output must be. The input has `count` elements a block.
  double (*expected)(int block, long count, long i);

  // The rest is for patterns alone.
  int blocks;                  // In each buffer.
  int first, last;             // The ranks whose output is checked.
  int round_trip;              // Whether a call counts as two.
  long least_bytes;            // Smaller sizes are left out.
  void (*prepare)(int count);  // Runs once the output is spoiled, and spoils what else is written.
  void (*collect)(int count);  // Brings what was written into the output.
} operation;

enum { PATTERN_COUNT = 7 };
extern const operation PATTERNS[PATTERN_COUNT];

extern int rank, ranks;
extern double *input, *output;
extern long buffer_bytes;

// Element i of a rank's input. No two are equal, and their sums are exact.
static inline double value(int of_rank, long i) { return of_rank + (double)ranks * i; }

void free_patterns(void);

#endif
