package tutti.internal.gpu.nccl;

import java.util.function.Consumer;
import java.util.function.LongSupplier;
import tutti.internal.gpu.Crew;

/**
 * Waits for work that all ranks do together. If one fails, the others' work never ends, so ranks
 * tell each other how they stand whenever theirs ends or has gone on for a while. Short work costs
 * one exchange.
 */
final class Watch {
  // The worst of the ranks' states is the least.
  static final long FAILED = 0;
  static final long WORKING = 1;
  static final long DONE = 2;

  private static final long INTERVAL_NANOS = 50_000_000;

  private final Crew crew;
  private final LongSupplier poll;
  private final Consumer<Boolean> outcome;
  private long state = WORKING;

  private Watch(Crew crew, LongSupplier poll, Consumer<Boolean> outcome) {
    this.crew = crew;
    this.poll = poll;
    this.outcome = outcome;
  }

  /** Polls this rank's state, and reports on all ranks alike whether all of them got done. */
  static void over(Crew crew, LongSupplier poll, Consumer<Boolean> outcome) {
    new Watch(crew, poll, outcome).await();
  }

  private void await() {
    long since = System.nanoTime();
    crew.when(
        () -> {
          state = state == WORKING ? poll.getAsLong() : state;
          return state != WORKING || System.nanoTime() - since > INTERVAL_NANOS;
        },
        () -> crew.exchange(new long[] {state}, this::hear));
  }

  private void hear(long[] states) {
    long worst = DONE;
    for (long each : states) {
      worst = Math.min(worst, each);
    }
    if (worst == WORKING) {
      await();
    } else {
      outcome.accept(worst == DONE);
    }
  }
}
