/* Loads CUDA's driver or HIP's runtime, and finds and opens its devices. */
#include "cuda_driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

cuda_library cuda_libraries[2];

#define SYMBOL(name, cuda, hip, ...) {{#cuda, #hip}, offsetof(cuda_library, name)},
static const struct {
  const char *names[2];
  size_t offset;
} symbols[] = {ALL_CALLS(SYMBOL)};

jstring cuda_string(JNIEnv *env, char *text) {
  for (char *at = text; *at != 0; at++) {
    if (*at & 0x80) *at = '?';
  }
  return (*env)->NewStringUTF(env, text);
}

/* A library is never unloaded: these start threads and register handlers as they load. */
METHOD(jstring, load, jint vendor, jbyteArray file) {
  char text[512] = "";
  jsize length = (*env)->GetArrayLength(env, file);
  if (length >= (jsize)sizeof text) return cuda_string(env, "ROCM_PATH is too long");
  (*env)->GetByteArrayRegion(env, file, 0, length, (jbyte *)text);
  void *library = dlopen(text, RTLD_NOW);
  for (int call = 0; library != NULL && call < CALL_COUNT; call++) {
    if (symbols[call].names[vendor][0] == 0) continue;
    void *function = dlsym(library, symbols[call].names[vendor]);
    memcpy((char *)&cuda_libraries[vendor] + symbols[call].offset, &function, sizeof function);
    if (function == NULL) library = NULL;
  }
  if (library != NULL) return NULL;
  snprintf(text, sizeof text, "%s", dlerror());
  return cuda_string(env, text);
}

METHOD(jstring, describe, jint gpu, jlong outcome) {
  const cuda_library *library = &cuda_libraries[vendor_of(gpu)];
  const char *call = symbols[-outcome >> CONSTANT(STATUS_BITS)].names[vendor_of(gpu)];
  cu_status status = -outcome & 0xffff;
  const char *name = NULL, *meaning = NULL;
  if (is_hip(gpu)) {
    name = library->name_of_error(status);
  } else {
    library->error_name(status, &name);
    library->error_text(status, &meaning);
  }
  char text[512];
  snprintf(text, sizeof text, "%.*s failed with %s (%d%s%s)", (int)strcspn(call, "_"), call,
           name ? name : "an unknown error", status, meaning ? ": " : "", meaning ? meaning : "");
  return cuda_string(env, text);
}

METHOD(jlong, count, jint gpu) {
  int count = 0;
  return OR(OR(CALL(init, 0), CALL(device_count, &count)), count);
}

METHOD(jlong, identify, jint gpu, jbyteArray name, jbyteArray bus, jbyteArray uuid) {
  char name_text[CONSTANT(TEXT_BYTES)] = "", bus_text[CONSTANT(TEXT_BYTES)] = "";
  cu_uuid unique = {{0}};
  cu_device device;
  jlong outcome = CALL(device_get, &device, ordinal_of(gpu));
  if (outcome < 0) return outcome;
  /* Some integrated and virtual devices have no bus address or UUID. */
  CALL(device_bus, bus_text, sizeof bus_text - 1, device);
  CALL(device_uuid, &unique, device);
  outcome = CALL(device_name, name_text, sizeof name_text - 1, device);
  (*env)->SetByteArrayRegion(env, name, 0, (jsize)strlen(name_text), (jbyte *)name_text);
  (*env)->SetByteArrayRegion(env, bus, 0, (jsize)strlen(bus_text), (jbyte *)bus_text);
  (*env)->SetByteArrayRegion(env, uuid, 0, sizeof unique, (jbyte *)&unique);
  return outcome;
}

METHOD(jlong, property, jint gpu, jint property) {
  cu_device device;
  int value = 0;
  jlong found = CALL(device_get, &device, ordinal_of(gpu));
  return OR(OR(found, CALL(device_ask, &value, property, device)), value);
}

/* The primary context is the one that CUDA's runtime uses, and so JCuda and NCCL. */
METHOD(jlong, retain, jint gpu) {
  cu_device device;
  cu_context context;
  jlong outcome = OR(CALL(device_get, &device, ordinal_of(gpu)), CALL(retain, &context, device));
  if (outcome < 0) return outcome;
  cuda_libraries[vendor_of(gpu)].contexts[ordinal_of(gpu)] = context;
  return (jlong)context;
}

jlong cuda_enter(jint gpu) {
  if (!is_hip(gpu)) return CALL(push, cuda_libraries[vendor_of(gpu)].contexts[ordinal_of(gpu)]);
  int before = 0;
  jlong outcome = CALL(get_device, &before);
  if (outcome == 0 && before != ordinal_of(gpu)) outcome = CALL(set_device, ordinal_of(gpu));
  return OR(outcome, before);
}

void cuda_leave(jint gpu, jlong entered) {
  cu_context ours;
  if (!is_hip(gpu)) {
    CALL(pop, &ours);
  } else if (entered != ordinal_of(gpu)) {
    CALL(set_device, (int)entered);
  }
}

METHOD(jlong, enter, jint gpu) { return cuda_enter(gpu); }

METHOD(void, leave, jint gpu, jlong entered) { cuda_leave(gpu, entered); }
