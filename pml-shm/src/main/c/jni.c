/* The native methods of Shm and ShmTransport. */
#include <stdlib.h>

#include "shm.h"
#include "tutti_internal_shm_ShmTransport.h"

#define SHM(name) JNICALL Java_tutti_internal_shm_Shm_##name
#define TRANSPORT(name) JNICALL Java_tutti_internal_shm_ShmTransport_##name
#define POINTER(address) ((void *)(uintptr_t)(address))

/* As in LocalTransport.java. */
#define DECLINED INT64_MIN
#define AT_ONCE (-1)

_Static_assert(sizeof(cell) == CELL_BYTES, "ring.h");
_Static_assert(offsetof(segment_header, announced) == IS(FLAGS_OFFSET), "Shm.java");

TUTTI_IMPORT_CORE

transport shm;

static bool progress(JNIEnv *env) {
  bool moved = read_all(env);
  if (shm.sending != NULL) moved |= push_all(env);
  if (shm.throttled != NULL) review_throttled_peers();
  return moved;
}

static inline bool needs_java(void) { return shm.completed.first != NULL || shm.out_of_memory; }

/* What the native waits of other modules call. */
static bool progress_for_others(void *env) {
  shm.moved_unreported |= progress(env);
  return needs_java();
}

/* Polls once, and waits if nothing moved. Returns false when the call must return to Java. */
static inline bool poll_or_idle(tutti_wait *wait) {
  if (progress(wait->env)) {
    shm.moved_unreported = true;
    tutti_wait_reset(wait);
    return !needs_java() && wait->mode != TUTTI_POLL && tutti_core->may_go_on();
  }
  return !needs_java() && tutti_core->idle(wait);
}

/* Returns NULL if out of memory, here or for Java's tables. */
static inline request *acquire_request(tutti_buffer buffer, jlong tag) {
  request *it = shm.free_requests;
  if (it != NULL) {
    shm.free_requests = it->next;
  } else if (shm.request_count < shm.request_capacity && (it = malloc(sizeof *it)) != NULL) {
    it->id = shm.request_count;
    shm.requests[shm.request_count++] = it;
  } else {
    return NULL;
  }
  it->buffer = buffer;
  it->tag = (uint64_t)tag;
  it->capacity = it->bytes = it->done = 0;
  it->array_in_table = it->owes_ack = it->is_posted = it->reported_by_poll = it->ended = false;
  return it;
}

static inline void release_request(request *it) {
  it->next = shm.free_requests;
  shm.free_requests = it;
}

/* Lets a request outlast this call, and returns the complement of its id. */
static inline jlong leave_to_java(request *it) {
  it->array_in_table = it->buffer.array != NULL;
  return ~(jlong)it->id;
}

static inline void report_by_poll(request *it) {
  it->reported_by_poll = true;
  if (it->ended) enqueue(&shm.completed, it);
}

/* Takes the result of a start, and makes a poll report the end of what that has left to Java. */
static inline jlong leave_to_poll(jlong started) {
  if (started < 0 && started != DECLINED) report_by_poll(shm.requests[~started]);
  return started;
}

JNIEXPORT jboolean SHM(open)(JNIEnv *env, jclass type, jint self, jintArray processes) {
  (void)type;
  jint size = (*env)->GetArrayLength(env, processes), process;
  (*env)->GetIntArrayRegion(env, processes, size - 1, 1, &process);
  shm = (transport){
      .by_process = calloc((size_t)process + 2, sizeof(peer *)),
      .self = self,
      .eager_bytes = IS(EAGER_BYTES),
      .size = size,
      .first_of_other_job = process + 1,
      .process_count = process + 1,
      .peers = calloc((size_t)size, sizeof(peer)),
      .polled = calloc((size_t)size, sizeof(peer *)),
  };
  if (shm.peers == NULL || shm.polled == NULL || shm.by_process == NULL) return JNI_FALSE;
  for (jint index = 0; index < size; index++) {
    (*env)->GetIntArrayRegion(env, processes, index, 1, &process);
    shm.by_process[process + 1] = &shm.peers[index];
  }
  return JNI_TRUE;
}

JNIEXPORT void SHM(connect)(JNIEnv *env, jclass type, jint index, jlong header, jlong in, jlong out,
                            jint descriptor, jlong offset, jlong ring_bytes) {
  (void)env, (void)type;
  peer *it = &shm.peers[index];
  it->header = POINTER(header);
  connect_peer(it, in, out, descriptor, offset, ring_bytes);
  if (index == shm.self) tutti_core->set_progress(progress_for_others);
}

JNIEXPORT jboolean SHM(grow)(JNIEnv *env, jclass type, jobjectArray arrays, jint capacity) {
  (void)type;
  request **larger = realloc(shm.requests, (size_t)capacity * sizeof *larger);
  if (larger == NULL) return JNI_FALSE;
  shm.requests = larger;
  jobjectArray kept = (*env)->NewGlobalRef(env, arrays);
  if (kept == NULL) return JNI_FALSE;
  if (shm.arrays != NULL) (*env)->DeleteGlobalRef(env, shm.arrays);
  shm.arrays = kept;
  shm.request_capacity = capacity;
  return JNI_TRUE;
}

JNIEXPORT void SHM(close)(JNIEnv *env, jclass type) {
  (void)type;
  tutti_core->set_progress(NULL);
  for (message *it = shm.unexpected.oldest, *newer; it != NULL; it = newer) {
    newer = it->links[OF_ALL].newer;
    free(it);
  }
  for (int id = 0; id < shm.request_count; id++) free(shm.requests[id]);
  if (shm.arrays != NULL) (*env)->DeleteGlobalRef(env, shm.arrays);
  for (int process = shm.first_of_other_job; process < shm.process_count; process++) {
    free(shm.by_process[process + 1]);
  }
  free(shm.requests);
  free(shm.polled);
  free(shm.by_process);
  free(shm.peers);
  shm = (transport){0};
}

/* Returns the low bits of a result, from which ShmTransport.sizeOf gets a message's size. */
static inline jlong size_bits(uint64_t tag, size_t bytes) {
  shm.last_tag = tag;
  shm.last_bytes = bytes;
  return bytes < IS(SIZE_BITS) ? (jlong)bytes : IS(SIZE_BITS);
}

/* See LocalTransport.startReceive. */
static inline jlong summary_of(uint64_t tag, size_t bytes) {
  return ((jlong)tag & INT64_MAX & ~(jlong)IS(SIZE_BITS)) | size_bits(tag, bytes);
}

/* Waits for a request as long as the mode allows. Returns its summary, or leaves it to Java. */
static inline jlong await_request(JNIEnv *env, request *it, jint mode) {
  if (mode != TUTTI_POLL) {
    tutti_wait wait = {.env = env, .mode = (tutti_wait_mode)mode, .polls_messages = true};
    while (!it->ended && poll_or_idle(&wait)) continue;
    if (it->ended && it->status <= IS(RECEIVED) && !needs_java()) {
      release_request(it);
      return summary_of(it->tag, it->bytes);
    }
  }
  return leave_to_java(it);
}

static inline jlong send(jint process, jlong tag, tutti_buffer from, jlong bytes, bool synchronous,
                         jint mode) {
  peer *to = shm.by_process[process + 1];
  if (!to->reserved && reserve_ring(to) != 0) return DECLINED;
  if (!synchronous && try_send(to, (uint64_t)tag, &from, (size_t)bytes)) return 0;
  request *it = mode == AT_ONCE ? NULL : acquire_request(from, tag);
  if (it == NULL) return DECLINED;
  it->bytes = (size_t)bytes;
  it->status = IS(SENT);
  it->rendezvous = synchronous || (size_t)bytes > shm.eager_bytes;
  start_send(from.env, to, it);
  return await_request(from.env, it, mode);
}

static inline jlong receive(jint process, jlong tag, jlong mask, message *matched, tutti_buffer to,
                            jlong capacity, jint mode) {
  request *it = acquire_request(to, tag);
  if (it == NULL) return DECLINED;
  it->mask = (uint64_t)mask;
  it->capacity = (size_t)capacity;
  if (matched == NULL &&
      (matched = find_unexpected(shm.by_process[process + 1], it->tag, it->mask))) {
    remove_unexpected(matched);
  }
  if (matched != NULL) {
    receive_message(to.env, it, matched);
  } else {
    post_receive(it);
  }
  return await_request(to.env, it, mode);
}

JNIEXPORT jlong TRANSPORT(startSend)(JNIEnv *env, jobject self, jint process, jlong tag,
                                     jobject buffer, jint buffer_type, jlong at, jlong bytes,
                                     jint mode) {
  (void)self;
  /* More than a receive asks for, which in a sendRecv must not be declined after the send. */
  if (!tutti_has_stack(2048)) return DECLINED;
  return send(process, tag, tutti_buffer_of(env, buffer, buffer_type, at, false), bytes, false,
              mode);
}

JNIEXPORT jlong TRANSPORT(startReceive)(JNIEnv *env, jobject self, jint process, jlong tag,
                                        jlong mask, jobject buffer, jint buffer_type, jlong at,
                                        jlong capacity, jint mode) {
  (void)self;
  if (!tutti_has_stack(0)) return DECLINED;
  return receive(process, tag, mask, NULL, tutti_buffer_of(env, buffer, buffer_type, at, true),
                 capacity, mode);
}

JNIEXPORT jlong SHM(send)(JNIEnv *env, jclass type, jint process, jlong tag, jobject array,
                          jint array_type, jlong at, jlong bytes, jboolean synchronous) {
  (void)type;
  return leave_to_poll(send(process, tag, tutti_buffer_of(env, array, array_type, at, false), bytes,
                            synchronous, TUTTI_POLL));
}

JNIEXPORT jlong SHM(receive)(JNIEnv *env, jclass type, jint process, jlong tag, jlong mask,
                             jlong matched, jobject array, jint array_type, jlong at,
                             jlong capacity) {
  (void)type;
  return leave_to_poll(receive(process, tag, mask, POINTER(matched),
                               tutti_buffer_of(env, array, array_type, at, true), capacity,
                               TUTTI_POLL));
}

/* Releases a request that has ended, and returns what Shm.poll says of it. */
static inline jlong retire(request *it) {
  release_request(it);
  return (jlong)it->id << IS(ID_SHIFT) | it->status << IS(STATUS_SHIFT) |
         size_bits(it->tag, it->bytes);
}

JNIEXPORT jlong SHM(report)(JNIEnv *env, jclass type, jint id) {
  (void)env, (void)type;
  request *it = shm.requests[id];
  /* Behind others it waits for a poll, so that its caller makes one. */
  if (it->ended && !needs_java()) return retire(it);
  report_by_poll(it);
  return IS(NOTHING);
}

JNIEXPORT jlong SHM(await)(JNIEnv *env, jclass type, jint id, jobject buffer) {
  (void)type;
  if (!tutti_has_stack(0)) return DECLINED;
  request *it = shm.requests[id];
  if (it->array_in_table) it->buffer.array = buffer;
  it->array_in_table = false;
  return await_request(env, it, TUTTI_BLOCK);
}

JNIEXPORT void SHM(cancel)(JNIEnv *env, jclass type, jint id) {
  (void)env, (void)type;
  cancel_receive(shm.requests[id]);
}

JNIEXPORT jlong SHM(redirect)(JNIEnv *env, jclass type, jint id, jobject array, jint array_type,
                              jlong at) {
  (void)type;
  request *it = shm.requests[id];
  it->buffer = tutti_buffer_of(env, array, array_type, at, true);
  return (jlong)it->done;
}

static inline jlong describe(message *found) {
  shm.last_message = found;
  return found == NULL ? IS(NOTHING) : summary_of(found->tag, found->bytes);
}

JNIEXPORT jlong SHM(probe)(JNIEnv *env, jclass type, jlong tag, jlong mask, jboolean remove) {
  (void)env, (void)type;
  message *found = find_unexpected(NULL, (uint64_t)tag, (uint64_t)mask);
  if (found != NULL && remove) remove_unexpected(found);
  return describe(found);
}

JNIEXPORT jlong TRANSPORT(awaitMessage)(JNIEnv *env, jobject self, jint process, jlong tag,
                                        jlong mask) {
  (void)self;
  tutti_wait wait = {.env = env, .mode = TUTTI_BLOCK, .polls_messages = true};
  peer *from = shm.by_process[process + 1];
  message *found = find_unexpected(from, (uint64_t)tag, (uint64_t)mask);
  for (bool goes_on = true; found == NULL && goes_on;) {
    message *newest = shm.unexpected.newest;
    goes_on = poll_or_idle(&wait);
    if (shm.unexpected.newest != newest)
      found = find_unexpected(from, (uint64_t)tag, (uint64_t)mask);
  }
  return describe(found);
}

JNIEXPORT jboolean SHM(pump)(JNIEnv *env, jclass type) {
  (void)type;
  return progress(env);
}

JNIEXPORT jlong SHM(poll)(JNIEnv *env, jclass type, jint mode) {
  (void)type;
  tutti_wait wait = {.env = env, .mode = (tutti_wait_mode)mode, .polls_messages = true};
  if (shm.completed.first == NULL) {
    while (poll_or_idle(&wait)) continue;
  }
  bool moved = shm.moved_unreported;
  shm.moved_unreported = false;
  if (shm.completed.first == NULL) {
    bool failed = shm.out_of_memory;
    shm.out_of_memory = false;
    return failed ? IS(NO_MEMORY) : moved ? IS(MOVED) : IS(NOTHING);
  }
  jlong result = retire(dequeue(&shm.completed));
  return shm.completed.first == NULL ? result : result | IS(MORE);
}

JNIEXPORT jlong SHM(lastTag)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return (jlong)shm.last_tag;
}

JNIEXPORT void TRANSPORT(setEagerLimit)(JNIEnv *env, jobject self, jint bytes) {
  (void)env, (void)self;
  shm.eager_bytes = (size_t)bytes;
}

JNIEXPORT jlong SHM(lastBytes)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return (jlong)shm.last_bytes;
}

JNIEXPORT jlong SHM(lastMessage)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return (jlong)(uintptr_t)shm.last_message;
}

JNIEXPORT jboolean SHM(isSending)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return shm.sending != NULL;
}
