/* Controls the tests' tutti_core, for the calling thread. */
#ifndef FAKE_CORE_H
#define FAKE_CORE_H

#include "tutti_core.h"

/* Sets how long the next advance may wait, and chooses whether it gets all, some or no pins. */
void core_prepare(unsigned idle_polls, uint64_t *random);

bool core_holds_pins(void);

#endif
