/* Class Shm's methods. */
#include <errno.h>
#include <stdlib.h>

#include "shm.h"

#define SHM(name) JNICALL Java_tutti_internal_shm_Shm_##name
#define POINTER(address) ((void *)(uintptr_t)(address))

_Static_assert(sizeof(cell) == LINE, "a cell is a cache line");
_Static_assert(offsetof(segment_header, announced) == IS(FLAGS_OFFSET), "Shm.java");

TUTTI_IMPORT_CORE

transport shm;

static bool progress(JNIEnv *env) {
  bool moved = read_all(env);
  if (shm.sending != NULL) moved |= push_all(env);
  if (shm.held != NULL) review_held_peers();
  return moved;
}

static inline bool needs_java(void) { return shm.completed.first != NULL || shm.out_of_memory; }

/* What the native waits of other modules call. */
static bool progress_for_others(void *env) {
  shm.moved_unreported |= progress(env);
  return needs_java();
}

/* Polls once, and waits if nothing moved. Returns false when the call must return to Java. */
static inline bool take_turn(tutti_wait *wait) {
  if (progress(wait->env)) {
    shm.moved_unreported = true;
    tutti_wait_reset(wait);
    return !needs_java() && wait->mode != TUTTI_POLL && tutti_core->may_go_on();
  }
  return !needs_java() && tutti_core->idle(wait);
}

static inline peer *peer_or_any(jint index) { return index < 0 ? NULL : &shm.peers[index]; }

/* Returns NULL if out of memory. Java's tables have room for one more request than are in flight.
 */
static inline request *take_request(JNIEnv *env, jobject object, jint type, jlong at,
                                    bool written) {
  request *it = shm.free_requests;
  if (it != NULL) {
    shm.free_requests = it->next;
  } else if ((it = malloc(sizeof *it)) != NULL) {
    it->ticket = shm.request_count;
    shm.requests[shm.request_count++] = it;
  } else {
    return NULL;
  }
  it->buffer = tutti_buffer_of(env, object, type, at, written);
  it->room = it->bytes = it->done = 0;
  it->array_in_table = it->owes_ack = it->awaited = it->ended = false;
  return it;
}

static inline void give_request(request *it) {
  it->next = shm.free_requests;
  shm.free_requests = it;
}

/* Lets a request outlast this call, and returns its ticket. */
static inline jint leave_to_java(request *it) {
  it->array_in_table = it->buffer.array != NULL;
  if (it->awaited && it->ended) enqueue(&shm.completed, it);
  it->awaited = false;
  return it->ticket;
}

JNIEXPORT jboolean SHM(open)(JNIEnv *env, jclass type, jint self, jint size, jint descriptor,
                             jlong header_bytes, jlong ring_bytes) {
  (void)env, (void)type;
  shm = (transport){
      .self = self,
      .size = size,
      .descriptor = descriptor,
      .header_bytes = (size_t)header_bytes,
      .ring_bytes = (size_t)ring_bytes,
      .payload_capacity = (uint32_t)((size_t)ring_bytes - sizeof(ring)),
      .peers = calloc((size_t)size, sizeof(peer)),
      .polled = calloc((size_t)size, sizeof(peer *)),
  };
  return shm.peers != NULL && shm.polled != NULL;
}

JNIEXPORT void SHM(connect)(JNIEnv *env, jclass type, jint index, jlong header, jlong in,
                            jlong out) {
  (void)env, (void)type;
  peer *it = &shm.peers[index];
  it->header = POINTER(header);
  it->in = POINTER(in);
  it->out = POINTER(out);
  it->backlog_limit = IS(FIRST_BACKLOG_LIMIT);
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
  return JNI_TRUE;
}

JNIEXPORT void SHM(close)(JNIEnv *env, jclass type) {
  (void)type;
  tutti_core->set_progress(NULL);
  for (message *it = shm.unexpected.oldest, *newer; it != NULL; it = newer) {
    newer = it->links[OF_ALL].newer;
    free(it);
  }
  for (int ticket = 0; ticket < shm.request_count; ticket++) free(shm.requests[ticket]);
  if (shm.arrays != NULL) (*env)->DeleteGlobalRef(env, shm.arrays);
  free(shm.requests);
  free(shm.polled);
  free(shm.peers);
  shm = (transport){0};
}

JNIEXPORT jboolean SHM(trySend)(JNIEnv *env, jclass type, jint index, jlong tag, jobject object,
                                jint object_type, jlong bytes) {
  (void)type;
  tutti_buffer from = tutti_buffer_of(env, object, object_type, 0, false);
  return try_send(&shm.peers[index], (uint64_t)tag, &from, (size_t)bytes);
}

JNIEXPORT jint SHM(send)(JNIEnv *env, jclass type, jint index, jlong tag, jobject array,
                         jint array_type, jlong at, jlong bytes, jboolean synchronous) {
  (void)type;
  peer *to = &shm.peers[index];
  request *send = to->reserved || reserve_ring(to) == 0
                      ? take_request(env, array, array_type, at, false)
                      : NULL;
  if (send == NULL) return IS(NO_MEMORY);
  if (!synchronous && try_send(to, (uint64_t)tag, &send->buffer, (size_t)bytes)) {
    give_request(send);
    return IS(NOTHING);
  }
  send->tag = (uint64_t)tag;
  send->bytes = (size_t)bytes;
  send->status = IS(SENT);
  send->rendezvous = synchronous || bytes > IS(EAGER_BYTES);
  start_send(env, to, send);
  return leave_to_java(send);
}

JNIEXPORT jlong SHM(receive)(JNIEnv *env, jclass type, jint index, jlong tag, jlong mask,
                             jlong claimed, jobject object, jint object_type, jlong at, jlong room,
                             jint mode) {
  (void)type;
  request *receive = take_request(env, object, object_type, at, true);
  if (receive == NULL) return IS(NO_MEMORY);
  receive->tag = (uint64_t)tag;
  receive->mask = (uint64_t)mask;
  receive->room = (size_t)room;
  receive->awaited = mode != TUTTI_POLL;
  message *found = POINTER(claimed);
  if (found == NULL && (found = find_message(peer_or_any(index), receive->tag, receive->mask))) {
    claim_message(found);
  }
  if (found != NULL) {
    receive_message(env, receive, found);
  } else {
    enqueue(&shm.posted, receive);
  }
  if (receive->awaited) {
    tutti_wait wait = {.env = env, .mode = (tutti_wait_mode)mode, .polls_messages = true};
    while (!receive->ended && take_turn(&wait)) continue;
    if (receive->ended && receive->status == IS(RECEIVED) && !needs_java()) {
      shm.last_tag = receive->tag;
      give_request(receive);
      return (jlong)receive->bytes;
    }
  }
  return IS(FIRST_TICKET) - leave_to_java(receive);
}

JNIEXPORT void SHM(cancel)(JNIEnv *env, jclass type, jint ticket) {
  (void)env, (void)type;
  cancel_receive(shm.requests[ticket]);
}

JNIEXPORT jlong SHM(probe)(JNIEnv *env, jclass type, jint index, jlong tag, jlong mask,
                           jboolean claim, jint mode) {
  (void)type;
  tutti_wait wait = {.env = env, .mode = (tutti_wait_mode)mode, .polls_messages = true};
  message *found = find_message(peer_or_any(index), (uint64_t)tag, (uint64_t)mask);
  for (bool goes_on = mode != TUTTI_POLL; found == NULL && goes_on;) {
    message *newest = shm.unexpected.newest;
    goes_on = take_turn(&wait);
    if (shm.unexpected.newest != newest) {
      found = find_message(peer_or_any(index), (uint64_t)tag, (uint64_t)mask);
    }
  }
  if (found == NULL) return IS(NOTHING);
  if (claim) claim_message(found);
  shm.last_tag = found->tag;
  shm.last_message = found;
  return (jlong)found->bytes;
}

JNIEXPORT jboolean SHM(pump)(JNIEnv *env, jclass type) {
  (void)type;
  return progress(env);
}

JNIEXPORT jint SHM(poll)(JNIEnv *env, jclass type, jint mode) {
  (void)type;
  tutti_wait wait = {.env = env, .mode = (tutti_wait_mode)mode, .polls_messages = true};
  if (shm.completed.first == NULL) {
    while (take_turn(&wait)) continue;
  }
  bool moved = shm.moved_unreported;
  shm.moved_unreported = false;
  if (shm.completed.first == NULL) {
    bool failed = shm.out_of_memory;
    shm.out_of_memory = false;
    return failed ? IS(NO_MEMORY) : moved ? IS(MOVED) : IS(NOTHING);
  }
  request *it = dequeue(&shm.completed);
  shm.last_tag = it->tag;
  shm.last_bytes = it->bytes;
  give_request(it);
  return it->ticket << IS(TICKET_SHIFT) | it->status | (shm.completed.first ? IS(MORE) : 0);
}

JNIEXPORT jlong SHM(lastTag)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return (jlong)shm.last_tag;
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

JNIEXPORT jint SHM(polledRings)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return shm.polled_count;
}
