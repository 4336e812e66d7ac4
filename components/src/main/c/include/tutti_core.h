/*
 * What the core library does for the others: it reaches the bytes of Java arrays, and it decides
 * how a native call waits. Nothing here needs JNI's headers, so C tests can supply their own.
 */
#ifndef TUTTI_CORE_H
#define TUTTI_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

/* What a buffer's array holds. The numbers are those of Memory.java. */
typedef enum {
  TUTTI_UNKNOWN, /* found out when it is needed, at the cost of some JNI calls */
  TUTTI_BYTES,
  TUTTI_BOOLEANS,
  TUTTI_SHORTS,
  TUTTI_CHARS,
  TUTTI_INTS,
  TUTTI_FLOATS,
  TUTTI_LONGS,
  TUTTI_DOUBLES,
  TUTTI_DIRECT, /* only for tutti_buffer_of: the object is a direct buffer */
} tutti_type;

/* Bytes as Java names them: an array and an offset into it, or no array and an address. */
typedef struct {
  void *env;
  void *array;
  int64_t at;
  tutti_type type;
  bool written;
  /* Where byte 0 lies. For an array it is NULL, except between pin and unpin. */
  char *address;
} tutti_buffer;

/* How long a native call may wait for a peer. The numbers are those of IdleStrategy.java. */
typedef enum {
  TUTTI_POLL,  /* not at all */
  TUTTI_SPIN,  /* for some microseconds, since Java has other things to poll */
  TUTTI_BLOCK, /* until it is time to sleep, another thread wants the lock, or a transfer ends */
} tutti_wait_mode;

/* One wait. It starts with at most the first three fields set. */
typedef struct {
  void *env;
  tutti_wait_mode mode;
  bool polls_messages; /* whether the caller's polls do what set_progress would */
  unsigned polls;
  int64_t since, round_start;
} tutti_wait;

/* Region copies move one element at a time. From this size on, memcpy repays the cost of a pin. */
#define TUTTI_LEAST_PINNED 512

/* Below this, waiting for non-temporal stores to drain costs what they save. */
#define TUTTI_LEAST_STREAMED 4096

/* What a writer has measured of its stores to some readers. It starts as zeroes. */
typedef struct {
  bool streams; /* whether it uses non-temporal stores */
  unsigned countdown, period, samples;
  float cost[2];
} tutti_link;

/* Moves messages along. Returns whether Java must be told of a completed transfer. */
typedef bool (*tutti_progress)(void *env);

typedef struct {
  /* Use tutti_read and tutti_write. No array may be pinned meanwhile. */
  void (*read)(tutti_buffer *from, int64_t offset, void *to, size_t bytes);
  void (*write)(tutti_buffer *to, int64_t offset, const void *from, size_t bytes);

  /* Does as memcpy, but is quicker for a kibibyte or more that another core has used. */
  void (*copy)(void *to, const void *from, size_t bytes);

  /* Copies past the caches. Only finish_streams orders its stores before later ones. */
  void (*stream)(void *to, const void *from, size_t bytes);
  void (*finish_streams)(void);

  /* Use tutti_share. */
  void (*share)(tutti_link *link, tutti_buffer *from, int64_t offset, void *to, size_t bytes);

  /*
   * Sets the address of each buffer, or returns false if arrays must now be copied with read and
   * write. Until unpin, make no JNI call, wait for nobody, and work on at most a mebibyte or so.
   */
  bool (*pin)(tutti_buffer *buffers, int count);
  void (*unpin)(tutti_buffer *buffers, int count);

  /* Of a CallbackBuffer.java: whether to start on it, and whether what was read of it is wrong. */
  bool (*is_ready)(const tutti_buffer *callback);
  bool (*has_failed)(const tutti_buffer *callback);

  /* Follows a poll that found nothing. Returns false if the call must return to Java. */
  bool (*idle)(tutti_wait *wait);

  /* Follows a poll that found work. Returns false if another thread wants the lock. */
  bool (*may_go_on)(void);

  /* Sets what a wait in mode BLOCK calls before each yield, or NULL. */
  void (*set_progress)(tutti_progress progress);

  /* Returns the lowest address of this thread's stack at which a call may begin, or 0. */
  uintptr_t (*stack_limit)(void);
} tutti_core_functions;

extern const tutti_core_functions *tutti_core;

static inline void tutti_copy(void *to, const void *from, size_t bytes) {
  if (bytes < 1024) {
    memcpy(to, from, bytes);
  } else {
    tutti_core->copy(to, from, bytes);
  }
}

/* Copies bytes that start `offset` bytes into a buffer. */
static inline void tutti_read(tutti_buffer *from, int64_t offset, void *to, size_t bytes) {
  if (bytes == 0) return;
  if (from->address != NULL) {
    tutti_copy(to, from->address + offset, bytes);
  } else {
    tutti_core->read(from, offset, to, bytes);
  }
}

static inline void tutti_write(tutti_buffer *to, int64_t offset, const void *from, size_t bytes) {
  if (bytes == 0) return;
  if (to->address != NULL) {
    tutti_copy(to->address + offset, from, bytes);
  } else {
    tutti_core->write(to, offset, from, bytes);
  }
}

/* Does as tutti_read into shared memory, by the kind of store that reaches its readers soonest. */
static inline void tutti_share(tutti_link *link, tutti_buffer *from, int64_t offset, void *to,
                               size_t bytes) {
  if (bytes < TUTTI_LEAST_STREAMED) {
    tutti_read(from, offset, to, bytes);
  } else {
    tutti_core->share(link, from, offset, to, bytes);
  }
}

/* Asks for a cache line that is about to be written. Processors that cannot, ignore it. */
static inline void tutti_prefetch_to_write(const void *line) {
#if defined(__x86_64__)
  __asm__ volatile("prefetchw (%0)" : : "r"(line));
#else
  __builtin_prefetch(line, 1);
#endif
}

/* Reads the monotonic clock. */
static inline int64_t tutti_nanos(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* Follows a poll that found work, so that the wait starts afresh. */
static inline void tutti_wait_reset(tutti_wait *wait) { wait->polls = 0; }

#endif
