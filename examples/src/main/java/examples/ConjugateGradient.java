package examples;

import java.util.Locale;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * Solves Ax = b by pipelined conjugate gradients, where each step's dot products travel while the
 * matrix is applied. A has 2.01 on its diagonal and -1 beside it; each rank holds a run of rows.
 * The right-hand side is made from a known solution, so the error can be measured.
 */
public final class ConjugateGradient {
  private static final int ROWS = 100_000;
  private static final double DIAGONAL = 2.01;
  private static final double TOLERANCE = 1e-9;
  private static final int MAX_STEPS = 1000;

  private ConjugateGradient() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Comm world = MPI.COMM_WORLD;
    long rank = world.getRank();
    long first = ROWS * rank / world.getSize();
    int n = (int) (ROWS * (rank + 1) / world.getSize() - first);

    double[] solution = new double[n];
    for (int i = 0; i < n; i++) {
      solution[i] = Math.sin(0.01 * (double) (first + i));
    }
    double[] b = new double[n];
    multiply(world, solution, b);
    double[] x = new double[n];
    int steps = solve(world, b, x);

    double[] error = {0};
    for (int i = 0; i < n; i++) {
      error[0] = Math.max(error[0], Math.abs(x[i] - solution[i]));
    }
    world.reduce(error, 1, MPI.DOUBLE, MPI.MAX, 0);
    if (rank == 0) {
      System.out.printf(Locale.ROOT, "%d steps, largest error %.1e%n", steps, error[0]);
    }
    MPI.Finalize();
  }

  /** Improves x from zero until the residual is small, and returns the number of steps. */
  private static int solve(Comm comm, double[] b, double[] x) throws MPIException {
    int n = b.length;
    double[] r = b.clone(); // the residual, b - Ax
    double[] p = new double[n]; // the direction of search
    double[] ar = new double[n]; // A times r, and so on
    double[] aar = new double[n];
    double[] ap = new double[n];
    double[] aap = new double[n];
    multiply(comm, r, ar);

    double alpha = 1;
    double lastSquare = Double.POSITIVE_INFINITY; // makes the first beta zero
    for (int step = 0; step < MAX_STEPS; step++) {
      // Until the wait returns, the array belongs to the operation: neither read nor write it.
      double[] dots = {dot(r, r), dot(ar, r)};
      Request summing = comm.iAllReduce(dots, 2, MPI.DOUBLE, MPI.SUM);
      multiply(comm, ar, aar);
      summing.waitFor();

      double square = dots[0];
      if (Math.sqrt(square) < TOLERANCE) {
        return step;
      }
      double beta = square / lastSquare;
      alpha = square / (dots[1] - beta * square / alpha);
      lastSquare = square;
      for (int i = 0; i < n; i++) {
        p[i] = r[i] + beta * p[i];
        ap[i] = ar[i] + beta * ap[i];
        aap[i] = aar[i] + beta * aap[i];
        x[i] += alpha * p[i];
        r[i] -= alpha * ap[i];
        ar[i] -= alpha * aap[i];
      }
    }
    return MAX_STEPS;
  }

  /** Sets result to Av, which takes one element of v from each neighbour. */
  private static void multiply(Comm comm, double[] v, double[] result) throws MPIException {
    int rank = comm.getRank();
    int left = rank > 0 ? rank - 1 : MPI.PROC_NULL;
    int right = rank < comm.getSize() - 1 ? rank + 1 : MPI.PROC_NULL;
    int last = v.length - 1;
    double before = shift(comm, v[last], right, left);
    double after = shift(comm, v[0], left, right);
    for (int i = 0; i <= last; i++) {
      result[i] = DIAGONAL * v[i] - (i > 0 ? v[i - 1] : before) - (i < last ? v[i + 1] : after);
    }
  }

  /** Passes a value along the ranks. From PROC_NULL nothing comes, which leaves zero. */
  private static double shift(Comm comm, double value, int to, int from) throws MPIException {
    double[] received = {0};
    comm.sendRecv(new double[] {value}, 1, MPI.DOUBLE, to, 0, received, 1, MPI.DOUBLE, from, 0);
    return received[0];
  }

  private static double dot(double[] a, double[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += a[i] * b[i];
    }
    return sum;
  }
}
