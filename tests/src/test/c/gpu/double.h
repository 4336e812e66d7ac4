/*
 * What the double of libcuda, or of HIP, offers the doubles of libraries that stand on it.
 *
 * Device addresses fault on the host. Work runs only when a stream or event is waited for, or is
 * queried for the second time, and only as far as that needs. Doubles.java lists the settings.
 */
#ifndef GPU_DOUBLE_H
#define GPU_DOUBLE_H

#include <stddef.h>

#pragma GCC visibility push(default)

/* The driver's errors that the doubles give. */
enum {
  DOUBLE_INVALID_VALUE = 1,
  DOUBLE_OUT_OF_MEMORY = 2,
  DOUBLE_NOT_INITIALIZED = 3,
  DOUBLE_NO_DEVICE = 100,
  DOUBLE_INVALID_DEVICE = 101,
  DOUBLE_INVALID_IMAGE = 200,
  DOUBLE_INVALID_CONTEXT = 201,
  DOUBLE_MAP_FAILED = 205,
  DOUBLE_UNSUPPORTED_PTX_VERSION = 222,
  DOUBLE_INVALID_HANDLE = 400,
  DOUBLE_NOT_FOUND = 500,
  DOUBLE_NOT_READY = 600,
  DOUBLE_ILLEGAL_ADDRESS = 700,
  DOUBLE_LAUNCH_FAILED = 719,
  DOUBLE_NOT_SUPPORTED = 801,
};

/*
 * A piece of a stream's work, which must not block. It returns 0 when it is over, DOUBLE_NOT_READY
 * to be called again later, or an error, which sticks to the process as a failed kernel's does.
 */
typedef int double_step(void *state);

/* Queues a step on a copy of so many bytes of state. Returns 0 or the driver's error. */
int double_enqueue(void *stream, double_step *step, const void *state, size_t bytes);

/* Returns where the host finds a range of device memory, or NULL unless one allocation holds it. */
void *double_reach(unsigned long long address, size_t bytes);

/* Returns the ordinal of the calling thread's device, or -1 if it has no context. */
int double_current(void);

/* Logs a call, and returns the error that GPU_DOUBLE_FAULTS asks of it, or 0. */
int double_call(const char *name, size_t bytes);

#pragma GCC visibility pop

#endif
