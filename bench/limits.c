// What the machine can do at best: pass one cache line between the first two CPUs that this process
// may use, and copy so many bytes on one of them. Prints rows like the benchmark's.
//
//   limits [BYTES...]
//
// With no sizes it takes a fifth as long, which is enough to tell how far apart the CPUs are.

#define _GNU_SOURCE
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LINE = 64, PAGE = 4096, BATCHES = 5, TRIPS = 2000, BATCH_BYTES = 8 << 20 };

// The time of a transfer depends on which slice of the shared cache is the line's home.
enum { LINES = 16 };
static struct { _Alignas(2 * LINE) atomic_long turn; } lines[LINES];

static cpu_set_t allowed;
static int line_batches;

static void fail(const char *complaint) {
  fprintf(stderr, "limits: %s\n", complaint);
  exit(1);
}

static double micros(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static void move_to_nth_cpu(int n) {
  int cpu = 0;
  while (!CPU_ISSET(cpu, &allowed) || n-- > 0) cpu++;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  if (sched_setaffinity(0, sizeof one, &one) != 0) fail("cannot bind to a CPU");
}

// One side raises the even counts of each line and the other the odd. Returns a transfer's time.
static double play(int side) {
  move_to_nth_cpu(side);
  double best = INFINITY;
  for (long batch = 0; batch < line_batches; batch++) {
    for (int l = 0; l < LINES; l++) {
      double start = micros();
      for (long trip = batch * TRIPS; trip < (batch + 1) * TRIPS; trip++) {
        while (atomic_load_explicit(&lines[l].turn, memory_order_acquire) != 2 * trip + side) {
        }
        atomic_store_explicit(&lines[l].turn, 2 * trip + side + 1, memory_order_release);
      }
      best = fmin(best, (micros() - start) / (2 * TRIPS));
    }
  }
  return best;
}

static void *answer(void *unused) {
  play(1);
  return unused;
}

static void time_line(void) {
  pthread_t partner;
  if (pthread_create(&partner, NULL, answer, NULL) != 0) fail("cannot start a thread");
  printf("line,%d,%d,%.4f\n", LINE, 2 * TRIPS, play(0));
  pthread_join(partner, NULL);
}

static void time_copy(long bytes) {
  if (bytes <= 0) fail("a size is a positive number of bytes");
  size_t room = (bytes + PAGE - 1) / PAGE * PAGE;
  char *from = aligned_alloc(PAGE, room), *to = aligned_alloc(PAGE, room);
  if (from == NULL || to == NULL) fail("out of memory");
  memset(from, 1, room);
  long calls = BATCH_BYTES / (bytes + LINE) + 1;
  double best = INFINITY;
  for (int batch = 0; batch < BATCHES; batch++) {
    double start = micros();
    for (long i = 0; i < calls; i++) {
      memcpy(to, from, bytes);
      // Keeps the compiler from dropping a copy that nothing reads.
      __asm__ volatile("" : : "r"(to) : "memory");
    }
    best = fmin(best, (micros() - start) / calls);
  }
  printf("copy,%ld,%ld,%.4f\n", bytes, calls, best);
  free(from);
  free(to);
}

int main(int argc, char **argv) {
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2) {
    fail("needs two CPUs");
  }
  line_batches = argc > 1 ? BATCHES : 1;
  time_line();
  for (int i = 1; i < argc; i++) time_copy(atol(argv[i]));
  return 0;
}
