package tutti.internal.calls;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.MessageDriver;
import tutti.internal.operation.Operation;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.Completion;
import tutti.internal.progress.InterruptibleCondition;
import tutti.internal.progress.Progress;

/**
 * A communicator's receives that choose their memory once they know the message's size. Nothing is
 * posted before then, so one that gives up loses no message. Those that do not block wait in a
 * queue, and match before any that is made later.
 */
public final class ProbedReceives<X extends Exception> {
  public static final long NO_TIMEOUT = Long.MAX_VALUE;

  private static final AtomicInteger QUEUED_ANYWHERE = new AtomicInteger();

  /** Where a message is to go. */
  public interface Target {
    /** Returns memory for so many bytes. If it throws, the message stays for another receive. */
    Object memoryFor(long bytes, boolean hasPeer);

    /** Returns how many items that memory holds. */
    int count();

    TypeHandle type();
  }

  /** A receive that does not block. The runtime's lock guards it. */
  public final class Queued {
    private final String call;
    private final Communicator communicator;
    private final int source;
    private final int tag;
    private final Target target;
    private volatile @Nullable RequestHandle<X> request;
    private volatile @Nullable Throwable thrown;

    private Queued(String call, Communicator communicator, int source, int tag, Target target) {
      this.communicator = communicator;
      this.call = call;
      this.source = source;
      this.tag = tag;
      this.target = target;
    }

    private boolean accepts(long envelope) {
      return (source == CommEndpoint.ANY || source == CommEndpoint.sourceOf(envelope))
          && (tag == CommEndpoint.ANY || tag == CommEndpoint.tagOf(envelope));
    }

    /** Returns whether it has left the queue, by a match or an error. */
    public boolean isMatched() {
      return request != null || thrown != null;
    }

    /** Returns the transfer that the match has started, or null if that has failed. */
    public @Nullable RequestHandle<X> request() {
      return request;
    }

    /** Waits until it has left the queue, and throws why the match has failed, if it has. */
    public void awaitMatch() throws X {
      Progress progress = MpiState.enter(comm.evenIfFreed, call);
      try {
        Arrival arrival = new Arrival(comm, communicator.peers(), source, tag, 0, NO_TIMEOUT);
        BooleanSupplier mayBeOver = () -> !queue.contains(this) || arrival.getAsBoolean();
        match();
        for (long idle = 0; queue.contains(this); match()) {
          idle = progress.waiting.advanceUntil(mayBeOver, communicator, source, tag, idle);
        }
      } catch (Failure failure) {
        throw comm.evenIfFreed.raise(call, failure);
      } finally {
        progress.leave();
      }
      if (thrown instanceof Failure failure) {
        throw comm.evenIfFreed.raise(call, failure);
      }
      comm.nullRequest().throwIfFailed(call, thrown);
    }

    public ProbedReceives<X> queue() {
      return ProbedReceives.this;
    }

    /** Takes it out of the queue, and returns false if it has left or its message has come. */
    public boolean withdraw() throws X {
      Progress progress = MpiState.enter(comm, "cancel");
      try {
        match();
        return queue.remove(this);
      } finally {
        recount();
        progress.leave();
      }
    }
  }

  private record Arrival(
      CommHandle<?> comm, CommEndpoint channel, int source, int tag, long start, long timeoutNanos)
      implements InterruptibleCondition {
    @Override
    public boolean getAsBoolean() {
      return comm.isNull() || isLate() || MessageDriver.probe(channel, source, tag, false) != null;
    }

    @Override
    public boolean hasDeadline() {
      return timeoutNanos != NO_TIMEOUT;
    }

    boolean isLate() {
      return hasDeadline() && System.nanoTime() - start >= timeoutNanos;
    }
  }

  private final CommHandle<X> comm;
  private final Set<Queued> queue = new LinkedHashSet<>();
  private volatile int queued;

  public ProbedReceives(CommHandle<X> comm) {
    this.comm = comm;
  }

  /** Returns whether any communicator has a queued receive, which is not yet an operation. */
  public static boolean hasQueuedAnywhere() {
    return QUEUED_ANYWHERE.get() > 0;
  }

  /** Returns whether a receive that is posted now could overtake one of these. */
  public boolean hasQueued() {
    return queued > 0;
  }

  /**
   * Receives a message. Returns null if none has come when the time is over or the thread is
   * interrupted, whose status stays set.
   */
  public @Nullable CallStatus receive(
      String call, int source, int tag, Target target, long timeoutNanos) throws X {
    if (timeoutNanos == NO_TIMEOUT && !Thread.currentThread().isInterrupted()) {
      CallStatus status = FastPointToPoint.tryProbedReceive(comm, this, call, source, tag, target);
      if (status != null) {
        return status;
      }
    }
    try (Operation operation = MpiState.begin(call)) {
      Progress progress = operation.pool().progress();
      Communicator communicator = checked(source, tag);
      long start = timeoutNanos == NO_TIMEOUT ? 0 : System.nanoTime();
      Arrival arrival = new Arrival(comm, communicator.peers(), source, tag, start, timeoutNanos);
      boolean polled = false;
      for (long idle = 0; ; polled = true) {
        if (Thread.currentThread().isInterrupted()) {
          return null;
        }
        match();
        if (bind(operation, source, tag, target, null)) {
          operation.run();
          return CallStatus.of(operation);
        } else if (polled && arrival.isLate()) {
          return null;
        }
        idle = progress.waiting.advanceUntil(arrival, communicator, source, tag, idle);
      }
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    }
  }

  /**
   * Describes a message that no queued receive will take. Returns null only if it does not wait.
   */
  public @Nullable CallStatus probe(String call, int source, int tag, boolean waits) throws X {
    if (queued == 0 || source == MessageDriver.PROC_NULL) {
      return PointToPoint.probe(comm, call, source, tag, waits, null);
    }
    Progress progress = MpiState.enter(comm, call);
    try {
      Communicator communicator = checked(source, tag);
      Arrival arrival = new Arrival(comm, communicator.peers(), source, tag, 0, NO_TIMEOUT);
      progress.waiting.pollWithoutWaiting();
      for (long idle = 0; ; ) {
        match();
        Completion found = unclaimed(comm.live().peers(), source, tag, null);
        if (found != null) {
          return new CallStatus(
              CommEndpoint.sourceOf(found.tag), CommEndpoint.tagOf(found.tag), found.bytes);
        } else if (!waits) {
          progress.waiting.testFor(communicator, source, tag);
          return null;
        }
        idle = progress.waiting.advanceUntil(arrival, communicator, source, tag, idle);
      }
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /** Queues a receive. Somebody must call {@link #match} until it has left the queue. */
  public Queued post(String call, int source, int tag, Target target) throws X {
    Progress progress = MpiState.enter(comm, call);
    try {
      Queued receive = new Queued(call, checked(source, tag), source, tag, target);
      queue.add(receive);
      recount();
      return receive;
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  private void recount() {
    QUEUED_ANYWHERE.addAndGet(queue.size() - queued);
    queued = queue.size();
  }

  private Communicator checked(int source, int tag) {
    Communicator communicator = comm.live();
    PointToPoint.checkPeer(communicator, source, true);
    PointToPoint.checkTag(tag, true);
    return communicator;
  }

  /** Starts the queued receives whose messages have come. The caller holds the lock. */
  public void match() {
    if (queued == 0) {
      return;
    }
    Queued unmatched = null;
    for (Iterator<Queued> each = queue.iterator(); each.hasNext(); ) {
      Queued it = each.next();
      // It must not overtake the one that it equals.
      if (unmatched != null && unmatched.source == it.source && unmatched.tag == it.tag) {
        continue;
      }
      start(it);
      if (it.isMatched()) {
        each.remove();
      } else {
        unmatched = it;
      }
    }
    recount();
  }

  private void start(Queued receive) {
    Operation operation = MpiState.runtime().operations().take();
    try {
      operation.observation().setCall(receive.call);
      if (bind(operation, receive.source, receive.tag, receive.target, receive)) {
        receive.request = RequestHandle.started(comm.evenIfFreed, operation);
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      receive.thrown = e;
    } finally {
      operation.disposeUnlessKept();
    }
  }

  /**
   * Returns the first message that matches, unless a queued receive has the right to it. The start
   * of a transfer may poll, so a message can come after {@link #match} has passed its receive.
   *
   * @param own the caller's place in the queue, or null if that is behind all
   */
  private @Nullable Completion unclaimed(
      CommEndpoint channel, int source, int tag, @Nullable Queued own) {
    Completion found = MessageDriver.probe(channel, source, tag, false);
    if (found != null && queued > 0) {
      for (Queued earlier : queue) {
        if (earlier == own) {
          break;
        } else if (earlier.accepts(found.tag)) {
          return null;
        }
      }
    }
    return found;
  }

  /** Takes the first message that matches for an operation, and returns false if there is none. */
  private boolean bind(
      Operation operation, int source, int tag, Target target, @Nullable Queued own) {
    Communicator communicator = comm.live();
    CommEndpoint channel = communicator.peers();
    boolean hasPeer = source != MessageDriver.PROC_NULL;
    Completion found = hasPeer ? unclaimed(channel, source, tag, own) : null;
    if (hasPeer && found == null) {
      return false;
    }
    // The message stays in matching until nothing can fail. Its envelope then finds it again.
    long envelope = found == null ? 0 : found.tag;
    Object memory = target.memoryFor(found == null ? 0 : found.bytes, hasPeer);
    PointToPoint.bindCapacity(operation, "the memory", memory, target.count(), target.type());
    if (hasPeer) {
      operation.observation().operandsBound(null);
      Completion taken =
          MessageDriver.probe(
              channel, CommEndpoint.sourceOf(envelope), CommEndpoint.tagOf(envelope), true);
      operation.route(communicator, channel, MessageDriver.RECEIVE_MATCHED);
      operation.message().setMatchedMessage(Objects.requireNonNull(taken).message);
    } else {
      operation.route(communicator, channel, MessageDriver.NO_PEER);
    }
    return true;
  }
}
