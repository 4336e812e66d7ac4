package tutti.internal.hcoll;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import tutti.internal.memory.Block;
import tutti.internal.op.IdleStrategy;
import tutti.internal.op.Operand;
import tutti.internal.op.Operation;
import tutti.internal.op.Operations;
import tutti.internal.op.Poller;
import tutti.internal.op.Progress;
import tutti.internal.reduce.Kernel;

/** Takes operations into the C core, and resumes those of every team that has some waiting. */
final class NodeProgress implements Poller {
  /** Up to this size, copying a piece of an array in Java is quicker than pinning it. */
  private static final int BOUNCE_LIMIT = Hcoll.ONE_STEP_BYTES;

  /** Some microseconds, which is as long as an array may stay pinned while nothing moves. */
  private static final int SPINS = 100;

  /** From this size on, even a call that does not block may spin: lending saves far more. */
  private static final int WORTH_A_WAIT = 256 << 10;

  private final Progress progress;
  private final List<NodeTeam> busy = new ArrayList<>();

  // A call this small writes all its output as it ends, so one pair serves every team.
  private final Block inputBounce = new Block(BOUNCE_LIMIT);
  private final Block outputBounce = new Block(BOUNCE_LIMIT);

  NodeProgress(Operations operations) {
    progress = operations.progress();
    progress.register(this);
  }

  /** Polls a team from now until it has no operation left. */
  void watch(NodeTeam team) {
    busy.add(team);
  }

  @Override
  public boolean poll() {
    boolean moved = false;
    for (int i = busy.size() - 1; i >= 0; i--) {
      NodeTeam team = busy.get(i);
      moved |= team.advance();
      if (team.retireIfIdle()) {
        busy.set(i, busy.get(busy.size() - 1));
        busy.remove(busy.size() - 1);
      }
    }
    return moved;
  }

  /** Starts or resumes an operation in the C core, and returns its status. */
  int call(long team, Operation operation, boolean start) {
    Operand in = operation.input();
    Operand out = operation.output();
    Object inArray = in.array();
    Object outArray = out.array();
    long inAt = in.at();
    long outAt = out.at();
    boolean tabulated = isTabulated(operation);
    boolean small = !tabulated && Math.max(in.bytes(), out.bytes()) <= BOUNCE_LIMIT;

    if (small && inArray != null) {
      inputBounce.load(inArray, inAt, in.bytes());
      inArray = null;
      inAt = inputBounce.address();
    }
    if (small && outArray != null) {
      if (!out.isWritten()) {
        outputBounce.load(outArray, outAt, out.bytes());
      }
      outArray = null;
      outAt = outputBounce.address();
    }
    int spins =
        (progress.spins() && progress.modeFor(operation, 0) != IdleStrategy.POLL)
                || (start && in.bytes() >= WORTH_A_WAIT && progress.spins())
            ? SPINS
            : 0;
    int status;
    if (start) {
      long kernel = operation.reducer() instanceof Kernel predefined ? predefined.function() : 0;
      status =
          Hcoll.start(
              team,
              (int) operation.ticket(),
              operation.peer(),
              tabulated ? Hcoll.TABULATED : operation.selectionBytes(),
              kernel,
              (int) operation.unit(),
              operation.tag(),
              operation.failure() != null,
              inArray,
              inAt,
              outArray,
              outAt,
              spins);
    } else {
      status = Hcoll.resume(team, inArray, inAt, outArray, outAt, spins);
    }
    if (status == Hcoll.DONE && small && out.array() != null && out.isWritten()) {
      outputBounce.store(Objects.requireNonNull(out.array()), out.at(), out.bytes());
    }
    return status;
  }

  /** Returns whether the C core takes the operation's blocks from its team's table. */
  static boolean isTabulated(Operation operation) {
    long algorithm = operation.ticket();
    return algorithm == Hcoll.GATHERV
        || algorithm == Hcoll.SCATTERV
        || operation.input().isTabulated()
        || operation.output().isTabulated();
  }

  void close() {
    inputBounce.free();
    outputBounce.free();
  }
}
