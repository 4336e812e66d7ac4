package tutti.internal.progress;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.jni.ThreadStack;

/**
 * The one lock, which each call enters and leaves, and the {@link Poller}s that it guards. Calls
 * wait through {@link #waiting}.
 *
 * <p>The lock is taken at every thread level. It costs some twenty nanoseconds a call, and a
 * program that asks for too low a level gets right answers instead of a crash inside UCX.
 */
public final class Progress {
  /** Public for {@link RuntimeLock#abandoned}, which must be reached without a call. */
  public final RuntimeLock lock = new RuntimeLock();

  public final Waiting waiting = new Waiting(this);

  private Poller[] pollers = new Poller[4];
  int pollerCount;

  /** The transport inside the host. It is no registered poller, since native waits drive it. */
  private @Nullable Poller local;

  private @Nullable ProgressThread thread;
  private @Nullable CallObserver observer;
  private @Nullable Runnable beforeEachCall;
  private @Nullable Runnable onEntry;

  /** The threads that have let go of the lock in the middle of a call. */
  int suspendedCalls;

  @Nullable CallListener callListener;

  private long entries;
  private long fastEntries;
  private long moves;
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

  /** Sets who hears of calls, from soon on. The caller holds the lock. */
  public void setCallListener(@Nullable CallListener listener) {
    callListener = listener;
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
    if (thread != null || waiting.mayHaveParked) {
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
    if (thread != null || waiting.mayHaveParked) {
      handOverPolling();
    }
    lock.unlock();
  }

  /** Makes sure that some thread polls for what the caller leaves in flight or parked. */
  private void handOverPolling() {
    if (thread != null) {
      thread.wakeIfNeeded();
    }
    waiting.electLeaders();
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
    if (waiting.hasLeader() || closed) {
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
    waiting.wakeAll();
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

  /** Returns the {@link IdleStrategy}'s mode for the native call of a fast path that blocks. */
  public int blockingMode() {
    return pollerCount == 0 && onPlatformThread() ? IdleStrategy.BLOCK : IdleStrategy.SPIN;
  }

  /** A virtual thread in a native call would keep the others from their shared carrier. */
  static boolean onPlatformThread() {
    Class<?> kind = Thread.currentThread().getClass();
    return kind == Thread.class || !kind.getName().equals("java.lang.VirtualThread");
  }

  static Failure finalized() {
    return new Failure(
        ErrorClass.NONE, "another thread has finalised MPI; finish every call before Finalize");
  }
}
