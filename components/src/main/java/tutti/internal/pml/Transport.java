package tutti.internal.pml;

import org.jspecify.annotations.Nullable;
import tutti.internal.progress.Poller;

/**
 * Moves contiguous bytes between the job's processes, matched by 64-bit tag in the order sent.
 * Memory is named as in {@link tutti.internal.memory.Memory}, and the caller keeps it alive until
 * completion. A message above 64 KiB may also be {@link tutti.internal.datatype.Layout#scattered},
 * and one above 1 MiB a {@link tutti.internal.memory.CallbackBuffer}, whose errors its owner
 * reports. Listeners are called only from {@link #poll}.
 */
public interface Transport extends Poller {
  /** Is called when a transfer completes. */
  interface Listener {
    /** For a transfer that nobody waits for. */
    Listener NONE =
        new Listener() {
          @Override
          public void completed(Completion completion) {}
        };

    /** Reports on one transfer. The completion is valid only during the call. */
    void completed(Completion completion);
  }

  /**
   * Starts a send.
   *
   * @param synchronous whether to complete only once a receive has matched
   * @return true if it is already complete, in which case the listener is not called
   */
  boolean send(
      int process,
      long tag,
      @Nullable Object array,
      long at,
      long bytes,
      boolean synchronous,
      Listener listener);

  /**
   * Posts a receive for tags equal to {@code tag} under {@code mask}, and returns its request id.
   *
   * @param process the only process whose messages can match, or {@link CommEndpoint#ANY}
   */
  long receive(
      int process,
      long tag,
      long mask,
      @Nullable Object array,
      long at,
      long capacity,
      Listener listener);

  /** Receives the message that a matched {@link #probe} removed. */
  void receiveMatched(
      long message, @Nullable Object array, long at, long capacity, Listener listener);

  /** Cancels a receive that has not completed, unless a message has matched it. */
  void cancel(long requestId);

  /**
   * Looks for an unexpected message without polling.
   *
   * @param remove whether to take the message out of matching, as a matched probe does
   * @return its tag, size and handle, valid until the next call, or null
   */
  @Nullable Completion probe(long tag, long mask, boolean remove);

  /**
   * Moves bytes as a poll does, but calls no listener until the next poll. Returns whether any
   * moved.
   */
  boolean pump();

  /** Cancels receives, drops unexpected messages, and starts to flush and close connections. */
  void disconnect();

  /** Returns whether the connections that began to close have closed. It needs polling. */
  boolean isDisconnected();

  /** Frees everything, once no peer will send to this process again. */
  void close();
}
