/*
 * Collectives among the ranks of one host, through shared memory. Nothing here knows of Java, waits
 * for long, or keeps a pointer to the caller's buffers between calls.
 */
#ifndef HCOLL_H
#define HCOLL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tutti_kernel.h"

/* The most ranks in a team: each needs a slice of a slot that holds an element. */
#define HCOLL_MAX_RANKS 256

/* A call whose blocks are regular and no larger writes all its output as it ends. */
#define HCOLL_ONE_STEP_BYTES 256

typedef enum {
  HCOLL_BARRIER,
  HCOLL_BCAST,
  HCOLL_REDUCE,
  HCOLL_REDUCE_SLICED,
  HCOLL_ALLREDUCE,
  HCOLL_ALLREDUCE_SLICED,
  HCOLL_REDUCE_SCATTER,
  HCOLL_GATHER,
  HCOLL_GATHERV,
  HCOLL_SCATTER,
  HCOLL_SCATTERV,
  HCOLL_ALLGATHER,
  HCOLL_ALLTOALL,
  HCOLL_ALLTOALLV,
  HCOLL_ALGORITHMS
} hcoll_algorithm;

typedef enum {
  HCOLL_MISMATCH = -1, /* over, because a peer made another call or spoiled this one */
  HCOLL_STALLED,
  HCOLL_MOVED,
  HCOLL_DONE
} hcoll_status;

/* Where one rank's block lies in the input or the output. */
typedef struct {
  int64_t offset;
  uint64_t bytes;
} hcoll_block;

/* Passed as a call's size to say that its blocks are in the team's table. */
#define HCOLL_TABULATED SIZE_MAX

/* One rank's view of a group of ranks, each of which lends it one region of shared memory. */
typedef struct hcoll_team hcoll_team;

/* The size of a region. A new one is all zero. */
size_t hcoll_region_bytes(void);

/* Makes a region new again and returns true, unless some rank has yet to leave its team. */
bool hcoll_region_reclaim(void *region);

/* Returns NULL if out of memory. Every rank's region must be attached before the first call. */
hcoll_team *hcoll_team_create(int rank, int size);

void hcoll_team_attach(hcoll_team *team, int rank, void *region);

/* Keeps this rank from reading its peer's memory through the kernel. Call it after attaching. */
void hcoll_team_refuse_loans(hcoll_team *team);

/*
 * Makes this rank lend only an input that looks as it did in the call before. The peer's cache may
 * still hold such a one. One that was just written is up to a third faster through the slots.
 */
void hcoll_team_lend_only_unchanged(hcoll_team *team);

/*
 * Returns the table to fill before a tabulated call: the input's block for each rank, then the
 * output's. Where a side is one block, that is this rank's entry. Unused entries are empty.
 */
hcoll_block *hcoll_team_table(hcoll_team *team);

/* Leaves the team, if regions were attached, and frees it. */
void hcoll_team_destroy(hcoll_team *team);

/*
 * Sets up the team's next call; the previous one must be over. Every rank passes the same values.
 * `bytes` is the size of a block, or HCOLL_TABULATED, as it always is for the V algorithms. Sizes
 * are multiples of `unit`, the size of the kernel's elements, or 1.
 */
void hcoll_start(hcoll_team *team, hcoll_algorithm algorithm, int root, size_t bytes,
                 tutti_kernel kernel, size_t unit);

/*
 * Adds a number to what ranks must agree on in the call just started. With the caller's own count
 * of calls, a rank that dropped one gets a mismatch instead of pairing the next with it.
 */
void hcoll_label(hcoll_team *team, uint32_t label);

/*
 * Says that this rank's input to the call just started is no good. The call runs as usual, and ends
 * in HCOLL_MISMATCH on every rank whose result depends on that input.
 */
void hcoll_spoil(hcoll_team *team);

/*
 * Works on the call until it is over, has moved a few mebibytes, or has found nothing to do
 * `spins` times in a row. If ranks have made different calls and that has put them out of step, all
 * later calls on the team end in HCOLL_MISMATCH too, as may earlier ones on a rank that lags. The
 * buffers may move between calls. A reduction's may be the same.
 */
hcoll_status hcoll_advance(hcoll_team *team, const void *input, void *output, unsigned spins);

#endif
