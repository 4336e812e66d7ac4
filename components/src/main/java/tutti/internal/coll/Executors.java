package tutti.internal.coll;

import java.util.ArrayDeque;
import tutti.internal.memory.BlockPool;
import tutti.internal.op.Driver;
import tutti.internal.op.Operation;
import tutti.spi.PlanAlgorithm;

/** Lends a {@link PlanExecutor} to each operation that runs a plan. */
public final class Executors {
  private static final int KEPT = 64;

  private final ArrayDeque<PlanExecutor> kept = new ArrayDeque<>();
  private final BlockPool blocks;

  /** Makes executors that take their scratch from this pool. */
  public Executors(BlockPool blocks) {
    this.blocks = blocks;
  }

  /** Returns a driver that runs the algorithm's plan, in any form of the collective. */
  public Driver driverFor(PlanAlgorithm algorithm) {
    return new Driver() {
      @Override
      public void start(Operation operation) {
        PlanExecutor executor = kept.pollLast();
        (executor != null ? executor : new PlanExecutor(Executors.this, blocks))
            .start(operation, algorithm);
      }
    };
  }

  void recycle(PlanExecutor executor) {
    if (kept.size() < KEPT) {
      kept.addLast(executor);
    }
  }
}
