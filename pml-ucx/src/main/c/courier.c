/* Active messages that have arrived, queued until Java takes them. Java's lock guards all of it. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "binding.h"
#include "tutti_internal_ucx_UcxCourier.h"

#define COURIER(name) JNICALL Java_tutti_internal_ucx_UcxCourier_##name

/* What Java polls without a native call. UcxCourier.java has the same layout. */
typedef struct {
  int32_t box;
  int32_t lost;
} notice;

typedef struct arrival {
  struct arrival *next;
  size_t bytes;
  /* UCX's own memory if it lends that, and otherwise the copy. */
  void *data;
  char copy[];
} arrival;

static notice *board;
static arrival *oldest;
static arrival *newest;

static void announce(void) {
  board->box = tutti_internal_ucx_UcxCourier_NONE;
  if (oldest != NULL) memcpy(&board->box, oldest->data, sizeof board->box);
}

/* Senders ask for the eager protocol, so the whole message is here. */
static ucs_status_t arrived(void *argument, const void *header, size_t header_bytes, void *data,
                            size_t bytes, const ucp_am_recv_param_t *how) {
  (void)argument, (void)header, (void)header_bytes;
  if (board == NULL) return UCS_OK;
  bool lent = how->recv_attr & UCP_AM_RECV_ATTR_FLAG_DATA;
  bool whole = !(how->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) && bytes >= sizeof board->box;
  arrival *it = whole ? malloc(sizeof(arrival) + (lent ? 0 : bytes)) : NULL;
  if (it == NULL) {
    board->lost = 1;
    return UCS_OK;
  }
  it->next = NULL;
  it->bytes = bytes;
  it->data = lent ? data : memcpy(it->copy, data, bytes);
  *(oldest == NULL ? &oldest : &newest->next) = it;
  newest = it;
  announce();
  return lent ? UCS_INPROGRESS : UCS_OK;
}

static void drop_oldest(void) {
  arrival *it = oldest;
  oldest = it->next;
  if (it->data != it->copy) ucp_am_data_release(ucx.worker, it->data);
  free(it);
  announce();
}

JNIEXPORT jint COURIER(listen)(JNIEnv *env, jclass type, jlong board_at) {
  (void)env, (void)type;
  board = (notice *)(uintptr_t)board_at;
  announce();
  ucp_am_handler_param_t handler = {
      .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                    UCP_AM_HANDLER_PARAM_FIELD_CB,
      .id = ACTIVE_MESSAGE_ID,
      .flags = UCP_AM_FLAG_WHOLE_MSG,
      .cb = arrived,
  };
  return ucp_worker_set_am_recv_handler(ucx.worker, &handler);
}

JNIEXPORT void COURIER(ignore)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  while (oldest != NULL) drop_oldest();
  board = NULL;
}

JNIEXPORT jboolean COURIER(take)(JNIEnv *env, jclass type, jlong to, jlong room) {
  (void)env, (void)type;
  bool fits = oldest->bytes <= (size_t)room;
  if (fits) memcpy((void *)(uintptr_t)to, oldest->data, oldest->bytes);
  drop_oldest();
  return fits;
}
