/*
 * A rank's shared memory: an anonymous file, so that a killed job leaves nothing behind and the
 * size of /dev/shm does not matter. Its pages exist only once touched. Peers open it through /proc.
 */
#ifndef HCOLL_ARENA_H
#define HCOLL_ARENA_H

#include <stddef.h>
#include <stdint.h>

/* What a peer needs to attach. The nonce shows that the path led to the right file. */
typedef struct {
  int64_t pid, descriptor, nonce;
} hcoll_arena_name;

/* These two return the first of `bytes` zeroed or shared bytes, or NULL with errno set. */
void *hcoll_arena_create(size_t bytes, hcoll_arena_name *name);
void *hcoll_arena_attach(size_t bytes, const hcoll_arena_name *name);

/* Unmaps an arena, and closes the descriptor unless it is negative. */
void hcoll_arena_close(void *arena, size_t bytes, int descriptor);

#endif
