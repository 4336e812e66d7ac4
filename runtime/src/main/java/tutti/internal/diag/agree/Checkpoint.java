package tutti.internal.diag.agree;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.runtime.Instance;

/**
 * Checks one communicator's calls one at a time, so that they reach their modules in the order in
 * which they were made. Entering never blocks.
 */
final class Checkpoint {
  /** Is told what came of a check. */
  interface Caller {
    /** Takes null if the ranks agree. */
    void hear(@Nullable Failure refusal);
  }

  private record Turn(Claim claim, int sequence, Caller caller) {}

  private final Instance instance;
  private final Runnable whenEmpty;
  private final ArrayDeque<Turn> waiting = new ArrayDeque<>(1);
  private boolean taken;
  private boolean admitting;

  Checkpoint(Instance instance, Runnable whenEmpty) {
    this.instance = instance;
    this.whenEmpty = whenEmpty;
  }

  void enter(Claim claim, int sequence, Caller caller) {
    waiting.addLast(new Turn(claim, sequence, caller));
    admit();
  }

  /** A loop, since the check of a rank that is alone ends at once. */
  private void admit() {
    if (admitting) {
      return;
    }
    admitting = true;
    try {
      while (!taken && !waiting.isEmpty()) {
        taken = true;
        Turn turn = waiting.removeFirst();
        new Inquiry(instance, turn.claim(), turn.sequence(), refusal -> leave(turn, refusal))
            .open();
      }
    } finally {
      admitting = false;
    }
    if (!taken) {
      whenEmpty.run();
    }
  }

  private void leave(Turn turn, @Nullable Failure refusal) {
    try {
      turn.caller().hear(refusal);
    } finally {
      taken = false;
      admit();
    }
  }
}
