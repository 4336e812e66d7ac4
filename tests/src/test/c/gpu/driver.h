/* What the parts of the mock share. It is built twice: as libcuda, and with -DHIP as HIP. */
#ifndef GPU_MOCK_DRIVER_H
#define GPU_MOCK_DRIVER_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cuda_api.h"
#include "mock.h"

/* The function api_NAME is exported under the symbol that the product's table has for NAME. */
#ifdef HIP
#define IS_HIP true
#define SYMBOL(cuda, hip) __asm__(#hip) __attribute__((visibility("default")))
#else
#define IS_HIP false
#define SYMBOL(cuda, hip) __asm__(#cuda) __attribute__((visibility("default")))
#endif
#define DECLARE(name, cuda, hip, ...) cu_status api_##name(__VA_ARGS__) SYMBOL(cuda, hip);
#define DECLARE_TEXT(name, cuda, hip, ...) const char *api_##name(__VA_ARGS__) SYMBOL(cuda, hip);
CU_SHARED_CALLS(DECLARE)
RTC_CALLS(DECLARE)
#ifdef HIP
CU_HIP_CALLS(DECLARE)
CU_HIP_TEXT_CALLS(DECLARE_TEXT)
#else
CU_CUDA_CALLS(DECLARE)
#endif

#define MOST_DEVICES 16

#define REQUIRE(condition, error) \
  if (!(condition)) return error

/* One recursive lock guards everything. LOCKED holds it to the end of the block. */
int lock(void);
void unlock(int *held);
#define LOCKED __attribute__((cleanup(unlock), unused)) int held = lock()

/* Starts an api_ function: locks, logs, and returns an injected error. */
#define BEGIN(bytes)                                          \
  LOCKED;                                                     \
  int injected = mock_call(__func__ + strlen("api_"), bytes); \
  REQUIRE(injected == 0, injected)

/* The same for one that needs a healthy, current context. */
#define BEGIN_IN_CONTEXT(bytes)                       \
  BEGIN(bytes);                                       \
  REQUIRE(mock_current() >= 0, MOCK_INVALID_CONTEXT); \
  REQUIRE(sticky_error == 0, sticky_error)

extern int sticky_error;

/* Returns the text in GPU_MOCK_<name>, or NULL if there is none. */
const char *text_of(const char *name);

/* Returns the number in GPU_MOCK_<name>. */
long setting(const char *name, long otherwise);

cu_context primary_context(int device);
bool is_old_hip(void);
bool is_pinned(const void *address, size_t bytes);

/* Returns the queue that a handle names for this thread, which may be a default one, or NULL. */
void *queue_of(void *stream, int device);

/* These take what queue_of returned. Unlike the api_ functions they need no context and no log. */
void *new_queue(int device, bool blocking);
void end_queue(void *queue);
int finish_queue(void *queue);
bool is_idle(void *queue);

/* Under GPU_MOCK_SYNCHRONIZES, waits for all queued work, as a real free or module load does. */
void finish_device(void);

/* What to add to a device address to get where the host finds it. */
#define HOST_SHIFT (1ULL << 40)

#endif
