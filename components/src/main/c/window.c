/* The memory of one-sided windows: reading and updating it. */
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/uio.h>

#include "core.h"
#include "tutti_internal_memory_Memory.h"
#include "tutti_internal_memory_WindowMemory.h"
#include "tutti_kernel.h"

#define WINDOW(name) JNICALL Java_tutti_internal_memory_WindowMemory_##name
#define IS(name) tutti_internal_memory_WindowMemory_##name
#define AT(address) ((char *)(uintptr_t)(address))

/* The kernel moves less than 2 GiB in a call. */
#define LONGEST_COPY ((jlong)1 << 30)

typedef struct {
  int64_t offset;
  int64_t bytes;
} run;

JNIEXPORT jlong WINDOW(add)(JNIEnv *env, jclass type, jlong address, jlong amount) {
  (void)env, (void)type;
  return atomic_fetch_add((_Atomic int64_t *)AT(address), amount);
}

JNIEXPORT jlong WINDOW(load)(JNIEnv *env, jclass type, jlong address) {
  (void)env, (void)type;
  return atomic_load((_Atomic int64_t *)AT(address));
}

/* Copies between packed bytes and the runs of a process, or of this one if pid is 0. */
static bool move(pid_t pid, jlong base, const run *runs, int count, char *packed, bool writes) {
  struct iovec theirs[IS(MOST_RUNS)];
  size_t total = 0;
  for (int i = 0; i < count; i++) {
    char *at = AT(base + runs[i].offset);
    size_t bytes = (size_t)runs[i].bytes;
    if (pid == 0) memmove(writes ? at : packed + total, writes ? packed + total : at, bytes);
    theirs[i] = (struct iovec){at, bytes};
    total += bytes;
  }
  if (pid == 0 || total == 0) return true;
  struct iovec mine = {packed, total};
  return (writes ? process_vm_writev : process_vm_readv)(pid, &mine, 1, theirs,
                                                         (unsigned long)count, 0) == (ssize_t)total;
}

JNIEXPORT jboolean WINDOW(copy)(JNIEnv *env, jclass type, jint pid, jlong theirs, jlong mine,
                                jlong bytes, jboolean writes) {
  (void)env, (void)type;
  for (jlong done = 0; done < bytes; done += LONGEST_COPY) {
    run part = {done, bytes - done < LONGEST_COPY ? bytes - done : LONGEST_COPY};
    if (!move(pid, theirs, &part, 1, AT(mine + done), writes)) return JNI_FALSE;
  }
  return JNI_TRUE;
}

JNIEXPORT jboolean WINDOW(copyBuffer)(JNIEnv *env, jclass type, jint pid, jlong theirs,
                                      jobject buffer, jlong bytes, jboolean writes) {
  jlong mine = Java_tutti_internal_memory_Memory_addressOf(env, type, buffer);
  if (pid != 0) {
    return Java_tutti_internal_memory_WindowMemory_copy(env, type, pid, theirs, mine, bytes,
                                                        writes);
  }
  memmove(AT(writes ? theirs : mine), AT(writes ? mine : theirs), (size_t)bytes);
  return JNI_TRUE;
}

OUT_OF_LINE bool move_in_tiles(pid_t pid, jlong theirs, run whole, tutti_buffer *mine,
                               bool writes) {
  jlong tile[4096];
  const jlong most = sizeof tile, end = whole.offset + whole.bytes;
  for (jlong at = whole.offset; at < end; at += most) {
    run part = {at, end - at < most ? end - at : most};
    if (writes) arrays_read(mine, at, tile, (size_t)part.bytes);
    if (!move(pid, theirs, &part, 1, (char *)tile, writes)) return false;
    if (!writes) arrays_write(mine, at, tile, (size_t)part.bytes);
  }
  return true;
}

JNIEXPORT jboolean WINDOW(copyArray)(JNIEnv *env, jclass type, jint pid, jlong theirs,
                                     jobject array, jint array_type, jlong at, jlong bytes,
                                     jboolean writes) {
  (void)type;
  tutti_buffer mine = tutti_buffer_of(env, array, array_type, at, !writes);
  bool allowed = true;
  const jlong most = tutti_internal_memory_Memory_PIN_LIMIT;
  for (jlong done = 0; allowed && done < bytes; done += most) {
    run part = {done, bytes - done < most ? bytes - done : most};
    if (pid == 0 && writes) {
      tutti_read(&mine, done, AT(theirs + done), (size_t)part.bytes);
    } else if (pid == 0) {
      tutti_write(&mine, done, AT(theirs + done), (size_t)part.bytes);
    } else if ((array == NULL || part.bytes >= TUTTI_LEAST_PINNED) && arrays_pin(&mine, 1)) {
      allowed = move(pid, theirs, &part, 1, mine.address + done, writes);
      arrays_unpin(&mine, 1);
    } else {
      allowed = move_in_tiles(pid, theirs, part, &mine, writes);
    }
  }
  return allowed;
}

/* A holder only copies and reduces one piece, so the wait is short unless it has lost its core. */
static void acquire(atomic_int *mutex) {
  for (unsigned tries = 0; atomic_load_explicit(mutex, memory_order_relaxed) != 0 ||
                           atomic_exchange_explicit(mutex, 1, memory_order_acquire) != 0;
       tries++) {
    if (tries > 1000) sched_yield();
  }
}

JNIEXPORT jboolean WINDOW(apply)(JNIEnv *env, jclass type, jint action, jlong argument, jint pid,
                                 jlong base, jlong mutex, jlong runs_at, jint count, jint bytes,
                                 jlong old_at) {
  (void)env, (void)type;
  const run *runs = (const run *)AT(runs_at);
  char *given = AT(runs_at) + (size_t)count * sizeof(run);
  char *old = AT(old_at);
  if (action == IS(PUT)) return move(pid, base, runs, count, given, true);
  if (action == IS(GET)) return move(pid, base, runs, count, old, false);
  acquire((atomic_int *)AT(mutex));
  bool done = move(pid, base, runs, count, old, false);
  if (action == IS(REDUCE)) ((tutti_kernel)(uintptr_t)argument)(old, given, given, (size_t)bytes);
  bool writes =
      action == IS(SWAP) ? memcmp(old, &argument, (size_t)bytes) == 0 : action != IS(READ);
  if (done && writes) done = move(pid, base, runs, count, given, true);
  atomic_store_explicit((atomic_int *)AT(mutex), 0, memory_order_release);
  return done;
}
