/* Memory, streams, events and launches of CUDA and HIP. */
#include "cuda_driver.h"

METHOD(jlong, allocate, jint gpu, jlong bytes) {
  cu_address address = 0;
  return OR(ON_DEVICE(allocate, &address, (size_t)bytes), address);
}

METHOD(jlong, free, jint gpu, jlong address) { return ON_DEVICE(free, (cu_address)address); }

METHOD(jlong, allocatePinned, jint gpu, jlong bytes) {
  void *address = NULL;
  return OR(ON_DEVICE(allocate_pinned, &address, (size_t)bytes, TC_PORTABLE), address);
}

METHOD(jlong, freePinned, jint gpu, jlong address) {
  return ON_DEVICE(free_pinned, (void *)address);
}

/* A library writes as many bytes as the property has, and the machine is little-endian. */
static jlong pointer_attribute(jint gpu, cu_pointer_property property, jlong address) {
  uint64_t value = 0;
  return OR(ON_DEVICE(pointer_ask, &value, property, (cu_address)address), (uint32_t)value);
}

METHOD(jlong, owner, jint gpu, jlong address) {
  jlong type = pointer_attribute(gpu, TC_MEMORY_TYPE, address);
  if (type < 0) return type;
  if (pointer_attribute(gpu, TC_IS_MANAGED, address) > 0) return ordinal_of(gpu);
  int version = TC_HIP_6;
  if (is_hip(gpu)) CALL(version, &version);
  if (type != (version < TC_HIP_6 ? TC_HIP_5_DEVICE_MEMORY : TC_DEVICE_MEMORY)) {
    return CONSTANT(HOST);
  }
  return pointer_attribute(gpu, TC_OWNER, address);
}

/* For pool and VMM memory a driver gives no context, or refuses the question. */
METHOD(jlong, contextOf, jint gpu, jlong address) {
  if (is_hip(gpu) || pointer_attribute(gpu, TC_IS_MANAGED, address) > 0) return 0;
  cu_context context = NULL;
  jlong outcome = ON_DEVICE(pointer_ask, &context, TC_CONTEXT, (cu_address)address);
  return outcome == outcome_of(CALL_pointer_ask, TC_INVALID_VALUE) ? 0 : OR(outcome, context);
}

METHOD(jlong, bytesFrom, jint gpu, jlong address) {
  cu_address base = 0;
  size_t bytes = 0;
  return OR(ON_DEVICE(range, &base, &bytes, (cu_address)address),
            base + bytes - (cu_address)address);
}

METHOD(jlong, rangeStart, jint gpu, jlong address) {
  cu_address start = 0;
  return OR(ON_DEVICE(pointer_ask, &start, TC_RANGE_START, (cu_address)address), start);
}

_Static_assert(sizeof(cu_ipc_handle) == CONSTANT(IPC_BYTES), "Java sizes the handle's array");

METHOD(jlong, export, jint gpu, jlong address, jbyteArray exported) {
  cu_ipc_handle handle = {{0}};
  jlong outcome = ON_DEVICE(ipc_export, &handle, (cu_address)address);
  (*env)->SetByteArrayRegion(env, exported, 0, sizeof handle, (jbyte *)&handle);
  return outcome;
}

METHOD(jlong, attach, jint gpu, jbyteArray exported) {
  cu_ipc_handle handle;
  cu_address address = 0;
  (*env)->GetByteArrayRegion(env, exported, 0, sizeof handle, (jbyte *)&handle);
  jlong outcome = ON_DEVICE(ipc_open, &address, handle, TC_LAZY_PEER_ACCESS);
  if (is_hip(gpu) && outcome == outcome_of(CALL_ipc_open, TC_INVALID_VALUE)) {
    outcome = ON_DEVICE(ipc_open, &address, handle, TC_EARLY_HIP_LAZY_PEER_ACCESS);
  }
  return OR(outcome, address);
}

METHOD(jlong, detach, jint gpu, jlong address) { return ON_DEVICE(ipc_close, (cu_address)address); }

METHOD(jlong, createStream, jint gpu) {
  cu_stream stream = NULL;
  return OR(ON_DEVICE(stream_create, &stream, TC_NON_BLOCKING), stream);
}

METHOD(jlong, awaitStream, jint gpu, jlong stream) {
  return ON_DEVICE(stream_wait, (cu_stream)stream);
}

METHOD(jlong, waitForEvent, jint gpu, jlong stream, jlong event) {
  return ON_DEVICE(stream_wait_event, (cu_stream)stream, (cu_event)event, 0);
}

METHOD(jlong, destroyStream, jint gpu, jlong stream) {
  return ON_DEVICE(stream_destroy, (cu_stream)stream);
}

METHOD(jlong, upload, jint gpu, jlong stream, jlong from, jlong to, jlong bytes) {
  return ON_DEVICE(upload, (cu_address)to, (cu_source)from, (size_t)bytes, (cu_stream)stream);
}

METHOD(jlong, download, jint gpu, jlong stream, jlong from, jlong to, jlong bytes) {
  return ON_DEVICE(download, (void *)to, (cu_address)from, (size_t)bytes, (cu_stream)stream);
}

METHOD(jlong, copy, jint gpu, jlong stream, jlong from, jlong to, jlong bytes) {
  return ON_DEVICE(copy, (cu_address)to, (cu_address)from, (size_t)bytes, (cu_stream)stream);
}

METHOD(jlong, createEvent, jint gpu) {
  cu_event event = NULL;
  return OR(ON_DEVICE(event_create, &event, TC_UNTIMED), event);
}

METHOD(jlong, recordEvent, jint gpu, jlong event, jlong stream) {
  return ON_DEVICE(event_record, (cu_event)event, (cu_stream)stream);
}

/* Tutti polls in the background, which in the default mode would ruin any thread's capture. */
METHOD(jlong, queryEvent, jint gpu, jlong event) {
  cu_capture_mode mode = TC_RELAXED;
  CALL(capture_swap, &mode);
  jlong outcome = ON_DEVICE(event_query, (cu_event)event);
  CALL(capture_swap, &mode);
  return outcome;
}

METHOD(jlong, awaitEvent, jint gpu, jlong event) { return ON_DEVICE(event_wait, (cu_event)event); }

METHOD(jlong, destroyEvent, jint gpu, jlong event) {
  return ON_DEVICE(event_destroy, (cu_event)event);
}

/* The library knows each parameter's size, and reads that many low bytes of its word. */
METHOD(jlong, launch, jint gpu, jlong stream, jlong function, jint groups, jint threads,
       jlongArray arguments, jint count) {
  jlong words[count];
  void *pointers[count];
  (*env)->GetLongArrayRegion(env, arguments, 0, count, words);
  for (int i = 0; i < count; i++) pointers[i] = &words[i];
  return ON_DEVICE(launch, (cu_function)function, (unsigned)groups, 1, 1, (unsigned)threads, 1, 1,
                   0, (cu_stream)stream, pointers, NULL);
}
