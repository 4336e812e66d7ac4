package tutti.internal.gpu.team;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.coll.SelectionTable;
import tutti.internal.coll.TeamLayout;
import tutti.internal.device.Device;
import tutti.internal.device.Stream;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;
import tutti.internal.reduce.Reducer;
import tutti.spi.Collective;
import tutti.spi.OpClass;

/**
 * A communicator as a {@link GpuProtocol} uses it while it runs one collective. Its ranks talk
 * through the collectives of the host modules. Nothing here blocks: each wait takes a continuation,
 * which the progress loop runs later. A path has one wait outstanding at a time.
 */
public final class GpuTeam {
  private final TeamLayout layout;
  private final Supplier<Device> device;
  private final PendingEvents pending;
  private @Nullable SelectionTable hostModules;
  private @Nullable Operation operation;
  private @Nullable Stream stream;

  /** The supplier opens the process's device when it is first called. */
  public GpuTeam(TeamLayout layout, Supplier<Device> device, PendingEvents pending) {
    this.layout = layout;
    this.device = device;
    this.pending = pending;
  }

  public void connect(SelectionTable hostModules) {
    this.hostModules = hostModules;
  }

  public void setOperation(@Nullable Operation next) {
    operation = next;
  }

  /** Returns the collective that is running. Its operands hold the device handles. */
  public Operation operation() {
    return Objects.requireNonNull(operation);
  }

  public TeamLayout layout() {
    return layout;
  }

  public Device device() {
    return device.get();
  }

  /** Returns the communicator's own stream, which the first call opens. */
  public Stream stream() {
    if (stream == null) {
      stream = device().stream();
    }
    return stream;
  }

  /** Runs calls to the device unless the operation has failed, and records their failure in it. */
  public void runUnlessFailed(Runnable calls) {
    if (operation().failure() == null) {
      runEvenIfFailed(calls);
    }
  }

  /** Runs device calls even if the operation has failed, and records their failure in it. */
  public void runEvenIfFailed(Runnable calls) {
    try {
      calls.run();
    } catch (RuntimeException | OutOfMemoryError e) {
      operation().fail(e);
    }
  }

  /** Returns a mark after the work queued so far. If that cannot be done, the operation fails. */
  public long mark() {
    try {
      return stream == null ? 0 : stream.mark();
    } catch (Failure failure) {
      operation().fail(failure);
      // With no mark to wait for, only closing the stream ensures that its work has ended.
      close();
      return 0;
    }
  }

  /** Returns whether the work before a mark has completed or failed. */
  public boolean reached(long mark) {
    try {
      return mark == 0 || stream == null || stream.reached(mark);
    } catch (Failure failure) {
      operation().fail(failure);
      runEvenIfFailed(() -> stream().await(mark));
      return true;
    }
  }

  /** Runs {@code next} once the stream's queued work has ended, and records any failure of it. */
  public void afterStream(Runnable next) {
    long mark = mark();
    when(() -> reached(mark), next);
  }

  /** Runs {@code next} once the condition holds. The condition must not throw. */
  public void when(BooleanSupplier condition, Runnable next) {
    pending.add(condition, next);
  }

  /** Does as {@link #when}, but at once if the condition holds already. */
  public void whenOrNow(BooleanSupplier condition, Runnable next) {
    if (condition.getAsBoolean()) {
      next.run();
    } else {
      when(condition, next);
    }
  }

  /** Returns whether the work that the program had queued before the call has ended. */
  public boolean isProgramDone() {
    return operation().isProgramDone();
  }

  /** Runs {@code next} once the program's work has ended. If that failed, so does the operation. */
  public void afterProgram(Runnable next) {
    whenOrNow(
        this::isProgramDone,
        () -> {
          runUnlessFailed(() -> operation().orderAfterProgram(stream()));
          next.run();
        });
  }

  /** Runs {@code next} once all ranks are here. A failure on any fails the operation on all. */
  public void barrier(Runnable next) {
    allgather(
        new long[] {operation().failure() == null ? 0 : 1},
        failed -> {
          for (int rank = 0; rank < failed.length; rank++) {
            if (failed[rank] != 0 && operation().failure() == null) {
              String problem = "rank " + rank + " of the communicator failed in this call";
              operation().fail(new Failure(ErrorClass.OTHER, problem + "; its error says why"));
            }
          }
          next.run();
        });
  }

  /**
   * Passes all ranks' words, in rank order, to {@code next}. Every rank must give equally many. It
   * runs even if the operation has failed. If the exchange itself fails, so does the operation, and
   * every word is 0.
   */
  public void allgather(long[] words, Consumer<long[]> next) {
    long[] all = new long[words.length * layout.size()];
    long bytes = (long) Long.BYTES * words.length;
    Operation child = child(Collective.ALLGATHER, 0, bytes, null);
    child.input().bindView(words, 0, Operand.READ, bytes, 1);
    child.output().bindView(all, 0, Operand.WRITE, bytes, layout.size());
    child.start();
    when(
        () -> !child.isActive(),
        () -> {
          if (!endChild(child)) {
            Arrays.fill(all, 0);
          }
          next.accept(all);
        });
  }

  /** Returns a host collective that is part of the operation, for the caller to bind and start. */
  public Operation child(Collective collective, int root, long bytes, @Nullable Reducer reducer) {
    Operation parent = operation();
    Operation child = parent.pool().take();
    SelectionTable table = Objects.requireNonNull(hostModules);
    child.route(
        parent.owner(), parent.channel(), table.select(collective, bytes, OpClass.PREDEFINED));
    var unit = reducer == null ? 1 : parent.collective().unit();
    child.collective().describe(collective, bytes, reducer, unit);
    child.address(root, parent.tag());
    child.collective().agree();
    child.collective().requireExactCounts();
    return child;
  }

  /** Disposes of a finished child, passes its failure on, and returns whether it succeeded. */
  public boolean endChild(Operation child) {
    Throwable failure = child.failure();
    if (failure != null) {
      operation().fail(failure);
    }
    child.dispose();
    return failure == null;
  }

  public void close() {
    if (stream != null) {
      stream.close();
      stream = null;
    }
  }
}
