package tutti.spi;

import java.util.Locale;

/** The collective operations. Each stands for its blocking, non-blocking and persistent forms. */
public enum Collective {
  /** Moves no data. */
  BARRIER,
  /** The output block is the message: the root reads it and the others write it. */
  BCAST,
  /** Reduces every rank's input into the root's output. */
  REDUCE,
  /** Reduces every rank's input into every rank's output. */
  ALLREDUCE,
  /** Puts each rank's input into its output block at the root. */
  GATHER,
  /** {@link #GATHER} with blocks whose sizes only the root knows. */
  GATHERV,
  /** Puts each of the root's input blocks into its rank's output. */
  SCATTER,
  /** {@link #SCATTER} with blocks whose sizes only the root knows. */
  SCATTERV,
  /** Puts each rank's input into its output block at every rank. */
  ALLGATHER,
  /** {@link #ALLGATHER} with blocks of differing sizes, which every rank knows. */
  ALLGATHERV,
  /** Puts input block j of rank i into output block i of rank j. */
  ALLTOALL,
  /** {@link #ALLTOALL} with blocks whose sizes only their two ranks know. */
  ALLTOALLV,
  /** {@link #ALLTOALLV} with a datatype for each block, which an algorithm does not see. */
  ALLTOALLW,
  /** Reduces every rank's input block i into rank i's output; blocks differ in size. */
  REDUCE_SCATTER,
  /** {@link #REDUCE_SCATTER} with equal blocks. */
  REDUCE_SCATTER_BLOCK,
  /** Reduces the inputs of ranks 0 to i into rank i's output. */
  SCAN,
  /** Reduces the inputs of ranks 0 to i - 1 into rank i's output, which rank 0 does not have. */
  EXSCAN;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** Returns the name as parameters and tables spell it, such as {@code reduce_scatter}. */
  @Override
  public String toString() {
    return label;
  }
}
