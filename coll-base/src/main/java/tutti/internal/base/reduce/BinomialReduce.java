package tutti.internal.base.reduce;

import tutti.internal.base.peer.BinomialTree;
import tutti.internal.base.peer.Cut;
import tutti.internal.base.step.Recipe;
import tutti.internal.base.step.Steps;
import tutti.spi.Call;
import tutti.spi.Plan;

/** Binomial reduce: partial results climb a tree of depth log p. Best when they are small. */
public final class BinomialReduce implements Recipe {
  private final long segmentLimit;

  public BinomialReduce(long segmentLimit) {
    this.segmentLimit = segmentLimit;
  }

  @Override
  public void write(Plan plan, Call call) {
    int rank = call.rank();
    int root = call.root();
    int size = call.size();
    int span = BinomialTree.span(rank, root, size);
    long bytes = call.inputBytes();
    long segment = Cut.segment(bytes, call.unit(), segmentLimit);
    long work = Steps.scratchIf(rank != root && span > 1, plan, segment);
    long spare = Steps.scratchIf(span > 1, plan, segment);

    for (long at = 0; at < bytes; at += segment) {
      long length = Cut.segmentAt(at, segment, bytes);
      long partial = call.input() + at;
      long result = rank == root ? call.output() + at : work;
      for (int half = 1; half < BinomialTree.width(rank, root, size); half *= 2) {
        int child = BinomialTree.child(rank, half);
        if (child < size) {
          Steps.combine(plan, rank, child, partial, result, length, spare);
          partial = result;
        }
      }
      if (rank == root) {
        Steps.copy(plan, partial, result, length);
      } else {
        plan.send(BinomialTree.parent(rank, root, size), partial, length);
        plan.endRound();
      }
    }
  }
}
