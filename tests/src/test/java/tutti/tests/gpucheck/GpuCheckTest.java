package tutti.tests.gpucheck;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.gpu.Mocks;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;

/** scripts/gpu-check says what ran, and never takes a stand-in's figures for a GPU's. */
public class GpuCheckTest {
  private static final int NO_NAMESPACES = 77;

  private static Result run(Object... command) {
    List<String> words = Stream.of(command).map(String::valueOf).toList();
    return Job.run(words, Map.of(), Duration.ofMinutes(9));
  }

  private static void assertStandIn(Result result, int figures) {
    result.assertSuccess().assertStdoutContains("failed, but the device is not a GPU; ");
    assertEquals(
        result.stdout().lines().filter(line -> line.contains("not a GPU's figure")).count(),
        figures,
        result.stdout());
    assertFalse(result.stdout().matches("(?s).*(met:|PASSED).*"), result.stdout());
  }

  private static Path mockOfNccl() {
    Path driver = Mocks.CUDA.folder();
    run("make", "-C", Project.built("tests/src/test/c/nccl"), "cuda").assertSuccess();
    return Path.of(driver + "-nccl");
  }

  /** Runs the script on the mock of CUDA, and on that of NCCL unless its version is 0. */
  private static Result onMocks(int devices, int version, String options) {
    return run(
        "env",
        "LD_LIBRARY_PATH=" + Mocks.CUDA.folder() + (version == 0 ? "" : ":" + mockOfNccl()),
        Mocks.DEVICES + "=" + devices,
        "NCCL_MOCK_VERSION=" + version,
        "sh",
        "-c",
        "exec \"$0\" --no-build --gpu cuda " + options,
        Project.built("scripts/gpu-check"));
  }

  /** Devices, NCCL's version, how the target begins, and the verdict's words on NCCL. */
  @DataProvider
  Object[][] machines() {
    String absent =
        "NCCL never ran (absent: libnccl.so.2: cannot open shared object file: No such file or directory)";
    String tooOld = "NCCL never ran (refuses: release 2.12 is older than 2.14)";
    String refusal = " (refuses: release 2.29 needs a device for each rank)";
    return new Object[][] {
      {1, 0, absent, absent + "; "},
      {2, 0, absent, absent + "; "},
      {2, 21212, tooOld, tooOld + "; "},
      {1, 22907, "NCCL never ran" + refusal, "NCCL never ran" + refusal + "; "},
      {2, 22907, "not a GPU's figure", "NCCL ran no job of more than 2 ranks" + refusal + "; "},
      {1, 23000, "the ranks shared one device", "NCCL's ranks shared one device; "},
      {2, 23000, "not a GPU's figure", ""},
    };
  }

  @Test(dataProvider = "machines", groups = "full")
  public void theVerdictSaysHowNcclRan(int devices, int version, String target, String gaps) {
    onMocks(devices, version, "--paths nccl --only benchmark")
        .assertSuccess()
        .assertStdoutContains("10% of C's\n         unmeasured: " + target)
        .assertStdoutContains("but the device is not a GPU; " + gaps + "options left steps out\n");
  }

  @Test(groups = "full")
  public void theSuitesFitTwoDevicesThatAnOldNcclCannotShare() {
    Result result = onMocks(2, 22907, "--paths nccl --only contract,lifecycle");
    assertStandIn(result, 0);
    result.assertStdoutContains("Paths:   nccl\n").assertStdoutContains("none of 6 steps");
  }

  @Test(groups = "full")
  public void theKernelStepsReusePinnedMemory() throws IOException {
    Path log = Project.built("tests/target").resolve("kernel-steps.log");
    Files.deleteIfExists(log);
    Mocks.CUDA
        .on(Launch.of(GpuCheck.class))
        .singleton()
        .property("project.root", Project.built("."))
        .env(Mocks.LOG, log.toString())
        .args("--gpu", "cuda", "--only", "kernels", "--paths", "plan")
        .run()
        .assertSuccess()
        .assertStdoutContains("none of 3 steps");
    long pinned =
        Files.readAllLines(log).stream().filter(line -> line.contains(" allocate_pinned ")).count();
    assertTrue(pinned > 0 && pinned < 30, pinned + " pinned allocations");
  }

  @Test
  public void aWrongOptionIsNamed() {
    Launch.of(GpuCheck.class)
        .singleton()
        .args("--only", "kernels,speed")
        .run()
        .assertStatus(2)
        .assertStderrContains("cannot use --only kernels,speed");
  }

  @Test
  public void noDeviceIsAFailure() throws IOException {
    Path noDrivers = Files.createDirectories(Project.built("tests/target").resolve("no-drivers"));
    Launch.of(GpuCheck.class)
        .singleton()
        .property("project.root", Project.built("."))
        .env("OCL_ICD_VENDORS", noDrivers.toString())
        .args("--gpu", "opencl")
        .run()
        .assertStatus(1)
        .assertStdoutContains("opencl: ")
        .assertStdoutContains("FAILED 1 of 1 steps");
  }

  @Test(groups = "full")
  public void theBenchmarkOnOpenCl() {
    Path script = Project.built("scripts/gpu-check");
    Result result = run(script, "--no-build", "--gpu", "opencl", "--only", "benchmark");
    assertStandIn(result, 2);
    result.assertStdoutContains("Paths:   pipeline, plan, staging\n");
    result.assertStdoutContains("unmeasured: NCCL never ran (OpenCL has no NCCL)");
  }

  /** The mocks stand where a node has its driver. */
  @Test(groups = "full")
  public void theBundleRunsInABareRoot() throws IOException {
    Path bareRoot = Project.built("tests/src/test/sh/bare-root");
    Path node = Files.createTempDirectory(Project.built("tests/target"), "node");
    try {
      if (run(bareRoot, node, "/bin/sh", "-c", ":").status() == NO_NAMESPACES) {
        throw new SkipException("a bare root needs root, or sudo without a password");
      }
      run(Project.built("scripts/gpu-check"), "--no-build", "--bundle").assertSuccess();
      run("tar", "-xf", Project.built("target/gpu-check/gpu-check.tar.gz"), "-C", node)
          .assertSuccess();
      run("cp", "-a", Mocks.CUDA.folder(), mockOfNccl(), node).assertSuccess();
      String check =
          "LD_LIBRARY_PATH=/cuda:/cuda-nccl gpu-check/run --only kernels,benchmark,contract";
      Result result = run(bareRoot, node, "/bin/sh", "-c", check);
      assertStandIn(result, 2);
      result.assertStdoutContains("Paths:   ipc, nccl, pipeline, plan, staging\n");
    } finally {
      run("rm", "-rf", node);
    }
  }
}
