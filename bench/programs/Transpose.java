package programs;

import mpi.MPI;
import mpi.MPIException;

/** The transpose of a distributed matrix, block by block, in one alltoall. */
final class Transpose extends Program {
  private final double[] data = data(ranks * count);
  private final double[] rows = new double[data.length];
  private final double[] columns = new double[data.length];
  private final double[] totals = new double[data.length];

  Transpose(int count) throws MPIException {
    super(count);
  }

  @Override
  void step(int shift) throws MPIException {
    write(rows, data, shift);
    world.allToAll(rows, count, MPI.DOUBLE, columns, count, MPI.DOUBLE);
    add(totals, columns);
  }

  @Override
  void check() {
    for (int source = 0; source < ranks; source++) {
      for (int i = 0; i < count; i++) {
        expect(totals[source * count + i], value(source, rank * count + i), 1);
      }
    }
  }
}
