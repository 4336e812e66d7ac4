package examples;

import java.util.Locale;
import java.util.SplittableRandom;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Clusters points in the plane by Lloyd's algorithm. The points stay on their ranks, and only sums
 * and counts travel. They are drawn around four known centres, which the program should find. An
 * argument gives the number of points.
 */
public final class KMeans {
  private static final double[] TRUE_CENTRES = {2, 2, 2, 8, 8, 3, 9, 9};
  private static final int K = TRUE_CENTRES.length / 2;

  private KMeans() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Comm world = MPI.COMM_WORLD;
    long rank = world.getRank();
    int total = args.length > 0 ? Integer.parseInt(args[0]) : 200_000;
    int first = (int) (total * rank / world.getSize());
    int count = (int) (total * (rank + 1) / world.getSize()) - first;
    double[] points = draw(first, count);

    // Rank 0's first points are everyone's first guess. Coordinates lie as x, y, x, y, ...
    double[] centres = rank == 0 ? draw(0, K) : new double[2 * K];
    world.bcast(centres, 2 * K, MPI.DOUBLE, 0);

    // Every rank gets the same bits from an allreduce, so all leave this loop together.
    double moved;
    do {
      double[] sums = new double[2 * K];
      int[] members = new int[K];
      for (int i = 0; i < count; i++) {
        int k = nearest(centres, points[2 * i], points[2 * i + 1]);
        sums[2 * k] += points[2 * i];
        sums[2 * k + 1] += points[2 * i + 1];
        members[k]++;
      }
      world.allReduce(sums, 2 * K, MPI.DOUBLE, MPI.SUM);
      world.allReduce(members, K, MPI.INT, MPI.SUM);

      moved = 0;
      for (int j = 0; j < 2 * K; j++) {
        double mean = members[j / 2] == 0 ? centres[j] : sums[j] / members[j / 2];
        moved = Math.max(moved, Math.abs(mean - centres[j]));
        centres[j] = mean;
      }
    } while (moved > 1e-9);

    for (int k = 0; rank == 0 && k < K; k++) {
      System.out.printf(Locale.ROOT, "centre (%.1f, %.1f)%n", centres[2 * k], centres[2 * k + 1]);
    }
    MPI.Finalize();
  }

  /** Seeds each point by its number, so that the data is the same on any number of ranks. */
  private static double[] draw(int first, int count) {
    double[] points = new double[2 * count];
    for (int i = 0; i < count; i++) {
      SplittableRandom random = new SplittableRandom(first + i);
      int k = (first + i) % K;
      points[2 * i] = TRUE_CENTRES[2 * k] + random.nextGaussian();
      points[2 * i + 1] = TRUE_CENTRES[2 * k + 1] + random.nextGaussian();
    }
    return points;
  }

  private static int nearest(double[] centres, double x, double y) {
    int nearest = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int k = 0; k < K; k++) {
      double dx = x - centres[2 * k];
      double dy = y - centres[2 * k + 1];
      if (dx * dx + dy * dy < least) {
        least = dx * dx + dy * dy;
        nearest = k;
      }
    }
    return nearest;
  }
}
