package tutti.internal.calls;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.operation.Operation;
import tutti.internal.progress.Progress;

/** The program's handle of an operation that is non-blocking or persistent. */
public final class RequestHandle<X extends Exception> {
  final ErrorScope<X> scope;
  private final boolean persistent;

  // These change only under the runtime's lock. A request that was complete from its start,
  // or whose transfer is deferred, is pending with no operation.
  private @Nullable Operation operation;
  private boolean pending;
  private boolean withProcNull;

  /** Where {@link DeferredTransfers} holds its transfer, which then has no operation yet. */
  byte slot = DeferredTransfers.NO_SLOT;

  private RequestHandle(ErrorScope<X> scope, @Nullable Operation operation, boolean persistent) {
    this.scope = scope;
    this.operation = operation;
    this.persistent = persistent;
  }

  static <X extends Exception> RequestHandle<X> ofNothing(CommHandle<X> world) {
    return new RequestHandle<>(world, null, false);
  }

  /** Takes over a bound operation, and starts it. */
  static <X extends Exception> RequestHandle<X> started(ErrorScope<X> scope, Operation operation) {
    RequestHandle<X> request = new RequestHandle<>(scope, operation, false);
    operation.keep();
    try {
      request.begin();
    } catch (Failure failure) {
      if (request.operation != null && !operation.isActive()) {
        request.drop(operation);
      }
      throw failure;
    }
    return request;
  }

  /** Takes over a bound operation, which the program will {@link #start}. */
  static <X extends Exception> RequestHandle<X> persistent(
      ErrorScope<X> scope, Operation operation) {
    RequestHandle<X> request = new RequestHandle<>(scope, operation, true);
    operation.keep();
    operation.owner().retainForUser();
    return request;
  }

  /** Makes the request of a fast path, which is complete unless it is deferred or follows. */
  RequestHandle(CommHandle<X> comm, boolean withProcNull) {
    scope = comm.evenIfFreed;
    this.withProcNull = withProcNull;
    persistent = false;
    pending = true;
  }

  /** Makes a pending request wait for an operation, or for nothing. */
  void follow(@Nullable Operation running) {
    operation = pending ? running : null;
  }

  @Nullable Operation adopted() {
    return operation != null && operation.isAdopted() ? operation : null;
  }

  /** Returns whether this request has been completed or freed. */
  public boolean isNull() {
    return operation == null && !pending;
  }

  @Override
  public String toString() {
    return pending ? "active" : isNull() ? "null" : "inactive";
  }

  /**
   * Waits for the operation or tests it, and completes the request if it has finished.
   *
   * @return null if it is still running, and otherwise a status, which is empty unless wanted
   */
  public @Nullable CallStatus complete(String call, boolean wait, boolean wantsStatus) throws X {
    CallStatus status =
        wait && operation == null ? DeferredTransfers.tryWait(null, this, wantsStatus) : null;
    return status != null ? status : completeOperation(call, wait, wantsStatus);
  }

  private @Nullable CallStatus completeOperation(String call, boolean wait, boolean wantsStatus)
      throws X {
    Progress progress = MpiState.enter(scope, call);
    try {
      if (wait) {
        await(progress);
      } else if (isRunning()) {
        progress.waiting.testRequests();
      }
      return completeIfFinished(call, wantsStatus);
    } catch (Failure failure) {
      throw scope.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /**
   * Waits as {@link #complete} does, but returns null once a condition holds. The thread that makes
   * it hold must then call {@link #wakeWaiter}.
   */
  public @Nullable CallStatus completeUnless(String call, BooleanSupplier givenUp) throws X {
    Progress progress = MpiState.enter(scope, call);
    try {
      for (long idle = 0; isRunning() && !givenUp.getAsBoolean(); ) {
        idle = progress.waiting.advance(operation, idle);
      }
      return completeIfFinished(call, true);
    } catch (Failure failure) {
      throw scope.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /** Makes a thread in {@link #completeUnless} test its condition. */
  public void wakeWaiter() throws X {
    Progress progress = MpiState.enter(scope, "cancel");
    try {
      if (operation != null) {
        operation.wakeWaiter();
      }
    } finally {
      progress.leave();
    }
  }

  private @Nullable CallStatus completeIfFinished(String call, boolean wantsStatus) throws X {
    if (isRunning()) {
      return null;
    }
    CallStatus status = wantsStatus ? status() : CallStatus.UNWANTED;
    throwIfFailed(call, retire(false));
    return status;
  }

  /** Returns the status, or null if the operation is still running, and completes nothing. */
  public @Nullable CallStatus peek(String call) throws X {
    Progress progress = MpiState.enter(scope, call);
    try {
      if (isRunning()) {
        progress.waiting.testRequests();
      }
      if (isRunning()) {
        return null;
      }
      if (pending && operation != null) {
        operation.observation().statusRead();
      }
      return status();
    } catch (Failure failure) {
      throw scope.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /** Cancels a receive that no message has matched. */
  public void cancel(String call) throws X {
    Progress progress = MpiState.enter(scope, call);
    try {
      if (operation != null || !pending) {
        operation().cancel();
      }
    } catch (Failure failure) {
      throw scope.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /** Cancels a receive that no message has matched, and returns whether it has. */
  public boolean tryCancel(String call) throws X {
    Progress progress = MpiState.enter(scope, call);
    try {
      Operation receive = operation;
      if (receive == null || !receive.isActive()) {
        return false;
      }
      receive.cancel();
      progress.waiting.pollWithoutWaiting();
      return !receive.isActive() && receive.message().isCancelled();
    } catch (Failure failure) {
      throw scope.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /** Makes this request null. An operation in flight still runs to its end. */
  public void free(String call) throws X {
    Progress progress = MpiState.enter(scope, call);
    try {
      if (operation != null) {
        drop(operation);
      }
      pending = false;
    } finally {
      progress.leave();
    }
  }

  /** Starts a persistent request. */
  public void start(String call) throws X {
    Progress progress = MpiState.enter(scope, call);
    try {
      startInactive();
    } catch (Failure failure) {
      throw scope.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  void startInactive() {
    requireInactive();
    begin();
  }

  void requireInactive() {
    operation();
    if (pending) {
      throw new Failure(
          ErrorClass.REQUEST, "the request is active; complete it before starting it again");
    }
  }

  /** Starts the operation. A send that fails as it starts, such as a buffered one, throws here. */
  private void begin() {
    Operation started = operation();
    started.start();
    pending = true;
    if (!started.isActive()
        && started.collective().reducer() == null
        && started.failure() instanceof Failure failure) {
      retire(false);
      throw failure;
    }
  }

  /** Looks at this request anew at each turn, since another thread may complete it. */
  void await(Progress progress) {
    for (long idle = 0; isRunning(); ) {
      idle = progress.waiting.advance(operation, idle);
    }
  }

  boolean hasOperation() {
    return operation != null;
  }

  /** Returns whether the request has been started and not yet completed. */
  boolean isPending() {
    return pending;
  }

  /** Returns whether the operation has yet to finish. The caller holds the lock. */
  public boolean isRunning() {
    return operation != null && operation.isActive();
  }

  CallStatus status() {
    if (pending && operation != null) {
      return CallStatus.of(operation);
    }
    return pending && withProcNull ? CallStatus.ofProcNull() : CallStatus.empty();
  }

  /**
   * Returns whether {@link #retire} may return an error: the operation has failed, or an observer
   * may fail it then.
   */
  boolean mayFail() {
    return pending
        && operation != null
        && (operation.failure() != null || operation.pool().observers() != null);
  }

  /**
   * Completes a request that is not running, and returns the error for {@link #throwIfFailed}.
   *
   * @param amongOthers whether the call completes several requests
   */
  @Nullable Throwable retire(boolean amongOthers) {
    Operation finished = pending ? operation : null;
    pending = false;
    if (finished == null) {
      return null;
    }
    finished.observation().requestCompleted();
    Throwable error = finished.failure() == null ? null : report(finished, amongOthers);
    if (!persistent) {
      drop(finished);
    }
    return error;
  }

  private static @Nullable Throwable report(Operation failed, boolean amongOthers) {
    failed.driver().reported();
    if (!(failed.failure() instanceof Failure failure)) {
      return failed.failure();
    }
    int errorClass = failure.errorClass();
    String text =
        "its "
            + failed.observation().call()
            + " failed"
            + (amongOthers ? " with " + ErrorClass.nameOf(errorClass) : "")
            + ": "
            + failure.getMessage();
    return new Failure(amongOthers ? ErrorClass.IN_STATUS : errorClass, text, failure.getCause());
  }

  private void drop(Operation dropped) {
    operation = null;
    pending = false;
    if (persistent) {
      dropped.owner().releaseForUser();
    }
    dropped.dispose();
  }

  private Operation operation() {
    if (operation == null) {
      throw new Failure(
          ErrorClass.REQUEST, "the request is null: completed or freed; check isNull() first");
    }
    return operation;
  }

  /**
   * Throws what {@link #retire} returned: a user operation's exception as it is, and a failure
   * through the handler of the communicator that it happened on.
   */
  void throwIfFailed(String call, @Nullable Throwable thrown) throws X {
    if (thrown instanceof Failure failure) {
      throw scope.raise(call, failure);
    } else if (thrown instanceof Error error) {
      throw error;
    } else if (thrown != null) {
      throw (RuntimeException) thrown;
    }
  }
}
