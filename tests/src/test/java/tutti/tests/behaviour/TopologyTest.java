package tutti.tests.behaviour;

import java.util.List;
import mpi.MPI;
import org.testng.annotations.Test;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;

/** Runs the cases on topologies and their collectives, which are written for four ranks. */
public class TopologyTest {
  @Test
  public void onOneHost() {
    job().ranks(4).runCases();
  }

  @Test(groups = "full")
  public void acrossHosts() {
    job().hosts(List.of(1, 2, 1, 2)).runCases();
  }

  /** The gate that votes on other collectives is there, and the buffers are on a device too. */
  @Test(groups = "full")
  public void onDevices() {
    job().ranks(4).parameter("gpu", "opencl").args("device").runCases();
  }

  private static Launch job() {
    return Launch.of(TopologyTest.class).parameter("leak_check", true);
  }

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    Cases cases = new Cases().addAll(TopologyQueries.class, NeighbourCalls.class);
    NeighbourCalls.addExchanges(cases, /* onDevice= */ args.length > 0);
    cases.run();
    MPI.Finalize();
  }
}
