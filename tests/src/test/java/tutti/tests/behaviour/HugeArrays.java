package tutti.tests.behaviour;

import static org.testng.Assert.fail;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;

import mpi.MPI;
import tutti.tests.launch.Case;

/** An array whose size in bytes does not fit an int. Two ranks. */
final class HugeArrays {
  private static final int COUNT = (1 << 28) + 1027;

  private HugeArrays() {}

  @Case
  static void allReduceAboveTwoGibibytes() throws Exception {
    double[] values = new double[COUNT];
    for (int i = 0; i < COUNT; i++) {
      values[i] = RANK == 0 ? i : 0.5;
    }
    WORLD.allReduce(values, COUNT, MPI.DOUBLE, MPI.SUM);
    for (int i = 0; i < COUNT; i++) {
      if (values[i] != i + 0.5) {
        fail("element " + i + " is " + values[i]);
      }
    }
  }
}
