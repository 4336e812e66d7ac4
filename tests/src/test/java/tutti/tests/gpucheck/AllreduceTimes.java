package tutti.tests.gpucheck;

import static org.testng.Assert.assertEquals;

import java.nio.FloatBuffer;
import mpi.MPI;
import mpi.MPIException;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Cases;

/**
 * Times an allreduce of floats on two ranks' devices, and checks its sums. Its arguments are
 * whether to copy by hand, milliseconds, and sizes. It prints "BYTES MICROSECONDS" for each size.
 */
final class AllreduceTimes {
  private static final int PERIOD = 1000;

  private AllreduceTimes() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    for (int i = 2; i < args.length; i++) {
      int count = Integer.parseInt(args[i]) / Float.BYTES;
      double time = measure(Boolean.parseBoolean(args[0]), count, Integer.parseInt(args[1]));
      if (MPI.COMM_WORLD.getRank() == 0) {
        System.out.println(args[i] + " " + time);
      }
    }
    MPI.Finalize();
  }

  private static double measure(boolean byHand, int count, int milliseconds) throws Exception {
    int rank = MPI.COMM_WORLD.getRank();
    FloatBuffer host = MPI.newFloatBuffer(count);
    for (int i = 0; i < count; i++) {
      host.put(i, i % PERIOD + rank);
    }
    try (DeviceBuffer in = DeviceBuffer.allocate((long) count * Float.BYTES);
        DeviceBuffer out = DeviceBuffer.allocate((long) count * Float.BYTES)) {
      in.copyFrom(host);
      out.copyFrom(host);
      Cases.Body throughTheHost =
          () -> {
            in.copyTo(host);
            MPI.COMM_WORLD.allReduce(host, count, MPI.FLOAT, MPI.SUM);
            out.copyFrom(host);
          };
      Cases.Body direct = () -> MPI.COMM_WORLD.allReduce(in, out, count, MPI.FLOAT, MPI.SUM);
      double time =
          Stopwatch.microseconds(
              byHand ? throughTheHost : direct, milliseconds, AllreduceTimes::slowest);
      out.copyTo(host);
      for (int i = 0; i < count; i++) {
        float expected = 2 * (i % PERIOD) + 1;
        if (host.get(i) != expected) {
          assertEquals(host.get(i), expected, "sum " + i + " of " + count);
        }
      }
      return time;
    }
  }

  /** Uses no collective, which would take a path of its own. */
  private static double slowest(double own) throws MPIException {
    double[] theirs = {own};
    int peer = 1 - MPI.COMM_WORLD.getRank();
    MPI.COMM_WORLD.sendRecvReplace(theirs, 1, MPI.DOUBLE, peer, 0, peer, 0);
    return Math.max(own, theirs[0]);
  }
}
