/*
 * The reductions. Operands are always combined in rank order, ((r0 op r1) op r2) ..., so the
 * bits depend on neither timing nor algorithm.
 */
#include <string.h>

#include "team.h"

/* Reduces the bytes at `at` of what every peer posted for this rank, and this rank's `own`. */
static inline void combine(const step *s, bool in_lanes, const char *own, size_t at, size_t bytes,
                           char *to) {
  const hcoll_team *team = s->team;
  const char *left = NULL;
  for (int rank = 0; rank < team->size; rank++) {
    const char *operand = rank == team->rank ? own
                          : in_lanes         ? lane_of(s, rank, team->rank) + at
                                             : payload(s, rank) + at;
    if (rank > 0) team->current.kernel(left, operand, to, bytes);
    left = rank > 0 ? to : operand;
  }
}

/* A multiple of the cache line and of every element size. */
#define TILE 1536

/* Combines into the output. One that is streamed passes through a tile that stays in the cache. */
static inline void combine_out(const step *s, bool in_lanes, const char *own, size_t bytes,
                               char *to) {
  if (!s->team->current.streams) {
    combine(s, in_lanes, own, 0, bytes, to);
    return;
  }
  alignas(64) char tile[TILE];
  for (size_t at = 0; at < bytes; at += TILE) {
    size_t length = bytes - at < TILE ? bytes - at : TILE;
    combine(s, in_lanes, own + at, at, length, tile);
    hcoll_stream(to + at, tile, length);
  }
}

static void post_input(const step *s) {
  memcpy(payload(s, s->team->rank), s->input + s->offset, s->bytes);
}

/* From rank 2 on, a reduction in place would overwrite this rank's operand before using it. */
static inline bool overwrites_operand(const step *s) {
  return s->team->rank >= 2 && s->input == s->output;
}

static void post_if_overwritten(const step *s) {
  if (overwrites_operand(s)) post_input(s);
}

static void collect_whole(const step *s) {
  const char *own = overwrites_operand(s) ? payload(s, s->team->rank) : s->input + s->offset;
  combine_out(s, false, own, s->bytes, s->output + s->offset);
}

/* Every rank posts its input and the root reduces it all. */
void hcoll_plan_reduce(const hcoll_team *team, call *c) {
  /* Over more than a few pieces, the peer's copying hides behind the root's work. */
  c->most_lent = 4 * SLOT_BYTES;
  if (team->rank == c->root) {
    c->post = team->rank >= 2 ? post_if_overwritten : NULL;
    c->collect = collect_whole;
    c->from = FROM_ALL;
  } else {
    c->post = post_input;
  }
}

/* Every rank posts its input and reduces it all: one hop, but p times the arithmetic. */
void hcoll_plan_allreduce(const hcoll_team *team, call *c) {
  (void)team;
  c->post = post_input;
  c->collect = collect_whole;
  c->most_lent = MOST_CACHED;
  c->from = FROM_ALL;
}

/*
 * The sliced algorithms give each rank one slice of a piece to reduce. Its result goes into the gap
 * that it left in its own slot:
 *
 *   rank 1 posts | in 0 |       | in 2 |  and relays | in 0 | sum 1 | in 2 |
 */

/* Slices are whole cache lines where the element size allows, and the last ones may be empty. */
static inline size_t slice_start(const step *s, int rank) {
  size_t unit = s->team->current.unit;
  size_t grain = 64 % unit == 0 ? 64 : unit;
  size_t stride = (size_t)s->team->size * grain;
  size_t start = (s->bytes + stride - 1) / stride * grain * (size_t)rank;
  return start < s->bytes ? start : s->bytes;
}

static void post_others_slices(const step *s) {
  char *own = payload(s, s->team->rank);
  size_t gap = slice_start(s, s->team->rank);
  size_t after = slice_start(s, s->team->rank + 1);
  memcpy(own, s->input + s->offset, gap);
  memcpy(own + after, s->input + s->offset + after, s->bytes - after);
}

static void relay_own_slice(const step *s) {
  size_t at = slice_start(s, s->team->rank);
  size_t bytes = slice_start(s, s->team->rank + 1) - at;
  combine(s, false, s->input + s->offset + at, at, bytes, payload(s, s->team->rank) + at);
}

static void collect_slices(const step *s) {
  size_t width = slice_start(s, 1);
  int rank = 0;
  for (size_t at = 0; at < s->bytes; at += width, rank++) {
    size_t bytes = s->bytes - at < width ? s->bytes - at : width;
    deliver(s, s->output + s->offset + at, payload(s, rank) + at, bytes);
  }
}

void hcoll_plan_allreduce_sliced(const hcoll_team *team, call *c) {
  (void)team;
  c->post = post_others_slices;
  c->relay = relay_own_slice;
  c->collect = collect_slices;
  c->from = FROM_ALL;
}

void hcoll_plan_reduce_sliced(const hcoll_team *team, call *c) {
  hcoll_plan_allreduce_sliced(team, c);
  if (team->rank != c->root) {
    c->collect = NULL;
    c->from = FROM_NOBODY;
  }
}

static void post_others_blocks(const step *s) {
  int self = s->team->rank;
  for (int rank = 0; rank < s->team->size; rank++) {
    span block = span_of(s, INPUT, rank, true);
    if (rank != self) memcpy(lane_of(s, self, rank), s->input + block.at, block.bytes);
  }
}

static void collect_own_block(const step *s) {
  int self = s->team->rank;
  span block = span_of(s, INPUT, self, true);
  if (block.bytes == 0) return;
  combine_out(s, true, s->input + block.at, block.bytes,
              s->output + span_of(s, OUTPUT, self, false).at);
}

/* Every rank posts a lane for each peer, and reduces the lanes meant for it. */
void hcoll_plan_reduce_scatter(const hcoll_team *team, call *c) {
  (void)team;
  c->lanes = true;
  c->post = post_others_blocks;
  c->collect = collect_own_block;
  c->most_lent = MOST_CACHED;
  c->input_for_each = true;
  c->from = FROM_ALL;
}
