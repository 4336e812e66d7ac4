/*
 * Stands for the core library. An "array" is a `buffer`, whose memory moves. Pins are refused at
 * random, and all that tutti_core.h forbids while one is held fails the test.
 */
#include "fake_core.h"

#include "buffer.h"
#include "check.h"

static _Thread_local int pinned;
static _Thread_local unsigned idle_polls_left;
static _Thread_local size_t refusals_in_four;
static _Thread_local uint64_t random_state;

void core_prepare(unsigned idle_polls, uint64_t *random) {
  idle_polls_left = idle_polls;
  refusals_in_four = (size_t[]){0, 0, 1, 4}[below(random, 4)];
  random_state = *random;
}

bool core_holds_pins(void) { return pinned != 0; }

static char *range_of(const tutti_buffer *it, int64_t offset, size_t bytes) {
  const buffer *array = it->array;
  CHECK(pinned == 0 && array != NULL);
  CHECK(it->at + offset >= 0 && (size_t)(it->at + offset) + bytes <= array->bytes);
  return array->at + it->at + offset;
}

static void read_array(tutti_buffer *from, int64_t offset, void *to, size_t bytes) {
  memcpy(to, range_of(from, offset, bytes), bytes);
}

static void write_array(tutti_buffer *to, int64_t offset, const void *from, size_t bytes) {
  CHECK(to->written);
  memcpy(range_of(to, offset, bytes), from, bytes);
}

static void copy(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }

static void finish_streams(void) {}

static void share(tutti_link *link, tutti_buffer *from, int64_t offset, void *to, size_t bytes) {
  (void)link;
  tutti_read(from, offset, to, bytes);
}

static bool pin(tutti_buffer *buffers, int count) {
  CHECK(pinned == 0);
  if (below(&random_state, 4) < refusals_in_four) return false;
  for (tutti_buffer *it = buffers; it < buffers + count; it++) {
    if (it->array == NULL) continue;
    CHECK(it->address == NULL);
    it->address = ((buffer *)it->array)->at + it->at;
    pinned++;
  }
  return true;
}

static void unpin(tutti_buffer *buffers, int count) {
  for (tutti_buffer *it = buffers; it < buffers + count; it++) {
    if (it->array == NULL) continue;
    CHECK(it->address == ((buffer *)it->array)->at + it->at);
    it->address = NULL;
    pinned--;
  }
  CHECK(pinned == 0);
}

static bool idle(tutti_wait *wait) {
  CHECK(pinned == 0);
  if (wait->mode == TUTTI_POLL || idle_polls_left == 0) return false;
  idle_polls_left--;
  return true;
}

static const tutti_core_functions functions = {.read = read_array,
                                               .write = write_array,
                                               .copy = copy,
                                               .stream = copy,
                                               .finish_streams = finish_streams,
                                               .share = share,
                                               .pin = pin,
                                               .unpin = unpin,
                                               .idle = idle};

const tutti_core_functions *tutti_core = &functions;
