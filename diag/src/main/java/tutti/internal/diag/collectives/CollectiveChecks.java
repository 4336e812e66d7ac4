package tutti.internal.diag.collectives;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.comm.CollectiveChecker;
import tutti.internal.comm.Communicator;
import tutti.internal.operation.CallFrame;
import tutti.internal.operation.Observer;
import tutti.internal.operation.Operation;
import tutti.internal.progress.Progress;
import tutti.internal.progress.Waiting;
import tutti.internal.runtime.MpiRuntime;

/**
 * Passes each collective call of the program through its communicator's {@link CheckQueue}. On
 * every rank, a call that fails the check has used one sequence number and sent no data, so the
 * communicator stays usable.
 */
public final class CollectiveChecks implements Observer, CollectiveChecker {
  /** How long Finalize waits for a stalled check, as when only some ranks freed a communicator. */
  private static final long STALL_LIMIT_NANOS = 1_000_000_000;

  private final MpiRuntime runtime;
  private final Progress progress;

  /** Only the queues that are not empty. */
  private final Map<Communicator, CheckQueue> queues = new HashMap<>();

  private CollectiveChecks(MpiRuntime runtime) {
    this.runtime = runtime;
    progress = runtime.progress();
  }

  /** Starts checking. The caller holds the lock. */
  public static void start(MpiRuntime runtime) {
    CollectiveChecks checks = new CollectiveChecks(runtime);
    runtime.operations().observe(checks);
    runtime.communicators().setChecker(checks);
  }

  /**
   * Intercepts a collective of the whole communicator. An agreement among some of its ranks, or the
   * start of a persistent collective, belongs to a call that has been checked already.
   */
  @Override
  public void starting(CallFrame frame, Operation operation) {
    if (operation.isCollective()
        && frame.call().equals(operation.observation().call())
        && operation.owner() instanceof Communicator communicator
        && (operation.channel() == communicator.channel()
            || operation.channel() == communicator.peers())) {
      CallRecord record = new CallRecord(communicator, frame.call(), frame.site(), operation);
      operation
          .observation()
          .intercept(
              started -> check(record, started.tag(), error -> resumeOrFail(started, error)));
    }
  }

  private static void resumeOrFail(Operation operation, @Nullable Failure error) {
    if (error == null) {
      operation.resume();
    } else {
      operation.fail(error);
      operation.finish();
    }
  }

  @Override
  public void check(Communicator communicator, @Nullable Operation prepared) {
    CallFrame frame = Objects.requireNonNull(runtime.operations().observers()).frame();
    CallRecord record = new CallRecord(communicator, frame.call(), frame.site(), prepared);
    CompletableFuture<@Nullable Failure> result = new CompletableFuture<>();
    int sequence = prepared == null ? communicator.nextSequence() : prepared.tag();
    check(record, sequence, result::complete);
    for (long idle = 0; !result.isDone(); ) {
      idle = progress.waiting.advanceFor(communicator, Waiting.EVERYONE, sequence, idle);
    }
    Failure error = result.join();
    if (error != null) {
      throw error;
    }
  }

  @Override
  public void entered(CallFrame frame) {
    if (frame.call().equals(CallRecord.FINALIZE)) {
      for (Communicator communicator : runtime.communicators().ofTheProgram()) {
        checkFinalize(new CallRecord(communicator, CallRecord.FINALIZE, frame.site(), null));
      }
    }
  }

  /** Checks Finalize against each further call of the other ranks, until they are in it too. */
  private void checkFinalize(CallRecord record) {
    check(
        record,
        record.communicator().nextSequence(),
        error -> {
          if (error != null && MismatchReport.isMismatch(error)) {
            checkFinalize(record);
          }
        });
  }

  /** Lets the last checks finish, since UCX warns of messages that arrive after it is closed. */
  @Override
  public void finalizing() {
    drain();
    List.copyOf(queues.values()).forEach(CheckQueue::cancel);
    drain();
  }

  private void drain() {
    long lastMoved = System.nanoTime();
    for (long idle = 0; !queues.isEmpty() && System.nanoTime() - lastMoved < STALL_LIMIT_NANOS; ) {
      idle = progress.waiting.advance(null, idle);
      if (idle == 0) {
        lastMoved = System.nanoTime();
      }
    }
  }

  private void check(CallRecord record, int sequence, Consumer<@Nullable Failure> listener) {
    queues
        .computeIfAbsent(
            record.communicator(), key -> new CheckQueue(runtime, () -> queues.remove(key)))
        .add(record, sequence, listener);
  }
}
