package tutti.internal.gpu.nccl;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tutti.internal.device.Event;
import tutti.internal.device.Stream;
import tutti.internal.operation.Operation;

/**
 * One collective, from its hand-over to the {@link LaunchThread} to the end of its kernel. If all
 * its buffers are ordered on the program's streams, the operation can finish as soon as the kernel
 * is queued, by making those streams wait for it. The progress thread leaves that to the program's
 * own calls, so that kernels queued between a start and a wait overlap the collective.
 */
final class Launch {
  private final NcclComm comm;
  private final Operation operation;

  /** How many launches the communicator has had on this rank, up to and including this one. */
  final long position;

  /** The event behind the kernel, or null after a failure. */
  private final CompletableFuture<@Nullable Event> queued;

  private Runnable whenOver = () -> {};
  private boolean streamOrdered;
  private boolean over;
  private boolean succeeded;

  Launch(NcclComm comm, Operation operation, long position) {
    this.comm = comm;
    this.operation = operation;
    this.position = position;
    streamOrdered = isStreamOrdered(operation);
    queued = comm.queue(this::queue);
    comm.nccl.pending.add(this::poll, this::end);
  }

  static boolean isStreamOrdered(Operation operation) {
    return operation.input().bytes() + operation.output().bytes() > 0
        && operation.input().isStreamOrdered()
        && operation.output().isStreamOrdered();
  }

  /** Runs on the launch thread. The operation does not finish, or change, until it returns. */
  private void queue(Stream stream) {
    operation.orderAfterProgram(stream);
    new NcclCalls(operation, comm.handle(), stream).make();
    comm.awaitQueued();
  }

  /** For a call that was launched ahead: whether its kernel is behind the program's own. */
  boolean awaitsProgram() {
    return queued.isDone() && !operation.isProgramDone();
  }

  private boolean poll() {
    boolean isQueued = queued.isDone();
    comm.checkForErrors();
    if (!isQueued || comm.hasFailed()) {
      return isQueued && comm.isDrained();
    }
    try {
      Event event = Objects.requireNonNull(queued.join());
      if (event.reached()) {
        event.throwIfFailed();
        succeeded = true;
      }
    } catch (RuntimeException e) {
      comm.fail(e);
    }
    return succeeded;
  }

  private void end() {
    Event event = queued.join();
    if (event != null) {
      event.close();
    }
    over = true;
    comm.launchEnded();
    whenOver.run();
  }

  /**
   * Sets what runs once the kernel has ended or been aborted. A launch has at most one such action,
   * since a call on a stream is never launched ahead.
   */
  void whenOver(Runnable action) {
    whenOver = action;
  }

  /**
   * Returns whether it is over here, and every rank is known to have launched it. Success shows
   * that only if the result depends on all ranks.
   */
  boolean isOverEverywhere() {
    return over && (succeeded || comm.fewestLaunches() >= position);
  }

  /** Has a later poll finish the operation, as soon as the program may use its buffers. */
  void finishOperation() {
    comm.nccl.pending.add(() -> over || mayFinishEarly(), this::finish);
  }

  private boolean mayFinishEarly() {
    return streamOrdered
        && queued.isDone()
        && !comm.hasFault()
        && !operation.pool().progress().isOnProgressThread();
  }

  private void finish() {
    if (over && !succeeded) {
      operation.fail(comm.failure());
    } else if (!over) {
      try {
        Stream relay = comm.nccl.relay();
        relay.waitFor(Objects.requireNonNull(queued.join()));
        operation.input().orderProgramAfter(relay);
        operation.output().orderProgramAfter(relay);
      } catch (RuntimeException e) {
        operation.fail(e);
        streamOrdered = false;
        finishOperation();
        return;
      }
      outlastOperation();
    }
    operation.finish();
  }

  private void outlastOperation() {
    String call = String.valueOf(operation.observation().call());
    Runnable input = operation.input().retainBeyondFinish();
    Runnable output = operation.output().retainBeyondFinish();
    comm.completedEarly.addLast(call);
    whenOver(
        () -> {
          comm.completedEarly.remove(call);
          if (input != null) {
            input.run();
          }
          if (output != null) {
            output.run();
          }
        });
  }
}
