package tutti.tests.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Mirror;

/** What must hold whichever rank arrives last. */
final class Ordering {
  private static final int[] SUM_LENGTHS = {1, 5, 127, 1025, 40_001};
  private static final long LATENESS_MILLIS = 3;

  private Ordering() {}

  static void addTo(Cases cases, List<Intracomm> comms, Dice dice) throws MPIException {
    for (int c = 0; c < comms.size(); c++) {
      Intracomm comm = comms.get(c);
      for (int rank = 0; rank < comm.getSize(); rank++) {
        int late = rank;
        String name = "comm" + c + "-late" + late;
        cases.add("barrier/BLOCKING/" + name + "/", () -> barrierHoldsAll(comm, late, name));
        cases.add("barrier/NONBLOCKING/" + name + "/", () -> iBarrierHoldsAll(comm, late));
      }
      for (int length : SUM_LENGTHS) {
        cases.add("rounding/comm" + c + "/" + length + "/", () -> sumsAgree(comm, length, dice));
      }
    }
  }

  /** The late rank leaves a file before it enters, which every rank must see once it is out. */
  private static void barrierHoldsAll(Intracomm comm, int late, String file)
      throws MPIException, IOException, InterruptedException {
    if (comm.getRank() == late) {
      Thread.sleep(LATENESS_MILLIS);
      Files.createFile(Path.of(file));
    }
    comm.barrier();
    assertTrue(Files.exists(Path.of(file)), "left the barrier before rank " + late + " came");
  }

  /** The late rank enters only after the others have entered, polled, and told it so. */
  private static void iBarrierHoldsAll(Intracomm comm, int late) throws MPIException {
    if (comm.getRank() == late) {
      for (int peer = 1; peer < comm.getSize(); peer++) {
        comm.recv(null, 0, MPI.BYTE, MPI.ANY_SOURCE, late);
      }
      comm.iBarrier().waitFor();
      return;
    }
    Request barrier = comm.iBarrier();
    for (int poll = 0; poll < 20; poll++) {
      assertFalse(barrier.test(), "left the barrier before rank " + late + " came");
    }
    comm.send(null, 0, MPI.BYTE, late, late);
    barrier.waitFor();
  }

  /** Sums that do round have the same bits on every rank, and each time. */
  private static void sumsAgree(Intracomm comm, int length, Dice dice)
      throws MPIException, InterruptedException {
    int rank = comm.getRank();
    int size = comm.getSize();
    double[] mine = terms(length, dice.fork(rank));
    double[][] sums = new double[3][length];
    for (int round = 0; round < sums.length; round++) {
      if (rank == round * (size - 1) / 2) {
        Thread.sleep(LATENESS_MILLIS);
      }
      sum(comm, mine, sums[round], true);
      assertEquals(Arrays.mismatch(sums[round], sums[0]), -1, "differs from the first sum at");
    }
    double[] inOrder = new double[length];
    for (int peer = 0; peer < size; peer++) {
      double[] terms = terms(length, dice.fork(peer));
      Arrays.setAll(inOrder, i -> inOrder[i] + terms[i]);
    }
    sum(comm, mine, sums[1], false);
    for (double[] sum : List.of(sums[0], sums[1])) {
      double tolerance = size * Math.ulp((double) size);
      assertTrue(
          IntStream.range(0, length).allMatch(i -> Math.abs(sum[i] - inOrder[i]) <= tolerance),
          "a sum is off by more than rounding");
      double[] neighbour = sum.clone();
      comm.sendRecvReplace(
          neighbour, length, MPI.DOUBLE, (rank + 1) % size, 0, (rank + size - 1) % size, 0);
      assertEquals(Arrays.mismatch(sum, neighbour), -1, "differs from the previous rank's sum at");
    }
  }

  private static void sum(Intracomm comm, double[] terms, double[] sums, boolean blocking)
      throws MPIException {
    try (Mirror in = Mirror.of(terms);
        Mirror out = Mirror.of(sums)) {
      if (blocking) {
        comm.allReduce(in.buffer(), out.buffer(), terms.length, MPI.DOUBLE, MPI.SUM);
      } else {
        comm.iAllReduce(in.buffer(), out.buffer(), terms.length, MPI.DOUBLE, MPI.SUM).waitFor();
      }
      out.fetch();
    }
  }

  /** Returns numbers between -1 and 1, of many magnitudes. */
  private static double[] terms(int length, Dice dice) {
    double[] terms = new double[length];
    Arrays.setAll(terms, i -> Math.scalb((double) dice.bits(), -63 - dice.below(12)));
    return terms;
  }
}
