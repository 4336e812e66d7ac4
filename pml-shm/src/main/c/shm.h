/*
 * The transport's private state. Java's lock guards all of it, and a process has one transport.
 *
 * A message of up to eager_bytes goes into the ring at once, in fragments, so that the receiver
 * copies one out while the sender copies the next in. A longer or synchronous one sends its first
 * fragment and waits for the ACK of a matching receive. A message that arrives before its receive
 * is copied out of the ring, so a ring never waits for the program.
 *
 * The first fragment of a callback buffer is empty. Its others, and the ACK of a receive into one,
 * let the peer's other messages pass until the buffer is ready.
 */
#ifndef SHM_H
#define SHM_H

#include <sys/types.h>

#include "ring.h"
#include "tutti_internal_shm_Shm.h"
#include "tutti_jni.h"

#define IS(name) tutti_internal_shm_Shm_##name

/* The most rings that a poll reads when they are empty. Other senders ring the doorbell. */
#define MAX_POLLED 8

/* A send or a receive. */
typedef struct request {
  struct request *next;
  struct request *previous; /* while it is posted */
  uint64_t tag, mask;
  /* Its array is a local reference while the call that started it lasts. Then Java keeps it. */
  tutti_buffer buffer;
  size_t capacity; /* of a receive */
  size_t bytes;    /* of the message, or 0 once that has proved too long for its receive */
  size_t done;
  int32_t id;
  int32_t remote_id;
  int status; /* see Shm.java */
  bool array_in_table;
  bool rendezvous;
  bool owes_ack;
  bool is_posted;
  bool reported_by_poll; /* Otherwise a native wait returns its end. */
  bool ended;
} request;

typedef struct {
  request *first, *last;
} queue;

/* A message that no receive has matched yet. It is in two lists: all, and its sender's. */
enum { OF_ALL, OF_SENDER };
typedef struct message {
  struct {
    struct message *older, *newer;
  } links[2];
  uint64_t tag;
  struct peer *from;
  size_t bytes;
  uint32_t arrived;
  uint32_t capacity;
  int32_t sender_id; /* or NO_ID if no ACK is due */
  alignas(16) char payload[];
} message;

#define NO_ID (-1)

typedef struct {
  message *oldest, *newest;
} message_list;

typedef struct peer {
  /* To the peer. */
  ring *out;
  uint32_t payload_capacity; /* of both rings */
  cursor written;
  cursor consumed; /* what the peer had consumed when this rank last looked */
  tutti_link link;
  uint32_t unanswered; /* bytes of short payloads sent since the last cell from the peer */
  bool reserved;
  bool is_sending;
  queue acks, streaming, unstarted;
  struct peer *next_sending;
  segment_header *header; /* NULL for a peer of another job */
  int descriptor;         /* of the file that holds the ring */
  off_t offset;

  /* From the peer. */
  ring *in;
  cursor read;
  bool is_polled;
  uint64_t last_read;
  /* Where MORE goes: one of these, or nowhere. */
  request *arriving_request;
  message *arriving_message;
  message_list unexpected;
  struct peer *next_admitted;

  /* See flow_control.c. */
  size_t backlog, backlog_limit;
  int64_t throttled_since;
  bool is_throttled;
  struct peer *next_throttled;
} peer;

typedef struct {
  int self, size;
  size_t eager_bytes;
  peer *peers;
  peer **by_process; /* by process plus one, so that -1, which is any, gives NULL */
  int first_of_other_job, process_count;
  peer *admitted; /* of other jobs */
  peer **polled;
  int polled_count;
  uint64_t reads;
  peer *sending;
  peer *throttled;
  queue posted, completed;
  message_list unexpected;
  request **requests;
  int request_count, request_capacity;
  request *free_requests;
  jobjectArray arrays;
  bool out_of_memory;
  bool moved_unreported;
  /* Of the last receive or probe that Java was told of. */
  uint64_t last_tag, last_bytes;
  message *last_message;
} transport;

extern transport shm;

static inline void connect_peer(peer *it, jlong in, jlong out, jint descriptor, jlong offset,
                                jlong ring_bytes) {
  it->in = (ring *)(uintptr_t)in;
  it->out = (ring *)(uintptr_t)out;
  it->descriptor = descriptor;
  it->offset = offset;
  it->payload_capacity = (uint32_t)((size_t)ring_bytes - sizeof(ring));
  it->backlog_limit = IS(FIRST_BACKLOG_LIMIT);
}

static inline void enqueue(queue *it, request *added) {
  added->next = NULL;
  *(it->first == NULL ? &it->first : &it->last->next) = added;
  it->last = added;
}

static inline request *dequeue(queue *it) {
  request *first = it->first;
  it->first = first->next;
  return first;
}

static inline void post_receive(request *it) {
  it->previous = shm.posted.first == NULL ? NULL : shm.posted.last;
  it->is_posted = true;
  enqueue(&shm.posted, it);
}

static inline void complete(request *it) {
  it->ended = true;
  if (it->reported_by_poll) enqueue(&shm.completed, it);
}

/* Brackets the copies to or from a request's buffer. */
static inline tutti_buffer *open_buffer(JNIEnv *env, request *it) {
  it->buffer.env = env;
  if (it->array_in_table) {
    it->buffer.array = (*env)->GetObjectArrayElement(env, shm.arrays, it->id);
  }
  return &it->buffer;
}

static inline void close_buffer(JNIEnv *env, request *it) {
  if (it->array_in_table) (*env)->DeleteLocalRef(env, it->buffer.array);
}

/* send.c */

/* Allocates the pages of the ring to a peer, and returns 0 or an errno. */
int reserve_ring(peer *to);

/* Sends a whole eager message if that needs no waiting, and returns whether it did. */
bool try_send(peer *to, uint64_t tag, tutti_buffer *from, size_t bytes);

/*
 * Takes ownership of the lines that the `unanswered` bytes would fill if they were sent again. The
 * receiver still shares them, so writing them would otherwise begin with a round trip. Before it
 * has answered, its prefetcher would take them back as it read the last message.
 */
void prepare_payload(peer *to);

void start_send(JNIEnv *env, peer *to, request *send);

/* Queues a receive's ACK. The receive does not end before that is in the ring. */
void acknowledge(JNIEnv *env, peer *to, request *receive);

/* Handles an ACK from a peer. */
void acknowledged(peer *by, const cell *ack);

/* Writes what is queued for any peer, and returns whether anything moved. */
bool push_all(JNIEnv *env);

/* receive.c */

/* Returns the oldest unexpected message that matches, from one peer or, given NULL, from any. */
message *find_unexpected(peer *from, uint64_t tag, uint64_t mask);

/* Takes a message off the unexpected lists. */
void remove_unexpected(message *it);

/* Starts to receive a message that is off the lists, and frees it. */
void receive_message(JNIEnv *env, request *receive, message *matched);

void cancel_receive(request *receive);

/* Reads the rings, and returns whether anything moved. */
bool read_all(JNIEnv *env);

/* flow_control.c */

void backlog_grew(peer *from, size_t bytes);
void backlog_shrank(peer *from, size_t bytes);
void review_throttled_peers(void);

#endif
