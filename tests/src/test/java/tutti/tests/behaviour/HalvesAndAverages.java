package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;

import java.nio.ShortBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;
import mpi.Win;
import tutti.Half;
import tutti.tests.launch.Case;

/** What the contract suite leaves out of FLOAT16, BFLOAT16 and AVG. Three ranks. */
final class HalvesAndAverages {
  private HalvesAndAverages() {}

  private static short[] float16(float... values) {
    return Half.FLOAT16.fromFloats(values);
  }

  @Case
  static void theTypesCountInShorts() throws MPIException {
    assertEquals(MPI.BFLOAT16.getExtent(), 1);
    assertEquals(WORLD.packSize(3, MPI.FLOAT16), 6);
  }

  @Case
  static void aUserFunctionGetsShorts() throws MPIException {
    UserFunction absMax =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            short[] right = (short[]) inOut;
            right[0] = (short) Math.max(((short[]) in)[0] & 0x7fff, right[0] & 0x7fff);
          }
        };
    try (Op op = new Op(absMax, true)) {
      short[] value = float16(-1.5f * RANK);
      WORLD.allReduce(value, 1, MPI.FLOAT16, op);
      assertEquals(value, float16(3));
    }
  }

  @Case
  static void anAverageIsInfiniteIfItsSumOverflows() throws MPIException {
    short[] values = float16(20_480, 30_000, 0x1p-24f, -0f);
    WORLD.allReduce(values, 4, MPI.FLOAT16, MPI.AVG);
    assertEquals(values, float16(20_480, Float.POSITIVE_INFINITY, 0x1p-24f, -0f));
  }

  @Case
  static void aLongAverageAndTheSumAfterIt() throws MPIException {
    double[] values = new double[LARGE];
    Arrays.setAll(values, i -> (double) i + RANK * RANK);
    double[] expected = new double[LARGE];
    Arrays.setAll(expected, i -> (3.0 * i + 5) / 3);
    WORLD.iAllReduce(values, LARGE, MPI.DOUBLE, MPI.AVG).waitFor();
    assertEquals(Arrays.mismatch(values, expected), -1);
    float[] sum = {1};
    WORLD.iAllReduce(sum, 1, MPI.FLOAT, MPI.SUM).waitFor();
    assertEquals(sum[0], 3f);
  }

  @Case
  static void reduceLocalAveragesItsTwoOperands() throws MPIException {
    short[] inOut = float16(2, -1);
    Intracomm.reduceLocal(float16(5, 1), inOut, 2, MPI.FLOAT16, MPI.AVG);
    assertEquals(inOut, float16(3.5f, 0));
  }

  @Case
  static void betweenGroupsTheOtherGroupIsAveraged() throws MPIException {
    boolean alone = RANK == 0;
    try (Intracomm local = WORLD.split(alone ? 0 : 1, RANK);
        Intercomm inter = WORLD.createIntercomm(local, 0, alone ? 1 : 0, 7)) {
      float[] own = {10 + RANK, 20 + RANK};
      float[] theirs = alone ? new float[] {11.5f, 21.5f} : new float[] {10, 20};
      float[] result = new float[2];
      inter.allReduce(own, result, 2, MPI.FLOAT, MPI.AVG);
      assertEquals(result, theirs);

      result = new float[2];
      inter.reduce(own, result, 2, MPI.FLOAT, MPI.AVG, alone ? MPI.ROOT : 0);
      assertEquals(result, alone ? theirs : new float[2]);

      result = new float[2];
      inter.reduceScatterBlock(own, result, alone ? 2 : 1, MPI.FLOAT, MPI.AVG);
      assertEquals(result, alone ? theirs : new float[] {theirs[RANK - 1], 0});
    }
  }

  @Case
  static void aWindowAccumulatesHalvesButNoAverage() throws MPIException {
    ShortBuffer memory = MPI.newShortBuffer(2);
    Win win = new Win(memory, 2, 1, MPI.INFO_NULL, WORLD);
    win.setErrhandler(MPI.ERRORS_RETURN);
    ShortBuffer own = MPI.newShortBuffer(1).put(0, Half.BFLOAT16.fromFloat(RANK + 0.5f));
    win.fence(0);
    win.accumulate(own, 1, MPI.BFLOAT16, 0, 1, 1, MPI.BFLOAT16, MPI.SUM);
    assertError(
        MPI.ERR_OP,
        "accumulate",
        () -> win.accumulate(own, 1, MPI.BFLOAT16, 0, 0, 1, MPI.BFLOAT16, MPI.AVG),
        "AVG cannot accumulate");
    assertError(
        MPI.ERR_TYPE,
        "accumulate",
        () -> win.accumulate(own, 1, MPI.BFLOAT16, 0, 0, 1, MPI.FLOAT16, MPI.SUM),
        "BFLOAT16");
    win.fence(0);
    assertEquals(memory.get(0), (short) 0);
    assertEquals(Half.BFLOAT16.toFloat(memory.get(1)), RANK == 0 ? 4.5f : 0f);
    win.free();
  }

  @Case
  static void whatDoesNotSuitIsRefused() {
    assertError(
        MPI.ERR_OP,
        "allReduce",
        () -> WORLD.allReduce(new int[1], 1, MPI.INT, MPI.AVG),
        "AVG cannot reduce INT; use a floating-point type");
    assertError(
        MPI.ERR_OP,
        "allReduce",
        () -> WORLD.allReduce(new short[1], 1, MPI.FLOAT16, MPI.BOR),
        "BOR cannot reduce FLOAT16");
    assertError(
        MPI.ERR_TYPE,
        "allReduce",
        () -> WORLD.allReduce(new float[1], 1, MPI.BFLOAT16, MPI.SUM),
        "holds floats");
  }
}
