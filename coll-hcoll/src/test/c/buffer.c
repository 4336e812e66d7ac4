#include "buffer.h"

#include <sanitizer/asan_interface.h>
#include <string.h>

#include "check.h"

#define GUARD 64

static const char pattern[2 * GUARD] = {[0 ... 2 * GUARD - 1] = 0x6b};

buffer buffer_of(const char *contents, size_t bytes, uint64_t *random) {
  if (bytes == 0) return (buffer){0};
  size_t lead = GUARD + (below(random, 4) == 0 ? 0 : below(random, GUARD));
  char *memory = malloc(lead + bytes + GUARD);
  CHECK(memory != NULL);
  memcpy(memory, pattern, lead);
  memcpy(memory + lead, contents, bytes);
  memcpy(memory + lead + bytes, pattern, GUARD);
  ASAN_POISON_MEMORY_REGION(memory, lead);
  ASAN_POISON_MEMORY_REGION(memory + lead + bytes, GUARD);
  return (buffer){memory + lead, bytes, lead};
}

void buffer_move(buffer *it, uint64_t *random) {
  buffer moved = buffer_of(it->at, it->bytes, random);
  buffer_free(it);
  *it = moved;
}

void buffer_free(buffer *it) {
  if (it->at == NULL) return;
  char *memory = it->at - it->lead;
  ASAN_UNPOISON_MEMORY_REGION(memory, it->lead + it->bytes + GUARD);
  CHECK(memcmp(memory, pattern, it->lead) == 0);
  CHECK(memcmp(it->at + it->bytes, pattern, GUARD) == 0);
  free(memory);
  *it = (buffer){0};
}
