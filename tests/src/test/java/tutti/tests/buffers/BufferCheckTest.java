package tutti.tests.buffers;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.nio.ByteBuffer;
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
            .assertStderrContains("on rank 0: allReduceInit fails here, and so may on other ranks");
    assertEquals(result.stderr().lines().filter(it -> it.contains("user function")).count(), 2);
    assertFalse(result.stderr().contains("Finalize"), result.stderr());
  }

  @Test
  public void theFatalHandlerTellsOnceOfAMistakeOnSeveralRanks() {
    Result result = Launch.of(Swapped.class).ranks(3).parameter("diag_check", true).run();
    result.assertStatus(MPI.ERR_BUFFER).assertStderrContains("allReduce on rank 1: the buffer");
    assertEquals(result.stderr().split("big-endian", -1).length, 2, result.toString());
  }

  /** All ranks but the first reduce a big-endian buffer. */
  public static final class Swapped {
    private Swapped() {}

    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      Object data = MPI.COMM_WORLD.getRank() == 0 ? new int[1] : ByteBuffer.allocateDirect(4);
      MPI.COMM_WORLD.allReduce(data, 1, MPI.INT, MPI.SUM);
      MPI.Finalize();
    }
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
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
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
