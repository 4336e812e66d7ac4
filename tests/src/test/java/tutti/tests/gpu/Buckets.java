package tutti.tests.gpu;

import static tutti.tests.gpu.DeviceInts.assertHolds;

import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import tutti.gpu.DeviceBuffer;
import tutti.internal.runtime.MpiRuntime;

/** Gradient buckets of one size, each with a persistent allreduce in place. */
final class Buckets implements AutoCloseable {
  static final int COUNT = 20_000;

  final Intracomm comm;
  final DeviceBuffer[] buffers;
  final Prequest[] requests;
  private int step;

  /** Makes them on a duplicate of the world. */
  Buckets(int number) throws MPIException {
    comm = MPI.COMM_WORLD.dup();
    buffers = new DeviceBuffer[number];
    requests = new Prequest[number];
    for (int bucket = 0; bucket < number; bucket++) {
      buffers[bucket] = DeviceBuffer.allocate((long) Integer.BYTES * COUNT);
      requests[bucket] = comm.allReduceInit(buffers[bucket], COUNT, MPI.INT, MPI.SUM);
    }
  }

  /** Returns the terms of a rank, which differ with the number. */
  static int[] terms(int rank, int number) {
    return IntStream.range(0, COUNT).map(i -> (rank + 1) * (i + 1000 * number)).toArray();
  }

  static int[] sums(int ranks, int number) {
    return Arrays.stream(terms(0, number)).map(term -> term * ranks * (ranks + 1) / 2).toArray();
  }

  /** Returns how many operations have finished: the program's calls, and the host's exchanges. */
  static long operations() {
    return MpiRuntime.running().operations().finishes();
  }

  void fill() throws MPIException {
    step++;
    for (int bucket = 0; bucket < buffers.length; bucket++) {
      buffers[bucket].copyFrom(terms(comm.getRank(), step + 100 * bucket));
    }
  }

  void assertSummed() throws MPIException {
    for (int bucket = 0; bucket < buffers.length; bucket++) {
      assertHolds(buffers[bucket], sums(comm.getSize(), step + 100 * bucket));
    }
  }

  /** Runs all in order, and returns the most exchanges on the host that any rank has made. */
  long step() throws MPIException {
    fill();
    long before = operations();
    Prequest.startAll(requests);
    Request.waitAll(requests);
    long[] exchanges = {operations() - before - requests.length};
    assertSummed();
    MPI.COMM_WORLD.allReduce(exchanges, 1, MPI.LONG, MPI.MAX);
    return exchanges[0];
  }

  /** Runs steps until one needs no exchange. A rank that is late at first can put that off. */
  void warmUp() throws MPIException {
    for (int steps = 0; step() > 0; steps++) {
      if (steps == 2000) {
        throw new AssertionError("every step has made an exchange");
      }
    }
  }

  @Override
  public void close() throws MPIException {
    for (int bucket = 0; bucket < buffers.length; bucket++) {
      requests[bucket].free();
      buffers[bucket].close();
    }
    comm.free();
  }
}
