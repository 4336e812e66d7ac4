package tutti.tests.profile;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;

/** Whatever a program does without end, the profile stops growing and its totals stay exact. */
public class LongRunTest {
  private static final int ROUNDS = 3;
  private static final int MESSAGES = 400_000;
  private static final int COMMUNICATORS = 400;
  private static final int THREADS = 1000;
  private static final int SITES = 3000;

  /** The job. Its first round loads the classes and fills the table of communicators. */
  public static final class Churn {
    private Churn() {}

    public static void main(String[] args) throws Exception {
      MPI.InitThread(args, MPI.THREAD_MULTIPLE);
      long filled = 0;
      for (int round = 0; round < ROUNDS; round++) {
        messages(round);
        communicators();
        threads();
        filled = round == 0 ? live() : filled;
      }
      long growth = live() - filled;
      assertTrue(growth < 256 << 10, "the heap grew by " + growth + " bytes");
      Lines.call();
      MPI.Finalize();
    }

    private static long live() {
      System.gc();
      return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private static void messages(int round) throws MPIException {
      int[] out = new int[1];
      int[] in = new int[1];
      for (int tag = round * MESSAGES; tag < (round + 1) * MESSAGES; tag++) {
        MPI.COMM_SELF.sendRecv(out, 1, MPI.INT, 0, tag, in, 1, MPI.INT, 0, tag);
      }
    }

    private static void communicators() throws MPIException {
      Intracomm[] made = new Intracomm[COMMUNICATORS];
      for (int i = 0; i < made.length; i++) {
        made[i] = MPI.COMM_WORLD.dup();
        made[i].setName("number " + System.nanoTime());
        made[i].bcast(new int[1], 1, MPI.INT, 0);
      }
      for (Intracomm communicator : made) {
        communicator.free();
      }
    }

    private static void threads() throws InterruptedException {
      for (int i = 0; i < THREADS; i++) {
        Thread thread = new Thread(Churn::look);
        thread.start();
        thread.join();
      }
    }

    private static void look() {
      try {
        MPI.COMM_WORLD.iProbe(0, 0);
      } catch (MPIException e) {
        throw new AssertionError(e);
      }
    }
  }

  private static long calls(Report report, String call) {
    return report.rows("sites", call).stream()
        .filter(row -> List.of(row.get(1).split(" ", -1)).get(0).equals(call))
        .mapToLong(row -> Report.number(row.get(4)))
        .sum();
  }

  @Test(groups = "full")
  public void memoryIsBoundedAndTotalsAreExact() throws IOException {
    // Otherwise the serial collector leaves some garbage in place, which would count as growth.
    Report report =
        Report.of(
            Launch.of(Churn.class)
                .classPath(Lines.compile(SITES))
                .jvmOption("-Xmx48m", "-XX:MarkSweepDeadRatio=0"));
    assertEquals(calls(report, "sendRecv"), 2L * ROUNDS * MESSAGES);
    assertEquals(calls(report, "iProbe"), 2L * ROUNDS * THREADS);
    assertEquals(calls(report, "barrier"), 2L * SITES);
    assertEquals(report.traffic("sends", 2)[1][1], 4L * ROUNDS * MESSAGES);
    report.assertSays("sites", "Rows marked ≈ are estimates");
    report.assertSays("late", "too many communicators");
  }
}
