/* The process's environment, which Java cannot change but native libraries read as they load. */
#include <stdlib.h>

#include "tutti_internal_jni_Environment.h"

JNIEXPORT jboolean JNICALL Java_tutti_internal_jni_Environment_trySet(JNIEnv *env, jclass type,
                                                                      jstring name, jstring value,
                                                                      jboolean overwrite) {
  (void)type;
  const char *name_text = (*env)->GetStringUTFChars(env, name, NULL);
  if (name_text == NULL) return JNI_FALSE;
  const char *value_text = (*env)->GetStringUTFChars(env, value, NULL);
  int status = -1;
  if (value_text != NULL) {
    status = setenv(name_text, value_text, overwrite);
    (*env)->ReleaseStringUTFChars(env, value, value_text);
  }
  (*env)->ReleaseStringUTFChars(env, name, name_text);
  return status == 0;
}

JNIEXPORT void JNICALL Java_tutti_internal_jni_Environment_unset(JNIEnv *env, jclass type,
                                                                 jstring name) {
  (void)type;
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  if (text == NULL) return;
  unsetenv(text);
  (*env)->ReleaseStringUTFChars(env, name, text);
}
