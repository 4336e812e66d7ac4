/* The memory of the pieces of pipeline.h: a bounded pool of buffers, registered on first use. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "pipeline.h"

#define MOST_BUFFERS 32
#define BUFFER_BYTES (1 << 20)

/* Pieces are multiples of this, but for a message's last. */
#define PIECE_UNIT (256 << 10)

/* The locked memory to leave for UCX's own pools, without which the rank would have to end. */
#define LEFT_FOR_UCX (40 << 20)

struct staging_buffer {
  void *address;
  ucp_mem_h registration;
};

static struct {
  staging_buffer all[MOST_BUFFERS];
  staging_buffer *idle[MOST_BUFFERS];
  int count, idle_count;
  bool cannot_grow;
} pool;

static rlim_t lock_limit(void) {
  struct rlimit locked;
  return getrlimit(RLIMIT_MEMLOCK, &locked) == 0 ? locked.rlim_cur : 0;
}

/* The limit is idle if UCX pins nothing, as over TCP, or if the process has passed it, as root may.
 */
static bool is_near_lock_limit(void) {
  FILE *status = fopen("/proc/self/status", "re");
  if (status == NULL) return false;
  unsigned long pinned_kib = 0;
  for (char line[128]; fgets(line, sizeof line, status) != NULL;) {
    if (sscanf(line, "VmPin: %lu", &pinned_kib) == 1) break;
  }
  fclose(status);
  rlim_t pinned = (rlim_t)pinned_kib << 10, limit = lock_limit();
  return pinned > 0 && pinned <= limit && limit - pinned < LEFT_FOR_UCX + BUFFER_BYTES;
}

static bool register_buffer(staging_buffer *it) {
  if (is_near_lock_limit()) return false;
  it->address =
      mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (it->address == MAP_FAILED) return false;
  if (host_memory_map(ucx.context, it->address, BUFFER_BYTES, &it->registration) == UCS_OK) {
    return true;
  }
  munmap(it->address, BUFFER_BYTES);
  return false;
}

/* Returns NULL if none is left. Sends leave half of the pool to receives. */
static staging_buffer *acquire(bool sends) {
  if (pool.count - pool.idle_count >= (sends ? MOST_BUFFERS / 2 : MOST_BUFFERS)) return NULL;
  if (pool.idle_count > 0) return pool.idle[--pool.idle_count];
  pool.cannot_grow = pool.cannot_grow || !register_buffer(&pool.all[pool.count]);
  return pool.cannot_grow ? NULL : &pool.all[pool.count++];
}

void pieces_close(void) {
  for (staging_buffer *it = pool.all; it < pool.all + pool.count; it++) {
    ucp_mem_unmap(ucx.context, it->registration);
    munmap(it->address, BUFFER_BYTES);
  }
  memset(&pool, 0, sizeof pool);
}

/* Large pieces need fewer handshakes, but copies overlap transfers only if there are several. */
static size_t piece_bytes(piece_header header) {
  size_t size = real_size(header.length);
  size_t share = (size / DEPTH + PIECE_UNIT - 1) / PIECE_UNIT * PIECE_UNIT;
  size_t whole = share < BUFFER_BYTES ? share : BUFFER_BYTES;
  return size - header.offset < whole ? size - header.offset : whole;
}

/* UCX would read a callback buffer in any order, and too late to tell the receiver of a failure. */
static bool copy_to_own_memory(piece *it) {
  if ((it->copy = malloc(it->count)) == NULL) return false;
  array_range_read(&it->range, 0, it->copy, it->count);
  it->range = (array_range){.buffer = {.address = it->copy}, .bytes = it->count};
  return true;
}

piece *piece_create(void *message, const array_range *whole, piece_header header, bool sends,
                    ucp_request_param_t *parameters) {
  piece *it = malloc(sizeof *it);
  if (it == NULL) return NULL;
  *it = (piece){.header = header, .message = message, .range = *whole};
  it->range.first = header.offset;
  it->range.bytes = it->count = piece_bytes(header);
  *parameters = host_request(UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA);
  parameters->user_data = it;
  /* UCX registers memory that it receives into, and may abort if the kernel refuses. */
  if (whole->buffer.array == NULL && lock_limit() == RLIM_INFINITY) {
    it->buffer = whole->buffer.address + header.offset;
  } else if ((it->staged = acquire(sends)) != NULL) {
    it->buffer = it->staged->address;
    parameters->op_attr_mask |= UCP_OP_ATTR_FIELD_MEMH;
    parameters->memh = it->staged->registration;
    if (sends) array_range_read(&it->range, 0, it->buffer, it->count);
  } else {
    if (sends && is_callback(whole) && !copy_to_own_memory(it)) {
      free(it);
      return NULL;
    }
    it->buffer = &it->range;
    it->count = 1;
    parameters->op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
    parameters->datatype = ucx.array_type;
  }
  return it;
}

void piece_destroy(piece *it, bool arrived) {
  if (it->staged != NULL) {
    if (arrived) array_range_write(&it->range, 0, it->buffer, it->count);
    pool.idle[pool.idle_count++] = it->staged;
  }
  free(it->copy);
  free(it);
}
