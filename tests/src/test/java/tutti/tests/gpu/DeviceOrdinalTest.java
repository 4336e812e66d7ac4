package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static tutti.tests.gpu.DeviceInts.WORLD;
import static tutti.tests.gpu.DeviceInts.assertHolds;
import static tutti.tests.gpu.DeviceInts.assertRefused;
import static tutti.tests.gpu.DeviceInts.holding;
import static tutti.tests.gpu.DeviceInts.rank;

import java.io.IOException;
import mpi.MPI;
import mpi.MPIException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;

/** Ranks choose devices that Tutti would not have picked. */
public final class DeviceOrdinalTest {
  private static final int DEVICES = 8;

  @DataProvider
  Object[] mocks() {
    return Mocks.values();
  }

  @Test(dataProvider = "mocks")
  public void aRankChoosesItsDevice(Mocks mocks) throws IOException {
    Launch launch = DirectJob.of(DeviceOrdinalTest.class, mocks, 2);
    DirectJob job = DirectJob.runCases(DirectJob.withNccl(launch, mocks));
    assertEquals(job.count("retain"), 2, "each rank opens one context");
    job.assertPaths("nccl");
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    new Cases()
        .add("before choosing", DeviceOrdinalTest::beforeChoosing)
        .add("choosing", DeviceOrdinalTest::choosing)
        .add("a collective", DeviceOrdinalTest::collective)
        .run();
    MPI.Finalize();
  }

  private static void beforeChoosing() throws MPIException, IOException {
    assertEquals(DeviceBuffer.deviceCount(), DEVICES);
    for (int bad : new int[] {-1, DEVICES}) {
      String why = "no device " + bad + "; choose one from 0 to 7";
      assertRefused(MPI.ERR_ARG, "useDevice", why, () -> DeviceBuffer.useDevice(bad));
    }
    assertEquals(Mocks.calls("retain"), 0);
  }

  private static void choosing() throws MPIException {
    int chosen = 6 - rank();
    DeviceBuffer.useDevice(chosen);
    DeviceBuffer.useDevice(chosen);
    String why = "has opened device " + chosen + ", and cannot change to 2";
    assertRefused(MPI.ERR_OTHER, "useDevice", why, () -> DeviceBuffer.useDevice(2));
    assertEquals(DeviceBuffer.device(), chosen);
  }

  private static void collective() throws MPIException {
    try (DeviceBuffer buffer = holding(1 + rank())) {
      WORLD.allReduce(buffer, 1, MPI.INT, MPI.SUM);
      assertHolds(buffer, 3);
    }
  }
}
