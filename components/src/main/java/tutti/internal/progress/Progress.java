package tutti.internal.progress;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.jni.ThreadStack;

/**
 * The one lock, and the one way to wait. Every wait polls every {@link Poller}, then spins, yields
 * and at last sleeps. Where several threads wait, one polls for all: see {@link WaitQueue}.
 *
 * <p>The lock is taken at every thread level. It costs some twenty nanoseconds a call, and a
 * program that asks for too low a level gets right answers instead of a crash inside UCX.
 */
public final class Progress {
  /** For {@link #advanceFor}: all ranks, in the collective whose sequence number is the tag. */
  public static final int EVERYONE = Integer.MIN_VALUE;

  /** Idle polls before a wait first looks at the clock. */
  private static final int BLIND_POLLS = 32;

  private static final long LONGEST_SLEEP_NANOS = 1_000_000;

  /** Public for {@link RuntimeLock#abandoned}, which must be reached without a call. */
  public final RuntimeLock lock = new RuntimeLock();

  private final long epoch = System.nanoTime() - 1;
  private Poller[] pollers = new Poller[4];
  private int pollerCount;

  /** The transport inside the host. It is no registered poller, since native waits drive it. */
  private @Nullable Poller local;

  private @Nullable Awaitable awaited;
  private @Nullable ProgressThread thread;
  private @Nullable CallObserver observer;
  private @Nullable Runnable beforeEachCall;
  private @Nullable Runnable onEntry;
  private @Nullable Runnable inLongWaits;

  // Apart, so that no platform thread depends on a virtual one that may be without a carrier.
  private final WaitQueue platformThreads = new WaitQueue(this);
  private final WaitQueue virtualThreads = new WaitQueue(this);
  private boolean mayHaveParked;

  /** The threads that have let go of the lock in the middle of a call. */
  private int suspendedCalls;

  private @Nullable BackupPoller backup;

  /** What {@link IdleStrategy} last said. */
  private long spinNanos;

  private long sleepAfterNanos = IdleStrategy.SLEEP_AFTER_NANOS;

  /** A sleep lasts this fraction of the wait so far, which bounds what oversleeping adds. */
  private int waitPerSleep = 100;

  private @Nullable CallListener callListener;

  // What the thread that holds the lock waits for, in advanceFor.
  private @Nullable RefCounted awaitedOwner;
  private int awaitedPeer;
  private int awaitedTag;
  private @Nullable BooleanSupplier awaitedCondition;

  private long entries;
  private long fastEntries;
  private long moves;
  private long tests;
  private long idleTests;
  private boolean closed;

  /** Adds a poller. While there is any, no native call waits for long. */
  public void register(Poller poller) {
    if (pollerCount == pollers.length) {
      pollers = Arrays.copyOf(pollers, 2 * pollerCount);
    }
    pollers[pollerCount++] = poller;
  }

  /** Removes a poller. A poll that is under way may then call another twice. */
  public void unregister(Poller poller) {
    for (int i = 0; i < pollerCount; i++) {
      if (pollers[i] == poller) {
        System.arraycopy(pollers, i + 1, pollers, i, --pollerCount - i);
        return;
      }
    }
  }

  /** Sets the poller whose work a native wait in mode {@link IdleStrategy#BLOCK} does too. */
  public void registerLocal(@Nullable Poller transport) {
    local = transport;
  }

  /** Sets or removes the observer. The caller holds the lock. */
  public void setObserver(@Nullable CallObserver given) {
    observer = given;
  }

  /** Returns whether calls must take the general path, which the observer sees. */
  public boolean isObserved() {
    return observer != null;
  }

  /** During Init, sets what runs before each call takes the lock, to add or remove an observer. */
  public void beforeEachCall(Runnable action) {
    beforeEachCall = action;
  }

  /**
   * Sets what makes operations of the transfers that fast paths have {@link #mayDefer deferred}.
   */
  public void onEntry(Runnable action) {
    onEntry = action;
  }

  /**
   * Returns whether a fast path may leave a transfer without an operation, until {@link #onEntry}.
   * A suspended call would take the lock again without entering.
   */
  public boolean mayDefer() {
    return (pollerCount | suspendedCalls) == 0 && thread == null;
  }

  /** Not inside a user operation, which runs in the middle of a poll. */
  private void runOnEntry() {
    if (onEntry != null && lock.isHeldOnce()) {
      try {
        onEntry.run();
      } catch (Error e) {
        lock.unlock();
        throw e;
      }
    }
  }

  /** Sets what a wait runs under the lock each time it is about to sleep. */
  public void inLongWaits(@Nullable Runnable action) {
    inLongWaits = action;
  }

  /** Sets who hears of calls, from soon on. The caller holds the lock. */
  public void setCallListener(@Nullable CallListener listener) {
    callListener = listener;
  }

  /** Returns how many calls have polled in order to {@link #test}. */
  public long tests() {
    return tests;
  }

  /** Returns a number that grows whenever a call begins, or returns from {@link #outside}. */
  public long entries() {
    return entries + fastEntries;
  }

  /** Returns how many calls have entered a fast path, where most end without an operation. */
  public long fastEntries() {
    return fastEntries;
  }

  /** Returns a number that grows whenever a poll finds that something moved. */
  public long moves() {
    return moves;
  }

  /** Returns the threads that are in a wait, virtual ones too. The caller holds the lock. */
  public List<Waiter> waiters() {
    List<Waiter> all = new ArrayList<>();
    platformThreads.addAllTo(all);
    virtualThreads.addAllTo(all);
    return all;
  }

  /** Takes the lock only to look, which counts as no entry. Returns false if it stays taken. */
  public boolean enterWithin(long nanos) throws InterruptedException {
    if (!lock.tryLock(nanos)) {
      return false;
    }
    runOnEntry();
    return true;
  }

  /** Returns whether the current thread holds the lock. */
  public boolean isEntered() {
    return lock.isHeldByCurrentThread();
  }

  /** Takes the lock for the program's call of this name, which communicates. */
  public void enter(String call) {
    ThreadStack.requireSpace();
    CallListener listener = callListener;
    if (listener != null) {
      listener.entering(call);
    }
    if (beforeEachCall != null) {
      beforeEachCall.run();
    }
    enter();
    if (observer != null) {
      announce(observer, call);
    }
  }

  private void announce(CallObserver given, String call) {
    try {
      given.entered(call);
    } catch (Error e) {
      unlock();
      throw e;
    }
  }

  /**
   * Takes the lock for a call's fast path, which observers do not see. Returns false, without the
   * lock, if the call must take the general path: when there are observers, when some thread holds
   * the lock, and after Finalize. To wait in Java, the caller must run or await an operation.
   */
  public boolean tryEnter() {
    if (beforeEachCall != null) {
      beforeEachCall.run();
    }
    if (!lock.tryLockAnonymously()) {
      return false;
    }
    if (observer != null || closed) {
      try {
        lock.unlockFastPath();
      } catch (StackOverflowError e) {
        lock.abandoned = true;
      }
      return false;
    }
    fastEntries++;
    return true;
  }

  /**
   * Undoes {@link #tryEnter}. If it overflows the stack, the lock is still held, and the caller
   * must set {@link RuntimeLock#abandoned}.
   */
  public void leaveFastPath() {
    if (thread != null || mayHaveParked) {
      handOverPolling();
    }
    lock.unlockFastPath();
  }

  /** Takes the lock to communicate on the runtime's own account. */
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
    entries++;
    if (closed) {
      lock.unlock();
      throw finalized();
    }
    runOnEntry();
  }

  /** Releases the lock. */
  public void leave() {
    try {
      if (observer != null && lock.isHeldOnce()) {
        observer.leaving();
      }
    } finally {
      unlock();
    }
    CallListener listener = callListener;
    if (listener != null) {
      listener.left();
    }
  }

  private void unlock() {
    if (thread != null || mayHaveParked) {
      handOverPolling();
    }
    lock.unlock();
  }

  /** Makes sure that some thread polls for what the caller leaves in flight or parked. */
  private void handOverPolling() {
    if (thread != null) {
      thread.wakeIfNeeded();
    }
    electLeaders();
  }

  private void electLeaders() {
    if (mayHaveParked) {
      boolean platformParked = platformThreads.electLeader();
      mayHaveParked = virtualThreads.electLeader() || platformParked;
    }
  }

  /** Lets go of the lock for work that may block, such as a system call. */
  public void outside(Runnable work) {
    suspendedCalls++;
    unlock();
    try {
      work.run();
    } finally {
      lock.lock();
      suspendedCalls--;
      entries++;
    }
    if (closed) {
      throw finalized();
    }
  }

  void attach(ProgressThread started) {
    thread = started;
  }

  public boolean isOnProgressThread() {
    return thread != null && thread.isCurrent();
  }

  /** Takes the lock, unless another thread is in a call or the calls are over. */
  public boolean enterIfUnattended() {
    if (!lock.tryLock()) {
      return false;
    }
    if (platformThreads.hasLeader() || virtualThreads.hasLeader() || closed) {
      lock.unlock();
      return false;
    }
    return true;
  }

  /** Returns whether another thread is queueing for the lock. */
  public boolean isContended() {
    return lock.hasQueuedThreads();
  }

  public boolean isClosed() {
    return closed;
  }

  /** Refuses all further calls, and ends other threads' waits and the progress thread. */
  public void close() {
    closed = true;
    while (platformThreads.wakeOne() || virtualThreads.wakeOne()) {}
    if (thread != null) {
      thread.stop();
    }
  }

  /** Polls everything once, and returns whether anything moved. */
  public boolean poll() {
    boolean moved = local != null && local.poll();
    for (int i = pollerCount - 1; i >= 0; i = Math.min(i, pollerCount) - 1) {
      moved |= pollers[i].poll();
    }
    if (moved) {
      moves++;
    }
    return moved;
  }

  /** Does as {@link #poll}, but never waits, even as a blocking call starts its operation. */
  public boolean pollWithoutWaiting() {
    awaited = null;
    return poll();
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
    if (callListener != null) {
      callListener.testing(owner, peer, tag);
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
    lock.own();
    awaited = operation;
    operation.start();
    await(operation);
  }

  /** If a poll fails, the call ends, and must leave no receive to take a later call's message. */
  public void await(Awaitable operation) {
    lock.own();
    try {
      for (long idle = 0; operation.isActive(); ) {
        idle = advance(operation, idle);
      }
    } catch (Failure failure) {
      if (!closed) {
        operation.cancel();
      }
      throw failure;
    } finally {
      awaited = null;
    }
  }

  /** Returns the {@link IdleStrategy}'s mode for the native call of a fast path that blocks. */
  public int blockingMode() {
    return pollerCount == 0 && onPlatformThread() ? IdleStrategy.BLOCK : IdleStrategy.SPIN;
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
    return pollerCount == ownPollers && onPlatformThread() ? IdleStrategy.BLOCK : IdleStrategy.SPIN;
  }

  /** Returns the mode for the local transport's poll, which blocks if only it can end the wait. */
  public int localMode() {
    return awaited != null && pollerCount == 0 && onPlatformThread()
        ? IdleStrategy.BLOCK
        : IdleStrategy.POLL;
  }

  /** A virtual thread in a native call would keep the others from their shared carrier. */
  private static boolean onPlatformThread() {
    Class<?> kind = Thread.currentThread().getClass();
    return kind == Thread.class || !kind.getName().equals("java.lang.VirtualThread");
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
    boolean moved = poll();
    awaited = null;
    boolean contended = lock.hasQueuedThreads();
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
    WaitQueue queue = onPlatformThread() ? platformThreads : virtualThreads;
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
        backup = new BackupPoller(this, queue);
      }
      backup.noteTurn(parks);
    }
    electLeaders();
    long before = System.nanoTime();
    long away;
    suspendedCalls++;
    lock.unlock();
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
      lock.lock();
      suspendedCalls--;
      queue.remove(waiter);
    }
    if (closed) {
      throw finalized();
    }
    if (!sleep && !parks) {
      spinNanos = IdleStrategy.yielded(away);
    }
  }

  private static Failure finalized() {
    return new Failure(
        ErrorClass.NONE, "another thread has finalised MPI; finish every call before Finalize");
  }
}
