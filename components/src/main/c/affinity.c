/* Binds one thread to CPUs, which Java cannot do. */
#include <sched.h>

#include "tutti_internal_jni_Affinity.h"

_Static_assert(sizeof(jlong) == sizeof(unsigned long), "a BitSet's words must be a cpu_set_t's");

JNIEXPORT jboolean JNICALL Java_tutti_internal_jni_Affinity_bind(JNIEnv *env, jclass type,
                                                                 jlongArray mask) {
  (void)type;
  size_t bytes = (size_t)(*env)->GetArrayLength(env, mask) * sizeof(jlong);
  jlong *words = (*env)->GetLongArrayElements(env, mask, NULL);
  if (words == NULL) return JNI_FALSE;
  /* The kernel pads a mask that is shorter than its own, and cuts one that is longer. */
  int status = sched_setaffinity(0, bytes, (const cpu_set_t *)words);
  (*env)->ReleaseLongArrayElements(env, mask, words, JNI_ABORT);
  return status == 0;
}
