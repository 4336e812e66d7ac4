/* Runs a call's phases over its steps as a pipeline. The protocol is in team.h. */
#include "team.h"

#ifndef STREAM
#define STREAM (2 << 20)
#endif
#ifndef AHEAD
#define AHEAD 1
#endif
#ifndef LAG
#define LAG 0
#endif
#define STEPS_PER_ADVANCE ((1 << 20) / SLOT_BYTES)

static planner *const planners[HCOLL_ALGORITHMS] = {
    [HCOLL_BARRIER] = hcoll_plan_barrier,
    [HCOLL_BCAST] = hcoll_plan_bcast,
    [HCOLL_REDUCE] = hcoll_plan_reduce,
    [HCOLL_REDUCE_SLICED] = hcoll_plan_reduce_sliced,
    [HCOLL_ALLREDUCE] = hcoll_plan_allreduce,
    [HCOLL_ALLREDUCE_SLICED] = hcoll_plan_allreduce_sliced,
    [HCOLL_REDUCE_SCATTER] = hcoll_plan_reduce_scatter,
    [HCOLL_GATHER] = hcoll_plan_gather,
    [HCOLL_GATHERV] = hcoll_plan_gather,
    [HCOLL_SCATTER] = hcoll_plan_scatter,
    [HCOLL_SCATTERV] = hcoll_plan_scatter,
    [HCOLL_ALLGATHER] = hcoll_plan_allgather,
    [HCOLL_ALLTOALL] = hcoll_plan_alltoall,
    [HCOLL_ALLTOALLV] = hcoll_plan_alltoall,
};

static inline void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static inline void mark_consumed(hcoll_team *team, uint64_t step_number) {
  atomic_store_explicit(&team->regions[team->rank]->consumed, step_number, memory_order_release);
}

/* Sets the number of steps from the longest block. A phase that this rank lacks is finished. */
static inline void count_steps(hcoll_team *team) {
  call *c = &team->current;
  c->steps = c->bytes <= c->piece ? 1 : (c->bytes + c->piece - 1) / c->piece;
  team->next_step = c->first_step + c->steps;
  c->streams = c->bytes >= STREAM;
  if (c->post == NULL) c->posted = c->steps;
  if (c->from == FROM_NOBODY && c->relay == NULL && c->collect == NULL) {
    c->collected = c->steps;
    mark_consumed(team, team->next_step - 1);
  }
}

/* Finds the longest block, and signs the sizes that all ranks know. */
static void read_table(hcoll_team *team, hcoll_algorithm algorithm) {
  call *c = &team->current;
  c->tabulated = true;
  c->negotiated =
      algorithm == HCOLL_GATHERV || algorithm == HCOLL_SCATTERV || algorithm == HCOLL_ALLTOALLV;
  c->bytes = 0;
  for (int i = 0; i < 2 * team->size; i++) {
    if (team->table[i].bytes > c->bytes) c->bytes = team->table[i].bytes;
  }
  const hcoll_block *common = team->table + (algorithm == HCOLL_ALLGATHER ? team->size : 0);
  for (int rank = 0; rank < team->size && !c->negotiated; rank++) {
    c->signature = (c->signature ^ common[rank].bytes) * 0x100000001b3u;
  }
}

void hcoll_start(hcoll_team *team, hcoll_algorithm algorithm, int root, size_t bytes,
                 tutti_kernel kernel, size_t unit) {
  if (team->out_of_step) return;
  call *c = &team->current;
  *c = (call){
      .kernel = kernel,
      .signature = (++team->calls * 0x9e3779b97f4a7c15u) ^ bytes ^ (uint64_t)root << 48 ^
                   (uint64_t)algorithm << 57,
      .first_step = team->next_step,
      .bytes = bytes,
      .unit = (uint32_t)unit,
      .root = root,
  };
  team->spoiled = false;
  if (bytes == HCOLL_TABULATED) read_table(team, algorithm);
  planners[algorithm](team, c);
  if (c->negotiated && c->from != FROM_NOBODY) {
    c->steps = 1;
    c->posted = c->post == NULL;
    team->next_step++;
  } else {
    count_steps(team);
  }
  c->signature = c->signature << 2 | (c->steps > 1 || c->negotiated ? SEVERAL_STEPS : 0);
}

void hcoll_spoil(hcoll_team *team) { team->spoiled = true; }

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

/* Learns the longest block of all from the sources' first slots. */
static void negotiate(hcoll_team *team) {
  call *c = &team->current;
  size_t longest = c->from == FROM_ROOT ? 0 : c->bytes;
  for (int rank = 0; rank < team->size; rank++) {
    if (rank == team->rank || (c->from == FROM_ROOT && rank != c->root)) continue;
    uint64_t theirs = slot_of(team, rank, c->first_step)->longest;
    if (theirs > longest) longest = theirs;
  }
  c->bytes = longest;
  if (c->collect == NULL) c->from = FROM_NOBODY;
  count_steps(team);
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

static inline void run(phase action, step *s, size_t index) {
  const call *c = &s->team->current;
  s->number = c->first_step + index;
  s->offset = index * c->piece;
  s->bytes = c->bytes - s->offset < c->piece ? c->bytes - s->offset : c->piece;
  if (action != NULL && (s->bytes != 0 || c->negotiated)) action(s);
}

static inline void raise_flag(hcoll_team *team, uint64_t flag) {
  slot *own = slot_of(team, team->rank, flag / 2);
  atomic_store_explicit(&own->signature, team->current.signature | team->spoiled,
                        memory_order_relaxed);
  if (team->current.negotiated) own->longest = team->current.bytes;
  atomic_store_explicit(&own->flag, flag, memory_order_release);
}

/*
 * Takes ownership of the lines that a call like this one would write next, while this one waits.
 * Peers still share them from their last use, so writing them would otherwise cost a round trip.
 */
static inline void prepare_slot(hcoll_team *team, uint64_t step_number) {
  const call *c = &team->current;
  if (step_number > team->consumed_by_all + SLOTS) return;
  slot *own = slot_of(team, team->rank, step_number);
  prefetch_to_write(own);
#ifndef NOPAY
  for (size_t at = 0; !c->small && at < c->bytes && at < 2048; at += 64) {
    prefetch_to_write(own->large + at);
  }
#endif
}

/* Takes each phase at most one step further. A step is posted, relayed and collected in order. */
static inline hcoll_status turn(hcoll_team *team, step *s) {
  call *c = &team->current;
  hcoll_status status = HCOLL_STALLED;
  if (c->posted < c->steps && c->posted < c->collected + SLOTS &&
      slot_is_free(team, c->first_step + c->posted)) {
    run(c->post, s, c->posted++);
    raise_flag(team, 2 * s->number);
    if (AHEAD && c->steps == 1) prepare_slot(team, s->number + AHEAD);
    if (LAG && c->posted < c->steps && c->posted <= c->collected + LAG) return HCOLL_MOVED;
    status = HCOLL_MOVED;
  }
  if (c->relay != NULL && c->relayed < c->posted) {
    hcoll_status peers = arrived(team, FROM_ALL, 2 * (c->first_step + c->relayed));
    if (peers == HCOLL_MISMATCH) return peers;
    if (peers == HCOLL_DONE) {
      run(c->relay, s, c->relayed++);
      raise_flag(team, 2 * s->number + 1);
      status = HCOLL_MOVED;
    }
  }
  if (c->collected < (c->relay != NULL ? c->relayed : c->posted)) {
    hcoll_status peers =
        arrived(team, c->from, 2 * (c->first_step + c->collected) + (c->relay != NULL));
    if (peers == HCOLL_MISMATCH) return peers;
    if (peers == HCOLL_DONE) {
      if (c->negotiated && c->collected == 0 && c->from != FROM_NOBODY) negotiate(team);
      if (c->collected < c->steps) {
        run(c->collect, s, c->collected++);
        mark_consumed(team, s->number);
      }
      status = HCOLL_MOVED;
    }
  }
  if (c->posted < c->steps || c->collected < c->steps) return status;
  return team->spoiled ? HCOLL_MISMATCH : HCOLL_DONE;
}

static inline hcoll_status work(hcoll_team *team, const void *input, void *output, unsigned spins) {
  step s = {.team = team, .input = input, .output = output, .spoiled = &team->spoiled};
  unsigned moves = 0;
  for (unsigned idle = 0;;) {
    hcoll_status status = turn(team, &s);
    if (status == HCOLL_DONE || status == HCOLL_MISMATCH) return status;
    if (status == HCOLL_MOVED) {
      if (++moves == STEPS_PER_ADVANCE) return HCOLL_MOVED;
      idle = 0;
    } else if (idle++ < spins) {
      relax();
    } else {
      return moves > 0 && spins == 0 ? HCOLL_MOVED : HCOLL_STALLED;
    }
  }
}

hcoll_status hcoll_advance(hcoll_team *team, const void *input, void *output, unsigned spins) {
  if (team->out_of_step) return HCOLL_MISMATCH;
  hcoll_status status = work(team, input, output, spins);
  if (team->current.streams) hcoll_finish_streams();
  return status;
}
