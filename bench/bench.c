// The C twin of `java -jar mpi.jar bench --csv`: the same options, method and rows. A change here
// needs its counterpart in package tutti.internal.cli, whose class Benchmark explains the method.

#include <float.h>
#include <getopt.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "bench.h"

enum { MAX_CHOSEN = 256, SMALL_BYTES = 1024, WARM_CALLS = 20000, WARM_LIMIT = 8, PAGE = 4096 };

int rank, ranks;
double *input, *output;
long buffer_bytes;
static double *original;
static int rewrite, report_memory;
static double cell_seconds = 0.040;
static double warm_up_seconds;  // A cell's limit, or 0 to warm all cells up before timing any.

static void fail(const char *complaint, const char *value) {
  fprintf(stderr, "bench on rank %d: %s: %s\n", rank, complaint, value);
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

static void barrier(int count, int root) {
  (void)count, (void)root;
  MPI_Barrier(MPI_COMM_WORLD);
}

static void bcast(int count, int root) {
  MPI_Bcast(output, count, MPI_DOUBLE, root, MPI_COMM_WORLD);
}

static void reduce(int count, int root) {
  MPI_Reduce(input, output, count, MPI_DOUBLE, MPI_SUM, root, MPI_COMM_WORLD);
}

static void allreduce(int count, int root) {
  (void)root;
  MPI_Allreduce(input, output, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void iallreduce(int count, int root) {
  (void)root;
  MPI_Request request;
  MPI_Iallreduce(input, output, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void allgather(int count, int root) {
  (void)root;
  MPI_Allgather(input, count, MPI_DOUBLE, output, count, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void alltoall(int count, int root) {
  (void)root;
  MPI_Alltoall(input, count, MPI_DOUBLE, output, count, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void reduce_scatter_block(int count, int root) {
  (void)root;
  MPI_Reduce_scatter_block(input, output, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void pingpong(int count, int root) {
  (void)root;
  if (rank == 0) {
    MPI_Send(input, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(output, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else if (rank == 1) {
    MPI_Recv(output, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(input, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  }
}

static double sum(long i) { return ranks * (ranks - 1.0) / 2 + (double)ranks * ranks * i; }

static double from_root(int block, long count, long i) {
  (void)block, (void)count;
  return value(rewrite ? ranks - 1 : 0, i);
}

static double summed(int block, long count, long i) {
  (void)block, (void)count;
  return sum(i);
}

static double gathered(int block, long count, long i) {
  (void)count;
  return value(block, i);
}

static double exchanged(int block, long count, long i) { return value(block, rank * count + i); }

static double summed_share(int block, long count, long i) {
  (void)block;
  return sum(rank * count + i);
}

static double from_partner(int block, long count, long i) {
  (void)block, (void)count;
  return value(1 - rank, i);
}

static const operation OPERATIONS[] = {
    {"barrier", barrier, .expected = NULL},
    {"bcast", bcast, .expected = from_root},
    {"reduce", reduce, .expected = summed},
    {"allreduce", allreduce, .expected = summed},
    {"iallreduce", iallreduce, .expected = summed},
    {"allgather", allgather, .expected = gathered},
    {"alltoall", alltoall, .expected = exchanged},
    {"reduce_scatter_block", reduce_scatter_block, .expected = summed_share},
    {"pingpong", pingpong, .expected = from_partner, .round_trip = 1},
};
enum { OPERATION_COUNT = sizeof OPERATIONS / sizeof OPERATIONS[0] };

static int output_blocks(const operation *op) {
  if (op->blocks > 0) return rank >= op->first && rank <= op->last ? op->blocks : 0;
  if (op->call == allgather || op->call == alltoall) return ranks;
  return op->call == pingpong && rank > 1 ? 0 : 1;
}

// Writes anew what this rank is about to send, so that no peer's cache still holds it. Shifting
// it by a few elements changes the values too; the last calls, which are checked, have no shift.
static void rewrite_sent(const operation *op, int count, int root, int shift) {
  size_t block = count * sizeof(double);
  if (op->call != bcast) {
    int blocks = op->call == alltoall || op->call == reduce_scatter_block ? ranks : 1;
    memcpy(input, original + shift, blocks * block - shift * sizeof(double));
  } else if (rank == root) {
    memcpy(output, original, block);
  }
}

static void reset(const operation *op, int count) {
  int seeds = op->call == bcast && rank == 0;
  for (long i = 0, n = (long)output_blocks(op) * count; i < n; i++) {
    output[i] = seeds ? value(0, i) : -1;
  }
  if (op->prepare != NULL) op->prepare(count);
}

static void check(const operation *op, int count) {
  if (op->collect != NULL) op->collect(count);
  for (int block = 0, blocks = output_blocks(op); block < blocks; block++) {
    for (long i = 0; i < count; i++) {
      if (output[(long)block * count + i] != op->expected(block, count, i)) {
        fail("wrong result", op->name);
      }
    }
  }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

// Returns the seconds that the slowest rank took for so many calls.
static double time_calls(const operation *op, int count, long calls) {
  MPI_Barrier(MPI_COMM_WORLD);
  double start = now();
  int root = 0;
  for (long i = 0; i < calls; i++) {
    if (rewrite) rewrite_sent(op, count, root, calls - i > ranks && count > 2 ? i % 3 : 0);
    op->call(count, root);
    root = root + 1 == ranks ? 0 : root + 1;
  }
  double seconds = now() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

// Runs doubling batches and returns the seconds a call of the faster of the last two.
static double rehearse(const operation *op, int count, double seconds, long least_calls) {
  double spent = 0, latest = 0, before = 0;
  long done = 0;
  for (long calls = ranks;
       spent < seconds || (done < least_calls && spent < WARM_LIMIT * cell_seconds); calls *= 2) {
    double batch = time_calls(op, count, calls);
    before = done == 0 ? batch / calls : latest;
    latest = batch / calls;
    spent += batch;
    done += calls;
  }
  return before < latest ? before : latest;
}

// Like rehearse, but ends before the time is up: after the first batch, each is sized to take at
// most half of what is left.
static double rehearse_at_most(const operation *op, int count, double seconds) {
  double left = seconds, latest = DBL_MAX, before;
  long calls = ranks;
  do {
    double batch = time_calls(op, count, calls);
    before = latest;
    latest = batch / calls;
    left -= batch;
    long fitting = (long)(left / 2 / latest);
    calls = 2 * calls < fitting ? 2 * calls : fitting;
  } while (calls >= ranks && left > seconds / 10);
  return before < latest ? before : latest;
}

static void warm_up(const operation *op, long bytes) {
  int count = (int)(bytes / sizeof(double));
  reset(op, count);
  rehearse(op, count, cell_seconds / 2, bytes <= SMALL_BYTES ? WARM_CALLS : 0);
  check(op, count);
}

static void warm_up_if_small(const operation *op, long bytes) {
  if (bytes <= SMALL_BYTES) warm_up(op, bytes);
}

static void measure(const operation *op, long bytes) {
  int count = (int)(bytes / sizeof(double));
  if (warm_up_seconds > 0) reset(op, count);
  double estimate = warm_up_seconds > 0 ? rehearse_at_most(op, count, warm_up_seconds)
                                        : rehearse(op, count, cell_seconds / 4, 0);
  long calls = ((long)(cell_seconds / estimate / ranks) + 1) * ranks;
  reset(op, count);
  double seconds = time_calls(op, count, calls);
  check(op, count);
  if (rank == 0) {
    double micros = 1e6 * seconds / calls / (op->round_trip ? 2 : 1);
    printf("%s,%ld,%ld,%.4f\n", op->name, bytes, calls, micros);
    fflush(stdout);
  }
}

static const operation *cells[MAX_CHOSEN];
static long sizes[MAX_CHOSEN];
static int cell_count, size_count;

static void add_cell(const char *name) {
  for (int i = 0; i < OPERATION_COUNT + PATTERN_COUNT; i++) {
    int pattern = i >= OPERATION_COUNT;
    const operation *op = pattern ? &PATTERNS[i - OPERATION_COUNT] : &OPERATIONS[i];
    if (strcasecmp(name, op->name) == 0 && cell_count < MAX_CHOSEN) {
      if ((pattern || op->call == pingpong) && ranks < 2) fail("needs two ranks", name);
      cells[cell_count++] = op;
      return;
    }
  }
  fail("no such cell", name);
}

static void add_size(const char *text) {
  static const char *const UNITS[] = {"", "k", "m", "g", "b", "kib", "mib", "gib"};
  char *unit;
  double number = strtod(text, &unit);
  unit += strspn(unit, " ");
  for (int i = 0; i < 8 && size_count < MAX_CHOSEN; i++) {
    double bytes = number * (1L << (10 * (i % 4)));
    if (strcasecmp(unit, UNITS[i]) == 0 && bytes >= 8 && bytes / 8 <= INT_MAX &&
        bytes == 8.0 * (long)(bytes / 8)) {
      sizes[size_count++] = (long)bytes;
      return;
    }
  }
  fail("not a whole number of doubles, written like 8, 64k or 1.5m", text);
}

static void add_each(char *list, void (*add)(const char *)) {
  while (list != NULL) add(strsep(&list, ","));
}

static double parse_seconds(const char *millis) {
  char *end;
  double seconds = strtol(millis, &end, 10) / 1e3;
  if (*end != '\0' || seconds <= 0) fail("not a number of milliseconds", millis);
  return seconds;
}

static void read_options(int argc, char **argv) {
  static const struct option OPTIONS[] = {{"cells", required_argument, NULL, 'c'},
                                          {"sizes", required_argument, NULL, 's'},
                                          {"time", required_argument, NULL, 't'},
                                          {"warm-up", required_argument, NULL, 'w'},
                                          {"rewrite", no_argument, &rewrite, 1},
                                          {"memory", no_argument, &report_memory, 1},
                                          {NULL, 0, NULL, 0}};
  int option;
  while ((option = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1 && option != '?') {
    if (option == 'c') add_each(optarg, add_cell);
    if (option == 's') add_each(optarg, add_size);
    if (option == 't') cell_seconds = parse_seconds(optarg);
    if (option == 'w') warm_up_seconds = parse_seconds(optarg);
  }
  if (option == '?' || optind < argc) {
    fail("usage", "[--cells A,B] [--sizes A,B] [--time MS] [--warm-up MS] [--rewrite] [--memory]");
  }
  if (cell_count == 0) {
    for (int i = 0; i < OPERATION_COUNT; i++) {
      if (OPERATIONS[i].call != pingpong || ranks > 1) add_cell(OPERATIONS[i].name);
    }
  }
  if (size_count == 0) add_each((char[]){"8,1k,64k,1m,16m"}, add_size);
}

static void allocate(void) {
  long largest = 0, blocks = 1;
  for (int s = 0; s < size_count; s++) largest = sizes[s] > largest ? sizes[s] : largest;
  for (int c = 0; c < cell_count; c++) {
    long own = cells[c]->call == reduce_scatter_block ? ranks : output_blocks(cells[c]);
    if (cells[c]->blocks > 0) own = cells[c]->blocks;
    if (cells[c]->blocks > 0 && rewrite) fail("takes no --rewrite", cells[c]->name);
    blocks = own > blocks ? own : blocks;
  }
  buffer_bytes = largest * blocks;
  size_t bytes = (buffer_bytes + PAGE - 1) / PAGE * PAGE;
  input = aligned_alloc(PAGE, bytes);
  output = aligned_alloc(PAGE, bytes);
  original = rewrite ? aligned_alloc(PAGE, bytes) : input;
  if (!input || !output || !original) fail("out of memory", "choose smaller --sizes");
  for (size_t i = 0; i < bytes / sizeof(double); i++) {
    input[i] = original[i] = value(rank, i);
    output[i] = -1;
  }
}

// Returns the bytes that a line of the kernel's account of this process gives.
static long status_bytes(const char *label) {
  FILE *status = fopen("/proc/self/status", "r");
  char line[256];
  long kib = -1;
  while (status != NULL && fgets(line, sizeof line, status) != NULL) {
    if (strncmp(line, label, strlen(label)) == 0) kib = atol(line + strlen(label));
  }
  if (kib < 0) fail("/proc/self/status has no line", label);
  fclose(status);
  return kib * 1024;
}

// Returns the resident bytes, and makes the kernel forget any higher peak.
static long start_footprint(void) {
  FILE *file = fopen("/proc/self/clear_refs", "w");
  if (file == NULL || fputs("5", file) < 0 || fclose(file) != 0) {
    fail("cannot write", "/proc/self/clear_refs");
  }
  return status_bytes("VmRSS:");
}

static void print_footprint(long baseline) {
  long growth = status_bytes("VmHWM:") - baseline;
  MPI_Allreduce(MPI_IN_PLACE, &growth, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) printf("memory,%ld,0,0\n", growth < 0 ? 0 : growth);
}

static void for_each_cell(void (*action)(const operation *, long)) {
  for (int c = 0; c < cell_count; c++) {
    if (cells[c]->call == barrier) {
      action(cells[c], 0);
    } else {
      for (int s = 0; s < size_count; s++) {
        if (sizes[s] >= cells[c]->least_bytes) action(cells[c], sizes[s]);
      }
    }
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  read_options(argc, argv);
  allocate();
  long baseline = report_memory ? start_footprint() : 0;
  if (rank == 0) puts("operation,bytes,calls,microseconds");
  if (warm_up_seconds == 0) {
    for_each_cell(warm_up);
    for_each_cell(warm_up_if_small);
  }
  for_each_cell(measure);
  if (report_memory) print_footprint(baseline);
  free_patterns();
  if (rewrite) free(original);
  free(input);
  free(output);
  MPI_Finalize();
  return 0;
}
