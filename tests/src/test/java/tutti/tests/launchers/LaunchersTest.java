package tutti.tests.launchers;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static tutti.tests.launch.Launcher.HYDRA;
import static tutti.tests.launch.Launcher.MPIRUN;
import static tutti.tests.launch.Launcher.OPEN_MPI_5;
import static tutti.tests.launch.Launcher.SRUN_NONE;
import static tutti.tests.launch.Launcher.SRUN_PMI2;
import static tutti.tests.launch.Launcher.SRUN_PMIX;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Hosts;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Launcher;
import tutti.tests.launch.Peers;
import tutti.tests.launch.Result;

public class LaunchersTest {
  private static final Duration LIMIT = Duration.ofMinutes(2);

  private static Launch workload(Launcher launcher) {
    return Launch.of(Workload.class).launcher(launcher).timeout(LIMIT);
  }

  /** Runs the workload's {@code java} command after the given words. */
  private static Result runAfter(List<String> first, String... then) {
    List<String> command = new ArrayList<>(first);
    command.addAll(List.of(then));
    command.addAll(Launch.of(Workload.class).singleton().command());
    return Job.run(command, Map.of("UCX_NET_DEVICES", "lo"), LIMIT);
  }

  private static void assertRefused(Result result, String reason) {
    result.assertFailure().assertStderrContains("mpi.MPIException").assertStderrContains(reason);
    assertFalse(result.stdout().contains("on its host"), result.toString());
  }

  /** Each launcher meets both JDKs and both UCXs, and each JDK both UCXs. */
  @DataProvider
  public static Object[][] stacks() {
    return new Object[][] {
      {MPIRUN, 17, true}, {MPIRUN, 25, false},
      {OPEN_MPI_5, 17, false}, {OPEN_MPI_5, 25, true},
      {HYDRA, 17, true}, {HYDRA, 25, false},
      {SRUN_PMIX, 17, false}, {SRUN_PMIX, 25, true},
      {SRUN_PMI2, 17, true}, {SRUN_PMI2, 25, false},
    };
  }

  @Test(dataProvider = "stacks", groups = "full")
  public void oneJarRunsEverywhere(Launcher launcher, int jdk, boolean newUcx) throws IOException {
    Launch launch = workload(launcher).ranks(3).javaHome(Peers.jdk(jdk));
    String withoutUcx = Workload.report(2, 3, 3) + ", JDK " + jdk + ", UCX in none";
    launch.run().assertSuccess().assertStdoutContains(withoutUcx);
    launch.parameter("pml", "ucx");
    Result result = (newUcx ? launch.newUcx() : launch).run().assertSuccess();
    String ucx = newUcx ? Peers.newUcx().toRealPath() + "," : "/";
    for (int rank = 0; rank < 3; rank++) {
      result.assertStdoutContains(Workload.report(rank, 3, 3) + ", JDK " + jdk + ", UCX in " + ucx);
    }
    assertEquals(result.stdout().contains("UCX in " + Peers.folder()), newUcx, result.toString());
    boolean pmi1 = launcher == HYDRA || launcher == SRUN_PMI2;
    assertEquals(result.stdout().contains("PMIx in none"), pmi1, result.toString());
  }

  @Test
  public void hydrasSocketWinsOverTheVariablesOfAnOuterLauncher() {
    workload(HYDRA)
        .env("PMIX_NAMESPACE", "outer")
        .env("SLURM_STEP_NUM_TASKS", "9")
        .jvmOptionOnRank(1, "-Xcheck:jni")
        .run()
        .assertSuccess()
        .assertStdoutContains(Workload.report(1, 2, 2))
        .assertStdoutContains("command 1");
  }

  @Test
  public void pmixServesWhereOnlyAnOuterLaunchersVariableIsLeft() {
    Result result = workload(MPIRUN).env("PMI_FD", "3").env("PMI_SIZE", "9").run();
    result.assertSuccess().assertStdoutContains(Workload.report(1, 2, 2));
  }

  @Test
  public void aDescriptorThatIsNoSocketIsRefused() {
    Result result = workload(MPIRUN).singleton().env("PMI_FD", "1").run();
    assertRefused(result, "PMI_FD=1 is not a socket from the launcher");
  }

  @Test(groups = "full")
  public void hydraTellsWhichRanksShareAHost() {
    Hosts.require();
    List<String> command = new ArrayList<>(Hosts.command(2));
    command.add(Peers.mpich() + "/bin/mpiexec.hydra");
    command.addAll(List.of("-launcher", "rsh", "-launcher-exec", "/run/agent"));
    runAfter(command, "-hosts", "host1:2,host2:1", "-n", "4")
        .assertSuccess()
        .assertStdoutContains(Workload.report(2, 4, 1))
        .assertStdoutContains(Workload.report(3, 4, 3));
  }

  @Test(groups = "full")
  public void pmiOnAPortIsRefused() {
    assertRefused(workload(HYDRA).mpirunOption("-pmi-port").run(), "drop mpiexec's -pmi-port");
  }

  @Test(groups = "full")
  public void srunWithoutPmiIsRefused() {
    assertRefused(workload(SRUN_NONE).run(), "use srun --mpi=pmix or --mpi=pmi2");
  }

  @Test(groups = "full")
  public void plainJavaInAnAllocationRunsAlone() {
    String each =
        "salloc -n 4 \"$@\" && srun --mpi=none -n 1 \"$@\" && "
            + "sbatch --wait -n 4 -o batch --wrap \"${*@Q}\" && cat batch";
    Result result = runAfter(Peers.slurm(), "bash", "-c", each, "bash").assertSuccess();
    long alone =
        result.stdout().lines().filter(l -> l.startsWith(Workload.report(0, 1, 1))).count();
    assertEquals(alone, 3, result.toString());
  }

  @DataProvider
  public static Object[][] endings() {
    return new Object[][] {
      {HYDRA, "abort"}, {HYDRA, "halt"},
      {SRUN_PMIX, "abort"}, {SRUN_PMIX, "halt"},
      {SRUN_PMI2, "abort"}, {SRUN_PMI2, "halt"},
    };
  }

  @Test(dataProvider = "endings", groups = "full")
  public void oneRankEndsAll(Launcher launcher, String how) {
    Launch launch = workload(launcher).args(how);
    if (launcher == SRUN_PMI2 && how.equals("halt")) {
      launch.mpirunOption("--kill-on-bad-exit");
    }
    Result result = launch.run().assertFailure().assertStdoutContains(Workload.report(1, 2, 2));
    assertFalse(result.stdout().contains(Workload.SURVIVED), result.toString());
    if (how.equals("abort")) {
      result.assertStderrContains("Workload.end");
      assertTrue(launcher != HYDRA || result.status() == 7, result.toString());
    }
  }

  /** The ranks' output goes to files, since the process that would forward it is the one killed. */
  @Test
  public void ranksOutsideMpiEndWithHydra() throws Exception {
    Launch launch = workload(HYDRA).args("orphan").jvmOption("-XX:+UsePerfData");
    Path folder = Files.createTempDirectory("tutti-orphans");
    List<Path> logs = List.of(folder.resolve("0"), folder.resolve("1"));
    try {
      for (int rank = 0; rank < 2; rank++) {
        String script =
            "exec >\"$0\" 2>&1; \"$@\" & wait $!; status=$?;"
                + " test -e /tmp/hsperfdata_$(id -un)/$! && echo counters left; echo \"status $status\"";
        launch.wrapperOnRank(rank, "bash", "-c", script, logs.get(rank).toString());
      }
      launch.run().assertFailure();
      long deadline = System.nanoTime() + LIMIT.toNanos();
      for (int rank = 0; rank < 2; rank++) {
        String log = "";
        while (!log.contains("status ")) {
          assertTrue(System.nanoTime() < deadline, log);
          Thread.sleep(20);
          log = Files.readString(logs.get(rank));
        }
        assertTrue(log.contains("rank " + rank + " has lost its launcher"), log);
        assertTrue(log.endsWith("status 1\n") && !log.contains(Workload.SURVIVED), log);
        assertTrue(!log.contains("counters left"), log);
      }
    } finally {
      for (Path log : logs) {
        Files.deleteIfExists(log);
      }
      Files.delete(folder);
    }
  }
}
