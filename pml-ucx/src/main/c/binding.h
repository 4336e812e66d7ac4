/* The state behind class Ucp. Java's lock guards all of it, and a process has one worker. */
#ifndef TUTTI_UCX_BINDING_H
#define TUTTI_UCX_BINDING_H

#include <stdbool.h>
#include <stdint.h>
#include <ucp/api/ucp.h>

#include "tutti_internal_ucx_Ucp.h"
#include "tutti_jni.h"

#define UCP(name) JNICALL Java_tutti_internal_ucx_Ucp_##name

/* What Java reads of a finished transfer or a probe. Completions.java has the same layout. */
typedef struct {
  int32_t slot;
  int32_t status;
  uint64_t tag;
  uint64_t bytes;
  uint64_t message;
} completion;

/* Java allocates an entry for every transfer in flight, so a callback can always push. */
typedef struct {
  int64_t count;
  completion probed;
  completion entries[];
} completion_stack;

typedef struct {
  /* The settings as they were at start-up, for the context that rma.c opens later. */
  ucp_config_t *config;
  ucp_context_h context;
  ucp_worker_h worker;
  ucp_datatype_t array_type;
  ucp_datatype_t marker_type;
  completion_stack *completions;
  /* Fragments of arrays sent, which the worker's own count of events leaves out. */
  unsigned fragments;
  int rank;
  /* Whether locked memory is too scarce for UCX to register the program's. */
  bool copies;
  /* False while a worker opens, when a lack of memory is an error and loses nothing. */
  bool receiving;
  /* How often a worker that opens has lacked memory. */
  int retries;
  bool closing;
} binding;

extern binding ucx;

static inline void push_completion(completion it) {
  ucx.completions->entries[ucx.completions->count++] = it;
}

/* Tutti stages device memory itself. Unless told so, a UCX with CUDA asks the driver each time. */
static inline ucp_request_param_t host_request(uint32_t other_fields) {
  return (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_MEMORY_TYPE | other_fields,
                               .memory_type = UCS_MEMORY_TYPE_HOST};
}

ucs_status_t host_memory_map(ucp_context_h context, void *address, size_t bytes, ucp_mem_h *memory);

ucs_status_t worker_create(ucp_context_h context, ucp_worker_h *worker);

/* Returns NULL if that fails. */
jbyteArray worker_address(JNIEnv *env, ucp_worker_h worker);

/* Connects to the address that starts at an index. Returns an endpoint, or a negative status. */
jlong worker_connect(JNIEnv *env, ucp_worker_h worker, jbyteArray address, jint at);

/* The ids of active messages: the pieces of pipeline.h, and the trailers of marker.c. */
enum { PIECE_ID, TRAILER_ID };

ucs_status_t worker_listen(ucp_worker_h worker, unsigned id, ucp_am_recv_callback_t callback);

ucs_status_t marker_type_create(ucp_datatype_t *type);

ucs_status_t marker_listen(ucp_worker_h worker);

/* Whether the environment or a ucx.conf sets UCX_TLS. */
extern bool site_chose_transports;

/* Where files in /dev/shm have little room and the user has not chosen, leaves out "posix". */
ucs_status_t avoid_small_dev_shm(ucp_config_t *config, int local_processes);

/* A range of a Java array, which UCX copies fragment by fragment through array_type. */
typedef struct {
  tutti_buffer buffer;
  size_t first; /* where in the buffer it starts */
  size_t bytes;
  jint slot;
} array_range;

ucs_status_t array_type_create(JNIEnv *env, ucp_datatype_t *type);

/* With no array, the range is of native memory. Returns NULL if out of memory. */
array_range *array_range_create(JNIEnv *env, jobject array, jlong at, jlong bytes, jint slot);

/* Returns the slot that the range was made with. */
jint array_range_destroy(array_range *range);

static inline bool is_callback(const array_range *range) {
  return range->buffer.at == TUTTI_CALLBACK;
}

/* As in tutti_core.h, for any range. */
bool array_range_is_ready(array_range *range);
bool array_range_has_failed(array_range *range);

void array_range_read(array_range *range, size_t offset, void *to, size_t bytes);
void array_range_write(array_range *range, size_t offset, const void *from, size_t bytes);

#endif
