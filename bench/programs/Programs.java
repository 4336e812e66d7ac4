package programs;

import java.util.Locale;
import mpi.MPI;
import mpi.MPIException;

/**
 * Runs one program at one size, cold: {@code Programs NAME BYTES STEPS}. It times STEPS steps from
 * the first barrier on, which is the whole run, and then half as many again, which are warm. Rank 0
 * prints the slowest rank's microseconds a step for both, once every rank has checked its results.
 */
public final class Programs {
  private Programs() {}

  public static void main(String[] args) throws MPIException {
    if (args.length != 3) {
      throw new IllegalArgumentException("usage: Programs NAME BYTES STEPS");
    }
    int bytes = Integer.parseInt(args[1]);
    int steps = Integer.parseInt(args[2]);
    if (bytes < Double.BYTES || bytes % Double.BYTES != 0 || steps < 1) {
      throw new IllegalArgumentException("BYTES must be a positive multiple of 8, STEPS positive");
    }
    int warmSteps = steps - steps / 2;
    MPI.Init(args);
    Program program = create(args[0], bytes / Double.BYTES);

    MPI.COMM_WORLD.barrier();
    long start = System.nanoTime();
    program.run(steps);
    long middle = System.nanoTime();
    program.run(warmSteps);
    long end = System.nanoTime();

    program.check();
    double[] micros = {(middle - start) / 1e3 / steps, (end - middle) / 1e3 / warmSteps};
    MPI.COMM_WORLD.allReduce(micros, 2, MPI.DOUBLE, MPI.MAX);
    if (program.rank == 0) {
      System.out.printf(Locale.ROOT, "%s_whole,%d,%d,%.4f%n", args[0], bytes, steps, micros[0]);
      System.out.printf(Locale.ROOT, "%s_warm,%d,%d,%.4f%n", args[0], bytes, warmSteps, micros[1]);
    }
    MPI.Finalize();
  }

  private static Program create(String name, int count) throws MPIException {
    return switch (name) {
      case "solver" -> new Solver(count);
      case "small_halos", "large_halos" -> new Halos(count);
      case "farm" -> new Farm(count);
      case "kmeans" -> new Kmeans(count);
      case "gradients" -> new Gradients(count);
      case "transpose" -> new Transpose(count);
      case "scatter_gather" -> new ScatterGather(count);
      default -> throw new IllegalArgumentException(name + " is not in bench/programs.conf");
    };
  }
}
