/* Class Hcoll's methods. */
#include <errno.h>
#include <string.h>

#include "arena.h"
#include "hcoll.h"
#include "tutti_internal_hcoll_Hcoll.h"
#include "tutti_pin.h"

#define HCOLL(name) JNICALL Java_tutti_internal_hcoll_Hcoll_##name
#define POINTER(address) ((void *)(uintptr_t)(address))
#define SAME(name) _Static_assert(tutti_internal_hcoll_Hcoll_##name == HCOLL_##name, "Hcoll.java")

SAME(MAX_RANKS);
SAME(ONE_STEP_BYTES);
SAME(MISMATCH);
SAME(STALLED);
SAME(DONE);
SAME(BARRIER);
SAME(BCAST);
SAME(REDUCE);
SAME(REDUCE_SLICED);
SAME(ALLREDUCE);
SAME(ALLREDUCE_SLICED);
SAME(REDUCE_SCATTER);
SAME(GATHER);
SAME(GATHERV);
SAME(SCATTER);
SAME(SCATTERV);
SAME(ALLGATHER);
SAME(ALLTOALL);
SAME(ALLTOALLV);
_Static_assert((size_t)tutti_internal_hcoll_Hcoll_TABULATED == HCOLL_TABULATED, "Hcoll.java");

JNIEXPORT jlong HCOLL(regionBytes)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return (jlong)hcoll_region_bytes();
}

JNIEXPORT jboolean HCOLL(reclaim)(JNIEnv *env, jclass type, jlong region) {
  (void)env, (void)type;
  return hcoll_region_reclaim(POINTER(region));
}

JNIEXPORT jlong HCOLL(createArena)(JNIEnv *env, jclass type, jlong bytes, jlongArray name_out) {
  (void)type;
  hcoll_arena_name name;
  void *arena = hcoll_arena_create((size_t)bytes, &name);
  if (arena == NULL) return -errno;
  jlong fields[] = {name.pid, name.descriptor, name.nonce};
  (*env)->SetLongArrayRegion(env, name_out, 0, 3, fields);
  return (jlong)(uintptr_t)arena;
}

JNIEXPORT jlong HCOLL(attachArena)(JNIEnv *env, jclass type, jlong bytes, jlong pid,
                                   jlong descriptor, jlong nonce) {
  (void)env, (void)type;
  void *arena = hcoll_arena_attach((size_t)bytes, &(hcoll_arena_name){pid, descriptor, nonce});
  return arena == NULL ? -errno : (jlong)(uintptr_t)arena;
}

JNIEXPORT void HCOLL(closeArena)(JNIEnv *env, jclass type, jlong arena, jlong bytes,
                                 jint descriptor) {
  (void)env, (void)type;
  hcoll_arena_close(POINTER(arena), (size_t)bytes, descriptor);
}

JNIEXPORT jstring HCOLL(describe)(JNIEnv *env, jclass type, jlong result) {
  (void)type;
  char text[128];
  return (*env)->NewStringUTF(env, strerror_r((int)-result, text, sizeof text));
}

JNIEXPORT jlong HCOLL(createTeam)(JNIEnv *env, jclass type, jint rank, jint size) {
  (void)env, (void)type;
  return (jlong)(uintptr_t)hcoll_team_create(rank, size);
}

JNIEXPORT void HCOLL(attach)(JNIEnv *env, jclass type, jlong team, jint rank, jlong region) {
  (void)env, (void)type;
  hcoll_team_attach(POINTER(team), rank, POINTER(region));
}

JNIEXPORT void HCOLL(refuseLoans)(JNIEnv *env, jclass type, jlong team) {
  (void)env, (void)type;
  hcoll_team_refuse_loans(POINTER(team));
}

JNIEXPORT void HCOLL(lendOnlyUnchanged)(JNIEnv *env, jclass type, jlong team) {
  (void)env, (void)type;
  hcoll_team_lend_only_unchanged(POINTER(team));
}

JNIEXPORT jlong HCOLL(table)(JNIEnv *env, jclass type, jlong team) {
  (void)env, (void)type;
  return (jlong)(uintptr_t)hcoll_team_table(POINTER(team));
}

JNIEXPORT void HCOLL(destroyTeam)(JNIEnv *env, jclass type, jlong team) {
  (void)env, (void)type;
  hcoll_team_destroy(POINTER(team));
}

JNIEXPORT jint HCOLL(resume)(JNIEnv *env, jclass type, jlong team, jobject input_array, jlong input,
                             jobject output_array, jlong output, jint spins) {
  (void)type;
  tutti_pin to = tutti_pin_memory(env, output_array, output);
  tutti_pin from = tutti_pin_memory(env, input_array, input);
  hcoll_status status = hcoll_advance(POINTER(team), from.at, to.at, (unsigned)spins);
  tutti_unpin_read(env, from);
  tutti_unpin_written(env, to);
  return status;
}

JNIEXPORT jint HCOLL(start)(JNIEnv *env, jclass type, jlong team, jint algorithm, jint root,
                            jlong bytes, jlong kernel, jint unit, jint label, jboolean spoiled,
                            jobject input_array, jlong input, jobject output_array, jlong output,
                            jint spins) {
  hcoll_start(POINTER(team), (hcoll_algorithm)algorithm, root, (size_t)bytes,
              (tutti_kernel)(uintptr_t)kernel, (size_t)unit);
  hcoll_label(POINTER(team), (uint32_t)label);
  if (spoiled) hcoll_spoil(POINTER(team));
  return Java_tutti_internal_hcoll_Hcoll_resume(env, type, team, input_array, input, output_array,
                                                output, spins);
}
