package tutti.internal.gpu.nccl;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tutti.internal.device.Event;
import tutti.internal.device.Stream;
import tutti.internal.gpu.team.GpuTeam;
import tutti.internal.gpu.team.SharedResource;
import tutti.internal.operation.Operation;

/**
 * An NCCL communicator, and the launches on it. An error on any rank fails all that are not over,
 * on all ranks, and later calls take other paths.
 */
public final class NcclComm implements SharedResource, Teardown.Listener {
  /** How often the library is asked for errors while a kernel runs. */
  private static final long CHECK_NANOS = 50_000_000;

  /** A call that the library has not queued after this long is connecting to peers. */
  private static final long YIELD_NANOS = 1_000_000;

  final Nccl nccl;

  /** The names of the calls that have completed, and whose kernels have not ended. */
  final ArrayDeque<String> completedEarly = new ArrayDeque<>();

  /** For each persistent collective, the one that was launched after its last run. */
  private final Map<Integer, Integer> successors = new HashMap<>();

  /** The first error, which either thread may set. It keeps the launch thread from launching. */
  private final AtomicReference<@Nullable Throwable> fault = new AtomicReference<>();

  private final CompletableFuture<Boolean> mayAbort = new CompletableFuture<>();
  private @Nullable NcclCommInit init;
  private @Nullable Teardown teardown;
  private CompletableFuture<?> check = CompletableFuture.completedFuture(0);
  private long lastCheck;
  private int lastMember;
  private long launches;
  private int running;
  private long fewestLaunches;
  private boolean closed;
  private boolean ended;
  private boolean failed;
  private boolean drained;

  /** Only the launch thread uses this. */
  private boolean aborted;

  NcclComm(Nccl nccl) {
    this.nccl = nccl;
  }

  @Override
  public void prepare(GpuTeam team, Consumer<Boolean> outcome) {
    init =
        new NcclCommInit(
            nccl,
            team,
            ready -> {
              if (ready) {
                teardown = nccl.teardowns.open(key(), team.operation().channel(), this);
                nccl.comms.add(this);
                nccl.order.countComm(1);
              }
              outcome.accept(ready);
            });
    init.start();
  }

  long handle() {
    return Objects.requireNonNull(init).comm();
  }

  /** Returns a number for the communicator that is equal on all its ranks. */
  long key() {
    return Objects.requireNonNull(init).key();
  }

  /** Returns whether a persistent collective is the one that all ranks expect next. */
  boolean isNext(int member) {
    return successors.getOrDefault(lastMember, lastMember) == member;
  }

  /** Launches a call of the persistent collective with this number, or for 0 any other. */
  Launch launch(Operation operation, int member) {
    if (member > 0) {
      successors.put(lastMember, member);
      lastMember = member;
    }
    if (running++ == 0) {
      lastCheck = System.nanoTime();
    }
    return new Launch(this, operation, ++launches);
  }

  long launches() {
    return launches;
  }

  void launchEnded() {
    running--;
    endIfDone();
  }

  /** Has the launch thread queue work. Gives the event behind it, or null after a fault. */
  CompletableFuture<@Nullable Event> queue(Consumer<Stream> work) {
    AtomicReference<@Nullable Event> behind = new AtomicReference<>();
    Runnable calls =
        () -> {
          try {
            work.accept(nccl.launchThread.stream());
            behind.set(nccl.launchThread.record());
          } catch (RuntimeException | Error e) {
            // Only an abort retires a call that has failed, so the thread must make no other.
            fault.compareAndSet(null, e);
            mayAbort.join();
            abortOnce();
          }
        };
    return unlessFaulty(calls).thenApply(ignored -> behind.get());
  }

  /** Runs calls on the launch thread. What they throw becomes the fault, and not the future's. */
  private CompletableFuture<?> unlessFaulty(Runnable calls) {
    return nccl.launchThread
        .run(
            () -> {
              if (!hasFault()) {
                calls.run();
              }
            })
        .exceptionally(
            thrown -> {
              fault.compareAndSet(null, thrown.getCause());
              return null;
            });
  }

  /** On the launch thread, waits until the library has put its last call on the stream. */
  @SuppressWarnings("ThreadPriorityCheck") // The library's own thread may share this one's core.
  void awaitQueued() {
    long since = System.nanoTime();
    int state;
    while ((state = Library.state(handle())) == Library.PENDING && !hasFault()) {
      if (System.nanoTime() - since < YIELD_NANOS) {
        Thread.yield();
      } else {
        LockSupport.parkNanos(YIELD_NANOS);
      }
    }
    if (state != Library.OK) {
      throw Library.failure("a queued NCCL call", state);
    }
    Library.check("ncclCommCount", Library.retire(handle()));
  }

  /** Acts on the launch thread's errors, and now and then has it ask the library for more. */
  void checkForErrors() {
    Throwable found = fault.get();
    if (found != null) {
      fail(found);
    } else if (check.isDone() && System.nanoTime() - lastCheck > CHECK_NANOS) {
      lastCheck = System.nanoTime();
      check = unlessFaulty(() -> Library.check("a queued NCCL call", Library.state(handle())));
    }
  }

  @Override
  public void fail(Throwable cause) {
    fault.compareAndSet(null, cause);
    if (failed) {
      return;
    }
    failed = true;
    if (!completedEarly.isEmpty()) {
      // An abort would let the program's stream go on with wrong data.
      nccl.operations.abortJob(
          "ending the job: its %s on a stream failed after it had completed: %s"
              .formatted(completedEarly.getFirst(), failure().getMessage()));
    }
    Objects.requireNonNull(teardown).reportFailure();
    endIfDone();
  }

  /** Returns whether there is an error, which {@link #hasFailed} may not yet show. */
  boolean hasFault() {
    return fault.get() != null;
  }

  boolean hasFailed() {
    return failed;
  }

  Throwable failure() {
    return Objects.requireNonNull(fault.get());
  }

  /** After a failure, returns whether its kernels have ended. */
  boolean isDrained() {
    return drained;
  }

  /** Once it {@link #isDrained}, returns the least number of launches among its ranks. */
  long fewestLaunches() {
    return fewestLaunches;
  }

  @Override
  public void close() {
    closed = true;
    if (teardown != null) {
      endIfDone();
    } else if (init != null) {
      init.cancel();
    }
  }

  private void endIfDone() {
    if (!ended && (failed || (closed && running == 0))) {
      ended = true;
      nccl.countLease(-1);
      nccl.order.countComm(-1);
      Objects.requireNonNull(teardown).end(launches);
    }
  }

  @Override
  public void abort(long fewest) {
    fewestLaunches = fewest;
    nccl.comms.remove(this);
    fault.compareAndSet(null, new IllegalStateException("the NCCL communicator is aborted"));
    mayAbort.complete(true);
    AtomicReference<@Nullable Event> behind = new AtomicReference<>();
    boolean drains = failed;
    CompletableFuture<?> done =
        nccl.launchThread.run(
            () -> {
              abortOnce();
              behind.set(drains ? nccl.launchThread.record() : null);
            });
    if (drains) {
      nccl.pending.add(() -> done.isDone() && closeIfOver(behind.get()), () -> drained = true);
    }
  }

  /** There is no event if the device has failed, and then it runs nothing any longer. */
  private static boolean closeIfOver(@Nullable Event event) {
    if (event == null) {
      return true;
    }
    boolean reached = event.reached();
    if (reached) {
      event.close();
    }
    return reached;
  }

  private void abortOnce() {
    if (!aborted) {
      aborted = true;
      Library.abort(handle());
    }
  }
}
