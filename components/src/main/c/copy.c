/*
 * Copies to and from memory that another core has used.
 *
 * Where two cores share a cache, ordinary stores hand data over fastest. Where they do not, as on
 * different dies or sockets, each line must first be taken from the reader, and non-temporal stores
 * through memory are nearly twice as fast. A virtual machine does not show which holds, and its
 * cores move. So a writer times a store of either kind now and then, and uses the quicker.
 */
#include "core.h"

#if defined(__x86_64__)
#include <immintrin.h>

/* Copies between two samples, at first and at most. Odd, so that alternating sizes get both kinds.
 */
#define FIRST_PERIOD 1
#define LONGEST_PERIOD 63

/* Interrupts and page faults only ever add time, so the least of a few samples counts. */
#define SAMPLES_PER_CHOICE 8

/* The processor's own prefetching stops at each page's end. */
#define READ_AHEAD 2048

/* Copies whole lines to an aligned address. A line goes out fastest in the widest stores. */
#define COPY_LINES(name, features, vector, load, store, ahead)                                    \
  __attribute__((target(features))) static void name(char *to, const char *from, size_t bytes) {  \
    for (size_t line = 0; line < bytes; line += 64) {                                             \
      if (ahead && line + READ_AHEAD < bytes) __builtin_prefetch(from + line + READ_AHEAD, 0, 2); \
      for (size_t at = line; at < line + 64; at += sizeof(vector)) {                              \
        store((vector *)(to + at), load((const vector *)(from + at)));                            \
      }                                                                                           \
      /* Keeps the compiler from making a call to memcpy of the loop. */                          \
      __asm__ volatile("" : : : "memory");                                                        \
    }                                                                                             \
  }

COPY_LINES(copy_avx, "avx", __m256i, _mm256_loadu_si256, _mm256_store_si256, false)
COPY_LINES(stream_avx512, "avx512f", __m512i, _mm512_loadu_si512, _mm512_stream_si512, true)
COPY_LINES(stream_avx, "avx", __m256i, _mm256_loadu_si256, _mm256_stream_si256, true)
COPY_LINES(stream_sse2, "sse2", __m128i, _mm_loadu_si128, _mm_stream_si128, true)

static inline void by_lines(void (*copy_lines)(char *, const char *, size_t), char *to,
                            const char *from, size_t bytes) {
  size_t head = -(uintptr_t)to % 64 < bytes ? -(uintptr_t)to % 64 : bytes;
  size_t lines = (bytes - head) / 64 * 64;
  if (head != 0) memcpy(to, from, head);
  copy_lines(to + head, from + head, lines);
  if (head + lines != bytes) memcpy(to + head + lines, from + head + lines, bytes - head - lines);
}

/* memcpy uses `rep movsb`, with which AMD's cores fetch from another's cache at half the speed. */
void copy_bytes(void *to, const void *from, size_t bytes) {
  if (__builtin_cpu_is("amd") && __builtin_cpu_supports("avx")) {
    by_lines(copy_avx, to, from, bytes);
  } else {
    memcpy(to, from, bytes);
  }
}

void copy_streaming(void *to, const void *from, size_t bytes) {
  by_lines(__builtin_cpu_supports("avx512f") ? stream_avx512
           : __builtin_cpu_supports("avx")   ? stream_avx
                                             : stream_sse2,
           to, from, bytes);
}

void copy_finish_streams(void) { _mm_sfence(); }

static void store(bool streams, void *to, const void *from, size_t bytes) {
  if (streams) {
    copy_streaming(to, from, bytes);
    _mm_sfence();
  } else {
    copy_bytes(to, from, bytes);
  }
}

static void sample(tutti_link *link, void *to, const void *from, size_t bytes) {
  bool streams = link->samples % 2;
  _mm_mfence();
  uint64_t start = __rdtsc();
  store(streams, to, from, bytes);
  _mm_mfence();
  _mm_lfence();
  float cost = (float)(__rdtsc() - start) / (float)bytes;
  if (link->samples < 2 || cost < link->cost[streams]) link->cost[streams] = cost;
  if (++link->samples == SAMPLES_PER_CHOICE) {
    /* The margin is for the reader, who then fetches from memory. */
    link->streams = link->cost[false] > 1.2f * link->cost[true];
    link->samples = 0;
    link->period = link->period < LONGEST_PERIOD ? 2 * link->period + FIRST_PERIOD : LONGEST_PERIOD;
  }
  link->countdown = link->period;
}

static void share_bytes(tutti_link *link, void *to, const void *from, size_t bytes) {
  if (link->countdown-- == 0) {
    sample(link, to, from, bytes);
  } else {
    store(link->streams, to, from, bytes);
  }
}

OUT_OF_LINE void share_by_tiles(tutti_link *link, tutti_buffer *from, int64_t offset, char *to,
                                size_t bytes) {
  _Alignas(64) char tile[4 * TUTTI_LEAST_STREAMED];
  for (size_t at = 0; at < bytes; at += sizeof tile) {
    size_t length = bytes - at < sizeof tile ? bytes - at : sizeof tile;
    arrays_read(from, offset + (int64_t)at, tile, length);
    share_bytes(link, to + at, tile, length);
  }
}

void copy_to_peer(tutti_link *link, tutti_buffer *from, int64_t offset, void *to, size_t bytes) {
  if (from->address != NULL) {
    share_bytes(link, to, from->address + offset, bytes);
  } else if (!is_indirect(from) && arrays_pin(from, 1)) {
    share_bytes(link, to, from->address + offset, bytes);
    arrays_unpin(from, 1);
  } else if (link->streams || link->countdown == 0) {
    share_by_tiles(link, from, offset, to, bytes);
  } else {
    link->countdown--;
    arrays_read(from, offset, to, bytes);
  }
}

#else

void copy_bytes(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }

void copy_streaming(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }

void copy_finish_streams(void) {}

void copy_to_peer(tutti_link *link, tutti_buffer *from, int64_t offset, void *to, size_t bytes) {
  (void)link;
  tutti_read(from, offset, to, bytes);
}

#endif
