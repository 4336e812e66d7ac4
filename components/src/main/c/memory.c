/* Native memory, copies, and the addresses of direct buffers. */
#include <stdlib.h>
#include <string.h>

#include "core.h"
#include "tutti_internal_memory_Memory.h"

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

JNIEXPORT jobject MEMORY(trustedLookup)(JNIEnv *env, jclass type) {
  (void)type;
  jclass lookup = (*env)->FindClass(env, "java/lang/invoke/MethodHandles$Lookup");
  const char *signature = "Ljava/lang/invoke/MethodHandles$Lookup;";
  jfieldID field = lookup ? (*env)->GetStaticFieldID(env, lookup, "IMPL_LOOKUP", signature) : NULL;
  (*env)->ExceptionClear(env);
  return field == NULL ? NULL : (*env)->GetStaticObjectField(env, lookup, field);
}

JNIEXPORT jboolean MEMORY(mayHaveSegment)(JNIEnv *env, jclass type, jobject buffer) {
  (void)type;
  jclass kind = (*env)->GetObjectClass(env, buffer);
  jfieldID segment = (*env)->GetFieldID(env, kind, "segment", "Ljava/lang/foreign/MemorySegment;");
  if (segment == NULL) {
    (*env)->ExceptionClear(env);
    segment = (*env)->GetFieldID(env, kind, "segment",
                                 "Ljdk/internal/access/foreign/MemorySegmentProxy;");
    (*env)->ExceptionClear(env);
  }
  return segment == NULL || (*env)->GetObjectField(env, buffer, segment) != NULL;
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

JNIEXPORT jboolean MEMORY(pinsArrays)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return pins_allowed();
}

OUT_OF_LINE void copy_in_tiles(tutti_buffer *from, tutti_buffer *to, size_t bytes) {
  jlong tile[1024];
  for (size_t done = 0; done < bytes; done += sizeof tile) {
    size_t length = bytes - done < sizeof tile ? bytes - done : sizeof tile;
    arrays_read(from, (int64_t)done, tile, length);
    arrays_write(to, (int64_t)done, tile, length);
  }
}

JNIEXPORT void MEMORY(copyPiece)(JNIEnv *env, jclass type, jobject from_array, jint from_type,
                                 jlong from_at, jobject to_array, jint to_type, jlong to_at,
                                 jlong bytes) {
  (void)type;
  tutti_buffer both[] = {tutti_buffer_of(env, from_array, from_type, from_at, false),
                         tutti_buffer_of(env, to_array, to_type, to_at, true)};
  tutti_buffer *from = &both[0], *to = &both[1];
  if (from_array == NULL && to_array == NULL) {
    memmove(to->address, from->address, (size_t)bytes);
  } else if (from_array == NULL) {
    arrays_write(to, 0, from->address, (size_t)bytes);
  } else if (to_array == NULL) {
    arrays_read(from, 0, to->address, (size_t)bytes);
  } else if (bytes >= TUTTI_LEAST_PINNED && arrays_pin(both, 2)) {
    memmove(to->address, from->address, (size_t)bytes);
    arrays_unpin(both, 2);
  } else {
    copy_in_tiles(from, to, (size_t)bytes);
  }
}
