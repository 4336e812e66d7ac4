package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.gpu.Twins.agree;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import tutti.Half;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;

/** Every collective on device memory alone, for the paths that go from device to device. */
public final class DirectCalls {
  /** Less than a piece, a whole number of the tests' pieces, and several with a remainder. */
  private static final int[] COUNTS = {1, 768, 2501};

  private static Intracomm world;
  private static int rank;
  private static int size;

  private DirectCalls() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    world = MPI.COMM_WORLD;
    world.setErrhandler(MPI.ERRORS_RETURN);
    rank = world.getRank();
    size = world.getSize();
    new Cases().addAll(DirectCalls.class).run();
    MPI.Finalize();
  }

  private static int[] each(IntUnaryOperator value) {
    return IntStream.range(0, size).map(value).toArray();
  }

  /** Places blocks without gaps, in falling rank order. */
  private static int[] backwards(int[] counts) {
    return each(peer -> Arrays.stream(counts, peer + 1, size).sum());
  }

  @Case
  static void equalBlocks() throws MPIException {
    Datatype t = MPI.INT;
    for (int n : COUNTS) {
      int root = n % size;
      agree((s, r) -> world.bcast(r, n, t, root));
      agree((s, r) -> world.gather(s, n, t, r, n, t, root));
      agree((s, r) -> world.gather(r, n, t, root));
      agree((s, r) -> world.scatter(s, n, t, r, n, t, root));
      agree((s, r) -> world.scatter(r, n, t, root));
      agree((s, r) -> world.allGather(s, n, t, r, n, t));
      agree((s, r) -> world.allGather(r, n, t));
      agree((s, r) -> world.allToAll(s, n, t, r, n, t));
    }
  }

  @Case
  static void unequalBlocks() throws MPIException {
    Datatype t = MPI.BYTE;
    Datatype[] types = new Datatype[size];
    Arrays.fill(types, t);
    for (int n : COUNTS) {
      int root = n % size;
      int[] counts = each(peer -> peer * n * 3);
      int[] at = backwards(counts);
      int own = counts[rank];
      agree((s, r) -> world.gatherv(s, own, t, r, counts, at, t, root));
      agree((s, r) -> world.scatterv(s, counts, at, t, r, own, t, root));
      agree((s, r) -> world.allGatherv(s, own, t, r, counts, at, t));
      agree((s, r) -> world.allGatherv(r, counts, at, t));
      int[] out = each(peer -> (rank + 2 * peer) % 4 * n);
      int[] in = each(peer -> (peer + 2 * rank) % 4 * n);
      agree((s, r) -> world.allToAllv(s, out, backwards(out), t, r, in, backwards(in), t));
      agree((s, r) -> world.allToAllw(s, out, backwards(out), types, r, in, backwards(in), types));
    }
  }

  @Case
  static void reductions() throws MPIException {
    BiConsumer<ByteBuffer, Random> ints = (b, r) -> b.putInt(r.nextInt());
    for (int n : COUNTS) {
      reduceInEveryWay(ints, n, MPI.INT, MPI.SUM);
    }
    reduceInEveryWay(ints, 1001, MPI.INT2, MPI.MINLOC);
  }

  private static void reduceInEveryWay(
      BiConsumer<ByteBuffer, Random> values, int n, Datatype t, Op op) throws MPIException {
    agree(values, (s, r) -> world.reduce(s, r, n, t, op, n % size));
    agree(values, (s, r) -> world.reduce(r, n, t, op, n % size));
    agree(values, (s, r) -> world.allReduce(s, r, n, t, op));
    agree(values, (s, r) -> world.allReduce(r, n, t, op));
    agree(values, (s, r) -> world.scan(s, r, n, t, op));
    agree(values, (s, r) -> world.scan(r, n, t, op));
    agree(values, (s, r) -> world.exScan(s, r, n, t, op));
    agree(values, (s, r) -> world.exScan(r, n, t, op));
    agree(values, (s, r) -> world.reduceScatterBlock(s, r, n, t, op));
    agree(values, (s, r) -> world.reduceScatter(s, r, each(peer -> peer * n), t, op));
  }

  /** The values tell signed from unsigned, and Java's floating MIN and MAX from C's. */
  @Case
  static void typesAndOperations() throws MPIException {
    for (Op op : List.of(MPI.SUM, MPI.PROD, MPI.MIN, MPI.MAX)) {
      for (Datatype t : List.of(MPI.BYTE, MPI.SHORT, MPI.INT, MPI.LONG)) {
        agree((s, r) -> world.allReduce(s, r, 1001, t, op));
      }
      double[] values =
          op == MPI.MIN || op == MPI.MAX
              ? new double[] {Double.NaN, 0.0, -0.0, 1}
              : new double[] {-3, 0.5, 2, 7};
      BiConsumer<ByteBuffer, Random> floats = (b, r) -> b.putFloat((float) values[r.nextInt(4)]);
      BiConsumer<ByteBuffer, Random> doubles = (b, r) -> b.putDouble(values[r.nextInt(4)]);
      agree(floats, (s, r) -> world.allReduce(s, r, 1001, MPI.FLOAT, op));
      agree(doubles, (s, r) -> world.allReduce(s, r, 1001, MPI.DOUBLE, op));
      if (op == MPI.SUM || op == MPI.PROD) {
        agree(floats, (s, r) -> world.allReduce(s, r, 1001, MPI.FLOAT_COMPLEX, op));
        agree(doubles, (s, r) -> world.allReduce(s, r, 1001, MPI.DOUBLE_COMPLEX, op));
      }
    }
  }

  /** A power of two times the number of ranks is exact however NCCL scales it. */
  @Case
  static void halvesAndAverages() throws MPIException {
    float[] values = {size, -size, 2f * size, 0.5f * size};
    for (Half format : Half.values()) {
      Datatype t = format == Half.FLOAT16 ? MPI.FLOAT16 : MPI.BFLOAT16;
      BiConsumer<ByteBuffer, Random> halves =
          (b, r) -> b.putShort(format.fromFloat(values[r.nextInt(4)]));
      for (Op op : List.of(MPI.SUM, MPI.PROD, MPI.MIN, MPI.MAX)) {
        agree(halves, (s, r) -> world.allReduce(s, r, 1001, t, op));
      }
      reduceInEveryWay(halves, 2501, t, MPI.AVG);
    }
    for (Datatype t : List.of(MPI.FLOAT, MPI.FLOAT_COMPLEX)) {
      agree(
          (b, r) -> b.putFloat(values[r.nextInt(4)]),
          (s, r) -> world.allReduce(s, r, 1001, t, MPI.AVG));
    }
  }

  /**
   * On three ranks these sum to 1 from left to right, and to 0 in any order that starts otherwise.
   */
  @Case
  static void sumsInRankOrder() throws MPIException {
    if (Boolean.getBoolean(Twins.BLIND)) {
      return;
    }
    float[] terms = {1e20f, -1e20f, 1};
    float[] values = new float[5000];
    Arrays.fill(values, terms[rank]);
    try (DeviceBuffer buffer = DeviceBuffer.allocate(4L * values.length)) {
      buffer.copyFrom(values);
      world.allReduce(buffer, values.length, MPI.FLOAT, MPI.SUM);
      buffer.copyTo(values);
    }
    for (float sum : values) {
      assertEquals(sum, size - 2f);
    }
  }

  @Case
  static void mismatchedCountsAreAnErrorOnAllRanks() throws MPIException {
    try (DeviceBuffer send = DeviceBuffer.allocate(20_000);
        DeviceBuffer receive = DeviceBuffer.allocate(5000L * size)) {
      for (int sent : new int[] {20_000, 10}) {
        int[] counts = each(peer -> 5000);
        int own = rank == 1 ? sent : 5000;
        MPIException error =
            expectThrows(
                MPIException.class,
                () ->
                    world.gatherv(
                        send, own, MPI.BYTE, receive, counts, backwards(counts), MPI.BYTE, 0));
        assertEquals(error.getErrorClass(), sent > 5000 ? MPI.ERR_TRUNCATE : MPI.ERR_COUNT);
        String text = "rank 1 sends " + sent + " bytes to rank 0, which expects 5000";
        assertTrue(error.getMessage().contains(text), error.getMessage());
      }
    }
  }

  @Case
  static void twoCommunicatorsAtOnceInDifferentOrders() throws MPIException {
    Intracomm other = world.dup();
    for (int round = 0; round < 4; round++) {
      agree(
          (s, r) -> {
            List<Request> requests = new ArrayList<>();
            for (int turn = rank; turn < rank + 2; turn++) {
              requests.add(
                  turn % 2 == 0
                      ? world.iAllReduce(s, 5000, MPI.INT, MPI.SUM)
                      : other.iAllReduce(r, 4000, MPI.INT, MPI.MAX));
            }
            Request.waitAll(requests.toArray(Request[]::new));
          });
    }
    other.free();
  }
}
