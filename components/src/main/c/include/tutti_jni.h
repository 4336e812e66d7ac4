/* How a JNI library reaches tutti_core.h. */
#ifndef TUTTI_JNI_H
#define TUTTI_JNI_H

#include <jni.h>
#include <stdlib.h>

#include "tutti_core.h"

/* In place of an offset, as in Layout.java and CallbackBuffer.java. */
#define TUTTI_SCATTERED (-1)
#define TUTTI_CALLBACK (-2)

/* The address in a direct buffer. Reading it costs a tenth of GetDirectBufferAddress. */
extern jfieldID tutti_buffer_address;

static inline bool tutti_find_buffer_address(JNIEnv *env) {
  jclass buffer = (*env)->FindClass(env, "java/nio/Buffer");
  if (buffer != NULL) tutti_buffer_address = (*env)->GetFieldID(env, buffer, "address", "J");
  return tutti_buffer_address != NULL;
}

/*
 * Describes an array and an offset, null and an address, or a direct buffer and an offset. With the
 * offset TUTTI_SCATTERED the object comes from Layout.scattered, and with TUTTI_CALLBACK it is a
 * CallbackBuffer. Those can be copied but not pinned.
 */
static inline tutti_buffer tutti_buffer_of(JNIEnv *env, jobject object, jint type, jlong at,
                                           bool written) {
  if (type == TUTTI_DIRECT) {
    at += (*env)->GetLongField(env, object, tutti_buffer_address);
    object = NULL;
  }
  char *address = object == NULL ? (char *)(uintptr_t)at : NULL;
  return (tutti_buffer){env, object, at, (tutti_type)type, written, address};
}

/* Returns whether Java will have the stack to take over what a fast path starts, and `spare` more.
 */
static inline bool tutti_has_stack(size_t spare) {
  static _Thread_local uintptr_t limit = UINTPTR_MAX;
  uintptr_t here = (uintptr_t)__builtin_frame_address(0) - spare;
  return here > limit || here > (limit = tutti_core->stack_limit());
}

/* Returns a Java copy of some bytes, or NULL if out of memory. */
static inline jbyteArray tutti_new_byte_array(JNIEnv *env, const void *bytes, size_t length) {
  jbyteArray copy = (*env)->NewByteArray(env, (jsize)length);
  if (copy != NULL) (*env)->SetByteArrayRegion(env, copy, 0, (jsize)length, bytes);
  return copy;
}

/* Returns an array's bytes and then a zero, for the caller to free, or NULL if out of memory. */
static inline char *tutti_new_text(JNIEnv *env, jbyteArray bytes) {
  jsize length = (*env)->GetArrayLength(env, bytes);
  char *copy = calloc((size_t)length + 1, 1);
  if (copy != NULL) (*env)->GetByteArrayRegion(env, bytes, 0, length, (jbyte *)copy);
  return copy;
}

/* Stands once in each library but the core, which is loaded first. */
#define TUTTI_IMPORT_CORE                                                                \
  const tutti_core_functions *tutti_core;                                                \
  jfieldID tutti_buffer_address;                                                         \
  JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {                        \
    (void)reserved;                                                                      \
    JNIEnv *env;                                                                         \
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_OK) return JNI_ERR;      \
    jclass loader = (*env)->FindClass(env, "tutti/internal/jni/NativeLibrary");          \
    jfieldID core = loader ? (*env)->GetStaticFieldID(env, loader, "core", "J") : NULL;  \
    if (core == NULL || !tutti_find_buffer_address(env)) return JNI_ERR;                 \
    tutti_core = (const void *)(uintptr_t)(*env)->GetStaticLongField(env, loader, core); \
    return JNI_VERSION_10;                                                               \
  }

#endif
