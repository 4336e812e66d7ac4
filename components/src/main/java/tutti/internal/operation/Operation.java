package tutti.internal.operation;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.device.Stream;
import tutti.internal.operand.Operand;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.Completion;
import tutti.internal.pml.ReservedTags;
import tutti.internal.pml.Transport;
import tutti.internal.progress.Awaitable;
import tutti.internal.progress.RefCounted;
import tutti.internal.reduce.Kernel;

/**
 * Every send, receive and collective, whether blocking, non-blocking or persistent.
 *
 * <pre>
 * OperationPool.take -> bind -> start -> finish -> dispose
 *                                 ^---------'  (persistent)
 * </pre>
 *
 * {@link #start} retains what the operation uses and {@link #finish} releases it, on success, error
 * and cancellation alike. The caller who took the operation disposes of it, and need not wait
 * first.
 */
public final class Operation extends Awaitable implements Transport.Listener, AutoCloseable {
  /** Hears that an operation has finished. */
  public interface Listener {
    /** Runs once the results are delivered. It may still {@link Operation#fail} the operation. */
    void finished(Operation operation);
  }

  private final OperationPool pool;
  private final Operand input = new Operand();
  private final Operand output = new Operand();
  private final CollectiveState collective = new CollectiveState();
  private final MessageState message = new MessageState();
  private final Observation observation = new Observation(this);

  private @Nullable RefCounted owner;
  private @Nullable CommEndpoint channel;
  private @Nullable Driver driver;
  private @Nullable Listener listener;
  private int peer;
  private int tag;

  private boolean usesDevice;

  /** Whether {@link #adopt} has started it, which binds nothing and so leaves less to clear. */
  private boolean adopted;

  private boolean disposed;
  private boolean kept;
  private long serial;

  private @Nullable Throwable failure;

  /** While this is in the pool, the next one there. */
  @Nullable Operation nextKept;

  Operation(OperationPool pool) {
    this.pool = pool;
  }

  /** Returns what is sent or contributed. */
  public Operand input() {
    return input;
  }

  /** Returns what is received. */
  public Operand output() {
    return output;
  }

  public CollectiveState collective() {
    return collective;
  }

  public MessageState message() {
    return message;
  }

  public Observation observation() {
    return observation;
  }

  /**
   * Sets the communicator that is retained, the ranks addressed and the module that does the work.
   */
  public void route(RefCounted owner, CommEndpoint channel, Driver driver) {
    this.owner = owner;
    this.channel = channel;
    this.driver = driver;
  }

  /** Sets the peer or root, and the user's tag or the collective's sequence number. */
  public void address(int peer, int tag) {
    this.peer = peer;
    this.tag = tag;
  }

  /**
   * Returns whether it has been {@linkplain CollectiveState#describe described} as a collective.
   */
  public boolean isCollective() {
    return collective.described;
  }

  /** Sets who hears of each finish. */
  public void listen(Listener listener) {
    this.listener = listener;
  }

  /** Retains the arguments and hands the operation to its driver. Errors go to {@link #failure}. */
  @Override
  public void start() {
    start(null);
  }

  /**
   * Starts as part of an operation that may already have failed, for the peers to learn of that.
   */
  public void start(@Nullable Throwable inherited) {
    failure = inherited;
    if (collective.renumbered) {
      tag = (tag + 1) & (ReservedTags.SEQUENCE_LIMIT - 1);
    }
    Observers observers = observation.observers();
    if (observers != null) {
      observers.starting(this);
    }
    activate(output.bytes());
    usesDevice = input.isOnDevice() || output.isOnDevice();
    if (usesDevice) {
      retainDevice(input);
      retainDevice(output);
    }
    if (input.isInArena() || output.isInArena()) {
      holdArena(input);
      holdArena(output);
    }
    if (observers != null && observation.interceptor != null) {
      drive(observation.interceptor, false);
    } else {
      resume();
    }
  }

  /**
   * Does the work of binding and of {@link #start} for a routed transfer that a fast path has
   * already started, and whose buffer the transport keeps.
   */
  public void adopt(String call, boolean sends, long requestId, long bytes, int peer, int tag) {
    observation.setCall(call);
    message.setPostedReceive(requestId);
    this.peer = peer;
    this.tag = tag;
    (sends ? input : output).setBytes(bytes);
    usesDevice = false;
    adopted = true;
    activate(0);
  }

  /** Returns whether it is the rest of a fast path's transfer, and still running. */
  public boolean isAdopted() {
    return adopted && isActive();
  }

  private void activate(long expectedBytes) {
    owner().retain();
    serial = pool.started();
    markActive();
    collective.path = null;
    message.reset(expectedBytes);
  }

  /** Hands a started operation to its driver. Errors go to {@link #failure}. */
  public void resume() {
    drive(driver(), !driver().takesDeviceMemory());
  }

  /**
   * For a driver that {@link Driver#takesDeviceMemory}: opens the operands on the host, and starts
   * another driver, which will finish the operation. Errors go to {@link #failure}.
   */
  public void handTo(Driver hostDriver) {
    drive(hostDriver, true);
  }

  /** For a driver: starts another with the operands as they are. Errors go to {@link #failure}. */
  public void continueWith(Driver next) {
    drive(next, false);
  }

  /**
   * For a driver that {@link Driver#takesDeviceMemory}: opens the operands where they lie. Both
   * must be {@link tutti.internal.operand.Operand#isDeviceReady}.
   */
  public void openOnDevice() {
    boolean outputFirst = input.isAlias();
    (outputFirst ? output : input).openOnDevice();
    (outputFirst ? input : output).openOnDevice();
  }

  /** Returns {@link Operand#isProgramDone} of both operands. */
  public boolean isProgramDone() {
    return input.isProgramDone() && output.isProgramDone();
  }

  /** Does {@link Operand#orderAfterProgram} for both operands. */
  public void orderAfterProgram(Stream stream) {
    input.orderAfterProgram(stream);
    output.orderAfterProgram(stream);
  }

  private void drive(Driver next, boolean opens) {
    try {
      if (opens) {
        boolean outputFirst = input.isAlias();
        (outputFirst ? output : input).open(pool.blocks());
        (outputFirst ? input : output).open(pool.blocks());
        if (usesDevice && failure == null) {
          download();
        }
      }
      next.start(this);
    } catch (RuntimeException | Error e) {
      if (!isActive()) {
        throw e;
      }
      fail(e);
      finish();
    }
  }

  // After an error in the next three the driver still starts, so that the peers learn of it.

  private void holdArena(Operand operand) {
    try {
      operand.holdArena();
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  private void retainDevice(Operand operand) {
    try {
      operand.retainDevice();
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  private void download() {
    try {
      input.download(input);
      output.download(input);
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  private void divide() {
    if (failure == null && collective.path == null && collective.reducer() instanceof Kernel sum) {
      try {
        sum.divide(output.array(), output.at(), output.bytes(), collective.divisor);
      } catch (RuntimeException | Error e) {
        fail(e);
      }
    }
  }

  private void upload() {
    try {
      input.finishPipeline();
      output.finishPipeline();
      output.upload(message.delivered);
    } catch (RuntimeException | Error e) {
      fail(e);
      message.delivered = 0;
    }
  }

  /** Delivers the results and releases what {@link #start} retained. */
  public void finish() {
    if (failure != null && collective.described) {
      driver().failed(this);
    }
    collective.agreed = false;
    if (collective.divisor > 1) {
      divide();
    }
    if (failure != null || message.cancelled) {
      message.delivered = 0;
    } else if (usesDevice) {
      upload();
    }
    input.close(pool.blocks(), 0);
    output.close(pool.blocks(), message.delivered);
    pool.finished();
    markFinished();
    RefCounted retained = owner();
    boolean unowned = disposed;
    if (listener != null) {
      listener.finished(this);
    }
    Observers observers = observation.observers();
    if (observers != null) {
      observers.finished(this);
    }
    retained.release();
    if (unowned) {
      recycle();
    }
  }

  /** Gives the operation up. If it is active it runs to its end first. */
  public void dispose() {
    Observers observers = observation.observers();
    if (observers != null) {
      observers.disposed(this);
    }
    if (isActive()) {
      disposed = true;
      wakeWaiter();
    } else {
      recycle();
    }
  }

  /** Makes {@link #close} leave the operation to a request, which will dispose of it. */
  public void keep() {
    kept = true;
  }

  /** Returns whether the call under way has left the operation to a request. */
  public boolean isKept() {
    return kept;
  }

  /** Ends the call that {@link OperationPool#begin} began. */
  @Override
  public void close() {
    disposeUnlessKept();
    pool.progress().leave();
  }

  /**
   * Does as {@link #close} for an operation from {@link OperationPool#take}, and keeps the lock.
   */
  public void disposeUnlessKept() {
    if (!kept) {
      dispose();
    }
    kept = false;
  }

  /** Starts the operation, waits for it, and throws its error if it has one. */
  public void run() {
    pool.progress().waiting.run(this);
    throwFailure();
  }

  /** Waits for the operation. No other thread may dispose of it meanwhile. */
  public void await() {
    pool.progress().waiting.await(this);
  }

  public OperationPool pool() {
    return pool;
  }

  private void recycle() {
    if (adopted) {
      adopted = false;
      input.setBytes(0);
      output.setBytes(0);
    } else {
      input.clear();
      output.clear();
      collective.clear();
      listener = null;
      setParent(null);
    }
    observation.clear();
    owner = null;
    channel = null;
    driver = null;
    failure = null;
    disposed = false;
    pool.recycle(this);
  }

  /** Asks the driver to end the operation early, if it is active. */
  @Override
  public void cancel() {
    if (isActive()) {
      driver().cancel(this);
    }
  }

  /** Records an error. The first one stands, and the driver still calls {@link #finish}. */
  public void fail(Throwable error) {
    if (failure == null) {
      failure = error;
    }
  }

  /** Finishes an operation that is one transfer on the transport. */
  @Override
  public void completed(Completion completion) {
    message.cancelled = completion.cancelled;
    if (completion.error != null) {
      fail(new Failure(ErrorClass.OTHER, completion.error));
    } else if (completion.received && !message.cancelled) {
      message.matched(
          CommEndpoint.sourceOf(completion.tag),
          CommEndpoint.tagOf(completion.tag),
          completion.bytes);
    }
    if (completion.truncated) {
      fail(
          new Failure(
              ErrorClass.TRUNCATE,
              "the message from rank "
                  + message.source()
                  + " with tag "
                  + message.tag()
                  + " is longer than the "
                  + completion.capacity
                  + " bytes that the receive holds; probe for its size, or receive more"));
    } else if (completion.aborted) {
      fail(message.aborted());
    }
    finish();
  }

  /** Returns a number that tells this start from all others, since the object is pooled. */
  public long serial() {
    return serial;
  }

  public @Nullable Throwable failure() {
    return failure;
  }

  /** Throws the recorded error, if there is one, as it was thrown. */
  public void throwFailure() {
    if (failure instanceof Error error) {
      throw error;
    } else if (failure != null) {
      throw (RuntimeException) failure;
    }
  }

  public RefCounted owner() {
    return Objects.requireNonNull(owner);
  }

  public CommEndpoint channel() {
    return Objects.requireNonNull(channel);
  }

  public Driver driver() {
    return Objects.requireNonNull(driver);
  }

  /** Returns the peer, or the root. */
  public int peer() {
    return peer;
  }

  public int tag() {
    return tag;
  }
}
