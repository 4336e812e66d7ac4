package tutti.internal.gpu.nccl;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tutti.internal.coll.Placement;
import tutti.internal.gpu.Crew;
import tutti.internal.gpu.Path;
import tutti.internal.gpu.peers.Flow;
import tutti.internal.gpu.peers.Manifest;
import tutti.internal.op.Operation;
import tutti.internal.reduce.Kernel;

/**
 * One communicator's collectives in the library. A call takes one exchange before its launch, for
 * the sizes and the {@link Turn}, and one after it, for the outcome. An error ends the library's
 * communicator on all ranks, and later calls take other paths.
 */
final class NcclPath implements Path {
  private final Nccl nccl;
  private final Placement team;
  private @Nullable Founding founding;
  private boolean broken;

  NcclPath(Nccl nccl, Placement team) {
    this.nccl = nccl;
    this.team = team;
  }

  @Override
  public boolean serves(Operation operation) {
    if (broken || team.size() == 1 || nccl.file().isEmpty()) {
      return false;
    }
    return switch (operation.collective()) {
      case BARRIER, SCAN, EXSCAN -> false;
      default -> !(operation.reducer() instanceof Kernel kernel) || Arithmetic.of(kernel) != null;
    };
  }

  @Override
  public void prepare(Crew crew, Consumer<Boolean> outcome) {
    founding = new Founding(nccl, crew, outcome);
    founding.start();
  }

  @Override
  public void run(Crew crew, Runnable done) {
    new Run(crew, Objects.requireNonNull(founding), done).ask();
  }

  @Override
  public void close() {
    if (founding != null) {
      founding.close();
    }
  }

  private final class Run {
    private final Crew crew;
    private final Founding founded;
    private final Runnable done;
    private final Flow flow;
    private long mark = -1;

    Run(Crew crew, Founding founded, Runnable done) {
      this.crew = crew;
      this.founded = founded;
      this.done = done;
      flow = Flow.of(crew.operation(), team.rank());
    }

    void ask() {
      boolean taken = nccl.turn.take(founded.key());
      Manifest.compare(crew, flow, taken ? 0 : 1, refused -> hear(taken, refused));
    }

    private void hear(boolean taken, long refused) {
      if (taken && refused != 0) {
        nccl.turn.give();
      }
      if (refused > 0) {
        nccl.turn.queue(founded.key());
        ask();
        return;
      }
      nccl.turn.leave(founded.key());
      if (refused == Manifest.FAILED) {
        done.run();
        return;
      }
      crew.attempt(new Launch(crew, flow, founded.comm()));
      Watch.over(crew, this::poll, this::end);
    }

    /** The kernel is on the stream only once the library no longer says that a call is pending. */
    private long poll() {
      try {
        if (crew.operation().failure() == null) {
          if (mark < 0 && isSettled()) {
            mark = crew.stream().mark();
          }
          boolean reached = mark >= 0 && crew.stream().reached(mark);
          return isSettled() && reached ? Watch.DONE : Watch.WORKING;
        }
      } catch (RuntimeException e) {
        crew.operation().fail(e);
      }
      return Watch.FAILED;
    }

    private boolean isSettled() {
      int state = Library.state(founded.comm());
      Library.check("a queued NCCL call", state);
      return state == Library.OK;
    }

    private void end(boolean succeeded) {
      if (succeeded) {
        finish();
        return;
      }
      broken = true;
      CompletableFuture<?> aborted = founded.abandon();
      crew.when(aborted::isDone, () -> crew.afterStream(() -> crew.meet(this::finish)));
    }

    private void finish() {
      nccl.turn.give();
      done.run();
    }
  }
}
