package tutti.internal.gpu.team;

import tutti.internal.operation.Operation;

/**
 * One way for a communicator to run collectives whose operands are contiguous in device memory. The
 * parameters and the manual call it a <em>path</em>. It runs one collective at a time, and all
 * ranks call its methods in the same order.
 */
public interface GpuProtocol {
  /** Returns whether it can run the call, judging only by what is equal on every rank. */
  boolean serves(Operation operation);

  /** Returns whether its reductions launch Tutti's own kernels, which a device may lack. */
  default boolean reducesWithKernels() {
    return false;
  }

  /**
   * Runs the team's operation, and calls {@code done} once none of its work is queued any longer. A
   * rank that fails records that in the operation and still takes every step, so no peer hangs.
   */
  void run(Runnable done);
}
