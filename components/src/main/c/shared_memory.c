/* Class SharedMemory's methods. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tutti_internal_jni_SharedMemory.h"

#define SHARED(name) JNICALL Java_tutti_internal_jni_SharedMemory_##name

JNIEXPORT jint SHARED(create)(JNIEnv *env, jclass type, jstring label, jlong bytes) {
  (void)type;
  char name[64] = {0};
  jsize length = (*env)->GetStringLength(env, label);
  /* A character takes up to three bytes. */
  (*env)->GetStringUTFRegion(env, label, 0, length < 20 ? length : 20, name);
  int descriptor = memfd_create(name, MFD_CLOEXEC);
  if (descriptor < 0) return -errno;
  if (fchmod(descriptor, 0600) == 0 && ftruncate(descriptor, bytes) == 0) return descriptor;
  int cause = errno;
  close(descriptor);
  return -cause;
}

JNIEXPORT jint SHARED(reserve)(JNIEnv *env, jclass type, jint descriptor, jlong offset,
                               jlong bytes) {
  (void)env, (void)type;
  while (fallocate(descriptor, 0, offset, bytes) != 0) {
    if (errno != EINTR) return -errno;
  }
  return 0;
}

JNIEXPORT jint SHARED(open)(JNIEnv *env, jclass type, jint pid, jint theirs, jlong bytes,
                            jlong nonce) {
  (void)env, (void)type;
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)pid, (int)theirs);
  /* In another PID namespace the path may name anything, so look before opening. */
  struct stat file;
  if (stat(path, &file) != 0) return -errno;
  if (!S_ISREG(file.st_mode) || file.st_size != bytes) return -ESRCH;
  int descriptor = open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return -errno;
  jlong found;
  if (pread(descriptor, &found, sizeof found, 0) == sizeof found && found == nonce) {
    return descriptor;
  }
  close(descriptor);
  return -ESRCH;
}

JNIEXPORT void SHARED(close)(JNIEnv *env, jclass type, jint descriptor) {
  (void)env, (void)type;
  close(descriptor);
}

JNIEXPORT jlong SHARED(map)(JNIEnv *env, jclass type, jint descriptor, jlong offset, jlong bytes) {
  (void)env, (void)type;
  int sharing = descriptor < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  void *at = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, sharing, descriptor, offset);
  return at == MAP_FAILED ? -errno : (jlong)(uintptr_t)at;
}

JNIEXPORT void SHARED(unmap)(JNIEnv *env, jclass type, jlong address, jlong bytes) {
  (void)env, (void)type;
  munmap((void *)(uintptr_t)address, (size_t)bytes);
}

JNIEXPORT jint SHARED(pid)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return getpid();
}

JNIEXPORT jstring SHARED(describe)(JNIEnv *env, jclass type, jlong result) {
  (void)type;
  char text[128];
  return (*env)->NewStringUTF(env, strerror_r((int)-result, text, sizeof text));
}
