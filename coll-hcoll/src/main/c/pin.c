/* Pins an advance's arrays. One that is both input and output is pinned once. */
#include "team.h"

static inline bool is_one_array(const step *s) { return s->input->array == s->output->array; }

/* The input lies just before the output. */
static inline tutti_buffer *first_of(const step *s, unsigned sides) {
  return sides & INPUT && !is_one_array(s) ? s->input : s->output;
}

static inline int count_of(const step *s, unsigned sides) {
  return sides == (INPUT | OUTPUT) && !is_one_array(s) ? 2 : 1;
}

bool hcoll_pin(step *s, unsigned sides) {
  if (!s->may_pin) return false;
  /* A pipeline's phases alternate, so it soon needs both. */
  if (s->pinned != 0 || s->team->current.steps > 1 || is_one_array(s)) sides = INPUT | OUTPUT;
  sides &= s->arrays;
  if (s->pinned != 0) hcoll_unpin(s);
  s->may_pin = tutti_core->pin(first_of(s, sides), count_of(s, sides));
  if (!s->may_pin) return false;
  if (is_one_array(s)) s->input->address = s->output->address + (s->input->at - s->output->at);
  s->pinned = sides;
  return true;
}

void hcoll_unpin(step *s) {
  /* The collector may move the array on another core. */
  if (s->streams) tutti_core->finish_streams();
  tutti_core->unpin(first_of(s, s->pinned), count_of(s, s->pinned));
  if (is_one_array(s)) s->input->address = NULL;
  s->pinned = 0;
}
