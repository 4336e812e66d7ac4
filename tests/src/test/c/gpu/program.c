/*
 * The natives of ProgramStream.java, by which a test acts as a program's own GPU library. They take
 * only numbers, and so need no header of JNI. None of them counts as a call of Tutti's in the log.
 */
#include <stdint.h>

#include "driver.h"

#define UNUSED __attribute__((unused))
#define NATIVE(type, name, ...)                                                          \
  __attribute__((visibility("default"))) type Java_tutti_tests_gpu_ProgramStream_##name( \
      UNUSED void *env, UNUSED void *holder, __VA_ARGS__)
#define QUEUE queue_of((void *)stream, device)

NATIVE(int64_t, newStream, int device, bool blocking) {
  LOCKED;
  return (int64_t)new_queue(device, blocking);
}

NATIVE(void, destroyStream, int device, int64_t stream) {
  LOCKED;
  end_queue(QUEUE);
}

NATIVE(int, finish, int device, int64_t stream) {
  LOCKED;
  return finish_queue(QUEUE);
}

NATIVE(bool, idle, int device, int64_t stream) {
  LOCKED;
  return is_idle(QUEUE);
}

/* It copies from the device address `from`, or if that is 0 from `staged`. */
typedef struct {
  cu_address to, from;
  size_t bytes;
  char staged[];
} copy;

static int run_copy(void *state) {
  copy *queued = state;
  void *to = mock_reach(queued->to, queued->bytes);
  void *from = queued->from ? mock_reach(queued->from, queued->bytes) : queued->staged;
  REQUIRE(to != NULL && from != NULL, MOCK_ILLEGAL_ADDRESS);
  memcpy(to, from, queued->bytes);
  return mock_call("program_work", queued->bytes);
}

/* As a real driver does with pageable memory, it takes a copy and returns before that arrives. */
NATIVE(int, queueUpload, int device, int64_t stream, int64_t from, int64_t to, int64_t bytes) {
  LOCKED;
  copy *queued = malloc(sizeof *queued + bytes);
  *queued = (copy){.to = to, .bytes = bytes};
  memcpy(queued->staged, (void *)from, bytes);
  int status = mock_enqueue(QUEUE, run_copy, queued, sizeof *queued + bytes);
  free(queued);
  return status;
}

NATIVE(int, queueCopy, int device, int64_t stream, int64_t from, int64_t to, int64_t bytes) {
  LOCKED;
  return mock_enqueue(QUEUE, run_copy, &(copy){to, from, bytes}, sizeof(copy));
}

static int pass_gate(void *state) { return **(bool **)state ? 0 : MOCK_NOT_READY; }

/* Returns the gate, which is never freed, or 0. */
NATIVE(int64_t, queueGate, int device, int64_t stream) {
  LOCKED;
  bool *is_open = calloc(1, sizeof *is_open);
  return mock_enqueue(QUEUE, pass_gate, &is_open, sizeof is_open) == 0 ? (int64_t)is_open : 0;
}

NATIVE(void, openGate, int64_t gate) {
  LOCKED;
  *(bool *)gate = true;
}

NATIVE(int64_t, onHost, int64_t address, int64_t bytes) {
  return (int64_t)mock_reach(address, bytes);
}
