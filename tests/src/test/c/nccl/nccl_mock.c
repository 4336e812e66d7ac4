/*
 * A mock of NCCL and RCCL with non-blocking communicators, on the mock of the driver. Messages
 * are files in the job's folder. As in the real library:
 *
 * - A call reaches its stream only some polls later, and its kernel waits for its peers until it
 *   is aborted. Launches are matched in their order, whatever they were meant for.
 * - A kernel faults on an operand that is not aligned to its elements.
 * - An abort drops what the rank has sent and its peers have yet to receive.
 * - With NCCL_MOCK_VERSION from 21900 to 22599, a call lies in its thread's storage until a later
 *   call on its communicator retires it, which ncclCommGetAsyncError does not. The process dies if
 *   the thread ends, or makes a call on another communicator, before that.
 *
 * It is stricter in one way: it refuses to have two communicators' kernels under way on different
 * streams, where the real one might hang.
 *
 * GPU_MOCK_FAULTS takes each function's name, and two more whose errors are asynchronous:
 * nccl_init (7 never ends) and nccl_kernel.
 */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mock.h"
#include "nccl_api.h"

#define DECLARE(result, name, ...) result name(__VA_ARGS__);
NCCL_FUNCTIONS(DECLARE)

enum { DRIVER_ERROR = 1, INVALID_ARGUMENT = 4, INVALID_USAGE = 5 };
enum { SUM, PROD, MAX, MIN, AVG, FLOAT16 = 6, BFLOAT16 = 9, MISALIGNED_ADDRESS = 716 };
enum { MOST_RANKS = 16, MOST_CALLS = 2 * MOST_RANKS, NAME_BYTES = 192 };

#define REQUIRE(condition, error) \
  if (!(condition)) return error
#define BEGIN(bytes)                         \
  int injected = mock_call(__func__, bytes); \
  REQUIRE(injected == 0, injected)

typedef enum { ALL_REDUCE, REDUCE_SCATTER, REDUCE, BROADCAST, ALL_GATHER, SEND, RECEIVE } kind;

typedef struct {
  kind kind;
  uintptr_t from, to;
  size_t bytes;
  unsigned type, op;
  int peer;
} call;

typedef struct {
  struct communicator *comm;
  void *stream;
  int count, finished;
  bool sent;
  call calls[MOST_CALLS];
} group;

typedef struct {
  char host[64];
  int device;
} location;

/* Never freed, so that a use after its end is an error and no crash. */
typedef struct communicator {
  nccl_id id;
  int rank, size, polls;
  bool ready;
  atomic_bool aborted;
  _Atomic pthread_t unretired; /* the thread that stores its call, or 0 */
  atomic_int kernels;
  atomic_uint error;
  unsigned sent[MOST_RANKS], received[MOST_RANKS];
  group pending;
} communicator;

static __thread group open_group;
static __thread int depth;
static __thread nccl_result group_error;
static communicator *_Atomic last_launched;
static void *_Atomic last_stream;

/* Calls in a thread's storage. */

static pthread_key_t stored_call;

static void require_retired(void *stored) {
  if (stored != NULL && ((communicator *)stored)->unretired == pthread_self()) {
    fputs("nccl mock: the storage of a call that was not retired is lost\n", stderr);
    abort();
  }
}

__attribute__((constructor)) static void make_key(void) {
  pthread_key_create(&stored_call, require_retired);
}

static void store_call(communicator *comm) {
  int version;
  ncclGetVersion(&version);
  require_retired(pthread_getspecific(stored_call));
  pthread_setspecific(stored_call, comm);
  comm->unretired = version >= 21900 && version < 22600 ? pthread_self() : 0;
}

/* Messages. Number 0 from a rank to itself names its host and device. */

static const char *name_of(char *name, const communicator *comm, int from, int to, unsigned nth) {
  snprintf(name, NAME_BYTES, "%.128s-%d-%d-%u", comm->id.internal, from, to, nth);
  return name;
}

static void put(const communicator *comm, int to, unsigned nth, const void *data, size_t bytes) {
  char name[NAME_BYTES], draft[NAME_BYTES];
  FILE *file = fopen(name_of(draft, comm, comm->rank, -1, 0), "we");
  if (file == NULL || fwrite(data, 1, bytes, file) != bytes || fclose(file) != 0) abort();
  if (rename(draft, name_of(name, comm, comm->rank, to, nth)) != 0) abort();
}

/* Returns whether the message is there and has just that size. */
static bool get(const char *name, void *data, size_t bytes) {
  FILE *file = fopen(name, "re");
  REQUIRE(file != NULL, false);
  bool whole = fread(data, 1, bytes, file) == bytes && fgetc(file) == EOF;
  fclose(file);
  return whole;
}

/* Arithmetic, by the real header's numbers. Floating MIN and MAX are C's, as the real ones are. */

#define GREATER(a, b) (a > b ? a : b)
#define LESSER(a, b) (a < b ? a : b)
/* clang-format off */
#define EACH_TYPE(X)                                                                     \
  X(0, int8_t, GREATER, LESSER) X(1, uint8_t, GREATER, LESSER)                           \
  X(2, int32_t, GREATER, LESSER) X(3, uint32_t, GREATER, LESSER)                         \
  X(4, int64_t, GREATER, LESSER) X(5, uint64_t, GREATER, LESSER)                         \
  X(7, float, fmaxf, fminf) X(8, double, fmax, fmin)
/* clang-format on */

static size_t size_of(unsigned type) {
#define SIZE(number, T, max, min) \
  if (type == number) return sizeof(T);
  EACH_TYPE(SIZE)
  return type == FLOAT16 || type == BFLOAT16 ? 2 : 0;
}

/* The 16-bit floats, for normal numbers and zero. */

static int fraction_bits(unsigned type) { return type == FLOAT16 ? 10 : 7; }

static int bias(unsigned type) { return type == FLOAT16 ? 15 : 127; }

static double load(unsigned type, const char *at) {
  if (size_of(type) > 2) return size_of(type) == 4 ? *(const float *)at : *(const double *)at;
  int bits = *(const uint16_t *)at, point = fraction_bits(type), one = 1 << point;
  double size = ldexp(one + bits % one, ((bits & 0x7fff) >> point) - bias(type) - point);
  return (bits & 0x7fff) == 0 ? 0 : bits >> 15 ? -size : size;
}

static void store(unsigned type, char *at, double value) {
  if (size_of(type) == 8) *(double *)at = value;
  if (size_of(type) == 4) *(float *)at = value;
  if (size_of(type) != 2) return;
  int point = fraction_bits(type), exponent = value == 0 ? 0 : ilogb(value);
  int bits = ((exponent + bias(type) - 1) << point) + lrint(ldexp(fabs(value), point - exponent));
  *(uint16_t *)at = value == 0 ? 0 : bits | (value < 0) << 15;
}

static void average(const call *c, char *sums, int ranks) {
  for (size_t at = 0; at < c->bytes; at += size_of(c->type)) {
    store(c->type, sums + at, load(c->type, sums + at) / ranks);
  }
}

static void combine(const call *c, char *into, const char *other) {
#define APPLY(max, min) \
  c->op == PROD ? a *b : c->op == MAX ? max(a, b) : c->op == MIN ? min(a, b) : a + b
#define COMBINE(number, T, max, min)                                         \
  for (size_t at = 0; c->type == number && at < c->bytes; at += sizeof(T)) { \
    T a = *(T *)(into + at), b = *(const T *)(other + at);                   \
    *(T *)(into + at) = APPLY(max, min);                                     \
  }
  EACH_TYPE(COMBINE)
  for (size_t at = 0; size_of(c->type) == 2 && at < c->bytes; at += 2) {
    double a = load(c->type, into + at), b = load(c->type, other + at);
    store(c->type, into + at, APPLY(fmax, fmin));
  }
}

/* Kernels. */

static bool sends(const call *c, int rank, int to) {
  if (c->kind == REDUCE || c->kind == SEND) return to == c->peer;
  return c->kind == BROADCAST ? rank == c->peer : c->kind != RECEIVE;
}

static bool receives(const call *c, int rank, int from) {
  if (c->kind == BROADCAST || c->kind == RECEIVE) return from == c->peer;
  return c->kind == REDUCE ? rank == c->peer : c->kind != SEND;
}

static int send_all(communicator *comm, const call *c) {
  REQUIRE((c->from | c->to) % size_of(c->type) == 0, MISALIGNED_ADDRESS);
  for (int to = 0; to < comm->size; to++) {
    if (!sends(c, comm->rank, to)) continue;
    void *data = mock_reach(c->from + (c->kind == REDUCE_SCATTER ? to * c->bytes : 0), c->bytes);
    REQUIRE(data != NULL, MOCK_ILLEGAL_ADDRESS);
    put(comm, to, ++comm->sent[to], data, c->bytes);
  }
  return 0;
}

static int receive_all(communicator *comm, const call *c) {
  char name[NAME_BYTES];
  for (int from = 0; from < comm->size; from++) {
    name_of(name, comm, from, comm->rank, comm->received[from] + 1);
    REQUIRE(!receives(c, comm->rank, from) || access(name, F_OK) == 0, MOCK_NOT_READY);
  }
  for (int from = 0; from < comm->size; from++) {
    if (!receives(c, comm->rank, from)) continue;
    char *to = mock_reach(c->to + (c->kind == ALL_GATHER ? from * c->bytes : 0), c->bytes);
    char *data = malloc(c->bytes);
    name_of(name, comm, from, comm->rank, ++comm->received[from]);
    bool fits = to != NULL && get(name, data, c->bytes);
    if (fits && c->kind <= REDUCE && from > 0) {
      combine(c, to, data);
    } else if (fits) {
      memcpy(to, data, c->bytes);
    }
    if (fits && c->op == AVG && from == comm->size - 1) average(c, to, comm->size);
    free(data);
    unlink(name);
    REQUIRE(fits, MOCK_ILLEGAL_ADDRESS);
  }
  return 0;
}

static int kernel(void *state) {
  group *g = state;
  communicator *comm = g->comm;
  REQUIRE(!comm->aborted, 0);
  if (!g->sent && comm->error == 0) comm->error = mock_call("nccl_kernel", 0);
  REQUIRE(comm->error == 0, MOCK_NOT_READY);
  for (int i = 0; !g->sent && i < g->count; i++) {
    int status = send_all(comm, &g->calls[i]);
    REQUIRE(status == 0, status);
  }
  g->sent = true;
  for (; g->finished < g->count; g->finished++) {
    int status = receive_all(comm, &g->calls[g->finished]);
    REQUIRE(status == 0, status);
  }
  comm->kernels--;
  return 0;
}

/* Communicators. */

nccl_result ncclGetVersion(int *version) {
  const char *given = getenv("NCCL_MOCK_VERSION");
  *version = given ? atoi(given) : 23000;
  return NCCL_OK;
}

const char *ncclGetErrorString(nccl_result result) {
  return result == 2 ? "unhandled system error" : "another error";
}

const char *ncclGetLastError(nccl_comm comm __attribute__((unused))) { return "said the mock"; }

nccl_result ncclGetUniqueId(nccl_id *id) {
  BEGIN(0);
  static atomic_int made;
  snprintf(id->internal, sizeof id->internal, "nccl-%d-%d", getpid(), made++);
  return NCCL_OK;
}

nccl_result ncclCommInitRankConfig(nccl_comm *made, int size, nccl_id id, int rank,
                                   nccl_config *config) {
  BEGIN(0);
  int device = mock_current();
  REQUIRE(device >= 0, DRIVER_ERROR);
  REQUIRE(config->magic == 0xcafebeef && config->blocking == 0, INVALID_ARGUMENT);
  REQUIRE(rank >= 0 && rank < size && size <= MOST_RANKS, INVALID_ARGUMENT);
  communicator *comm = *made = calloc(1, sizeof *comm);
  comm->id = id;
  comm->rank = rank;
  comm->size = size;
  store_call(comm);
  comm->error = mock_call("nccl_init", 0);
  location own = {.device = device};
  gethostname(own.host, sizeof own.host - 1);
  if (comm->error == 0) put(comm, rank, 0, &own, sizeof own);
  return NCCL_PENDING;
}

/* For bench/nccl.c. It acts as the real one does under NCCL_COMM_BLOCKING=0. */
nccl_result ncclCommInitRank(nccl_comm *made, int size, nccl_id id, int rank) {
  return ncclCommInitRankConfig(made, size, id, rank, &(nccl_config){.magic = NCCL_CONFIG_MAGIC});
}

static nccl_result poll_init(communicator *comm) {
  const char *sharing = getenv("NCCL_MULTI_RANK_GPU_ENABLE");
  bool may_share = sharing != NULL && atoi(sharing) == 1;
  location locations[MOST_RANKS];
  for (int rank = 0; rank < comm->size; rank++) {
    char name[NAME_BYTES];
    REQUIRE(get(name_of(name, comm, rank, rank, 0), &locations[rank], sizeof(location)),
            NCCL_PENDING);
    for (int other = 0; other < rank; other++) {
      REQUIRE(may_share || memcmp(&locations[other], &locations[rank], sizeof(location)) != 0,
              INVALID_USAGE);
    }
  }
  comm->ready = true;
  return NCCL_OK;
}

static nccl_result poll_launch(communicator *comm) {
  REQUIRE(comm->pending.count > 0, NCCL_OK);
  REQUIRE(++comm->polls % 3 == 0, NCCL_PENDING);
  group launched = comm->pending;
  comm->pending.count = 0;
  if (mock_enqueue(launched.stream, kernel, &launched, sizeof launched)) {
    comm->error = DRIVER_ERROR;
  }
  return comm->error;
}

nccl_result ncclCommGetAsyncError(nccl_comm handle, nccl_result *state) {
  communicator *comm = handle;
  REQUIRE(comm != NULL && !comm->aborted, INVALID_ARGUMENT);
  *state = comm->error ? comm->error : comm->ready ? poll_launch(comm) : poll_init(comm);
  return NCCL_OK;
}

nccl_result ncclCommAbort(nccl_comm handle) {
  BEGIN(0);
  communicator *comm = handle;
  comm->aborted = true;
  comm->unretired = 0;
  char name[NAME_BYTES];
  for (int to = 0; to < comm->size; to++) {
    for (unsigned nth = comm->sent[to]; nth > 0; nth--) {
      if (unlink(name_of(name, comm, comm->rank, to, nth)) != 0) break;
    }
  }
  return NCCL_OK;
}

nccl_result ncclCommCount(nccl_comm handle, int *size) {
  communicator *comm = handle;
  REQUIRE(comm->ready && !comm->aborted && comm->pending.count == 0, INVALID_ARGUMENT);
  comm->unretired = 0;
  *size = comm->size;
  return NCCL_OK;
}

/* Calls. */

nccl_result ncclGroupStart(void) {
  depth++;
  return NCCL_OK;
}

nccl_result ncclGroupEnd(void) {
  REQUIRE(depth > 0, INVALID_USAGE);
  REQUIRE(--depth == 0, NCCL_OK);
  group ended = open_group;
  nccl_result error = group_error;
  open_group.count = 0;
  group_error = NCCL_OK;
  REQUIRE(error == NCCL_OK && ended.count > 0, error);
  communicator *last = last_launched;
  REQUIRE(last == NULL || last->aborted || last->kernels == 0 || last == ended.comm ||
              last_stream == ended.stream,
          INVALID_USAGE);
  last_launched = ended.comm;
  last_stream = ended.stream;
  ended.comm->kernels++;
  ended.comm->unretired = 0;
  store_call(ended.comm);
  ended.comm->pending = ended;
  return NCCL_PENDING;
}

static nccl_result admit(const char *name, call c, communicator *comm, void *stream) {
  int injected = mock_call(name, c.bytes);
  REQUIRE(injected == 0, injected);
  REQUIRE(mock_current() >= 0, DRIVER_ERROR);
  REQUIRE(comm->ready && !comm->aborted && open_group.count < MOST_CALLS, INVALID_USAGE);
  REQUIRE(comm->pending.count == 0, INVALID_ARGUMENT);
  REQUIRE(c.op < AVG || (c.op == AVG && c.type >= FLOAT16), INVALID_ARGUMENT);
  REQUIRE(size_of(c.type) > 0 && c.peer >= 0 && c.peer < comm->size, INVALID_ARGUMENT);
  open_group.comm = comm;
  open_group.stream = stream;
  open_group.calls[open_group.count++] = c;
  return NCCL_OK;
}

static nccl_result add(const char *name, call c, communicator *comm, void *stream) {
  ncclGroupStart();
  nccl_result result = admit(name, c, comm, stream);
  if (result != NCCL_OK) group_error = result;
  nccl_result ended = ncclGroupEnd();
  return result != NCCL_OK ? result : ended;
}

#define ADD(kind, from, to, op, peer)                                                          \
  return add(                                                                                  \
      __func__,                                                                                \
      (call){kind, (uintptr_t)(from), (uintptr_t)(to), count * size_of(type), type, op, peer}, \
      comm, stream)
#define BOTH const void *from, void *to, size_t count, nccl_type type
#define WHERE nccl_comm comm, nccl_stream stream

nccl_result ncclAllReduce(BOTH, nccl_op op, WHERE) { ADD(ALL_REDUCE, from, to, op, 0); }

nccl_result ncclReduceScatter(BOTH, nccl_op op, WHERE) { ADD(REDUCE_SCATTER, from, to, op, 0); }

nccl_result ncclReduce(BOTH, nccl_op op, int root, WHERE) { ADD(REDUCE, from, to, op, root); }

nccl_result ncclBroadcast(BOTH, int root, WHERE) { ADD(BROADCAST, from, to, 0, root); }

nccl_result ncclAllGather(BOTH, WHERE) { ADD(ALL_GATHER, from, to, 0, 0); }

nccl_result ncclSend(const void *from, size_t count, nccl_type type, int peer, WHERE) {
  ADD(SEND, from, 0, 0, peer);
}

nccl_result ncclRecv(void *to, size_t count, nccl_type type, int peer, WHERE) {
  ADD(RECEIVE, 0, to, 0, peer);
}
