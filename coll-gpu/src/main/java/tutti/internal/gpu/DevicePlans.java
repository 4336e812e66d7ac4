package tutti.internal.gpu;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.coll.OperationCall;
import tutti.internal.coll.StepList;
import tutti.internal.gpu.team.GpuProtocol;
import tutti.internal.gpu.team.GpuTeam;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;
import tutti.internal.reduce.Kernel;
import tutti.spi.PlanAlgorithm;
import tutti.spi.Rule;

/**
 * The path {@code plan}: runs coll-base's plans with their scratch, copies and reductions on the
 * device. Only messages cross the host, through {@link PeerPipeline}s. All device work is queued on
 * one stream, which keeps the plan's order, so a round waits only for its messages.
 */
final class DevicePlans implements GpuProtocol {
  private final GpuTeam team;
  private final List<Rule> rules;
  private final Scratch pool;
  private final long segmentBytes;
  private final OperationCall call = new OperationCall();
  private final StepList steps = new StepList(call);

  /**
   * The current round's pipelines, keyed by {@code peer} for sends and {@code ~peer} for receives.
   */
  private final Map<Integer, PeerPipeline> pipelines = new HashMap<>();

  private final List<PeerPipeline> draining = new ArrayList<>();
  private Scratch.@Nullable Allocation scratch;
  private int nextStep;

  DevicePlans(GpuTeam team, List<Rule> rules, Scratch pool, long segmentBytes) {
    this.team = team;
    this.rules = rules;
    this.pool = pool;
    this.segmentBytes = segmentBytes;
  }

  @Override
  public boolean reducesWithKernels() {
    return true;
  }

  @Override
  public boolean serves(Operation operation) {
    return true;
  }

  @Override
  public void run(Runnable done) {
    Operation operation = team.operation();
    call.set(operation);
    team.runEvenIfFailed(() -> algorithmFor(operation).write(steps, call));
    if (steps.scratchBytes() > 0) {
      team.runUnlessFailed(() -> scratch = pool.acquire(steps.scratchBytes()));
    }
    nextStep = 0;
    team.when(
        this::advance,
        () -> {
          if (operation.collective().divisor() > 1) {
            team.runUnlessFailed(
                () -> divide(operation.output(), operation.collective().divisor()));
          }
          team.afterStream(() -> end(done));
        });
  }

  private PlanAlgorithm algorithmFor(Operation operation) {
    long bytes = operation.collective().selectionBytes();
    for (Rule rule : rules) {
      if (rule.collective() == operation.collective().kind()
          && bytes >= rule.minBytes()
          && bytes <= rule.maxBytes()) {
        return (PlanAlgorithm) rule.algorithm();
      }
    }
    throw new IllegalStateException("no plan serves " + operation.collective().kind());
  }

  /** Makes progress, and returns whether all steps are queued and all messages are complete. */
  private boolean advance() {
    while (true) {
      draining.removeIf(PeerPipeline::drain);
      for (var open = pipelines.values().iterator(); open.hasNext(); ) {
        PeerPipeline pipeline = open.next();
        if (pipeline.advance()) {
          open.remove();
          draining.add(pipeline);
        }
      }
      if (!pipelines.isEmpty() || nextStep == steps.count()) {
        return pipelines.isEmpty() && draining.isEmpty();
      }
      while (nextStep < steps.count() && steps.kind(nextStep++) != StepList.END_ROUND) {
        perform(nextStep - 1);
      }
    }
  }

  private void perform(int step) {
    int kind = steps.kind(step);
    long from = steps.from(step);
    long to = steps.to(step);
    long other = steps.other(step);
    long bytes = steps.length(step);
    if (kind == StepList.SEND) {
      pipelines
          .computeIfAbsent((int) other, peer -> new PeerPipeline.Sender(team, peer, segmentBytes))
          .add(handle(from), offset(from), bytes);
    } else if (kind == StepList.RECEIVE) {
      pipelines
          .computeIfAbsent(
              ~(int) other, peer -> new PeerPipeline.Receiver(team, ~peer, segmentBytes))
          .add(handle(to), offset(to), bytes);
    } else if (kind == StepList.COPY) {
      team.runUnlessFailed(
          () -> team.stream().copy(handle(from), offset(from), handle(to), offset(to), bytes));
    } else {

      long[] inputs = {handle(from), offset(from), handle(other), offset(other)};
      team.runUnlessFailed(() -> reduce(inputs, to, bytes));
    }
  }

  private void reduce(long[] inputs, long to, long bytes) {
    Kernel kernel = kernel();
    team.stream()
        .reduce(kernel.operator(), kernel.element(), inputs, 2, handle(to), offset(to), bytes);
  }

  private void divide(Operand sums, int divisor) {
    team.stream().divide(kernel().element(), sums.handle(), sums.at(), sums.bytes(), divisor);
  }

  private Kernel kernel() {
    return (Kernel) Objects.requireNonNull(team.operation().collective().reducer());
  }

  private long handle(long position) {
    Operand operand = call.operandAt(position);
    return operand != null ? operand.handle() : scratch == null ? 0 : scratch.handle();
  }

  private long offset(long position) {
    return call.locate(position, 0);
  }

  private void end(Runnable done) {
    Scratch.Allocation allocation = scratch;
    scratch = null;
    if (allocation != null) {
      team.runEvenIfFailed(() -> pool.release(allocation));
    }
    steps.clear();
    call.set(null);
    done.run();
  }
}
