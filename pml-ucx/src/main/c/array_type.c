/*
 * A UCX datatype for Java arrays. The collector may move an array at any time, so UCX never learns
 * its address: it asks for one fragment at a time, and the core library copies just that.
 * Sender and receiver then copy at the same time, and a message of any size needs no staging.
 * A message with gaps travels the same way, packed and unpacked a fragment at a time.
 */
#include <stdlib.h>

#include "pipeline.h"
#include "tutti_exit.h"

TUTTI_IMPORT_CORE

static JavaVM *vm;

/* UCX calls back on the thread that drives it, but promises that nowhere. */
static JNIEnv *current_env(void) {
  JNIEnv *env;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_OK &&
      (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL) != JNI_OK) {
    abort();
  }
  return env;
}

array_range *array_range_create(JNIEnv *env, jobject array, jlong at, jlong bytes, jint slot) {
  array_range *range = malloc(sizeof *range);
  if (range == NULL) return NULL;
  jobject held = array == NULL ? NULL : (*env)->NewGlobalRef(env, array);
  *range =
      (array_range){tutti_buffer_of(env, held, TUTTI_UNKNOWN, at, true), 0, (size_t)bytes, slot};
  if (held != NULL || array == NULL) return range;
  free(range);
  return NULL;
}

jint array_range_destroy(array_range *range) {
  if (range->buffer.array != NULL) {
    JNIEnv *env = current_env();
    (*env)->DeleteGlobalRef(env, range->buffer.array);
  }
  jint slot = range->slot;
  free(range);
  return slot;
}

static tutti_buffer *open_buffer(array_range *range) {
  range->buffer.env = current_env();
  return &range->buffer;
}

bool array_range_is_ready(array_range *range) {
  return !is_callback(range) || tutti_core->is_ready(open_buffer(range));
}

bool array_range_has_failed(array_range *range) {
  return is_callback(range) && tutti_core->has_failed(open_buffer(range));
}

void array_range_read(array_range *range, size_t offset, void *to, size_t bytes) {
  tutti_read(open_buffer(range), (int64_t)(range->first + offset), to, bytes);
}

void array_range_write(array_range *range, size_t offset, const void *from, size_t bytes) {
  tutti_write(open_buffer(range), (int64_t)(range->first + offset), from, bytes);
}

static void *start_pack(void *context, const void *range, size_t count) {
  (void)context, (void)count;
  return (void *)range;
}

static void *start_unpack(void *context, void *range, size_t count) {
  (void)context, (void)count;
  return range;
}

static size_t packed_size(void *state) { return ((array_range *)state)->bytes; }

static size_t pack(void *state, size_t offset, void *fragment, size_t capacity) {
  array_range *range = state;
  size_t bytes = range->bytes - offset < capacity ? range->bytes - offset : capacity;
  if (range->bytes & ANNOUNCED) {
    tutti_exit(
        1,
        "tutti: a rank ends, since UCX's settings rule out rendezvous; set pml_ucx_pipeline=off\n");
  }
  array_range_read(range, offset, fragment, bytes);
  ucx.fragments++;
  return bytes;
}

static ucs_status_t unpack(void *state, size_t offset, const void *fragment, size_t bytes) {
  array_range *range = state;
  if (offset > range->bytes || bytes > range->bytes - offset) return UCS_ERR_MESSAGE_TRUNCATED;
  array_range_write(range, offset, fragment, bytes);
  return UCS_OK;
}

/* The range lasts until its transfer completes, which UCX may report before or after this. */
static void finish(void *state) { (void)state; }

ucs_status_t array_type_create(JNIEnv *env, ucp_datatype_t *type) {
  static const ucp_generic_dt_ops_t operations = {
      .start_pack = start_pack,
      .start_unpack = start_unpack,
      .packed_size = packed_size,
      .pack = pack,
      .unpack = unpack,
      .finish = finish,
  };
  if ((*env)->GetJavaVM(env, &vm) != JNI_OK) return UCS_ERR_NO_RESOURCE;
  return ucp_dt_create_generic(&operations, NULL, type);
}
