/* The binding of NCCL and RCCL. A process has one back end, so it loads one of them at most. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "nccl_api.h"
#include "tutti_internal_gpu_nccl_Library.h"

#define NATIVE(result, name) JNIEXPORT result JNICALL Java_tutti_internal_gpu_nccl_Library_##name
#define STATIC JNIEnv *env __attribute__((unused)), jclass owner __attribute__((unused))
#define CALL(name) tutti_internal_gpu_nccl_Library_##name

#define POINTER(result, name, ...) result (*name)(__VA_ARGS__);
static struct { NCCL_FUNCTIONS(POINTER) } api;

/* NewStringUTF must not see bytes that are not its dialect of UTF-8. */
static jstring ascii(JNIEnv *env, const char *first, const char *second) {
  char text[512];
  snprintf(text, sizeof text, "%s%s%s", first, *second ? ": " : "", second);
  for (char *c = text; *c; c++) {
    if (*c < ' ' || *c > '~') *c = ' ';
  }
  return (*env)->NewStringUTF(env, text);
}

/* The library is never closed, since its threads and exit handlers outlive its communicators. */
NATIVE(jstring, open)(STATIC, jstring file) {
  const char *name = (*env)->GetStringUTFChars(env, file, NULL);
  if (name == NULL) return NULL;
  void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  (*env)->ReleaseStringUTFChars(env, file, name);
  if (library == NULL) return ascii(env, dlerror(), "");
#define FIND(result, name, ...) \
  if ((api.name = dlsym(library, #name)) == NULL) return ascii(env, "it lacks " #name, "");
  NCCL_FUNCTIONS(FIND)
  return NULL;
}

NATIVE(jint, version)(STATIC) {
  int version = 0;
  return api.ncclGetVersion(&version) == NCCL_OK ? version : 0;
}

NATIVE(jstring, explain)(STATIC, jint result) {
  const char *detail = api.ncclGetLastError(NULL);
  return ascii(env, api.ncclGetErrorString(result), detail == NULL ? "" : detail);
}

NATIVE(jint, uniqueId)(STATIC, jlongArray words) {
  nccl_id id = {{0}};
  nccl_result result = api.ncclGetUniqueId(&id);
  jlong copy[CALL(ID_WORDS)];
  _Static_assert(sizeof copy == sizeof id, "an id fills its words");
  memcpy(copy, &id, sizeof id);
  (*env)->SetLongArrayRegion(env, words, 0, CALL(ID_WORDS), copy);
  return result;
}

NATIVE(jint, join)(STATIC, jlongArray words, jint rank, jint size, jlongArray made) {
  jlong copy[CALL(ID_WORDS)];
  (*env)->GetLongArrayRegion(env, words, 0, CALL(ID_WORDS), copy);
  nccl_id id;
  memcpy(&id, copy, sizeof id);
  nccl_config config = {.size = sizeof config,
                        .magic = NCCL_CONFIG_MAGIC,
                        .version = NCCL_CONFIG_VERSION,
                        .blocking = 0,
                        .cgaClusterSize = NCCL_CONFIG_UNSET};
  nccl_comm comm = NULL;
  nccl_result result = api.ncclCommInitRankConfig(&comm, size, id, rank, &config);
  jlong handle = (jlong)comm;
  (*env)->SetLongArrayRegion(env, made, 0, 1, &handle);
  return result;
}

NATIVE(jint, state)(STATIC, jlong comm) {
  _Static_assert(CALL(OK) == NCCL_OK && CALL(PENDING) == NCCL_PENDING, "Java's results are ours");
  nccl_result state = NCCL_OK;
  nccl_result result = api.ncclCommGetAsyncError((nccl_comm)comm, &state);
  return result == NCCL_OK ? state : result;
}

/* Any call that first makes sure that the communicator is ready would do. */
NATIVE(jint, retire)(STATIC, jlong comm) {
  int size;
  return api.ncclCommCount((nccl_comm)comm, &size);
}

NATIVE(void, abort)(STATIC, jlong comm) { api.ncclCommAbort((nccl_comm)comm); }

NATIVE(jint, groupStart)(STATIC) { return api.ncclGroupStart(); }

NATIVE(jint, groupEnd)(STATIC) { return api.ncclGroupEnd(); }

NATIVE(jint, queue)
(STATIC, jint call, jlong source, jlong target, jlong count, jint type, jint op, jint peer,
 jlong communicator, jlong queue) {
  const void *from = (const void *)source;
  void *to = (void *)target;
  nccl_comm comm = (nccl_comm)communicator;
  nccl_stream stream = (nccl_stream)queue;
  switch (call) {
    case CALL(ALL_REDUCE):
      return api.ncclAllReduce(from, to, count, type, op, comm, stream);
    case CALL(REDUCE_SCATTER):
      return api.ncclReduceScatter(from, to, count, type, op, comm, stream);
    case CALL(REDUCE):
      return api.ncclReduce(from, to, count, type, op, peer, comm, stream);
    case CALL(BROADCAST):
      return api.ncclBroadcast(from, to, count, type, peer, comm, stream);
    case CALL(ALL_GATHER):
      return api.ncclAllGather(from, to, count, type, comm, stream);
    case CALL(SEND):
      return api.ncclSend(from, count, type, peer, comm, stream);
    default:
      return api.ncclRecv(to, count, type, peer, comm, stream);
  }
}
