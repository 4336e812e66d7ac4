package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static tutti.tests.gpu.DeviceInts.LARGE;
import static tutti.tests.gpu.DeviceInts.WORLD;
import static tutti.tests.gpu.DeviceInts.assertHolds;
import static tutti.tests.gpu.DeviceInts.assertRefused;
import static tutti.tests.gpu.DeviceInts.holding;
import static tutti.tests.gpu.DeviceInts.peer;
import static tutti.tests.gpu.DeviceInts.rank;
import static tutti.tests.gpu.DeviceInts.valuesOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.gpu.DeviceBuffer;
import tutti.internal.device.PinnedPool;
import tutti.internal.runtime.MpiRuntime;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Unchecked;

/** Large messages from and to device memory, on each transport. The mock's log shows the copies. */
@Unchecked("the check reads a send's buffer as it starts")
public final class MessagePipelineTest {
  private static final int MIB = 1 << 20;
  private static final int INVALID_VALUE = 1;

  private enum Route {
    SHARED_MEMORY,
    UCX,
    TCP;

    Launch launch(Object... args) {
      Launch launch = Launch.of(MessagePipelineTest.class).args(args);
      return switch (this) {
        case SHARED_MEMORY -> launch;
        case UCX -> launch.parameter("pml", "ucx");
        case TCP -> launch.parameter("pml", "ucx").env("UCX_TLS", "tcp,self");
      };
    }
  }

  @DataProvider
  Object[] routes() {
    return Route.values();
  }

  @Test
  void copiesOverlapSharedMemory() throws IOException {
    runOnMock(Route.SHARED_MEMORY);
  }

  @Test(groups = "full")
  void copiesOverlapUcx() throws IOException {
    runOnMock(Route.UCX);
    runOnMock(Route.TCP);
  }

  private static void runOnMock(Route route) throws IOException {
    DirectJob.runCases(Mocks.CUDA.on(route.launch(route)).parameter("gpu", "cuda"));
  }

  @Test(groups = "full")
  void onTheNewestUcx() {
    Route.UCX.launch().newUcx().runCases();
  }

  @Test(groups = "full")
  void morePiecesThanRegisteredBuffers() {
    Mocks.CUDA.on(Launch.of(ToAll.class)).ranks(7).parameter("pml", "ucx").run().assertSuccess();
  }

  /** All sends become ready at once, each with four pieces, and sends get 16 buffers. */
  static final class ToAll {
    public static void main(String[] args) throws MPIException, IOException {
      MPI.Init(args);
      try (DeviceBuffer buffer = holding(valuesOf(rank(), LARGE))) {
        Runnable open = rank() == 0 ? ProgramStream.legacy().gate() : () -> {};
        List<Request> requests = new ArrayList<>();
        for (int to = 1; rank() == 0 && to < WORLD.getSize(); to++) {
          requests.add(WORLD.iSend(buffer, LARGE, MPI.INT, to, 0));
        }
        if (rank() != 0) {
          WORLD.probe(0, 0);
          requests.add(WORLD.iRecv(buffer, LARGE, MPI.INT, 0, 0));
        }
        WORLD.barrier();
        open.run();
        Request.waitAll(requests.toArray(Request[]::new));
        assertHolds(buffer, valuesOf(0, LARGE));
      }
      MPI.Finalize();
    }
  }

  @Test(dataProvider = "routes", groups = "full")
  void onTheBackEndThatIsFoundFirst(Route route) {
    route.launch().runCases();
  }

  @Test(groups = "full")
  void withoutPiecesUcxSendsACopy() {
    Mocks.CUDA.on(Route.UCX.launch()).parameter("pml_ucx_pipeline", "off").runCases();
  }

  @Test(groups = "full")
  void theCallsIntoJavaPassTheCheckOfJni() {
    String output =
        Mocks.CUDA.on(Route.SHARED_MEMORY.launch()).jvmOption("-Xcheck:jni").runCases().stdout();
    assertFalse(output.contains("WARNING"), output);
  }

  @Test(groups = "full")
  void aLongKernelIsNoDeadlock() {
    Launch launch = Mocks.CUDA.on(Launch.of(BehindAKernel.class)).parameter("diag_timeout", "5s");
    String report = launch.run().assertFailure().stderr();
    assertFalse(report.contains("Deadlock"), report);
    assertTrue(report.contains("send behind the program's device work"), report);
  }

  static final class BehindAKernel {
    public static void main(String[] args) throws MPIException, IOException {
      MPI.Init(args);
      DeviceBuffer buffer = holding(new int[LARGE]);
      if (rank() == 0) {
        ProgramStream.legacy().gate();
      }
      assertAMessageArrives(buffer);
      MPI.Finalize();
    }
  }

  /** An argument names the route of a job on a mock. */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    WORLD.setErrhandler(MPI.ERRORS_RETURN);
    Cases cases = new Cases().addAll(LargeMessages.class);
    if (args.length > 0) {
      cases.add("overlap", MessagePipelineTest::fewBytesLieOnTheHost);
      cases.add("many", MessagePipelineTest::waitingMessagesHoldNoChunks);
      cases.add("busy sender", () -> othersPassABusyDevice(0));
      if (Route.valueOf(args[0]) == Route.SHARED_MEMORY) {
        cases.add("busy receiver", () -> othersPassABusyDevice(1));
      }
      for (String call : List.of("download@1", "download@3", "event_wait@1", "event_wait@3")) {
        cases.add(call, () -> aSendersFaultReachesTheReceiver(call + "=" + INVALID_VALUE, true));
      }
      for (String call : List.of("upload@1", "upload@3", "event_wait@1")) {
        cases.add("receiver's " + call, () -> aReceiversFaultIsItsOwn(call));
      }
      // The error of queued work sticks to the process, so this comes last.
      cases.add("sticky", () -> aSendersFaultReachesTheReceiver("transfer@3=700", false));
    }
    cases.add("chunks", () -> assertEquals(chunksInUse(), 0));
    cases.run();
    MPI.Finalize();
  }

  private static int chunksInUse() {
    return PinnedPool.of(MpiRuntime.running().deviceHeap().device()).inUse();
  }

  private static List<String> log() throws IOException {
    return Files.readAllLines(Path.of(System.getenv(Mocks.LOG)));
  }

  private static void fewBytesLieOnTheHost() throws MPIException, IOException {
    int count = 8 * MIB;
    try (DeviceBuffer buffer = holding(valuesOf(rank(), count))) {
      WORLD.barrier();
      int start = log().size();
      long downloads = Mocks.calls("download");
      Request send = rank() == 0 ? WORLD.iSend(buffer, count, MPI.INT, 1, 0) : null;
      assertEquals(Mocks.calls("download"), downloads, "downloads before iSend returned");
      WORLD.barrier();
      (send != null ? send : WORLD.iRecv(buffer, count, MPI.INT, 0, 0)).waitFor();
      WORLD.barrier();
      List<String> log = log();
      WORLD.barrier();
      long downloaded = 0;
      long uploaded = 0;
      for (String line : log.subList(start, log.size())) {
        long bytes = Long.parseLong(line.substring(line.lastIndexOf(' ') + 1));
        downloaded += line.startsWith("0 download ") ? bytes : 0;
        uploaded += line.startsWith("1 upload ") ? bytes : 0;
        assertTrue(downloaded - uploaded <= 16 * MIB, downloaded + " against " + uploaded);
      }
      assertEquals(List.of(downloaded, uploaded), List.of(4L * count, 4L * count));
      assertHolds(buffer, valuesOf(0, count));
    }
  }

  /** The pool keeps 32 chunks, so it frees some if ever more were in use. */
  private static void waitingMessagesHoldNoChunks() throws MPIException, IOException {
    int messages = 40;
    int count = MIB / 4 + 1;
    int[] values = valuesOf(rank(), count);
    try (DeviceBuffer device = holding(values);
        DeviceBuffer to = DeviceBuffer.allocate(4L * count * messages)) {
      for (Object from : List.of(device, values)) {
        List<Request> requests = new ArrayList<>();
        for (int i = 0; i < messages; i++) {
          requests.add(WORLD.iSend(from, count, MPI.INT, peer(), 0));
        }
        WORLD.barrier();
        assertEquals(chunksInUse() + MpiRuntime.running().operations().blocks().inUse(), 0);
        WORLD.barrier();
        for (int i = 0; i < messages; i++) {
          requests.add(
              WORLD.iRecv(to.slice(4L * count * i, 4L * count), count, MPI.INT, peer(), 0));
        }
        Request.waitAll(requests.toArray(Request[]::new));
        assertEquals(Mocks.calls("free_pinned"), 0);
        for (int i = 0; i < messages; i++) {
          assertHolds(to.slice(4L * count * i, 4L * count), valuesOf(peer(), count));
        }
      }
    }
  }

  private static void othersPassABusyDevice(int busyRank) throws MPIException, IOException {
    ProgramStream stream = ProgramStream.legacy();
    try (DeviceBuffer buffer = holding(new int[LARGE])) {
      Runnable open = rank() == busyRank ? stream.gate() : () -> {};
      stream.upload(valuesOf(rank(), LARGE), buffer);
      int[] host = valuesOf(rank(), LARGE);
      Request held;
      if (rank() == 0) {
        held = WORLD.iSend(buffer, LARGE, MPI.INT, 1, 0);
        WORLD.send(host, LARGE, MPI.INT, 1, 0);
      } else {
        held = WORLD.iRecv(buffer, LARGE, MPI.INT, 0, 0);
        WORLD.recv(host, LARGE, MPI.INT, 0, 0);
      }
      assertEquals(host, valuesOf(0, LARGE));
      assertFalse(held.test());
      WORLD.barrier();
      open.run();
      held.waitFor();
      assertHolds(buffer, valuesOf(0, LARGE));
    }
  }

  private static void aSendersFaultReachesTheReceiver(String fault, boolean passes)
      throws MPIException {
    try (DeviceBuffer buffer = holding(valuesOf(rank(), LARGE))) {
      for (Object to : passes ? List.of(buffer, new int[LARGE]) : List.<Object>of(buffer)) {
        if (rank() == 0) {
          Mocks.set(Mocks.FAULTS, "0:" + fault);
          String why = passes ? "INVALID_VALUE" : "700";
          assertRefused(MPI.ERR_OTHER, "send", why, () -> WORLD.send(buffer, LARGE, MPI.INT, 1, 5));
          clearFaults(buffer, passes);
        } else {
          String why = "from rank 0 with tag 5 is incomplete";
          assertRefused(MPI.ERR_OTHER, "recv", why, () -> WORLD.recv(to, LARGE, MPI.INT, 0, 5));
        }
      }
      if (passes) {
        assertAMessageArrives(buffer);
      }
    }
  }

  private static void aReceiversFaultIsItsOwn(String call) throws MPIException {
    try (DeviceBuffer buffer = holding(valuesOf(rank(), LARGE))) {
      if (rank() == 0) {
        WORLD.send(buffer, LARGE, MPI.INT, 1, 0);
      } else {
        Mocks.set(Mocks.FAULTS, "1:" + call + "=" + INVALID_VALUE);
        assertRefused(
            MPI.ERR_OTHER, "recv", "INVALID_VALUE", () -> WORLD.recv(buffer, LARGE, MPI.INT, 0, 0));
        Mocks.set(Mocks.FAULTS, "");
      }
      assertAMessageArrives(buffer);
    }
  }

  /** The mock starts to count anew only once a call has seen other faults. */
  private static void clearFaults(DeviceBuffer buffer, boolean usable) throws MPIException {
    Mocks.set(Mocks.FAULTS, "");
    if (usable) {
      buffer.copyTo(new int[1]);
    }
  }

  private static void assertAMessageArrives(DeviceBuffer buffer) throws MPIException {
    if (rank() == 0) {
      WORLD.send(buffer, LARGE, MPI.INT, 1, 0);
    } else {
      WORLD.recv(buffer, LARGE, MPI.INT, 0, 0);
    }
    assertHolds(buffer, valuesOf(0, LARGE));
  }
}
