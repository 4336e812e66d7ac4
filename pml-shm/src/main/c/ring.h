/*
 * The shared layout. Each rank has one segment, with a ring to every rank of its host. A ring takes
 * memory from its first message on.
 *
 *   segment:  | nonce | doorbell | a flag for each sender | ring to rank 0 | ring to rank 1 | ...
 *   ring:     | the receiver's flags | what it has consumed | cells | payloads |
 *
 * A ring has one writer and one reader. A cell holds a header and, if it fits, the
 * payload. A larger payload follows the one before it among the payloads, or starts them again if
 * it would pass their end. The sender stores a cell's number last, with release order; the receiver
 * stores what it has consumed, with release order, after its reads.
 */
#ifndef SHM_RING_H
#define SHM_RING_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LINE 64

/* Two cache lines, since processors fetch them in pairs. */
#define LINE_PAIR 128

#define CELLS 128
#define CELL_BYTES (4 * LINE)

typedef enum {
  SMALL,      /* a whole message, inside the cell */
  EAGER,      /* a message's first fragment; any others follow at once */
  MORE,       /* the next fragment of the last EAGER message */
  RENDEZVOUS, /* a message's first fragment; any others await an ACK */
  ACK,        /* a receive has matched a RENDEZVOUS, and wants so many of its bytes */
  DATA,       /* the next fragment for the receive that sent an ACK */
} cell_kind;

typedef struct {
  alignas(LINE) _Atomic uint32_t number; /* counts a ring's cells from 1, and wraps */
  uint32_t kind : 8;
  uint32_t length : 24; /* of this cell's payload */
  uint64_t tag;
  union {
    char small[CELL_BYTES - 16];
    struct {
      uint64_t bytes;   /* of the whole message; in DATA, 0 if the sender gives it up */
      int32_t sender;   /* the send's request id */
      int32_t receiver; /* the receive's request id */
    };
  };
} cell;

typedef struct {
  /* While this is false, the sender must ring the doorbell after each cell. */
  alignas(LINE_PAIR) atomic_bool polled;
  /* While this is true, the sender starts no message. See flow_control.c. */
  atomic_bool throttled;
  alignas(LINE_PAIR) _Atomic uint32_t consumed_cells;
  _Atomic uint32_t consumed_bytes;
  alignas(LINE_PAIR) cell cells[CELLS];
  char payloads[];
} ring;

typedef struct {
  int64_t nonce;
  /* Bit n says that a sender whose number is n modulo 64 may have raised its flag. */
  alignas(LINE_PAIR) _Atomic uint64_t doorbell;
  alignas(LINE_PAIR) atomic_bool announced[];
} segment_header;

/* How far one end of a ring has come. The two counts wrap. */
typedef struct {
  uint32_t cells;
  uint32_t bytes;
  uint32_t offset;
} cursor;

/* Moves a cursor past a payload, and returns where that lies among `capacity` bytes. */
static inline uint32_t skip_payload(cursor *at, uint32_t length, uint32_t capacity) {
  uint32_t lines = (length + LINE - 1) / LINE * LINE;
  if (at->offset + lines > capacity) {
    at->bytes += capacity - at->offset;
    at->offset = 0;
  }
  at->bytes += lines;
  at->offset += lines;
  return at->offset - lines;
}

#endif
