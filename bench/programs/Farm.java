package programs;

import mpi.MPI;
import mpi.MPIException;
import mpi.Status;

/**
 * A task farm: rank 0 sends each worker a task, and takes the results as they come, by a probe of
 * ANY_SOURCE. A job of one rank has no workers, and so nothing to do.
 */
final class Farm extends Program {
  private static final int TASK = 0;
  private static final int RESULT = 1;

  private final double[] data = data(count);
  private final double[] task = new double[count];
  private final double[] result = new double[count];
  private final double[][] totalsByWorker = new double[ranks][count];

  Farm(int count) throws MPIException {
    super(count);
  }

  @Override
  void step(int shift) throws MPIException {
    if (rank == 0) {
      manage(shift);
    } else {
      work();
    }
  }

  private void manage(int shift) throws MPIException {
    for (int worker = 1; worker < ranks; worker++) {
      write(task, data, shift);
      world.send(task, count, MPI.DOUBLE, worker, TASK);
    }
    for (int results = 1; results < ranks; results++) {
      Status status = world.probe(MPI.ANY_SOURCE, RESULT);
      int worker = status.getSource();
      world.recv(result, status.getCount(MPI.DOUBLE), MPI.DOUBLE, worker, RESULT);
      add(totalsByWorker[worker], result);
    }
  }

  private void work() throws MPIException {
    world.recv(task, count, MPI.DOUBLE, 0, MPI.ANY_TAG);
    write(result, task, rank);
    world.send(result, count, MPI.DOUBLE, 0, RESULT);
  }

  @Override
  void check() {
    for (int worker = 1; rank == 0 && worker < ranks; worker++) {
      for (int i = 0; i < count; i++) {
        expect(totalsByWorker[worker][i], value(0, i) + worker, 1);
      }
    }
  }
}
