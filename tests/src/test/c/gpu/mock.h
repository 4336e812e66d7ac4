/*
 * What the mock of libcuda, or of HIP, offers the mocks of libraries that stand on it.
 *
 * Device addresses fault on the host. Work runs only when a stream or event is waited for, or is
 * queried for the second time, and only as far as that needs. So work that nothing is ordered after
 * never runs in time. Mocks.java lists the settings.
 */
#ifndef GPU_MOCK_H
#define GPU_MOCK_H

#include <stddef.h>

#pragma GCC visibility push(default)

/* The driver's errors that the mocks give. */
enum {
  MOCK_INVALID_VALUE = 1,
  MOCK_OUT_OF_MEMORY = 2,
  MOCK_NOT_INITIALIZED = 3,
  MOCK_NO_DEVICE = 100,
  MOCK_INVALID_DEVICE = 101,
  MOCK_INVALID_IMAGE = 200,
  MOCK_INVALID_CONTEXT = 201,
  MOCK_MAP_FAILED = 205,
  MOCK_UNSUPPORTED_PTX_VERSION = 222,
  MOCK_INVALID_HANDLE = 400,
  MOCK_NOT_FOUND = 500,
  MOCK_NOT_READY = 600,
  MOCK_ILLEGAL_ADDRESS = 700,
  MOCK_LAUNCH_FAILED = 719,
  MOCK_NOT_SUPPORTED = 801,
  MOCK_CAPTURE_UNSUPPORTED = 900,
};

/*
 * A piece of a stream's work, which must not block. It returns 0 when it is over, MOCK_NOT_READY
 * to be called again later, or an error, which sticks to the process as a failed kernel's does.
 */
typedef int mock_step(void *state);

/* Queues a step on a copy of so many bytes of state. Returns 0 or the driver's error. */
int mock_enqueue(void *stream, mock_step *step, const void *state, size_t bytes);

/* Returns where the host finds a range of device memory, or NULL unless one allocation holds it. */
void *mock_reach(unsigned long long address, size_t bytes);

/* Returns the ordinal of the calling thread's device, or -1 if it has no context. */
int mock_current(void);

/* Logs a call, and returns the error that GPU_MOCK_FAULTS asks of it, or 0. */
int mock_call(const char *name, size_t bytes);

#pragma GCC visibility pop

#endif
