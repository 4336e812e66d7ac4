package tutti.internal.coll;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.memory.Block;
import tutti.internal.memory.BlockPool;
import tutti.internal.memory.Memory;
import tutti.internal.op.Operation;
import tutti.internal.pml.Channel;
import tutti.internal.pml.Outcome;
import tutti.internal.pml.Transport;
import tutti.spi.PlanAlgorithm;

/**
 * Runs one plan, a round further whenever the last transfer of a round completes.
 *
 * <p>A rank that fails, as when its user operation throws, runs the rest of its plan with empty
 * messages. Its peers then neither hang nor take a wrong result: an empty message where bytes were
 * due fails them in turn.
 */
final class PlanExecutor implements Transport.Listener {
  private final Executors home;
  private final BlockPool blocks;
  private final Steps steps = new Steps();
  private @Nullable Block scratch;
  private int next;
  private int pending;

  PlanExecutor(Executors home, BlockPool blocks) {
    this.home = home;
    this.blocks = blocks;
  }

  void start(Operation operation, PlanAlgorithm algorithm) {
    steps.reset(operation);
    algorithm.write(steps, steps);
    scratch = steps.scratchBytes() == 0 ? null : blocks.take(steps.scratchBytes());
    next = 0;
    run();
  }

  private void run() {
    Operation operation = steps.operation();
    while (next < steps.count()) {
      int step = next++;
      if (steps.kind(step) != Steps.END_ROUND) {
        try {
          perform(operation, step);
        } catch (RuntimeException | Error e) {
          operation.fail(e);
        }
      } else if (pending > 0) {
        return;
      }
    }
    if (pending == 0) {
      if (scratch != null) {
        blocks.give(scratch);
      }
      steps.reset(null);
      home.recycle(this);
      operation.finish();
    }
  }

  private void perform(Operation operation, int step) {
    Channel channel = operation.channel();
    long other = steps.other(step);
    long from = steps.from(step);
    long to = steps.to(step);
    long bytes = steps.length(step);
    boolean failed = operation.failure() != null;
    int kind = steps.kind(step);
    if (kind == Steps.SEND) {
      int peer = (int) other;
      long tag = channel.tagTo(peer, operation.tag(), true);
      int process = channel.processes()[peer];
      if (!channel
          .transport()
          .send(process, tag, steps.arrayOf(from), locate(from), failed ? 0 : bytes, false, this)) {
        pending++;
      }
    } else if (kind == Steps.RECEIVE) {
      long tag = channel.tagFrom((int) other, operation.tag(), true);
      channel.transport().receive(tag, -1, steps.arrayOf(to), locate(to), bytes, this);
      pending++;
    } else if (kind == Steps.COPY && !failed) {
      Memory.copy(steps.arrayOf(from), locate(from), steps.arrayOf(to), locate(to), bytes);
    } else if (!failed) {
      Objects.requireNonNull(operation.reducer())
          .reduce(
              steps.arrayOf(from),
              locate(from),
              steps.arrayOf(other),
              locate(other),
              steps.arrayOf(to),
              locate(to),
              bytes);
    }
  }

  private long locate(long position) {
    return steps.locate(position, scratch == null ? 0 : scratch.address());
  }

  @Override
  public void completed(Outcome outcome) {
    if (outcome.error != null
        || outcome.truncated
        || (outcome.received && outcome.bytes != outcome.room)) {
      steps.operation().fail(explain(outcome));
    }
    if (--pending == 0) {
      run();
    }
  }

  private static Failure explain(Outcome outcome) {
    if (outcome.error != null) {
      return new Failure(ErrorClass.OTHER, outcome.error);
    }
    String sender = "rank " + Channel.sourceOf(outcome.tag) + " of the communicator";
    String due =
        " where " + outcome.room + " were due; pass matching counts and datatypes on all ranks";
    if (outcome.truncated) {
      return new Failure(ErrorClass.TRUNCATE, sender + " sent more bytes" + due);
    }
    return outcome.bytes == 0
        ? new Failure(ErrorClass.OTHER, sender + " failed in this call, or sent no bytes" + due)
        : new Failure(ErrorClass.COUNT, sender + " sent " + outcome.bytes + " bytes" + due);
  }
}
