/* Native memory, copies, and the addresses of direct buffers. */
#include <stdlib.h>
#include <string.h>

#include "tutti_internal_memory_Memory.h"
#include "tutti_jni.h"
#include "tutti_pin.h"

#define MEMORY(name) JNICALL Java_tutti_internal_memory_Memory_##name

JNIEXPORT jlong MEMORY(addressOf)(JNIEnv *env, jclass type, jobject buffer) {
  (void)type;
  return (*env)->GetLongField(env, buffer, tutti_buffer_address);
}

JNIEXPORT jobject MEMORY(attachmentOf)(JNIEnv *env, jclass type, jobject buffer) {
  (void)type;
  jclass kind = (*env)->GetObjectClass(env, buffer);
  jfieldID attachment = (*env)->GetFieldID(env, kind, "att", "Ljava/lang/Object;");
  (*env)->ExceptionClear(env);
  return attachment == NULL ? NULL : (*env)->GetObjectField(env, buffer, attachment);
}

JNIEXPORT jobject MEMORY(wrap)(JNIEnv *env, jclass type, jlong address, jint bytes) {
  (void)type;
  return (*env)->NewDirectByteBuffer(env, (void *)(uintptr_t)address, bytes);
}

JNIEXPORT jlong MEMORY(tryAllocate)(JNIEnv *env, jclass type, jlong bytes) {
  (void)env, (void)type;
  void *block;
  return posix_memalign(&block, 64, (size_t)bytes) == 0 ? (jlong)(uintptr_t)block : 0;
}

JNIEXPORT void MEMORY(free)(JNIEnv *env, jclass type, jlong address) {
  (void)env, (void)type;
  free((void *)(uintptr_t)address);
}

JNIEXPORT void MEMORY(copyPiece)(JNIEnv *env, jclass type, jobject from_array, jlong from,
                                 jobject to_array, jlong to, jlong bytes) {
  (void)type;
  tutti_pin source = tutti_pin_memory(env, from_array, from);
  tutti_pin target = tutti_pin_memory(env, to_array, to);
  memmove(target.at, source.at, (size_t)bytes);
  tutti_unpin_written(env, target);
  tutti_unpin_read(env, source);
}
