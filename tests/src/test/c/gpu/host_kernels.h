/* The product's kernels, compiled for the host. */
#ifndef TUTTI_HOST_KERNELS_H
#define TUTTI_HOST_KERNELS_H

#define MOST_WORDS 20

typedef struct {
  const char *name;
  int words;
  /* Runs it on the launch's words, unless they name memory that is not the device's. */
  int (*run)(const unsigned long long *words);
} host_kernel;

/* The last has no name. */
extern const host_kernel host_kernels[];

#endif
