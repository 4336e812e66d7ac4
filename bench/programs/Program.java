package programs;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * One rank of a program. A step sends the rank's data plus a shift that changes from step to step,
 * and adds what it receives to running totals. All values are whole numbers, so the totals are
 * exact, and checking them at the end covers every element of every step.
 *
 * <p>All computation is in {@link #write} and {@link #add}. They use one index for both arrays, so
 * that the JIT compiler vectorizes them as the C compiler does.
 */
abstract class Program {
  /** Shifts repeat after so many steps, which keeps the totals below 2^53. */
  private static final int SHIFTS = 1024;

  final Intracomm world = MPI.COMM_WORLD;
  final int rank;
  final int ranks;
  final int previous;
  final int next;

  /** The doubles in a message, or in a collective's block. */
  final int count;

  private long stepsDone;
  private long sumOfShifts;

  Program(int count) throws MPIException {
    this.count = count;
    rank = world.getRank();
    ranks = world.getSize();
    previous = (rank + ranks - 1) % ranks;
    next = (rank + 1) % ranks;
  }

  abstract void step(int shift) throws MPIException;

  /** Throws unless every total is what the steps so far must give. */
  abstract void check();

  final void run(int steps) throws MPIException {
    for (int i = 0; i < steps; i++) {
      int shift = (int) (stepsDone++ % SHIFTS);
      sumOfShifts += shift;
      step(shift);
    }
  }

  static void write(double[] to, double[] from, double shift) {
    for (int i = 0; i < to.length; i++) {
      to[i] = from[i] + shift;
    }
  }

  static void add(double[] totals, double[] values) {
    for (int i = 0; i < totals.length; i++) {
      totals[i] += values[i];
    }
  }

  /** Returns element i of a rank's data. No two are equal. */
  final double value(int ofRank, int i) {
    return ofRank + (double) ranks * i;
  }

  /** Returns this rank's data. */
  final double[] data(int length) {
    double[] data = new double[length];
    for (int i = 0; i < length; i++) {
      data[i] = value(rank, i);
    }
    return data;
  }

  /** Checks the total of a value to which each step added its shift so many times. */
  final void expect(double total, double value, int shifts) {
    double expected = stepsDone * value + (double) shifts * sumOfShifts;
    if (total != expected) {
      throw new IllegalStateException(
          "WRONG RESULT on rank " + rank + ": a total is " + total + ", not " + expected);
    }
  }

  /** Checks the total of element i summed over all ranks, plus a constant. */
  final void expectSum(double total, int i, double constant) {
    expect(total, ranks * (value(0, i) + (ranks - 1) / 2.0) + constant, ranks);
  }
}
