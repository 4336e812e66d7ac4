package tutti.internal.ucx;

import org.jspecify.annotations.Nullable;

/**
 * The process's one UCP worker. A negative result is a UCX status. The calls that start a transfer
 * return 0 if it is already complete, and otherwise a request that will be reported by its slot.
 */
final class Ucp {
  static final int TRUNCATED = -9;
  static final int CANCELLED = -16;

  /** Tutti's own status, below all of UCX's. */
  static final int ABORTED = -127;

  private Ucp() {}

  /**
   * Gives UCX Tutti's defaults for what neither the environment nor a {@code ucx.conf} sets.
   *
   * @param mayHook whether a site that wants memory hooks can safely have them
   */
  static native void setDefaults(boolean mayHook);

  /** Takes the index of a choice of {@code pml_ucx_pipeline}. */
  static native void setPipeline(int choice);

  /** Returns whether {@link #send} takes a callback buffer of this size. */
  static native boolean takesCallback(long bytes);

  /** With {@code copies}, native memory travels as arrays do, so that UCX registers none of it. */
  static native int open(
      int rank, int processes, int localProcesses, long senderMask, boolean copies);

  /** Follows {@link #open}. Either closes all if it fails. */
  static native int createWorker();

  static native void close();

  static native byte @Nullable [] address();

  /** Returns an endpoint. */
  static native long connect(byte[] address);

  /** Starts to flush and close an endpoint, and returns a request for freeIfComplete, or 0. */
  static native long disconnect(long endpoint);

  static native boolean freeIfComplete(long request);

  /** Returns the number of events handled. */
  static native int progress();

  /** Sets the address of the {@link Completions}. */
  static native void reportTo(long completions);

  static native String describe(int status);

  static native long send(
      long endpoint,
      long tag,
      @Nullable Object array,
      long at,
      long bytes,
      boolean synchronous,
      int slot);

  /**
   * Sends a copy synchronously, and below 256 KiB eagerly. Unless it fails, it reports the first
   * slot once a receive has matched. Returns 0 if the bytes have left, or 1 if it will report the
   * second slot when they have.
   */
  static native int sendMarker(
      long endpoint,
      long tag,
      @Nullable Object array,
      long at,
      long bytes,
      int matchedSlot,
      int leftSlot);

  /**
   * Receives the message of a matched probe, or with message 0 posts a receive. Never returns 0.
   */
  static native long receive(
      long message, long tag, long mask, @Nullable Object array, long at, long capacity, int slot);

  static native void cancel(long request);

  static native boolean probe(long tag, long mask, boolean remove);
}
