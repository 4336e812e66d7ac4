package tutti.internal.diag.hang;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.operation.Operation;
import tutti.internal.operation.OperationPool;
import tutti.internal.progress.InterruptibleCondition;
import tutti.internal.progress.Progress;
import tutti.internal.progress.RefCounted;
import tutti.internal.progress.Waiter;

/** What each blocked thread waits for, and since when. Callers hold the runtime's lock. */
final class Waits {
  /** No smaller operation takes long enough on any network to be mistaken for a hang. */
  private static final long LARGE_BYTES = 32 << 10;

  /** One thread's wait. */
  static final class Wait {
    @Nullable Operation operation;
    @Nullable RefCounted owner;
    int peer;
    int tag;

    /** When the wait began. Unrelated traffic does not reset it. */
    long since;

    private long idleSince;
    private long serial;
    private @Nullable BooleanSupplier condition;

    /** For a polling loop, whose {@link PollMeter} sets the fields. */
    Wait() {}

    private Wait(Waiter waiter) {
      operation = (Operation) waiter.operation();
      owner = waiter.owner();
      peer = waiter.peer();
      tag = waiter.tag();
      since = idleSince = waiter.since();
      serial = operation == null ? 0 : operation.serial();
      condition = waiter.condition();
    }

    private boolean continues(Wait earlier) {
      return idleSince == earlier.idleSince
          || (serial != 0 && serial == earlier.serial)
          || (condition != null && condition.equals(earlier.condition));
    }
  }

  private final OperationPool operations;
  private final Progress progress;
  private Map<Thread, Wait> byThread = new HashMap<>();
  private long entries;

  Waits(OperationPool operations) {
    this.operations = operations;
    progress = operations.progress();
  }

  /** Reads the waits, which stay valid until the lock is released. */
  void sample() {
    boolean noNewCalls = entries == progress.entries();
    entries = progress.entries();
    Map<Thread, Wait> found = new HashMap<>();
    for (Waiter waiter : progress.waiting.waiters()) {
      if (waiter.condition() instanceof InterruptibleCondition condition
          && condition.hasDeadline()) {
        // It ends by itself.
        continue;
      }
      Wait wait = new Wait(waiter);
      Wait earlier = byThread.get(waiter.thread());
      if (earlier != null && (noNewCalls || wait.continues(earlier))) {
        wait.since = earlier.since;
      }
      found.put(waiter.thread(), wait);
    }
    byThread = found;
  }

  Set<Thread> threads() {
    return byThread.keySet();
  }

  /** Returns a thread's wait, if it is blocked or yields in a test. */
  @Nullable Wait of(Thread thread) {
    return byThread.get(thread);
  }

  /** Returns how long some thread has been blocked. */
  long longest(long now) {
    long longest = 0;
    for (Wait wait : byThread.values()) {
      longest = Math.max(longest, now - wait.since);
    }
    return longest;
  }

  /** Returns whether bytes that move without finishing an operation may be real progress. */
  boolean hasLargeTransfer() {
    return operations.serves()
        || operations.inFlight().stream()
            .anyMatch(it -> Math.max(it.input().bytes(), it.output().bytes()) >= LARGE_BYTES);
  }
}
