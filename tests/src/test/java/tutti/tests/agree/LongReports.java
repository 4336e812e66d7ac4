package tutti.tests.agree;

import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;
import static tutti.tests.agree.Mismatches.assertHas;
import static tutti.tests.agree.Refusal.rank;

import java.util.stream.IntStream;
import mpi.MPI;
import mpi.MPIException;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;

/** Mismatches on which every rank has something else to say. */
public final class LongReports {
  static final int RANKS = 13;

  private LongReports() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    new Cases().addAll(LongReports.class).run();
    MPI.Finalize();
  }

  @Case
  static void eachRankIsItsOwnRoot() {
    MPIException refusal =
        expectThrows(MPIException.class, () -> COMM_WORLD.bcast(new int[1], 1, INT, rank()));
    assertHas(refusal, "has root 0\n", "has root 12\n", "Lines of rank 6 are left out.");
  }

  @Case
  static void eachSenderShownHasItsReceiversLine() throws MPIException {
    int[] counts = IntStream.range(0, RANKS).toArray();
    int[] places = IntStream.range(0, RANKS).map(rank -> rank * RANKS).toArray();
    int[] all = new int[RANKS * RANKS];
    int count = rank() == 0 ? 0 : rank() + 1;
    MPIException refusal =
        expectThrows(
            MPIException.class,
            () -> COMM_WORLD.gatherv(new int[count], count, INT, all, counts, places, INT, 0));
    for (int sender = 1; sender <= 6; sender++) {
      assertHas(
          refusal,
          "sends " + (sender + 1) + " x INT",
          "(" + 4 * sender + " bytes) from rank " + sender + "\n");
    }
    assertHas(refusal, "The same receiver disagrees with ranks 7-12 too.");
    assertEquals(refusal.getMessage().lines().count(), 15);
  }
}
