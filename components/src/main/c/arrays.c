/* Copies the bytes of Java arrays: under a pin where that pays, or else by JNI's region copies. */
#include "core.h"
#include "tutti_internal_memory_Memory.h"

_Static_assert(tutti_internal_memory_Memory_DOUBLES == TUTTI_DOUBLES &&
                   tutti_internal_memory_Memory_DIRECT == TUTTI_DIRECT,
               "Memory.java");

static const struct {
  const char *descriptor;
  int shift;
} types[] = {
    [TUTTI_BYTES] = {"[B", 0}, [TUTTI_BOOLEANS] = {"[Z", 0}, [TUTTI_SHORTS] = {"[S", 1},
    [TUTTI_CHARS] = {"[C", 1}, [TUTTI_INTS] = {"[I", 2},     [TUTTI_FLOATS] = {"[F", 2},
    [TUTTI_LONGS] = {"[J", 3}, [TUTTI_DOUBLES] = {"[D", 3},
};

static jclass classes[TUTTI_DOUBLES + 1];

bool arrays_start(JNIEnv *env) {
  for (int type = TUTTI_BYTES; type <= TUTTI_DOUBLES; type++) {
    jclass found = (*env)->FindClass(env, types[type].descriptor);
    if (found == NULL || (classes[type] = (*env)->NewGlobalRef(env, found)) == NULL) return false;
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

/*
 * Serves ranges that cut an element, and memory that is not aligned for one, through the stack. The
 * rest of an element that is cut is written back as it was.
 */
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

static inline void copy(tutti_buffer *it, int64_t offset, char *other, size_t bytes, bool writes) {
  if (is_indirect(it)) {
    if (it->at == TUTTI_SCATTERED) {
      pack_scattered(it, offset, other, bytes, writes);
    } else {
      callback_move(it, offset, other, bytes);
    }
    return;
  }
  if (bytes >= TUTTI_LEAST_PINNED && arrays_pin(it, 1)) {
    copy_bytes(writes ? it->address + offset : other, writes ? other : it->address + offset, bytes);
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
