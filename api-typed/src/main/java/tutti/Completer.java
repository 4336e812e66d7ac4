package tutti;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import tutti.internal.calls.MpiState;
import tutti.internal.calls.ProbedReceives;
import tutti.internal.operation.CallSite;
import tutti.internal.progress.Progress;

/**
 * Completes futures while the program is elsewhere. One thread polls while any is pending. It often
 * shares the rank's core, so it sleeps where a wait would spin. Others complete the futures and so
 * run their callbacks, which may block: there is one more whenever all have been busy for a while.
 */
final class Completer implements Runnable {
  private static final long SHORTEST_SLEEP_NANOS = 20_000;
  private static final long LONGEST_SLEEP_NANOS = 1_000_000;

  /** Outlasts a peer's shortest sleep, so that the pipeline of a long message stays in step. */
  private static final long SPIN_NANOS = 150_000;

  private static final long STALL_NANOS = 2_000_000;

  private static @Nullable Completer instance;

  private final Progress progress = MpiState.runtime().progress();
  private final Thread thread = daemon(this, "tutti-futures");

  @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // The core size grows on a stall.
  private final ThreadPoolExecutor callbacks =
      new ThreadPoolExecutor(
          1,
          Integer.MAX_VALUE,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> daemon(task, "tutti-callbacks"));

  /** Guarded by itself, which is taken after the runtime's lock if both are. */
  private final Set<Transfer<?>> pending = new LinkedHashSet<>();

  /**
   * The finished requests that have left {@link #pending}, and that no thread has yet completed.
   */
  private final AtomicInteger handedOver = new AtomicInteger();

  private volatile boolean dormant;

  // When the first of the waiting callbacks last changed.
  private @Nullable Runnable nextCallback;
  private long nextSince;

  private Completer() {}

  private static Thread daemon(Runnable task, String name) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }

  static synchronized Completer get() {
    if (instance == null) {
      Completer made = new Completer();
      made.thread.start();
      instance = made;
    }
    return instance;
  }

  /** Before Finalize: finishes what others may wait for, and gives up the receives. */
  static void finishAll() {
    Completer current;
    synchronized (Completer.class) {
      current = instance;
    }
    if (current != null) {
      // The receives go last, since a peer's send may need one before that peer can receive.
      current.snapshot().stream().filter(it -> !it.receives).forEach(Transfer::finishOrCancel);
      current.snapshot().forEach(Transfer::finishOrCancel);
      while (current.handedOver.get() > 0) {
        LockSupport.parkNanos(SHORTEST_SLEEP_NANOS);
      }
    }
  }

  boolean isObserved() {
    return progress.isObserved();
  }

  void add(Transfer<?> transfer) {
    synchronized (pending) {
      pending.add(transfer);
    }
    if (dormant) {
      LockSupport.unpark(thread);
    }
  }

  /** Returns whether the caller is the first to take a transfer out, and so must complete it. */
  boolean remove(Transfer<?> transfer) {
    synchronized (pending) {
      return pending.remove(transfer);
    }
  }

  private List<Transfer<?>> snapshot() {
    synchronized (pending) {
      return new ArrayList<>(pending);
    }
  }

  private boolean hasWork() {
    synchronized (pending) {
      return !pending.isEmpty() || !callbacks.getQueue().isEmpty();
    }
  }

  @Override
  public void run() {
    for (long sleep = SHORTEST_SLEEP_NANOS; ; ) {
      Thread.interrupted();
      // It sleeps first, in case the program is about to wait for the future itself.
      LockSupport.parkNanos(sleep);
      if (hasWork()) {
        sleep =
            takeTurn() ? SHORTEST_SLEEP_NANOS : Math.min(sleep + sleep / 2, LONGEST_SLEEP_NANOS);
        addThreadIfStalled();
      } else if (sleep < LONGEST_SLEEP_NANOS) {
        // Waking this thread would cost each call of a loop a system call.
        sleep *= 2;
      } else {
        dormant = true;
        while (!hasWork()) {
          Thread.interrupted();
          LockSupport.park();
        }
        dormant = false;
        sleep = SHORTEST_SLEEP_NANOS;
      }
    }
  }

  /** Returns whether anything moved or has finished. */
  private boolean takeTurn() {
    List<Transfer<?>> ready = new ArrayList<>();
    boolean moved;
    try {
      if (!progress.enterWithin(LONGEST_SLEEP_NANOS)) {
        return false;
      }
      try {
        moved = poll(ready);
      } finally {
        progress.leave();
      }
    } catch (InterruptedException e) {
      return false;
    } catch (RuntimeException | Error e) {
      // Each future's own wait meets the error again, or gets past it.
      snapshot().forEach(transfer -> handOver(transfer, () -> {}));
      return true;
    }
    for (Transfer<?> transfer : ready) {
      handedOver.incrementAndGet();
      handOver(transfer, handedOver::decrementAndGet);
    }
    return moved || !ready.isEmpty();
  }

  private void handOver(Transfer<?> transfer, Runnable afterWait) {
    if (!remove(transfer)) {
      afterWait.run();
      return;
    }
    callbacks.execute(
        () -> {
          CallSite.setOrigin(transfer.site);
          transfer.finish(false, afterWait);
        });
  }

  private boolean poll(List<Transfer<?>> ready) {
    List<Transfer<?>> transfers = snapshot();
    if (progress.isClosed()) {
      ready.addAll(transfers);
      return false;
    }
    Set<ProbedReceives<?>> queues = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Transfer<?> transfer : transfers) {
      transfer.addQueueTo(queues);
    }
    boolean movedEver = false;
    for (long lastMoved = 0; ; ) {
      boolean moved = progress.waiting.pollWithoutWaiting();
      if (moved || !movedEver) {
        queues.forEach(ProbedReceives::match);
        transfers.stream().filter(Transfer::isReady).forEach(ready::add);
        lastMoved = System.nanoTime();
      }
      movedEver |= moved;
      if (!movedEver
          || !ready.isEmpty()
          || progress.isContended()
          || System.nanoTime() - lastMoved > SPIN_NANOS) {
        return movedEver;
      }
    }
  }

  private void addThreadIfStalled() {
    Runnable first = callbacks.getQueue().peek();
    long now = System.nanoTime();
    if (first == null && callbacks.getCorePoolSize() > 1) {
      callbacks.setCorePoolSize(1);
    } else if (first != nextCallback) {
      nextSince = now;
    } else if (first != null && now - nextSince > STALL_NANOS) {
      callbacks.setCorePoolSize(callbacks.getPoolSize() + 1);
      nextSince = now;
    }
    nextCallback = first;
  }
}
