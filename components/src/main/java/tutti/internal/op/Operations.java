package tutti.internal.op;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import tutti.internal.memory.BlockPool;

/** Lends {@link Operation}s, so that a call allocates nothing, and counts those in flight. */
public final class Operations {
  private static final int KEPT = 1024;

  private final BlockPool blocks = new BlockPool();
  private final ArrayDeque<Operation> kept = new ArrayDeque<>();
  private final Progress progress = new Progress();
  private final Map<Object, BooleanSupplier> watched = new HashMap<>();
  private int active;
  private int services;

  /** Takes the lock and an operation for a call that communicates. Closing it gives both back. */
  public Operation begin(String call) {
    progress.enter(call);
    Operation operation = takeOrLeave();
    operation.name(call);
    return operation;
  }

  /** Does as {@link #begin} for a call that never polls. */
  public Operation beginLocally() {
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

  /** Returns an unbound operation, of which the caller must dispose. */
  public Operation take() {
    Operation operation = kept.pollLast();
    return operation != null ? operation : new Operation(this);
  }

  /** Returns the source of staging and scratch memory. */
  public BlockPool blocks() {
    return blocks;
  }

  /** Returns the number of operations started and not finished. */
  public int active() {
    return active;
  }

  /** Counts something in or out that answers peers at any time, with no operation of its own. */
  public void addServices(int change) {
    services += change;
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
    return active > 0 || services > 0;
  }

  void started() {
    active++;
  }

  void finished() {
    active--;
  }

  void recycle(Operation operation) {
    if (kept.size() < KEPT) {
      kept.addLast(operation);
    }
  }
}
