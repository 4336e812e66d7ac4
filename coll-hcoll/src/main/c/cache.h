/* What the core knows of the processor's caches. */
#ifndef HCOLL_CACHE_H
#define HCOLL_CACHE_H

#include <stdbool.h>
#include <stddef.h>

/* Returns whether so many ranks, each touching `bytes`, leave nothing of theirs in the caches. */
bool hcoll_fills_cache(size_t bytes, int ranks);

/* Asks for a cache line that is about to be written. Processors that cannot, ignore it. */
static inline void prefetch_to_write(const void *line) {
#if defined(__x86_64__)
  __asm__ volatile("prefetchw (%0)" : : "r"(line));
#else
  __builtin_prefetch(line, 1);
#endif
}

#endif
