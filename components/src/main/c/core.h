/* The functions behind tutti_core.h. */
#ifndef TUTTI_CORE_INTERNAL_H
#define TUTTI_CORE_INTERNAL_H

#include "tutti_jni.h"

/* For the functions that copy through the stack, so that their callers keep a small frame. */
#define OUT_OF_LINE static __attribute__((noinline))

/* Returns false with an exception pending. */
bool arrays_start(JNIEnv *env);
void arrays_read(tutti_buffer *from, int64_t offset, void *to, size_t bytes);
void arrays_write(tutti_buffer *to, int64_t offset, const void *from, size_t bytes);

/* Of a buffer without an address: whether its offset is TUTTI_SCATTERED or TUTTI_CALLBACK. */
static inline bool is_indirect(const tutti_buffer *it) {
  return it->at == TUTTI_SCATTERED || it->at == TUTTI_CALLBACK;
}

bool callback_is_ready(const tutti_buffer *it);
void callback_move(const tutti_buffer *it, int64_t offset, void *other, size_t bytes);
bool callback_has_failed(const tutti_buffer *it);

void copy_bytes(void *to, const void *from, size_t bytes);
void copy_streaming(void *to, const void *from, size_t bytes);
void copy_finish_streams(void);
void copy_to_peer(tutti_link *link, tutti_buffer *from, int64_t offset, void *to, size_t bytes);

/* Lets the user's other processes fetch a file by its nonce, until it is withdrawn. */
void descriptor_offer(int descriptor, int64_t nonce);
void descriptor_withdraw(int descriptor);
/* Returns a descriptor of the file that a process offers under a nonce, or a negated errno. */
int descriptor_fetch(int64_t nonce);

/* Sets a variable, or with NULL removes it. What getenv has returned stays valid. */
bool environment_set(const char *name, const char *value);

void pins_start(JNIEnv *env, int java_version);
bool pins_allowed(void);
bool arrays_pin(tutti_buffer *buffers, int count);
void arrays_unpin(tutti_buffer *buffers, int count);

/* Packs or unpacks a range of a buffer whose offset is TUTTI_SCATTERED. */
void pack_scattered(const tutti_buffer *it, int64_t skip, void *packed, size_t bytes, bool unpack);

uintptr_t thread_stack_limit(void);

bool idle_wait(tutti_wait *wait);
bool idle_may_go_on(void);
void idle_set_progress(tutti_progress progress);

#endif
