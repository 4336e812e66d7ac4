package tutti.tests.buffers;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import mpi.MPI;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Coll;
import tutti.tests.launch.Launch;
import tutti.tests.launch.OnDevice;
import tutti.tests.launch.Result;

/** {@code diag_check} catches misused buffers, and nothing else. */
public class BufferCheckTest {
  @DataProvider
  public Object[] modules() {
    return new Object[] {Coll.DEFAULT, Coll.BASE};
  }

  @Test(dataProvider = "modules")
  public void onTheHost(Coll coll) {
    Result result =
        coll.launch(BufferCheckTest.class)
            .parameter("diag_check", true)
            .runCases()
            .assertStderrContains("on rank 0: allReduce fails here, and so may on other ranks");
    assertEquals(result.stderr().lines().filter(it -> it.contains("user function")).count(), 2);
    assertFalse(result.stderr().contains("Finalize"), result.stderr());
  }

  @Test
  public void onADevice() {
    OnDevice.of("opencl", OnDevice.STAGING)
        .configure(Launch.of(BufferCheckTest.class))
        .singleton()
        .parameter("diag_check", true)
        .args("device")
        .runCases();
  }

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    if (args.length > 0) {
      new Cases().addAll(OnDevices.class).run();
    } else {
      new Cases().addAll(Changes.class, Overlaps.class, Orders.class).run();
    }
    MPI.Finalize();
  }
}
