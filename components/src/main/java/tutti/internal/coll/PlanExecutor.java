package tutti.internal.coll;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.memory.Block;
import tutti.internal.memory.Memory;
import tutti.internal.op.Operand;
import tutti.internal.op.Operation;
import tutti.internal.op.Operations;
import tutti.internal.pml.Channel;
import tutti.internal.pml.Outcome;
import tutti.internal.pml.Transport;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Reducer;
import tutti.spi.Collective;
import tutti.spi.OpClass;
import tutti.spi.PlanAlgorithm;

/**
 * Runs one plan, a round further whenever the last transfer of a round completes.
 *
 * <p>A rank that fails, as when its user operation throws, runs the rest of its plan with empty
 * messages. Its peers then neither hang nor take a wrong result: an empty message where bytes were
 * due fails them in turn.
 */
final class PlanExecutor implements Transport.Listener, Operation.Listener, Runnable {
  private final Executors home;
  private final Operations operations;
  private final OperationCall call = new OperationCall();
  private final Steps steps = new Steps(call);
  private @Nullable Block scratch;
  private @Nullable Turnstile turnstile;

  /** The nested collective whose operands are being given. */
  private @Nullable Operation nested;

  private int next;
  private int pending;
  private boolean running;

  PlanExecutor(Executors home, Operations operations) {
    this.home = home;
    this.operations = operations;
  }

  void start(Operation operation, PlanAlgorithm algorithm, @Nullable Turnstile turnstile) {
    call.set(operation);
    algorithm.write(steps, call);
    scratch = steps.scratchBytes() == 0 ? null : operations.blocks().take(steps.scratchBytes());
    this.turnstile = turnstile;
    next = 0;
    if (turnstile == null) {
      run();
    } else {
      turnstile.enter(this);
    }
  }

  @Override
  public void run() {
    Operation operation = call.operation();
    running = true;
    while (next < steps.count() && (pending == 0 || steps.kind(next) != Steps.END_ROUND)) {
      try {
        perform(operation, next++);
      } catch (RuntimeException | Error e) {
        operation.fail(e);
      }
    }
    running = false;
    if (pending == 0) {
      Turnstile held = turnstile;
      if (scratch != null) {
        operations.blocks().give(scratch);
      }
      steps.clear();
      call.set(null);
      turnstile = null;
      home.recycle(this);
      operation.finish();
      if (held != null) {
        held.leave();
      }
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
      long sent = failed ? 0 : bytes;
      boolean synchronous = channel.pace().sending(peer, sent);
      if (!channel
          .transport()
          .send(process, tag, call.arrayOf(from), locate(from), sent, synchronous, this)) {
        pending++;
      }
    } else if (kind == Steps.RECEIVE) {
      long tag = channel.tagFrom((int) other, operation.tag(), true);
      channel.pace().awaiting((int) other);
      channel
          .transport()
          .receive(
              channel.process((int) other), tag, -1, call.arrayOf(to), locate(to), bytes, this);
      pending++;
    } else if (kind == Steps.COPY && !failed) {
      Memory.copy(call.arrayOf(from), locate(from), call.arrayOf(to), locate(to), bytes);
    } else if (kind == Steps.REDUCE && !failed) {
      Objects.requireNonNull(operation.reducer())
          .reduce(
              call.arrayOf(from),
              locate(from),
              call.arrayOf(other),
              locate(other),
              call.arrayOf(to),
              locate(to),
              bytes);
    } else if (kind == Steps.NEST) {
      nest(operation, steps.team(step), steps.collective(step), (int) other, bytes);
    } else if (kind > Steps.END_ROUND) {
      lend(kind, from, bytes, (int) other);
    }
  }

  private Operation nested() {
    if (nested == null) {
      nested = operations.take();
    }
    return nested;
  }

  private void lend(int kind, long position, long bytes, int blocks) {
    Operand operand = kind == Steps.READS ? nested().input() : nested().output();
    int access = kind == Steps.WRITES ? Operand.WRITE : Operand.READ;
    if (blocks == Steps.ONE_OF_A_TABLE) {
      operand.borrowBlock(call.arrayOf(position), locate(position), access, bytes);
    } else {
      operand.borrow(call.arrayOf(position), locate(position), access, bytes, blocks);
    }
  }

  private void nest(Operation parent, Subteam team, Collective collective, int root, long bytes) {
    Operation child = nested();
    nested = null;
    Reducer reducer = Collectives.reduces(collective) ? parent.reducer() : null;
    OpClass ops = reducer == null || reducer instanceof Kernel ? OpClass.PREDEFINED : OpClass.ANY;
    child.route(
        parent.owner(),
        team.channel(),
        team.table().serving(reducer).select(collective, bytes, ops));
    child.describe(collective, bytes, reducer, reducer == null ? 1 : parent.unit());
    child.address(root, parent.tag());
    child.listen(this);
    if (pending++ == 0 && next == steps.count()) {
      child.standFor(parent);
    }
    child.start(parent.failure());
    child.dispose();
  }

  @Override
  public void finished(Operation child) {
    Throwable failure = child.failure();
    if (failure != null) {
      call.operation().fail(failure);
    }
    resumeIfLast();
  }

  private void resumeIfLast() {
    if (--pending == 0 && !running) {
      run();
    }
  }

  private long locate(long position) {
    return call.locate(position, scratch == null ? 0 : scratch.address());
  }

  @Override
  public void completed(Outcome outcome) {
    if (outcome.error != null
        || outcome.truncated
        || (outcome.received && outcome.bytes != outcome.room)) {
      call.operation().fail(explain(outcome));
    }
    resumeIfLast();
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
