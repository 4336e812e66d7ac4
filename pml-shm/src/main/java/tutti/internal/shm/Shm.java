package tutti.internal.shm;

import org.jspecify.annotations.Nullable;

/**
 * The C half of the transport. A peer is an index among the host's processes. A type is what {@link
 * tutti.internal.memory.Memory#typeOf} returns, and a mode one of {@link
 * tutti.internal.progress.IdleStrategy}'s.
 */
final class Shm {
  /** By default, the longest message that can be sent before its receive is posted. */
  static final int EAGER_BYTES = 64 << 10;

  /** What a rank keeps of one sender's unexpected messages before it first throttles it. */
  static final int FIRST_BACKLOG_LIMIT = 1 << 20;

  /** Where a segment's flag for each sender begins. */
  static final int FLAGS_OFFSET = 256;

  // Results that are neither a request id nor a summary.
  static final int NOTHING = -1;
  static final int MOVED = -2;
  static final int NO_MEMORY = -3;

  /** Where a result holds a message's size. All ones stand for {@link #lastBytes}. */
  static final int SIZE_BITS = 0xffff;

  // How a transfer ended, above the size in what poll returns.
  static final int SENT = 0;
  static final int RECEIVED = 1;
  static final int TRUNCATED = 2;
  static final int CANCELLED = 3;
  static final int ABORTED = 4;
  static final int STATUS_BITS = 7;
  static final int STATUS_SHIFT = 16;

  /** The bit by which {@link #poll} says that another transfer has ended too. */
  static final int MORE = 1 << 19;

  static final int ID_SHIFT = 20;

  private Shm() {}

  /** Returns false if out of memory. {@link #close} must follow either way. */
  static native boolean open(int self, int[] processes);

  /**
   * Takes the addresses of a peer's segment and of the rings from and to that peer, and the place
   * of the latter in its file.
   */
  static native void connect(
      int peer, long header, long in, long out, int descriptor, long offset, long ringBytes);

  /** Does as {@link #connect} for a process of another job. Returns false if out of memory. */
  static native boolean addPeer(
      int process, long in, long out, int descriptor, long offset, long ringBytes);

  /** Starts or stops to read the ring from such a process. */
  static native void setAdmitted(int process, boolean admitted);

  /** Frees the ring to such a process. Returns false if its rings may not be unmapped yet. */
  static native boolean releasePeer(int process);

  /** Sets the table in which Java keeps each transfer's array, by request id. */
  static native boolean grow(@Nullable Object[] arrays, int capacity);

  static native void close();

  /** Returns as {@link tutti.internal.pml.LocalTransport#startSend}, and does not wait. */
  static native long send(
      int process,
      long tag,
      @Nullable Object array,
      int type,
      long at,
      long bytes,
      boolean synchronous);

  /**
   * Receives the message of a matched probe, or if {@code message} is 0 the first that matches.
   * Only poll completes it.
   */
  static native long receive(
      int process,
      long tag,
      long mask,
      long message,
      @Nullable Object array,
      int type,
      long at,
      long capacity);

  /**
   * Returns as {@link #poll} if a transfer that a fast path has started has ended, and no other
   * awaits a poll. Otherwise a poll will report its end.
   */
  static native long report(int requestId);

  /** Takes the transfer's buffer too, which spares a look at the table. */
  static native long await(int requestId, @Nullable Object buffer);

  static native void cancel(int requestId);

  static native long redirect(int requestId, Object array, int type, long at);

  /** Returns a message's summary, or {@link #NOTHING}. It does not read the rings. */
  static native long probe(long tag, long mask, boolean remove);

  static native boolean pump();

  /**
   * Returns the request id, the status and the size of a transfer that has ended, or a negative
   * result.
   */
  static native long poll(int mode);

  /** Returns the tag of the message that was last reported. */
  static native long lastTag();

  /** Returns the size of the message that was last reported. */
  static native long lastBytes();

  /** Returns the handle of the message that probe last found. */
  static native long lastMessage();

  /** Returns whether anything waits for space in a ring. */
  static native boolean isSending();
}
