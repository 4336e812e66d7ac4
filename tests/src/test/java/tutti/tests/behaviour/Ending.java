package tutti.tests.behaviour;

import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;

import java.util.concurrent.Semaphore;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** A program whose last rank ends the job in the way named, while the others wait for it. */
enum Ending {
  ABORT,
  BAD_RANK,
  BAD_RANK_UNDER_ERRORS_ABORT,
  BAD_DATATYPE,
  TRUNCATED_REQUEST,
  UNCAUGHT_EXCEPTION,
  NO_FINALIZE;

  /** Printed by code that must not run. */
  static final String TOO_FAR = "went too far";

  static final String COMPLAINT = "the program gave up";

  public static void main(String[] args) throws Exception {
    Ending ending = valueOf(args[0]);
    MPI.InitThread(args, MPI.THREAD_FUNNELED);
    WORLD.barrier();
    if (RANK == SIZE - 1) {
      ending.happen();
    } else {
      WORLD.barrier();
      System.out.println(TOO_FAR);
    }
  }

  private void happen() throws MPIException {
    switch (this) {
      case ABORT -> {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(TOO_FAR)));
        try {
          WORLD.abort(256 + 43);
        } finally {
          System.out.println(TOO_FAR);
        }
      }
      case BAD_RANK -> sendToNobody();
      case BAD_RANK_UNDER_ERRORS_ABORT -> {
        WORLD.setErrhandler(MPI.ERRORS_ABORT);
        sendToNobody();
      }
      case BAD_DATATYPE -> {
        MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
        MPI.INT.free();
      }
      case TRUNCATED_REQUEST -> {
        Request receive = WORLD.iRecv(new int[1], 1, MPI.INT, RANK, 0);
        WORLD.send(new int[2], 2, MPI.INT, RANK, 0);
        receive.waitFor();
      }
      case UNCAUGHT_EXCEPTION -> {
        new Thread(new Semaphore(0)::acquireUninterruptibly).start();
        throw new IllegalStateException(COMPLAINT);
      }
      case NO_FINALIZE -> {}
    }
  }

  private static void sendToNobody() {
    try {
      WORLD.send(null, 0, MPI.INT, 17, 0);
    } catch (MPIException e) {
      System.out.println(TOO_FAR);
    }
  }
}
