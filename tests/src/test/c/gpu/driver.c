/* The mock's devices, contexts, errors, faults and log. */
#include "driver.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

int sticky_error;
static bool started;
static int retained[MOST_DEVICES];
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

int lock(void) { return pthread_mutex_lock(&mutex); }

void unlock(int *held) {
  (void)held;
  pthread_mutex_unlock(&mutex);
}

const char *text_of(const char *name) {
  char variable[64];
  snprintf(variable, sizeof variable, "GPU_MOCK_%s", name);
  const char *value = getenv(variable);
  return value != NULL && *value != 0 ? value : NULL;
}

long setting(const char *name, long otherwise) {
  const char *value = text_of(name);
  return value ? atol(value) : otherwise;
}

bool is_old_hip(void) { return IS_HIP && setting("HIP_VERSION", TC_HIP_6) < TC_HIP_6; }

/* Faults are read anew at each call, so a test can change them as it runs. */
static int fault(int rank, const char *call) {
  static char faults[512];
  static int seen[sizeof faults];
  const char *wanted = text_of("FAULTS");
  if (strcmp(faults, wanted ? wanted : "") != 0) {
    snprintf(faults, sizeof faults, "%s", wanted ? wanted : "");
    memset(seen, 0, sizeof seen);
  }
  int error = 0;
  for (char *at = faults; *at != 0; at += *at == ',') {
    int *count = &seen[at - faults];
    bool applies = true;
    if (*at >= '0' && *at <= '9') {
      applies = strtol(at, &at, 10) == rank;
      at += *at == ':';
    }
    size_t length = strcspn(at, "@=,");
    applies &= length == strlen(call) && strncmp(at, call, length) == 0;
    at += length;
    long nth = *at == '@' ? strtol(at + 1, &at, 10) : 0;
    if (*at != '=') {
      fprintf(stderr, "GPU_MOCK_FAULTS=%s is not a list of [RANK:]CALL[@NTH]=ERROR\n", faults);
      _exit(2);
    }
    int code = (int)strtol(at + 1, &at, 10);
    if (applies && (++*count == nth || nth == 0)) error = code;
  }
  return error;
}

int mock_call(const char *name, size_t bytes) {
  LOCKED;
  static int log = -1;
  const char *rank_text = getenv("PMIX_RANK"), *file = text_of("LOG");
  int rank = rank_text ? atoi(rank_text) : 0;
  if (file != NULL && log < 0) log = open(file, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file != NULL) dprintf(log, "%d %s %zu\n", rank, name, bytes);
  return fault(rank, name);
}

static bool exists(cu_device device) {
  return device >= 0 && device < setting("DEVICES", 1) && device < MOST_DEVICES;
}

#define BEGIN_ON(device)                  \
  BEGIN(0);                               \
  REQUIRE(started, MOCK_NOT_INITIALIZED); \
  REQUIRE(exists(device), MOCK_INVALID_DEVICE)

cu_status api_init(unsigned flags) {
  BEGIN(0);
  REQUIRE(flags == 0, MOCK_INVALID_VALUE);
  REQUIRE(exists(0), MOCK_NO_DEVICE);
  started = true;
  return 0;
}

cu_status api_device_count(int *count) {
  BEGIN_ON(0);
  *count = (int)setting("DEVICES", 1);
  return 0;
}

cu_status api_device_get(cu_device *device, int ordinal) {
  BEGIN_ON(ordinal);
  *device = ordinal;
  return 0;
}

cu_status api_device_name(char *name, int bytes, cu_device device) {
  BEGIN_ON(device);
  snprintf(name, (size_t)bytes, "Mock of %s", IS_HIP ? "HIP" : "CUDA");
  return 0;
}

cu_status api_device_bus(char *id, int bytes, cu_device device) {
  BEGIN_ON(device);
  snprintf(id, (size_t)bytes, "0000:%02X:00.0", 0xe0 + device);
  return 0;
}

cu_status api_device_uuid(cu_uuid *uuid, cu_device device) {
  BEGIN_ON(device);
  memset(uuid, 1 + device, sizeof *uuid);
  return 0;
}

/* It has only CUDA's compute capability, which is 9.0. */
cu_status api_device_ask(int *value, cu_device_property property, cu_device device) {
  BEGIN_ON(device);
  REQUIRE(!IS_HIP && (property == 75 || property == 76), MOCK_INVALID_VALUE);
  *value = property == 75 ? 9 : 0;
  return 0;
}

cu_status api_retain(cu_context *context, cu_device device) {
  BEGIN_ON(device);
  /* Nothing else in a test makes a device current, so Tutti has failed to undo its choice. */
  REQUIRE(mock_current() == (IS_HIP ? 0 : -1), MOCK_INVALID_CONTEXT);
  retained[device]++;
  *context = primary_context(device);
  return 0;
}

cu_context primary_context(int device) { return &retained[device]; }

static const struct {
  int status;
  const char *cuda, *hip, *meaning;
} errors[] = {
#define ROW(name, hip, meaning) \
  { MOCK_##name, "CUDA_ERROR_" #name, "hipError" #hip, meaning }
    ROW(INVALID_VALUE, InvalidValue, "invalid argument"),
    ROW(OUT_OF_MEMORY, OutOfMemory, "out of memory"),
    ROW(NOT_INITIALIZED, NotInitialized, "not initialized"),
    ROW(NO_DEVICE, NoDevice, "no device is detected"),
    ROW(INVALID_DEVICE, InvalidDevice, "invalid device ordinal"),
    ROW(INVALID_IMAGE, InvalidImage, "invalid kernel image"),
    ROW(INVALID_CONTEXT, InvalidContext, "invalid device context"),
    ROW(MAP_FAILED, MapFailed, "mapping failed"),
    ROW(UNSUPPORTED_PTX_VERSION, Unknown, "the PTX is too new"),
    ROW(INVALID_HANDLE, InvalidHandle, "invalid resource handle"),
    ROW(NOT_FOUND, NotFound, "not found"),
    ROW(ILLEGAL_ADDRESS, IllegalAddress, "illegal memory access"),
    ROW(LAUNCH_FAILED, LaunchFailure, "unspecified launch failure"),
    ROW(NOT_SUPPORTED, NotSupported, "operation not supported"),
    {0, NULL, "hipErrorUnknown", NULL},
};

static int row_of(cu_status status) {
  int row = 0;
  while (errors[row].status != 0 && errors[row].status != status) row++;
  return row;
}

#ifdef HIP

static __thread int current;

int mock_current(void) { return current; }

cu_status api_get_device(int *device) {
  *device = current;
  return 0;
}

cu_status api_set_device(int device) {
  REQUIRE(exists(device), MOCK_INVALID_DEVICE);
  current = device;
  return 0;
}

cu_status api_version(int *version) {
  *version = (int)setting("HIP_VERSION", TC_HIP_6);
  return 0;
}

const char *api_name_of_error(cu_status status) { return errors[row_of(status)].hip; }

#else

/* Shallow, so that pushes without pops soon fail. */
static __thread int *stack[8], depth;

int mock_current(void) {
  return depth > 0 && *stack[depth - 1] > 0 ? (int)(stack[depth - 1] - retained) : -1;
}

cu_status api_push(cu_context context) {
  REQUIRE(context != NULL && depth < 8, MOCK_INVALID_CONTEXT);
  stack[depth++] = context;
  return 0;
}

cu_status api_pop(cu_context *context) {
  REQUIRE(depth > 0, MOCK_INVALID_CONTEXT);
  *context = stack[--depth];
  return 0;
}

cu_status api_error_name(cu_status status, const char **name) {
  return (*name = errors[row_of(status)].cuda) ? 0 : MOCK_INVALID_VALUE;
}

cu_status api_error_text(cu_status status, const char **text) {
  return (*text = errors[row_of(status)].meaning) ? 0 : MOCK_INVALID_VALUE;
}

#endif
