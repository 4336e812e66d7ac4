/* Compiles and loads kernels for CUDA and HIP. Java ends every text and image with a zero byte. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda_driver.h"

#define MOST_OPTIONS 16

#define RETURNS_RTC_STATUS(name, cuda, hip, ...) cu_rtc_status (*name)(__VA_ARGS__);
typedef struct {
  RTC_CALLS(RETURNS_RTC_STATUS)
} compiler;

static bool open_compiler(compiler *rtc, jint gpu, const char *file) {
  void *library = dlopen(file, RTLD_NOW);
  if (library == NULL) return false;
#define RESOLVE(name, cuda, hip, ...) \
  if ((*(void **)&rtc->name = dlsym(library, is_hip(gpu) ? #hip : #cuda)) == NULL) return false;
  RTC_CALLS(RESOLVE)
  return true;
}

static jobject complaint(JNIEnv *env, const compiler *rtc, cu_program program, int status) {
  size_t bytes = 0;
  char *log = program && rtc->log_size(program, &bytes) == TC_OK ? calloc(bytes + 1, 1) : NULL;
  if (log != NULL) rtc->log(program, log);
  char text[1024];
  snprintf(text, sizeof text, "compiling failed with status %d: %s", status, log ? log : "");
  free(log);
  return cuda_string(env, text);
}

static jobject code_of(JNIEnv *env, const compiler *rtc, cu_program program) {
  size_t bytes = 0;
  cu_rtc_status status = rtc->code_size(program, &bytes);
  if (status != TC_OK || bytes == 0) return complaint(env, rtc, program, status);
  jbyteArray image = (*env)->NewByteArray(env, (jsize)bytes);
  jbyte *code = image ? (*env)->GetByteArrayElements(env, image, NULL) : NULL;
  if (code == NULL) return NULL;
  status = rtc->code(program, (char *)code);
  (*env)->ReleaseByteArrayElements(env, image, code, 0);
  return status == TC_OK ? image : complaint(env, rtc, program, status);
}

static const char *after(const char *text) { return text + strlen(text) + 1; }

static jobject compile(JNIEnv *env, jint gpu, const char *file) {
  compiler rtc;
  if (!open_compiler(&rtc, gpu, file)) {
    char text[512];
    snprintf(text, sizeof text, "%s", dlerror());
    return cuda_string(env, text);
  }
  const char *source = after(file), *options[MOST_OPTIONS];
  int count = 0;
  for (const char *at = after(source); *at != 0 && count < MOST_OPTIONS; at = after(at)) {
    options[count++] = at;
  }
  cu_program program = NULL;
  cu_rtc_status status = rtc.create(&program, source, "kernels.cu", 0, NULL, NULL);
  if (status == TC_OK) status = rtc.compile(program, count, options);
  jobject result =
      status == TC_OK ? code_of(env, &rtc, program) : complaint(env, &rtc, program, status);
  if (program != NULL) rtc.destroy(&program);
  return result;
}

METHOD(jobject, compile, jint gpu, jbyteArray texts) {
  jbyte *bytes = (*env)->GetByteArrayElements(env, texts, NULL);
  if (bytes == NULL) return NULL;
  jobject result = compile(env, gpu, (const char *)bytes);
  (*env)->ReleaseByteArrayElements(env, texts, bytes, JNI_ABORT);
  return result;
}

METHOD(jlong, loadModule, jint gpu, jlong image) {
  cu_module module = NULL;
  return OR(ON_DEVICE(module_load, &module, (const void *)image), module);
}

METHOD(jlong, function, jint gpu, jlong module, jstring name) {
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  if (text == NULL) return 0;
  cu_function function = NULL;
  jlong outcome = ON_DEVICE(module_function, &function, (cu_module)module, text);
  (*env)->ReleaseStringUTFChars(env, name, text);
  return OR(outcome, function);
}

METHOD(jlong, unloadModule, jint gpu, jlong module) {
  return ON_DEVICE(module_unload, (cu_module)module);
}
