package tutti.internal.base.reducescatter;

import tutti.internal.base.peer.Cut;
import tutti.internal.base.peer.Ring;
import tutti.internal.base.step.Recipe;
import tutti.internal.base.step.Steps;
import tutti.spi.Call;
import tutti.spi.Plan;

/**
 * Pairwise reduce-scatter: in p - 1 rounds every operand goes straight to the rank that wants it,
 * which combines them in rank order. It serves operations that do not commute.
 *
 * <p>Rank r hears from r - 1 down to 0, and then from p - 1 down to r + 1. Each operand goes on the
 * left of one of two partial results, which meet at the end.
 */
public final class PairwiseReduceScatter implements Recipe {
  private final long segmentLimit;

  public PairwiseReduceScatter(long segmentLimit) {
    this.segmentLimit = segmentLimit;
  }

  @Override
  public void write(Plan plan, Call call) {
    int rank = call.rank();
    int size = call.size();
    long longest = Blocks.longest(call);
    long segment = Cut.segment(longest, call.unit(), segmentLimit);
    long upper = Steps.scratchIf(rank < size - 1, plan, segment);
    long spare = Steps.scratchIf(size > 1, plan, segment);

    for (long at = 0; at < longest; at += segment) {
      long bytes = Cut.segmentAt(at, segment, call.outputBytes());
      long output = call.output() + at;
      long lower = call.input(rank) + at;
      for (int distance = 1; distance < size; distance++) {
        int source = Ring.behind(rank, distance, size);
        int target = Ring.ahead(rank, distance, size);
        long targetBytes = Cut.segmentAt(at, segment, call.inputBytes(target));
        Steps.send(plan, target, call.input(target) + at, targetBytes);
        if (source < rank) {
          Steps.prepend(plan, source, lower, output, bytes, spare);
          lower = output;
        } else if (source == size - 1) {
          Steps.await(plan, source, upper, bytes);
        } else {
          Steps.prepend(plan, source, upper, upper, bytes, spare);
        }
      }
      if (rank == size - 1) {
        Steps.copy(plan, lower, output, bytes);
      } else {
        Steps.reduce(plan, lower, upper, output, bytes);
      }
    }
  }
}
