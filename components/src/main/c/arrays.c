/*
 * Reaches the bytes of Java arrays, by pinning them or by JNI's region copies.
 *
 * Before JDK 25, a pin can make the collector turn an allocating thread away, and a thread that is
 * turned away four times in one allocation gets an OutOfMemoryError however empty the heap is. So
 * the first collection that another thread asks for during a pin ends pinning in this process, and
 * no thread is turned away again. A program that allocates on one thread never gets there.
 */
#include <stdatomic.h>

#include "core.h"
#include "tutti_internal_memory_Memory.h"
#include "tutti_mover.h"

_Static_assert(tutti_internal_memory_Memory_DOUBLES == TUTTI_DOUBLES &&
                   tutti_internal_memory_Memory_DIRECT == TUTTI_DIRECT,
               "Memory.java");

/* Region copies move one element at a time. From this size on, memcpy saves more than a pin costs.
 */
#define LEAST_PINNED 2048

static const struct {
  const char *descriptor;
  int shift;
} types[] = {
    [TUTTI_BYTES] = {"[B", 0}, [TUTTI_BOOLEANS] = {"[Z", 0}, [TUTTI_SHORTS] = {"[S", 1},
    [TUTTI_CHARS] = {"[C", 1}, [TUTTI_INTS] = {"[I", 2},     [TUTTI_FLOATS] = {"[F", 2},
    [TUTTI_LONGS] = {"[J", 3}, [TUTTI_DOUBLES] = {"[D", 3},
};

static jclass classes[TUTTI_DOUBLES + 1];
static bool watches_collector;
static atomic_bool pinning_ended;

/* Refers weakly to a new object, and so is cleared by the next collection. */
static jweak sentinel;

/* Taken by the one thread that may use the sentinel. Any other copies meanwhile. */
static atomic_bool sentinel_taken;

bool arrays_start(JNIEnv *env, bool pins_starve_allocation) {
  watches_collector = pins_starve_allocation;
  for (int type = TUTTI_BYTES; type <= TUTTI_DOUBLES; type++) {
    jclass found = (*env)->FindClass(env, types[type].descriptor);
    if (found == NULL || (classes[type] = (*env)->NewGlobalRef(env, found)) == NULL) return false;
  }
  return true;
}

static bool renew_sentinel(JNIEnv *env) {
  if (sentinel != NULL) (*env)->DeleteWeakGlobalRef(env, sentinel);
  jobject object = (*env)->NewByteArray(env, 0);
  sentinel = object == NULL ? NULL : (*env)->NewWeakGlobalRef(env, object);
  (*env)->ExceptionClear(env);
  (*env)->DeleteLocalRef(env, object);
  return sentinel != NULL;
}

static bool begin_pins(JNIEnv *env) {
  if (atomic_load_explicit(&pinning_ended, memory_order_relaxed)) return false;
  if (!watches_collector) return true;
  if (atomic_exchange_explicit(&sentinel_taken, true, memory_order_acquire)) return false;
  if (!(*env)->IsSameObject(env, sentinel, NULL) || renew_sentinel(env)) return true;
  atomic_store_explicit(&sentinel_taken, false, memory_order_release);
  return false;
}

/* The last release has run any collection that was held off. */
static void end_pins(JNIEnv *env) {
  if (!watches_collector) return;
  if ((*env)->IsSameObject(env, sentinel, NULL)) atomic_store(&pinning_ended, true);
  atomic_store_explicit(&sentinel_taken, false, memory_order_release);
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
  for (tutti_buffer *it = buffers; it < buffers + count; it++) {
    if (it->array == NULL || it->address == NULL) continue;
    (*env)->ReleasePrimitiveArrayCritical(env, it->array, it->address - it->at,
                                          it->written ? 0 : JNI_ABORT);
    it->address = NULL;
  }
  end_pins(env);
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

static inline void copy_elements(const tutti_buffer *it, int64_t first, int64_t count, void *other,
                                 bool writes) {
  JNIEnv *env = it->env;
#define REGION(type, Name)                                                               \
  case type:                                                                             \
    if (writes) {                                                                        \
      (*env)->Set##Name##ArrayRegion(env, it->array, (jsize)first, (jsize)count, other); \
    } else {                                                                             \
      (*env)->Get##Name##ArrayRegion(env, it->array, (jsize)first, (jsize)count, other); \
    }                                                                                    \
    break;
  switch (it->type) {
    REGION(TUTTI_BYTES, Byte)
    REGION(TUTTI_BOOLEANS, Boolean)
    REGION(TUTTI_SHORTS, Short)
    REGION(TUTTI_CHARS, Char)
    REGION(TUTTI_INTS, Int)
    REGION(TUTTI_FLOATS, Float)
    REGION(TUTTI_LONGS, Long)
    REGION(TUTTI_DOUBLES, Double)
    default:
      break;
  }
}

/* Serves ranges that cut an element, and memory that is not aligned for one, through the stack. */
static void copy_unaligned(const tutti_buffer *it, int64_t at, char *other, size_t bytes,
                           bool writes) {
  int shift = types[it->type].shift;
  jlong tile[256];
  while (bytes > 0) {
    int64_t first = at >> shift;
    size_t skip = (size_t)(at - (first << shift));
    size_t length = bytes < sizeof tile - skip ? bytes : sizeof tile - skip;
    int64_t count = (int64_t)(skip + length + (1 << shift) - 1) >> shift;
    if (!writes || length != (size_t)count << shift) copy_elements(it, first, count, tile, false);
    if (writes) {
      memcpy((char *)tile + skip, other, length);
      copy_elements(it, first, count, tile, true);
    } else {
      memcpy(other, (char *)tile + skip, length);
    }
    at += (int64_t)length;
    other += length;
    bytes -= length;
  }
}

static void find_type(tutti_buffer *it) {
  JNIEnv *env = it->env;
  it->type = TUTTI_DOUBLES;
  while (it->type > TUTTI_BYTES && !(*env)->IsInstanceOf(env, it->array, classes[it->type])) {
    it->type--;
  }
}

static void copy_scattered(const tutti_buffer *it, int64_t offset, void *other, size_t bytes,
                           bool writes) {
  JNIEnv *env = it->env;
  jobject words = (*env)->GetObjectArrayElement(env, it->array, TUTTI_SCATTERED_WORDS);
  jobject array = (*env)->GetObjectArrayElement(env, it->array, TUTTI_SCATTERED_ARRAY);
  jobject numbers = (*env)->GetObjectArrayElement(env, it->array, TUTTI_SCATTERED_NUMBERS);
  jlong first_and_mover[2];
  (*env)->GetLongArrayRegion(env, numbers, 0, 2, first_and_mover);
  tutti_mover move = (tutti_mover)(uintptr_t)first_and_mover[1];
  move(env, NULL, words, array, first_and_mover[0], offset, (jlong)bytes, NULL,
       (jlong)(uintptr_t)other, writes);
  (*env)->DeleteLocalRef(env, numbers);
  (*env)->DeleteLocalRef(env, array);
  (*env)->DeleteLocalRef(env, words);
}

static inline void copy(tutti_buffer *it, int64_t offset, char *other, size_t bytes, bool writes) {
  if (it->at == TUTTI_SCATTERED) {
    copy_scattered(it, offset, other, bytes, writes);
    return;
  }
  if (bytes >= LEAST_PINNED && arrays_pin(it, 1)) {
    memcpy(writes ? it->address + offset : other, writes ? other : it->address + offset, bytes);
    arrays_unpin(it, 1);
    return;
  }
  if (it->type == TUTTI_UNKNOWN) find_type(it);
  int shift = types[it->type].shift;
  int64_t at = it->at + offset;
  if ((((size_t)at | bytes | (uintptr_t)other) & ((1u << shift) - 1)) == 0) {
    copy_elements(it, at >> shift, (int64_t)(bytes >> shift), other, writes);
  } else {
    copy_unaligned(it, at, other, bytes, writes);
  }
}

void arrays_read(tutti_buffer *from, int64_t offset, void *to, size_t bytes) {
  copy(from, offset, to, bytes, false);
}

void arrays_write(tutti_buffer *to, int64_t offset, const void *from, size_t bytes) {
  copy(to, offset, (char *)from, bytes, true);
}
