/* Writes messages and ACKs into the rings, and queues what does not fit yet. */
#include <errno.h>
#include <fcntl.h>

#include "shm.h"

/*
 * The receiver can start once the first fragment is written, so that one is short. The others grow
 * with what is left, to spare cells and JNI calls, and shrink again so that the last is short too.
 */
#define MIN_FRAGMENT 4096
#define MAX_FRAGMENT 32768

/* Bounds a poll, so that one long message does not keep the others waiting. */
#define CELLS_PER_PUSH 4

static inline uint32_t fragment_of(size_t bytes, size_t done) {
  size_t left = bytes - done;
  size_t length = done < left / 2 ? done : left / 2;
  length = length < MIN_FRAGMENT ? MIN_FRAGMENT : length > MAX_FRAGMENT ? MAX_FRAGMENT : length;
  length = length / LINE * LINE;
  return (uint32_t)(left < length + MIN_FRAGMENT / 2 ? left : length);
}

int reserve_ring(peer *to) {
  off_t bytes = (off_t)(sizeof(ring) + to->payload_capacity);
  while (fallocate(to->descriptor, 0, to->offset, bytes) != 0) {
    if (errno != EINTR) return errno;
  }
  to->reserved = true;
  return 0;
}

static inline bool fits(const peer *to, const cursor *end) {
  return end->cells - to->consumed.cells <= CELLS &&
         end->bytes - to->consumed.bytes <= to->payload_capacity;
}

/* Returns whether the ring can be written up to a cursor. It asks the peer only if in doubt. */
static inline bool has_space(peer *to, const cursor *end) {
  if (fits(to, end)) return true;
  to->consumed.cells = atomic_load_explicit(&to->out->consumed_cells, memory_order_acquire);
  to->consumed.bytes = atomic_load_explicit(&to->out->consumed_bytes, memory_order_acquire);
  return fits(to, end);
}

static inline bool has_space_for_cell(peer *to, uint32_t length) {
  cursor end = to->written;
  end.cells++;
  skip_payload(&end, length, to->payload_capacity);
  return has_space(to, &end);
}

static inline cell *next_cell(const peer *to) { return &to->out->cells[to->written.cells % CELLS]; }

/* The fence pairs with that of a receiver which stops polling the ring, in receive.c. */
static inline void publish(peer *to, cell *it, cell_kind kind, uint32_t length) {
  it->kind = kind;
  it->length = length;
  atomic_store_explicit(&it->number, ++to->written.cells, memory_order_release);
  if (shm.size > MAX_POLLED) atomic_thread_fence(memory_order_seq_cst);
  if (!atomic_load_explicit(&to->out->polled, memory_order_relaxed) && to->header != NULL) {
    atomic_store(&to->header->announced[shm.self], true);
    atomic_fetch_or(&to->header->doorbell, UINT64_C(1) << shm.self % 64);
  }
}

/* The receiver is polling the cell's lines, so they are written all at once, after the slow copy.
 */
static inline void write_small(peer *to, uint64_t tag, tutti_buffer *from, size_t bytes) {
  cell *it = next_cell(to);
  alignas(16) char payload[sizeof it->small];
  tutti_read(from, 0, payload, bytes);
  size_t first_line = LINE - offsetof(cell, small);
  if (bytes > first_line) memcpy(it->small + first_line, payload + first_line, bytes - first_line);
  memcpy(it->small, payload, first_line);
  it->tag = tag;
  publish(to, it, SMALL, (uint32_t)bytes);
}

static inline void copy_fragment(peer *to, request *send, uint32_t length) {
  uint32_t offset = skip_payload(&to->written, length, to->payload_capacity);
  tutti_share(&to->link, &send->buffer, (int64_t)send->done, to->out->payloads + offset, length);
  send->done += length;
}

static inline void publish_fragment(peer *to, cell_kind kind, request *send, uint32_t length) {
  cell *it = next_cell(to);
  it->tag = send->tag;
  it->bytes = send->bytes;
  it->sender = send->id;
  it->receiver = send->remote_id;
  publish(to, it, kind, length);
}

void prepare_payload(peer *to) {
  cursor end = to->written;
  uint32_t length = to->unanswered;
  const char *at = to->out->payloads + skip_payload(&end, length, to->payload_capacity);
  to->unanswered = 0;
  if (!has_space(to, &end)) return;
  for (uint32_t line = 0; line < length; line += LINE) tutti_prefetch_to_write(at + line);
}

static inline bool may_start(const peer *to) {
  return !atomic_load_explicit(&to->out->throttled, memory_order_relaxed);
}

bool try_send(peer *to, uint64_t tag, tutti_buffer *from, size_t bytes) {
  if (to->unstarted.first != NULL || !may_start(to)) return false;
  cursor end = to->written;
  if (bytes <= sizeof(((cell *)NULL)->small)) {
    end.cells++;
    if (!has_space(to, &end)) return false;
    write_small(to, tag, from, bytes);
    return true;
  }
  if (bytes > shm.eager_bytes) return false;
  for (size_t done = 0; done < bytes; done += fragment_of(bytes, done)) {
    end.cells++;
    skip_payload(&end, fragment_of(bytes, done), to->payload_capacity);
  }
  if (!has_space(to, &end)) return false;
  request send = {.tag = tag, .buffer = *from, .bytes = bytes};
  /* Unpinning waits until all stores have left, so it must not stand before a cell's. */
  bool pinned = from->array != NULL && bytes >= TUTTI_LEAST_PINNED && from->at >= 0 &&
                tutti_core->pin(&send.buffer, 1);
  while (send.done < bytes) {
    cell_kind kind = send.done == 0 ? EAGER : MORE;
    uint32_t length = fragment_of(bytes, send.done);
    copy_fragment(to, &send, length);
    publish_fragment(to, kind, &send, length);
  }
  if (pinned) tutti_core->unpin(&send.buffer, 1);
  if (bytes < TUTTI_LEAST_STREAMED && to->unanswered < TUTTI_LEAST_STREAMED) {
    to->unanswered += (uint32_t)bytes;
  }
  return true;
}

static inline bool is_callback(const request *it) { return it->buffer.at == TUTTI_CALLBACK; }

/* Moves a queue's first request to the end, if its callback buffer is not ready. */
static bool lets_others_pass(JNIEnv *env, queue *waiting) {
  request *it = waiting->first;
  bool ready = tutti_core->is_ready(open_buffer(env, it));
  close_buffer(env, it);
  if (!ready) enqueue(waiting, dequeue(waiting));
  return !ready;
}

/* Writes a send's next fragment, if there is space. */
static bool push_fragment(JNIEnv *env, peer *to, cell_kind kind, request *send) {
  bool calls_back = is_callback(send);
  uint32_t length = calls_back && kind != DATA ? 0 : fragment_of(send->bytes, send->done);
  if (!has_space_for_cell(to, length)) return false;
  tutti_buffer *from = open_buffer(env, send);
  copy_fragment(to, send, length);
  if (calls_back && tutti_core->has_failed(from)) send->done = send->bytes = 0;
  publish_fragment(to, kind, send, length);
  close_buffer(env, send);
  return true;
}

static bool push_ack(JNIEnv *env, peer *to) {
  request *receive = to->acks.first;
  if (receive == NULL || !has_space_for_cell(to, 0)) return false;
  if (is_callback(receive) && lets_others_pass(env, &to->acks)) return false;
  dequeue(&to->acks);
  cell *it = next_cell(to);
  it->bytes = receive->bytes;
  it->sender = receive->remote_id;
  it->receiver = receive->id;
  publish(to, it, ACK, 0);
  receive->owes_ack = false;
  if (receive->done == receive->bytes) complete(receive);
  return true;
}

static bool push_start(JNIEnv *env, peer *to) {
  request *send = to->unstarted.first;
  if (send == NULL || (send->done == 0 && !may_start(to))) return false;
  cell_kind kind = send->rendezvous ? RENDEZVOUS : send->done == 0 ? EAGER : MORE;
  if (!push_fragment(env, to, kind, send)) return false;
  if (send->rendezvous) {
    dequeue(&to->unstarted);
  } else if (send->done == send->bytes) {
    complete(dequeue(&to->unstarted));
  }
  return true;
}

static bool push_data(JNIEnv *env, peer *to) {
  request *send = to->streaming.first;
  if (send == NULL) return false;
  if (is_callback(send) && send->done == 0 && lets_others_pass(env, &to->streaming)) return false;
  if (!push_fragment(env, to, DATA, send)) return false;
  if (send->done == send->bytes) complete(dequeue(&to->streaming));
  return true;
}

static bool push(JNIEnv *env, peer *to) {
  int cells = 0;
  while (cells < CELLS_PER_PUSH &&
         (push_ack(env, to) || push_start(env, to) || push_data(env, to))) {
    cells++;
  }
  return cells > 0;
}

static void add_to_sending(peer *to, queue *which, request *it) {
  enqueue(which, it);
  if (!to->is_sending) {
    to->is_sending = true;
    to->next_sending = shm.sending;
    shm.sending = to;
  }
}

void start_send(JNIEnv *env, peer *to, request *send) {
  add_to_sending(to, &to->unstarted, send);
  while (push_start(env, to)) continue;
}

void acknowledge(JNIEnv *env, peer *to, request *receive) {
  receive->owes_ack = true;
  add_to_sending(to, &to->acks, receive);
  if (to->reserved || reserve_ring(to) == 0) push_ack(env, to);
}

void acknowledged(peer *by, const cell *ack) {
  request *send = shm.requests[ack->sender];
  if (ack->bytes <= send->done) {
    complete(send);
  } else {
    send->remote_id = ack->receiver;
    add_to_sending(by, &by->streaming, send);
  }
}

bool push_all(JNIEnv *env) {
  bool moved = false;
  for (peer **link = &shm.sending; *link != NULL;) {
    peer *to = *link;
    if (to->reserved || reserve_ring(to) == 0) {
      moved |= push(env, to);
    } else {
      shm.out_of_memory = true;
    }
    to->is_sending = to->acks.first || to->unstarted.first || to->streaming.first;
    if (to->is_sending) {
      link = &to->next_sending;
    } else {
      *link = to->next_sending;
    }
  }
  return moved;
}
