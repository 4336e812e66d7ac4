package tutti.internal.op;

import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/**
 * A reentrant lock that a fast path can take without recording its owner, which is most of the code
 * that the JIT compiler would have to inline there. A thread that must queue for it first tells any
 * native wait to return.
 */
@SuppressWarnings("serial") // It is never serialised.
final class RuntimeLock extends AbstractQueuedSynchronizer {
  /** How often the owner has taken it, or 0 if it is free or held anonymously. */
  private int holds;

  /** Takes it if it is free. Until {@link #own}, the caller must run no code that takes it. */
  boolean tryLockAnonymously() {
    return compareAndSetState(0, 1);
  }

  /** Makes the caller the owner of the lock that it holds. */
  void own() {
    if (holds == 0) {
      setExclusiveOwnerThread(Thread.currentThread());
      holds = 1;
    }
  }

  boolean tryLock() {
    if (!tryLockAnonymously()) {
      return false;
    }
    own();
    return true;
  }

  boolean tryLock(long nanos) throws InterruptedException {
    if (!tryAcquireNanos(0, nanos)) {
      return false;
    }
    own();
    return true;
  }

  void lock() {
    if (tryLock()) {
      return;
    }
    if (isHeldByCurrentThread()) {
      holds++;
      return;
    }
    IdleStrategy.addQueuedThreads(1);
    try {
      acquire(0);
    } finally {
      IdleStrategy.addQueuedThreads(-1);
    }
    own();
  }

  void unlock() {
    if (holds > 0) {
      if (--holds > 0) {
        return;
      }
      setExclusiveOwnerThread(null);
    }
    release(0);
  }

  @SuppressWarnings("ReferenceEquality") // A thread is its identity.
  boolean isHeldByCurrentThread() {
    return getExclusiveOwnerThread() == Thread.currentThread();
  }

  /** Returns whether the holder's next {@link #unlock} frees it. */
  boolean isHeldOnce() {
    return holds <= 1;
  }

  @Override
  protected boolean tryAcquire(int unused) {
    return tryLockAnonymously();
  }

  @Override
  protected boolean tryRelease(int unused) {
    setState(0);
    return true;
  }

  /** Undoes {@link #tryLockAnonymously}, whether or not {@link #own} has followed. */
  void unlockFastPath() {
    if (holds == 0) {
      release(0);
    } else {
      unlock();
    }
  }
}
