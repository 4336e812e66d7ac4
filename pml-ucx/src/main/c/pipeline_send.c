/* The sending side of pipeline.h. Each peer gets a few pieces at a time, in order of matching. */
#include <ucs/datastruct/list.h>

#include "pipeline.h"
#include "tutti_exit.h"

/* It exists while it has messages. */
typedef struct {
  ucs_list_link_t link;
  ucp_ep_h endpoint; /* NULL once it is closing */
  size_t messages;
  size_t pieces;
  ucs_list_link_t matched; /* the messages with pieces yet to start */
} peer;

typedef struct {
  ucs_list_link_t link;
  peer *to;
  array_range *range;
  array_range announcement;
  piece_header next;
  size_t unfinished; /* pieces in flight, and one for those yet to start */
  ucs_status_t status;
} outgoing;

static UCS_LIST_HEAD(peers);

/* Whether pipeline_advance may have work. Callbacks start nothing, which could recurse. */
static bool due;

static peer *find_peer(ucp_ep_h endpoint) {
  peer *it;
  ucs_list_for_each(it, &peers, link) {
    if (it->endpoint == endpoint) return it;
  }
  return NULL;
}

static peer *add_peer(ucp_ep_h endpoint) {
  peer *it = malloc(sizeof *it);
  if (it == NULL) return NULL;
  *it = (peer){.endpoint = endpoint};
  ucs_list_head_init(&it->matched);
  ucs_list_add_tail(&peers, &it->link);
  return it;
}

static void finish_part(outgoing *it, ucs_status_t status) {
  due = true;
  if (status != UCS_OK) it->status = status;
  if (--it->unfinished > 0) return;
  push_completion((completion){.slot = array_range_destroy(it->range), .status = it->status});
  it->to->messages--;
  free(it);
}

static void matched(void *request, ucs_status_t status, void *data) {
  outgoing *it = data;
  ucp_request_free(request);
  if (status == UCS_OK) {
    ucs_list_add_tail(&it->to->matched, &it->link);
    due = true;
  } else {
    finish_part(it, status);
  }
}

ucs_status_ptr_t pipeline_send(ucp_ep_h endpoint, ucp_tag_t tag, array_range *range) {
  static uint64_t serial;
  peer *to = find_peer(endpoint);
  if (to == NULL) to = add_peer(endpoint);
  outgoing *it = to == NULL ? NULL : malloc(sizeof *it);
  if (it == NULL) return UCS_STATUS_PTR(UCS_ERR_NO_MEMORY);
  uint64_t length = ANNOUNCED | (serial++ * SIZE_LIMIT) % ANNOUNCED | range->bytes;
  *it = (outgoing){.to = to,
                   .range = range,
                   .announcement = {.bytes = length},
                   .next = {.tag = tag, .length = length},
                   .unfinished = 1};
  /* The flag rules out a threshold of UCX's own choice, which may be infinite. */
  ucp_request_param_t parameters = host_request(
      UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_DATATYPE |
      UCP_OP_ATTR_FLAG_FAST_CMPL | UCP_OP_ATTR_FLAG_NO_IMM_CMPL);
  parameters.cb.send = matched;
  parameters.user_data = it;
  parameters.datatype = ucx.array_type;
  ucs_status_ptr_t request = ucp_tag_send_nbx(endpoint, &it->announcement, 1, tag, &parameters);
  if (UCS_PTR_IS_PTR(request)) {
    to->messages++;
  } else {
    free(it);
  }
  return request;
}

static void piece_sent(void *request, ucs_status_t status, void *data) {
  outgoing *message = ((piece *)data)->message;
  piece_destroy(data, false);
  if (request != NULL) ucp_request_free(request);
  message->to->pieces--;
  finish_part(message, status);
}

static void send_piece(outgoing *message) {
  ucp_request_param_t parameters;
  piece *it = piece_create(message, message->range, message->next, true, &parameters);
  /* The receiver would wait for ever. */
  if (it == NULL) tutti_exit(1, "tutti: a rank ends, since it has no memory left for a message\n");
  it->header.aborts = array_range_has_failed(message->range);
  message->next.offset =
      it->header.aborts ? message->range->bytes : message->next.offset + it->range.bytes;
  message->unfinished++;
  message->to->pieces++;
  parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
  parameters.flags = UCP_AM_SEND_FLAG_RNDV;
  parameters.cb.send = piece_sent;
  ucs_status_ptr_t request = ucp_am_send_nbx(message->to->endpoint, PIECE_ID, &it->header,
                                             sizeof it->header, it->buffer, it->count, &parameters);
  if (!UCS_PTR_IS_PTR(request)) piece_sent(NULL, UCS_PTR_STATUS(request), it);
}

/* A piece may complete as it starts, so this counts first, which bounds the call. */
static void advance(peer *to) {
  for (size_t room = DEPTH - to->pieces; room > 0 && !ucs_list_is_empty(&to->matched); room--) {
    outgoing *oldest = ucs_list_head(&to->matched, outgoing, link);
    /* An endpoint closes once its peer awaits no message, so the peer has dropped this one. */
    bool ends_early = to->endpoint == NULL || oldest->status != UCS_OK;
    if (!ends_early && !array_range_is_ready(oldest->range)) {
      ucs_list_del(&oldest->link);
      ucs_list_add_tail(&to->matched, &oldest->link);
      due = true;
      continue;
    }
    if (!ends_early) send_piece(oldest);
    if (ends_early || oldest->next.offset == oldest->range->bytes) {
      ucs_list_del(&oldest->link);
      finish_part(oldest, UCS_OK);
    }
    ucx.fragments++;
  }
}

void pipeline_advance(void) {
  if (!due) return;
  due = false;
  peer *it, *following;
  ucs_list_for_each_safe(it, following, &peers, link) {
    advance(it);
    if (it->messages == 0) {
      ucs_list_del(&it->link);
      free(it);
    }
  }
}

void pipeline_forget(ucp_ep_h endpoint) {
  peer *it = find_peer(endpoint);
  if (it != NULL) it->endpoint = NULL;
}
