package tutti.internal.pml;

import org.jspecify.annotations.Nullable;

/**
 * A transport among the processes of one host, with a fast path on which a message is one native
 * call. There a buffer is an array or direct buffer and an offset in bytes, a type is what {@link
 * tutti.internal.memory.Memory#typeOf} returns for it, and a mode is one of {@link
 * tutti.internal.progress.IdleStrategy}'s.
 */
public interface LocalTransport extends Transport {
  /** The transfer has not started, for lack of memory or because of {@link #AT_ONCE}. */
  long DECLINED = Long.MIN_VALUE;

  /** One more mode for a send: it is complete at once, or declined. */
  int AT_ONCE = -1;

  /** Publishes what the host's other processes need to attach. */
  void publish();

  /**
   * Connects to the host's processes after start-up's exchange. The transport can be used only if
   * this succeeds on all of them.
   *
   * @return null, or the reason why this process cannot and the remedy
   */
  @Nullable String attach();

  /**
   * Returns the way to other jobs on this host, given a number that the launcher has given to no
   * other process of any job.
   */
  Connectable toOtherJobs(int serial);

  /**
   * Starts a standard send, and waits for as long as the mode allows.
   *
   * @return 0 or more if it is complete, {@link #DECLINED}, or else the complement of a request id,
   *     which the caller must pass to {@link #keep} before anything polls, and later to {@link
   *     #listen} or {@link #await}
   */
  long startSend(
      int process, long tag, @Nullable Object buffer, int type, long at, long bytes, int mode);

  /**
   * Does as {@link #startSend} for a receive. If that is complete, it returns a <em>summary</em> of
   * the message, which spares further native calls: its tag, with the size in place of the context.
   */
  long startReceive(
      int process,
      long tag,
      long mask,
      @Nullable Object buffer,
      int type,
      long at,
      long capacity,
      int mode);

  /** Sets the size of the longest standard send that does not wait for its receive. */
  void setEagerLimit(int bytes);

  /** Keeps the buffer of an unfinished transfer reachable. */
  void keep(long requestId, @Nullable Object buffer, long capacity);

  /**
   * Makes an unfinished receive into an array put the rest of its message into another, as if that
   * had been its buffer. Returns how many bytes the first has got.
   */
  long redirect(long requestId, Object array, long at);

  /**
   * Sets the listener of an unfinished transfer, which may hear at once if that has ended
   * meanwhile.
   */
  void listen(long requestId, Listener listener);

  /**
   * Waits in mode BLOCK for a transfer that has no listener. Returns its summary if it has
   * succeeded, and otherwise a negative number, having changed nothing about it.
   */
  long await(long requestId);

  /** Waits for a message in mode BLOCK, and returns its summary or a negative number. */
  long awaitMessage(int process, long tag, long mask);

  /** Returns a message's size, from the summary that the transport's last call has returned. */
  long sizeOf(long summary);
}
