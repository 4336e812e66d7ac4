package tutti.tests.behaviour;

import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.direct;
import static tutti.tests.behaviour.Ints.filled;

import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import tutti.tests.launch.Cases;

/** This rank's place in the job. Only code that runs after {@code Init} may touch this class. */
final class World {
  static final Intracomm WORLD = MPI.COMM_WORLD;
  static final int RANK;
  static final int SIZE;

  static {
    try {
      RANK = WORLD.getRank();
      SIZE = WORLD.getSize();
    } catch (MPIException e) {
      throw new IllegalStateException(e);
    }
  }

  static final int NEXT = (RANK + 1) % SIZE;
  static final int PREVIOUS = (RANK + SIZE - 1) % SIZE;

  /** The other rank of a job of two. */
  static final int PEER = NEXT;

  /** A count of ints that no transport sends eagerly. */
  static final int LARGE = 300_001;

  private World() {}

  /** Runs one body on rank 0 and then, when that has returned, the other on rank 1. */
  static void inOrder(Cases.Body first, Cases.Body second) throws Exception {
    if (RANK == 0) {
      first.run();
    }
    WORLD.barrier();
    if (RANK == 1) {
      second.run();
    }
  }

  static Datatype committed(Datatype type) throws MPIException {
    type.commit();
    return type;
  }

  /** Frees what is unreachable, and overwrites the native memory that this gave back. */
  static void collectGarbage() throws InterruptedException {
    System.gc();
    Thread.sleep(20); // Direct buffers are freed by another thread.
    for (int i = 0; i < 4; i++) {
      direct(filled(LARGE, GAP));
    }
  }
}
