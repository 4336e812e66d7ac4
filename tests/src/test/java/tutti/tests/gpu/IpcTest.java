package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.spi.Collective;
import tutti.tests.launch.Launch;

/** The path through exported scratch, on the mocks of CUDA and HIP. */
public class IpcTest {
  @DataProvider
  Object[][] jobs() {
    return new Object[][] {{Mocks.CUDA, 3}, {Mocks.HIP, 2}};
  }

  @Test(dataProvider = "jobs")
  public void servesEveryCollective(Mocks mocks, int ranks) throws IOException {
    DirectJob job = DirectJob.runCases(DirectJob.of(DirectCalls.class, mocks, ranks));
    Set<String> all =
        Stream.of(Collective.values())
            .filter(collective -> collective != Collective.BARRIER)
            .map(collective -> collective + " ipc")
            .collect(Collectors.toSet());
    assertEquals(Set.copyOf(job.taken()), all);
    job.assertWarnings();
    assertEquals(job.count("ipc_export"), ranks);
    assertEquals(job.count("ipc_open"), ranks * (ranks - 1));
    assertEquals(job.count("ipc_close"), ranks * (ranks - 1));
    assertEquals(job.count("free"), job.count("allocate"));
    List<String> calls = job.log().stream().map(line -> line.split(" ", 0)[1]).toList();
    List<String> afterDetaching = calls.subList(calls.lastIndexOf("ipc_close"), calls.size());
    assertTrue(
        afterDetaching.stream().filter("free"::equals).count() >= ranks, "scratch goes last");
  }

  @Test
  public void noDataVisitsTheHost() throws IOException {
    Launch launch = DirectJob.of(DirectCalls.class, Mocks.CUDA, 2).env(Mocks.DEVICES, "2");
    DirectJob job = DirectJob.runCases(launch.property(Twins.BLIND, true));
    assertTrue(job.count("copy") > 0 && job.count("launch") > 0);
    assertEquals(job.count("upload") + job.count("download"), 0);
    job.assertWarnings(); // With a device for each rank it looked for NCCL, whose absence is no
    // fault.
  }

  /** A collective, its ranks, a block's MiB, and the copies on all ranks. */
  @DataProvider
  Object[][] powersOfTwo() {
    return new Object[][] {
      // In a round, each rank copies into its scratch.
      {"allreduce", 2, 64, 2},
      {"allreduce", 2, 128, 2 * 2},
      // One round scatters two slices from each rank, and one gathers them.
      {"allreduce", 3, 64, 3 * 2 + 3 * (1 + 2)},
      {"bcast", 3, 64, 3},
      // A block for a peer is copied in and out, and a rank's own block once.
      {"alltoall", 5, 16, 5 * (4 * 2 + 1)},
    };
  }

  @Test(dataProvider = "powersOfTwo")
  public void aRoundTakes64MibByDefault(String collective, int ranks, int mib, int copies)
      throws IOException {
    Launch launch =
        Mocks.CUDA
            .on(Launch.of(IpcRounds.class))
            .ranks(ranks)
            .parameter("gpu", "cuda")
            .parameter("coll_verbose", true);
    DirectJob job = DirectJob.run(launch, collective + " " + (mib << 10));
    job.assertPaths("ipc");
    assertEquals(job.count("copy"), copies);
  }

  @DataProvider
  Object[] wholeAndSliced() {
    return new Object[] {2, 3};
  }

  @Test(dataProvider = "wholeAndSliced")
  public void noRoundCutsAPackedPair(int ranks) throws IOException {
    Launch launch = DirectJob.of(IpcRounds.class, Mocks.CUDA, ranks);
    DirectJob.run(launch.parameter("coll_gpu_ipc_size", "16k"), "pairs 19").assertPaths("ipc");
  }

  private static Launch script(int ranks) {
    return DirectJob.of(DirectFaults.class, Mocks.CUDA, ranks)
        .parameter("coll_gpu_paths", "ipc,plan");
  }

  @Test
  public void runningOutOfLeasesIsAQuietNo() throws IOException {
    DirectJob job = DirectJob.run(script(2), "new call new call new call free new call");
    job.assertPaths("ipc", "ipc", "plan", "ipc");
    job.assertWarnings();
    job.assertFailedCalls(0);
  }

  /** Each fault strikes twice. */
  @DataProvider
  Object[][] setUpFaults() {
    return new Object[][] {
      {"1:ipc_export@1=205,1:ipc_export@2=205", "cuIpcGetMemHandle"},
      {"1:ipc_open@1=205,1:ipc_open@2=205", "cuIpcOpenMemHandle"},
    };
  }

  @Test(dataProvider = "setUpFaults")
  public void aFaultOnOneRankIsANoForAllAndDoesNotLast(String faults, String cause)
      throws IOException {
    DirectJob job =
        DirectJob.run(script(2).env(Mocks.FAULTS, faults), "new call new call new call");
    job.assertPaths("plan", "plan", "ipc");
    job.assertWarnings("gpu path ipc is off in a communicator with rank 1: ");
    job.result().assertStderrContains(cause);
    job.assertFailedCalls(0);
    assertEquals(job.count("free"), job.count("allocate"));
  }

  @Test(groups = "full")
  public void scratchThatDoesNotFitNamesItsParameter() throws IOException {
    Launch launch = script(2).parameter("coll_gpu_ipc_size", "1g").env(Mocks.MEMORY, "100000000");
    DirectJob job = DirectJob.run(launch, "new call");
    job.assertPaths("plan");
    job.assertWarnings("lower coll_gpu_ipc_size");
    job.assertFailedCalls(0);
  }

  @Test
  public void failedCopiesFailTheirCallsOnAllRanksAndNoOthers() throws IOException {
    Launch launch = script(3).env(Mocks.FAULTS, "1:copy@1=1,2:copy@6=1");
    DirectJob job = DirectJob.run(launch, "new call call call");
    job.assertPaths("ipc");
    job.assertFailedCalls(2 * 3);
  }

  @Test
  public void aKernelThatDiesFailsTheCallOnAllRanks() throws IOException {
    DirectJob job = DirectJob.run(script(2).env(Mocks.FAULTS, "1:kernel@2=700"), "new call");
    job.assertPaths("ipc");
    job.assertFailedCalls(2);
    job.result().assertStdoutContains("rank 1 of the communicator failed in this call");
  }
}
