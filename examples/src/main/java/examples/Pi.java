package examples;

import java.util.Locale;
import mpi.MPI;
import mpi.MPIException;

/** Finds pi as the area under 4 / (1 + x^2) from 0 to 1. Each rank adds up some of the strips. */
public final class Pi {
  private static final int STRIPS = 10_000_000;

  private Pi() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    int ranks = MPI.COMM_WORLD.getSize();

    double[] area = {0};
    for (int strip = rank; strip < STRIPS; strip += ranks) {
      double x = (strip + 0.5) / STRIPS;
      area[0] += 4 / (1 + x * x) / STRIPS;
    }
    // With one buffer a collective works in place: the total replaces each rank's share.
    MPI.COMM_WORLD.allReduce(area, 1, MPI.DOUBLE, MPI.SUM);

    if (rank == 0) {
      System.out.printf(Locale.ROOT, "pi = %.10f (ranks: %d)%n", area[0], ranks);
    }
    MPI.Finalize();
  }
}
