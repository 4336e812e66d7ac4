/* Java's way to the reduction kernels. */
#include "kernels.h"
#include "tutti_internal_reduce_Kernel.h"
#include "tutti_pin.h"

#define KERNEL(name) JNICALL Java_tutti_internal_reduce_Kernel_##name

JNIEXPORT jint KERNEL(bestLevel)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return (jint)tutti_best_level();
}

JNIEXPORT jlong KERNEL(find)(JNIEnv *env, jclass type, jint level, jint op, jint element) {
  (void)env, (void)type;
  return (jlong)(uintptr_t)tutti_find_kernel(level, op, element);
}

JNIEXPORT void KERNEL(run)(JNIEnv *env, jclass type, jlong function, jobject left_array, jlong left,
                           jobject right_array, jlong right, jobject to_array, jlong to,
                           jlong bytes) {
  (void)type;
  tutti_pin first = tutti_pin_memory(env, left_array, left);
  tutti_pin second = tutti_pin_memory(env, right_array, right);
  tutti_pin result = tutti_pin_memory(env, to_array, to);
  ((tutti_kernel)(uintptr_t)function)(first.at, second.at, result.at, (size_t)bytes);
  tutti_unpin_written(env, result);
  tutti_unpin_read(env, second);
  tutti_unpin_read(env, first);
}
