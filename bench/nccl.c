// Times NCCL's or RCCL's allreduce of floats from C, as the measure for Tutti's nccl path.
//
//   nccl cuda|hip RANKS MILLISECONDS BYTES...
//
// The processes spread over the devices as Tutti's ranks do, and wait for each call as a blocking
// collective does. Prints "BYTES MICROSECONDS" for a call in the best batch of each size. The
// libraries are loaded at run time, so it builds without a toolkit.

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
  MOST_RANKS = 16,
  BATCHES = 5,
  NCCL_FLOAT = 7,
  NCCL_SUM = 0,
  NCCL_IN_PROGRESS = 7,
  NON_BLOCKING_STREAM = 1
};

// The exit status when the library is absent or refuses these devices.
enum { UNAVAILABLE = 3 };

// The first release that Tutti takes, and the first in which it lets ranks share a device.
enum { OLDEST = 21400, SHARING_SINCE = 23000 };

typedef struct {
  char bytes[128];
} unique_id;

static struct {
  pthread_barrier_t barrier;
  unique_id id;
  double times[MOST_RANKS];
} * shared;

static int hip, rank, ranks, devices;
static void *driver, *library, *comm, *stream;
static const char *(*explain)(int);
static int (*all_reduce)(const void *, void *, size_t, int, int, void *, void *);
static int (*state_of)(void *, int *);
static int (*synchronize)(void *);

static _Noreturn void quit(int status, const char *what, const char *why) {
  fprintf(stderr, "%s: %s\n", what, why);
  exit(status);
}

static void *load(const char *name) {
  void *handle = dlopen(name, RTLD_NOW);
  if (!handle) quit(UNAVAILABLE, "absent", dlerror());
  return handle;
}

static void *find(void *handle, const char *name) {
  void *symbol = dlsym(handle, name);
  if (!symbol) quit(1, "absent", dlerror());
  return symbol;
}

static void check_driver(int code, const char *call) {
  char number[32];
  if (!code) return;
  snprintf(number, sizeof number, "error %d", code);
  quit(1, call, number);
}

// Calls a function of the driver by its name in CUDA or in HIP, given its parameters' types.
#define DRIVER(in_cuda, in_hip, types, ...) \
  check_driver(((int(*) types)find(driver, hip ? in_hip : in_cuda))(__VA_ARGS__), in_cuda)

static void barrier(void) { pthread_barrier_wait(&shared->barrier); }

static void open_device(void) {
  int device;
  void *context;
  driver = hip ? dlopen("libamdhip64.so.7", RTLD_NOW) : load("libcuda.so.1");
  if (!driver) driver = dlopen("libamdhip64.so.6", RTLD_NOW);
  if (!driver) driver = dlopen("libamdhip64.so.5", RTLD_NOW);
  if (!driver) driver = load("libamdhip64.so");
  DRIVER("cuInit", "hipInit", (unsigned), 0);
  DRIVER("cuDeviceGetCount", "hipGetDeviceCount", (int *), &devices);
  if (devices < 1) quit(UNAVAILABLE, "absent", "the driver has no device");
  DRIVER("cuDeviceGet", "hipDeviceGet", (int *, int), &device, rank % devices);
  if (hip) {
    DRIVER("hipSetDevice", "hipSetDevice", (int), device);
  } else {
    DRIVER("cuDevicePrimaryCtxRetain", "", (void **, int), &context, device);
    DRIVER("cuCtxPushCurrent_v2", "", (void *), context);
  }
  DRIVER("cuStreamCreate", "hipStreamCreateWithFlags", (void **, unsigned), &stream,
         NON_BLOCKING_STREAM);
  synchronize = find(driver, hip ? "hipStreamSynchronize" : "cuStreamSynchronize");
}

// The communicator blocks, as a C program's would, unless NCCL_COMM_BLOCKING says otherwise.
static int settle(int code) {
  while (code == NCCL_IN_PROGRESS) {
    int failure = state_of(comm, &code);
    if (failure) return failure;
  }
  return code;
}

static void check_release(void) {
  int version = 0;
  char why[96];
  int (*get_version)(int *) = find(library, "ncclGetVersion");
  get_version(&version);
  if (version >= (ranks > devices ? SHARING_SINCE : OLDEST)) return;
  snprintf(why, sizeof why, "release %d.%d %s", version / 10000, version / 100 % 100,
           version < OLDEST ? "is older than 2.14" : "needs a device for each rank");
  quit(UNAVAILABLE, "refuses", why);
}

static void join(void) {
  library = load(hip ? "librccl.so.1" : "libnccl.so.2");
  check_release();
  explain = find(library, "ncclGetErrorString");
  all_reduce = find(library, "ncclAllReduce");
  state_of = find(library, "ncclCommGetAsyncError");
  int (*get_id)(unique_id *) = find(library, "ncclGetUniqueId");
  int (*init_rank)(void **, int, unique_id, int) = find(library, "ncclCommInitRank");
  int code = rank == 0 ? get_id(&shared->id) : 0;
  if (code) quit(UNAVAILABLE, "refuses in ncclGetUniqueId", explain(code));
  barrier();
  code = settle(init_rank(&comm, ranks, shared->id, rank));
  if (code) quit(UNAVAILABLE, "refuses in ncclCommInitRank", explain(code));
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

// Returns the time of one of so many calls, on the slowest rank.
static double batch(const void *in, void *out, size_t floats, long calls) {
  barrier();
  double start = microseconds();
  for (long call = 0; call < calls; call++) {
    int code = settle(all_reduce(in, out, floats, NCCL_FLOAT, NCCL_SUM, comm, stream));
    if (code) quit(1, "ncclAllReduce", explain(code));
    check_driver(synchronize(stream), "cuStreamSynchronize");
  }
  shared->times[rank] = (microseconds() - start) / calls;
  barrier();
  double slowest = 0;
  for (int i = 0; i < ranks; i++) {
    if (shared->times[i] > slowest) slowest = shared->times[i];
  }
  return slowest;
}

static double measure(size_t bytes, double budget) {
  size_t floats = bytes / sizeof(float);
  void *pinned, *in, *out;
  DRIVER("cuMemHostAlloc", "hipHostMalloc", (void **, size_t, unsigned), &pinned, bytes, 0);
  float *host = pinned;
  for (size_t i = 0; i < floats; i++) host[i] = i % 1000 + rank;
  DRIVER("cuMemAlloc_v2", "hipMalloc", (void **, size_t), &in, bytes);
  DRIVER("cuMemAlloc_v2", "hipMalloc", (void **, size_t), &out, bytes);
  DRIVER("cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync", (void *, void *, size_t, void *), in, host,
         bytes, stream);
  batch(in, out, floats, 1);
  long calls = 1 + budget / BATCHES / batch(in, out, floats, 1);
  double best = batch(in, out, floats, calls);
  for (int i = 1; i < BATCHES; i++) {
    double time = batch(in, out, floats, calls);
    if (time < best) best = time;
  }
  DRIVER("cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync", (void *, void *, size_t, void *), host, out,
         bytes, stream);
  check_driver(synchronize(stream), "cuStreamSynchronize");
  for (size_t i = 0; i < floats; i++) {
    size_t sum = ranks * (i % 1000) + ranks * (ranks - 1) / 2;
    if (host[i] != sum) quit(1, "ncclAllReduce", "a sum is wrong");
  }
  DRIVER("cuMemFree_v2", "hipFree", (void *), in);
  DRIVER("cuMemFree_v2", "hipFree", (void *), out);
  DRIVER("cuMemFreeHost", "hipHostFree", (void *), pinned);
  return best;
}

static int run_rank(int argc, char **argv) {
  open_device();
  join();
  for (int i = 4; i < argc; i++) {
    double time = measure(strtoull(argv[i], NULL, 10), atof(argv[3]) * 1e3);
    if (rank == 0) printf("%s %.3f\n", argv[i], time);
  }
  int (*destroy)(void *) = find(library, "ncclCommAbort");
  return destroy(comm) != 0;
}

// The parent only waits. It ends at the first failure, and the kernel then ends the other ranks.
int main(int argc, char **argv) {
  int status;
  if (argc < 5 || (!(hip = !strcmp(argv[1], "hip")) && strcmp(argv[1], "cuda")) ||
      (ranks = atoi(argv[2])) < 2 || ranks > MOST_RANKS) {
    quit(2, "usage", "nccl cuda|hip RANKS MILLISECONDS BYTES..., with 2 to 16 ranks");
  }
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) quit(1, "mmap", "failed");
  pthread_barrierattr_t across_processes;
  pthread_barrierattr_init(&across_processes);
  pthread_barrierattr_setpshared(&across_processes, PTHREAD_PROCESS_SHARED);
  pthread_barrier_init(&shared->barrier, &across_processes, ranks);
  for (rank = 0; rank < ranks; rank++) {
    pid_t child = fork();
    if (child < 0) quit(1, "fork", "failed");
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      return run_rank(argc, argv);
    }
  }
  while (wait(&status) > 0) {
    if (status) return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
  }
  return 0;
}
