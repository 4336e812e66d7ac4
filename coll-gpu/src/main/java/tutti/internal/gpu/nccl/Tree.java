package tutti.internal.gpu.nccl;

import java.util.stream.IntStream;

/** The binary tree over a communicator's ranks, whose root is rank 0. */
final class Tree {
  private Tree() {}

  static int parent(int rank) {
    return (rank - 1) / 2;
  }

  static int[] children(int rank, int size) {
    return IntStream.range(2 * rank + 1, Math.min(2 * rank + 3, size)).toArray();
  }

  static int[] neighbours(int rank, int size) {
    IntStream children = IntStream.of(children(rank, size));
    return (rank == 0 ? children : IntStream.concat(IntStream.of(parent(rank)), children))
        .toArray();
  }
}
