package programs;

import mpi.MPI;
import mpi.MPIException;

/**
 * Data-parallel training: an allreduce of the gradients in place, which then update the weights.
 */
final class Gradients extends Program {
  private final double[] data = data(count);
  private final double[] gradients = new double[count];
  private final double[] weights = new double[count];

  Gradients(int count) throws MPIException {
    super(count);
  }

  @Override
  void step(int shift) throws MPIException {
    write(gradients, data, shift);
    world.allReduce(gradients, count, MPI.DOUBLE, MPI.SUM);
    add(weights, gradients);
  }

  @Override
  void check() {
    for (int i = 0; i < count; i++) {
      expectSum(weights[i], i, 0);
    }
  }
}
