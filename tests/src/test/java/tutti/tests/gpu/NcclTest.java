package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.spi.Collective;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;

/** The path through NCCL and RCCL, on their mock, and its declarations against the real header. */
public class NcclTest {
  private static final String VERSION = "NCCL_MOCK_VERSION";

  @DataProvider
  Object[][] jobs() {
    return new Object[][] {{Mocks.CUDA, 3}, {Mocks.HIP, 2}};
  }

  @Test(dataProvider = "jobs")
  public void servesAllButTheScans(Mocks mocks, int ranks) throws IOException {
    Launch launch = DirectJob.of(DirectCalls.class, mocks, ranks);
    DirectJob job = DirectJob.runCases(DirectJob.withNccl(launch, mocks));
    List<Collective> left = List.of(Collective.BARRIER, Collective.SCAN, Collective.EXSCAN);
    for (Collective collective : Collective.values()) {
      assertEquals(
          job.taken().contains(collective + " nccl"), !left.contains(collective), "" + collective);
    }
    for (String call :
        "AllReduce ReduceScatter Reduce Broadcast AllGather Send Recv".split(" ", 0)) {
      assertTrue(job.count("nccl" + call) > 0, call);
    }
    job.assertWarnings();
    assertEquals(job.count("ncclGetUniqueId"), 2);
    assertEquals(job.count("ncclCommAbort"), 2 * ranks);
  }

  private static Launch script() {
    return DirectJob.withNccl(DirectJob.of(DirectFaults.class, Mocks.CUDA, 2), Mocks.CUDA);
  }

  /** Three communicators fail at three steps. */
  @Test
  public void failuresToStartAreANoForAllAndDoNotLast() throws IOException {
    String faults = "0:ncclGetUniqueId@1=2,1:ncclCommInitRankConfig@1=2,1:nccl_init@1=2";
    Launch launch = script().env(Mocks.FAULTS, faults).parameter("coll_gpu_nccl_timeout", 0);
    DirectJob job = DirectJob.run(launch, "new call call free ".repeat(3) + "new call");
    job.assertPaths("ipc", "ipc", "ipc", "nccl");
    job.assertWarnings("with rank 0: ncclGetUniqueId failed: unhandled system error");
    job.assertFailedCalls(0);
    assertEquals(job.count("ncclCommAbort"), job.count("nccl_init"));
  }

  @Test(groups = "full")
  public void aStartThatNeverEndsIsGivenUp() throws IOException {
    Launch launch = script().env(Mocks.FAULTS, "1:nccl_init@1=7");
    DirectJob job =
        DirectJob.run(launch.parameter("coll_gpu_nccl_timeout", "3000ms"), "new call new call");
    job.assertPaths("ipc", "nccl");
    job.assertWarnings("ncclCommInitRankConfig had not ended after 3 s");
    job.assertFailedCalls(0);
    assertEquals(job.count("ncclCommAbort"), 4);
  }

  /** One communicator's call fails at once, and another's in its kernel. */
  @Test
  public void errorsFailTheirCallsOnAllRanksAndLaterOnesGoElsewhere() throws IOException {
    Launch launch = script().env(Mocks.FAULTS, "1:ncclAllReduce@1=2,1:nccl_kernel@1=2");
    DirectJob job = DirectJob.run(launch, "new call call new call call new call");
    job.assertPaths("nccl", "ipc", "nccl", "ipc", "nccl");
    job.assertFailedCalls(2 * 2);
    job.result().assertStdoutContains("ncclAllReduce failed: unhandled system error");
    job.result().assertStdoutContains("a queued NCCL call failed: unhandled system error");
    assertEquals(job.count("ncclCommAbort"), 3 * 2);
  }

  @Test
  public void communicatorsBeyondTheLimitGoElsewhereUntilOneIsFreed() throws IOException {
    Launch launch = script().parameter("coll_gpu_nccl_leases", 1);
    DirectJob job = DirectJob.run(launch, "new call free new call new call");
    job.assertPaths("nccl", "nccl", "ipc");
    job.result().assertStderrContains("all of coll_gpu_nccl_leases are taken");
    job.assertWarnings();
  }

  @Test
  public void aLibraryMissingOnOneRankIsAQuietNo() throws IOException {
    Launch launch = script().wrapperOnRank(1, "env", "LD_LIBRARY_PATH=" + Mocks.CUDA.folder());
    DirectJob job = DirectJob.run(launch, "new call");
    job.assertPaths("ipc");
    job.assertWarnings();
    job.result()
        .assertStderrContains("nccl is off in a communicator with rank 1: it finds no libnccl");
    assertEquals(job.count("ncclGetUniqueId"), 0);
  }

  @Test
  public void rcclIsFoundInRocmsFolder() throws IOException {
    Launch launch = DirectJob.withNccl(DirectJob.of(DirectFaults.class, Mocks.HIP, 2), Mocks.HIP);
    Path rocm = Files.createDirectories(Project.built("tests/target").resolve("rocm"));
    Files.deleteIfExists(rocm.resolve("lib"));
    Files.createSymbolicLink(rocm.resolve("lib"), Path.of(Mocks.HIP.folder() + "-nccl"));
    launch.env("LD_LIBRARY_PATH", Mocks.HIP.folder().toString()).env("ROCM_PATH", rocm.toString());
    DirectJob.run(launch, "new call").assertPaths("nccl");
  }

  @Test
  public void releasesThatKeepCallsInThreadStorageServeSeveralCommunicators() throws IOException {
    DirectJob job =
        DirectJob.run(script().env(VERSION, "22300"), "new call call new call free call");
    job.assertPaths("nccl", "nccl");
    job.assertFailedCalls(0);
  }

  @Test(groups = "full")
  public void aLibraryThatIsTooOldIsAFault() throws IOException {
    DirectJob job = DirectJob.run(script().wrapperOnRank(1, "env", VERSION + "=21200"), "new call");
    job.assertPaths("ipc");
    job.assertWarnings("with rank 1: cannot use libnccl.so.2: its version is 21200");
  }

  @DataProvider
  Object[][] sharing() {
    return new Object[][] {{"0", "23000", "ipc"}, {"1", "22900", "ipc"}, {"1", "23000", "nccl"}};
  }

  @Test(dataProvider = "sharing", groups = "full")
  public void ranksShareADeviceOnlyWhereTheLibraryAllows(String asked, String version, String path)
      throws IOException {
    Launch launch = script().env(Mocks.DEVICES, "1").env(VERSION, version);
    DirectJob job = DirectJob.run(launch.env("NCCL_MULTI_RANK_GPU_ENABLE", asked), "new call");
    job.assertPaths(path);
    job.assertWarnings();
    job.assertFailedCalls(0);
  }

  @Test
  public void declarationsMatchTheRealHeader() throws IOException, ReflectiveOperationException {
    Path header =
        Stream.of(
                System.getenv("NCCL_HOME"),
                System.getenv("CONDA_PREFIX"),
                "/usr",
                "/usr/local/cuda")
            .filter(Objects::nonNull)
            .map(prefix -> Path.of(prefix, "include/nccl.h"))
            .filter(Files::exists)
            .findFirst()
            .orElseThrow(
                () ->
                    new SkipException("no include/nccl.h was found; set NCCL_HOME to its prefix"));
    // Of CUDA's headers it needs only two handles.
    Path folder = Files.createDirectories(Project.built("tests/target").resolve("nccl-header"));
    Files.writeString(
        folder.resolve("cuda_runtime.h"),
        "#include <stddef.h>\ntypedef struct stream *cudaStream_t;\ntypedef struct event *cudaEvent_t;\n");
    Files.writeString(folder.resolve("cuda_fp16.h"), "#define __CUDA_BF16_TYPES_EXIST__\n");
    StringBuilder source = new StringBuilder();
    for (Path file : List.of(header, Project.built("coll-gpu/src/main/c/nccl_api.h"))) {
      source.append("#include \"" + file + "\"\n");
    }
    for (String name :
        "Uint8 Int32 Int64 Float16 Float32 Float64 Bfloat16 Sum Prod Max Min Avg".split(" ", 0)) {
      Field ours =
          Class.forName("tutti.internal.gpu.nccl.Library")
              .getDeclaredField(name.toUpperCase(Locale.ROOT));
      ours.setAccessible(true);
      source.append("_Static_assert(nccl%s == %d, \"\");\n".formatted(name, ours.getInt(null)));
    }
    Files.writeString(folder.resolve("check.c"), source);
    DirectJob.build(folder, "cc", "-fsyntax-only", "-DTUTTI_VENDOR_NCCL", "-I.", "check.c");
  }
}
