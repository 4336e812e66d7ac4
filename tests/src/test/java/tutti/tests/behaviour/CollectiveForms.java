package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.direct;
import static tutti.tests.behaviour.Ints.filled;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.PREVIOUS;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;
import static tutti.tests.behaviour.World.committed;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import tutti.tests.launch.Case;

/** What the arguments of each collective overload mean. Three ranks. */
final class CollectiveForms {
  private static final Datatype INT = MPI.INT;
  private static final int ROOT = 1;
  private static final boolean AT_ROOT = RANK == ROOT;

  /** Longer than the group, which does no harm. */
  private static final int[] COUNTS = {1, 2, 1, 99};

  private static final int[] PLACES = {4, 0, 3, -99};
  private static final int MINE = COUNTS[RANK];

  private CollectiveForms() {}

  private interface Step {
    void run(Object data) throws MPIException;
  }

  private interface Start {
    Request run(Object data) throws MPIException;
  }

  /** Runs a blocking call and its non-blocking twin on each kind of container. */
  private static void check(int[] before, int[] after, Step blocking, Start nonBlocking)
      throws MPIException {
    for (Ints kind : Ints.values()) {
      for (Step step : List.of(blocking, data -> nonBlocking.run(data).waitFor())) {
        Object data = kind.of(before);
        step.run(data);
        assertInts(data, after);
      }
    }
  }

  private static int[] ints(int... values) {
    return values;
  }

  @Case
  static void gatherAndScatterUseIndexZeroOffTheRoot() throws Exception {
    int[] whole = {10, 11, 12};
    int[] own = {10 + RANK, GAP, GAP};
    check(
        AT_ROOT ? ints(GAP, 11, GAP) : own,
        AT_ROOT ? whole : own,
        data -> WORLD.gather(data, 1, INT, ROOT),
        data -> WORLD.iGather(data, 1, INT, ROOT));
    check(
        AT_ROOT ? whole : blank(3),
        AT_ROOT ? whole : own,
        data -> WORLD.scatter(data, 1, INT, ROOT),
        data -> WORLD.iScatter(data, 1, INT, ROOT));
  }

  @Case
  static void vectorFormsSplitByOverload() throws Exception {
    int[] whole = {11, 11, GAP, 12, 10};
    if (AT_ROOT) {
      check(
          ints(11, 11, GAP, GAP, GAP),
          whole,
          data -> WORLD.gatherv(data, COUNTS, PLACES, INT, ROOT),
          data -> WORLD.iGatherv(data, COUNTS, PLACES, INT, ROOT));
      check(
          whole,
          whole,
          data -> WORLD.scatterv(data, COUNTS, PLACES, INT, ROOT),
          data -> WORLD.iScatterv(data, COUNTS, PLACES, INT, ROOT));
    } else {
      int[] own = {10 + RANK, GAP};
      check(
          own,
          own,
          data -> WORLD.gatherv(data, 1, INT, ROOT),
          data -> WORLD.iGatherv(data, 1, INT, ROOT));
      check(
          blank(2),
          own,
          data -> WORLD.scatterv(data, 1, INT, ROOT),
          data -> WORLD.iScatterv(data, 1, INT, ROOT));
    }
  }

  @Case
  static void allGatherFindsTheOwnBlockInItsSlot() throws Exception {
    int[] slots = blank(3);
    slots[RANK] = RANK;
    check(
        slots,
        ramp(3, 0),
        data -> WORLD.allGather(data, 1, INT),
        data -> WORLD.iAllGather(data, 1, INT));
    int[] blocks = blank(5);
    Arrays.fill(blocks, PLACES[RANK], PLACES[RANK] + MINE, RANK);
    check(
        blocks,
        ints(1, 1, GAP, 2, 0),
        data -> WORLD.allGatherv(data, COUNTS, PLACES, INT),
        data -> WORLD.iAllGatherv(data, COUNTS, PLACES, INT));
  }

  @Case
  static void reductionsReplaceTheirInput() throws Exception {
    int[] own = {1 << RANK};
    check(
        own,
        AT_ROOT ? ints(7) : own,
        data -> WORLD.reduce(data, 1, INT, MPI.SUM, ROOT),
        data -> WORLD.iReduce(data, 1, INT, MPI.SUM, ROOT));
    check(
        own,
        ints(7),
        data -> WORLD.allReduce(data, 1, INT, MPI.SUM),
        data -> WORLD.iAllReduce(data, 1, INT, MPI.SUM));
    check(
        own,
        ints((2 << RANK) - 1),
        data -> WORLD.scan(data, 1, INT, MPI.SUM),
        data -> WORLD.iScan(data, 1, INT, MPI.SUM));
    check(
        own,
        RANK == 0 ? own : ints((1 << RANK) - 1),
        data -> WORLD.exScan(data, 1, INT, MPI.SUM),
        data -> WORLD.iExScan(data, 1, INT, MPI.SUM));
  }

  @Case
  static void reduceScattersLeaveTheirResultAtIndexZero() throws Exception {
    int[] uneven = {1, 2, 1};
    int[][] sums = {{0}, {3, 6}, {9}};
    List<Step> vectors =
        List.of(
            data -> WORLD.reduceScatter(data, uneven, INT, MPI.SUM),
            data -> WORLD.reduceScatter(null, data, uneven, INT, MPI.SUM),
            data -> WORLD.iReduceScatter(data, uneven, INT, MPI.SUM).waitFor());
    List<Step> blocks =
        List.of(
            data -> WORLD.reduceScatterBlock(data, 1, INT, MPI.SUM),
            data -> WORLD.reduceScatterBlock(null, data, 1, INT, MPI.SUM),
            data -> WORLD.iReduceScatterBlock(data, 1, INT, MPI.SUM).waitFor());
    for (int form = 0; form < 3; form++) {
      int[] data = ramp(4, 0);
      vectors.get(form).run(data);
      assertInts(Arrays.copyOf(data, MINE), sums[RANK]);
      data = ramp(3, 0);
      blocks.get(form).run(data);
      assertEquals(data[0], 3 * RANK);
    }
  }

  @Case
  static void nullSourceMeansInPlace() throws Exception {
    int[] data = filled(4, 1 << RANK);
    WORLD.reduce(null, data, 1, INT, MPI.SUM, ROOT);
    WORLD.allReduce(null, MPI.slice(data, 1), 1, INT, MPI.SUM);
    WORLD.scan(null, MPI.slice(data, 2), 1, INT, MPI.SUM);
    WORLD.exScan(null, MPI.slice(data, 3), 1, INT, MPI.SUM);
    assertInts(data, AT_ROOT ? 7 : 1 << RANK, 7, (2 << RANK) - 1, Math.max(1, (1 << RANK) - 1));
  }

  @Case
  static void exScanLeavesRankZeroUntouched() throws Exception {
    check(
        blank(1),
        ints(RANK == 0 ? GAP : RANK),
        data -> WORLD.exScan(ints(1), data, 1, INT, MPI.SUM),
        data -> WORLD.iExScan(ints(1), data, 1, INT, MPI.SUM));
  }

  @Case
  static void rootOnlyArgumentsMayBeNullOrEmptyElsewhere() throws Exception {
    for (int[] absent : Arrays.asList(null, new int[0])) {
      int[] whole = AT_ROOT ? blank(5) : absent;
      int[] counts = AT_ROOT ? COUNTS : absent;
      int[] places = AT_ROOT ? PLACES : absent;
      int[] own = blank(4);
      WORLD.gatherv(filled(2, RANK), MINE, INT, whole, counts, places, INT, ROOT);
      WORLD.iScatterv(whole, counts, places, INT, own, MINE, INT, ROOT).waitFor();
      WORLD.iGather(ints(RANK + 5), 1, INT, whole, 1, INT, ROOT).waitFor();
      WORLD.scatter(whole, 1, INT, MPI.slice(own, 2), 1, INT, ROOT);
      WORLD.reduce(ints(2), whole, 1, INT, MPI.SUM, ROOT);
      WORLD
          .iReduce(ints(1), AT_ROOT ? MPI.slice(whole, 1) : absent, 1, INT, MPI.SUM, ROOT)
          .waitFor();
      assertInts(own, RANK, AT_ROOT ? RANK : GAP, RANK + 5, GAP);
      if (AT_ROOT) {
        assertInts(whole, 6, 3, 7, 2, 0);
      }
    }
  }

  @Case
  static void oneArrayAsBothArgumentsActsAsASnapshot() throws Exception {
    for (int n : new int[] {1, 70_000}) {
      int[] data = filled(3 * n, RANK);
      WORLD.allReduce(data, data, 3 * n, INT, MPI.SUM);
      assertInts(data, filled(3 * n, 3));
      data = Ints.padded(ramp(n, RANK * n), 3 * n);
      WORLD.allGather(data, n, INT, data, n, INT);
      assertInts(data, ramp(3 * n, 0));
      data = ramp(3 * n, 3 * n * RANK);
      WORLD.allToAll(data, n, INT, data, n, INT);
      assertInts(
          data, IntStream.range(0, 3 * n).map(i -> (i / n * 3 + RANK) * n + i % n).toArray());
    }
  }

  @Case
  static void vectorDisplacementsCountExtents() throws Exception {
    Datatype wide = committed(Datatype.createResized(INT, 0, 8));
    int[] to = blank(5);
    WORLD.allGatherv(ints(RANK), 1, INT, to, filled(3, 1), ints(2, 1, 0), wide);
    assertInts(to, 2, GAP, 1, GAP, 0);
  }

  @Case
  static void allToAllwDisplacementsCountBytes() throws Exception {
    int[] ones = filled(3, 1);
    int[] out = {0, 4, 8};
    int[] in = {12, 8, 0};
    Datatype[] types = {INT, INT, INT};
    int[] expected = {20 + RANK, GAP, 10 + RANK, RANK};
    IntBuffer from = direct(ramp(3, 10 * RANK));
    check(
        blank(4),
        expected,
        data -> WORLD.allToAllw(from, ones, out, types, data, ones, in, types),
        data -> WORLD.iAllToAllw(from, ones, out, types, data, ones, in, types));
    IntBuffer to = direct(blank(4));
    WORLD.allToAllw(from, ones, out, types, to, ones, in, types);
    assertInts(to, expected);
  }

  @Case
  static void largeScattersDeliverToArrays() throws Exception {
    int n = 20_000;
    int[] whole = AT_ROOT ? ramp(3 * n, 0) : null;
    int[] to = blank(n);
    WORLD.scatter(whole, n, INT, to, n, INT, ROOT);
    assertInts(to, ramp(n, RANK * n));
    WORLD.scatterv(whole, filled(3, n), ints(2 * n, 0, n), INT, to, n, INT, ROOT);
    assertInts(to, ramp(n, PREVIOUS * n));
  }

  @Case
  static void largeGathervMayEndInAnEmptyBlock() throws Exception {
    int[] counts = {LARGE, LARGE, 0};
    int[] places = {0, LARGE, 2 * LARGE};
    int[] whole = blank(2 * LARGE);
    WORLD.gatherv(ramp(LARGE, places[RANK]), counts[RANK], INT, whole, counts, places, INT, ROOT);
    assertInts(whole, AT_ROOT ? ramp(2 * LARGE, 0) : blank(2 * LARGE));
  }
}
