/* Preloaded into a JVM, makes calls to libc, PMIx and UCX fail as class Faults asks. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <jni.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FAULTS(name) JNICALL Java_tutti_tests_startup_Faults_##name
#define NAME_BYTES 256
#define MOST_DESCRIPTORS 256
#define HANGS INT_MIN

static char failing[NAME_BYTES];
static int calls_to_pass, calls_to_fail;
static pid_t victim_thread;
static char spoiled[NAME_BYTES], empty_folder[NAME_BYTES];
static char planted_name[NAME_BYTES], planted_target[NAME_BYTES];
static int in_closed_folders, in_open_folders;
static int hoard[MOST_DESCRIPTORS], hoarded;

/* Only the thread in Init suffers: the JVM's own are not under test. */
static bool fails(const char *function) {
  if (gettid() != victim_thread || strcmp(function, failing) != 0) return false;
  while (calls_to_fail == HANGS && calls_to_pass <= 0) pause();
  return calls_to_pass-- <= 0 && calls_to_fail-- > 0;
}

/* The JVM loads libraries with RTLD_LOCAL, where RTLD_NEXT does not look. */
static void *original(const char *library, const char *function) {
  return dlsym(library == NULL ? RTLD_NEXT : dlopen(library, RTLD_LAZY | RTLD_NOLOAD), function);
}

/* The symbol comes from a label, so that one signature serves whatever the headers declare. */
typedef long any_function(long, long, long, long, long, long);
#define FAULT(library, function, result, error)                              \
  any_function fault_##function __asm__(#function);                          \
  long fault_##function(long a, long b, long c, long d, long e, long f) {    \
    if (fails(#function)) return errno = (error), (result);                  \
    return ((any_function *)original(library, #function))(a, b, c, d, e, f); \
  }

FAULT(NULL, chmod, -1, EPERM)
FAULT(NULL, reallocarray, 0, ENOMEM)
FAULT(NULL, memfd_create, -1, ENOSYS)
FAULT(NULL, connect, -1, ECONNREFUSED)
FAULT(NULL, fallocate, -1, ENOSPC)
FAULT("libpmix.so.2", PMIx_Init, -1, 0)
FAULT("libpmix.so.2", PMIx_Get, -1, 0)
FAULT("libpmix.so.2", PMIx_Put, -1, 0)
FAULT("libpmix.so.2", PMIx_Commit, -1, 0)
FAULT("libpmix.so.2", PMIx_Fence, -1, 0)
FAULT("libucp.so.0", ucp_init_version, -3, 0)
FAULT("libucp.so.0", ucp_dt_create_generic, -3, 0)
FAULT("libucp.so.0", ucp_worker_create, -3, 0)
FAULT("libucp.so.0", ucp_worker_get_address, -3, 0)
FAULT("libucp.so.0", ucp_ep_create, -3, 0)
FAULT("libucp.so.0", ucp_mem_map, -3, 0)

/* The callback of the one request about a key that may be in flight. */
static atomic_long callback;
static bool loses_reply;

static void pass_reply(long a, long b, long c, long d) {
  bool lost = loses_reply;
  any_function *receiver = (any_function *)atomic_exchange(&callback, 0);
  if (!lost) receiver(a, b, c, d, 0, 0);
}

static long intercept_reply(const char *function, long receiver) {
  if (atomic_exchange(&callback, receiver) != 0) {
    fprintf(stderr, "%s overlaps another request\n", function);
    _Exit(1);
  }
  loses_reply = fails(function);
  return (long)pass_reply;
}

/* Such a request fails by taking effect without a reply. */
#define LOST_REPLY(function, receiver)                                              \
  any_function fault_##function __asm__(#function);                                 \
  long fault_##function(long a, long b, long c, long d, long e, long f) {           \
    receiver = intercept_reply(#function, receiver);                                \
    return ((any_function *)original("libpmix.so.2", #function))(a, b, c, d, e, f); \
  }

LOST_REPLY(PMIx_Publish_nb, c)
LOST_REPLY(PMIx_Lookup_nb, d)
LOST_REPLY(PMIx_Unpublish_nb, d)

void ucp_get_version(unsigned *major, unsigned *minor, unsigned *release) {
  ((any_function *)original("libucp.so.0", __func__))((long)major, (long)minor, (long)release, 0, 0,
                                                      0);
  if (fails(__func__)) *minor = 12;
}

/* "Thread.start" stands for the threads that the JVM makes. */
any_function fault_pthread_create __asm__("pthread_create");
long fault_pthread_create(long thread, long attributes, long body, long data, long e, long f) {
  Dl_info home;
  bool java = dladdr((void *)body, &home) != 0 && strstr(home.dli_fname, "libjvm") != NULL;
  if (fails("pthread_create") || (java && fails("Thread.start"))) return EAGAIN;
  return ((any_function *)original(NULL, "pthread_create"))(thread, attributes, body, data, e, f);
}

/* Only the shared-memory transport goes without, since the JVM cannot. */
void *__libc_malloc(size_t bytes);
void *malloc(size_t bytes) {
  Dl_info caller;
  if (strcmp(failing, "malloc") == 0 && gettid() == victim_thread &&
      dladdr(__builtin_return_address(0), &caller) != 0 &&
      strstr(caller.dli_fname, "libtutti_shm") != NULL && fails("malloc")) {
    return errno = ENOMEM, NULL;
  }
  return __libc_malloc(bytes);
}

/* A full disk does not affect the pipes and sockets on which PMIx depends. */
ssize_t write(int descriptor, const void *bytes, size_t count) {
  struct stat status;
  if (fails("write") && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    return errno = ENOSPC, -1;
  }
  return syscall(SYS_write, descriptor, bytes, count);
}

/* Plays another user who is quick enough to put a link into a new folder, once. */
int mkdir(const char *path, mode_t mode) {
  if (fails("mkdir")) return errno = EROFS, -1;
  int status = mkdirat(AT_FDCWD, path, mode);
  if (status == 0 && planted_name[0] != 0) {
    char link[PATH_MAX];
    snprintf(link, sizeof link, "%s/%s", path, planted_name);
    if (symlink(planted_target, link) == 0) planted_name[0] = 0;
  }
  return status;
}

/* Notes who could enter the folder of one of Tutti's libraries as it is opened. */
static void watch(const char *path) {
  const char *name = strstr(path, "/libtutti_");
  if (name == NULL) return;
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%.*s", (int)(name - path), path);
  struct stat status;
  if (stat(folder, &status) != 0) return;
  *((status.st_mode & 077) == 0 ? &in_closed_folders : &in_open_folders) += 1;
}

/* Returns the path to open in place of one, or NULL with errno set. */
static const char *redirect(const char *path, const char *empty) {
  watch(path);
  if (spoiled[0] == 0 || strncmp(path, spoiled, strlen(spoiled)) != 0) return path;
  /* A missing file stays so, or UCX would count the processor's caches for ever. */
  if (empty_folder[0] != 0 && access(path, F_OK) != 0) return path;
  errno = EACCES;
  return empty_folder[0] == 0 ? NULL : empty;
}

#define SPOIL(function, empty, result)                                       \
  any_function spoil_##function __asm__(#function);                          \
  long spoil_##function(long path, long b, long c, long d, long e, long f) { \
    path = (long)redirect((const char *)path, empty);                        \
    if (path == 0) return result;                                            \
    return ((any_function *)original(NULL, #function))(path, b, c, d, e, f); \
  }

SPOIL(open, "/dev/null", -1)
SPOIL(open64, "/dev/null", -1)
SPOIL(fopen, "/dev/null", 0)
SPOIL(fopen64, "/dev/null", 0)
SPOIL(opendir, empty_folder, 0)
SPOIL(scandir, empty_folder, -1)

static void copy(JNIEnv *env, jstring text, char *to) {
  memset(to, 0, NAME_BYTES);
  if ((*env)->GetStringUTFLength(env, text) < NAME_BYTES) {
    (*env)->GetStringUTFRegion(env, text, 0, (*env)->GetStringLength(env, text), to);
  }
}

JNIEXPORT void FAULTS(fail)(JNIEnv *env, jclass type, jstring function, jint after, jint times) {
  (void)type;
  copy(env, function, failing);
  calls_to_pass = after;
  calls_to_fail = times;
  victim_thread = gettid();
}

JNIEXPORT jint FAULTS(callsToPass)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return calls_to_pass;
}

JNIEXPORT void FAULTS(spoil)(JNIEnv *env, jclass type, jstring prefix, jstring empty) {
  (void)type;
  copy(env, empty, empty_folder);
  copy(env, prefix, spoiled);
}

JNIEXPORT void FAULTS(plant)(JNIEnv *env, jclass type, jstring name, jstring target) {
  (void)type;
  copy(env, target, planted_target);
  copy(env, name, planted_name);
}

JNIEXPORT jint FAULTS(librariesOpened)(JNIEnv *env, jclass type, jboolean within_reach) {
  (void)env, (void)type;
  return within_reach ? in_open_folders : in_closed_folders;
}

JNIEXPORT void FAULTS(leaveFree)(JNIEnv *env, jclass type, jint count) {
  (void)env, (void)type;
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){MOST_DESCRIPTORS, MOST_DESCRIPTORS});
  for (int taken; (taken = dup(STDERR_FILENO)) >= 0;) hoard[hoarded++] = taken;
  while (count-- > 0) close(hoard[--hoarded]);
}

JNIEXPORT void FAULTS(heal)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  victim_thread = 0;
  spoiled[0] = 0;
  while (hoarded > 0) close(hoard[--hoarded]);
}
