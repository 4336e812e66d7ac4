/* Runs a call's phases over its steps as a pipeline. The protocol is in team.h. */
#include "team.h"

/* What bounds the time for which arrays stay pinned. */
#define BYTES_PER_ADVANCE (3 << 20)

/* A lender waits this many times longer, since the peer needs some microseconds for a piece. */
#define LENDERS_PATIENCE 4

#define PREPARED_BYTES 2048

static inline void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

/* Ends a call that a peer's does not match. If either takes several steps, their counts may part.
 */
static hcoll_status abandon(hcoll_team *team, uint64_t their_signature) {
  team->out_of_step = (team->current.signature | their_signature) & SEVERAL_STEPS;
  for (int n = 0; n < SLOTS && team->out_of_step; n++) {
    slot *own = slot_of(team, team->rank, n);
    atomic_store_explicit(&own->signature, SEVERAL_STEPS, memory_order_relaxed);
    atomic_store_explicit(&own->flag, FOR_EVER, memory_order_release);
  }
  mark_consumed(team, team->out_of_step ? FOR_EVER : team->next_step - 1);
  return HCOLL_MISMATCH;
}

/* Returns whether every peer has finished with the step that last used this step's slot. */
static inline bool slot_is_free(hcoll_team *team, uint64_t step_number) {
  if (step_number <= team->consumed_by_all + SLOTS) return true;
  uint64_t least = UINT64_MAX;
  for (int rank = 0; rank < team->size; rank++) {
    if (rank == team->rank) continue;
    uint64_t theirs = atomic_load_explicit(&team->regions[rank]->consumed, memory_order_acquire);
    if (theirs < least) least = theirs;
  }
  team->consumed_by_all = least;
  return step_number <= least + SLOTS;
}

/* Returns DONE once the sources have raised a flag. It reads them all, so the misses overlap. */
static inline hcoll_status arrived(hcoll_team *team, sources from, uint64_t flag) {
  const call *c = &team->current;
  int begin = from == FROM_ROOT ? c->root : 0;
  int end = from == FROM_ROOT ? c->root + 1 : from == FROM_ALL ? team->size : 0;
  hcoll_status status = HCOLL_DONE;
  for (int rank = begin; rank < end; rank++) {
    if (rank == team->rank) continue;
    slot *theirs = slot_of(team, rank, flag / 2);
    if (atomic_load_explicit(&theirs->flag, memory_order_acquire) < flag) {
      status = HCOLL_STALLED;
      continue;
    }
    uint64_t signature = atomic_load_explicit(&theirs->signature, memory_order_relaxed);
    if ((signature ^ c->signature) > REMARKS) return abandon(team, signature);
    team->spoiled |= signature & SPOILED;
  }
  /* A peer that has reached this call has consumed all earlier ones: no need to ask it. */
  if (status == HCOLL_DONE && (from == FROM_ALL || (from == FROM_ROOT && team->size == 2)) &&
      team->consumed_by_all < c->first_step - 1) {
    team->consumed_by_all = c->first_step - 1;
  }
  return status;
}

static inline void go_to(step *s, size_t index) {
  const call *c = &s->team->current;
  s->number = c->first_step + index;
  s->offset = index * c->piece;
  s->bytes = c->bytes - s->offset < c->piece ? c->bytes - s->offset : c->piece;
  s->borrowed = NULL;
}

static inline void run(phase action, const step *s) {
  if (action != NULL && (s->bytes != 0 || s->team->current.negotiated)) action(s);
}

static inline void raise_flag(hcoll_team *team, uint64_t flag) {
  slot *own = slot_of(team, team->rank, flag / 2);
  atomic_store_explicit(&own->signature, team->current.signature | team->spoiled,
                        memory_order_relaxed);
  if (team->current.negotiated) own->longest = team->current.bytes;
  atomic_store_explicit(&own->flag, flag, memory_order_release);
}

/*
 * Takes ownership of the lines that a call like this one would soon write, while this one waits.
 * Peers still share them from their last use, so writing them would otherwise cost a round trip.
 */
static inline void prepare_slot(hcoll_team *team, uint64_t step_number) {
  const call *c = &team->current;
  if (step_number > team->consumed_by_all + SLOTS) return;
  slot *own = slot_of(team, team->rank, step_number);
  prefetch_to_write(own);
  for (size_t at = 0; !c->small && at < c->bytes && at < PREPARED_BYTES; at += 64) {
    prefetch_to_write(own->large + at);
  }
}

static inline void post(hcoll_team *team, step *s, bool lends) {
  call *c = &team->current;
  go_to(s, c->posted++);
  if (lends) {
    hcoll_lend(s);
  } else {
    run(c->post, s);
    slot *own = slot_of(team, team->rank, s->number);
    if (c->loans) atomic_store_explicit(&own->loan, 0, memory_order_relaxed);
  }
  raise_flag(team, 2 * s->number);
  if (c->steps == 1) prepare_slot(team, s->number + 2);
}

static inline hcoll_status relay(hcoll_team *team, step *s) {
  call *c = &team->current;
  hcoll_status peers = arrived(team, FROM_ALL, 2 * (c->first_step + c->relayed));
  if (peers != HCOLL_DONE) return peers;
  go_to(s, c->relayed++);
  run(c->relay, s);
  raise_flag(team, 2 * s->number + 1);
  return HCOLL_MOVED;
}

static inline hcoll_status collect(hcoll_team *team, step *s) {
  call *c = &team->current;
  hcoll_status peers =
      arrived(team, c->from, 2 * (c->first_step + c->collected) + (c->relay != NULL));
  if (peers != HCOLL_DONE) return peers;
  if (c->negotiated && c->collected == 0 && c->from != FROM_NOBODY) hcoll_negotiate(team);
  if (c->collected == c->steps) return HCOLL_MOVED;
  go_to(s, c->collected);
  if (c->loans && !hcoll_borrow(s)) return HCOLL_STALLED;
  if (c->loans && s->borrowed != NULL) mark_consumed(team, s->number);
  run(c->collect, s);
  c->collected++;
  mark_consumed(team, s->number);
  return HCOLL_MOVED;
}

/*
 * Takes each phase at most one step further, short of step `end`, and returns DONE if all are
 * there. A step is posted, relayed and collected in that order.
 */
static inline hcoll_status turn(hcoll_team *team, step *s, size_t end, bool lends) {
  call *c = &team->current;
  bool moved = false;
  if (c->posted < c->steps && c->posted < end && c->posted < c->collected + SLOTS &&
      slot_is_free(team, c->first_step + c->posted)) {
    post(team, s, lends);
    /* Keeping a step ahead lets the peers copy one piece while this rank copies another. */
    if (c->posted < c->steps && c->posted == c->collected + 1) return HCOLL_MOVED;
    moved = true;
  }
  if (c->relay != NULL && c->relayed < c->posted) {
    hcoll_status status = relay(team, s);
    if (status == HCOLL_MISMATCH) return status;
    moved |= status == HCOLL_MOVED;
  }
  if (c->collected < (c->relay != NULL ? c->relayed : c->posted) && c->collected < end) {
    hcoll_status status = collect(team, s);
    if (status == HCOLL_MISMATCH) return status;
    moved |= status == HCOLL_MOVED;
  }
  size_t behind = c->posted < c->collected ? c->posted : c->collected;
  return behind == c->steps || behind == end ? HCOLL_DONE : moved ? HCOLL_MOVED : HCOLL_STALLED;
}

/* Waits for the peer to read what it was lent for as long as it keeps reading, and recalls the
 * rest. */
static void settle_loans(hcoll_team *team, step *s, unsigned patience) {
  const call *c = &team->current;
  const region *peer = team->regions[1 - team->rank];
  uint64_t last = c->first_step + c->posted - 1;
  uint64_t consumed = 0;
  for (unsigned idle = 0; consumed < last && idle <= patience; idle++) {
    uint64_t now = atomic_load_explicit(&peer->consumed, memory_order_acquire);
    if (now != consumed) idle = 0;
    consumed = now;
    if (consumed < last) relax();
  }
  s->recalls = true;
  /* The newest first, since the peer may be about to read the oldest. */
  for (uint64_t n = last; n > consumed && n >= c->first_step; n--) {
    go_to(s, n - c->first_step);
    hcoll_recall(s);
  }
}

/* A step may move a piece for every rank. A negotiated call may yet turn out to have more steps. */
static inline size_t steps_per_advance(const hcoll_team *team) {
  const call *c = &team->current;
  if (c->steps == 1) return 2;
  return 2 + BYTES_PER_ADVANCE / (c->piece * (size_t)team->size);
}

hcoll_status hcoll_advance(hcoll_team *team, const void *input, void *output, unsigned spins) {
  if (team->out_of_step) return HCOLL_MISMATCH;
  call *c = &team->current;
  step s = {.team = team, .input = input, .output = output, .spoiled = &team->spoiled};
  bool lends = c->loans && c->post != NULL && spins > 0 && hcoll_can_lend(team, &s);
  unsigned patience = c->loans ? LENDERS_PATIENCE * spins : spins;
  size_t end = (c->posted < c->collected ? c->posted : c->collected) + steps_per_advance(team);
  bool moved = false;
  hcoll_status status;
  for (unsigned idle = 0; (status = turn(team, &s, end, lends)) != HCOLL_MISMATCH;) {
    if (status == HCOLL_DONE || (status == HCOLL_STALLED && idle++ == patience)) break;
    if (status == HCOLL_STALLED) {
      relax();
    } else {
      moved = true;
      idle = 0;
    }
  }
  if (lends) settle_loans(team, &s, status == HCOLL_DONE ? patience : 0);
  if (c->streams) hcoll_finish_streams();
  if (status != HCOLL_DONE) return status == HCOLL_STALLED && moved ? HCOLL_MOVED : status;
  if (c->posted < c->steps || c->collected < c->steps) return HCOLL_MOVED;
  return team->spoiled ? HCOLL_MISMATCH : HCOLL_DONE;
}
