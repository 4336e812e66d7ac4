/* One rank's part in one call: it lays out the buffers, advances the call and checks the result. */
#ifndef CALLER_H
#define CALLER_H

#include "buffer.h"
#include "model.h"

/* The input or the output. */
typedef struct {
  buffer memory;
  char *due;      /* what the memory must hold after the call */
  int64_t origin; /* where in the memory the core's pointer points */
  bool is_array;  /* whether the core gets the memory as an array, and not by its address */
  hcoll_block blocks[HCOLL_MAX_RANKS];
} operand;

typedef struct {
  const spec *call;
  hcoll_team *team;
  hcoll_tree *tree; /* if set, it runs the call in place of the team */
  int rank;
  uint64_t random;
  unsigned advances;
  operand input, output;
  operand *input_home, *output_home; /* whose memory each lies in: one and the same if in place */
} caller;

void caller_start(caller *it, hcoll_team *team, hcoll_tree *tree, int rank, const spec *call);

/* Once this returns HCOLL_DONE or HCOLL_MISMATCH, the buffers have been checked and freed. */
hcoll_status caller_advance(caller *it, unsigned spins);

#endif
