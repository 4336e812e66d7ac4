package tutti.tests.hang;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testng.ITestContext;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Launcher;
import tutti.tests.launch.Peers;
import tutti.tests.launch.Result;
import tutti.tests.launch.Unchecked;

/** The report under {@code diag_timeout}, and the one that needs no setting. */
public class HangReportTest {
  private static final String PERIOD = "tuttiInternal.hangMillis";
  private static final String INIT_PATIENCE = "tuttiInternal.fenceMillis";
  private static final String LIMIT = "5 s";
  private static final String WARNING = "tutti: warning: the job seems to hang";

  private CompletableFuture<Result> healthy;
  private CompletableFuture<Result> hung;

  private static Launch limited(String scene, int ranks) {
    return Launch.of(Stalls.class).ranks(ranks).args(scene).parameter("diag_timeout", LIMIT);
  }

  private static Launch impatient(Object... arguments) {
    return Launch.of(Stalls.class).args(arguments).property(PERIOD, 300);
  }

  /** Looks for each passage, in which # stands for any number, or a line with its callers. */
  private static void assertHolds(String report, String... passages) {
    for (String passage : passages) {
      String pattern =
          Pattern.quote(passage)
              .replace(".java:#", ".java:\\E[0-9]+( \\(from [^)]*\\))?\\Q")
              .replace("#", "\\E[0-9.]+\\Q");
      assertTrue(
          Pattern.compile(pattern).matcher(report).find(), passage + "\nis not in\n" + report);
    }
  }

  private static int count(String text, String passage) {
    return text.split(Pattern.quote(passage), -1).length - 1;
  }

  private static void assertEnds(Launch launch, String... passages) {
    String errors = launch.run().assertFailure().stderr();
    assertEquals(count(errors, "is ending the job"), 1, errors);
    assertHolds(errors, " for " + LIMIT + ", the limit of diag_timeout.", "What to do:\n");
    assertHolds(errors, passages);
  }

  private static void assertSilent(Launch launch) {
    assertSilent(launch.run());
  }

  private static void assertSilent(Result result) {
    assertEquals(result.assertSuccess().stderr(), "");
    assertFalse(result.stdout().contains("UCX"), result.stdout());
  }

  private static void assertRing(Launch launch) {
    assertEnds(
        launch,
        "Deadlock: ranks 0-3 wait in a cycle.",
        "rank 3 waits in recv at Stalls.java:# for rank 0 to send",
        " s: in recv from rank r+1, tag 7, on COMM_WORLD, at Stalls.java:#\n");
  }

  private static void assertAsleep(Launch launch) {
    assertEnds(
        launch,
        "Missing: rank 0 has not entered bcast with root rank 0 on COMM_WORLD, in which ranks 1, 2 wait.",
        "rank 0 is not in an MPI call: sleeping at Stalls.java:#");
  }

  @Test
  public void ranksThatTimeOutTogetherGiveOneReport() {
    assertRing(limited("ring", 4));
  }

  @Test
  public void aRankOutsideMpiCollectsTheReportAndSaysWhereItIs() {
    assertAsleep(limited("asleep", 3));
  }

  @Test
  public void aSingletonReportsToo() {
    assertEnds(
        limited("ring", 1).singleton().property(PERIOD, 700), "Deadlock: rank 0 waits for itself.");
  }

  @Test(groups = "full")
  public void aSlowTransferIsNoHang() {
    assertSilent(limited("trickle", 2));
  }

  @Test(groups = "full")
  @Unchecked("the check turns the fast path off")
  public void callsThatCompleteAtOnceKeepARankFromTimingOut() {
    Launch launch = Launch.of(Stalls.class).ranks(2).args("listener", 7000);
    assertSilent(launch.parameter("diag_timeout", LIMIT));
  }

  @Test
  public void longWaitsForARankOrAThreadAtWorkPrintNothing() {
    assertSilent(impatient("healthy", 800));
  }

  @Test
  public void eachHangIsReportedOnceAndTheJobGoesOn() throws IOException {
    assertHangs(Launch.of(Hangs.class));
  }

  /** Runs a job that reads its own standard error, and returns its warnings after an empty text. */
  private static List<String> warnings(Launch launch, int ranks, int expected, String... scene)
      throws IOException {
    Path errors = Files.createTempFile("tutti-hangs", ".txt");
    try {
      for (int rank = 0; rank < ranks; rank++) {
        launch.wrapperOnRank(rank, "sh", "-c", "exec \"$@\" 2>>" + errors, "sh");
      }
      assertSilent(
          launch
              .ranks(ranks)
              .args(Stream.concat(Stream.of(scene), Stream.of(errors)).toArray())
              .property(PERIOD, 300));
      String text = Files.readString(errors);
      List<String> reports = List.of(text.split("tutti: warning: ", -1));
      assertEquals(reports.size(), expected + 1, text);
      assertEquals(reports.get(0), "");
      return reports;
    } finally {
      Files.delete(errors);
    }
  }

  @Test
  public void pollsAndSleepingThreadsHideNoHang() throws IOException {
    List<String> reports = warnings(Launch.of(Suspects.class), 2, 3, "reported");
    assertHolds(
        reports.get(1),
        "every rank has been blocked or polling in vain for 60 s",
        "Wait cycle: ranks 0, 1 wait for each other.",
        "in a polling loop at Suspects.java:#, for a message from rank 1, tag 1,",
        "in a polling loop at Suspects.java:#, for iRecv from rank 0, tag 1,");
    assertHolds(
        reports.get(2),
        "Wait cycle: ranks 0, 1 wait for each other.",
        "(from Suspects.java:#, Suspects.java:#) for rank 1 to send",
        "thread \"Timer-0\": in a timed wait");
    assertHolds(reports.get(3), "the job seems to hang", "in recv from rank 1, tag 1,");
    assertFalse(reports.toString().contains("Deadlock"), reports.toString());
  }

  @Test
  public void aVeryLongWaitIsReportedThoughItsPeerComputes() throws IOException {
    Launch launch =
        Launch.of(Suspects.class).jvmOptionOnRank(0, "-DtuttiInternal.longWaitMillis=1500");
    assertHolds(
        warnings(launch, 2, 1, "computing").get(1),
        "rank 0 has waited for # s, which is no fault if",
        "rank 1 is not in an MPI call: computing at Suspects.java:#");
  }

  @Test
  public void aSleepingVirtualThreadMakesNoDeadlock() throws IOException {
    Launch launch =
        Launch.of(Suspects.class)
            .javaHome(Peers.jdk(25))
            .jvmOption("--enable-native-access=ALL-UNNAMED");
    List<String> reports = warnings(launch, 2, 2, "virtual");
    assertHolds(reports.get(2), "rank 0 waits in a polling loop at Suspects.java:# for rank 1");
    assertHolds(
        reports.get(1), "Wait cycle: ranks 0, 1 wait for each other.", "serving virtual threads");
  }

  @Test(groups = "full")
  public void aJobThatOnlyPollsTimesOut() {
    Launch launch = Launch.of(Suspects.class).args("endless").parameter("diag_check", true);
    assertEnds(
        launch.parameter("diag_timeout", LIMIT),
        "every rank has been blocked or polling in vain",
        "for iRecv from rank 0, tag 1, on COMM_WORLD, started at Suspects.java:#");
  }

  @Test(groups = "full")
  public void aJobThatComputesBetweenPollsDoesNotTimeOut() {
    assertSilent(Launch.of(Suspects.class).args("search").parameter("diag_timeout", "3s"));
  }

  @Test(groups = "full")
  public void aDeadlockIsCertainBesideAnIdlePoolButNotBesideASchedule() throws IOException {
    Launch idle = Launch.of(Suspects.class).args("idlePool").parameter("diag_timeout", LIMIT);
    assertEnds(idle, "Deadlock: ranks 0, 1 wait for each other.");
    assertEnds(
        idle.javaHome(Peers.jdk(25)).jvmOption("--enable-native-access=ALL-UNNAMED"),
        "Deadlock: ranks 0, 1 wait for each other.");
    assertEnds(
        Launch.of(Suspects.class).args("single").parameter("diag_timeout", LIMIT),
        "Wait cycle: ranks 0, 1 wait for each other.",
        "THREAD_SINGLE does not allow them to make the missing call");
  }

  private static Launch tardy(long pause) {
    return Launch.of(Stalls.class)
        .args("tardy", pause)
        .jvmOptionOnRank(1, "-Dtardy=true")
        .jvmOptionOnRank(0, "-D" + INIT_PATIENCE + "=500");
  }

  @Test(groups = "full")
  public void aLongWaitInInitIsReportedOnceOrEndsTheJob() {
    String errors = tardy(6000).run().assertSuccess().stderr();
    assertEquals(count(errors, "rank 0 has waited 500 ms in Init, and keeps waiting"), 1, errors);
    assertInitEnds(tardy(Long.MAX_VALUE));
  }

  private static void assertInitEnds(Launch launch) {
    launch
        .parameter("diag_timeout", "1s")
        .run()
        .assertFailure()
        .assertStderrContains(
            "rank 0 is ending the job at diag_timeout: it has waited 1 s in Init");
  }

  private static void assertHangs(Launch launch) throws IOException {
    List<String> reports = warnings(launch, 3, 9);
    assertHolds(
        reports.get(1),
        "Wait cycle: ranks 0, 1 wait for each other.",
        "(right peer, wrong tag)\n  wanted:  recv from rank 1, tag 7, on COMM_WORLD\n  arrived: 4 bytes from rank 1, tag 8,",
        "arrived: 4 bytes from rank 1, tag 9,",
        "arrived: 4 bytes from rank 2, tag 7, on COMM_WORLD",
        "arrived: 4 bytes from rank 1, tag 7, on communicator \"ha\\u001b[2Jlo\"",
        "thread \"rescuer\": sleeping at Hangs.java:#",
        "If one will make the missing call, this is no hang.");
    assertHolds(
        reports.get(2),
        "rank 2 waits in send at Hangs.java:# for rank 0 to receive",
        "in send of 4,194,304 bytes to rank 1, tag 1,",
        "A large or synchronous send waits for its receive");
    assertHolds(
        reports.get(3),
        "for iRecv from rank 1, tag 2, on COMM_WORLD",
        "; or iRecv from rank 2, tag 3,",
        "in probe from ANY_SOURCE, tag 4,",
        "in sendRecv from rank 0, tag 5,");
    assertHolds(
        reports.get(4),
        "rank 0 waits in barrier at Hangs.java:# for rank 2",
        "ranks 0, 1 have not entered allReduce on communicator \"reversed\"");
    assertHolds(
        reports.get(5),
        "rank 2 has not entered barrierInit on communicator \"reversed\"",
        "recv from rank 2 (world rank 0), tag 6,");
    assertHolds(reports.get(6), "rank 0 has not entered split on COMM_WORLD");
    assertHolds(reports.get(7), "rank 1 has not entered Win.fence on a window of world ranks 0-2");
    assertHolds(
        reports.get(8),
        "rank 1 waits in Win.lock at Hangs.java:# for rank 0 to unlock",
        "in Win.start with rank 0");
    assertHolds(reports.get(9), "rank 2 has not entered File.writeAtAll on a file");
  }

  @Test(groups = "full")
  public void theOtherToolsAndTheProgressThreadChangeNothing() throws IOException {
    assertHangs(
        Launch.of(Hangs.class)
            .parameter("progress_thread", true)
            .parameter("diag_profile", "run.html"));
    assertAsleep(
        limited("asleep", 3).parameter("diag_check", true).parameter("progress_thread", true));
  }

  @Test(groups = "full")
  public void questionsOverTcpAreNeitherProgressNorLeftOver() throws IOException {
    assertHangs(Launch.of(Hangs.class).env("UCX_TLS", "tcp,self").parameter("coll", "base"));
    assertSilent(impatient("late", 2000).ranks(4).env("UCX_TLS", "tcp,self"));
  }

  @Test(groups = "full")
  public void anotherRankCollectsIfTheFirstIsDeaf() {
    assertEnds(limited("deaf", 3), "tutti: rank 1 is ending the job", "rank 0 is not answering");
  }

  @Test(groups = "full")
  public void passingTrafficDoesNotHideABlockedRank() {
    assertEnds(
        limited("chatter", 4),
        "for rank 1, which is making MPI calls without blocking",
        "Near miss on rank 0 (right peer, wrong tag)",
        "rank 2, for # s: in a polling loop at Stalls.java:#, for iRecv from rank 0, tag 9,",
        " s: in Finalize at Stalls.java:#");
  }

  @Test(groups = "full")
  public void aPollingLoopIsPartOfACycle() {
    assertEnds(
        limited("polling", 3),
        "Wait cycle: ranks 0, 1 wait for each other.",
        "rank 1 waits in a polling loop at Stalls.java:# for rank 0 to send",
        "wanted:  a message from rank 0, tag 2, on COMM_WORLD\n  arrived: 4 bytes from rank 0, tag 3,",
        "ranks 0, 1 have not entered iBarrier on COMM_WORLD");
  }

  @Test(groups = "full")
  public void questionsDisturbNoWildcardReceive() {
    Launch launch = Launch.of(Stalls.class).ranks(4).args("crowd", 300).property(PERIOD, 30);
    // The program checks each message. On a busy host, a period this short may also give a report.
    launch.parameter("leak_check", true).run().assertSuccess();
  }

  @Test(groups = "full")
  public void namesBothGroupsOfAnIntercommunicatorUnderSlurm() {
    assertEnds(
        limited("inter", 4).launcher(Launcher.SRUN_PMIX),
        "Deadlock: ranks 2, 3 wait for each other.",
        "in recv from rank 1 (world rank 2), tag 1, on the intercommunicator between world ranks 0, 2 and world ranks 1, 3");
  }

  @Test(groups = "full")
  public void seesCallsOnDeviceMemory() {
    String errors =
        Launch.of(Stalls.class)
            .args("device")
            .parameter("gpu", "opencl")
            .parameter("diag_timeout", "8s")
            .run()
            .assertFailure()
            .stderr();
    assertHolds(errors, "rank 1 has not entered allReduce", "in send of 4,194,304 bytes to rank 0");
  }

  @Test(groups = "full")
  public void aSpawnedJobThatWaitsForItsParentSaysSoOnlyIfAsked() {
    assertSilent(impatient("family", 2000).ranks(1).property("child", PERIOD + "=300"));
    Launch launch = Launch.of(Stalls.class).ranks(1).args("family");
    assertEnds(
        launch.parameter("diag_timeout", "1h").property("child", "tutti.diag_timeout=5s"),
        "Other job: rank 0 waits in recv at Stalls.java:# for another job.",
        "Where each rank of the spawned job's COMM_WORLD is:");
  }

  @Test(groups = "full")
  public void differentRootsAreNamed() {
    assertEnds(limited("mismatch", 2), "rank 0 called bcast with root 1 at Stalls.java:#");
  }

  @Test(groups = "full")
  public void worksUnderPmi1() {
    assertEnds(limited("late", 2).launcher(Launcher.HYDRA), "rank 1 has not reached Finalize");
    assertInitEnds(tardy(Long.MAX_VALUE).launcher(Launcher.HYDRA));
  }

  @Test(groups = "full")
  public void worksAcrossHosts() {
    assertRing(limited("ring", 4).hosts(List.of(1, 2, 1, 2)));
  }

  @Test(groups = "full")
  public void tenRanksGiveOneReport() throws IOException {
    String errors = warnings(Launch.of(Suspects.class), 10, 1, "ring").get(1);
    assertHolds(errors, "Wait cycle: ranks 0-9 wait in a cycle.", "in recv from rank r+1, tag 1,");
  }

  @Test(groups = "full")
  public void aServerAndAJobThatAsksForQuietPrintNothing() {
    assertSilent(impatient("server", 2000));
    assertSilent(impatient("patient", 2000).parameter("diag_timeout", "off"));
  }

  @Test(groups = "full")
  public void initRefusesABadOrUnequalTimeout() {
    Launch.of(Stalls.class)
        .singleton()
        .parameter("diag_timeout", "30m")
        .run()
        .assertFailure()
        .assertStderrContains("\"30m\" is not a value of diag_timeout; give a duration like");
    Launch.of(Stalls.class)
        .jvmOptionOnRank(1, "-Dtutti.diag_timeout=5s")
        .run()
        .assertFailure()
        .assertStderrContains("diag_timeout set");
  }

  /** These two jobs sleep while the other tests run, unless their own test is left out. */
  @BeforeClass(groups = "full")
  public void startTheJobsThatWaitAMinute(ITestContext context) {
    if (Stream.of(context.getAllTestMethods())
        .anyMatch(test -> test.getMethodName().startsWith("withNoSettingAMinute"))) {
      healthy = pausing("late");
      hung = pausing("patient");
    }
  }

  private static CompletableFuture<Result> pausing(String scene) {
    Launch launch = Launch.of(Stalls.class).args(scene, Duration.ofSeconds(70).toMillis());
    return CompletableFuture.supplyAsync(launch::run, task -> new Thread(task).start());
  }

  @Test(groups = "full")
  public void withNoSettingAMinuteTellsAHungJobFromAHealthyOne() {
    assertSilent(healthy.join());
    String errors = hung.join().assertSuccess().stderr();
    assertEquals(count(errors, WARNING), 1, errors);
    assertHolds(errors, "every rank has been blocked for 60 s", Hangs.LAST_WORDS);
  }
}
