package tutti.internal.progress;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;

/**
 * The one way to wait, for a thread that has entered {@link Progress}. Every wait polls every
 * {@link Poller}, then spins, yields and at last sleeps. Where several threads wait, one polls for
 * all: see {@link WaitQueue}.
 */
public final class Waiting {
  /** For {@link #advanceFor}: all ranks, in the collective whose sequence number is the tag. */
  public static final int EVERYONE = Integer.MIN_VALUE;

  /** Idle polls before a wait first looks at the clock. */
  private static final int BLIND_POLLS = 32;

  private static final long LONGEST_SLEEP_NANOS = 1_000_000;

  private final Progress progress;
  private final long epoch = System.nanoTime() - 1;
  private @Nullable Awaitable awaited;
  private @Nullable Runnable inLongWaits;

  // Apart, so that no platform thread depends on a virtual one that may be without a carrier.
  private final WaitQueue platformThreads;
  private final WaitQueue virtualThreads;
  boolean mayHaveParked;

  private @Nullable BackupPoller backup;

  /** What {@link IdleStrategy} last said. */
  private long spinNanos;

  private long sleepAfterNanos = IdleStrategy.SLEEP_AFTER_NANOS;

  /** A sleep lasts this fraction of the wait so far, which bounds what oversleeping adds. */
  private int waitPerSleep = 100;

  // What the thread that holds the lock waits for, in advanceFor.
  private @Nullable RefCounted awaitedOwner;
  private int awaitedPeer;
  private int awaitedTag;
  private @Nullable BooleanSupplier awaitedCondition;

  private long tests;
  private long idleTests;

  Waiting(Progress progress) {
    this.progress = progress;
    platformThreads = new WaitQueue(progress);
    virtualThreads = new WaitQueue(progress);
  }

  /** Sets what a wait runs under the lock each time it is about to sleep. */
  public void inLongWaits(@Nullable Runnable action) {
    inLongWaits = action;
  }

  /** Returns how many calls have polled in order to {@link #test}. */
  public long tests() {
    return tests;
  }

  /** Returns the threads that are in a wait, virtual ones too. The caller holds the lock. */
  public List<Waiter> waiters() {
    List<Waiter> all = new ArrayList<>();
    platformThreads.addAllTo(all);
    virtualThreads.addAllTo(all);
    return all;
  }

  void electLeaders() {
    if (mayHaveParked) {
      boolean platformParked = platformThreads.electLeader();
      mayHaveParked = virtualThreads.electLeader() || platformParked;
    }
  }

  /** Returns whether some waiting thread polls for the others. */
  boolean hasLeader() {
    return platformThreads.hasLeader() || virtualThreads.hasLeader();
  }

  void wakeAll() {
    while (platformThreads.wakeOne() || virtualThreads.wakeOne()) {}
  }

  /**
   * Does as {@link Progress#poll}, but never waits, even as a blocking call starts its operation.
   */
  public boolean pollWithoutWaiting() {
    awaited = null;
    return progress.poll();
  }

  /** Polls for a call that only tests. A loop of such calls yields as a wait would. */
  public void test() {
    tests++;
    long now = idleTests < 0 ? System.nanoTime() - epoch : 0;
    boolean due = idleTests < 0 && now + idleTests >= spinNanos;
    // A caller may have computed since its last test, which is no reason to sleep.
    long idle = advance(null, due ? -Math.max(1, now - spinNanos) : idleTests);
    idleTests = due ? 0 : idle;
  }

  /** Does as {@link #test} for a request of the program's that has not finished. */
  public void testRequests() {
    testFor(null, 0, 0);
  }

  /** Does as {@link #test} for a message that has not come, so that a hang report can name it. */
  public void testFor(@Nullable RefCounted owner, int peer, int tag) {
    CallListener listener = progress.callListener;
    if (listener != null) {
      listener.testing(owner, peer, tag);
    }
    test();
  }

  /**
   * Lets waits spin, unless this rank shares its cores with too many others. If it so shares a CPU
   * quota, they sleep early.
   */
  public void startIdleStrategy(boolean oversubscribed, boolean exceedsQuota) {
    if (exceedsQuota) {
      sleepAfterNanos = IdleStrategy.SLEEP_AFTER_NANOS_UNDER_QUOTA;
      waitPerSleep = 10;
    }
    spinNanos = IdleStrategy.reset(oversubscribed, sleepAfterNanos);
  }

  /** Starts an operation and waits for it. */
  public void run(Awaitable operation) {
    progress.lock.own();
    awaited = operation;
    operation.start();
    await(operation);
  }

  /** If a poll fails, the call ends, and must leave no receive to take a later call's message. */
  public void await(Awaitable operation) {
    progress.lock.own();
    try {
      for (long idle = 0; operation.isActive(); ) {
        idle = advance(operation, idle);
      }
    } catch (Failure failure) {
      if (!progress.isClosed()) {
        operation.cancel();
      }
      throw failure;
    } finally {
      awaited = null;
    }
  }

  /**
   * Returns the {@link IdleStrategy}'s mode for a native call that works on an operation.
   *
   * @param ownPollers how many of the registered pollers serve only that operation
   */
  public int modeFor(Awaitable operation, int ownPollers) {
    if (awaited == null || !operation.isOrEnds(awaited)) {
      return IdleStrategy.POLL;
    }
    return progress.pollerCount == ownPollers && Progress.onPlatformThread()
        ? IdleStrategy.BLOCK
        : IdleStrategy.SPIN;
  }

  /** Returns the mode for the local transport's poll, which blocks if only it can end the wait. */
  public int localMode() {
    return awaited != null && progress.pollerCount == 0 && Progress.onPlatformThread()
        ? IdleStrategy.BLOCK
        : IdleStrategy.POLL;
  }

  /**
   * Takes one turn of a wait: {@code for (long idle = 0; !done(); ) idle = advance(null, idle)}.
   * Other threads may run their calls meanwhile.
   *
   * @param operation the one operation waited for, if there is just one
   * @param idle 0 at first, then what the last turn returned: the idle polls so far, or once they
   *     are too many, the negated time at which they became so
   */
  public long advance(@Nullable Awaitable operation, long idle) {
    awaited = idle == 0 ? operation : null;
    boolean moved = progress.poll();
    awaited = null;
    boolean contended = progress.lock.hasQueuedThreads();
    if (!contended && moved) {
      return 0;
    }
    if (!contended && idle >= 0 && idle < BLIND_POLLS && spinNanos > 0) {
      return idle + 1;
    }
    long now = System.nanoTime() - epoch;
    long since = idle < 0 && !moved ? -idle : now;
    if (contended || now - since >= spinNanos) {
      backOff(operation, since, now - since);
    }
    return moved ? 0 : -since;
  }

  /**
   * Does as {@link #advance} in a wait for a rank of a communicator that no operation stands for,
   * so that a hang report can name them.
   */
  public long advanceFor(@Nullable RefCounted owner, int peer, int tag, long idle) {
    awaitedOwner = owner;
    awaitedPeer = peer;
    awaitedTag = tag;
    try {
      return advance(null, idle);
    } finally {
      awaitedOwner = null;
    }
  }

  /**
   * Does as {@link #advanceFor} in a wait that many threads may be in at once. The thread may stay
   * parked until another finds that the condition holds, so only a poll or a call may make it so.
   */
  public long advanceUntil(
      BooleanSupplier condition, @Nullable RefCounted owner, int peer, int tag, long idle) {
    awaitedCondition = condition;
    try {
      return advanceFor(owner, peer, tag, idle);
    } finally {
      awaitedCondition = null;
    }
  }

  /** Releases the lock and the core: yields, sleeps, or parks while another thread polls. */
  private void backOff(@Nullable Awaitable operation, long since, long idleNanos) {
    boolean sleep = idleNanos > sleepAfterNanos;
    if (idleNanos > IdleStrategy.SLEEP_AFTER_NANOS && inLongWaits != null) {
      inLongWaits.run();
    }
    WaitQueue queue = Progress.onPlatformThread() ? platformThreads : virtualThreads;
    Waiter waiter = queue.add();
    waiter.operation = operation;
    waiter.condition = awaitedCondition;
    waiter.owner = awaitedOwner;
    waiter.peer = awaitedPeer;
    waiter.tag = awaitedTag;
    waiter.since = epoch + since;
    awaitedOwner = null;
    awaitedCondition = null;
    boolean parks = queue.follow(waiter, sleep);
    mayHaveParked |= parks;
    if (queue == virtualThreads) {
      if (backup == null) {
        backup = new BackupPoller(progress, queue);
      }
      backup.noteTurn(parks);
    }
    electLeaders();
    long before = System.nanoTime();
    long away;
    progress.suspendedCalls++;
    progress.lock.unlock();
    try {
      if (parks) {
        waiter.park();
      } else if (sleep) {
        Waiter.sleep(Math.min(idleNanos / waitPerSleep, LONGEST_SLEEP_NANOS));
      } else {
        Waiter.pause(0);
      }
      away = System.nanoTime() - before;
    } finally {
      progress.lock.lock();
      progress.suspendedCalls--;
      queue.remove(waiter);
    }
    if (progress.isClosed()) {
      throw Progress.finalized();
    }
    if (!sleep && !parks) {
      spinNanos = IdleStrategy.yielded(away);
    }
  }
}
