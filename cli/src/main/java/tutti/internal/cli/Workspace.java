package tutti.internal.cli;

import java.nio.DoubleBuffer;
import java.util.Locale;
import mpi.MPI;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/** One rank's buffers for the benchmark, and the numbers in them. */
final class Workspace {
  /** What a program passes as a buffer. */
  enum Kind {
    ARRAY,
    DIRECT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  final int rank;
  final int ranks;
  final Object input;
  final Object output;
  final boolean rewrites;
  private final DoubleBuffer values;
  private final DoubleBuffer results;
  private final DoubleBuffer original;

  Workspace(Kind kind, int doubles, int rank, int ranks, boolean rewrites) {
    this.rank = rank;
    this.ranks = ranks;
    this.rewrites = rewrites;
    values = allocate(kind, doubles);
    for (int i = 0; i < doubles; i++) {
      values.put(i, value(rank, i));
    }
    original = rewrites ? allocate(kind, doubles).put(0, values, 0, doubles) : values;
    results = allocate(kind, doubles);
    input = kind == Kind.ARRAY ? values.array() : values;
    output = kind == Kind.ARRAY ? results.array() : results;
  }

  private static DoubleBuffer allocate(Kind kind, int doubles) {
    return kind == Kind.ARRAY ? DoubleBuffer.allocate(doubles) : MPI.newDoubleBuffer(doubles);
  }

  /** Returns element i of a rank's input. No two are equal, and their sums are exact. */
  double value(int ofRank, int i) {
    return ofRank + (double) ranks * i;
  }

  /** Returns the sum of element i of every rank's input. */
  double sum(int i) {
    return ranks * (ranks - 1.0) / 2 + (double) ranks * ranks * i;
  }

  /** Writes anew what this rank is about to send, so that no peer's cache still holds it. */
  void rewriteSent(Operation operation, int count, int root) {
    if (operation != Operation.BCAST) {
      values.put(0, original, 0, operation.inputBlocks(ranks) * count);
    } else if (rank == root) {
      results.put(0, original, 0, count);
    }
  }

  /** Spoils the output, so that only calls made from here on can pass {@link #check}. */
  void reset(Operation operation, int count) {
    boolean seeds = operation == Operation.BCAST && rank == 0;
    int end = operation.outputBlocks(rank, ranks) * count;
    for (int i = 0; i < end; i++) {
      results.put(i, seeds ? value(0, i) : -1);
    }
  }

  void check(Operation operation, int count) {
    for (int block = 0; block < operation.outputBlocks(rank, ranks); block++) {
      for (int i = 0; i < count; i++) {
        double expected = operation.expected(this, count, block, i);
        int index = block * count + i;
        if (results.get(index) != expected) {
          throw new Failure(
              ErrorClass.INTERN,
              "WRONG RESULT on rank %d: %s of %d doubles left %s at index %d, not %s"
                  .formatted(rank, operation, count, results.get(index), index, expected));
        }
      }
    }
  }
}
