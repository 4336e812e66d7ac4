package tutti.tests.differential;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.CartParms;
import mpi.Comm;
import mpi.DistGraphNeighbors;
import mpi.GraphComm;
import mpi.GraphParms;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.ShiftParms;

/** Each verb makes a communicator, says all that can be asked of it, and frees it. */
record TopologyPlayer(Line l, Group world) {
  private static final int MOST_NEIGHBOURS = 256;

  void play() throws MPIException {
    switch (l.verb) {
      case "dims" -> dims(l.next(), l.list());
      case "cart" ->
          cart(
              MPI.COMM_WORLD.createCart(l.list(), l.flags(), false),
              l.flags(),
              l.next(),
              l.next() != 0);
      case "graph" -> graph(MPI.COMM_WORLD.createGraph(l.list(), l.list(), false));
      case "adjacent", "distributed" ->
          distributed(l.next() != 0, l.list(), l.list(), l.list(), l.list());
      default -> throw new IllegalArgumentException("no verb " + l.verb);
    }
  }

  private void dims(int nodes, int[] dims) throws MPIException {
    CartComm.createDims(nodes, dims);
    l.sayAll(dims);
  }

  private void cart(CartComm comm, boolean[] kept, int distance, boolean exchanges)
      throws MPIException {
    if (comm.isNull()) {
      return;
    }
    sayGrid(comm, distance);
    if (exchanges) {
      sayExchange(comm, 2 * kept.length);
    }
    CartComm sub = comm.sub(kept);
    sayGrid(sub, distance);
    sub.free();
    comm.free();
  }

  private void sayGrid(CartComm comm, int distance) throws MPIException {
    Group group = comm.getGroup();
    Player.sayTranslation(l, group, world);
    group.free();
    CartParms grid = comm.getTopo();
    for (int d = 0; d < grid.getDimCount(); d++) {
      ShiftParms shift = comm.shift(d, distance);
      l.say(grid.getDim(d), grid.getPeriod(d) ? 1 : 0, grid.getCoord(d));
      l.sayRank(shift.getRankSource());
      l.sayRank(shift.getRankDest());
    }
    for (int rank = 0; rank < comm.getSize() && grid.getDimCount() > 0; rank++) {
      int[] coords = comm.getCoords(rank);
      l.sayAll(coords);
      Arrays.setAll(coords, d -> coords[d] + (grid.getPeriod(d) ? distance : 0));
      l.say(comm.getRank(coords));
    }
  }

  private void graph(GraphComm comm) throws MPIException {
    if (comm.isNull()) {
      return;
    }
    GraphParms graph = comm.getDims();
    IntStream.range(0, graph.getIndexCount()).map(graph::getIndex).forEach(l::say);
    IntStream.range(0, graph.getEdgeCount()).map(graph::getEdge).forEach(l::say);
    for (int rank = 0; rank < comm.getSize(); rank++) {
      l.say(comm.getNeighbors(rank).length);
      l.sayAll(comm.getNeighbors(rank));
    }
    sayExchange(comm, comm.getNeighbors(comm.getRank()).length);
    comm.free();
  }

  /** The lists are the constructor's arguments, in its order. */
  private void distributed(boolean weighted, int[] a, int[] b, int[] c, int[] d)
      throws MPIException {
    Intracomm all = MPI.COMM_WORLD;
    boolean adjacent = l.verb.equals("adjacent");
    GraphComm comm;
    if (adjacent) {
      comm =
          weighted
              ? all.createDistGraphAdjacent(a, b, c, d, MPI.INFO_NULL, false)
              : all.createDistGraphAdjacent(a, c, MPI.INFO_NULL, false);
    } else {
      comm =
          weighted
              ? all.createDistGraph(a, b, c, d, MPI.INFO_NULL, false)
              : all.createDistGraph(a, b, c, MPI.INFO_NULL, false);
    }
    DistGraphNeighbors n = comm.getDistGraphNeighbors();
    l.say(n.isWeighted() ? 1 : 0);
    sayEdges(n.getInDegree(), i -> 1000 * n.getSource(i) + n.getSourceWeight(i), adjacent);
    sayEdges(
        n.getOutDegree(), i -> 1000 * n.getDestination(i) + n.getDestinationWeight(i), adjacent);
    if (adjacent) {
      sayExchange(comm, n.getInDegree());
    }
    comm.free();
  }

  /** Only the adjacent constructor fixes the order of neighbours. */
  private void sayEdges(int degree, IntUnaryOperator edge, boolean ordered) {
    IntStream edges = IntStream.range(0, degree).map(edge);
    l.say(degree);
    l.sayAll((ordered ? edges : edges.sorted()).toArray());
  }

  private void sayExchange(Comm comm, int sources) throws MPIException {
    int first = 1000 * MPI.COMM_WORLD.getRank();
    int[] sent = IntStream.range(first, first + MOST_NEIGHBOURS).toArray();
    int[] got = new int[sources];
    Arrays.fill(got, -1);
    comm.neighborAllGather(sent, 1, MPI.INT, got, 1, MPI.INT);
    l.sayAll(got);
    comm.neighborAllToAll(sent, 1, MPI.INT, got, 1, MPI.INT);
    l.sayAll(got);
  }
}
