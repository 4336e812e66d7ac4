#include "arena.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The file ends with a page that holds the nonce. */
#define TRAILER 4096

static void *fail(int descriptor) {
  int cause = errno;
  close(descriptor);
  errno = cause;
  return NULL;
}

static void *map(int descriptor, size_t bytes) {
  void *at = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return at == MAP_FAILED ? NULL : at;
}

void *hcoll_arena_create(size_t bytes, hcoll_arena_name *name) {
  int descriptor = memfd_create("tutti-hcoll", MFD_CLOEXEC);
  if (descriptor < 0) return NULL;
  *name = (hcoll_arena_name){.pid = getpid(), .descriptor = descriptor};
  if (getrandom(&name->nonce, sizeof name->nonce, GRND_NONBLOCK) != sizeof name->nonce) {
    name->nonce = (int64_t)time(NULL) << 22 ^ name->pid;
  }
  if (fchmod(descriptor, 0600) != 0 || ftruncate(descriptor, (off_t)(bytes + TRAILER)) != 0 ||
      pwrite(descriptor, &name->nonce, sizeof name->nonce, (off_t)bytes) < 0) {
    return fail(descriptor);
  }
  void *arena = map(descriptor, bytes);
  return arena != NULL ? arena : fail(descriptor);
}

void *hcoll_arena_attach(size_t bytes, const hcoll_arena_name *name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)name->pid, (int)name->descriptor);
  /* In another PID namespace the path may name anything, so look before opening. */
  struct stat file;
  if (stat(path, &file) != 0) return NULL;
  errno = ESRCH;
  if (!S_ISREG(file.st_mode) || (size_t)file.st_size != bytes + TRAILER) return NULL;
  int descriptor = open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return NULL;
  int64_t nonce;
  errno = ESRCH;
  if (pread(descriptor, &nonce, sizeof nonce, (off_t)bytes) != sizeof nonce ||
      nonce != name->nonce) {
    return fail(descriptor);
  }
  void *arena = map(descriptor, bytes);
  if (arena == NULL) return fail(descriptor);
  close(descriptor);
  return arena;
}

void hcoll_arena_close(void *arena, size_t bytes, int descriptor) {
  munmap(arena, bytes);
  if (descriptor >= 0) close(descriptor);
}
