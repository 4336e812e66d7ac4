package tutti.internal.window;

import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.progress.Progress;
import tutti.internal.window.Target.Epoch;

/**
 * A window's synchronisation calls, and which accesses they allow. A call that waits releases the
 * runtime's lock to other threads, so it first marks its targets as {@link Epoch#CHANGING}.
 */
public final class Epochs {
  /** A flush with nothing to wait for still polls once in this many calls, for loops that spin. */
  private static final int POLL_PERIOD = 256;

  private final Window window;
  private final Progress progress;
  private final Target[] targets;

  private boolean fenced;
  private boolean accessedSinceFence;
  private int locks;
  private boolean lockedAll;
  private Target @Nullable [] accessGroup;
  private Target @Nullable [] exposureGroup;
  private @Nullable Failure deferredError;
  private int flushes;

  Epochs(Window window, Progress progress, Target[] targets) {
    this.window = window;
    this.progress = progress;
    this.targets = targets;
  }

  /** Fails unless an epoch allows an access to the target. */
  void require(Target target) {
    if (!fenced && target.epoch != Epoch.LOCKED && target.epoch != Epoch.STARTED) {
      throw syncError(
          "no epoch is open to rank " + target.rank + "; call fence, start or lock first");
    }
  }

  /** Like {@link #require}, and records that a fence's epoch has had an access. */
  void admit(Target target) {
    require(target);
    accessedSinceFence = fenced;
  }

  /** Keeps the error of an access whose call has returned, for the next synchronisation call. */
  void defer(Failure failure) {
    deferredError = deferredError == null ? failure : deferredError;
  }

  /** Completes all ranks' accesses, and opens an epoch to all unless it is the last. */
  public void fence(boolean last) {
    requireNoEpoch();
    awaitAccesses(targets);
    accessedSinceFence = false;
    window.barrier();
    fenced = !last;
    throwDeferred();
  }

  /** Exposes the window to some ranks. */
  public void post(int[] processes) {
    if (exposureGroup != null) {
      throw syncError("the window is already posted; call waitFor first");
    }
    Target[] origins = window.targetsOf(processes);
    leaveFence();
    exposureGroup = origins;
    VarHandle.fullFence();
    sendControl(origins, Fragment.POSTED);
  }

  /** Opens an epoch to some ranks, once each has posted. */
  public void start(int[] processes) {
    requireNoAccess();
    Target[] group = window.targetsOf(processes);
    leaveFence();
    accessGroup = group;
    mark(group, Epoch.CHANGING);
    for (Target target : group) {
      for (long idle = 0; target.posts == 0; ) {
        idle = advanceFor(target, idle);
      }
      target.posts--;
    }
    mark(group, Epoch.STARTED);
  }

  /** Closes the epoch that {@link #start} opened. */
  public void complete() {
    Target[] group = accessGroup;
    if (group == null || (group.length > 0 && group[0].epoch != Epoch.STARTED)) {
      throw syncError("no epoch is started; call start first");
    }
    mark(group, Epoch.CHANGING);
    awaitAccesses(group);
    mark(group, Epoch.NONE);
    accessGroup = null;
    sendControl(group, Fragment.COMPLETED);
    throwDeferred();
  }

  /** Ends the exposure if every origin has completed, or waits for that. Returns whether it has. */
  public boolean endExposure(boolean waits) {
    Target[] origins = exposureGroup;
    if (origins == null) {
      throw syncError("the window is not posted; call post first");
    }
    if (!waits) {
      progress.waiting.test();
    }
    for (Target origin : origins) {
      for (long idle = 0; origin.completions == 0 && exposureGroup == origins; ) {
        if (!waits) {
          return false;
        }
        idle = advanceFor(origin, idle);
      }
    }
    if (exposureGroup != origins) {
      throw syncError("another thread has ended the exposure; wait in one thread");
    }
    for (Target origin : origins) {
      origin.completions--;
    }
    exposureGroup = null;
    VarHandle.fullFence();
    return true;
  }

  /** Opens an epoch to a rank, taking its lock unless the program asserts that none conflicts. */
  public void lock(int rank, boolean exclusive, boolean needsLock) {
    Target target = window.target(rank);
    if (accessGroup != null) {
      requireNoAccess();
    }
    if (target.epoch != Epoch.NONE || lockedAll) {
      throw syncError("rank " + rank + " is already locked by this rank; unlock it first");
    }
    leaveFence();
    locks++;
    target.epoch = Epoch.CHANGING;
    acquire(target, exclusive, needsLock);
    target.epoch = Epoch.LOCKED;
    throwDeferred();
  }

  /**
   * Takes shared locks in rank order, so that two such calls and an exclusive lock cannot deadlock.
   */
  public void lockAll(boolean needsLock) {
    requireNoAccess();
    leaveFence();
    lockedAll = true;
    mark(targets, Epoch.CHANGING);
    for (Target target : targets) {
      acquire(target, false, needsLock);
    }
    mark(targets, Epoch.LOCKED);
    throwDeferred();
  }

  private void acquire(Target target, boolean exclusive, boolean needsLock) {
    target.exclusive = exclusive;
    Segment segment = target.segment;
    if (needsLock && segment != null) {
      long ticket = segment.request(exclusive);
      for (long idle = 0; !segment.isGranted(ticket, exclusive); ) {
        idle = advanceFor(target, idle);
      }
    } else if (needsLock && window.usesRdma(target, target.lockPage)) {
      acquireByAtomics(target, exclusive);
    } else if (needsLock) {
      window.request(target, Fragment.LOCK, exclusive ? 1 : 0);
      awaitAccesses(target);
    }
    target.held = needsLock;
  }

  /** A free lock costs one round trip. For a held one it asks the target, instead of polling it. */
  private void acquireByAtomics(Target target, boolean exclusive) {
    window.request(target, Fragment.ADD_REQUESTED, Segment.weight(exclusive));
    window.request(target, Fragment.ADD_RELEASED, 0);
    awaitAccesses(target);
    long ticket = window.rdmaPath().fetched(target, Segment.REQUESTED);
    if (!Segment.grants(window.rdmaPath().fetched(target, Segment.RELEASED), ticket, exclusive)) {
      window.request(target, exclusive ? Fragment.AWAIT_EXCLUSIVE : Fragment.AWAIT_SHARED, ticket);
      awaitAccesses(target);
    }
  }

  /** Closes the epoch that {@link #lock} opened. */
  public void unlock(int rank) {
    Target target = locked(rank);
    if (lockedAll) {
      throw syncError("rank " + rank + " was locked by lockAll; call unlockAll");
    }
    target.epoch = Epoch.CHANGING;
    release(target);
    target.epoch = Epoch.NONE;
    locks--;
    window.messagePath.drain();
    sync();
    throwDeferred();
  }

  /** Closes the epoch that {@link #lockAll} opened. */
  public void unlockAll() {
    if (!lockedAll || targets[0].epoch != Epoch.LOCKED) {
      throw syncError("lockAll is not in force; call it first");
    }
    mark(targets, Epoch.CHANGING);
    for (Target target : targets) {
      release(target);
    }
    mark(targets, Epoch.NONE);
    lockedAll = false;
    window.messagePath.drain();
    sync();
    throwDeferred();
  }

  private void release(Target target) {
    awaitAccesses(target);
    if (target.held && target.segment != null) {
      target.segment.release(target.exclusive);
    } else if (target.held && window.usesRdma(target, target.lockPage)) {
      window.request(target, Fragment.ADD_RELEASED, Segment.weight(target.exclusive));
      awaitAccesses(target);
    } else if (target.held) {
      window.request(target, Fragment.UNLOCK, target.exclusive ? 1 : 0);
    }
    target.held = false;
  }

  /**
   * Flushes a rank if that needs no waiting or polling, and returns whether it did. Only this
   * method runs without the runtime's lock: it touches no window's memory, and a race costs at most
   * a poll. It needs no fence, since each access released that lock and the next call takes it
   * again.
   */
  public boolean flushAtOnce(int rank) {
    return !window.needsPolling
        && rank >= 0
        && rank < targets.length
        && targets[rank].epoch == Epoch.LOCKED
        && ++flushes % POLL_PERIOD != 0;
  }

  /** Completes this rank's accesses to a locked rank. */
  public void flush(int rank) {
    Target target = locked(rank);
    if (target.hasFinished(target.started)) {
      progress.waiting.test();
    }
    awaitAccesses(target);
    VarHandle.fullFence();
    throwDeferred();
  }

  /** Completes this rank's accesses to all locked ranks. */
  public void flushAll() {
    if (locks == 0 && !lockedAll) {
      throw syncError("no rank is locked; flush only between lock and unlock");
    }
    awaitAccesses(targets);
    sync();
    throwDeferred();
  }

  /** Orders this rank's loads and stores with accesses, and serves any that have arrived. */
  public void sync() {
    if (window.needsPolling || ++flushes % POLL_PERIOD == 0) {
      progress.waiting.test();
    }
    VarHandle.fullFence();
  }

  /** Returns whether an epoch still has to be closed. */
  boolean isOpen() {
    return accessedSinceFence
        || locks > 0
        || lockedAll
        || accessGroup != null
        || exposureGroup != null;
  }

  /**
   * Throws if an epoch is open. Otherwise it forbids further accesses, and the caller must refuse
   * other calls and {@link Window#free} the window.
   */
  public void end() {
    requireNoEpoch();
    leaveFence();
  }

  /** Waits for the accesses that this rank has started so far. */
  void awaitAccesses(Target[] group) {
    for (Target target : group) {
      awaitAccesses(target);
    }
    VarHandle.fullFence();
  }

  private void awaitAccesses(Target target) {
    long last = target.started;
    for (long idle = 0; !target.hasFinished(last); ) {
      idle = advanceFor(target, idle);
    }
  }

  private long advanceFor(Target target, long idle) {
    return progress.waiting.advanceFor(window.communicator(), target.rank, 0, idle);
  }

  /** Returns the ranks whose locks this rank holds. */
  public int[] held() {
    return Arrays.stream(targets)
        .filter(target -> target.held)
        .mapToInt(target -> target.rank)
        .toArray();
  }

  private void sendControl(Target[] group, int kind) {
    for (Target target : group) {
      window.messagePath.sendControl(target.rank, kind);
    }
    window.messagePath.drain();
  }

  private static void mark(Target[] group, Epoch epoch) {
    for (Target target : group) {
      target.epoch = epoch;
    }
  }

  private Target locked(int rank) {
    Target target = window.target(rank);
    if (target.epoch != Epoch.LOCKED) {
      throw syncError("rank " + rank + " is not locked; call lock or lockAll first");
    }
    return target;
  }

  /** A fence opens an epoch only if accesses follow it. */
  private void leaveFence() {
    if (accessedSinceFence) {
      throw syncError("accesses since the last fence are incomplete; call fence first");
    }
    fenced = false;
  }

  private void requireNoAccess() {
    if (accessGroup != null) {
      throw syncError("an epoch is started; call complete first");
    }
    if (locks > 0 || lockedAll) {
      throw syncError(
          "this rank holds a lock; call " + (lockedAll ? "unlockAll" : "unlock") + " first");
    }
  }

  private void requireNoEpoch() {
    requireNoAccess();
    if (exposureGroup != null) {
      throw syncError("the window is posted; call waitFor first");
    }
  }

  private void throwDeferred() {
    Failure failure = deferredError;
    if (failure != null) {
      deferredError = null;
      throw failure;
    }
  }

  private static Failure syncError(String text) {
    return new Failure(ErrorClass.RMA_SYNC, text);
  }
}
