/* The functions behind tutti_core.h. */
#ifndef TUTTI_CORE_INTERNAL_H
#define TUTTI_CORE_INTERNAL_H

#include "tutti_jni.h"

/* Returns false with an exception pending. */
bool arrays_start(JNIEnv *env, bool pins_starve_allocation);
void arrays_read(tutti_buffer *from, int64_t offset, void *to, size_t bytes);
void arrays_write(tutti_buffer *to, int64_t offset, const void *from, size_t bytes);
bool arrays_pin(tutti_buffer *buffers, int count);
void arrays_unpin(tutti_buffer *buffers, int count);

bool idle_wait(tutti_wait *wait);
bool idle_may_go_on(void);
void idle_set_progress(tutti_progress progress);

#endif
