/*
 * What Tutti uses of CUDA's driver API and NVRTC, and of HIP and hiprtc, which have the same calls
 * under other names. Where the vendors' headers are installed, a test checks each row against them.
 */
#ifndef TUTTI_CUDA_API_H
#define TUTTI_CUDA_API_H

#include <stddef.h>

/* Each row: our name, our type, CUDA's type, HIP's type. They are passed alike. */
#define CU_TYPES(X)                                                                 \
  X(status, int, CUresult, hipError_t)                                              \
  X(device, int, CUdevice, hipDevice_t)                                             \
  X(address, unsigned long long, CUdeviceptr, hipDeviceptr_t)                       \
  X(source, const void *, const void *, hip_upload_source)                          \
  X(context, void *, CUcontext, hipCtx_t)                                           \
  X(stream, void *, CUstream, hipStream_t)                                          \
  X(event, void *, CUevent, hipEvent_t)                                             \
  X(module, void *, CUmodule, hipModule_t)                                          \
  X(function, void *, CUfunction, hipFunction_t)                                    \
  X(                                                                                \
      uuid, struct { char bytes[16]; }, CUuuid, hipUUID)                            \
  X(                                                                                \
      ipc_handle, struct { char reserved[64]; }, CUipcMemHandle, hipIpcMemHandle_t) \
  X(capture_mode, int, CUstreamCaptureMode, hipStreamCaptureMode)                   \
  X(device_property, int, CUdevice_attribute, hipDeviceAttribute_t)                 \
  X(pointer_property, int, CUpointer_attribute, hipPointer_attribute)

#define RTC_TYPES(X)                              \
  X(rtc_status, int, nvrtcResult, hiprtcResult)   \
  X(program, void *, nvrtcProgram, hiprtcProgram) \
  X(texts, const char **, const char *const *, hip_texts)

#ifndef CU_VENDOR_TYPES
#define CU_DEFINE_TYPE(name, ours, cuda, hip) typedef ours cu_##name;
CU_TYPES(CU_DEFINE_TYPE)
RTC_TYPES(CU_DEFINE_TYPE)
#endif

/* clang-format off */

/* Each row: our name, CUDA's symbol, HIP's symbol, the parameters. All return a cu_status. */
#define CU_SHARED_CALLS(X)                                                                         \
  X(init, cuInit, hipInit, unsigned)                                                               \
  X(device_count, cuDeviceGetCount, hipGetDeviceCount, int *)                                      \
  X(device_get, cuDeviceGet, hipDeviceGet, cu_device *, int)                                       \
  X(device_name, cuDeviceGetName, hipDeviceGetName, char *, int, cu_device)                        \
  X(device_bus, cuDeviceGetPCIBusId, hipDeviceGetPCIBusId, char *, int, cu_device)                 \
  X(device_uuid, cuDeviceGetUuid_v2, hipDeviceGetUuid, cu_uuid *, cu_device)                       \
  X(device_ask, cuDeviceGetAttribute, hipDeviceGetAttribute, int *, cu_device_property, cu_device) \
  X(retain, cuDevicePrimaryCtxRetain, hipDevicePrimaryCtxRetain, cu_context *, cu_device)          \
  X(allocate, cuMemAlloc_v2, hipMalloc, cu_address *, size_t)                                      \
  X(free, cuMemFree_v2, hipFree, cu_address)                                                       \
  X(allocate_pinned, cuMemHostAlloc, hipHostMalloc, void **, size_t, unsigned)                     \
  X(free_pinned, cuMemFreeHost, hipHostFree, void *)                                               \
  X(range, cuMemGetAddressRange_v2, hipMemGetAddressRange, cu_address *, size_t *, cu_address)     \
  X(pointer_ask, cuPointerGetAttribute, hipPointerGetAttribute,                                    \
    void *, cu_pointer_property, cu_address)                                                       \
  X(ipc_export, cuIpcGetMemHandle, hipIpcGetMemHandle, cu_ipc_handle *, cu_address)                \
  X(ipc_open, cuIpcOpenMemHandle_v2, hipIpcOpenMemHandle, cu_address *, cu_ipc_handle, unsigned)   \
  X(ipc_close, cuIpcCloseMemHandle, hipIpcCloseMemHandle, cu_address)                              \
  X(stream_create, cuStreamCreate, hipStreamCreateWithFlags, cu_stream *, unsigned)                \
  X(stream_wait, cuStreamSynchronize, hipStreamSynchronize, cu_stream)                             \
  X(stream_wait_event, cuStreamWaitEvent, hipStreamWaitEvent, cu_stream, cu_event, unsigned)       \
  X(stream_destroy, cuStreamDestroy_v2, hipStreamDestroy, cu_stream)                               \
  X(upload, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, cu_address, cu_source, size_t, cu_stream)    \
  X(download, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, void *, cu_address, size_t, cu_stream)     \
  X(copy, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, cu_address, cu_address, size_t, cu_stream)     \
  X(event_create, cuEventCreate, hipEventCreateWithFlags, cu_event *, unsigned)                    \
  X(event_record, cuEventRecord, hipEventRecord, cu_event, cu_stream)                              \
  X(event_query, cuEventQuery, hipEventQuery, cu_event)                                            \
  X(capture_swap, cuThreadExchangeStreamCaptureMode, hipThreadExchangeStreamCaptureMode,           \
    cu_capture_mode *)                                                                             \
  X(event_wait, cuEventSynchronize, hipEventSynchronize, cu_event)                                 \
  X(event_destroy, cuEventDestroy_v2, hipEventDestroy, cu_event)                                   \
  X(module_load, cuModuleLoadData, hipModuleLoadData, cu_module *, const void *)                   \
  X(module_function, cuModuleGetFunction, hipModuleGetFunction,                                    \
    cu_function *, cu_module, const char *)                                                        \
  X(module_unload, cuModuleUnload, hipModuleUnload, cu_module)                                     \
  X(launch, cuLaunchKernel, hipModuleLaunchKernel, cu_function, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, unsigned, unsigned, cu_stream, void **, void **)

/*
 * HIP has a stack of contexts too, but popping it does not bring back the thread's device. The
 * other vendor's column names no symbol.
 */
#define CU_CUDA_CALLS(X)                                           \
  X(push, cuCtxPushCurrent_v2, , cu_context)                       \
  X(pop, cuCtxPopCurrent_v2, , cu_context *)                       \
  X(error_name, cuGetErrorName, , cu_status, const char **)        \
  X(error_text, cuGetErrorString, , cu_status, const char **)

#define CU_HIP_CALLS(X)                           \
  X(get_device, , hipGetDevice, int *)            \
  X(set_device, , hipSetDevice, int)              \
  X(version, , hipRuntimeGetVersion, int *)

/* This one returns a const char *. */
#define CU_HIP_TEXT_CALLS(X) X(name_of_error, , hipGetErrorName, cu_status)

/* These return a cu_rtc_status. */
#define RTC_CALLS(X)                                                                         \
  X(create, nvrtcCreateProgram, hiprtcCreateProgram,                                         \
    cu_program *, const char *, const char *, int, cu_texts, cu_texts)                       \
  X(compile, nvrtcCompileProgram, hiprtcCompileProgram, cu_program, int, cu_texts)           \
  X(log_size, nvrtcGetProgramLogSize, hiprtcGetProgramLogSize, cu_program, size_t *)         \
  X(log, nvrtcGetProgramLog, hiprtcGetProgramLog, cu_program, char *)                        \
  X(code_size, nvrtcGetCUBINSize, hiprtcGetCodeSize, cu_program, size_t *)                   \
  X(code, nvrtcGetCUBIN, hiprtcGetCode, cu_program, char *)                                  \
  X(destroy, nvrtcDestroyProgram, hiprtcDestroyProgram, cu_program *)

/* Each row: our name, the value in both libraries, CUDA's name, HIP's name. */
#define CU_SHARED_CONSTANTS(X)                                                                     \
  X(OK, 0, CUDA_SUCCESS, hipSuccess)                                                               \
  X(INVALID_VALUE, 1, CUDA_ERROR_INVALID_VALUE, hipErrorInvalidValue)                              \
  X(NON_BLOCKING, 1, CU_STREAM_NON_BLOCKING, hipStreamNonBlocking)                                 \
  X(UNTIMED, 2, CU_EVENT_DISABLE_TIMING, hipEventDisableTiming)                                    \
  X(RELAXED, 2, CU_STREAM_CAPTURE_MODE_RELAXED, hipStreamCaptureModeRelaxed)                       \
  X(PORTABLE, 1, CU_MEMHOSTALLOC_PORTABLE, hipHostMallocPortable)                                  \
  X(CONTEXT, 1, CU_POINTER_ATTRIBUTE_CONTEXT, HIP_POINTER_ATTRIBUTE_CONTEXT)                       \
  X(MEMORY_TYPE, 2, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE)           \
  X(IS_MANAGED, 8, CU_POINTER_ATTRIBUTE_IS_MANAGED, HIP_POINTER_ATTRIBUTE_IS_MANAGED)              \
  X(RANGE_START, 11, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,                                        \
    HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR)                                                        \
  X(OWNER, 9, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL)

/* clang-format on */

#define CU_DEFINE_CONSTANT(name, value, cuda, hip) TC_##name = value,
enum {
  CU_SHARED_CONSTANTS(CU_DEFINE_CONSTANT)
  /* HIP 6 renumbered the memory types to match CUDA's. */
  TC_DEVICE_MEMORY = 2,
  TC_HIP_5_DEVICE_MEMORY = 1,
  TC_HIP_6 = 60000000,
  /* The only flag that opens an IPC handle. Early releases of HIP 5 spell it 0. */
  TC_LAZY_PEER_ACCESS = 1,
  TC_EARLY_HIP_LAZY_PEER_ACCESS = 0,
};

#endif
