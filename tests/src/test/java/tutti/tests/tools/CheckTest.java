package tutti.tests.tools;

import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Launcher;
import tutti.tests.launch.Peers;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;
import tutti.tests.launch.Unchecked;

/** The command check, on healthy hosts and with provoked faults. */
@Unchecked("its faults lose and change messages")
public class CheckTest {
  private static final String PASSED = "every value was right in messages and collectives.";
  private static final String TIMED = " \\d+\\.\\d+ \\d+\\.\\d+ ";

  /** Gives a host of scripts/hosts an RDMA port and a CPU quota, as far as their files go. */
  private static final String DISGUISE =
      """
      cd /dev/shm
      mkdir -p class/infiniband/mlx5_0/ports/1 cgroup/cpu
      cp -a /sys/class/net class
      echo '4: ACTIVE' >class/infiniband/mlx5_0/ports/1/state
      echo 50000 100000 >cgroup/cpu.max
      echo 50000 >cgroup/cpu/cpu.cfs_quota_us
      echo 100000 >cgroup/cpu/cpu.cfs_period_us
      mount --bind class /sys/class
      mount --bind cgroup /sys/fs/cgroup
      cd "$OLDPWD"
      exec "$@"
      """;

  private final Path shim = Project.built("tests/target").resolve("bad_link.so");

  @BeforeClass(alwaysRun = true)
  public void compileShim() {
    String source = Project.built("tests/src/test/c/bad_link.c").toString();
    List<String> command =
        List.of("cc", "-Wall", "-Werror", "-shared", "-fPIC", "-o" + shim, source, "-ldl");
    Job.run(command, Map.of(), Duration.ofMinutes(1)).assertSuccess();
  }

  private static Launch check(Object... options) {
    return Launch.of("tutti.internal.cli.Main").args("check").args(options);
  }

  /** For a job that should pass, however busy the machine. */
  private static Launch patient() {
    return check("--time", 200);
  }

  private Launch withBadLink(Launch launch, int rank, String fault) {
    return launch.wrapperOnRank(rank, "env", "LD_PRELOAD=" + shim, "BAD_LINK=" + fault);
  }

  /** Matches regular expressions in the output, in which any white space is one space. */
  private static void assertSays(Result result, String... patterns) {
    String text = (result.stdout() + result.stderr()).replaceAll("\\s+", " ");
    for (String pattern : patterns) {
      assertTrue(Pattern.compile(pattern).matcher(text).find(), pattern + "\n" + result);
    }
  }

  @Test
  public void oneRankLearnsHowToStartIt() {
    assertSays(
        patient().singleton().run().assertSuccess(), "1 rank on 1 host", "mpirun -n 8 tutti check");
  }

  @Test
  public void tooLittleTimeIsRefused() {
    check("--time", 0)
        .singleton()
        .run()
        .assertStatus(1)
        .assertStderrContains("--time is 0; give 30 or more");
  }

  @Test
  public void runTakesItForAProgram() {
    Result result = Launch.of("check").args("--time", 200).launcher(Launcher.LOCAL).ranks(3).run();
    assertSays(
        result.assertSuccess(), "3 ranks on 1 host", "inside \\S+ shared memory" + TIMED, PASSED);
  }

  @Test(groups = "full")
  public void runPrefersAClassOfThatName() throws IOException {
    Path folder = Files.createDirectories(Project.built("tests/target").resolve("check-class"));
    Files.writeString(folder.resolve("check.class"), "no class");
    Launch.of("check")
        .classPath(folder)
        .launcher(Launcher.LOCAL)
        .run()
        .assertFailure()
        .assertStderrContains("ClassFormatError");
  }

  @Test(groups = "full")
  public void everyPairOfHostsIsTimed() {
    Result result = patient().hosts(List.of(1, 2, 3, 1, 2)).run().assertSuccess();
    assertSays(result, "5 ranks on 3 hosts", "inside host2 shared memory" + TIMED, PASSED);
    for (String pair : List.of("host1 - host2", "host1 - host3", "host2 - host3")) {
      assertSays(result, pair + " tcp/eth0" + TIMED);
    }
    assertFalse(
        result.stdout().contains("Left out") || result.stdout().contains("over TCP"),
        result.toString());
  }

  @Test(groups = "full")
  public void theNewestUcxNamesItsTransportUnderPmi1() {
    Result result =
        patient()
            .launcher(Launcher.HYDRA)
            .newUcx()
            .parameter("pml", "ucx")
            .env("UCX_TLS", "tcp,self")
            .run();
    assertSays(
        result.assertSuccess(),
        "tcp/lo" + TIMED,
        "Shared memory is off.*pml leaves it out",
        PASSED);
  }

  @Test(groups = "full")
  public void eachWarningNamesItsHost() throws IOException {
    Path disguise =
        Files.writeString(Project.built("tests/target").resolve("disguise.sh"), DISGUISE);
    Result result =
        patient()
            .hosts(List.of(1, 1, 2))
            .wrapperOnRank(0, "taskset", "-c", "0")
            .wrapperOnRank(1, "taskset", "-c", "0", "prlimit", "--nofile=150")
            .wrapperOnRank(2, "sh", "-e", disguise.toString())
            .run();
    assertSays(
        result.assertSuccess(),
        "WARNING on host1: 2 ranks share 1 core,",
        "WARNING on host1: A rank has fewer than 200 free file descriptors",
        "WARNING on host2: A cgroup's quota of 0.50 CPUs",
        "WARNING on host2: Messages to other hosts go over TCP, although the RDMA port mlx5_0:1 is active: UCX_TLS or UCX_NET_DEVICES rules it out",
        PASSED);
  }

  @Test(groups = "full")
  public void differentJdksAreNamed() throws IOException {
    Result result =
        patient()
            .hosts(List.of(1, 2))
            .javaHome(Peers.jdk(17))
            .wrapperOnRank(1, "sh", "-c", "shift; exec $0 \"$@\"", Peers.jdk(25) + "/bin/java")
            .run();
    assertSays(
        result.assertSuccess(), "different versions: JDK 17\\S* on host1; JDK 25\\S* on host2");
  }

  @Test
  public void aCorruptedMessageFailsIt() {
    assertSays(
        withBadLink(patient().parameter("pml", "ucx"), 1, "corrupt program 1048576")
            .run()
            .assertStatus(1),
        "FAILED: rank 0 on \\S+ got wrong data from rank 1 on \\S+ in a message of 1 MiB in an? [a-z ]+: long 131071 is",
        "Failed\\.");
  }

  /** The faulty rank, its fault and the report. The jobs overlap, as most wait for a time limit. */
  @DataProvider(parallel = true)
  Object[][] faults() {
    return new Object[][] {
      {1, "corrupt collective 32768", "FAILED: rank \\d on host\\d got wrong data in \\w+ "},
      {
        1,
        "drop program 1048576",
        "FAILED: rank 0 on host1 got no answer from rank 1 on host2 in a message of 1 MiB.* Left out after the failure: 1 of 1 pair of hosts; collectives"
      },
      {1, "drop collective 32768", "FAILED: rank 0 on host1 got no answer in \\w+ "},
      {
        1,
        "stop program 0",
        "FAILED: rank 0 on host1 got no answer from rank 1 on host2 in a message of 8 B.* or its host has stopped"
      },
      {
        1,
        "drop collective 0",
        "in Init.* on (host1, last sent to rank 1|host2, last sent to rank 0), last waited for rank"
      },
      {0, "stop program 0", "tutti check: rank 1 on host2 got no answer from rank 0"},
    };
  }

  @Test(dataProvider = "faults", groups = "full")
  public void aFaultEndsTheJobWithItsReport(int rank, String fault, String report) {
    assertSays(
        withBadLink(check().hosts(List.of(1, 2)), rank, fault).run().assertFailure(), report);
  }
}
