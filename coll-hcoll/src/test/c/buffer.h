/* A caller's buffer: of exact size, at any alignment, and as apt to move as a Java array. */
#ifndef BUFFER_H
#define BUFFER_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  char *at; /* NULL if it is empty */
  size_t bytes;
  size_t lead; /* the guard bytes before it */
} buffer;

/* Makes a buffer with a copy of `contents`. */
buffer buffer_of(const char *contents, size_t bytes, uint64_t *random);

void buffer_move(buffer *it, uint64_t *random);

/* Checks the guard bytes too, since ASan does not see streaming stores. */
void buffer_free(buffer *it);

#endif
