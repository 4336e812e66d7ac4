package programs;

import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** A stencil's exchange with both neighbours in a ring, by iRecv, iSend and waitAll. */
final class Halos extends Program {
  private static final int FORWARD = 0;
  private static final int BACKWARD = 1;

  private final double[] data = data(count);
  private final double[] toNext = new double[count];
  private final double[] toPrevious = new double[count];
  private final double[] fromPrevious = new double[count];
  private final double[] fromNext = new double[count];
  private final double[] totalsOfPrevious = new double[count];
  private final double[] totalsOfNext = new double[count];
  private final Request[] requests = new Request[4];

  Halos(int count) throws MPIException {
    super(count);
  }

  @Override
  void step(int shift) throws MPIException {
    write(toNext, data, shift);
    write(toPrevious, data, 2 * shift);
    requests[0] = world.iRecv(fromPrevious, count, MPI.DOUBLE, previous, FORWARD);
    requests[1] = world.iRecv(fromNext, count, MPI.DOUBLE, next, BACKWARD);
    requests[2] = world.iSend(toNext, count, MPI.DOUBLE, next, FORWARD);
    requests[3] = world.iSend(toPrevious, count, MPI.DOUBLE, previous, BACKWARD);
    Request.waitAll(requests);
    add(totalsOfPrevious, fromPrevious);
    add(totalsOfNext, fromNext);
  }

  @Override
  void check() {
    for (int i = 0; i < count; i++) {
      expect(totalsOfPrevious[i], value(previous, i), 1);
      expect(totalsOfNext[i], value(next, i), 2);
    }
  }
}
