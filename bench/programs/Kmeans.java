package programs;

import mpi.MPI;
import mpi.MPIException;

/** K-means: an allreduce of the clusters' sums, and a bcast of the centres that rank 0 derives. */
final class Kmeans extends Program {
  private final double[] data = data(count);
  private final double[] localSums = new double[count];
  private final double[] sums = new double[count];
  private final double[] centres = new double[count];
  private final double[] totalsOfSums = new double[count];
  private final double[] totalsOfCentres = new double[count];

  Kmeans(int count) throws MPIException {
    super(count);
  }

  @Override
  void step(int shift) throws MPIException {
    write(localSums, data, shift);
    world.allReduce(localSums, sums, count, MPI.DOUBLE, MPI.SUM);
    add(totalsOfSums, sums);
    if (rank == 0) {
      write(centres, sums, 1);
    }
    world.bcast(centres, count, MPI.DOUBLE, 0);
    add(totalsOfCentres, centres);
  }

  @Override
  void check() {
    for (int i = 0; i < count; i++) {
      expectSum(totalsOfSums[i], i, 0);
      expectSum(totalsOfCentres[i], i, 1);
    }
  }
}
