/* A team's whole life: its ranks join, make a list of calls, leave, and reclaim their regions. */
#ifndef JOB_H
#define JOB_H

#include "model.h"

typedef struct {
  int ranks;
  const spec *calls;
  size_t count;
  /* If `deviation` is set, rank `deviant` makes that call in place of the one at `deviation_at`. */
  const spec *deviation;
  size_t deviation_at;
  int deviant;
  bool breaks_step; /* whether every later call must end in HCOLL_MISMATCH, or no other may */
  /* Set by a run: which ranks got HCOLL_MISMATCH from the disputed call. */
  bool mismatched[HCOLL_MAX_RANKS];
} job;

/* Steps all ranks in this thread, in a seeded order in which some run far ahead of others. */
void run_stepped(job *it, uint64_t *random);

/* Gives each rank a thread. Only the core orders their accesses, so TSan judges it alone. */
void run_threads(job *it, uint64_t *random);

/* Returns a rank's region. Every job uses the same ones, so each runs on what the last reclaimed.
 */
void *region_of(int rank);

hcoll_team *join_team(int rank, int ranks);

#endif
