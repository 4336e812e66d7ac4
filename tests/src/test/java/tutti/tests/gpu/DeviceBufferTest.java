package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Coll;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Unchecked;

/** Device buffers outside the contract of the collectives, on the back end that is found first. */
public class DeviceBufferTest {
  @Test
  public void buffersGoEverywhere() {
    Launch.of(WithBuffers.class).runCases();
  }

  @Test
  public void plansPlayOnWithoutAClosedBuffer() {
    Coll.BASE.launch(WithBuffers.class).property("cases.only", "BufferLifetime").runCases();
  }

  @DataProvider
  Object[] paths() {
    return new Object[] {"nccl", "ipc", "pipeline", "plan"};
  }

  @Test(dataProvider = "paths")
  public void anEmptyTensorGoesOnEveryPath(String path) {
    Launch launch = DirectJob.of(EmptyBuffers.class, Mocks.CUDA, 2);
    DirectJob.withNccl(launch, Mocks.CUDA).parameter("coll_gpu_paths", path).runCases();
  }

  @Test(groups = "full")
  @Unchecked("it leaves a request unfinished on purpose")
  public void leakCheckSeesAReceiveIntoDeviceMemory() {
    Launch.of(Leaking.class)
        .singleton()
        .run()
        .assertFailure()
        .assertStderrContains("leak_check found unfinished operations: 1; complete");
  }

  @Test
  public void aProgramCanFallBackWithoutADevice() {
    Launch.of(FallingBack.class).singleton().parameter("gpu", "off").run().assertSuccess();
  }

  @Test
  @Unchecked("the check loads classes")
  public void aJobWithoutDeviceBuffersLoadsNothingForThem() throws ClassNotFoundException {
    String loaded =
        Launch.of(HostOnly.class).jvmOption("-verbose:class").run().assertSuccess().stdout();
    assertTrue(loaded.contains("tutti.internal.operand.Operand"), "no classes are listed");
    String forDevices =
        "tutti\\.(gpu\\.|internal\\.(gpu\\.backend\\.|device\\.(?!DeviceProvider)))";
    for (String name :
        List.of("operand.DeviceOperand", "runtime.Devices", "datatype.IovIterator")) {
      // This throws if the class is renamed, which would otherwise pass for not being loaded.
      forDevices += "|" + Class.forName("tutti.internal." + name).getName();
    }
    assertEquals(
        loaded.lines().filter(Pattern.compile(forDevices).asPredicate()).toList(), List.of());
  }

  static final class WithBuffers {
    public static void main(String[] args) throws MPIException {
      assertNotRunning("not initialised", () -> DeviceBuffer.allocate(4));
      MPI.Init(args);
      MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
      new Cases()
          .addAll(
              BufferMethods.class, BufferMessages.class, BufferLifetime.class, EmptyBuffers.class)
          .run();
      try (DeviceBuffer late = DeviceBuffer.allocate(4)) {
        MPI.Finalize();
        assertNotRunning("finalised", () -> late.copyFrom(new int[1]));
        assertNotRunning("finalised", late::handle);
        assertNotRunning("finalised", DeviceBuffer::backend);
        assertNotRunning("finalised", DeviceBuffer::deviceCount);
        assertNotRunning("finalised", () -> DeviceBuffer.useDevice(0));
      }
    }

    private static void assertNotRunning(String why, ThrowingRunnable call) {
      MPIException e = expectThrows(MPIException.class, call);
      assertEquals(e.getErrorClass(), 0);
      assertTrue(e.getMessage().contains(why), e.getMessage());
    }
  }

  static final class Leaking {
    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      try (DeviceBuffer buffer = DeviceBuffer.allocate(4)) {
        MPI.COMM_WORLD.iRecv(buffer, 1, MPI.INT, 0, 0);
      }
      MPI.Finalize();
    }
  }

  static final class FallingBack {
    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      String why = expectThrows(MPIException.class, () -> DeviceBuffer.allocate(4)).getMessage();
      assertTrue(why.contains("DeviceBuffer.allocate on rank 0") && why.contains("off"), why);
      MPI.COMM_WORLD.barrier();
      MPI.Finalize();
    }
  }

  static final class HostOnly {
    public static void main(String[] args) throws MPIException, IOException {
      MPI.Init(args);
      Comm world = MPI.COMM_WORLD;
      int peer = 1 - world.getRank();
      Datatype gaps = Datatype.createVector(2, 1, 2, MPI.INT);
      gaps.commit();
      world.allReduce(new int[4], MPI.newIntBuffer(4), 4, MPI.INT, MPI.SUM);
      world.iAllGatherv(new int[6], new int[] {1, 1}, new int[] {0, 1}, gaps).waitFor();
      world.sendRecvReplace(new int[3], 1, gaps, peer, 0, peer, 0);
      world.pack(new int[3], 1, gaps, new byte[8], 0);
      List<String> libraries =
          Files.readAllLines(Path.of("/proc/self/maps")).stream()
              .filter(
                  Pattern.compile("tutti_gpu|lib(OpenCL|pocl|cuda\\.|amdhip|[nr]ccl)")
                      .asPredicate())
              .toList();
      assertEquals(libraries, List.of());
      MPI.Finalize();
    }
  }
}
