/* The shape of a reduction kernel, which other libraries receive as a function pointer. */
#ifndef TUTTI_KERNEL_H
#define TUTTI_KERNEL_H

#include <stddef.h>

/*
 * to[i] = left[i] op right[i] over `bytes` of packed elements, at any alignment. `to` may be
 * exactly `left` or `right`, and overlaps neither in any other way.
 */
typedef void (*tutti_kernel)(const void *left, const void *right, void *to, size_t bytes);

#endif
