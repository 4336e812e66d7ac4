package tutti.internal.comm;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.memory.Memory;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.Completion;
import tutti.internal.pml.ReservedTags;
import tutti.internal.pml.Transport;
import tutti.internal.progress.Progress;
import tutti.internal.progress.Waiting;

/**
 * Carries the runtime's own messages, byte arrays of any length, on one of the {@link
 * ReservedTags}. They need no operation and never match the program's receives. A message arrives
 * after all that its sender has sent to the same process before. The caller holds the lock.
 *
 * <p>Only {@link #send}, {@link #receive}, {@link #sendReceive}, {@link #flush} and {@link
 * #advance} wait. The others do not even poll, so they run no listener of the program's.
 */
public final class ServiceChannel {
  private static final long NONE = -1;

  private final Transport transport;
  private final Progress progress;

  // The transport's tags of messages that leave and arrive, and the bits of the latter that count.
  private final long outTag;
  private final long inTag;
  private final long inMask;

  /** The process at the other end, if there is just one. */
  private int peerProcess = CommEndpoint.ANY;

  private boolean offHeap;

  // What a hang report says that a wait is for.
  private @Nullable Communicator reportedCommunicator;
  private int reportedRank;
  private int reportedTag;

  private final ArrayDeque<Message> arrived = new ArrayDeque<>(0);
  private int sending;
  private int receiving;
  private long events;
  private long postedReceive = NONE;
  private @Nullable String error;

  private ServiceChannel(
      Communicators home, Transport transport, long outTag, long inTag, long inMask) {
    this.transport = transport;
    this.outTag = outTag;
    this.inTag = inTag;
    this.inMask = inMask;
    progress = home.executors().operations().progress();
  }

  /** Returns a channel to one rank, which makes its own to this one with the same reserved tag. */
  public static ServiceChannel toRank(Communicators home, CommEndpoint ranks, int rank, int tag) {
    long outTag = ranks.tagTo(rank, tag, true);
    ServiceChannel channel =
        new ServiceChannel(home, ranks.transport(), outTag, ranks.tagFrom(rank, tag, true), -1);
    channel.peerProcess = ranks.process(rank);
    return channel;
  }

  /** Returns a channel to a peer on {@link ReservedTags#leaders}. A hang report names all three. */
  public static ServiceChannel toPeer(Communicator communicator, int rank, int tag) {
    ServiceChannel channel =
        toRank(communicator.home(), communicator.peers(), rank, ReservedTags.leaders(tag));
    channel.reportedCommunicator = communicator;
    channel.reportedRank = rank;
    channel.reportedTag = tag;
    return channel;
  }

  /**
   * Returns a channel among the job's ranks, whose messages have a kind and a sender.
   *
   * @param offHeap whether to copy messages through direct buffers, so that the transport takes no
   *     pooled memory for them, which a leak check would count
   */
  public static ServiceChannel ofJob(Communicator world, int tag, boolean offHeap) {
    long inTag = onBootstrapContext(tag);
    long outTag = inTag | (long) world.rank << CommEndpoint.RANK_SHIFT;
    long mask = ~((ReservedTags.KINDS - 1L) << CommEndpoint.TAG_SHIFT | CommEndpoint.RANK_BITS);
    ServiceChannel channel =
        new ServiceChannel(world.home(), world.channel().router(), outTag, inTag, mask);
    channel.offHeap = offHeap;
    return channel;
  }

  /** Returns a channel among the processes of all jobs, whose messages have kind and sender 0. */
  public static ServiceChannel ofAllJobs(Communicators home, Transport router, int tag) {
    return new ServiceChannel(home, router, onBootstrapContext(tag), onBootstrapContext(tag), -1);
  }

  private static long onBootstrapContext(int tag) {
    return ReservedTags.INTERNAL_BIT
        | (long) tag << CommEndpoint.TAG_SHIFT
        | ReservedTags.BOOTSTRAP_CONTEXT;
  }

  /** Sends to the other end. A small message does not wait for its receive. */
  public void send(byte[] body) {
    startSend(peerProcess, 0, body, false);
    flush();
  }

  /** Sends to the other end, and returns its next message. */
  public byte[] sendReceive(byte[] ours) {
    startSend(peerProcess, 0, ours, false);
    byte[] theirs = receive();
    flush();
    return theirs;
  }

  /** Waits for the next message. */
  public byte[] receive() {
    return receive(0);
  }

  /** Waits for the next message whose tag differs from this channel's at most in the given bits. */
  public byte[] receive(int ignoredBits) {
    long mask = inMask & ~((long) ignoredBits << CommEndpoint.TAG_SHIFT);
    for (long idle = 0; !startReceive(mask); ) {
      idle = advance(idle);
    }
    for (long idle = 0; arrived.isEmpty(); ) {
      idle = advance(idle);
    }
    return arrived.remove().body;
  }

  /** Waits until every send has completed. */
  public void flush() {
    for (long idle = 0; sending > 0; ) {
      idle = advance(idle);
    }
  }

  /** Takes one turn of a wait, as {@link Waiting#advance} does. Throws if a transfer failed. */
  public long advance(long idle) {
    long next = progress.waiting.advanceFor(reportedCommunicator, reportedRank, reportedTag, idle);
    if (error != null) {
      throw new Failure(ErrorClass.OTHER, error);
    }
    return next;
  }

  /**
   * Starts a send. The array must not change until it has completed.
   *
   * @param kind below {@link ReservedTags#KINDS}
   * @param synchronous whether to complete only once the receiver has taken the message
   */
  public void startSend(int process, int kind, byte[] body, boolean synchronous) {
    Message message = new Message(outTag | (long) kind << CommEndpoint.TAG_SHIFT, body);
    if (message.direct != null) {
      message.direct.put(0, body);
    }
    events++;
    if (!transport.send(
        process, message.tag, message.array(), message.at(), body.length, synchronous, message)) {
      sending++;
    }
  }

  /**
   * Starts to receive all that has come, and returns a message that has arrived whole, if any. One
   * with a body needs a poll in between, so messages may overtake each other.
   */
  public @Nullable Message next() {
    while (startReceive(inMask)) {}
    return arrived.poll();
  }

  private boolean startReceive(long mask) {
    Completion found = transport.probe(inTag, mask, false);
    if (found == null) {
      return false;
    }
    // Memory may run out here, and a message taken out of matching must be received.
    Message message = new Message(found.tag, new byte[Math.toIntExact(found.bytes)]);
    long handle = Objects.requireNonNull(transport.probe(message.tag, -1, true)).message;
    events++;
    if (message.body.length == 0) {
      arrived.add(message);
    } else {
      receiving++;
    }
    transport.receiveMatched(handle, message.array(), message.at(), message.body.length, message);
    return true;
  }

  /** Returns whether a message is there to be received. */
  public boolean hasMessage() {
    return transport.probe(inTag, inMask, false) != null;
  }

  /** Returns whether a poll has yet to find that some send has completed. */
  public boolean isSending() {
    return sending > 0;
  }

  /** Returns whether {@link #next} has started to receive a body that has not arrived whole. */
  public boolean isReceiving() {
    return receiving > 0;
  }

  /** Returns a number that grows whenever one of its transfers starts or ends. */
  public long events() {
    return events;
  }

  /** Sends to the other end, and then runs one of two actions, at once or from a poll. */
  public void sendThen(byte[] body, Runnable then, Consumer<Failure> failed) {
    try {
      if (!transport.send(peerProcess, outTag, body, 0, body.length, false, run(then, failed))) {
        return;
      }
    } catch (Failure failure) {
      failed.accept(failure);
      return;
    }
    then.run();
  }

  /** Posts the one receive, for a message that fits, and then runs one of two actions likewise. */
  public void receiveThen(byte[] into, Runnable then, Consumer<Failure> failed) {
    try {
      postedReceive =
          transport.receive(peerProcess, inTag, inMask, into, 0, into.length, run(then, failed));
    } catch (Failure failure) {
      failed.accept(failure);
    }
  }

  /** Has a later poll fail the posted receive, if any, since Finalize has begun. */
  public void cancelReceive() {
    if (postedReceive != NONE) {
      transport.cancel(postedReceive);
    }
  }

  private Transport.Listener run(Runnable then, Consumer<Failure> failed) {
    return outcome -> {
      postedReceive = outcome.received ? NONE : postedReceive;
      if (outcome.cancelled) {
        failed.accept(new Failure(ErrorClass.OTHER, "Finalize has begun, and a rank is missing"));
      } else if (outcome.error != null) {
        failed.accept(new Failure(ErrorClass.OTHER, outcome.error));
      } else {
        then.run();
      }
    };
  }

  /** A message. While the transport holds it as a listener, its memory stays reachable. */
  public final class Message implements Transport.Listener {
    private final long tag;
    private final byte[] body;
    private final @Nullable ByteBuffer direct;

    private Message(long tag, byte[] body) {
      this.tag = tag;
      this.body = body;
      direct = offHeap ? ByteBuffer.allocateDirect(body.length) : null;
    }

    public int kind() {
      return CommEndpoint.tagOf(tag) % ReservedTags.KINDS;
    }

    public int sender() {
      return CommEndpoint.sourceOf(tag);
    }

    public byte[] body() {
      return body;
    }

    /** Nobody waits for the receive of an empty message, so it must take no pooled memory. */
    private byte @Nullable [] array() {
      return direct != null || body.length == 0 ? null : body;
    }

    private long at() {
      return direct != null ? Memory.addressOf(direct) : 0;
    }

    @Override
    public void completed(Completion completion) {
      events++;
      error = error != null ? error : completion.error;
      if (!completion.received) {
        sending--;
      } else if (body.length > 0) {
        receiving--;
        if (completion.error == null && !completion.cancelled) {
          if (direct != null) {
            direct.get(0, body);
          }
          arrived.add(this);
        }
      }
    }
  }
}
