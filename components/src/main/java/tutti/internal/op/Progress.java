package tutti.internal.op;

import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/**
 * The one lock, and the one way to wait. Every wait polls every {@link Poller}, then spins, yields
 * and at last sleeps.
 *
 * <p>The lock is taken at every thread level. It costs some ten nanoseconds a call, and a program
 * that asks for too low a level gets right answers instead of a crash inside UCX.
 */
public final class Progress {
  /** Idle polls before the first yield: some ten microseconds. */
  private static final int SPINS = 200;

  /** A yield this slow let another thread run, so this core is shared. */
  private static final long SLOW_YIELD_NANOS = 2_000;

  /** Quick yields after which the core counts as this rank's own again. */
  private static final int QUICK_YIELDS = 32;

  private static final long SLEEP_AFTER_NANOS = 10_000_000;
  private static final long LONGEST_SLEEP_NANOS = 1_000_000;

  private final ReentrantLock lock = new ReentrantLock();
  private final long epoch = System.nanoTime() - 1;
  private Poller[] pollers = {};
  private @Nullable Operation awaited;
  private @Nullable ProgressThread thread;

  /** The threads that have let go of the lock in the midst of a wait. */
  private int standingAside;

  private int crowding;
  private int idleTests;
  private boolean closed;

  /** Adds a poller. */
  public void register(Poller poller) {
    pollers = Arrays.copyOf(pollers, pollers.length + 1);
    pollers[pollers.length - 1] = poller;
  }

  /** Takes the lock for a call that communicates. */
  public void enter() {
    if (lock.isHeldByCurrentThread()) {
      throw new Failure(
          ErrorClass.OTHER, "a user operation may not communicate; move the call out of it");
    }
    enterLocally();
  }

  /** Takes the lock for a call that never polls, which a user operation may make. */
  public void enterLocally() {
    lock.lock();
    if (closed) {
      lock.unlock();
      throw finalized();
    }
  }

  /** Releases the lock. */
  public void leave() {
    if (thread != null) {
      thread.wakeIfNeeded();
    }
    lock.unlock();
  }

  void attach(ProgressThread started) {
    thread = started;
  }

  /** Takes the lock, unless another thread is in a call or the calls are over. */
  boolean enterIfUnattended() {
    if (!lock.tryLock()) {
      return false;
    }
    if (standingAside > 0 || closed) {
      lock.unlock();
      return false;
    }
    return true;
  }

  /** Returns whether another thread is queueing for the lock. */
  boolean isContended() {
    return lock.hasQueuedThreads();
  }

  /** Refuses all further calls, and ends other threads' waits and the progress thread. */
  public void close() {
    closed = true;
    if (thread != null) {
      thread.stop();
    }
  }

  /** Polls everything once, and returns whether anything moved. */
  public boolean poll() {
    boolean moved = false;
    for (Poller poller : pollers) {
      moved |= poller.poll();
    }
    return moved;
  }

  /** Polls for a call that only tests. A loop of such calls yields as a wait would. */
  public void test() {
    if (poll()) {
      idleTests = 0;
    } else if (++idleTests > SPINS || crowding > 0 || lock.hasQueuedThreads()) {
      idleTests = 0;
      standAside(0);
    }
  }

  /** Starts an operation and waits for it. */
  void run(Operation operation) {
    awaited = operation;
    operation.start();
    await(operation);
  }

  void await(Operation operation) {
    long idle = 0;
    while (operation.isActive()) {
      idle = advance(operation, idle);
    }
    awaited = null;
  }

  /**
   * Returns whether a driver may spin for this operation for some microseconds before it returns.
   */
  public boolean maySpinFor(Operation operation) {
    return operation == awaited && crowding == 0;
  }

  /**
   * Takes one turn of a wait: {@code for (long idle = 0; !done(); ) idle = advance(null, idle)}.
   * Other threads may run their calls meanwhile.
   *
   * @param operation the one operation waited for, if there is just one
   * @param idle 0 at first, then what the last turn returned: the idle polls so far, or once they
   *     are too many, the negated time at which yielding began
   */
  public long advance(@Nullable Operation operation, long idle) {
    awaited = idle == 0 ? operation : null;
    boolean moved = poll();
    awaited = null;
    if (!lock.hasQueuedThreads()) {
      if (moved) {
        return 0;
      }
      if (idle >= 0 && idle < SPINS && crowding == 0) {
        return idle + 1;
      }
    }
    long since = standAside(idle < 0 && !moved ? -idle : 0);
    return moved ? 0 : -since;
  }

  /** Lets go of the lock and the core, and returns when the idle spell began. */
  private long standAside(long idleSince) {
    long before = System.nanoTime() - epoch;
    long since = idleSince == 0 ? before : idleSince;
    boolean sleep = before - since > SLEEP_AFTER_NANOS;
    long away;
    standingAside++;
    lock.unlock();
    try {
      if (sleep) {
        // Oversleeping adds at most a hundredth to the wait.
        LockSupport.parkNanos(Math.min((before - since) / 100, LONGEST_SLEEP_NANOS));
      } else {
        yieldCore();
      }
      away = System.nanoTime() - epoch - before;
    } finally {
      lock.lock();
      standingAside--;
    }
    if (closed) {
      throw finalized();
    }
    if (!sleep) {
      crowding = away > SLOW_YIELD_NANOS ? QUICK_YIELDS : Math.max(0, crowding - 1);
    }
    return since;
  }

  @SuppressWarnings("ThreadPriorityCheck") // Yielding is the point: the peer may need this core.
  private static void yieldCore() {
    Thread.yield();
  }

  private static Failure finalized() {
    return new Failure(
        ErrorClass.NONE, "another thread has finalised MPI; finish every call before Finalize");
  }
}
