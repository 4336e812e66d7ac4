package tutti.internal.gpu.nccl;

import tutti.internal.operation.Operation;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.ReservedTags;
import tutti.internal.pml.Transport;

/**
 * The empty message by which a rank makes the others join an exchange that a persistent run could
 * have skipped. Every rank that joins sends one to each neighbour in the {@link Tree}.
 */
final class ExchangeRequest {
  private ExchangeRequest() {}

  static void send(Operation operation) {
    CommEndpoint channel = operation.channel();
    for (int peer : Tree.neighbours(channel.rank(), channel.size())) {
      long tag = channel.tagTo(peer, tagOf(operation), true);
      channel
          .transport()
          .send(channel.process(peer), tag, null, 0, 0, false, Transport.Listener.NONE);
    }
  }

  static boolean hasArrived(Operation operation) {
    CommEndpoint channel = operation.channel();
    long tag = channel.tagFrom(CommEndpoint.ANY, tagOf(operation), true);
    long mask = CommEndpoint.mask(CommEndpoint.ANY, tagOf(operation));
    return channel.transport().probe(tag, mask, false) != null;
  }

  /** Receives the neighbours' requests, which all have sent once the exchange is over. */
  static void discard(Operation operation) {
    CommEndpoint channel = operation.channel();
    for (int peer : Tree.neighbours(channel.rank(), channel.size())) {
      long tag = channel.tagFrom(peer, tagOf(operation), true);
      channel
          .transport()
          .receive(channel.process(peer), tag, -1, null, 0, 0, Transport.Listener.NONE);
    }
  }

  private static int tagOf(Operation operation) {
    return ReservedTags.exchangeRequest(operation.tag());
  }
}
