package tutti.internal.progress;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.BitSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.jni.Affinity;

/**
 * Moves operations along while the program is outside MPI.
 *
 * <p>The thread often shares one core with its rank, so it keeps out of the way. It never queues
 * for the lock, and gives it up when another thread does. It sleeps where a wait would yield, since
 * a yield to a computing thread costs a whole time slice. Only a call that leaves an operation in
 * flight wakes it, and even then it sleeps first, in case the program is about to wait.
 */
public final class ProgressThread implements Runnable {
  private static final long SHORTEST_SLEEP_NANOS = 20_000;
  private static final long LONGEST_SLEEP_NANOS = 1_000_000;

  /** Outlasts a peer's shortest sleep and the timer's slack, so that a pipeline stays in step. */
  private static final long SPIN_NANOS = 150_000;

  private final BooleanSupplier needsPolling;
  private final Progress progress;
  private final int rank;
  private final @Nullable BitSet cpus;
  private final Thread thread = new Thread(this, "tutti-progress");

  /** Set under the lock, when nothing is in flight, so no wake-up is lost. */
  private volatile boolean dormant = true;

  private volatile boolean stopped;
  private String lastReported = "";

  private ProgressThread(
      Progress progress, BooleanSupplier needsPolling, int rank, @Nullable BitSet cpus) {
    this.needsPolling = needsPolling;
    this.rank = rank;
    this.cpus = cpus;
    this.progress = progress;
  }

  /**
   * Starts a daemon thread that lasts until {@link Progress#close}. The caller holds the lock.
   *
   * @param needsPolling whether a poll may find work
   * @param cpus where the thread is to run, or null for the caller's binding
   */
  public static void start(
      Progress progress, BooleanSupplier needsPolling, int rank, @Nullable BitSet cpus) {
    ProgressThread made = new ProgressThread(progress, needsPolling, rank, cpus);
    made.thread.setDaemon(true);
    made.thread.start();
    made.progress.attach(made);
  }

  boolean isCurrent() {
    return thread.equals(Thread.currentThread());
  }

  /** Runs under the lock, as a call ends. */
  void wakeIfNeeded() {
    if (needsPolling.getAsBoolean() && dormant) {
      dormant = false;
      LockSupport.unpark(thread);
    }
  }

  /** Ends the thread. The caller holds the lock, so the thread is between turns. */
  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
    try {
      thread.join();
    } catch (InterruptedException e) {
      // The thread ends by itself, and can touch nothing meanwhile.
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void run() {
    // Hosts of one job may differ in their CPUs, and a misplaced thread costs only time.
    if (cpus != null && !Affinity.bindThisThread(cpus)) {
      warn(
          "keeps the rank's binding: this job may use no CPU of progress_thread_affinity on this host;"
              + " choose among those that lscpu lists and the job's cpuset allows\n");
    }
    long sleep = SHORTEST_SLEEP_NANOS;
    while (!stopped) {
      // An interrupt, as from a user operation, would cut every sleep short.
      Thread.interrupted();
      if (dormant) {
        LockSupport.park(this);
        sleep = SHORTEST_SLEEP_NANOS;
      } else {
        LockSupport.parkNanos(this, sleep);
        sleep =
            takeTurn() ? SHORTEST_SLEEP_NANOS : Math.min(sleep + sleep / 2, LONGEST_SLEEP_NANOS);
      }
    }
  }

  /** Returns whether anything moved and no other thread has taken over. */
  private boolean takeTurn() {
    if (!progress.enterIfUnattended()) {
      return false;
    }
    try {
      boolean moved = drive();
      dormant = !needsPolling.getAsBoolean();
      return moved && !progress.isContended();
    } catch (RuntimeException | Error e) {
      report(e);
      return false;
    } finally {
      progress.leave();
    }
  }

  private boolean drive() {
    boolean moved = false;
    long lastMoved = 0;
    while (needsPolling.getAsBoolean() && !progress.isContended()) {
      if (progress.poll()) {
        moved = true;
        lastMoved = System.nanoTime();
      } else if (!moved || System.nanoTime() - lastMoved > SPIN_NANOS) {
        break;
      }
    }
    return moved;
  }

  /** An operation's own errors go to its request. What gets here has no call to be thrown from. */
  private void report(Throwable thrown) {
    String summary = thrown.toString();
    if (!summary.equals(lastReported)) {
      lastReported = summary;
      StringWriter trace = new StringWriter();
      thrown.printStackTrace(new PrintWriter(trace));
      warn("carries on after " + trace);
    }
  }

  private void warn(String lines) {
    System.err.print("tutti: warning: the progress thread of rank " + rank + " " + lines);
  }
}
