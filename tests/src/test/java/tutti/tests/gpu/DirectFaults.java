package tutti.tests.gpu;

import java.util.ArrayDeque;
import java.util.Deque;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Follows a script of words: {@code new} duplicates the world, {@code free} frees the oldest
 * duplicate, and {@code call} makes an allreduce on the newest. A call must be right, or else its
 * error is printed.
 */
public final class DirectFaults {
  private DirectFaults() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    Deque<Intracomm> comms = new ArrayDeque<>();
    for (String word : args) {
      switch (word) {
        case "new" -> comms.addLast(MPI.COMM_WORLD.dup());
        case "free" -> comms.removeFirst().free();
        default -> call(comms.getLast());
      }
    }
    MPI.Finalize();
  }

  private static void call(Intracomm comm) {
    try {
      Twins.agree((send, receive) -> comm.allReduce(send, receive, 5000, MPI.INT, MPI.SUM));
    } catch (MPIException e) {
      System.out.println("failed: " + e.getMessage());
    }
  }
}
