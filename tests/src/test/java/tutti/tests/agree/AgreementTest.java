package tutti.tests.agree;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import java.util.List;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.testng.annotations.Test;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Launcher;
import tutti.tests.launch.Result;

/** What {@code diag_check} says of collectives that differ between ranks. */
public class AgreementTest {
  private static Launch checked(Class<?> program) {
    return Launch.of(program).parameter("diag_check", true);
  }

  @Test
  public void mismatchesAreRefusedOnEveryRankAndNothingElseIs() {
    assertEquals(checked(AgreementTest.class).ranks(Refusal.RANKS).runCases().stderr(), "");
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    new Cases().addAll(Mismatches.class, Matches.class).run();
    // Finalize waits in vain for rank 2's word on this one, and must leave nothing behind.
    Intracomm halfFreed = MPI.COMM_WORLD.dup();
    if (Refusal.rank() == 2) {
      halfFreed.free();
    }
    // The last rank leaves early, and goes on refusing until the others follow.
    Intracomm copy = MPI.COMM_WORLD.dup();
    if (Refusal.rank() < Refusal.RANKS - 1) {
      for (Intracomm comm : new Intracomm[] {copy, MPI.COMM_WORLD, copy}) {
        Mismatches.assertHas(
            expectThrows(MPIException.class, comm::barrier),
            "ranks 0-3: barrier at",
            "rank 4: Finalize at AgreementTest.java:");
      }
    }
    MPI.Finalize();
  }

  @Test
  public void theFatalHandlerPrintsOneReport() {
    Result result = checked(Deserter.class).ranks(4).run();
    result
        .assertStatus(MPI.ERR_NOT_SAME)
        .assertStderrContains("rank 0: Finalize at AgreementTest.java:")
        .assertStderrContains("ranks 1-3: allReduce at AgreementTest.java:");
    assertEquals(result.stderr().split("diag_check: ", -1).length, 2, result.toString());
  }

  /** Rank 0 skips a collective. */
  public static final class Deserter {
    private Deserter() {}

    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      if (MPI.COMM_WORLD.getRank() > 0) {
        MPI.COMM_WORLD.allReduce(new int[1], 1, MPI.INT, MPI.SUM);
      }
      MPI.Finalize();
    }
  }

  @Test
  public void theHangReportShowsAProgramThatNeedsABcastNotToWait() {
    checked(Hasty.class)
        .parameter("diag_timeout", "5s")
        .run()
        .assertFailure()
        .assertStderrContains("bcast")
        .assertStderrContains("recv")
        .assertStderrContains("AgreementTest.java:");
  }

  /** It gets through only if the root leaves the broadcast before the other rank enters it. */
  public static final class Hasty {
    private Hasty() {}

    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      boolean root = MPI.COMM_WORLD.getRank() == 0;
      MPI.COMM_WORLD.recv(null, 0, MPI.INT, root ? MPI.PROC_NULL : 0, 0);
      MPI.COMM_WORLD.bcast(new int[1], 1, MPI.INT, 0);
      MPI.COMM_WORLD.send(null, 0, MPI.INT, root ? 1 : MPI.PROC_NULL, 0);
      MPI.Finalize();
    }
  }

  @Test(groups = "full")
  public void longReportsAreShortenedAndPmi1Serves() {
    checked(LongReports.class).launcher(Launcher.HYDRA).ranks(LongReports.RANKS).runCases();
  }

  @Test
  public void spawnedRanksMayMixInitAndInitThread() {
    checked(Mixed.class).ranks(1).run().assertSuccess();
  }

  /** Spawns a rank that calls Init beside one that calls InitThread. */
  public static final class Mixed {
    private Mixed() {}

    public static void main(String[] args) throws MPIException {
      if (List.of(args).contains("threads")) {
        MPI.InitThread(args, MPI.THREAD_FUNNELED);
      } else {
        MPI.Init(args);
      }
      Intercomm others = Intercomm.getParent();
      if (args.length == 0) {
        String java = System.getProperty("java.home") + "/bin/java";
        others =
            MPI.COMM_WORLD.spawnMultiple(
                new String[] {java, java},
                new String[][] {child("plain"), child("threads")},
                new int[] {1, 1},
                new Info[] {MPI.INFO_NULL, MPI.INFO_NULL},
                0,
                null);
      }
      others.disconnect();
      MPI.Finalize();
    }

    private static String[] child(String role) {
      String classPath = System.getProperty("java.class.path");
      return new String[] {
        "-Dtutti.diag_check=true", "-cp", classPath, Mixed.class.getName(), role
      };
    }
  }

  @Test
  public void initRefusesACheckOnOnlySomeRanks() {
    checked(Deserter.class)
        .jvmOptionOnRank(1, "-Dtutti.diag_check=false")
        .run()
        .assertFailure()
        .assertStderrContains("diag_check=");
  }
}
