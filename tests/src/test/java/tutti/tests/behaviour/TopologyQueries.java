package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.NEXT;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.CartParms;
import mpi.DistGraphNeighbors;
import mpi.GraphComm;
import mpi.GraphParms;
import mpi.MPI;
import mpi.MPIException;
import mpi.ShiftParms;
import tutti.tests.launch.Case;

/** Making topologies on four ranks, and asking about them. */
final class TopologyQueries {
  private TopologyQueries() {}

  static int[] ints(int... values) {
    return values;
  }

  static boolean[] flags(boolean... values) {
    return values;
  }

  private static int[] dims(int nodes, int... given) throws MPIException {
    CartComm.createDims(nodes, given);
    return given;
  }

  @Case
  static void dimensionsAreAsCloseAsTheyCanBe() throws MPIException {
    for (int nodes = 1 + RANK; nodes < 800; nodes += 4) {
      int least = nodes;
      for (int a = 1; a <= nodes; a++) {
        for (int b = 1; b <= a && nodes % a == 0; b++) {
          if (nodes / a % b == 0 && nodes / a / b <= b) {
            least = Math.min(least, a - nodes / a / b);
          }
        }
      }
      int[] got = dims(nodes, 0, 0, 0);
      assertTrue(got[0] >= got[1] && got[1] >= got[2], Arrays.toString(got));
      assertEquals(ints(got[0] * got[1] * got[2], got[0] - got[2]), ints(nodes, least));
    }
    assertEquals(dims(72, 0, 0), ints(9, 8));
    assertEquals(dims(6, 0, 3, 0), ints(2, 3, 1));
    assertEquals(dims(1), ints());
    assertEquals(dims(Integer.MAX_VALUE, 0, 0), ints(Integer.MAX_VALUE, 1));
    int mostDivisors = 2_095_133_040;
    for (int count : ints(2, 5, 9, 13, 14, 40)) {
      assertEquals(
          IntStream.of(dims(mostDivisors, new int[count])).reduce(1, (a, b) -> a * b),
          mostDivisors);
    }
    assertError(MPI.ERR_DIMS, "createDims", () -> dims(7, 0, 3, 0), 7, "[0, 3, 0]");
    assertError(MPI.ERR_DIMS, "createDims", () -> dims(6, 3), 6);
    assertError(MPI.ERR_DIMS, "createDims", () -> dims(6, -1), -1);
    assertError(MPI.ERR_DIMS, "createDims", () -> dims(0, 0), 0);
  }

  @Case
  static void aGridIsRowMajorAndSurvivesDuplication() throws MPIException {
    CartComm made = WORLD.createCart(ints(2, 1, 2), flags(false, true, true), true);
    CartComm late = made.iDup();
    late.getRequest().waitFor();
    for (CartComm grid : List.of(made, made.dup(), made.clone(), made.dupWithInfo(null), late)) {
      assertEquals(grid.getTopology(), MPI.CART);
      CartParms shape = grid.getTopo();
      assertEquals(
          ints(shape.getDimCount(), shape.getDim(1), shape.getCoord(0)), ints(3, 1, RANK / 2));
      assertEquals(flags(shape.getPeriod(0), shape.getPeriod(2)), flags(false, true));
      assertEquals(grid.getCoords(2), ints(1, 0, 0));
      assertEquals(grid.getRank(ints(1, 7, -3)), 3);
      ShiftParms down = grid.shift(0, 1);
      assertEquals(down.getRankSource(), RANK < 2 ? MPI.PROC_NULL : RANK - 2);
      assertEquals(down.getRankDest(), RANK < 2 ? RANK + 2 : MPI.PROC_NULL);
      assertEquals(grid.shift(2, Integer.MAX_VALUE).getRankDest(), RANK ^ 1);
      assertEquals(grid.shift(0, Integer.MIN_VALUE).getRankSource(), MPI.PROC_NULL);
      assertEquals(grid.map(ints(3), flags(false)), RANK < 3 ? RANK : MPI.UNDEFINED);
      assertError(MPI.ERR_ARG, "getRank", () -> grid.getRank(ints(2, 0, 0)), "coords[0] is 2");
      assertError(MPI.ERR_RANK, "getCoords", () -> grid.getCoords(4), 4);
      assertError(MPI.ERR_DIMS, "shift", () -> grid.shift(3, 1), 3);
      grid.free();
      assertError(MPI.ERR_COMM, "getTopo", grid::getTopo);
    }
  }

  @Case
  static void subGridsKeepTheirDimensionsOrNone() throws MPIException {
    CartComm grid = WORLD.createCart(ints(2, 2), flags(true, false), false);
    CartComm line = grid.sub(flags(true, false));
    int[] members = new int[2];
    line.allGather(ints(RANK), 1, MPI.INT, members, 1, MPI.INT);
    assertEquals(members, ints(RANK % 2, RANK % 2 + 2));
    assertTrue(line.getTopo().getPeriod(0));
    CartComm point = line.sub(flags(false));
    assertEquals(
        ints(point.getSize(), point.getTopo().getDimCount(), point.getRank(ints())), ints(1, 0, 0));
    point.neighborAllToAll(null, 1, MPI.INT, null, 1, MPI.INT);
    assertEquals(grid.split(0, 0).getTopology(), MPI.UNDEFINED);
  }

  @Case
  static void ranksLeftOutGetANullCommunicator() throws MPIException {
    assertEquals(WORLD.createCart(ints(3), flags(true), false).isNull(), RANK == 3);
    assertEquals(WORLD.createCart(ints(), flags(), false).isNull(), RANK > 0);
    assertEquals(WORLD.createGraph(ints(1, 2), ints(1, 0), false).isNull(), RANK > 1);
    assertTrue(WORLD.createGraph(ints(), ints(), false).isNull());
  }

  @Case
  static void aGraphIsKnownWhole() throws MPIException {
    GraphComm graph = WORLD.createGraph(ints(2, 3, 3, 4), ints(3, 1, 0, 0, 99), false).dup();
    assertEquals(graph.getTopology(), MPI.GRAPH);
    GraphParms all = graph.getDims();
    assertEquals(
        ints(all.getIndexCount(), all.getIndex(1), all.getEdgeCount(), all.getEdge(0)),
        ints(4, 3, 4, 3));
    assertEquals(graph.getNeighbors(0), ints(3, 1));
    assertEquals(graph.getNeighbors(2), ints());
    assertEquals(graph.map(ints(0), ints()), RANK == 0 ? 0 : MPI.UNDEFINED);
    assertError(MPI.ERR_TOPOLOGY, "getDistGraphNeighbors", graph::getDistGraphNeighbors);
  }

  @Case
  static void anyRankMayGiveAnyEdge() throws MPIException {
    // Every rank gives an edge from 0 to 1 of its own weight, and one from the next rank to 2.
    GraphComm graph =
        WORLD.createDistGraph(
            ints(0, NEXT), ints(1, 1), ints(1, 2), ints(RANK, 10 + RANK), null, false);
    assertEquals(graph.getTopology(), MPI.DIST_GRAPH);
    DistGraphNeighbors mine = graph.getDistGraphNeighbors();
    assertTrue(mine.isWeighted());
    String in =
        IntStream.range(0, mine.getInDegree())
            .mapToObj(i -> mine.getSource(i) + ":" + mine.getSourceWeight(i))
            .toList()
            .toString();
    String out =
        IntStream.range(0, mine.getOutDegree())
            .mapToObj(i -> mine.getDestination(i) + ":" + mine.getDestinationWeight(i))
            .toList()
            .toString();
    assertEquals(
        in, List.of("[]", "[0:0, 0:1, 0:2, 0:3]", "[1:10, 2:11, 3:12, 0:13]", "[]").get(RANK));
    assertEquals(
        out, List.of("[1:0, 1:1, 1:2, 1:3, 2:13]", "[2:10]", "[2:11]", "[2:12]").get(RANK));
    assertError(MPI.ERR_TOPOLOGY, "getNeighbors", () -> graph.getNeighbors(0));
    DistGraphNeighbors plain =
        WORLD.createDistGraph(ints(RANK), ints(1), ints(NEXT), null, false).getDistGraphNeighbors();
    assertFalse(plain.isWeighted());
    assertEquals(plain.getSourceWeight(0), 0);
  }

  @Case
  static void badTopologiesAreRefused() {
    assertError(
        MPI.ERR_ARG,
        "createCart",
        () -> WORLD.createCart(ints(65536, 65536), flags(true, true), false),
        65536);
    assertError(
        MPI.ERR_DIMS, "createCart", () -> WORLD.createCart(ints(0), flags(true), false), "dims[0]");
    assertError(MPI.ERR_ARG, "createCart", () -> WORLD.createCart(ints(2), null, false), "periods");
    assertError(
        MPI.ERR_ARG,
        "createCart",
        () -> WORLD.createCart(ints(4), flags(RANK == 2), false),
        "different");
    assertError(
        MPI.ERR_ARG,
        "createGraph",
        () -> WORLD.createGraph(ints(2, 1), ints(0, 1), false),
        "index[1]");
    assertError(
        MPI.ERR_ARG, "createGraph", () -> WORLD.createGraph(ints(1), ints(1), false), "edges[0]");
    assertError(
        MPI.ERR_ARG,
        "createDistGraph",
        () -> WORLD.createDistGraph(ints(0), ints(2), ints(1), null, false),
        "destinations");
    assertError(
        MPI.ERR_ARG,
        "createDistGraphAdjacent",
        () -> WORLD.createDistGraphAdjacent(ints(0), ints(-1), ints(), ints(), null, false),
        "sourceWeights[0]");
  }
}
