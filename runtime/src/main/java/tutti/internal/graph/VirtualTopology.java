package tutti.internal.graph;

import tutti.internal.coll.Neighbourhood;

/** A communicator's topology as one rank sees it. It is immutable, so duplicates share it. */
public sealed interface VirtualTopology permits Grid, Graph, DistributedGraph {
  /** Returns this rank's neighbours, or fails on every rank if the edges' ends do not pair up. */
  Neighbourhood neighbourhood();
}
