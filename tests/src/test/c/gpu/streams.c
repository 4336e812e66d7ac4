/* The mock's streams, events and copies. */
#include <sched.h>
#include <stdalign.h>

#include "driver.h"

typedef struct work {
  struct work *next;
  mock_step *step;
  alignas(16) char state[];
} work;

/* Streams and events are never freed, so that a use after their end is an error and no crash. */
typedef struct queue {
  struct queue *next, *next_blocking;
  bool alive, blocking;
  int device;
  work *head, **tail;
  size_t queued, done;
} queue;

typedef struct {
  bool alive, asked;
  int device;
  queue *stream;
  size_t position;
} event;

#define REQUIRE_OURS(object) \
  REQUIRE(object != NULL && object->alive && object->device == mock_current(), MOCK_INVALID_HANDLE)

#define PER_THREAD_STREAM ((void *)2)

/* The legacy default stream waits for its device's blocking streams, and they wait for it. */
static queue *legacy[MOST_DEVICES], *blocking_streams[MOST_DEVICES], *all_streams;

void *new_queue(int device, bool blocking) {
  queue *stream = malloc(sizeof *stream);
  *stream = (queue){.alive = true, .blocking = blocking, .device = device, .tail = &stream->head};
  stream->next = all_streams, all_streams = stream;
  if (blocking) stream->next_blocking = blocking_streams[device], blocking_streams[device] = stream;
  return stream;
}

void end_queue(void *stream) { ((queue *)stream)->alive = false; }

bool is_idle(void *stream) { return ((queue *)stream)->head == NULL; }

void *queue_of(void *stream, int device) {
  static __thread queue *per_thread[MOST_DEVICES];
  if (stream > PER_THREAD_STREAM) return stream;
  REQUIRE(device >= 0, NULL);
  queue **place = stream == PER_THREAD_STREAM ? &per_thread[device] : &legacy[device];
  if (*place == NULL) *place = new_queue(device, stream == PER_THREAD_STREAM);
  return *place;
}

static void append(queue *stream, mock_step *step, const void *state, size_t bytes) {
  work *added = calloc(1, sizeof *added + bytes);
  added->step = step;
  memcpy(added->state, state, bytes);
  *stream->tail = added;
  stream->tail = &added->next;
  stream->queued++;
}

static int advance(queue *stream, size_t position) {
  LOCKED;
  while (sticky_error == 0 && stream != NULL && stream->done < position) {
    work *next = stream->head;
    int status = next->step(next->state);
    REQUIRE(status != MOCK_NOT_READY, status);
    sticky_error = status;
    stream->head = next->next;
    if (stream->head == NULL) stream->tail = &stream->head;
    stream->done++;
    free(next);
  }
  return sticky_error;
}

static int reach(void *state) {
  event *mark = state;
  return advance(mark->stream, mark->position);
}

static void wait_for(queue *stream, queue *other) {
  if (other == NULL || is_idle(other)) return;
  append(stream, reach, &(event){.stream = other, .position = other->queued}, sizeof(event));
}

/* Queues the waits that come before anything else that a stream is given. */
static void wait_implicitly(queue *stream) {
  if (stream->blocking) wait_for(stream, legacy[stream->device]);
  if (stream != legacy[stream->device]) return;
  for (queue *at = blocking_streams[stream->device]; at != NULL; at = at->next_blocking) {
    wait_for(stream, at);
  }
}

int mock_enqueue(void *handle, mock_step *step, const void *state, size_t bytes) {
  LOCKED;
  queue *stream = queue_of(handle, mock_current());
  REQUIRE(stream != NULL && stream->alive, MOCK_INVALID_HANDLE);
  REQUIRE(sticky_error == 0, sticky_error);
  wait_implicitly(stream);
  append(stream, step, state, bytes);
  return 0;
}

/* The caller holds the lock once, which other threads get while a step waits for its peers. */
static int finish(queue *stream, size_t position) {
  int status;
  while ((status = advance(stream, position)) == MOCK_NOT_READY) {
    unlock(NULL);
    sched_yield();
    lock();
  }
  return status;
}

int finish_queue(void *stream) {
  wait_implicitly(stream);
  return finish(stream, ((queue *)stream)->queued);
}

void finish_device(void) {
  if (!setting("SYNCHRONIZES", 0)) return;
  for (queue *at = all_streams; at != NULL; at = at->next) {
    if (at->device == mock_current()) finish(at, at->queued);
  }
}

cu_status api_stream_create(cu_stream *handle, unsigned flags) {
  BEGIN_IN_CONTEXT(0);
  REQUIRE(flags == TC_NON_BLOCKING, MOCK_NOT_SUPPORTED);
  *handle = new_queue(mock_current(), false);
  return 0;
}

cu_status api_stream_wait(cu_stream handle) {
  BEGIN_IN_CONTEXT(0);
  queue *stream = queue_of(handle, mock_current());
  REQUIRE_OURS(stream);
  return finish_queue(stream);
}

cu_status api_stream_destroy(cu_stream handle) {
  BEGIN_IN_CONTEXT(0);
  queue *stream = handle;
  REQUIRE_OURS(stream);
  end_queue(stream);
  return 0;
}

cu_status api_event_create(cu_event *handle, unsigned flags) {
  BEGIN_IN_CONTEXT(0);
  REQUIRE(flags == TC_UNTIMED, MOCK_NOT_SUPPORTED);
  event *made = *handle = malloc(sizeof *made);
  *made = (event){.alive = true, .device = mock_current()};
  return 0;
}

#define BEGIN_WITH(mark, handle) \
  BEGIN_IN_CONTEXT(0);           \
  event *mark = handle;          \
  REQUIRE_OURS(mark)

cu_status api_event_record(cu_event handle, cu_stream on) {
  BEGIN_WITH(mark, handle);
  queue *stream = queue_of(on, mock_current());
  REQUIRE_OURS(stream);
  wait_implicitly(stream);
  mark->stream = stream, mark->position = stream->queued, mark->asked = false;
  return 0;
}

/* It waits for what the event stands for now, whatever is recorded in it later. */
cu_status api_stream_wait_event(cu_stream stream, cu_event handle, unsigned flags) {
  BEGIN_WITH(mark, handle);
  REQUIRE(flags == 0, MOCK_INVALID_VALUE);
  return mock_enqueue(stream, reach, mark, sizeof *mark);
}

static __thread cu_capture_mode capture_mode;

cu_status api_capture_swap(cu_capture_mode *mode) {
  cu_capture_mode earlier = capture_mode;
  capture_mode = *mode;
  *mode = earlier;
  return 0;
}

/* It acts as if some thread of the program were always capturing a graph. */
cu_status api_event_query(cu_event handle) {
  BEGIN_WITH(mark, handle);
  REQUIRE(capture_mode == TC_RELAXED, MOCK_CAPTURE_UNSUPPORTED);
  bool first = !mark->asked;
  mark->asked = true;
  if (first && mark->stream != NULL && mark->stream->done < mark->position) return MOCK_NOT_READY;
  return advance(mark->stream, mark->position);
}

cu_status api_event_wait(cu_event handle) {
  BEGIN_WITH(mark, handle);
  return finish(mark->stream, mark->position);
}

cu_status api_event_destroy(cu_event handle) {
  BEGIN_WITH(mark, handle);
  mark->alive = false;
  return 0;
}

typedef struct {
  cu_address to, from;
  size_t bytes;
  bool to_host, from_host;
} transfer;

/* A real driver takes pageable memory too, but then waits, which Tutti promises not to do. */
static char *locate(cu_address address, size_t bytes, bool on_host) {
  if (!on_host) return mock_reach(address, bytes);
  return is_pinned((void *)address, bytes) ? (char *)address : NULL;
}

static int move(void *state) {
  transfer *copy = state;
  char *to = locate(copy->to, copy->bytes, copy->to_host);
  char *from = locate(copy->from, copy->bytes, copy->from_host);
  REQUIRE(to != NULL && from != NULL, MOCK_ILLEGAL_ADDRESS);
  memcpy(to, from, copy->bytes);
  return mock_call("transfer", copy->bytes);
}

static int queue_copy(queue *stream, transfer copy) {
  REQUIRE_OURS(stream);
  REQUIRE(locate(copy.to, copy.bytes, copy.to_host) &&
              locate(copy.from, copy.bytes, copy.from_host) &&
              (copy.to + copy.bytes <= copy.from || copy.from + copy.bytes <= copy.to),
          MOCK_INVALID_VALUE);
  return mock_enqueue(stream, move, &copy, sizeof copy);
}

cu_status api_upload(cu_address to, cu_source from, size_t bytes, cu_stream stream) {
  BEGIN_IN_CONTEXT(bytes);
  return queue_copy(stream, (transfer){to, (cu_address)from, bytes, false, true});
}

cu_status api_download(void *to, cu_address from, size_t bytes, cu_stream stream) {
  BEGIN_IN_CONTEXT(bytes);
  return queue_copy(stream, (transfer){(cu_address)to, from, bytes, true, false});
}

cu_status api_copy(cu_address to, cu_address from, size_t bytes, cu_stream stream) {
  BEGIN_IN_CONTEXT(bytes);
  return queue_copy(stream, (transfer){to, from, bytes, false, false});
}
