/* What the processor offers for moving bytes beyond memcpy. */
#ifndef HCOLL_COPY_H
#define HCOLL_COPY_H

#include <stddef.h>

/* Copies past the caches, which saves reading the destination first. */
void hcoll_stream(char *to, const char *from, size_t bytes);

/* Orders the streamed stores before all later ones. */
void hcoll_finish_streams(void);

/* Orders all earlier loads, the kernel's included, before later ones. */
static inline void finish_loads(void) {
#if defined(__x86_64__)
  __asm__ volatile("lfence" : : : "memory");
#else
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
#endif
}

/* Orders all earlier stores before later ones, as x86 does anyway. */
static inline void finish_stores(void) {
#if defined(__x86_64__)
  __asm__ volatile("" : : : "memory");
#else
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

/* Asks for a cache line that is about to be written. Processors that cannot, ignore it. */
static inline void prefetch_to_write(const void *line) {
#if defined(__x86_64__)
  __asm__ volatile("prefetchw (%0)" : : "r"(line));
#else
  __builtin_prefetch(line, 1);
#endif
}

#endif
