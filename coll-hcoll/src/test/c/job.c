#include "job.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "caller.h"
#include "check.h"

typedef struct member {
  job *job;
  struct member *all;
  hcoll_team *team;
  int rank;
  uint64_t random;
  size_t finished;
  _Atomic size_t started; /* relaxed, so that it orders nothing */
  caller caller;
} member;

void *region_of(int rank) {
  static void *regions[HCOLL_MAX_RANKS];
  if (regions[rank] == NULL) {
    CHECK(posix_memalign(&regions[rank], 4096, hcoll_region_bytes()) == 0);
    memset(regions[rank], 0, hcoll_region_bytes());
  }
  return regions[rank];
}

hcoll_team *join_team(int rank, int ranks) {
  hcoll_team *team = hcoll_team_create(rank, ranks);
  CHECK(team != NULL);
  for (int peer = 0; peer < ranks; peer++) hcoll_team_attach(team, peer, region_of(peer));
  return team;
}

static member *assemble(job *it, uint64_t *random) {
  member *all = calloc((size_t)it->ranks, sizeof *all);
  CHECK(all != NULL);
  for (int rank = 0; rank < it->ranks; rank++) {
    all[rank].job = it;
    all[rank].all = all;
    all[rank].team = join_team(rank, it->ranks);
    all[rank].rank = rank;
    all[rank].random = below(random, SIZE_MAX);
  }
  return all;
}

static size_t started(member *it) {
  return atomic_load_explicit(&it->started, memory_order_relaxed);
}

/* Takes a rank a little further, and returns whether it got anywhere. */
static bool step(member *it, unsigned most_spins) {
  job *work = it->job;
  if (it->team == NULL) return false;
  bool disputed = work->deviation != NULL && it->finished == work->deviation_at;
  const spec *call =
      disputed && it->rank == work->deviant ? work->deviation : &work->calls[it->finished];
  if (started(it) == it->finished) {
    atomic_store_explicit(&it->started, it->finished + 1, memory_order_relaxed);
    caller_start(&it->caller, it->team, NULL, it->rank, call);
    return true;
  }
  hcoll_status status = caller_advance(&it->caller, below(&it->random, 4) == 0 ? 0 : most_spins);
  if (status == HCOLL_STALLED || status == HCOLL_MOVED) return status == HCOLL_MOVED;
  if (!work->breaks_step) CHECK(status == HCOLL_DONE || disputed);
  /* A rank that lags may hear of the break while still in an earlier call. */
  if (work->breaks_step) CHECK(status == HCOLL_MISMATCH || it->finished <= work->deviation_at);
  if (disputed) work->mismatched[it->rank] = status == HCOLL_MISMATCH;
  for (int peer = 0; peer < work->ranks && status == HCOLL_DONE; peer++) {
    CHECK(!waits_for(call, it->rank, peer) || started(&it->all[peer]) > it->finished);
  }
  if (++it->finished == work->count) {
    hcoll_team_destroy(it->team);
    it->team = NULL;
  }
  return true;
}

/* Steps each rank but one, starting anywhere, and returns whether any got anywhere. */
static bool sweep(member *all, int ranks, int except, uint64_t *random) {
  bool moved = false;
  int first = (int)below(random, (size_t)ranks);
  for (int i = 0; i < ranks; i++) {
    int rank = (first + i) % ranks;
    moved |= rank != except && step(&all[rank], 1);
  }
  return moved;
}

void run_stepped(job *it, uint64_t *random) {
  member *all = assemble(it, random);
  for (bool moved = true; moved;) {
    int chosen = (int)below(random, (size_t)it->ranks);
    size_t burst = (size_t)1 << below(random, 9);
    bool lags = below(random, 2);
    /* The chosen rank is either the only one to rest or the only one to run. */
    while (burst-- > 0 && (lags ? sweep(all, it->ranks, chosen, random) : step(&all[chosen], 1))) {
    }
    moved = sweep(all, it->ranks, -1, random);
  }
  for (int rank = 0; rank < it->ranks; rank++) {
    bool deadlocked = all[rank].team != NULL;
    CHECK(!deadlocked);
  }
  for (int rank = 0; rank < it->ranks; rank++) CHECK(hcoll_region_reclaim(region_of(rank)));
  free(all);
}

static void *live(void *argument) {
  member *it = argument;
  for (unsigned idle = 0; it->team != NULL;) {
    if (below(&it->random, 256) == 0) usleep(500);
    if (step(it, 10)) {
      idle = 0;
    } else if (++idle < 4) {
      sched_yield();
    } else {
      usleep(20);
    }
  }
  void *region = region_of(it->rank);
  while (!hcoll_region_reclaim(region)) usleep(20);
  /* Stands for the next team's writes, which must not race with this one's reads. */
  if (it->job->ranks <= 3) memset(region, 0, hcoll_region_bytes());
  return NULL;
}

void run_threads(job *it, uint64_t *random) {
  member *all = assemble(it, random);
  pthread_t threads[HCOLL_MAX_RANKS];
  for (int rank = 0; rank < it->ranks; rank++) {
    CHECK(pthread_create(&threads[rank], NULL, live, &all[rank]) == 0);
  }
  for (int rank = 0; rank < it->ranks; rank++) CHECK(pthread_join(threads[rank], NULL) == 0);
  free(all);
}
