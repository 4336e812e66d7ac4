package tutti.internal.pml;

import org.jspecify.annotations.Nullable;

/**
 * A transport among the processes of one job on one host, with a fast path on which a message is
 * one native call. There a buffer is a whole array or direct buffer, a type is what {@link
 * tutti.internal.memory.Memory#typeOf} has said of it, and a mode is one of {@link
 * tutti.internal.op.IdleStrategy}'s.
 */
public interface LocalTransport extends Transport {
  /** Publishes what the host's other processes need to attach. */
  void publish();

  /**
   * Connects to the host's processes after start-up's exchange. The transport can be used only if
   * this succeeds on all of them.
   *
   * @return null, or the reason why this process cannot and the remedy
   */
  @Nullable String attach();

  /** Sends a whole message if that needs no waiting. Otherwise does nothing, and returns false. */
  boolean trySend(int process, long tag, Object buffer, int type, long bytes);

  /**
   * Posts a receive, and waits for as long as the mode allows.
   *
   * @return the size of the message if it came whole; otherwise the complement of a ticket, which
   *     the caller must pass to {@link #listen} before anything polls
   */
  long tryReceive(int process, long tag, long mask, Object buffer, int type, long room, int mode);

  /** Sets who hears how a receive ends that {@link #tryReceive} left unfinished. */
  void listen(long ticket, Listener listener);

  /** Waits for a message for as long as the mode allows, and returns its size or -1. */
  long awaitMessage(int process, long tag, long mask, int mode);

  /** Returns the tag of the message whose size the last of those two methods returned. */
  long matchedTag();
}
