/*
 * The markers of FlowControl.java: synchronous sends of a private copy. UCX reports only when such
 * a send has been matched. The copy has a datatype of its own, which sees when the last byte
 * leaves.
 */
#include <stdlib.h>
#include <string.h>

#include "binding.h"

#define NO_SLOT (-1)

typedef struct {
  size_t bytes;
  size_t packed;
  jint matched_slot;
  jint left_slot; /* while Java waits for the report that the bytes have left */
  char data[];
} marker;

static void report_left(marker *it, ucs_status_t status) {
  if (it->left_slot != NO_SLOT) {
    push_completion((completion){.slot = it->left_slot, .status = status});
  }
  it->left_slot = NO_SLOT;
}

static void *start_pack(void *context, const void *it, size_t count) {
  (void)context, (void)count;
  return (void *)it;
}

static size_t packed_size(void *state) { return ((marker *)state)->bytes; }

static size_t pack(void *state, size_t offset, void *fragment, size_t capacity) {
  marker *it = state;
  size_t bytes = it->bytes - offset < capacity ? it->bytes - offset : capacity;
  memcpy(fragment, it->data + offset, bytes);
  it->packed = offset + bytes;
  if (it->packed == it->bytes) report_left(it, UCS_OK);
  return bytes;
}

static void finish(void *state) { (void)state; }

ucs_status_t marker_type_create(ucp_datatype_t *type) {
  static const ucp_generic_dt_ops_t operations = {
      .start_pack = start_pack, .packed_size = packed_size, .pack = pack, .finish = finish};
  return ucp_dt_create_generic(&operations, NULL, type);
}

static void matched(void *request, ucs_status_t status, void *data) {
  marker *it = data;
  report_left(it, status);
  push_completion((completion){.slot = it->matched_slot, .status = status});
  free(it);
  if (request != NULL) ucp_request_free(request);
}

static void trailer_sent(void *request, ucs_status_t status, void *slot) {
  push_completion((completion){.slot = (jint)(intptr_t)slot, .status = status});
  ucp_request_free(request);
}

/*
 * An empty marker packs nothing. It has left once an empty active message behind it has. A flush
 * would wait for the receiver to poll. Returns whether the slot will be reported.
 */
static bool send_trailer(ucp_ep_h endpoint, jint slot) {
  ucp_request_param_t parameters =
      host_request(UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA);
  parameters.cb.send = trailer_sent;
  parameters.user_data = (void *)(intptr_t)slot;
  ucs_status_ptr_t request = ucp_am_send_nbx(endpoint, TRAILER_ID, NULL, 0, NULL, 0, &parameters);
  return UCS_PTR_IS_PTR(request);
}

static ucs_status_t drop_trailer(void *context, const void *header, size_t header_length,
                                 void *data, size_t bytes, const ucp_am_recv_param_t *attributes) {
  (void)context, (void)header, (void)header_length, (void)data, (void)bytes, (void)attributes;
  return UCS_OK;
}

ucs_status_t marker_listen(ucp_worker_h worker) {
  return worker_listen(worker, TRAILER_ID, drop_trailer);
}

JNIEXPORT jint UCP(sendMarker)(JNIEnv *env, jclass type, jlong endpoint, jlong tag, jobject array,
                               jlong at, jlong bytes, jint matched_slot, jint left_slot) {
  (void)type;
  marker *it = malloc(sizeof *it + (size_t)bytes);
  if (it == NULL) return UCS_ERR_NO_MEMORY;
  *it = (marker){.bytes = (size_t)bytes, .matched_slot = matched_slot, .left_slot = NO_SLOT};
  tutti_buffer from = tutti_buffer_of(env, array, TUTTI_UNKNOWN, at, false);
  tutti_read(&from, 0, it->data, it->bytes);
  /* The flag puts UCX_RNDV_SEND_NBR_THRESH in the place of a threshold of UCX's own choice. */
  ucp_request_param_t parameters =
      host_request(UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA |
                   UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FLAG_FAST_CMPL);
  parameters.cb.send = matched;
  parameters.user_data = it;
  parameters.datatype = ucx.marker_type;
  ucp_ep_h to = (ucp_ep_h)(uintptr_t)endpoint;
  ucs_status_ptr_t request = ucp_tag_send_sync_nbx(to, it, 1, (ucp_tag_t)tag, &parameters);
  if (UCS_PTR_IS_ERR(request)) {
    free(it);
    return UCS_PTR_STATUS(request);
  }
  if (request == NULL) {
    matched(NULL, UCS_OK, it);
    return 0;
  }
  if (bytes == 0) return send_trailer(to, left_slot);
  if (it->packed == it->bytes) return 0;
  it->left_slot = left_slot;
  return 1;
}
