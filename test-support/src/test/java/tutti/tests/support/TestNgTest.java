package tutti.tests.support;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertEqualsNoOrder;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.support.Run.Status.FAILED;
import static tutti.tests.support.Run.Status.PASSED;
import static tutti.tests.support.Run.Status.SKIPPED;

import java.util.ArrayList;
import java.util.List;
import org.testng.IHookable;
import org.testng.TestNGException;
import org.testng.annotations.Test;

/** What is particular to TestNG. */
@Test(groups = "full", timeOut = 120_000)
public class TestNgTest {
  private static Run run(String... methods) {
    return Run.testNg(TestNgSamples.class, methods);
  }

  public void setUpRunsWhereItsTestDoes() {
    assertEquals(
        run("plain", "dependent").assertPassed(2).out(),
        List.of(
            "beforeClass false",
            "beforeMethod false",
            "plain",
            "afterMethod",
            "[0] beforeClass true",
            "[0] beforeMethod true",
            "[0] dependent",
            "[0] afterMethod"));
  }

  public void eachRowRunsOnEachNumberOfRanks() {
    Run run = run("takesData").assertPassed(4);
    assertEquals(run.names(), List.of("1 rank, a", "2 ranks, a", "1 rank, b", "2 ranks, b"));
    assertEquals(run.err(), List.of("[0] a1", "[0] a2", "[0] b1", "[0] b2"));
  }

  public void theCommunicatorMayFollowAnInjectedArgument() {
    assertEquals(
        run("takesAnInjectedArgument").assertPassed(2).err(),
        List.of("[0] takesAnInjectedArgument1a", "[0] takesAnInjectedArgument1b"));
  }

  public void aFailureEndsTheRanksThatWait() {
    run("failsWhileOneWaits")
        .assertFailed(
            "rank 1 of 2 failed: java.lang.AssertionError: expected [0] but found [1]",
            "while rank 0 still ran",
            "failsWhileOneWaits(TestNgSamples.java:");
  }

  public void aFailedSetUpFailsTheTestAndASkipSkipsIt() {
    run("hasAFailingSetUp").assertFailed("rank 0 of 1 failed", "no set-up");
    run("skips").assertStatuses(SKIPPED).assertTraceHas("no GPU");
  }

  public void aSlowStartOfTestNgIsNoHang() {
    Run.testNg(SlowStartSample.class, "meets").assertPassed(1);
  }

  public void aStartOrASetUpThatNeverEndsFailsTheTest() {
    Run.testNg(SlowStartSample.class, "neverStarts")
        .assertFailed("rank 1 has not entered barrier", "SlowStartSample.java:");
    Run.testNg(SlowStartSample.class, "hasAnEndlessSetUp").assertFailed("setUp", "time-out");
  }

  public void aTestLeavesNoCommunicatorBehind() {
    List<String> first = run("countsCommunicators").assertPassed(1).err();
    assertEquals(first.size(), 2, first.toString());
    assertEqualsNoOrder(run("countsCommunicators").assertPassed(1).err(), first);
  }

  public void everyRankMustThrowAnExpectedException() {
    run("throwsOnRankZero")
        .assertStatuses(PASSED, FAILED)
        .assertTraceHas("rank 1 of 2 failed", "should have thrown");
  }

  public void theProjectsOwnHookStillRuns() {
    List<String> hooked = new ArrayList<>();
    IHookable hook =
        (call, result) -> {
          hooked.add(result.getName());
          call.runTestMethod(result);
        };
    Run run = Run.testNg(List.of(hook), TestNgSamples.class, "plain", "dependent").assertPassed(2);
    assertEquals(hooked, List.of("plain", "dependent"));
    assertTrue(run.out().contains("[0] dependent"), run.toString());
  }

  public void misuseIsExplained() {
    run("hasNoRanks").assertFailed("ranks = []; give one or more numbers");
    String message =
        expectThrows(TestNGException.class, () -> Run.testNg(ForgetfulSample.class)).getMessage();
    assertTrue(message.contains("lacksTest has @MpiTest; with TestNG, give it @Test too"), message);
  }
}
