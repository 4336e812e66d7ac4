package tutti.internal.operation;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.jni.ThreadStack;
import tutti.internal.memory.ArenaHold;
import tutti.internal.memory.BlockPool;
import tutti.internal.progress.Progress;
import tutti.internal.progress.ProgressThread;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Reducer;

/** Pools {@link Operation}s, so that a call allocates nothing, and counts those in flight. */
public final class OperationPool {
  /** Ends the job. */
  public interface JobAbort {
    void abort(int status, String reason, @Nullable Throwable cause);
  }

  private static final int KEPT = 1024;

  private final BlockPool blocks = new BlockPool();
  private final Progress progress = new Progress();
  private final Map<Object, BooleanSupplier> watched = new HashMap<>();

  /** Every operation, held weakly, since a program may drop a request without completing it. */
  private final Map<Operation, Boolean> made = new WeakHashMap<>();

  private @Nullable Observers observers;
  private @Nullable Operation free;
  private int freeCount;
  private long starts;
  private long finishes;
  private int services;
  private @Nullable ServiceThread serviceThread;
  private boolean hasProgressThread;
  private @Nullable JobAbort jobAbort;

  /** Takes the lock and an operation for a call that communicates. Closing it gives both back. */
  public Operation begin(String call) {
    progress.enter(call);
    Operation operation = takeOrLeave();
    operation.observation().setCall(call);
    return operation;
  }

  /** Does as {@link #begin} for a call that never polls. */
  public Operation beginLocally() {
    ThreadStack.requireSpace();
    progress.enterLocally();
    return takeOrLeave();
  }

  private Operation takeOrLeave() {
    try {
      return take();
    } catch (OutOfMemoryError e) {
      progress.leave();
      throw e;
    }
  }

  public Progress progress() {
    return progress;
  }

  /** Adds an observer. The caller holds the lock. */
  public void observe(Observer observer) {
    if (observers == null) {
      observers = new Observers();
      progress.setObserver(observers);
    }
    observers.add(observer);
  }

  /** Removes an observer. Unless it is the last, it still hears the rest of calls under way. */
  public void unobserve(Observer observer) {
    if (observers != null && !observers.remove(observer)) {
      observers = null;
      progress.setObserver(null);
    }
  }

  /** Returns the observers, if there are any. */
  public @Nullable Observers observers() {
    return observers;
  }

  /** Starts the progress thread. See {@link tutti.internal.progress.ProgressThread#start}. */
  public void startProgressThread(int rank, @Nullable BitSet cpus) {
    ProgressThread.start(progress, this::needPolling, rank, cpus);
    hasProgressThread = true;
  }

  /**
   * Unless there is a progress thread, starts one that polls only while a condition holds. The
   * program has not asked for it, so it never runs a user operation.
   */
  public void startProgressThreadFor(BooleanSupplier condition, int rank) {
    if (hasProgressThread) {
      return;
    }
    hasProgressThread = true;
    try {
      ProgressThread.start(
          progress, () -> condition.getAsBoolean() && !hasUserOpInFlight(), rank, null);
    } catch (OutOfMemoryError noThread) {
      // The rank still makes progress in its own calls, which is all that MPI requires.
    }
  }

  boolean hasUserOpInFlight() {
    if (active() > 0) {
      for (Operation operation : made.keySet()) {
        Reducer reducer = operation.collective().reducer();
        if (operation.isActive() && reducer != null && !(reducer instanceof Kernel)) {
          return true;
        }
      }
    }
    return false;
  }

  public void setJobAbort(JobAbort abort) {
    jobAbort = abort;
  }

  /** Ends the job over an error that no call is left to report. */
  public void abortJob(String reason) {
    Objects.requireNonNull(jobAbort).abort(1, reason, null);
  }

  /** Returns an unbound operation, of which the caller must dispose. */
  public Operation take() {
    Operation operation = free;
    if (operation == null) {
      return make();
    }
    free = operation.nextKept;
    operation.nextKept = null;
    freeCount--;
    return operation;
  }

  private Operation make() {
    Operation operation = new Operation(this);
    made.put(operation, true);
    return operation;
  }

  /** Returns the operations started and not finished, in no order. It looks at every operation. */
  public List<Operation> inFlight() {
    List<Operation> found = new ArrayList<>();
    for (Operation operation : made.keySet()) {
      if (operation.isActive()) {
        found.add(operation);
      }
    }
    return found;
  }

  /**
   * For {@code Finalize}: lets the program close the arenas under operations that will never finish
   * and under the things watched. Nothing may touch their memory any more.
   */
  public void releaseArenas(List<Operation> abandoned) {
    for (Operation operation : abandoned) {
      operation.input().releaseArena();
      operation.output().releaseArena();
    }
    for (Object owner : watched.keySet()) {
      if (owner instanceof ArenaHold.Owner holder) {
        holder.releaseArenas();
      }
    }
  }

  /** Returns how many operations have ever finished. */
  public long finishes() {
    return finishes;
  }

  /** Returns the source of staging and scratch memory. */
  public BlockPool blocks() {
    return blocks;
  }

  /** Returns the number of operations started and not finished. */
  public int active() {
    return (int) (starts - finishes);
  }

  /** Counts something in or out that answers peers at any time, with no operation of its own. */
  public void addServices(int change) {
    services += change;
    if (change > 0) {
      if (serviceThread == null) {
        serviceThread = new ServiceThread(this);
      }
      serviceThread.start();
    }
  }

  /**
   * Notes something whose operations may have finished and yet await a call that completes them.
   */
  public void watch(Object owner, BooleanSupplier isOpen) {
    watched.put(owner, isOpen);
  }

  /** Undoes {@link #watch}. */
  public void unwatch(Object owner) {
    watched.remove(owner);
  }

  /** Returns the things watched. */
  public Set<Object> watched() {
    return watched.keySet();
  }

  /** Returns whether anything answers peers with no operation of its own. */
  public boolean serves() {
    return services > 0;
  }

  /** Returns how many of the things watched await such a call. */
  public int open() {
    int open = 0;
    for (BooleanSupplier isOpen : watched.values()) {
      open += isOpen.getAsBoolean() ? 1 : 0;
    }
    return open;
  }

  /** Returns whether a poll may find work. */
  boolean needPolling() {
    return starts > finishes || services > 0;
  }

  long started() {
    return ++starts;
  }

  void finished() {
    finishes++;
  }

  void recycle(Operation operation) {
    if (freeCount < KEPT) {
      operation.nextKept = free;
      free = operation;
      freeCount++;
    }
  }
}
