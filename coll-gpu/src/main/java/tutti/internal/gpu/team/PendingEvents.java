package tutti.internal.gpu.team;

import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import tutti.internal.progress.Poller;
import tutti.internal.progress.Progress;

/** The conditions that this process's GPU collectives wait for, each with its continuation. */
public final class PendingEvents implements Poller {
  private record Wait(BooleanSupplier condition, Runnable next) {}

  private final ArrayDeque<Wait> waits = new ArrayDeque<>();

  public PendingEvents(Progress progress) {
    progress.register(this);
  }

  /** Has a poll run {@code next} once the condition holds. The condition must not throw. */
  public void add(BooleanSupplier condition, Runnable next) {
    waits.addLast(new Wait(condition, next));
  }

  public boolean isEmpty() {
    return waits.isEmpty();
  }

  @Override
  public boolean poll() {
    boolean progressed = false;
    for (int left = waits.size(); left > 0; left--) {
      Wait wait = waits.removeFirst();
      if (wait.condition().getAsBoolean()) {
        progressed = true;
        wait.next().run();
      } else {
        waits.addLast(wait);
      }
    }
    return progressed;
  }
}
