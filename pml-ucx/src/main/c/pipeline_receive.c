/* The receiving side of pipeline.h. Pieces may come and complete in any order. */
#include <ucs/datastruct/list.h>

#include "pipeline.h"

typedef struct {
  ucs_list_link_t link;
  void *request;
  array_range *range;
  uint64_t tag;
  uint64_t length;
  size_t missing;
  ucs_status_t status;
} incoming;

/* In order of matching, which is also the order of each sender's pieces. */
static UCS_LIST_HEAD(messages);

bool pipeline_receive(void *request, array_range *range, const ucp_tag_recv_info_t *announced) {
  incoming *it = malloc(sizeof *it);
  if (it == NULL) return false;
  *it = (incoming){.request = request,
                   .range = range,
                   .tag = announced->sender_tag,
                   .length = announced->length,
                   .missing = real_size(announced->length)};
  ucs_list_add_tail(&messages, &it->link);
  return true;
}

static void finish_part(incoming *it, size_t bytes, ucs_status_t status) {
  if (status != UCS_OK) it->status = status;
  if ((it->missing -= bytes) > 0) return;
  push_completion((completion){.slot = array_range_destroy(it->range),
                               .status = it->status,
                               .tag = it->tag,
                               .bytes = real_size(it->length)});
  ucp_request_free(it->request);
  ucs_list_del(&it->link);
  free(it);
}

static void piece_received(void *request, ucs_status_t status, size_t length, void *data) {
  (void)length;
  piece *it = data;
  incoming *message = it->message;
  size_t bytes = it->range.bytes;
  piece_destroy(it, status == UCS_OK);
  if (request != NULL) ucp_request_free(request);
  finish_part(message, bytes, status);
}

static incoming *find_message(piece_header header) {
  incoming *it;
  ucs_list_for_each(it, &messages, link) {
    if (it->length == header.length && it->tag == header.tag) return it;
  }
  return NULL;
}

/* UCX drops a piece that is not received by the time this returns. */
static ucs_status_t piece_offered(void *context, const void *header_bytes, size_t header_length,
                                  void *descriptor, size_t bytes,
                                  const ucp_am_recv_param_t *attributes) {
  (void)context, (void)header_length, (void)attributes;
  piece_header header;
  memcpy(&header, header_bytes, sizeof header);
  incoming *message = find_message(header);
  if (message == NULL) return UCS_OK;
  if (header.aborts) {
    finish_part(message, real_size(header.length) - header.offset, ABORTED);
    return UCS_OK;
  }
  ucp_request_param_t parameters;
  piece *it = piece_create(message, message->range, header, false, &parameters);
  if (it == NULL) {
    finish_part(message, bytes, UCS_ERR_NO_MEMORY);
    return UCS_OK;
  }
  parameters.cb.recv_am = piece_received;
  ucs_status_ptr_t request =
      ucp_am_recv_data_nbx(ucx.worker, descriptor, it->buffer, it->count, &parameters);
  if (!UCS_PTR_IS_PTR(request)) piece_received(NULL, UCS_PTR_STATUS(request), bytes, it);
  return UCS_OK;
}

ucs_status_t pipeline_listen(ucp_worker_h worker) {
  return worker_listen(worker, PIECE_ID, piece_offered);
}
