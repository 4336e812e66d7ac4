// The C twin of class Patterns in package tutti.internal.cli, which explains each cell.

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"

enum { ORIGIN = 0, TARGET = 1, ROW = 8, STRIPE = 512, STRIPE_BYTES = STRIPE * sizeof(double) };

static MPI_Win allocated = MPI_WIN_NULL, created = MPI_WIN_NULL;
static void *user_memory;
static MPI_Comm ring = MPI_COMM_NULL;
static MPI_Datatype column = MPI_DATATYPE_NULL, stripe = MPI_DATATYPE_NULL;
static int column_count;
static MPI_File file = MPI_FILE_NULL;

static void put_to(MPI_Win window, const double *from, int count) {
  MPI_Put(from, count, MPI_DOUBLE, TARGET, 0, count, MPI_DOUBLE, window);
  MPI_Win_flush(TARGET, window);
}

static void get_from(MPI_Win window, int count) {
  MPI_Get(output, count, MPI_DOUBLE, TARGET, 0, count, MPI_DOUBLE, window);
  MPI_Win_flush(TARGET, window);
}

static MPI_Win window_of(int user) {
  MPI_Win *window = user ? &created : &allocated;
  if (*window != MPI_WIN_NULL) return *window;
  if (user) {
    user_memory = malloc(buffer_bytes);
    MPI_Win_create(user_memory, buffer_bytes, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD,
                   window);
  } else {
    void *base;
    MPI_Win_allocate(buffer_bytes, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &base, window);
  }
  MPI_Win_lock_all(0, *window);
  return *window;
}

static void fill_window(int user, const double *from, int count) {
  MPI_Win window = window_of(user);
  if (rank == TARGET) put_to(window, from, count);
}

#define WINDOW_CELLS(suffix, window, user)                                   \
  static void put##suffix(int count, int root) {                             \
    (void)root;                                                              \
    if (rank == ORIGIN) put_to(window, input, count);                        \
  }                                                                          \
  static void get##suffix(int count, int root) {                             \
    (void)root;                                                              \
    if (rank == ORIGIN) get_from(window, count);                             \
  }                                                                          \
  static void spoil##suffix(int count) { fill_window(user, output, count); } \
  static void seed##suffix(int count) { fill_window(user, input, count); }   \
  static void fetch##suffix(int count) {                                     \
    if (rank == TARGET) get_from(window, count);                             \
  }

WINDOW_CELLS(_allocated, allocated, 0)
WINDOW_CELLS(_created, created, 1)

static int beside(int side) { return (rank + (side == 0 ? ranks - 1 : 1)) % ranks; }

static void make_ring(int count) {
  (void)count;
  if (ring != MPI_COMM_NULL) return;
  int sources[] = {beside(0), beside(1)}, destinations[] = {beside(1), beside(0)},
      weights[] = {1, 1};
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, sources, weights, 2, destinations, weights,
                                 MPI_INFO_NULL, 0, &ring);
}

static void halo(int count, int root) {
  (void)root;
  int counts[] = {count, count}, places[] = {0, count};
  MPI_Neighbor_alltoallv(input, counts, places, MPI_DOUBLE, output, counts, places, MPI_DOUBLE,
                         ring);
}

static void send_column(int count, int root) {
  (void)root;
  if (count != column_count) {
    if (column != MPI_DATATYPE_NULL) MPI_Type_free(&column);
    MPI_Type_vector(column_count = count, 1, ROW, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
  }
  if (rank == 0) MPI_Send(input, 1, column, 1, 0, MPI_COMM_WORLD);
  if (rank <= 1) MPI_Recv(output, 1, column, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(input, 1, column, 0, 0, MPI_COMM_WORLD);
}

static void view_stripes(void) {
  MPI_File_set_view(file, (MPI_Offset)rank * STRIPE_BYTES, MPI_DOUBLE, stripe, "native",
                    MPI_INFO_NULL);
}

static void spoil_file(int count) {
  if (file == MPI_FILE_NULL) {
    long pid = getpid();
    char name[64];
    MPI_Bcast(&pid, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    snprintf(name, sizeof name, "tutti-bench-%ld.tmp", pid);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file);
    MPI_Datatype run;
    MPI_Type_contiguous(STRIPE, MPI_DOUBLE, &run);
    MPI_Type_create_resized(run, 0, (MPI_Aint)ranks * STRIPE_BYTES, &stripe);
    MPI_Type_commit(&stripe);
    MPI_Type_free(&run);
    view_stripes();
  }
  MPI_File_write_at_all(file, 0, output, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void stripes(int count, int root) {
  (void)root;
  MPI_File_write_at_all(file, 0, input, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void read_stripes(int count) {
  MPI_File_set_view(file, 0, MPI_DOUBLE, MPI_DOUBLE, "native", MPI_INFO_NULL);
  for (long i = 0; i < count; i += STRIPE) {
    int length = count - i < STRIPE ? count - i : STRIPE;
    MPI_File_read_at(file, i * ranks + rank * STRIPE, output + i, length, MPI_DOUBLE,
                     MPI_STATUS_IGNORE);
  }
  view_stripes();
}

static double from_partner(int block, long count, long i) {
  return value(1 - rank, block * count + i);
}

static double from_beside(int block, long count, long i) {
  return value(beside(block), block * count + i);
}

static double in_column(int block, long count, long i) {
  return (block * count + i) % ROW == 0 ? from_partner(block, count, i) : -1;
}

static double own(int block, long count, long i) { return value(rank, block * count + i); }

const operation PATTERNS[PATTERN_COUNT] = {
    {"put", put_allocated, from_partner, 1, TARGET, TARGET, 0, 0, spoil_allocated, fetch_allocated},
    {"get", get_allocated, from_partner, 1, ORIGIN, ORIGIN, 0, 0, seed_allocated, NULL},
    {"put_user", put_created, from_partner, 1, TARGET, TARGET, 0, 0, spoil_created, fetch_created},
    {"get_user", get_created, from_partner, 1, ORIGIN, ORIGIN, 0, 0, seed_created, NULL},
    {"halo", halo, from_beside, 2, 0, INT_MAX, 0, 0, make_ring, NULL},
    {"column", send_column, in_column, ROW, 0, 1, 1, 0, NULL, NULL},
    {"stripes", stripes, own, 1, 0, INT_MAX, 0, STRIPE_BYTES, spoil_file, read_stripes},
};

static void free_window(MPI_Win *window) {
  if (*window == MPI_WIN_NULL) return;
  MPI_Win_unlock_all(*window);
  MPI_Win_free(window);
}

void free_patterns(void) {
  free_window(&allocated);
  free_window(&created);
  free(user_memory);
  if (ring != MPI_COMM_NULL) MPI_Comm_free(&ring);
  if (file != MPI_FILE_NULL) MPI_File_close(&file);
  if (column != MPI_DATATYPE_NULL) MPI_Type_free(&column);
  if (stripe != MPI_DATATYPE_NULL) MPI_Type_free(&stripe);
}
