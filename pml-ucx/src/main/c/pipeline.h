/*
 * A large array travels in pieces, through registered buffers that an adapter reads and writes.
 *
 * Under the message's tag goes an announcement: a rendezvous send that claims a length which no
 * buffer has. The length encodes the real size and a serial number. So UCX matches and probes it in
 * order like any message, and then truncates it, which moves no data and tells both sides.
 *
 * The pieces follow as active messages, by rendezvous. Those that no receive awaits, as after a
 * real truncation, are dropped. Only matched messages hold buffers, and a piece that gets none goes
 * through array_type. So no message waits for another peer's.
 *
 * A callback buffer travels this way on any network. Until it is ready, the peer's other messages
 * pass it. If it fails, a last piece says so.
 */
#ifndef TUTTI_UCX_PIPELINE_H
#define TUTTI_UCX_PIPELINE_H

#include "binding.h"

/* The smallest message that is announced. */
#define PIPELINE_LEAST (512 << 10)

/* The most pieces in flight to one peer. */
#define DEPTH 4

/* An announced length has this bit, the size in its low bits, and the serial number between. */
#define ANNOUNCED (UINT64_C(1) << 62)
#define SIZE_LIMIT (UINT64_C(1) << 40)

/* The status of a receive that has got a piece that aborts. UCX itself never gives it. */
#define ABORTED tutti_internal_ucx_Ucp_ABORTED

static inline uint64_t real_size(uint64_t length) {
  return length & ANNOUNCED ? length % SIZE_LIMIT : length;
}

/* The tag tells senders apart, and the announced length one sender's messages. */
typedef struct {
  uint64_t tag;
  uint64_t length;
  uint64_t offset;
  uint64_t aborts; /* whether this piece is wrong, and no other follows */
} piece_header;

typedef struct staging_buffer staging_buffer;

typedef struct {
  piece_header header;
  void *message;
  array_range range;
  staging_buffer *staged;
  char *copy; /* of a callback buffer that is sent, if it is not staged */
  /* What UCX is given. */
  void *buffer;
  size_t count;
} piece;

/*
 * Makes a piece of a message's range, and sets all parameters but the callback. A piece to send is
 * copied now if it is staged, or of a callback buffer. Returns NULL if out of memory.
 */
piece *piece_create(void *message, const array_range *whole, piece_header header, bool sends,
                    ucp_request_param_t *parameters);

/* Frees a piece. One that has arrived is first copied to its place. */
void piece_destroy(piece *it, bool arrived);

/* Frees the registered buffers, once the worker is gone. */
void pieces_close(void);

/* Whether an array or a callback buffer of this size is announced. */
bool pipeline_takes(size_t bytes, bool calls_back);

/* Announces a range, and destroys it after reporting its slot. Returns as ucp_tag_send_nbx. */
ucs_status_ptr_t pipeline_send(ucp_ep_h endpoint, ucp_tag_t tag, array_range *range);

/* Starts the pieces that may go. It follows ucp_worker_progress. */
void pipeline_advance(void);

/* Starts no more pieces on an endpoint that is about to close. */
void pipeline_forget(ucp_ep_h endpoint);

ucs_status_t pipeline_listen(ucp_worker_h worker);

/*
 * Takes over a receive that has matched an announcement that fits. Its request stays valid until
 * its slot is reported, for Java may cancel it. Returns false if out of memory.
 */
bool pipeline_receive(void *request, array_range *range, const ucp_tag_recv_info_t *announced);

#endif
