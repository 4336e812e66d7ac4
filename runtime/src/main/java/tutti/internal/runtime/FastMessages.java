package tutti.internal.runtime;

import org.jspecify.annotations.Nullable;
import tutti.internal.memory.Memory;
import tutti.internal.op.IdleStrategy;
import tutti.internal.op.Operation;
import tutti.internal.op.Operations;
import tutti.internal.op.Progress;
import tutti.internal.pml.Channel;
import tutti.internal.pml.LocalTransport;
import tutti.internal.pml.Transport;

/**
 * The fast path of messages on a communicator whose ranks share the local transport. A message that
 * completes inside its call retains nothing and so needs no {@link Operation}; a receive that does
 * not becomes one before the lock is released.
 *
 * <p>It takes only right arguments without gaps, on an array or a direct buffer, and reports no
 * mistake: it declines, and the caller takes the general path. Its methods are few and flat,
 * because a rank that is bound to one core waits for the JIT compiler.
 */
public final class FastMessages {
  private final Communicator communicator;
  private final Operations operations;
  private final Progress progress;
  private final Channel channel;
  private final LocalTransport transport;
  private final int[] processes;

  /** By rank: the transport's tag of a message to it, but for the user's tag. */
  private final long[] envelopes;

  private final int context;

  FastMessages(Communicator communicator, Operations operations, LocalTransport transport) {
    this.communicator = communicator;
    this.operations = operations;
    this.transport = transport;
    progress = operations.progress();
    channel = communicator.channel();
    processes = channel.processes();
    context = channel.context();
    envelopes = new long[processes.length];
    for (int rank = 0; rank < envelopes.length; rank++) {
      envelopes[rank] = channel.tagTo(rank, 0, false);
    }
  }

  /** Takes the lock, which {@link #leave} must release, or declines. */
  public boolean enter() {
    if (!progress.tryEnter()) {
      return false;
    }
    if (communicator.isFreed()) {
      progress.leave();
      return false;
    }
    return true;
  }

  public void leave() {
    progress.leave();
  }

  /** Sends a whole message if that needs no waiting, or declines. */
  public boolean send(@Nullable Object buffer, long bytes, int dest, int tag) {
    int type = Memory.typeOf(buffer, bytes, false);
    if (buffer == null || type == Memory.UNKNOWN || (bytes | tag) < 0) {
      return false;
    }
    if (dest < 0 || dest >= processes.length) {
      return dest == Messaging.PROC_NULL;
    }
    long envelope = envelopes[dest] | (long) tag << Channel.TAG_SHIFT;
    return transport.trySend(processes[dest], envelope, buffer, type, bytes);
  }

  /** Returns the buffer's type for {@link #receive}, or {@link Memory#UNKNOWN} to decline. */
  public int checkReceive(@Nullable Object buffer, long room, int source, int tag) {
    return room < 0 || source < Messaging.PROC_NULL || source >= processes.length || tag < -1
        ? Memory.UNKNOWN
        : Memory.typeOf(buffer, room, true);
  }

  /**
   * Posts a receive from a rank or from any.
   *
   * @param waits whether the call blocks
   * @return the size of the message, which has the {@link #matchedTag}, or else a negative number
   *     for {@link #adopt}
   */
  public long receive(Object buffer, int type, long room, int source, int tag, boolean waits) {
    boolean blocks = waits && progress.blockingMode() == IdleStrategy.BLOCK;
    return transport.tryReceive(
        source < 0 ? Channel.ANY : processes[source],
        (long) tag << Channel.TAG_SHIFT & Channel.TAG_BITS
            | (long) source << Channel.RANK_SHIFT & Channel.RANK_BITS
            | context,
        Channel.mask(source, tag),
        buffer,
        type,
        room,
        blocks ? IdleStrategy.BLOCK : IdleStrategy.POLL);
  }

  /** Returns the active operation of a receive that was left unfinished. */
  public Operation adopt(String call, long unfinished, long room, int source, int tag) {
    Operation operation = operations.take();
    operation.adoptReceive(call, communicator, channel, Messaging.RECEIVE, source, tag, room);
    operation.setTicket(~unfinished);
    transport.listen(~unfinished, operation);
    return operation;
  }

  /** Waits for a message for some milliseconds, and returns its size, or -1 to decline. */
  public long probe(int source, int tag) {
    if (source < Channel.ANY
        || source >= processes.length
        || tag < Channel.ANY
        || progress.blockingMode() != IdleStrategy.BLOCK) {
      return -1;
    }
    return transport.awaitMessage(
        source < 0 ? Channel.ANY : processes[source],
        channel.tagFrom(source, tag, false),
        Channel.mask(source, tag),
        IdleStrategy.BLOCK);
  }

  /** Returns the {@link Transport}'s tag of the message that was just received or found. */
  public long matchedTag() {
    return transport.matchedTag();
  }
}
