package tutti.tests.startup;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;

/** What the programs of this package do with Init. */
final class Attempts {
  private Attempts() {}

  /** Returns null if Init succeeds, and otherwise its message. */
  static String init() {
    try {
      MPI.Init(new String[0]);
      return null;
    } catch (MPIException e) {
      return e.getMessage();
    }
  }

  static void assertRefused(String message, String... parts) throws MPIException {
    for (String part : parts) {
      assertTrue(message != null && message.contains(part), part + " is not in: " + message);
    }
    assertFalse(MPI.isInitialized());
  }

  /** Uses the transport and the shared memory, which a stale address of either would spoil. */
  static void communicateAndFinalize() throws MPIException {
    int rank = MPI.COMM_WORLD.getRank();
    int size = MPI.COMM_WORLD.getSize();
    int[] sent = new int[50_000];
    int[] got = new int[sent.length];
    Arrays.fill(sent, rank + 1);
    int from = (rank + size - 1) % size;
    MPI.COMM_WORLD.sendRecv(
        sent, sent.length, MPI.INT, (rank + 1) % size, 0, got, got.length, MPI.INT, from, 0);
    assertEquals(got[got.length - 1], from + 1);
    MPI.COMM_WORLD.allReduce(sent, got, got.length, MPI.INT, MPI.SUM);
    assertEquals(got[got.length - 1], size * (size + 1) / 2);
    MPI.Finalize();
  }
}
