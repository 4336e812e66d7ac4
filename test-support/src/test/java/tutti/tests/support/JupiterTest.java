package tutti.tests.support;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;
import static tutti.tests.support.Run.Status.FAILED;
import static tutti.tests.support.Run.Status.SKIPPED;

import java.util.List;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What a user of JUnit sees. Most of it is the same code for TestNG. */
@Test(groups = "full", timeOut = 120_000)
public class JupiterTest {
  private static Run run(String... methods) {
    return Run.junit(JupiterSamples.class, methods);
  }

  private static List<String> process() {
    return run("printsItsProcess").assertPassed(1).out();
  }

  public void eachNumberOfRanksIsATestWithItsOutput() {
    Run run = run("prints").assertPassed(2);
    assertEquals(run.names(), List.of("1 rank", "2 ranks"));
    assertEquals(
        run.out().stream().sorted().toList(), List.of("[0] größe 1", "[0] größe 2", "[1] größe 2"));
    assertTrue(run.err().contains("[1] no line end"), run.toString());
  }

  public void setUpAndExtensionsRunOnTheRanks() {
    assertEquals(
        Run.junit(JupiterSamples.Lifecycle.Inner.class).assertPassed(1).out(),
        List.of(
            "beforeAll false",
            "[0] beforeAll true",
            "[0] beforeEach",
            "[0] test true 1",
            "[0] afterEach",
            "[0] afterAll",
            "afterAll"));
  }

  public void propertiesAndAssertionsReachTheRanks() {
    System.setProperty("sample.set", "a b");
    run("inherits").assertPassed(1);
  }

  /** The sample turns the hang report off, so nothing else would end it. */
  public void aFailureEndsTheRanksThatWait() {
    Run.junit(JupiterSamples.Lifecycle.class, "failsWhileOthersWait")
        .assertFailed(
            "rank 1 of 3 failed: org.opentest4j.AssertionFailedError: even ==> expected: <0> but",
            "while ranks 0, 2 still ran",
            "failsWhileOthersWait(JupiterSamples.java:");
  }

  public void everyRanksFailureIsShownWithItsCause() {
    run("failsEverywhere")
        .assertFailed(
            "rank 0 of 2 failed: java.lang.IllegalStateException: on 0",
            "rank 1 of 2 failed: java.lang.IllegalStateException: on 1",
            "Caused by: java.io.IOException: the cause");
  }

  public void aSkipKeepsTheRanksAndHidesNoFailure() {
    List<String> before = process();
    run("skips").assertStatuses(SKIPPED).assertTraceHas("ranks 0, 1 of 2 skipped", "no GPU");
    assertEquals(process(), before);
    run("skipsOnOneAndFailsLater").assertFailed("rank 0 of 2 failed", "<late>");
    run("skipsWhileOneWaits").assertFailed("barrier", "rank 1 of 2 skipped", "not rank 0");
  }

  public void aHangGivesTheReport() {
    Run run = run("deadlocks").assertFailed("Deadlock", "in recv at JupiterSamples.java:");
    assertFalse(run.traces().contains("(from "), "JUnit's lines are no help: " + run);
    run("waitsForAFinishedRank").assertFailed("end of test", "rank 1 had finished the test");
  }

  public void aSlowStartOfJunitIsNoHang() {
    Run.junit(JupiterSamples.SlowStart.class).assertPassed(1);
  }

  public void theEndOfARankGivesItsReasonAndLaterTestsRun() {
    run("errsFatally").assertFailed("ended with status", "send on rank 1", "77");
    run("exits")
        .assertStatuses(FAILED, FAILED)
        .assertTraceHas("the job of 1 rank exited during", "rank 1 is ending the job: it exits");
    run("isKilled").assertFailed("ended with status 137", "rank 1");
    run("findsAllAsNew").assertPassed(1);
  }

  public void aTimeoutOfJunitEndsTheRanks() {
    long pid = Long.parseLong(process().get(0).substring("[0] ".length()));
    run("timesOut").assertFailed("timed out after 3 seconds");
    assertFalse(ProcessHandle.of(pid).isPresent());
  }

  public void changedSettingsAreRestoredOnTheSameRanks() {
    List<String> before = process();
    run("changesSettings").assertPassed(1);
    run("findsAllAsNew").assertPassed(1);
    assertEquals(process(), before);
    run("errsFatally").assertFailed("ended with status");
  }

  @DataProvider
  Object[][] leftovers() {
    return new Object[][] {
      {"leavesAMessage", "an unreceived message"},
      {"leavesAReceive", "an unfinished request"},
      {"leavesAFuture", "an unfinished request"},
      {"leavesACollective", "a collective that not all ranks called"},
      {"finalises", "MPI finalised"}
    };
  }

  @Test(dataProvider = "leftovers")
  public void leftoversGetTheNextTestNewRanks(String method, String note) {
    List<String> before = process();
    Run run = run(method).assertPassed(1);
    assertTrue(run.err().toString().contains("left rank 1 with " + note), run.toString());
    run("findsAllAsNew").assertPassed(1);
    assertNotEquals(process(), before);
  }

  public void misuseIsExplained() {
    run("hasNoRanks").assertFailed("ranks = [0]; give one or more numbers from 1 up");
    run("hasABadOption").assertFailed("NoSuchOption");
    run("hasTwoAnnotations")
        .assertStatuses(FAILED, FAILED)
        .assertTraceHas("@MpiTest cannot be combined with @Test");
  }
}
