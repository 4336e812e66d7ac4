package tutti.internal.coll;

import java.util.ArrayDeque;

/**
 * Lets a communicator's nesting plans run one at a time, in the order of their calls. Their nested
 * collectives then reach each subteam in the same order on every rank.
 */
public final class Turnstile {
  private final ArrayDeque<PlanExecutor> waiting = new ArrayDeque<>(1);
  private boolean taken;
  private boolean admitting;

  void enter(PlanExecutor executor) {
    waiting.addLast(executor);
    admit();
  }

  void leave() {
    taken = false;
    admit();
  }

  /** A loop, so that a long queue of plans that finish at once does not overflow the stack. */
  private void admit() {
    if (admitting) {
      return;
    }
    admitting = true;
    while (!taken && !waiting.isEmpty()) {
      taken = true;
      waiting.removeFirst().run();
    }
    admitting = false;
  }
}
