/*
 * What Tutti uses of NCCL, which RCCL declares under the same names. With TUTTI_VENDOR_NCCL defined
 * after the real header, this file checks every declaration against it.
 */
#ifndef TUTTI_NCCL_API_H
#define TUTTI_NCCL_API_H

#include <stddef.h>

typedef struct {
  char internal[128];
} nccl_id;

/* The start of ncclConfig_t. The library reads `size` bytes and takes defaults for the rest. */
typedef struct {
  size_t size;
  unsigned magic;
  unsigned version;
  int blocking;
  int cgaClusterSize;
} nccl_config;

#define NCCL_CONFIG_MAGIC 0xcafebeef
#define NCCL_CONFIG_VERSION 21400
#define NCCL_CONFIG_UNSET (-2147483647 - 1)

/* Results, as X(ours, theirs, value). The tests check Library.java's types and operations. */
#define NCCL_RESULTS(X) X(NCCL_OK, ncclSuccess, 0) X(NCCL_PENDING, ncclInProgress, 7)
#define NCCL_DEFINE(ours, theirs, value) ours = value,
enum { NCCL_RESULTS(NCCL_DEFINE) };

#ifdef TUTTI_VENDOR_NCCL
#define NCCL_TYPE(ours, theirs) theirs
#else
#define NCCL_TYPE(ours, theirs) ours
#endif
typedef NCCL_TYPE(unsigned, ncclResult_t) nccl_result;
typedef NCCL_TYPE(unsigned, ncclDataType_t) nccl_type;
typedef NCCL_TYPE(unsigned, ncclRedOp_t) nccl_op;
typedef NCCL_TYPE(void *, ncclComm_t) nccl_comm;
typedef NCCL_TYPE(void *, cudaStream_t) nccl_stream;
typedef NCCL_TYPE(nccl_id, ncclUniqueId) nccl_id_arg;
typedef NCCL_TYPE(nccl_config, ncclConfig_t) nccl_config_arg;

/* Functions, as X(result, name, parameters...). */
/* clang-format off */
#define NCCL_FUNCTIONS(X)                                                                          \
  X(nccl_result, ncclGetVersion, int *)                                                            \
  X(const char *, ncclGetErrorString, nccl_result)                                                 \
  X(const char *, ncclGetLastError, nccl_comm)                                                     \
  X(nccl_result, ncclGetUniqueId, nccl_id_arg *)                                                   \
  X(nccl_result, ncclCommInitRankConfig, nccl_comm *, int, nccl_id_arg, int, nccl_config_arg *)    \
  X(nccl_result, ncclCommGetAsyncError, nccl_comm, nccl_result *)                                  \
  X(nccl_result, ncclCommCount, nccl_comm, int *)                                                  \
  X(nccl_result, ncclCommAbort, nccl_comm)                                                         \
  X(nccl_result, ncclGroupStart, void)                                                             \
  X(nccl_result, ncclGroupEnd, void)                                                               \
  X(nccl_result, ncclAllReduce, const void *, void *, size_t, nccl_type, nccl_op, nccl_comm,       \
    nccl_stream)                                                                                   \
  X(nccl_result, ncclReduceScatter, const void *, void *, size_t, nccl_type, nccl_op, nccl_comm,   \
    nccl_stream)                                                                                   \
  X(nccl_result, ncclReduce, const void *, void *, size_t, nccl_type, nccl_op, int, nccl_comm,     \
    nccl_stream)                                                                                   \
  X(nccl_result, ncclBroadcast, const void *, void *, size_t, nccl_type, int, nccl_comm,           \
    nccl_stream)                                                                                   \
  X(nccl_result, ncclAllGather, const void *, void *, size_t, nccl_type, nccl_comm, nccl_stream)   \
  X(nccl_result, ncclSend, const void *, size_t, nccl_type, int, nccl_comm, nccl_stream)           \
  X(nccl_result, ncclRecv, void *, size_t, nccl_type, int, nccl_comm, nccl_stream)
/* clang-format on */

#ifdef TUTTI_VENDOR_NCCL
#define NCCL_SAME_VALUE(ours, theirs, value) _Static_assert(theirs == value, #theirs);
#define NCCL_SAME_FUNCTION(result, name, ...) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), #name);
#define NCCL_SAME_FIELD(field) \
  _Static_assert(offsetof(nccl_config, field) == offsetof(ncclConfig_t, field), #field);
NCCL_RESULTS(NCCL_SAME_VALUE)
NCCL_FUNCTIONS(NCCL_SAME_FUNCTION)
NCCL_SAME_FIELD(size)
NCCL_SAME_FIELD(magic)
NCCL_SAME_FIELD(version)
NCCL_SAME_FIELD(blocking)
NCCL_SAME_FIELD(cgaClusterSize)
_Static_assert(sizeof(nccl_id) == sizeof(ncclUniqueId), "ncclUniqueId");
_Static_assert(NCCL_CONFIG_UNSET == NCCL_CONFIG_UNDEF_INT, "NCCL_CONFIG_UNDEF_INT");
_Static_assert(NCCL_CONFIG_VERSION == NCCL_VERSION(2, 14, 0), "NCCL_VERSION");
#ifdef NCCL_API_MAGIC
_Static_assert(NCCL_CONFIG_MAGIC == NCCL_API_MAGIC, "NCCL_API_MAGIC");
#endif
_Static_assert(sizeof(nccl_result) == sizeof(unsigned) && sizeof(nccl_type) == sizeof(unsigned) &&
                   sizeof(nccl_op) == sizeof(unsigned) && sizeof(nccl_comm) == sizeof(void *),
               "enumerations and handles");
#endif

#endif
