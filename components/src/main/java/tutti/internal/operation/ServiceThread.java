package tutti.internal.operation;

import java.util.concurrent.locks.LockSupport;
import tutti.internal.Failure;
import tutti.internal.progress.Progress;

/**
 * Answers peers for a rank that has stopped making calls, such as one that watches its window's
 * memory. The program has not asked for this thread, so it polls only while the rank makes no
 * calls, and never runs a user operation. It lasts while the rank {@link OperationPool#serves}.
 */
final class ServiceThread implements Runnable {
  /** A rank counts as absent after this long without a call. It is also the longest sleep. */
  private static final long ABSENCE_NANOS = 50_000_000;

  private static final long SHORTEST_SLEEP_NANOS = 50_000;

  private final OperationPool operations;
  private final Progress progress;

  /** Changes under the runtime's lock. */
  private boolean running;

  ServiceThread(OperationPool operations) {
    this.operations = operations;
    progress = operations.progress();
  }

  /** Starts the thread unless it runs. The caller holds the lock. */
  void start() {
    if (!running) {
      try {
        Thread thread = new Thread(null, this, "tutti-service", 0, false);
        thread.setDaemon(true);
        thread.start();
        running = true;
      } catch (OutOfMemoryError noThread) {
        // The rank still answers in its own calls, which is all that MPI requires.
      }
    }
  }

  /** Reads the count of calls without the lock, since a stale one costs only a sleep or a poll. */
  @Override
  public void run() {
    long seen = -1;
    for (long sleep = ABSENCE_NANOS; !progress.isClosed(); ) {
      Thread.interrupted();
      LockSupport.parkNanos(this, sleep);
      long entries = progress.entries();
      if (entries != seen || !progress.enterIfUnattended()) {
        seen = entries;
        sleep = ABSENCE_NANOS;
        continue;
      }
      try {
        if (!operations.serves()) {
          running = false;
          return;
        }
        sleep = serve() ? SHORTEST_SLEEP_NANOS : Math.min(2 * sleep, ABSENCE_NANOS);
      } finally {
        progress.leave();
      }
    }
  }

  /** Returns whether anything moved. */
  private boolean serve() {
    if (operations.hasUserOpInFlight()) {
      return false;
    }
    boolean moved = false;
    try {
      while (!progress.isContended() && progress.poll()) {
        moved = true;
      }
    } catch (Failure e) {
      // What a poll cannot take stays queued, and the program's next wait throws the same.
    }
    return moved;
  }
}
