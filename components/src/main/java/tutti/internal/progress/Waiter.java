package tutti.internal.progress;

import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread that has released the runtime's lock in the middle of a wait, and what it waits for. The
 * objects are pooled, so one is valid only while the caller holds the lock.
 */
public final class Waiter {
  private static final long FOR_EVER = -1;

  @Nullable Thread thread;
  @Nullable Awaitable operation;
  @Nullable BooleanSupplier condition;
  @Nullable RefCounted owner;
  int peer;
  int tag;
  long since;

  /** Whether the thread is to stay parked. It changes under the lock. */
  volatile boolean parked;

  // Its neighbours in one of the queue's circular lists.
  Waiter previous = this;
  Waiter next = this;

  private final WaitQueue queue;

  Waiter(WaitQueue queue) {
    this.queue = queue;
  }

  public Thread thread() {
    return Objects.requireNonNull(thread);
  }

  /** Returns the one operation waited for, if there is just one. */
  public @Nullable Awaitable operation() {
    return operation;
  }

  /** Returns what {@link Waiting#advanceUntil} was given. */
  public @Nullable BooleanSupplier condition() {
    return condition;
  }

  /** Returns, with the peer and the tag, what {@link Waiting#advanceFor} was given. */
  public @Nullable RefCounted owner() {
    return owner;
  }

  public int peer() {
    return peer;
  }

  public int tag() {
    return tag;
  }

  /** Returns {@link System#nanoTime} when this thread last saw anything move. */
  public long since() {
    return since;
  }

  /** Ends the parking. The caller holds the lock. */
  void wake() {
    queue.wake(this);
  }

  /** Parks until {@link #wake}. An interrupt stays set, and ends only an interruptible wait. */
  void park() {
    boolean interruptible = condition instanceof InterruptibleCondition;
    boolean interrupted = false;
    while (parked) {
      interrupted |= Thread.interrupted();
      if (interrupted && interruptible) {
        break;
      }
      pause(FOR_EVER);
    }
    restore(interrupted);
  }

  /** Sleeps, even on an interrupted thread, where {@code parkNanos} alone returns at once. */
  public static void sleep(long nanos) {
    boolean interrupted = false;
    long end = System.nanoTime() + nanos;
    for (long left = nanos; left > 0; left = end - System.nanoTime()) {
      interrupted |= Thread.interrupted();
      pause(left);
    }
    restore(interrupted);
  }

  /** Yields, given 0, or else parks. It may return early. */
  @SuppressWarnings("ThreadPriorityCheck") // Yielding is the point: the peer may need this core.
  static void pause(long nanos) {
    try {
      if (nanos == 0) {
        Thread.yield();
      } else if (nanos == FOR_EVER) {
        LockSupport.park();
      } else {
        LockSupport.parkNanos(nanos);
      }
    } catch (StackOverflowError e) {
      // HotSpot throws it in a virtual thread with a deep stack, which can nevertheless go on.
    }
  }

  private static void restore(boolean interrupted) {
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  boolean isAlone() {
    return next == this;
  }

  /** Makes this the last of the list with the given head. */
  void moveTo(Waiter head) {
    previous.next = next;
    next.previous = previous;
    previous = head.previous;
    next = head;
    previous.next = this;
    head.previous = this;
  }
}
