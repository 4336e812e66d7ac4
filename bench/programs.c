// The C twins of the whole programs in programs/: the same arguments, steps, checks and rows. A
// change here needs its counterpart there, where classes Programs and Program explain the method.
// Compile with -O3 -march=native, which vectorizes the loops for the host as the JIT compiler does.

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD

enum { SHIFTS = 1024, CACHE_LINE = 64 };

static int rank, ranks, previous, next, count;
static long steps_done, sum_of_shifts;

static void fail(const char *complaint, const char *value) {
  fprintf(stderr, "programs on rank %d: %s: %s\n", rank, complaint, value);
  MPI_Abort(WORLD, 1);
  exit(1);
}

static void write_shifted(double *restrict to, const double *restrict from, double shift, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] + shift;
}

static void add(double *restrict totals, const double *restrict values, int n) {
  for (int i = 0; i < n; i++) totals[i] += values[i];
}

// Returns zeroed memory whose pages are mapped, as a new array's are. It lasts until the exit.
static void *allocate(size_t bytes) {
  void *memory = aligned_alloc(CACHE_LINE, (bytes / CACHE_LINE + 1) * CACHE_LINE);
  if (memory == NULL) fail("out of memory", "choose a smaller size");
  return memset(memory, 0, bytes);
}

static double *zeros(int n) { return allocate(n * sizeof(double)); }

static double value(int of_rank, int i) { return of_rank + (double)ranks * i; }

static double *new_data(int n) {
  double *data = zeros(n);
  for (int i = 0; i < n; i++) data[i] = value(rank, i);
  return data;
}

static void expect(double total, double value, int shifts) {
  double expected = steps_done * value + (double)shifts * sum_of_shifts;
  if (total != expected) {
    char figures[128];
    snprintf(figures, sizeof figures, "a total is %.17g, not %.17g", total, expected);
    fail("WRONG RESULT", figures);
  }
}

static void expect_sum(double total, int i, double constant) {
  expect(total, ranks * (value(0, i) + (ranks - 1) / 2.0) + constant, ranks);
}

static struct {
  double *data, *sent, *received, *totals;
  double total_of_sums, total_of_maxima;
} solver;

static void solver_create(void) {
  solver.data = new_data(count);
  solver.sent = zeros(count);
  solver.received = zeros(count);
  solver.totals = zeros(count);
}

static void solver_step(int shift) {
  write_shifted(solver.sent, solver.data, shift, count);
  MPI_Sendrecv(solver.sent, count, MPI_DOUBLE, next, 0, solver.received, count, MPI_DOUBLE,
               previous, 0, WORLD, MPI_STATUS_IGNORE);
  add(solver.totals, solver.received, count);
  double global, local = solver.received[0];
  MPI_Allreduce(&local, &global, 1, MPI_DOUBLE, MPI_SUM, WORLD);
  solver.total_of_sums += global;
  local = solver.received[count - 1];
  MPI_Allreduce(&local, &global, 1, MPI_DOUBLE, MPI_MAX, WORLD);
  solver.total_of_maxima += global;
}

static void solver_check(void) {
  for (int i = 0; i < count; i++) expect(solver.totals[i], value(previous, i), 1);
  expect_sum(solver.total_of_sums, 0, 0);
  expect(solver.total_of_maxima, value(ranks - 1, count - 1), 1);
}

static struct {
  double *data, *to_next, *to_previous, *from_previous, *from_next;
  double *totals_of_previous, *totals_of_next;
} halos;

static void halos_create(void) {
  halos.data = new_data(count);
  halos.to_next = zeros(count);
  halos.to_previous = zeros(count);
  halos.from_previous = zeros(count);
  halos.from_next = zeros(count);
  halos.totals_of_previous = zeros(count);
  halos.totals_of_next = zeros(count);
}

static void halos_step(int shift) {
  enum { FORWARD, BACKWARD };
  MPI_Request requests[4];
  MPI_Status statuses[4];
  write_shifted(halos.to_next, halos.data, shift, count);
  write_shifted(halos.to_previous, halos.data, 2 * shift, count);
  MPI_Irecv(halos.from_previous, count, MPI_DOUBLE, previous, FORWARD, WORLD, &requests[0]);
  MPI_Irecv(halos.from_next, count, MPI_DOUBLE, next, BACKWARD, WORLD, &requests[1]);
  MPI_Isend(halos.to_next, count, MPI_DOUBLE, next, FORWARD, WORLD, &requests[2]);
  MPI_Isend(halos.to_previous, count, MPI_DOUBLE, previous, BACKWARD, WORLD, &requests[3]);
  MPI_Waitall(4, requests, statuses);
  add(halos.totals_of_previous, halos.from_previous, count);
  add(halos.totals_of_next, halos.from_next, count);
}

static void halos_check(void) {
  for (int i = 0; i < count; i++) {
    expect(halos.totals_of_previous[i], value(previous, i), 1);
    expect(halos.totals_of_next[i], value(next, i), 2);
  }
}

enum { TASK, RESULT };

static struct { double *data, *task, *result, **totals_by_worker; } farm;

static void farm_create(void) {
  farm.data = new_data(count);
  farm.task = zeros(count);
  farm.result = zeros(count);
  farm.totals_by_worker = allocate(ranks * sizeof(double *));
  for (int worker = 0; worker < ranks; worker++) farm.totals_by_worker[worker] = zeros(count);
}

static void farm_manage(int shift) {
  for (int worker = 1; worker < ranks; worker++) {
    write_shifted(farm.task, farm.data, shift, count);
    MPI_Send(farm.task, count, MPI_DOUBLE, worker, TASK, WORLD);
  }
  for (int results = 1; results < ranks; results++) {
    MPI_Status status;
    int length;
    MPI_Probe(MPI_ANY_SOURCE, RESULT, WORLD, &status);
    MPI_Get_count(&status, MPI_DOUBLE, &length);
    MPI_Recv(farm.result, length, MPI_DOUBLE, status.MPI_SOURCE, RESULT, WORLD, MPI_STATUS_IGNORE);
    add(farm.totals_by_worker[status.MPI_SOURCE], farm.result, count);
  }
}

static void farm_work(void) {
  MPI_Recv(farm.task, count, MPI_DOUBLE, 0, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
  write_shifted(farm.result, farm.task, rank, count);
  MPI_Send(farm.result, count, MPI_DOUBLE, 0, RESULT, WORLD);
}

static void farm_step(int shift) {
  if (rank == 0) {
    farm_manage(shift);
  } else {
    farm_work();
  }
}

static void farm_check(void) {
  for (int worker = 1; rank == 0 && worker < ranks; worker++) {
    for (int i = 0; i < count; i++) {
      expect(farm.totals_by_worker[worker][i], value(0, i) + worker, 1);
    }
  }
}

static struct {
  double *data, *local_sums, *sums, *centres, *totals_of_sums, *totals_of_centres;
} kmeans;

static void kmeans_create(void) {
  kmeans.data = new_data(count);
  kmeans.local_sums = zeros(count);
  kmeans.sums = zeros(count);
  kmeans.centres = zeros(count);
  kmeans.totals_of_sums = zeros(count);
  kmeans.totals_of_centres = zeros(count);
}

static void kmeans_step(int shift) {
  write_shifted(kmeans.local_sums, kmeans.data, shift, count);
  MPI_Allreduce(kmeans.local_sums, kmeans.sums, count, MPI_DOUBLE, MPI_SUM, WORLD);
  add(kmeans.totals_of_sums, kmeans.sums, count);
  if (rank == 0) write_shifted(kmeans.centres, kmeans.sums, 1, count);
  MPI_Bcast(kmeans.centres, count, MPI_DOUBLE, 0, WORLD);
  add(kmeans.totals_of_centres, kmeans.centres, count);
}

static void kmeans_check(void) {
  for (int i = 0; i < count; i++) {
    expect_sum(kmeans.totals_of_sums[i], i, 0);
    expect_sum(kmeans.totals_of_centres[i], i, 1);
  }
}

static struct { double *data, *gradients, *weights; } training;

static void gradients_create(void) {
  training.data = new_data(count);
  training.gradients = zeros(count);
  training.weights = zeros(count);
}

static void gradients_step(int shift) {
  write_shifted(training.gradients, training.data, shift, count);
  MPI_Allreduce(MPI_IN_PLACE, training.gradients, count, MPI_DOUBLE, MPI_SUM, WORLD);
  add(training.weights, training.gradients, count);
}

static void gradients_check(void) {
  for (int i = 0; i < count; i++) expect_sum(training.weights[i], i, 0);
}

static struct { double *data, *rows, *columns, *totals; } transpose;

static void transpose_create(void) {
  transpose.data = new_data(ranks * count);
  transpose.rows = zeros(ranks * count);
  transpose.columns = zeros(ranks * count);
  transpose.totals = zeros(ranks * count);
}

static void transpose_step(int shift) {
  write_shifted(transpose.rows, transpose.data, shift, ranks * count);
  MPI_Alltoall(transpose.rows, count, MPI_DOUBLE, transpose.columns, count, MPI_DOUBLE, WORLD);
  add(transpose.totals, transpose.columns, ranks * count);
}

static void transpose_check(void) {
  for (int source = 0; source < ranks; source++) {
    for (int i = 0; i < count; i++) {
      expect(transpose.totals[source * count + i], value(source, rank * count + i), 1);
    }
  }
}

static struct {
  int *counts, *offsets, length;
  double *data, *input, *output, *totals, *part, *result;
} parts;

static void scatter_gather_create(void) {
  parts.counts = allocate(ranks * sizeof(int));
  parts.offsets = allocate(ranks * sizeof(int));
  for (int owner = 0; owner < ranks; owner++) {
    parts.counts[owner] = count + owner % 2;
    parts.offsets[owner] = owner * count + owner / 2;
  }
  parts.length = rank == 0 ? ranks * count + ranks / 2 : 0;
  parts.data = new_data(parts.length);
  parts.input = zeros(parts.length);
  parts.output = zeros(parts.length);
  parts.totals = zeros(parts.length);
  parts.part = zeros(parts.counts[rank]);
  parts.result = zeros(parts.counts[rank]);
}

static void scatter_gather_step(int shift) {
  int own = parts.counts[rank];
  write_shifted(parts.input, parts.data, shift, parts.length);
  MPI_Scatterv(parts.input, parts.counts, parts.offsets, MPI_DOUBLE, parts.part, own, MPI_DOUBLE, 0,
               WORLD);
  write_shifted(parts.result, parts.part, rank + 1, own);
  MPI_Gatherv(parts.result, own, MPI_DOUBLE, parts.output, parts.counts, parts.offsets, MPI_DOUBLE,
              0, WORLD);
  add(parts.totals, parts.output, parts.length);
}

static void scatter_gather_check(void) {
  for (int owner = 0; rank == 0 && owner < ranks; owner++) {
    for (int i = parts.offsets[owner]; i < parts.offsets[owner] + parts.counts[owner]; i++) {
      expect(parts.totals[i], value(0, i) + owner + 1, 1);
    }
  }
}

typedef struct {
  const char *name;
  void (*create)(void);
  void (*step)(int shift);
  void (*check)(void);
} program;

static const program PROGRAMS[] = {
    {"solver", solver_create, solver_step, solver_check},
    {"small_halos", halos_create, halos_step, halos_check},
    {"large_halos", halos_create, halos_step, halos_check},
    {"farm", farm_create, farm_step, farm_check},
    {"kmeans", kmeans_create, kmeans_step, kmeans_check},
    {"gradients", gradients_create, gradients_step, gradients_check},
    {"transpose", transpose_create, transpose_step, transpose_check},
    {"scatter_gather", scatter_gather_create, scatter_gather_step, scatter_gather_check},
};

static const program *find_program(const char *name) {
  for (size_t i = 0; i < sizeof PROGRAMS / sizeof PROGRAMS[0]; i++) {
    if (strcmp(name, PROGRAMS[i].name) == 0) return &PROGRAMS[i];
  }
  fail("not in bench/programs.conf", name);
  return NULL;
}

static int parse_positive(const char *text) {
  char *end;
  long number = strtol(text, &end, 10);
  if (*end != '\0' || number < 1 || number > INT_MAX) fail("not a positive int", text);
  return (int)number;
}

static double now_micros(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static void run(const program *chosen, int steps) {
  for (int i = 0; i < steps; i++) {
    int shift = (int)(steps_done++ % SHIFTS);
    sum_of_shifts += shift;
    chosen->step(shift);
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  if (argc != 4) fail("usage", "programs NAME BYTES STEPS");
  const program *chosen = find_program(argv[1]);
  int bytes = parse_positive(argv[2]), steps = parse_positive(argv[3]);
  int warm_steps = steps - steps / 2;
  if (bytes % sizeof(double) != 0) fail("not a multiple of 8 bytes", argv[2]);
  count = bytes / sizeof(double);
  previous = (rank + ranks - 1) % ranks;
  next = (rank + 1) % ranks;
  chosen->create();

  MPI_Barrier(WORLD);
  double start = now_micros();
  run(chosen, steps);
  double middle = now_micros();
  run(chosen, warm_steps);
  double end = now_micros();

  chosen->check();
  double micros[] = {(middle - start) / steps, (end - middle) / warm_steps};
  MPI_Allreduce(MPI_IN_PLACE, micros, 2, MPI_DOUBLE, MPI_MAX, WORLD);
  if (rank == 0) {
    printf("%s_whole,%d,%d,%.4f\n", chosen->name, bytes, steps, micros[0]);
    printf("%s_warm,%d,%d,%.4f\n", chosen->name, bytes, warm_steps, micros[1]);
  }
  MPI_Finalize();
  return 0;
}
