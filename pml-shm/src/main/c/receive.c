/* Reads the rings, and matches what arrives with the receives. */
#include <stdlib.h>

#include "shm.h"

/* Bounds a poll, so that one sender does not keep the others and this rank's sends waiting. */
#define BYTES_PER_READ 65536
#define CELLS_PER_READ 64

#define PREFETCHED_BYTES 1024

static void link_message(message_list *list, int which, message *it) {
  it->links[which].older = list->newest;
  it->links[which].newer = NULL;
  *(list->newest == NULL ? &list->oldest : &list->newest->links[which].newer) = it;
  list->newest = it;
}

static void unlink_message(message_list *list, int which, message *it) {
  message *older = it->links[which].older, *newer = it->links[which].newer;
  *(older == NULL ? &list->oldest : &older->links[which].newer) = newer;
  *(newer == NULL ? &list->newest : &newer->links[which].older) = older;
}

message *find_unexpected(peer *from, uint64_t tag, uint64_t mask) {
  int which = from == NULL ? OF_ALL : OF_SENDER;
  message *it = (from == NULL ? shm.unexpected : from->unexpected).oldest;
  while (it != NULL && ((it->tag ^ tag) & mask) != 0) it = it->links[which].newer;
  return it;
}

void remove_unexpected(message *it) {
  unlink_message(&shm.unexpected, OF_ALL, it);
  unlink_message(&it->from->unexpected, OF_SENDER, it);
  backlog_shrank(it->from, sizeof *it + it->capacity);
}

static inline void unlink_posted(request *it) {
  *(it->previous == NULL ? &shm.posted.first : &it->previous->next) = it->next;
  *(it->next == NULL ? &shm.posted.last : &it->next->previous) = it->previous;
  it->is_posted = false;
}

static inline request *take_posted(uint64_t tag) {
  request *it = shm.posted.first;
  while (it != NULL && ((it->tag ^ tag) & it->mask) != 0) it = it->next;
  if (it != NULL) unlink_posted(it);
  return it;
}

void cancel_receive(request *receive) {
  if (!receive->is_posted) return;
  unlink_posted(receive);
  receive->status = IS(CANCELLED);
  complete(receive);
}

static inline void copy_out(JNIEnv *env, request *receive, const char *payload, size_t length) {
  tutti_write(open_buffer(env, receive), (int64_t)receive->done, payload, length);
  close_buffer(env, receive);
  receive->done += length;
}

/* A message that is too long delivers nothing. Returns whether an eager one has more to come. */
static inline bool match(JNIEnv *env, request *receive, peer *from, uint64_t tag, size_t bytes,
                         int32_t sender_id, const char *payload, size_t length) {
  bool fits = bytes <= receive->capacity;
  receive->tag = tag;
  receive->bytes = fits ? bytes : 0;
  receive->status = fits ? IS(RECEIVED) : IS(TRUNCATED);
  if (sender_id != NO_ID) {
    /* First, so that the sender goes on while this rank copies. */
    receive->remote_id = sender_id;
    acknowledge(env, from, receive);
    if (receive->ended) return false;
  }
  if (fits) copy_out(env, receive, payload, length);
  if (receive->done < receive->bytes) return sender_id == NO_ID;
  if (!receive->owes_ack) complete(receive);
  return false;
}

void receive_message(JNIEnv *env, request *receive, message *matched) {
  peer *from = matched->from;
  bool more = match(env, receive, from, matched->tag, matched->bytes, matched->sender_id,
                    matched->payload, matched->arrived);
  if (from->arriving_message == matched) {
    from->arriving_message = NULL;
    from->arriving_request = more ? receive : NULL;
  }
  free(matched);
}

/* Returns false if there is no memory, and the cell must stay in the ring. */
static bool keep_unexpected(peer *from, uint64_t tag, size_t bytes, int32_t sender_id,
                            const char *payload, uint32_t length) {
  uint32_t capacity = sender_id == NO_ID ? (uint32_t)bytes : length;
  message *it = malloc(sizeof *it + capacity);
  if (it == NULL) {
    shm.out_of_memory = true;
    return false;
  }
  it->tag = tag;
  it->from = from;
  it->bytes = bytes;
  it->arrived = length;
  it->capacity = capacity;
  it->sender_id = sender_id;
  tutti_copy(it->payload, payload, length);
  if (length < capacity) from->arriving_message = it;
  link_message(&shm.unexpected, OF_ALL, it);
  link_message(&from->unexpected, OF_SENDER, it);
  backlog_grew(from, sizeof *it + capacity);
  return true;
}

/* Returns whether the receive has all its bytes. */
static inline bool continue_receive(JNIEnv *env, request *receive, const char *payload,
                                    size_t length) {
  copy_out(env, receive, payload, length);
  if (receive->done == receive->bytes) complete(receive);
  return receive->ended;
}

static inline void continue_eager(JNIEnv *env, peer *from, const char *payload, uint32_t length) {
  message *kept = from->arriving_message;
  if (from->arriving_request != NULL) {
    if (continue_receive(env, from->arriving_request, payload, length)) {
      from->arriving_request = NULL;
    }
  } else if (kept != NULL) {
    tutti_copy(kept->payload + kept->arrived, payload, length);
    kept->arrived += length;
    if (kept->arrived == kept->capacity) from->arriving_message = NULL;
  }
}

typedef enum { LEFT, KEPT, CONSUMED } reading;

/* With `leave_unexpected`, a message without a receive stays in the ring, as one may come soon. */
static inline reading read_cell(JNIEnv *env, peer *from, const cell *it, const char *payload,
                                bool leave_unexpected) {
  if (it->kind == ACK) {
    acknowledged(from, it);
  } else if (it->kind == DATA) {
    request *receive = shm.requests[it->receiver];
    if (it->bytes != 0) {
      continue_receive(env, receive, payload, it->length);
    } else {
      receive->status = IS(ABORTED);
      complete(receive);
    }
  } else if (it->kind == MORE) {
    continue_eager(env, from, payload, it->length);
  } else {
    size_t bytes = it->kind == SMALL ? it->length : it->bytes;
    int32_t id = it->kind == RENDEZVOUS ? it->sender : NO_ID;
    request *receive = take_posted(it->tag);
    if (receive == NULL) {
      return !leave_unexpected && keep_unexpected(from, it->tag, bytes, id, payload, it->length)
                 ? KEPT
                 : LEFT;
    }
    if (match(env, receive, from, it->tag, bytes, id, payload, it->length)) {
      from->arriving_request = receive;
    }
  }
  return CONSUMED;
}

/* Polls all of a cell's lines, so that their misses overlap when the sender writes them. */
static inline const cell *arrived_cell(const peer *from) {
  const cell *it = &from->in->cells[from->read.cells % CELLS];
  for (int at = LINE; at < CELL_BYTES; at += LINE) __builtin_prefetch((const char *)it + at);
  uint32_t number = atomic_load_explicit(&it->number, memory_order_acquire);
  return number == from->read.cells + 1 ? it : NULL;
}

static bool read_ring(JNIEnv *env, peer *from) {
  cursor start = from->read;
  bool leave_unexpected = false;
  for (const cell *it; from->read.cells - start.cells < CELLS_PER_READ &&
                       from->read.bytes - start.bytes < BYTES_PER_READ &&
                       (it = arrived_cell(from)) != NULL;) {
    cursor next = from->read;
    next.cells++;
    const char *payload =
        it->kind == SMALL
            ? it->small
            : from->in->payloads + skip_payload(&next, it->length, from->payload_capacity);
    /* The misses overlap with matching and with JNI's access to the array. */
    for (uint32_t at = 0; at < it->length && at < PREFETCHED_BYTES; at += LINE) {
      __builtin_prefetch(payload + at);
    }
    reading result = read_cell(env, from, it, payload, leave_unexpected);
    if (result == LEFT) break;
    leave_unexpected |= result == CONSUMED;
    from->read = next;
    atomic_store_explicit(&from->in->consumed_bytes, next.bytes, memory_order_release);
    atomic_store_explicit(&from->in->consumed_cells, next.cells, memory_order_release);
  }
  if (from->read.cells == start.cells) return false;
  if (from->unanswered != 0) prepare_payload(from);
  from->last_read = ++shm.reads;
  return true;
}

static void answer_doorbell(segment_header *own) {
  for (uint64_t bits = atomic_exchange(&own->doorbell, 0); bits != 0; bits &= bits - 1) {
    for (int sender = __builtin_ctzll(bits); sender < shm.size; sender += 64) {
      peer *from = &shm.peers[sender];
      if (atomic_exchange(&own->announced[sender], false) && !from->is_polled) {
        from->is_polled = true;
        atomic_store_explicit(&from->in->polled, true, memory_order_relaxed);
        shm.polled[shm.polled_count++] = from;
      }
    }
  }
}

/* Either the sender sees that it must ring the doorbell, or this rank sees its next cell. */
static void stop_polling_least_recent(void) {
  int oldest = 0;
  for (int i = 1; i < shm.polled_count; i++) {
    if (shm.polled[i]->last_read < shm.polled[oldest]->last_read) oldest = i;
  }
  peer *from = shm.polled[oldest];
  atomic_store_explicit(&from->in->polled, false, memory_order_relaxed);
  atomic_thread_fence(memory_order_seq_cst);
  if (arrived_cell(from) != NULL) {
    atomic_store_explicit(&from->in->polled, true, memory_order_relaxed);
  } else {
    from->is_polled = false;
    shm.polled[oldest] = shm.polled[--shm.polled_count];
  }
}

bool read_all(JNIEnv *env) {
  segment_header *own = shm.peers[shm.self].header;
  if (atomic_load_explicit(&own->doorbell, memory_order_relaxed) != 0) answer_doorbell(own);
  bool moved = false;
  for (int i = 0; i < shm.polled_count; i++) moved |= read_ring(env, shm.polled[i]);
  for (peer *it = shm.admitted; it != NULL; it = it->next_admitted) moved |= read_ring(env, it);
  if (!moved && shm.polled_count > MAX_POLLED) stop_polling_least_recent();
  return moved;
}
