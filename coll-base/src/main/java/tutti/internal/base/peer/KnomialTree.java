package tutti.internal.base.peer;

/**
 * The tree in which a node's parent is its number with the lowest non-zero digit cleared. Node 0 is
 * the root, and a node's children add one digit in a lower place.
 */
public final class KnomialTree {
  private KnomialTree() {}

  /** Returns the place of the lowest non-zero digit; for the root, a place above every node's. */
  public static int place(int node, int radix, int size) {
    int place = 1;
    while (place < size && node / place % radix == 0) {
      place *= radix;
    }
    return place;
  }

  /** Returns the parent of a node other than the root. */
  public static int parent(int node, int radix, int size) {
    return node - node % (place(node, radix, size) * radix);
  }
}
