package tutti.internal.base.peer;

/** The balanced binary tree numbered level by level, from node 0 at the root. */
public final class BinaryTree {
  private BinaryTree() {}

  public static int parent(int node) {
    return (node - 1) / 2;
  }

  public static int firstChild(int node) {
    return 2 * node + 1;
  }

  /** Returns the node after the last child. A leaf's is not above its {@link #firstChild}. */
  public static int endOfChildren(int node, int size) {
    return Math.min(firstChild(node) + 2, size);
  }
}
