package tutti.internal.graph;

import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.coll.Neighbourhood;

/** A directed graph of which each rank knows only its own edges. */
public final class DistributedGraph implements VirtualTopology {
  private final Adjacency in;
  private final Adjacency out;
  private final boolean weighted;
  private final boolean paired;
  private final Neighbourhood neighbourhood;

  /**
   * Keeps one rank's edges.
   *
   * @param paired whether all ranks' {@link #imbalance}s add up to 0
   */
  public DistributedGraph(Adjacency in, Adjacency out, boolean weighted, boolean paired) {
    this.in = in;
    this.out = out;
    this.weighted = weighted;
    this.paired = paired;
    neighbourhood = new Neighbourhood(in.ranks(), out.ranks(), /* opposed= */ false);
  }

  /** Returns a rank's term of a sum that is 0 if every edge is listed at both its ends. */
  public static long imbalance(int rank, Adjacency in, Adjacency out) {
    long sum = 0;
    for (int source : in.ranks()) {
      sum -= source < 0 ? 0 : Digest.ofEdge(source, rank);
    }
    for (int destination : out.ranks()) {
      sum += destination < 0 ? 0 : Digest.ofEdge(rank, destination);
    }
    return sum;
  }

  public Adjacency in() {
    return in;
  }

  public Adjacency out() {
    return out;
  }

  public boolean isWeighted() {
    return weighted;
  }

  @Override
  public Neighbourhood neighbourhood() {
    if (!paired) {
      throw new Failure(
          ErrorClass.TOPOLOGY,
          "the ranks' sources and destinations do not pair up; give createDistGraphAdjacent each"
              + " edge at both its ends, or use createDistGraph");
    }
    return neighbourhood;
  }
}
