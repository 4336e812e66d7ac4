package tutti.tests.timeline;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import mpi.Comm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Launcher;
import tutti.tests.launch.Peers;
import tutti.tests.launch.Result;
import tutti.tests.launch.Unchecked;
import tutti.tests.profile.Report;
import tutti.tests.timeline.Trace.Slice;

/** The profile and the trace of a job that does not reach Finalize. */
public class PartialReportsTest {
  private static final int SUMS = 50;

  /**
   * Of three ranks, the one that the first argument names fails as the second says. The next is in
   * a receive by then, and the last computes. A third argument is the number of sums before that.
   */
  public static final class Failing {
    private static final Intracomm WORLD = MPI.COMM_WORLD;
    private static volatile long work;

    private Failing() {}

    public static void main(String[] args) throws Exception {
      MPI.InitThread(args, MPI.THREAD_MULTIPLE);
      int culprit = Integer.parseInt(args[0]);
      int role = (WORLD.getRank() - culprit + 3) % 3;
      for (int i = Integer.parseInt(args[2]); i > 0; i--) {
        (i > SUMS ? MPI.COMM_SELF : WORLD).allReduce(new int[1], 1, MPI.INT, MPI.SUM);
      }
      int[] word = new int[1];
      if (role == 0) {
        WORLD.recv(word, 1, MPI.INT, (culprit + 1) % 3, 1);
        WORLD.recv(word, 1, MPI.INT, (culprit + 2) % 3, 1);
        fail(args[1]);
      } else if (role == 1) {
        WORLD.iRecv(new int[1], 1, MPI.INT, culprit, 8);
        WORLD.sendRecv(word, 1, MPI.INT, culprit, 1, new int[1], 1, MPI.INT, culprit, 9);
      } else {
        WORLD.send(word, 1, MPI.INT, culprit, 1);
      }
      while (role != 0 && work >= 0) {
        work = System.nanoTime() & 1;
      }
    }

    private static void fail(String how) throws Exception {
      switch (how) {
        case "abort" -> WORLD.abort(7);
        case "error" -> WORLD.send(new int[1], 1, MPI.INT, 99, 0);
        case "throw" -> throw new IllegalStateException("<b>no \"mesh\"");
        case "exit" -> System.exit(5);
        case "return" -> {}
        case "hang" -> WORLD.barrier();
        case "TERM" -> signal(how, ProcessHandle.current());
        case "interrupt" -> signal("INT", hydra());
        case "op" -> abortInAnOp();
        default -> throw new IllegalArgumentException(how);
      }
    }

    /** The ranks are children of its proxy. */
    private static ProcessHandle hydra() {
      ProcessHandle launcher =
          ProcessHandle.current().parent().flatMap(ProcessHandle::parent).orElseThrow();
      assertTrue(launcher.info().command().orElseThrow().contains("mpiexec"));
      return launcher;
    }

    private static void signal(String name, ProcessHandle process) throws Exception {
      new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
      Thread.sleep(Long.MAX_VALUE);
    }

    private static void abortInAnOp() throws MPIException {
      UserFunction function =
          new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type)
                throws MPIException {
              WORLD.abort(7);
            }

            @Override
            public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type)
                throws MPIException {
              WORLD.abort(7);
            }
          };
      Comm.reduceLocal(new int[1], new int[1], 1, MPI.INT, new Op(function, true));
    }
  }

  private record Outcome(Result result, Report page, Trace trace) {}

  private static Launch failing(int culprit, String how) {
    return Launch.of(Failing.class).ranks(3).args(culprit, how, SUMS);
  }

  private static Outcome run(Launch launch) throws IOException {
    try (Folder folder = new Folder()) {
      Files.writeString(folder.file("run.html"), "the last run");
      launch.timeout(Duration.ofMinutes(1)).parameter("diag_profile", folder.file("run.html"));
      Result result = launch.parameter("diag_trace", folder.file("run.json")).run();
      result.assertStderrContains("tutti: a partial profile is in " + folder.file("run.html"));
      result.assertStderrContains("tutti: a partial trace is in " + folder.file("run.json"));
      assertEquals(folder.names(), List.of("run.html", "run.json"));
      Report page = new Report(Files.readString(folder.file("run.html")));
      assertTrue(page.html().contains("<title>Partial MPI profile"));
      return new Outcome(result, page, new Trace(folder.file("run.json")));
    }
  }

  private static void assertShowsAllRanks(Outcome outcome, int culprit, String cause) {
    int blocked = (culprit + 1) % 3;
    Report page = outcome.page();
    page.assertSays("partial", cause);
    page.assertSays("partial", "This page has all ranks' calls");
    List<String> row = page.row("partial", "Failing.main sendRecv");
    assertEquals(row.get(2), "rank " + blocked);
    assertEquals(page.row("sites", " allReduce").get(4), "" + 3 * SUMS);

    Trace trace = outcome.trace();
    assertTrue(trace.incomplete.startsWith("The trace is partial: rank "), trace.incomplete);
    assertTrue(trace.incomplete.contains(cause), trace.incomplete);
    assertFalse(trace.incomplete.contains("lacks"), trace.incomplete);
    for (int rank = 0; rank < 3; rank++) {
      assertEquals(trace.named(rank, "allReduce").size(), SUMS);
    }
    Slice open = trace.only(blocked, "sendRecv");
    assertEquals(open.text("fate") + " from " + open.text("source"), "in progress from " + culprit);
    assertTrue(row.get(0).startsWith(open.text("site") + " "), open.toString());
    assertEquals(
        trace.lifetimes.stream().map(it -> it.name() + " " + it.text("fate")).toList(),
        List.of("iRecv unfinished"));
    assertEquals(trace.arrows.size(), 2);
  }

  /** One job at a time, since the ranks have only a second to save their records. */
  @DataProvider
  Object[][] failures() {
    return new Object[][] {
      {2, "abort", 7, "2 is aborting the job with code 7"},
      {0, "throw", 1, "threw java.lang.IllegalStateException: <b>no \"mesh\""},
      {1, "exit", 5, "1 is exiting without having called MPI.Finalize"},
      {1, "TERM", 143, "1 is ending on SIGTERM"},
    };
  }

  @Test(dataProvider = "failures")
  public void savesAllRanks(int culprit, String how, int status, String cause) throws IOException {
    Outcome outcome = run(failing(culprit, how));
    outcome.result().assertStatus(status);
    assertShowsAllRanks(outcome, culprit, cause);
    assertFalse(outcome.page().html().contains("<b>no"));
  }

  @DataProvider
  Object[][] rarerFailures() {
    return new Object[][] {
      {1, "error", MPI.ERR_RANK, "after an error: mpi.MPIException: MPI_ERR_RANK: send on rank 1"},
      {0, "return", 1, "0 is exiting without having called MPI.Finalize"},
      {2, "op", 7, "2 is aborting the job with code 7"},
    };
  }

  @Test(dataProvider = "rarerFailures", groups = "full")
  public void doesSoInRarerCases(int culprit, String how, int status, String cause)
      throws IOException {
    savesAllRanks(culprit, how, status, cause);
  }

  @Test(groups = "full")
  @Unchecked("the check holds the barrier back")
  public void doesSoAtTheTimeoutAfterItsReport() throws IOException {
    Launch launch = failing(1, "hang");
    Outcome outcome = run(launch.parameter("diag_timeout", "5s"));
    String errors = outcome.result().assertStatus(1).stderr();
    assertTrue(errors.lastIndexOf("diag_timeout") < errors.indexOf("a partial"), errors);
    assertShowsAllRanks(outcome, 1, "diag_timeout");
    assertEquals(outcome.page().row("partial", " barrier").get(2), "rank 1");
    outcome.page().assertSays("partial", "No call was in progress on rank 0.");
  }

  @Test(groups = "full")
  public void doesSoAcrossHosts() throws IOException {
    Outcome outcome = run(failing(2, "abort").hosts(List.of(1, 2, 3)));
    outcome.result().assertStatus(7);
    assertShowsAllRanks(outcome, 2, "aborting");
  }

  @Test(groups = "full")
  public void doesSoUnderHydraOnJdk25() throws IOException {
    Outcome outcome = run(failing(2, "exit").launcher(Launcher.HYDRA).javaHome(Peers.jdk(25)));
    outcome.result().assertFailure();
    assertShowsAllRanks(outcome, 2, "2 is exiting");
  }

  @Test(groups = "full")
  public void doesSoWhenTheLauncherIsInterrupted() throws IOException {
    Outcome outcome = run(failing(0, "interrupt").launcher(Launcher.HYDRA));
    assertShowsAllRanks(outcome, 0, "is ending on SIG");
  }

  @Test(groups = "full")
  public void perfettoReadsAPartialTrace() throws IOException {
    try (Folder folder = new Folder()) {
      failing(1, "abort").parameter("diag_trace", folder.file("run.json")).run().assertStatus(7);
      Perfetto.assertReads(folder.file("run.json"));
    }
  }

  /** Rank 0 is stopped, and cannot answer, when rank 1 aborts. */
  public static final class WithoutRankZero {
    private WithoutRankZero() {}

    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      long[] pid = {ProcessHandle.current().pid()};
      MPI.COMM_WORLD.bcast(pid, 1, MPI.LONG, 0);
      if (MPI.COMM_WORLD.getRank() == 1) {
        new ProcessBuilder("sh", "-c", "kill -STOP " + pid[0]).start().waitFor();
        MPI.COMM_WORLD.abort(7);
      }
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  @Test
  public void namesTheRanksThatItLacks() throws IOException {
    Outcome outcome = run(Launch.of(WithoutRankZero.class));
    outcome.result().assertStatus(7).assertStderrContains("run.html; it lacks rank 0\n");
    outcome.page().assertSays("partial", "This page lacks rank 0");
    assertEquals(outcome.page().row("sites", " bcast").get(7), "rank 1 only");
    assertTrue(outcome.trace().incomplete.contains("It lacks rank 0"));
    assertEquals(outcome.trace().processes.keySet(), Set.of(1));
  }

  @Test(groups = "full")
  public void aLongTraceKeepsItsLatestCalls() throws IOException {
    Outcome outcome = run(Launch.of(Failing.class).ranks(3).args(1, "abort", 30_000));
    Trace trace = outcome.trace();
    assertTrue(trace.incomplete.contains("only the latest calls of ranks 0-2"), trace.incomplete);
    assertEquals(trace.only(2, "sendRecv").text("fate"), "in progress");
    assertEquals(trace.named(1, "recv").size(), 2);
    assertEquals(Report.number(outcome.page().row("sites", " allReduce").get(4)), 90_000);
  }

  /** Finalises in a shutdown hook, which is no failure. */
  public static final class Hooked {
    private Hooked() {}

    public static void main(String[] args) throws MPIException {
      MPI.InitThread(args, MPI.THREAD_MULTIPLE);
      Runtime.getRuntime().addShutdownHook(new Thread(Hooked::finish));
    }

    private static void finish() {
      try {
        Thread.sleep(200);
        MPI.Finalize();
      } catch (InterruptedException | MPIException e) {
        throw new AssertionError(e);
      }
    }
  }

  @Test
  public void aJobThatFinalisesInAHookGetsTheWholeProfile() throws IOException {
    try (Folder folder = new Folder()) {
      Launch launch = Launch.of(Hooked.class).parameter("diag_profile", folder.file("run.html"));
      Result result = launch.run().assertSuccess().assertStderrContains("the profile is in");
      assertFalse(result.stderr().contains("partial"), result.stderr());
    }
  }
}
