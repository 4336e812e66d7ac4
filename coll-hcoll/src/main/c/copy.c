#include "copy.h"

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>

/* The processor's own prefetching stops at each page's end. */
#define READ_AHEAD 2048

/* A line goes out fastest in one store, so there is a loop for each width of vector. */
#define STREAM_LINES(name, features, vector, load, store)                                        \
  __attribute__((target(features))) static void name(char *to, const char *from, size_t bytes) { \
    for (size_t line = 0; line < bytes; line += 64) {                                            \
      __builtin_prefetch((const void *)((uintptr_t)from + line + READ_AHEAD), 0, 2);             \
      for (size_t at = line; at < line + 64; at += sizeof(vector)) {                             \
        store((vector *)(to + at), load((const vector *)(from + at)));                           \
      }                                                                                          \
    }                                                                                            \
  }

STREAM_LINES(stream_avx512, "avx512f", __m512i, _mm512_loadu_si512, _mm512_stream_si512)
STREAM_LINES(stream_avx, "avx", __m256i, _mm256_loadu_si256, _mm256_stream_si256)
STREAM_LINES(stream_sse2, "sse2", __m128i, _mm_loadu_si128, _mm_stream_si128)

void hcoll_stream(char *to, const char *from, size_t bytes) {
  size_t head = -(uintptr_t)to % 64 < bytes ? -(uintptr_t)to % 64 : bytes;
  size_t lines = (bytes - head) / 64 * 64;
  memcpy(to, from, head);
  (__builtin_cpu_supports("avx512f") ? stream_avx512
   : __builtin_cpu_supports("avx")   ? stream_avx
                                     : stream_sse2)(to + head, from + head, lines);
  memcpy(to + head + lines, from + head + lines, bytes - head - lines);
}

void hcoll_finish_streams(void) { _mm_sfence(); }

#else

void hcoll_stream(char *to, const char *from, size_t bytes) { memcpy(to, from, bytes); }

void hcoll_finish_streams(void) {}

#endif
