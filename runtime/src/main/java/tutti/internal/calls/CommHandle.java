package tutti.internal.calls;

import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.FastMessages;
import tutti.internal.graph.VirtualTopology;
import tutti.internal.operation.MessageState;
import tutti.internal.operation.Operation;

/** The program's handle of a communicator, with its error handler. It starts out null. */
public final class CommHandle<X extends Exception> implements ErrorScope<X> {
  /** See {@link #received}. */
  private static final ThreadLocal<CallStatus> STATUSES = new ThreadLocal<>();

  final ExceptionFactory<X> exceptions;

  /** The handle whose handler takes the errors that belong to no communicator. */
  final CommHandle<X> world;

  /** The scope of this communicator's requests and messages, which outlive it. */
  final ErrorScope<X> evenIfFreed =
      new ErrorScope<X>() {
        @Override
        public X raise(String call, Failure failure) {
          return exceptions.raise(fatal, call, failure);
        }
      };

  private final RequestHandle<X> nullRequest;
  volatile @Nullable Communicator communicator;

  /** The communicator's, from its first message on or sooner. A stale null only costs time. */
  @Nullable FastMessages fastMessages;

  // Spares a look at STATUSES while one thread receives. The runtime's lock guards them.
  private @Nullable Thread lastReceiver;
  private @Nullable CallStatus lastStatus;

  private volatile boolean fatal = true;
  private @Nullable VirtualTopology topology;
  private @Nullable View view;

  /** Makes the handle of {@code COMM_WORLD}. */
  public CommHandle(ExceptionFactory<X> exceptions) {
    this.exceptions = exceptions;
    world = this;
    nullRequest = RequestHandle.ofNothing(this);
  }

  /** Makes any other handle. */
  public CommHandle(CommHandle<X> world) {
    exceptions = world.exceptions;
    this.world = world;
    nullRequest = world.nullRequest;
  }

  /** Makes this the handle of a communicator. */
  public void attach(Communicator made) {
    attachBorrowed(made);
    made.markAsProgramOwned();
  }

  /** Makes this handle null. The caller holds the lock. */
  public void detach() {
    communicator = null;
    if (view != null) {
      view.freed();
    }
  }

  /** Another API's object for the same communicator. */
  public interface View {
    /** Is called under the lock, as the program frees the communicator. */
    void freed();
  }

  /** The caller holds the lock. */
  public @Nullable View view() {
    return view;
  }

  public void setView(View given) {
    view = given;
  }

  /** Does as {@link #attach} for a communicator that the program does not have to free. */
  public void attachBorrowed(Communicator made) {
    communicator = made;
    fastMessages = made.fastMessages();
  }

  public boolean isNull() {
    return communicator == null;
  }

  /** Sets the topology, before the handle is attached. */
  public void setTopology(VirtualTopology given) {
    topology = given;
  }

  public @Nullable VirtualTopology topology() {
    return topology;
  }

  /** Returns whether errors end the job. */
  public boolean isFatal() {
    return fatal;
  }

  public void setFatal(boolean fatal) {
    this.fatal = fatal;
  }

  /** Returns the communicator, failing unless it can be used. */
  public Communicator live() {
    Communicator live = communicator;
    if (live == null || !live.isFormed()) {
      throw new Failure(
          ErrorClass.COMM,
          live == null
              ? "the communicator is null or freed; check isNull() before using it"
              : "the communicator is not ready; complete the request of its iDup first");
    }
    fastMessages = live.fastMessages();
    return live;
  }

  /** Runs a bound operation in one of its forms. A blocking one gives the null request. */
  public RequestHandle<X> submit(Operation operation, Form form) {
    if (form == Form.BLOCKING) {
      operation.run();
      return nullRequest();
    }
    if (form == Form.IMMEDIATE) {
      return RequestHandle.started(evenIfFreed, operation);
    }
    Communicator own = form == Form.PERSISTENT_COLLECTIVE ? live().isolate(operation) : null;
    RequestHandle<X> made = RequestHandle.persistent(evenIfFreed, operation);
    if (own != null) {
      own.release();
    }
    return made;
  }

  /**
   * Returns the status of a blocking receive or probe that has succeeded. The caller holds the
   * lock. So that such calls allocate nothing, the thread's next one reuses the object.
   */
  @SuppressWarnings("ReferenceEquality") // A thread is its identity.
  CallStatus received(int source, int tag, long bytes) {
    CallStatus status = lastStatus;
    if (status == null || lastReceiver != Thread.currentThread()) {
      status = STATUSES.get();
      if (status == null) {
        status = CallStatus.empty();
        STATUSES.set(status);
      }
      lastStatus = status;
      lastReceiver = Thread.currentThread();
    }
    status.source = source;
    status.tag = tag;
    status.bytes = bytes;
    return status;
  }

  /** Does as {@link #received} for an operation. */
  CallStatus statusOf(Operation receive) {
    MessageState message = receive.message();
    int source = message.source();
    return received(source, message.tag(), source < 0 ? 0 : message.delivered());
  }

  /** Returns a new request that has nothing to wait for. */
  public RequestHandle<X> completedRequest() {
    return new RequestHandle<>(this, false);
  }

  /** Returns whether messages take the fast path inside a host, unless they are observed. */
  public boolean isOnOneHost() {
    return fastMessages != null;
  }

  /** Returns the request that is always null. */
  public RequestHandle<X> nullRequest() {
    return nullRequest;
  }

  /** Takes a failure to this communicator's handler, or if it is null to COMM_WORLD's. */
  @Override
  public X raise(String call, Failure failure) {
    return (isNull() ? world : this).evenIfFreed.raise(call, failure);
  }

  /** Tells this rank and the size. It takes no lock, and never fails. */
  @Override
  public String toString() {
    Communicator it = communicator;
    return it == null ? "null" : "rank " + it.rank + " of " + it.size;
  }
}
