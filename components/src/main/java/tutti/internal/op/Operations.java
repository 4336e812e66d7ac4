package tutti.internal.op;

import java.util.ArrayDeque;
import tutti.internal.memory.BlockPool;

/** Lends {@link Operation}s, so that a call allocates nothing, and counts those in flight. */
public final class Operations {
  private static final int KEPT = 1024;

  private final BlockPool blocks = new BlockPool();
  private final ArrayDeque<Operation> kept = new ArrayDeque<>();
  private final Progress progress = new Progress();
  private int active;
  private int services;

  /** Takes the lock and an operation for a call that communicates. Closing it gives both back. */
  public Operation begin() {
    progress.enter();
    return takeOrLeave();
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
