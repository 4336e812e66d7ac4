package tutti.internal.coll;

import java.util.BitSet;

/**
 * Whom one rank hears from and speaks to in a neighbourhood collective. Output block i comes from
 * source i, and input block i goes to destination i. A negative rank is a neighbour that is absent.
 */
public final class Neighbourhood {
  private final int[] sources;
  private final int[] destinations;
  private final boolean opposed;
  private volatile boolean foldable;

  /**
   * Takes over the arrays.
   *
   * @param opposed whether neighbours come in pairs, down and up a dimension of a grid
   */
  public Neighbourhood(int[] sources, int[] destinations, boolean opposed) {
    this.sources = sources;
    this.destinations = destinations;
    this.opposed = opposed;
  }

  /** Returns the sources. The array must not be changed. */
  public int[] sources() {
    return sources;
  }

  /** Returns the destinations. The array must not be changed. */
  public int[] destinations() {
    return destinations;
  }

  /**
   * Returns whether an all-to-all could serve this rank at no loss: it waits for every other rank
   * anyway, and none's blocks arrive in reverse, as they do in a grid's ring of two.
   */
  public boolean suitsAllToAll(int self, int size) {
    BitSet heard = new BitSet();
    heard.set(self);
    for (int source : sources) {
      if (source >= 0 && source != self) {
        if (opposed && heard.get(source)) {
          return false;
        }
        heard.set(source);
      }
    }
    return heard.cardinality() == size;
  }

  /** Records, before the first call, that an all-to-all suits every rank. */
  public void markFoldable() {
    foldable = true;
  }

  public boolean isFoldable() {
    return foldable;
  }

  /**
   * Returns the output block of the n-th receive, given that every rank sends its blocks in order.
   * What goes down a dimension arrives from above. That shows in a ring of one or two ranks, where
   * the same rank is on both sides.
   */
  public int receivedAt(int n) {
    return opposed ? n ^ 1 : n;
  }
}
