/*
 * The part of OpenCL 1.2 that Tutti calls. Its constants are in Cl.java. A test checks both against
 * the Khronos headers.
 */
#ifndef TUTTI_OPENCL_API_H
#define TUTTI_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

typedef struct _cl_platform_id *cl_platform_id;
typedef struct _cl_device_id *cl_device_id;
typedef struct _cl_context *cl_context;
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_mem *cl_mem;
typedef struct _cl_program *cl_program;
typedef struct _cl_kernel *cl_kernel;
typedef struct _cl_event *cl_event;

#define QUERY uint32_t name, size_t size, void *value, size_t *actual
#define EVENTS uint32_t waits, const cl_event *wait_list, cl_event *event

/* clang-format off */
#define OPENCL_FUNCTIONS(X)                                                                        \
  X(int32_t, GetPlatformIDs, uint32_t, cl_platform_id *, uint32_t *)                               \
  X(int32_t, GetDeviceIDs, cl_platform_id, uint64_t, uint32_t, cl_device_id *, uint32_t *)         \
  X(int32_t, GetDeviceInfo, cl_device_id, QUERY)                                                   \
  X(cl_context, CreateContext, const intptr_t *, uint32_t, const cl_device_id *,                   \
    void (*)(const char *, const void *, size_t, void *), void *, int32_t *)                       \
  X(int32_t, ReleaseContext, cl_context)                                                           \
  X(cl_command_queue, CreateCommandQueue, cl_context, cl_device_id, uint64_t, int32_t *)           \
  X(int32_t, ReleaseCommandQueue, cl_command_queue)                                                \
  X(int32_t, GetCommandQueueInfo, cl_command_queue, QUERY)                                         \
  X(int32_t, EnqueueMarkerWithWaitList, cl_command_queue, EVENTS)                                  \
  X(int32_t, EnqueueBarrierWithWaitList, cl_command_queue, EVENTS)                                 \
  X(int32_t, Flush, cl_command_queue)                                                              \
  X(int32_t, Finish, cl_command_queue)                                                             \
  X(cl_mem, CreateBuffer, cl_context, uint64_t, size_t, void *, int32_t *)                         \
  X(int32_t, GetMemObjectInfo, cl_mem, QUERY)                                                      \
  X(int32_t, ReleaseMemObject, cl_mem)                                                             \
  X(void *, EnqueueMapBuffer, cl_command_queue, cl_mem, uint32_t, uint64_t, size_t, size_t,        \
    EVENTS, int32_t *)                                                                             \
  X(int32_t, EnqueueUnmapMemObject, cl_command_queue, cl_mem, void *, EVENTS)                      \
  X(int32_t, EnqueueWriteBuffer, cl_command_queue, cl_mem, uint32_t, size_t, size_t, const void *, \
    EVENTS)                                                                                        \
  X(int32_t, EnqueueReadBuffer, cl_command_queue, cl_mem, uint32_t, size_t, size_t, void *,        \
    EVENTS)                                                                                        \
  X(int32_t, EnqueueCopyBuffer, cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, EVENTS)  \
  X(cl_program, CreateProgramWithSource, cl_context, uint32_t, const char **, const size_t *,      \
    int32_t *)                                                                                     \
  X(int32_t, BuildProgram, cl_program, uint32_t, const cl_device_id *, const char *,               \
    void (*)(cl_program, void *), void *)                                                          \
  X(int32_t, GetProgramBuildInfo, cl_program, cl_device_id, QUERY)                                 \
  X(int32_t, ReleaseProgram, cl_program)                                                           \
  X(cl_kernel, CreateKernel, cl_program, const char *, int32_t *)                                  \
  X(int32_t, GetKernelWorkGroupInfo, cl_kernel, cl_device_id, QUERY)                               \
  X(int32_t, SetKernelArg, cl_kernel, uint32_t, size_t, const void *)                              \
  X(int32_t, EnqueueNDRangeKernel, cl_command_queue, cl_kernel, uint32_t, const size_t *,          \
    const size_t *, const size_t *, EVENTS)                                                        \
  X(int32_t, ReleaseKernel, cl_kernel)                                                             \
  X(int32_t, GetEventInfo, cl_event, QUERY)                                                        \
  X(int32_t, WaitForEvents, uint32_t, const cl_event *)                                            \
  X(int32_t, ReleaseEvent, cl_event)
/* clang-format on */

#endif
