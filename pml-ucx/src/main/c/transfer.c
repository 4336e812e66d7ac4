/* Sends, receives and probes. A transfer that does not finish at once reports its slot later. */
#include <stddef.h>

#include "pipeline.h"

_Static_assert(tutti_internal_ucx_Ucp_TRUNCATED == UCS_ERR_MESSAGE_TRUNCATED, "Ucp.java");
_Static_assert(tutti_internal_ucx_Ucp_CANCELLED == UCS_ERR_CANCELED, "Ucp.java");
_Static_assert(ABORTED < UCS_ERR_LAST, "Ucp.java");
_Static_assert(sizeof(completion) == 32 && offsetof(completion_stack, entries) == 40,
               "Completions.java");

/* A transfer's user data is its array_range, or if it needs none its slot with the low bit set. */
static bool is_range(void *data) { return ((uintptr_t)data & 1) == 0; }

static jint release(void *data) {
  return is_range(data) ? array_range_destroy(data) : (jint)((uintptr_t)data >> 1);
}

static void report(void *request, void *data, ucs_status_t status, ucp_tag_t tag, size_t bytes) {
  push_completion(
      (completion){.slot = release(data), .status = status, .tag = tag, .bytes = bytes});
  ucp_request_free(request);
}

static void sent(void *request, ucs_status_t status, void *data) {
  report(request, data, status, 0, 0);
}

static void received(void *request, ucs_status_t status, const ucp_tag_recv_info_t *info,
                     void *data) {
  int matched = status == UCS_OK || status == UCS_ERR_MESSAGE_TRUNCATED;
  size_t bytes = matched ? real_size(info->length) : 0;
  if (status == UCS_ERR_MESSAGE_TRUNCATED && (info->length & ANNOUNCED) && is_range(data) &&
      bytes <= ((array_range *)data)->bytes) {
    if (pipeline_receive(request, data, info)) return;
    status = UCS_ERR_NO_MEMORY;
  }
  report(request, data, status, matched ? info->sender_tag : 0, bytes);
}

/* UCX copies so few bytes on every transport. */
#define NEVER_REGISTERED 128

static inline bool goes_as_array(jobject array, jlong bytes) {
  return array != NULL || (ucx.copies && bytes > NEVER_REGISTERED);
}

typedef struct {
  void *buffer;
  size_t count;
  ucp_request_param_t parameters;
} transfer;

/* Returns whether there was memory for it. Only the fields in op_attr_mask are set. */
static inline int describe(transfer *it, JNIEnv *env, jobject array, jlong at, jlong bytes,
                           jint slot, bool may_get_pieces) {
  it->parameters.op_attr_mask =
      UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_MEMORY_TYPE;
  it->parameters.memory_type = UCS_MEMORY_TYPE_HOST;
  if (!goes_as_array(array, bytes)) {
    it->buffer = (void *)(uintptr_t)at;
    it->count = (size_t)bytes;
    it->parameters.user_data = may_get_pieces ? array_range_create(env, NULL, at, bytes, slot)
                                              : (void *)((uintptr_t)slot << 1 | 1);
    return it->parameters.user_data != NULL;
  }
  it->buffer = it->parameters.user_data = array_range_create(env, array, at, bytes, slot);
  it->count = 1;
  it->parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
  it->parameters.datatype = ucx.array_type;
  return it->buffer != NULL;
}

static inline jlong started(transfer *it, ucs_status_ptr_t request) {
  if (UCS_PTR_IS_PTR(request)) return (jlong)(uintptr_t)request;
  release(it->parameters.user_data);
  return UCS_PTR_STATUS(request);
}

JNIEXPORT jlong UCP(send)(JNIEnv *env, jclass type, jlong endpoint, jlong tag, jobject array,
                          jlong at, jlong bytes, jboolean synchronous, jint slot) {
  (void)type;
  transfer it;
  if (!describe(&it, env, array, at, bytes, slot, false)) return UCS_ERR_NO_MEMORY;
  if (goes_as_array(array, bytes) && pipeline_takes((size_t)bytes, at == TUTTI_CALLBACK)) {
    return started(&it, pipeline_send((ucp_ep_h)(uintptr_t)endpoint, (ucp_tag_t)tag, it.buffer));
  }
  it.parameters.cb.send = sent;
  return started(
      &it, (synchronous ? ucp_tag_send_sync_nbx : ucp_tag_send_nbx)(
               (ucp_ep_h)(uintptr_t)endpoint, it.buffer, it.count, (ucp_tag_t)tag, &it.parameters));
}

JNIEXPORT jlong UCP(receive)(JNIEnv *env, jclass type, jlong message, jlong tag, jlong mask,
                             jobject array, jlong at, jlong capacity, jint slot) {
  (void)type;
  transfer it;
  bool may_get_pieces = (size_t)capacity >= PIPELINE_LEAST;
  if (!describe(&it, env, array, at, capacity, slot, may_get_pieces)) return UCS_ERR_NO_MEMORY;
  it.parameters.cb.recv = received;
  /* Up to 1.15, UCX does not report the tag and size of a receive that completes immediately. */
  it.parameters.op_attr_mask |= UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
  return started(
      &it, message == 0
               ? ucp_tag_recv_nbx(ucx.worker, it.buffer, it.count, (ucp_tag_t)tag, (ucp_tag_t)mask,
                                  &it.parameters)
               : ucp_tag_msg_recv_nbx(ucx.worker, it.buffer, it.count,
                                      (ucp_tag_message_h)(uintptr_t)message, &it.parameters));
}

JNIEXPORT void UCP(cancel)(JNIEnv *env, jclass type, jlong request) {
  (void)env, (void)type;
  ucp_request_cancel(ucx.worker, (void *)(uintptr_t)request);
}

JNIEXPORT jboolean UCP(probe)(JNIEnv *env, jclass type, jlong tag, jlong mask, jboolean remove) {
  (void)env, (void)type;
  ucp_tag_recv_info_t info;
  ucp_tag_message_h message =
      ucp_tag_probe_nb(ucx.worker, (ucp_tag_t)tag, (ucp_tag_t)mask, remove, &info);
  if (message == NULL) return JNI_FALSE;
  ucx.completions->probed = (completion){
      .tag = info.sender_tag, .bytes = real_size(info.length), .message = (uintptr_t)message};
  return JNI_TRUE;
}
