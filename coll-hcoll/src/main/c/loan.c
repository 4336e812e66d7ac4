/*
 * Single copies between the two ranks of a pair. Copying through a slot is up to half of
 * their work. So a rank may instead lend a piece: it posts the piece's
 * address, and the peer has the kernel copy it straight into the output.
 *
 * A Java array stays put only during hcoll_advance, which cannot wait long for the peer. So before
 * it returns, the lender recalls what the peer has not consumed: it copies the piece into the slot
 * after all, and then clears the address. The peer looks at the address again after its read. If it
 * is still there, the array cannot have moved; if not, what was read is overwritten from the slot.
 * The read itself is harmless either way, since the kernel checks it.
 */
#include <sys/uio.h>

#include "team.h"

/* A reduction in place overwrites each piece while the peer could be reading it. */
static inline bool overwrites_input(const step *s) {
  return s->team->current.kernel != NULL && s->input == s->output;
}

static inline region *peers_region(const hcoll_team *team) { return team->regions[1 - team->rank]; }

/* Compares a few words of the block to lend, once a call. A wrong guess costs only time. */
static bool looks_unchanged(hcoll_team *team, const char *block, size_t bytes) {
  if (team->sampled_call != team->calls) {
    uint64_t sample = bytes;
    for (size_t part = 1; part < 7; part++) {
      uint64_t word;
      memcpy(&word, block + bytes / 7 * part / 8 * 8, sizeof word);
      sample = (sample ^ word ^ word >> 32) * 0x100000001b3u;
    }
    team->unchanged = sample == team->sample;
    team->sample = sample;
    team->sampled_call = team->calls;
  }
  return team->unchanged;
}

bool hcoll_can_lend(hcoll_team *team, const step *s) {
  const call *c = &team->current;
  span block = span_of(s, INPUT, 1 - team->rank, c->input_for_each);
  return block.block_bytes >= LEAST_LOAN && block.block_bytes <= c->most_lent &&
         !overwrites_input(s) &&
         (!team->lends_only_unchanged ||
          looks_unchanged(team, s->input + block.at, block.block_bytes)) &&
         !atomic_load_explicit(&peers_region(s->team)->refuses_loans, memory_order_relaxed);
}

void hcoll_lend(const step *s) {
  const hcoll_team *team = s->team;
  slot *own = slot_of(team, team->rank, s->number);
  span piece = span_of(s, INPUT, 1 - team->rank, team->current.input_for_each);
  memcpy(own->large, &(uint64_t){piece.block_bytes}, header_of(&team->current));
  atomic_store_explicit(&own->loan, (uintptr_t)(s->input + piece.at), memory_order_relaxed);
}

void hcoll_recall(const step *s) {
  slot *own = slot_of(s->team, s->team->rank, s->number);
  if (atomic_load_explicit(&own->loan, memory_order_relaxed) == 0) return;
  s->team->current.post(s);
  atomic_store_explicit(&own->loan, 0, memory_order_release);
  finish_stores();
}

bool hcoll_borrow(step *s) {
  const hcoll_team *team = s->team;
  int peer = 1 - team->rank;
  _Atomic uint64_t *loan = &slot_of(team, peer, s->number)->loan;
  _Atomic bool *refuses = &team->regions[team->rank]->refuses_loans;
  uint64_t address = atomic_load_explicit(loan, memory_order_acquire);
  if (address == 0) return true;
  span piece = span_of(s, OUTPUT, peer, team->current.output_for_each);
  /* A block of the wrong size is not fetched. Collecting it finds the same and fails the call. */
  const char *header = slot_of(team, peer, s->number)->large;
  if (memcmp(header, &(uint64_t){piece.block_bytes}, header_of(&team->current)) != 0) return true;
  if (atomic_load_explicit(refuses, memory_order_relaxed)) return false;
  if (overwrites_input(s) && team->current.post != NULL) return false;

  /* The root of a reduce in place has no room in its output, but its own slot is unused. */
  char *landing =
      overwrites_input(s) ? slot_of(team, team->rank, s->number)->large : s->output + piece.at;
  struct iovec to = {landing, piece.bytes};
  struct iovec from = {(void *)(uintptr_t)address, piece.bytes};
  ssize_t bytes = process_vm_readv(peers_region(team)->pid, &to, 1, &from, 1, 0);
  finish_loads();
  if (atomic_load_explicit(loan, memory_order_acquire) == 0) return true;
  if (bytes != (ssize_t)piece.bytes) {
    /* The system forbids it. The peer recalls this loan in a moment, and makes no more. */
    atomic_store_explicit(refuses, true, memory_order_relaxed);
    return false;
  }
  s->borrowed = landing;
  return true;
}
