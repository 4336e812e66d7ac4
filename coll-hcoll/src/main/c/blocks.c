/*
 * The collectives that move a block for each rank. A rank that has one block to send fills its slot
 * with it; one that has a block for each peer divides its slot into lanes. Where only sender and
 * receiver know a block's size, its lane starts with that size, which the receiver checks.
 */
#include <string.h>

#include "team.h"

static inline void put(const step *s, char *lane, span block) {
  size_t header = header_of(&s->team->current);
  if (header != 0 && !s->recalls) memcpy(lane, &(uint64_t){block.block_bytes}, sizeof(uint64_t));
  if (block.bytes != 0) memcpy(lane + header, s->input + block.at, block.bytes);
}

static inline void take(const step *s, const char *lane, span block) {
  size_t header = header_of(&s->team->current);
  if (header != 0 && memcmp(lane, &(uint64_t){block.block_bytes}, sizeof(uint64_t)) != 0) {
    *s->spoiled = true;
  } else if (block.bytes != 0) {
    deliver(s, s->output + block.at, lane + header, block.bytes);
  }
}

/* Copies the block that this rank sends to itself, unless the call is in place. */
static inline void keep(const step *s, bool input_for_each, bool output_for_each) {
  span from = span_of(s, INPUT, s->team->rank, input_for_each);
  span to = span_of(s, OUTPUT, s->team->rank, output_for_each);
  if (to.bytes != 0) deliver(s, s->output + to.at, s->input + from.at, to.bytes);
}

static void post_one(const step *s) {
  put(s, payload(s, s->team->rank), span_of(s, INPUT, s->team->rank, false));
}

static void post_nothing(const step *s) { (void)s; }

static void post_each(const step *s) {
  int self = s->team->rank;
  for (int rank = 0; rank < s->team->size; rank++) {
    if (rank != self) put(s, lane_of(s, self, rank), span_of(s, INPUT, rank, true));
  }
}

static void collect_slots(const step *s) {
  for (int rank = 0; rank < s->team->size; rank++) {
    if (rank != s->team->rank) take(s, payload(s, rank), span_of(s, OUTPUT, rank, true));
  }
  keep(s, false, true);
}

static void collect_lanes(const step *s) {
  int self = s->team->rank;
  for (int rank = 0; rank < s->team->size; rank++) {
    if (rank == self || s->borrowed != NULL) continue;
    take(s, lane_of(s, rank, self), span_of(s, OUTPUT, rank, true));
  }
  keep(s, true, true);
}

static void collect_roots_lane(const step *s) {
  int self = s->team->rank;
  take(s, lane_of(s, s->team->current.root, self), span_of(s, OUTPUT, self, false));
}

static void keep_roots_block(const step *s) { keep(s, true, false); }

void hcoll_plan_allgather(const hcoll_team *team, call *c) {
  (void)team;
  c->post = post_one;
  c->collect = collect_slots;
  c->most_lent = MOST_CACHED;
  c->output_for_each = true;
  c->from = FROM_ALL;
}

/* In a gatherv all ranks see each other's first flags, to learn how many steps the call takes. */
void hcoll_plan_gather(const hcoll_team *team, call *c) {
  hcoll_plan_allgather(team, c);
  c->most_lent = 0;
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
  c->lanes = true;
  c->post = post_each;
  c->collect = collect_lanes;
  c->most_lent = MOST_CACHED;
  c->input_for_each = c->output_for_each = true;
  c->from = FROM_ALL;
}
