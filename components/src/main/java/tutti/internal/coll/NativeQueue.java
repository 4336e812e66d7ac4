package tutti.internal.coll;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.operation.Driver;
import tutti.internal.operation.Operation;
import tutti.internal.progress.Poller;
import tutti.internal.progress.Progress;
import tutti.spi.Algorithm;
import tutti.spi.NativeAlgorithm;
import tutti.spi.NativeAlgorithm.Status;

/**
 * Runs operations on one module's {@link NativeAlgorithm}s, first in, first out, and finishes each
 * exactly once. It is registered as a poller only while a call is unfinished, since any poller
 * keeps all native waits short.
 */
public final class NativeQueue implements Poller, Runnable {
  private static final int NONE = -1;

  private final String module;
  private final Progress progress;
  private final CallOrder order;

  // The operations that wait, oldest first, and the algorithm of each.
  private final ArrayDeque<Operation> waiting = new ArrayDeque<>(1);
  private final ArrayDeque<NativeAlgorithm> algorithms = new ArrayDeque<>(1);

  /** Made at first use, which a program that keeps to the fast path never reaches. */
  private @Nullable RunningCall call;

  /** The algorithm of the call that needs polling, if there is one. */
  private @Nullable NativeAlgorithm polled;

  private boolean registered;
  private int reservedSequence = NONE;

  /**
   * Makes a queue.
   *
   * @param order shared with whatever else must keep its order with these calls
   */
  public NativeQueue(String module, Progress progress, CallOrder order) {
    this.module = module;
    this.progress = progress;
    this.order = order;
  }

  /** Returns an algorithm of the same name that is a {@link Driver}, and runs in this queue. */
  Algorithm driverFor(NativeAlgorithm algorithm) {
    return new Queued(algorithm);
  }

  /** Starts an operation, now or once the earlier ones have finished. */
  public void start(Operation operation, NativeAlgorithm algorithm) {
    if (order.tryEnter()) {
      begin(operation, algorithm);
    } else if (operation.tag() == reservedSequence) {
      reservedSequence = NONE;
      begin(operation, algorithm);
    } else {
      waiting.addLast(operation);
      algorithms.addLast(algorithm);
      order.enter(this);
    }
  }

  /**
   * Keeps the head of an empty queue for the operation with this sequence number, which takes over
   * a call that a {@link BlockingDriver} has started.
   */
  public void reserve(int sequence) {
    order.tryEnter();
    reservedSequence = sequence;
  }

  /** Returns the {@link tutti.internal.progress.IdleStrategy}'s mode for the running operation. */
  public int modeFor(Operation operation) {
    return progress.waiting.modeFor(operation, registered ? 1 : 0);
  }

  /** Starts the oldest operation that waits, whose turn has come. */
  @Override
  public void run() {
    begin(waiting.removeFirst(), algorithms.removeFirst());
  }

  private void begin(Operation operation, NativeAlgorithm algorithm) {
    if (call == null) {
      call = new RunningCall();
    }
    call.set(operation);
    if (advance(call, algorithm, true) != Status.DONE) {
      polled = algorithm;
      if (!registered) {
        registered = true;
        progress.register(this);
      }
    }
  }

  @Override
  public boolean poll() {
    boolean moved =
        call != null && polled != null && advance(call, polled, false) != Status.WAITING;
    if (polled == null) {
      registered = false;
      progress.unregister(this);
    }
    return moved;
  }

  /** Starts or polls the call. If that ends it, finishes the operation and starts the next. */
  private Status advance(RunningCall running, NativeAlgorithm algorithm, boolean starts) {
    Operation operation = running.operation();
    try {
      Status status = starts ? algorithm.start(running) : algorithm.poll(running);
      if (status == Status.WAITING || status == Status.ADVANCED) {
        return status;
      } else if (status != Status.DONE) {
        throw new NullPointerException("it returned null for a status");
      }
    } catch (Failure | VirtualMachineError e) {
      operation.fail(e);
    } catch (Throwable e) { // JNI code can throw checked exceptions too.
      operation.fail(explain(operation, e));
    }
    polled = null;
    running.set(null);
    try {
      operation.finish();
    } finally {
      order.leave();
    }
    return Status.DONE;
  }

  private Failure explain(Operation operation, Throwable cause) {
    return new Failure(
        ErrorClass.OTHER,
        "component "
            + module
            + " failed in "
            + operation.collective().kind()
            + " with "
            + cause
            + "; remove the cause, or set coll=^"
            + module,
        cause);
  }

  private final class Queued implements Algorithm, Driver {
    private final NativeAlgorithm algorithm;

    Queued(NativeAlgorithm algorithm) {
      this.algorithm = algorithm;
    }

    @Override
    public String name() {
      return algorithm.name();
    }

    @Override
    public void start(Operation operation) {
      NativeQueue.this.start(operation, algorithm);
    }
  }
}
