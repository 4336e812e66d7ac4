package programs;

import mpi.MPI;
import mpi.MPIException;

/** An iterative solver: a sendRecv around a ring, then a sum and a maximum of one double each. */
final class Solver extends Program {
  private final double[] data = data(count);
  private final double[] sent = new double[count];
  private final double[] received = new double[count];
  private final double[] totals = new double[count];
  private final double[] local = new double[1];
  private final double[] global = new double[1];
  private double totalOfSums;
  private double totalOfMaxima;

  Solver(int count) throws MPIException {
    super(count);
  }

  @Override
  void step(int shift) throws MPIException {
    write(sent, data, shift);
    world.sendRecv(sent, count, MPI.DOUBLE, next, 0, received, count, MPI.DOUBLE, previous, 0);
    add(totals, received);
    local[0] = received[0];
    world.allReduce(local, global, 1, MPI.DOUBLE, MPI.SUM);
    totalOfSums += global[0];
    local[0] = received[count - 1];
    world.allReduce(local, global, 1, MPI.DOUBLE, MPI.MAX);
    totalOfMaxima += global[0];
  }

  @Override
  void check() {
    for (int i = 0; i < count; i++) {
      expect(totals[i], value(previous, i), 1);
    }
    expectSum(totalOfSums, 0, 0);
    expect(totalOfMaxima, value(ranks - 1, count - 1), 1);
  }
}
