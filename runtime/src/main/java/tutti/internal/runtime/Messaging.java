package tutti.internal.runtime;

import org.jspecify.annotations.Nullable;
import tutti.internal.op.Driver;
import tutti.internal.op.Operand;
import tutti.internal.op.Operation;
import tutti.internal.pml.Channel;
import tutti.internal.pml.Outcome;

/** The drivers of point-to-point operations. Each is one transfer on the transport. */
public enum Messaging implements Driver {
  /** A standard or ready send. */
  SEND,
  /** A send that completes only once it is matched. */
  SYNCHRONOUS_SEND,
  /** A receive. */
  RECEIVE,
  /** A receive of the message whose handle is the operation's ticket. */
  RECEIVE_CLAIMED,
  /** Any transfer with {@link #PROC_NULL}. */
  NOBODY;

  /** The rank that stands for no peer. */
  public static final int PROC_NULL = -2;

  @Override
  public void start(Operation operation) {
    Channel channel = operation.channel();
    int peer = operation.peer();
    int tag = operation.tag();
    Operand room = operation.output();
    if (operation.failure() != null && this != RECEIVE_CLAIMED) {
      // Its device memory failed it. Only a claimed message cannot wait for another receive.
      operation.finish();
    } else if (this == SEND || this == SYNCHRONOUS_SEND) {
      Operand message = operation.input();
      if (channel
          .transport()
          .send(
              channel.processes()[peer],
              channel.tagTo(peer, tag, false),
              message.array(),
              message.at(),
              message.bytes(),
              this == SYNCHRONOUS_SEND,
              operation)) {
        operation.finish();
      }
    } else if (this == RECEIVE) {
      operation.setTicket(
          channel
              .transport()
              .receive(
                  channel.process(peer),
                  channel.tagFrom(peer, tag, false),
                  Channel.mask(peer, tag),
                  room.array(),
                  room.at(),
                  room.bytes(),
                  operation));
    } else if (this == RECEIVE_CLAIMED) {
      channel
          .transport()
          .receiveClaimed(operation.ticket(), room.array(), room.at(), room.bytes(), operation);
    } else {
      operation.matched(PROC_NULL, Channel.ANY, 0);
      operation.finish();
    }
  }

  @Override
  public void cancel(Operation operation) {
    if (this == RECEIVE) {
      operation.channel().transport().cancel(operation.ticket());
    }
  }

  /** Looks for a message without polling. See {@link tutti.internal.pml.Transport#probe}. */
  public static @Nullable Outcome probe(Channel channel, int source, int tag, boolean claim) {
    return channel
        .transport()
        .probe(channel.tagFrom(source, tag, false), Channel.mask(source, tag), claim);
  }
}
