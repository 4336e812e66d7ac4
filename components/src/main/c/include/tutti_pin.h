/*
 * Java names memory by a pair: a primitive array and a byte offset into it, or null and an address.
 * Between pin and unpin the collector is held up: make no JNI call, and do a bounded amount of
 * work.
 */
#ifndef TUTTI_PIN_H
#define TUTTI_PIN_H

#include <jni.h>
#include <stdint.h>

typedef struct {
  jarray array;
  void *elements;
  char *at;
} tutti_pin;

static inline tutti_pin tutti_pin_memory(JNIEnv *env, jobject array, jlong at) {
  void *elements = NULL;
  if (array != NULL) {
    elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    /* HotSpot pins in place and cannot fail; only -Xcheck:jni copies, and so may run out. */
    if (elements == NULL) (*env)->FatalError(env, "Tutti: the JVM cannot pin an array");
  }
  return (tutti_pin){array, elements, (char *)((uintptr_t)elements + (uintptr_t)at)};
}

static inline void tutti_unpin_read(JNIEnv *env, tutti_pin pin) {
  if (pin.array) (*env)->ReleasePrimitiveArrayCritical(env, pin.array, pin.elements, JNI_ABORT);
}

static inline void tutti_unpin_written(JNIEnv *env, tutti_pin pin) {
  if (pin.array) (*env)->ReleasePrimitiveArrayCritical(env, pin.array, pin.elements, 0);
}

#endif
