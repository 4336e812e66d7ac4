/*
 * The collectives that move a block for each rank. A rank that has one block to send fills its slot
 * with it; one that has a block for each peer divides its slot into lanes. Where only sender and
 * receiver know a block's size, its lane starts with that size, which the receiver checks.
 */
#include <string.h>

#include "team.h"

static inline void put(step *s, char *lane, span block) {
  size_t header = header_of(&s->team->current);
  if (header != 0) memcpy(lane, &(uint64_t){block.block_bytes}, sizeof(uint64_t));
  share(s, block.at, lane + header, block.bytes);
}

static inline void take(step *s, const char *lane, span block) {
  size_t header = header_of(&s->team->current);
  if (header != 0 && memcmp(lane, &(uint64_t){block.block_bytes}, sizeof(uint64_t)) != 0) {
    s->team->spoiled = true;
  } else {
    deliver(s, block.at, lane + header, block.bytes);
  }
}

/* Copies the block that this rank sends to itself, unless the call is in place. */
static inline void keep(step *s, bool input_for_each, bool output_for_each) {
  span from = span_of(s, INPUT, s->team->rank, input_for_each);
  span to = span_of(s, OUTPUT, s->team->rank, output_for_each);
  if (to.bytes == 0 || is_in_place(s, from.at, to.at)) return;
  if (reach(s, INPUT | OUTPUT)) {
    deliver(s, to.at, s->input->address + from.at, to.bytes);
    return;
  }
  alignas(64) char tile[TILE];
  for (size_t at = 0; at < to.bytes; at += TILE) {
    size_t length = to.bytes - at < TILE ? to.bytes - at : TILE;
    fetch(s, from.at + (int64_t)at, tile, length);
    deliver(s, to.at + (int64_t)at, tile, length);
  }
}

static void post_one(step *s) {
  put(s, payload(s, s->team->rank), span_of(s, INPUT, s->team->rank, false));
}

static void post_nothing(step *s) { (void)s; }

static void post_each(step *s) {
  int self = s->team->rank;
  for (int rank = 0; rank < s->team->size; rank++) {
    if (rank != self) put(s, lane_of(s, self, rank), span_of(s, INPUT, rank, true));
  }
}

static void collect_slots(step *s) {
  keep(s, false, true);
  for (int rank = 0; rank < s->team->size; rank++) {
    if (rank != s->team->rank) take(s, payload(s, rank), span_of(s, OUTPUT, rank, true));
  }
}

static void collect_lanes(step *s) {
  int self = s->team->rank;
  keep(s, true, true);
  for (int rank = 0; rank < s->team->size; rank++) {
    if (rank != self) take(s, lane_of(s, rank, self), span_of(s, OUTPUT, rank, true));
  }
}

static void collect_roots_lane(step *s) {
  int self = s->team->rank;
  take(s, lane_of(s, s->team->current.root, self), span_of(s, OUTPUT, self, false));
}

static void keep_roots_block(step *s) { keep(s, true, false); }

void hcoll_plan_allgather(const hcoll_team *team, call *c) {
  c->swaps = team->size == 2;
  c->post = post_one;
  c->collect = collect_slots;
  c->from = FROM_ALL;
}

/* In a gatherv all ranks see each other's first flags, to learn how many steps the call takes. */
void hcoll_plan_gather(const hcoll_team *team, call *c) {
  hcoll_plan_allgather(team, c);
  c->swaps = false;
  if (team->rank == c->root) {
    c->post = c->negotiated ? post_nothing : NULL;
  } else {
    c->collect = NULL;
    c->from = c->negotiated ? FROM_ALL : FROM_NOBODY;
  }
}

void hcoll_plan_scatter(const hcoll_team *team, call *c) {
  c->lanes = true;
  if (team->rank == c->root) {
    c->post = post_each;
    c->collect = keep_roots_block;
  } else {
    c->collect = collect_roots_lane;
    c->from = FROM_ROOT;
  }
}

void hcoll_plan_alltoall(const hcoll_team *team, call *c) {
  (void)team;
  c->lanes = c->swaps = true;
  c->post = post_each;
  c->collect = collect_lanes;
  c->from = FROM_ALL;
}
