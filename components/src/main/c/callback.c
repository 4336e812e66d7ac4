/* Reaches the bytes of a CallbackBuffer.java, by calling it. */
#include "core.h"
#include "tutti_internal_memory_CallbackBuffer.h"

_Static_assert(tutti_internal_memory_CallbackBuffer_AT == TUTTI_CALLBACK, "CallbackBuffer.java");

static jmethodID is_ready, move;
static jfieldID failed;

/* On first use, so that a job without such buffers does not load their class. */
static void find_members(JNIEnv *env, jobject buffer) {
  if (failed != NULL) return;
  jclass type = (*env)->GetObjectClass(env, buffer);
  is_ready = (*env)->GetMethodID(env, type, "isReady", "()Z");
  move = (*env)->GetMethodID(env, type, "move", "(JJJ)V");
  failed = (*env)->GetFieldID(env, type, "failed", "Z");
  (*env)->DeleteLocalRef(env, type);
}

/* The methods throw nothing, but the JVM does if it lacks the stack to call them. */
static bool has_thrown(JNIEnv *env) {
  if (!(*env)->ExceptionCheck(env)) return false;
  (*env)->ExceptionClear(env);
  return true;
}

bool callback_is_ready(const tutti_buffer *it) {
  JNIEnv *env = it->env;
  find_members(env, it->array);
  bool ready = (*env)->CallBooleanMethod(env, it->array, is_ready);
  return has_thrown(env) || ready;
}

void callback_move(const tutti_buffer *it, int64_t offset, void *other, size_t bytes) {
  JNIEnv *env = it->env;
  find_members(env, it->array);
  (*env)->CallVoidMethod(env, it->array, move, (jlong)offset, (jlong)(uintptr_t)other,
                         (jlong)bytes);
  if (has_thrown(env)) (*env)->SetBooleanField(env, it->array, failed, JNI_TRUE);
}

bool callback_has_failed(const tutti_buffer *it) {
  JNIEnv *env = it->env;
  find_members(env, it->array);
  return (*env)->GetBooleanField(env, it->array, failed);
}
