package tutti.internal.base.peer;

/**
 * A binomial tree whose every subtree is a run of consecutive ranks, whatever the root.
 *
 * <p>Ranks form aligned groups of width 1, 2, 4 and so on. The root leads the groups that hold it,
 * and any other group is led by its lowest rank. Of two halves, the leader of one leads the whole
 * and is the parent of the other's. The usual tree, which renumbers ranks from the root, has a
 * subtree that wraps around; this one needs no rotation of blocks and keeps operands in order.
 *
 * <pre>
 * width 8   [0  1  2  3  4 (5) 6]     root 5 has children 4, 6 and 0
 * width 4   [0  1  2  3][4 (5) 6]     rank 0 has children 1 and 2
 * width 2   [0  1][2  3][4 (5)][6]    rank 2 has child 3
 * </pre>
 */
public final class BinomialTree {
  private BinomialTree() {}

  /** Returns the width of the widest group that a rank leads, a power of two. */
  public static int width(int rank, int root, int size) {
    return rank == root
        ? Integer.highestOneBit(2 * size - 1)
        : Integer.lowestOneBit(rank | Integer.highestOneBit(rank ^ root));
  }

  /** Returns the number of ranks in a subtree. Below the root, it starts with its own top. */
  public static int span(int rank, int root, int size) {
    return rank == root ? size : Math.min(width(rank, root, size), size - rank);
  }

  /** Returns the parent of a rank other than the root. */
  public static int parent(int rank, int root, int size) {
    int width = width(rank, root, size);
    return (rank ^ root) < 2 * width ? root : rank - width;
  }

  /**
   * Returns the child that leads a group of width {@code half}, a power of two below the rank's own
   * width. A result past the last rank means that there is none.
   */
  public static int child(int rank, int half) {
    return (rank & -half) ^ half;
  }
}
