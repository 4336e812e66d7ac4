/*
 * Pins Java arrays, for as long as that harms no other thread.
 *
 * Before JDK 25, a pin can make the collector refuse an allocating thread the collection that it
 * needs, and a thread that is refused four times in one allocation gets an OutOfMemoryError however
 * empty the heap is. So the first collection that another thread asks for during a pin ends pinning
 * in this process, and no thread is refused again. A program that allocates on one thread never
 * gets there.
 *
 * The last release runs the collection that was held off, so it shows as a pause that starts during
 * the release. JVMTI counts pauses. Those of G1's concurrent marking refuse nobody, and are told
 * apart by a sentinel: an unreachable object, made since the pause before, which they do not free.
 *
 * ZGC and Shenandoah refuse no thread, and may free the sentinel at any time, so they go unwatched.
 */
#include <jvmti.h>
#include <stdatomic.h>
#include <string.h>

#include "core.h"

static bool watches_collector;
static atomic_bool ended;

/* Starts at 1, so that the first pin makes a sentinel. */
static atomic_ulong pauses = 1;

/* Taken by the one thread that may pin and use the two fields below. Any other copies meanwhile. */
static atomic_bool sentinel_taken;
static jweak sentinel;
static unsigned long pauses_before_sentinel;

static void JNICALL count_pause(jvmtiEnv *jvmti) {
  (void)jvmti;
  atomic_fetch_add(&pauses, 1);
}

static bool count_pauses(JNIEnv *env) {
  JavaVM *vm;
  jvmtiEnv *jvmti;
  jvmtiCapabilities needs = {.can_generate_garbage_collection_events = 1};
  jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = count_pause};
  return (*env)->GetJavaVM(env, &vm) == JNI_OK &&
         (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
         (*jvmti)->AddCapabilities(jvmti, &needs) == JVMTI_ERROR_NONE &&
         (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
         (*jvmti)->SetEventNotificationMode(
             jvmti, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START, NULL) == JVMTI_ERROR_NONE;
}

/* -Xcheck:jni copies the whole array at each pin, and does not say so in isCopy. */
static bool pins_in_place(JNIEnv *env) {
  jarray array = (*env)->NewByteArray(env, 1);
  void *first = array == NULL ? NULL : (*env)->GetPrimitiveArrayCritical(env, array, NULL);
  void *second = first == NULL ? NULL : (*env)->GetPrimitiveArrayCritical(env, array, NULL);
  bool in_place = first != NULL && first == second;
  if (second != NULL) (*env)->ReleasePrimitiveArrayCritical(env, array, second, JNI_ABORT);
  if (first != NULL) (*env)->ReleasePrimitiveArrayCritical(env, array, first, JNI_ABORT);
  (*env)->ExceptionClear(env);
  return in_place;
}

/* Includes those of the environment. The public way to them loads all of java.management. */
static jobjectArray jvm_options(JNIEnv *env) {
  jclass vm = (*env)->FindClass(env, "jdk/internal/misc/VM");
  jmethodID get = vm == NULL ? NULL
                             : (*env)->GetStaticMethodID(env, vm, "getRuntimeArguments",
                                                         "()[Ljava/lang/String;");
  jobjectArray options = get == NULL ? NULL : (*env)->CallStaticObjectMethod(env, vm, get);
  (*env)->ExceptionClear(env);
  return options;
}

/* The JVM never chooses either by itself, and obeys the last option for each. */
static bool uses_zgc_or_shenandoah(JNIEnv *env) {
  jobjectArray options = jvm_options(env);
  bool zgc = false, shenandoah = false;
  for (jsize i = 0; options != NULL && i < (*env)->GetArrayLength(env, options); i++) {
    jstring option = (*env)->GetObjectArrayElement(env, options, i);
    const char *text = (*env)->GetStringUTFChars(env, option, NULL);
    if (text == NULL) {
      (*env)->ExceptionClear(env);
      return false;
    }
    if (strcmp(text, "-XX:+UseZGC") == 0) zgc = true;
    if (strcmp(text, "-XX:-UseZGC") == 0) zgc = false;
    if (strcmp(text, "-XX:+UseShenandoahGC") == 0) shenandoah = true;
    if (strcmp(text, "-XX:-UseShenandoahGC") == 0) shenandoah = false;
    (*env)->ReleaseStringUTFChars(env, option, text);
    (*env)->DeleteLocalRef(env, option);
  }
  return zgc || shenandoah;
}

void pins_start(JNIEnv *env, int java_version) {
  watches_collector = java_version < 25 && !uses_zgc_or_shenandoah(env);
  atomic_store(&ended, !pins_in_place(env) || (watches_collector && !count_pauses(env)));
}

bool pins_allowed(void) { return !atomic_load_explicit(&ended, memory_order_relaxed); }

static bool paused_since_sentinel(void) { return atomic_load(&pauses) != pauses_before_sentinel; }

/* A pause meanwhile may promote the object, out of the reach of young collections: that fails. */
static bool renew_sentinel(JNIEnv *env) {
  unsigned long before = atomic_load(&pauses);
  if (sentinel != NULL) (*env)->DeleteWeakGlobalRef(env, sentinel);
  jobject object = (*env)->NewByteArray(env, 0);
  sentinel = object == NULL ? NULL : (*env)->NewWeakGlobalRef(env, object);
  (*env)->ExceptionClear(env);
  (*env)->DeleteLocalRef(env, object);
  if (sentinel != NULL) pauses_before_sentinel = before;
  return !paused_since_sentinel();
}

static bool begin_pins(JNIEnv *env) {
  if (!pins_allowed()) return false;
  if (!watches_collector) return true;
  if (atomic_exchange_explicit(&sentinel_taken, true, memory_order_acquire)) return false;
  if (!paused_since_sentinel() || renew_sentinel(env)) return true;
  atomic_store_explicit(&sentinel_taken, false, memory_order_release);
  return false;
}

/* The thread that ends pinning keeps the sentinel, so that none can slip in after it. */
static void end_pins(JNIEnv *env, unsigned long pauses_before_release) {
  if (!watches_collector) return;
  if (atomic_load(&pauses) != pauses_before_release && (*env)->IsSameObject(env, sentinel, NULL)) {
    atomic_store(&ended, true);
  } else {
    atomic_store_explicit(&sentinel_taken, false, memory_order_release);
  }
}

/* Returns the environment of the first array, or NULL if all the buffers are native. */
static JNIEnv *env_of_arrays(const tutti_buffer *buffers, int count) {
  for (int i = 0; i < count; i++) {
    if (buffers[i].array != NULL) return buffers[i].env;
  }
  return NULL;
}

void arrays_unpin(tutti_buffer *buffers, int count) {
  JNIEnv *env = env_of_arrays(buffers, count);
  if (env == NULL) return;
  unsigned long before = atomic_load(&pauses);
  for (tutti_buffer *it = buffers; it < buffers + count; it++) {
    if (it->array == NULL || it->address == NULL) continue;
    (*env)->ReleasePrimitiveArrayCritical(env, it->array, it->address - it->at,
                                          it->written ? 0 : JNI_ABORT);
    it->address = NULL;
  }
  end_pins(env, before);
}

bool arrays_pin(tutti_buffer *buffers, int count) {
  JNIEnv *env = env_of_arrays(buffers, count);
  if (env == NULL) return true;
  if (!begin_pins(env)) return false;
  for (tutti_buffer *it = buffers; it < buffers + count; it++) {
    if (it->array == NULL) continue;
    char *elements = (*env)->GetPrimitiveArrayCritical(env, it->array, NULL);
    if (elements == NULL) {
      arrays_unpin(buffers, count);
      (*env)->ExceptionClear(env);
      return false;
    }
    it->address = elements + it->at;
  }
  return true;
}
