/* Starts the core library, and offers its functions to the others. */
#include "core.h"

#include "tutti_internal_jni_NativeLibrary.h"

static const tutti_core_functions functions = {
    .read = arrays_read,
    .write = arrays_write,
    .copy = copy_bytes,
    .stream = copy_streaming,
    .finish_streams = copy_finish_streams,
    .share = copy_to_peer,
    .pin = arrays_pin,
    .unpin = arrays_unpin,
    .is_ready = callback_is_ready,
    .has_failed = callback_has_failed,
    .idle = idle_wait,
    .may_go_on = idle_may_go_on,
    .set_progress = idle_set_progress,
    .stack_limit = thread_stack_limit,
};

const tutti_core_functions *tutti_core = &functions;
jfieldID tutti_buffer_address;

JNIEXPORT jlong JNICALL Java_tutti_internal_jni_NativeLibrary_startCore(JNIEnv *env, jclass type,
                                                                        jint java_version) {
  (void)type;
  if (!tutti_find_buffer_address(env) || !arrays_start(env)) return 0;
  pins_start(env, java_version);
  return (jlong)(uintptr_t)tutti_core;
}
