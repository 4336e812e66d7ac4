/*
 * Compiles only if coll-gpu's declarations agree with a vendor's headers. With -DHIP those are
 * HIP's and hiprtc's; else CUDA's, and with -DNVRTC also NVRTC's.
 */
#ifdef HIP
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#define THEIRS(cuda, hip) hip
#else
#include <cuda.h>
#define THEIRS(cuda, hip) cuda
#endif
#ifdef NVRTC
#include <nvrtc.h>
#endif

#include <type_traits>

/* Releases of HIP differ in whether these are const. */
#ifdef HIP
template <class R, class A, class B, class... Rest>
B second_of(R (*)(A, B, Rest...));
template <class R, class A, class B, class C>
C third_of(R (*)(A, B, C));
typedef decltype(second_of(hipMemcpyHtoDAsync)) hip_upload_source;
typedef decltype(third_of(hiprtcCompileProgram)) hip_texts;
static_assert(std::is_convertible<void *, hip_upload_source>::value, "hip_upload_source");
static_assert(std::is_convertible<const char **, hip_texts>::value, "hip_texts");
#endif

/* The table is read with the vendor's types in place of ours, which must be passed alike. */
#define CU_VENDOR_TYPES
#include "cuda_api.h"

#define TYPE(name, ours, cuda, hip)                                                      \
  typedef ours our_##name;                                                               \
  typedef THEIRS(cuda, hip) cu_##name;                                                   \
  static_assert(sizeof(our_##name) == sizeof(cu_##name) &&                               \
                    alignof(our_##name) == alignof(cu_##name) &&                         \
                    std::is_class<our_##name>::value == std::is_class<cu_##name>::value, \
                "type " #name);
CU_TYPES(TYPE)

/* A header selects a function's current version with a macro, so our symbol must not be one. */
#define EXPANDED(symbol) SPELLED(symbol)
#define SPELLED(symbol) #symbol
#define RETURNING(result, symbol, spelling, ...)                                  \
  static_assert(sizeof spelling == sizeof EXPANDED(symbol), "version " spelling); \
  [[maybe_unused]] static result (*const checked_##symbol)(__VA_ARGS__) = symbol;
#ifdef HIP
#define CALL(name, cuda, hip, ...) RETURNING(cu_status, hip, #hip, __VA_ARGS__)
#define RTC_CALL(name, cuda, hip, ...) RETURNING(cu_rtc_status, hip, #hip, __VA_ARGS__)
#define TEXT_CALL(name, cuda, hip, ...) RETURNING(const char *, hip, #hip, __VA_ARGS__)
CU_HIP_CALLS(CALL)
CU_HIP_TEXT_CALLS(TEXT_CALL)
#else
#define CALL(name, cuda, hip, ...) RETURNING(cu_status, cuda, #cuda, __VA_ARGS__)
#define RTC_CALL(name, cuda, hip, ...) RETURNING(cu_rtc_status, cuda, #cuda, __VA_ARGS__)
CU_CUDA_CALLS(CALL)
#endif
CU_SHARED_CALLS(CALL)

#define SAME(ours, theirs) static_assert((long)(ours) == (long)(theirs), "constant " #theirs);
#define CONSTANT(name, value, cuda, hip) SAME(TC_##name, THEIRS(cuda, hip))
CU_SHARED_CONSTANTS(CONSTANT)

#if defined(HIP) || defined(NVRTC)
RTC_TYPES(TYPE)
RTC_CALLS(RTC_CALL)
SAME(TC_OK, THEIRS(NVRTC_SUCCESS, HIPRTC_SUCCESS))
#endif

/* The constants of the Java classes, as javac writes them for C. */
#include "tutti_internal_gpu_backend_CudaCalls.h"
#include "tutti_internal_gpu_backend_CudaErrors.h"
#define ERROR(name) tutti_internal_gpu_backend_CudaErrors_##name
#define CUDA_ERROR(name) SAME(ERROR(name), CUDA_ERROR_##name)

#ifdef HIP
#define SHARED_ERROR(name, hip) SAME(ERROR(name), hipError##hip)
SAME(HIP_VERSION < TC_HIP_6, HIP_VERSION_MAJOR < 6)
SAME(HIP_VERSION < TC_HIP_6 ? TC_HIP_5_DEVICE_MEMORY : TC_DEVICE_MEMORY, hipMemoryTypeDevice)
static_assert(hipIpcMemLazyEnablePeerAccess == TC_LAZY_PEER_ACCESS ||
                  hipIpcMemLazyEnablePeerAccess == TC_EARLY_HIP_LAZY_PEER_ACCESS,
              "constant hipIpcMemLazyEnablePeerAccess");
#else
#define SHARED_ERROR(name, hip) CUDA_ERROR(name)
SAME(TC_DEVICE_MEMORY, CU_MEMORYTYPE_DEVICE)
SAME(TC_LAZY_PEER_ACCESS, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)
SAME(tutti_internal_gpu_backend_CudaCalls_CUDA_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
SAME(tutti_internal_gpu_backend_CudaCalls_CUDA_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
CUDA_ERROR(STUB_LIBRARY)
CUDA_ERROR(DEVICE_UNAVAILABLE)
CUDA_ERROR(NVLINK_UNCORRECTABLE)
CUDA_ERROR(HARDWARE_STACK_ERROR)
CUDA_ERROR(SYSTEM_DRIVER_MISMATCH)
#if CUDA_VERSION >= 12080
CUDA_ERROR(CONTAINED)
CUDA_ERROR(TENSOR_MEMORY_LEAK)
CUDA_ERROR(MPS_CLIENT_TERMINATED)
CUDA_ERROR(EXTERNAL_DEVICE)
#endif
#endif
SHARED_ERROR(INVALID_VALUE, InvalidValue)
SHARED_ERROR(OUT_OF_MEMORY, OutOfMemory)
SHARED_ERROR(NO_DEVICE, NoDevice)
SHARED_ERROR(INVALID_DEVICE, InvalidDevice)
SHARED_ERROR(ECC_UNCORRECTABLE, ECCNotCorrectable)
SHARED_ERROR(PEER_ACCESS_UNSUPPORTED, PeerAccessUnsupported)
SHARED_ERROR(INVALID_CONTEXT, InvalidContext)
SHARED_ERROR(INVALID_HANDLE, InvalidHandle)
SHARED_ERROR(NOT_READY, NotReady)
SHARED_ERROR(ILLEGAL_ADDRESS, IllegalAddress)
SHARED_ERROR(LAUNCH_TIMEOUT, LaunchTimeOut)
SHARED_ERROR(CONTEXT_IS_DESTROYED, ContextIsDestroyed)
SHARED_ERROR(ASSERT, Assert)
SHARED_ERROR(LAUNCH_FAILED, LaunchFailure)
SHARED_ERROR(NOT_SUPPORTED, NotSupported)
