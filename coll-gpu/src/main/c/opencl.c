/* The natives of Cl.java. What may start a driver or its compiler runs under the signal guard. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "opencl_api.h"
#include "signal_guard.h"
#include "tutti_internal_gpu_backend_Cl.h"

#define CL(name) tutti_internal_gpu_backend_Cl_CL_##name
#define MAX_PLATFORMS 16
#define MAX_DEVICES tutti_internal_gpu_backend_Cl_MAX_DEVICES
#define MAX_WORDS 32
#define BUILD_ATTEMPTS 10

#define UNUSED __attribute__((unused))
#define NATIVE(Result, name, ...)                                     \
  JNIEXPORT Result JNICALL Java_tutti_internal_gpu_backend_Cl_##name( \
      UNUSED JNIEnv *env, UNUSED jclass type, ##__VA_ARGS__)
#define P(handle) ((void *)(intptr_t)(handle))

/* Returns the error, or else the handle, of a call that is given `&status` or `&event`. */
#define CREATED(call)   \
  int32_t status = 0;   \
  void *created = call; \
  return status != 0 ? status : (intptr_t)created
#define QUEUED(call)     \
  cl_event event = NULL; \
  int32_t status = call; \
  return status != 0 ? status : (intptr_t)event

static struct {
#define DECLARE(Result, name, ...) Result (*name)(__VA_ARGS__);
  OPENCL_FUNCTIONS(DECLARE)
} cl;

/* The library stays loaded, since drivers leave threads behind. */
NATIVE(jstring, load) {
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (library == NULL) return (*env)->NewStringUTF(env, dlerror());
#define RESOLVE(Result, name, ...)                               \
  if ((*(void **)&cl.name = dlsym(library, "cl" #name)) == NULL) \
    return (*env)->NewStringUTF(env, "libOpenCL.so.1 has no cl" #name);
  OPENCL_FUNCTIONS(RESOLVE)
  return NULL;
}

/* The arguments and result of a call under the signal guard. */
typedef struct {
  void *device, *object, *queue;
  const char *text;
  jlong number, words;
  jlong result;
} guarded_call;

static jlong guarded(void *(*work)(void *), guarded_call call) {
  return tutti_run_guarded(work, &call) ? call.result : CL(OUT_OF_HOST_MEMORY);
}

#define DEFINE_GUARDED(name)                     \
  static jlong name(const guarded_call *call);   \
  static void *name##_thread(void *call) {       \
    ((guarded_call *)call)->result = name(call); \
    return NULL;                                 \
  }                                              \
  static jlong name(const guarded_call *call)
#define GUARDED(name, ...) guarded(name##_thread, (guarded_call){__VA_ARGS__})

/* A platform that fails, as one does whose hardware is absent, hides no other's devices. */
DEFINE_GUARDED(list_devices) {
  cl_platform_id platforms[MAX_PLATFORMS];
  uint32_t platform_count = 0, count = 0;
  int32_t status = cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
  if (status != 0) return status;
  for (uint32_t i = 0; i < platform_count && i < MAX_PLATFORMS && count < MAX_DEVICES; i++) {
    uint32_t capacity = MAX_DEVICES - count, found = 0;
    cl_device_id *rest = (cl_device_id *)call->object + count;
    if (cl.GetDeviceIDs(platforms[i], call->number, capacity, rest, &found) != 0) continue;
    count += found < capacity ? found : capacity;
  }
  return count;
}

NATIVE(jlong, devices, jlong kinds, jlongArray to) {
  cl_device_id devices[MAX_DEVICES];
  jlong count = GUARDED(list_devices, .object = devices, .number = kinds);
  for (jint i = 0; i < count; i++) {
    (*env)->SetLongArrayRegion(env, to, i, 1, &(jlong){(intptr_t)devices[i]});
  }
  return count;
}

/*
 * Returns the result of an info query of any length, or null. `query` is evaluated twice, and must
 * pass `size`, `value` and `&size`.
 */
#define RETURN_INFO(query)                                                        \
  size_t size = 0;                                                                \
  void *value = NULL;                                                             \
  if (query != 0 || (value = malloc(size + 1)) == NULL) return NULL;              \
  jbyteArray info = query == 0 ? (*env)->NewByteArray(env, (jsize)size) : NULL;   \
  if (info != NULL) (*env)->SetByteArrayRegion(env, info, 0, (jsize)size, value); \
  free(value);                                                                    \
  return info

NATIVE(jbyteArray, deviceInfo, jlong device, jint name) {
  RETURN_INFO(cl.GetDeviceInfo(P(device), name, size, value, &size));
}

NATIVE(jbyteArray, memoryInfo, jlong memory, jint name) {
  RETURN_INFO(cl.GetMemObjectInfo(P(memory), name, size, value, &size));
}

NATIVE(jbyteArray, queueInfo, jlong queue, jint name) {
  RETURN_INFO(cl.GetCommandQueueInfo(P(queue), name, size, value, &size));
}

NATIVE(jbyteArray, buildLog, jlong program, jlong device) {
  RETURN_INFO(
      cl.GetProgramBuildInfo(P(program), P(device), CL(PROGRAM_BUILD_LOG), size, value, &size));
}

NATIVE(jbyteArray, kernelInfo, jlong kernel, jlong device, jint name) {
  RETURN_INFO(cl.GetKernelWorkGroupInfo(P(kernel), P(device), name, size, value, &size));
}

DEFINE_GUARDED(create_context) {
  cl_device_id device = call->device;
  intptr_t properties[] = {CL(CONTEXT_PLATFORM), 0, 0};
  cl.GetDeviceInfo(device, CL(DEVICE_PLATFORM), sizeof properties[1], &properties[1], NULL);
  CREATED(cl.CreateContext(properties, 1, &device, NULL, NULL, &status));
}

NATIVE(jlong, createContext, jlong device) { return GUARDED(create_context, .device = P(device)); }

NATIVE(jlong, createQueue, jlong context, jlong device) {
  CREATED(cl.CreateCommandQueue(P(context), P(device), 0, &status));
}

NATIVE(jlong, createBuffer, jlong context, jlong flags, jlong bytes) {
  CREATED(cl.CreateBuffer(P(context), flags, bytes, NULL, &status));
}

NATIVE(jlong, touch, jlong queue, jlong memory) {
  return cl.EnqueueWriteBuffer(P(queue), P(memory), true, 0, 1, "", 0, NULL, NULL);
}

NATIVE(jlong, map, jlong queue, jlong memory, jlong bytes) {
  uint64_t access = CL(MAP_READ) | CL(MAP_WRITE);
  CREATED(cl.EnqueueMapBuffer(P(queue), P(memory), true, access, 0, bytes, 0, NULL, NULL, &status));
}

NATIVE(jlong, unmap, jlong queue, jlong memory, jlong address) {
  return cl.EnqueueUnmapMemObject(P(queue), P(memory), P(address), 0, NULL, NULL);
}

/*
 * Every object of a driver starts with the address of its dispatch table, through which the loader
 * jumps unchecked. Writing that word to a pipe turns a bad address into an error, not a crash.
 */
NATIVE(jlong, sharesDriver, jlong handle, jlong context) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return CL(OUT_OF_HOST_MEMORY);
  void *table = NULL;
  bool shares =
      handle % sizeof table == 0 && write(ends[1], P(handle), sizeof table) == sizeof table &&
      read(ends[0], &table, sizeof table) == sizeof table && table == *(void **)P(context);
  close(ends[0]);
  close(ends[1]);
  return shares;
}

NATIVE(jlong, write, jlong queue, jlong from, jlong memory, jlong at, jlong bytes) {
  QUEUED(cl.EnqueueWriteBuffer(P(queue), P(memory), false, at, bytes, P(from), 0, NULL, &event));
}

NATIVE(jlong, read, jlong queue, jlong memory, jlong at, jlong to, jlong bytes) {
  QUEUED(cl.EnqueueReadBuffer(P(queue), P(memory), false, at, bytes, P(to), 0, NULL, &event));
}

NATIVE(jlong, copy, jlong queue, jlong from, jlong from_at, jlong to, jlong to_at, jlong bytes) {
  QUEUED(cl.EnqueueCopyBuffer(P(queue), P(from), P(to), from_at, to_at, bytes, 0, NULL, &event));
}

NATIVE(jlong, marker, jlong queue) {
  QUEUED(cl.EnqueueMarkerWithWaitList(P(queue), 0, NULL, &event));
}

NATIVE(jlong, barrier, jlong queue, jlong awaited) {
  QUEUED(cl.EnqueueBarrierWithWaitList(P(queue), 1, &(cl_event){P(awaited)}, &event));
}

DEFINE_GUARDED(create_program) {
  const char *source = call->text;
  CREATED(cl.CreateProgramWithSource(call->object, 1, &source, NULL, &status));
}

DEFINE_GUARDED(create_kernel) { CREATED(cl.CreateKernel(call->object, call->text, &status)); }

static jlong with_text(JNIEnv *env, void *(*work)(void *), jlong object, jstring string) {
  const char *text = (*env)->GetStringUTFChars(env, string, NULL);
  if (text == NULL) return CL(OUT_OF_HOST_MEMORY);
  jlong result = guarded(work, (guarded_call){.object = P(object), .text = text});
  (*env)->ReleaseStringUTFChars(env, string, text);
  return result;
}

NATIVE(jlong, createProgram, jlong context, jstring source) {
  return with_text(env, create_program_thread, context, source);
}

NATIVE(jlong, createKernel, jlong program, jstring name) {
  return with_text(env, create_kernel_thread, program, name);
}

/*
 * If another thread traps in the moment before the guard removes LLVM's handler, that handler
 * passes the signal on, but first deletes the files of the build. So a failure is tried again.
 */
DEFINE_GUARDED(build) {
  cl_device_id device = call->device;
  int32_t status = CL(BUILD_PROGRAM_FAILURE);
  for (int i = 0; i < BUILD_ATTEMPTS && status == CL(BUILD_PROGRAM_FAILURE); i++) {
    status = cl.BuildProgram(call->object, 1, &device, "-cl-std=CL1.2 -w", NULL, NULL);
  }
  return status;
}

NATIVE(jlong, build, jlong program, jlong device) {
  return GUARDED(build, .object = P(program), .device = P(device));
}

/* A handle and a ulong are both 8 bytes, so one loop sets either. */
static int32_t launch(void *queue, void *kernel, const jlong *words, jint count, size_t threads,
                      size_t group, cl_event *event) {
  for (jint i = 0; i < count; i++) {
    int32_t status = cl.SetKernelArg(kernel, i, sizeof words[i], &words[i]);
    if (status != 0) return status;
  }
  return cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, &group, 0, NULL, event);
}

NATIVE(jlong, launch, jlong queue, jlong kernel, jlongArray array, jint count, jlong threads,
       jlong group) {
  jlong words[MAX_WORDS];
  (*env)->GetLongArrayRegion(env, array, 0, count, words);
  QUEUED(launch(P(queue), P(kernel), words, count, threads, group, &event));
}

DEFINE_GUARDED(warmUp) {
  static const jlong zeros[MAX_WORDS];
  int32_t status =
      launch(call->queue, call->object, zeros, call->words, call->number, call->number, NULL);
  return status != 0 ? status : cl.Finish(call->queue);
}

NATIVE(jlong, warmUp, jlong queue, jlong kernel, jint count, jlong group) {
  return GUARDED(warmUp, .queue = P(queue), .object = P(kernel), .words = count, .number = group);
}

NATIVE(jint, progress, jlong event) {
  int32_t progress = 0;
  int32_t status = cl.GetEventInfo(P(event), CL(EVENT_COMMAND_EXECUTION_STATUS), sizeof progress,
                                   &progress, NULL);
  return status != 0 ? status : progress;
}

NATIVE(jint, await, jlong event) { return cl.WaitForEvents(1, &(cl_event){P(event)}); }

#define ON_HANDLE(name, function) \
  NATIVE(jint, name, jlong handle) { return cl.function(P(handle)); }
ON_HANDLE(flush, Flush)
ON_HANDLE(finish, Finish)
ON_HANDLE(releaseEvent, ReleaseEvent)
ON_HANDLE(releaseKernel, ReleaseKernel)
ON_HANDLE(releaseProgram, ReleaseProgram)
ON_HANDLE(releaseMemory, ReleaseMemObject)
ON_HANDLE(releaseQueue, ReleaseCommandQueue)
ON_HANDLE(releaseContext, ReleaseContext)
