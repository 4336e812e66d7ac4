package tutti.tests.launch;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.time.Duration;
import java.util.UUID;
import mpi.MPI;
import mpi.MPIException;
import org.testng.annotations.Test;

/** The harness notices each way in which a job can go wrong. */
public class LaunchTest {
  @Test
  public void everyFailedCaseIsReportedThoughPeersWait() {
    String report = reportOf(Launch.of(LaunchTest.class).args("fail"));
    assertTrue(report.contains("case second failed on rank 1"), report);
    assertTrue(report.contains("case fourth failed on rank 0"), report);
    assertTrue(report.contains("on purpose"), report);
    assertFalse(report.contains("third") || report.contains("timed out"), report);
  }

  @Test
  public void aCrashIsReportedWithItsCase() {
    String report =
        reportOf(
            Launch.of(LaunchTest.class)
                .singleton()
                .jvmOption("-Xmx16m", "-XX:+CrashOnOutOfMemoryError")
                .args("crash"));
    assertTrue(report.contains("rank 0 ended in case crash") && report.contains("hs_err"), report);
  }

  @Test
  public void aTimeOutLeavesNoProcess() throws InterruptedException {
    String mark = UUID.randomUUID().toString();
    String report =
        reportOf(Launch.of(LaunchTest.class).args("hang", mark).timeout(Duration.ofSeconds(2)));
    assertTrue(report.contains("timed out"), report);
    for (int tries = 0; tries < 100 && processesMarked(mark) > 0; tries++) {
      Thread.sleep(100);
    }
    assertEquals(processesMarked(mark), 0);
  }

  private static long processesMarked(String mark) {
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").contains(mark))
        .count();
  }

  private static String reportOf(Launch launch) {
    return expectThrows(AssertionError.class, launch::runCases).getMessage();
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Cases cases = new Cases().add("first", MPI.COMM_WORLD::barrier);
    switch (args[0]) {
      case "fail" ->
          cases
              .add("second", () -> failOn(1))
              .add("third", MPI.COMM_WORLD::barrier)
              .add("fourth", () -> failOn(0));
      case "crash" ->
          cases.add("crash", () -> MPI.COMM_WORLD.bcast(new long[1 << 24], 1, MPI.LONG, 0));
      default -> cases.add("hang", () -> MPI.COMM_WORLD.probe(MPI.ANY_SOURCE, 0));
    }
    cases.run();
    MPI.Finalize();
  }

  private static void failOn(int rank) throws MPIException {
    assertTrue(MPI.COMM_WORLD.getRank() != rank, "on purpose");
    MPI.COMM_WORLD.barrier();
  }
}
