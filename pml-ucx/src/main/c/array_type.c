/*
 * A UCX datatype for Java arrays. The collector may move an array at any time, so UCX never learns
 * its address: it asks for one fragment at a time, and the array is pinned for just that copy.
 * Sender and receiver then copy at the same time, and a message of any size needs no staging.
 * A message with gaps travels the same way, packed and unpacked a fragment at a time.
 */
#include <stdlib.h>
#include <string.h>

#include "binding.h"
#include "tutti_mover.h"
#include "tutti_pin.h"

struct array_range {
  jobject array;
  jlong at;
  size_t bytes;
  jint slot;
};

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
  *range = (array_range){(*env)->NewGlobalRef(env, array), at, (size_t)bytes, slot};
  if (range->array != NULL) return range;
  free(range);
  return NULL;
}

jint array_range_destroy(array_range *range) {
  JNIEnv *env = current_env();
  jint slot = range->slot;
  (*env)->DeleteGlobalRef(env, range->array);
  free(range);
  return slot;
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

static void move_scattered(JNIEnv *env, jobjectArray parts, size_t offset, const void *fragment,
                           size_t bytes, jboolean unpacks) {
  jobject words = (*env)->GetObjectArrayElement(env, parts, TUTTI_SCATTERED_WORDS);
  jobject array = (*env)->GetObjectArrayElement(env, parts, TUTTI_SCATTERED_ARRAY);
  jobject numbers = (*env)->GetObjectArrayElement(env, parts, TUTTI_SCATTERED_NUMBERS);
  jlong first_and_mover[2];
  (*env)->GetLongArrayRegion(env, numbers, 0, 2, first_and_mover);
  tutti_mover move = (tutti_mover)(uintptr_t)first_and_mover[1];
  move(env, NULL, words, array, first_and_mover[0], (jlong)offset, (jlong)bytes, NULL,
       (jlong)(uintptr_t)fragment, unpacks);
  (*env)->DeleteLocalRef(env, numbers);
  (*env)->DeleteLocalRef(env, array);
  (*env)->DeleteLocalRef(env, words);
}

static size_t pack(void *state, size_t offset, void *fragment, size_t room) {
  array_range *range = state;
  size_t bytes = range->bytes - offset < room ? range->bytes - offset : room;
  JNIEnv *env = current_env();
  if (range->at == TUTTI_SCATTERED) {
    move_scattered(env, range->array, offset, fragment, bytes, JNI_FALSE);
  } else {
    tutti_pin pin = tutti_pin_memory(env, range->array, range->at);
    memcpy(fragment, pin.at + offset, bytes);
    tutti_unpin_read(env, pin);
  }
  ucx.fragments++;
  return bytes;
}

static ucs_status_t unpack(void *state, size_t offset, const void *fragment, size_t bytes) {
  array_range *range = state;
  if (offset > range->bytes || bytes > range->bytes - offset) return UCS_ERR_MESSAGE_TRUNCATED;
  JNIEnv *env = current_env();
  if (range->at == TUTTI_SCATTERED) {
    move_scattered(env, range->array, offset, fragment, bytes, JNI_TRUE);
    return UCS_OK;
  }
  tutti_pin pin = tutti_pin_memory(env, range->array, range->at);
  memcpy(pin.at + offset, fragment, bytes);
  tutti_unpin_written(env, pin);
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
