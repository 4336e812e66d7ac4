package tutti.internal.comm;

import org.jspecify.annotations.Nullable;
import tutti.internal.operation.Operation;
import tutti.internal.operation.OperationPool;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.LocalTransport;
import tutti.internal.progress.Progress;

/**
 * What the fast path of messages needs of a communicator whose ranks share the local transport. A
 * message that completes inside its call retains nothing and so needs no {@link Operation}; one
 * that does not becomes one before any general path runs.
 *
 * <p>The fields are public because a rank that is bound to one core waits while the JIT compiler
 * works on each accessor and each level of calls.
 */
public final class FastMessages {
  public final Progress progress;
  public final LocalTransport transport;
  public final int size;

  /** Each rank's process, at the rank plus one, so that {@link CommEndpoint#ANY} maps to itself. */
  public final int[] processes;

  /** By rank: the transport's tag of a message to it, without the program's tag. */
  public final long[] envelopes;

  public final int context;

  /** Whether the program has freed the communicator. It changes under the lock. */
  public boolean freed;

  private final Communicator communicator;
  private final OperationPool operations;
  private final CommEndpoint channel;

  FastMessages(Communicator communicator, OperationPool operations, LocalTransport transport) {
    this.communicator = communicator;
    this.operations = operations;
    this.transport = transport;
    progress = operations.progress();
    channel = communicator.channel();
    size = channel.size();
    context = channel.context();
    processes = new int[size + 1];
    envelopes = new long[size];
    processes[0] = CommEndpoint.ANY;
    for (int rank = 0; rank < size; rank++) {
      processes[rank + 1] = channel.process(rank);
      envelopes[rank] = channel.tagTo(rank, 0, false);
    }
  }

  /**
   * Returns the operation of a transfer that the transport has left unfinished. The caller holds
   * the buffer's arena, so the operation's own hold cannot fail.
   */
  public Operation adopt(
      String call,
      boolean sends,
      long unfinished,
      @Nullable Object buffer,
      long bytes,
      int peer,
      int tag) {
    transport.keep(~unfinished, buffer, bytes);
    return adoptKept(call, sends, ~unfinished, buffer, bytes, peer, tag);
  }

  /** Does the same once the transport keeps the buffer, which then matters only for its arena. */
  public Operation adoptKept(
      String call,
      boolean sends,
      long requestId,
      @Nullable Object buffer,
      long bytes,
      int peer,
      int tag) {
    Operation operation = operations.take();
    operation.route(communicator, channel, sends ? MessageDriver.SEND : MessageDriver.RECEIVE);
    operation.adopt(call, sends, requestId, bytes, peer, tag);
    (sends ? operation.input() : operation.output()).holdArenaOf(buffer);
    transport.listen(requestId, operation);
    return operation;
  }
}
