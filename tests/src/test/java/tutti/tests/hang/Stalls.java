package tutti.tests.hang;

import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import mpi.Comm;
import mpi.Datatype;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;

/** Jobs that wait for long or for ever. The arguments are a scene and a pause in milliseconds. */
public final class Stalls {
  private static final int[] VALUE = new int[1];

  private Stalls() {}

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    int rank = COMM_WORLD.getRank();
    int size = COMM_WORLD.getSize();
    long pause = args.length > 1 ? Long.parseLong(args[1]) : Long.MAX_VALUE;
    COMM_WORLD.barrier();
    switch (args[0]) {
      case "ring" -> COMM_WORLD.recv(VALUE, 1, INT, (rank + 1) % size, 7);
      case "asleep" -> {
        if (rank == 0) {
          Thread.sleep(pause);
        }
        COMM_WORLD.bcast(VALUE, 1, INT, 0);
      }
      case "mismatch" -> COMM_WORLD.bcast(VALUE, 1, INT, (rank + 1) % size);
      case "chatter" -> chatter(rank);
      case "deaf" -> deaf(rank);
      case "healthy" -> healthy(rank, pause);
      case "server" -> server(rank, pause);
      case "late" -> Thread.sleep(rank == size - 1 ? pause : 0);
      case "trickle" -> trickle(rank);
      case "patient" -> patient(pause);
      default -> throw new IllegalArgumentException(args[0]);
    }
    MPI.Finalize();
  }

  /** Rank 0 hears the wrong tag again and again, rank 2 spins on a test, and rank 3 is done. */
  private static void chatter(int rank) throws Exception {
    if (rank == 0) {
      COMM_WORLD.recv(VALUE, 1, INT, 1, 7);
    }
    while (rank == 1) {
      COMM_WORLD.send(VALUE, 1, INT, 0, 8);
      Thread.sleep(50);
    }
    if (rank == 2) {
      Request request = COMM_WORLD.iRecv(MPI.newIntBuffer(1), 1, INT, 0, 9);
      while (!request.test()) {
        Thread.sleep(1);
      }
    }
  }

  /** An array moves only while its sender polls, which this one does seldom. */
  private static void trickle(int rank) throws Exception {
    int count = 48 << 20;
    if (rank == 1) {
      COMM_WORLD.recv(new int[count], count, INT, 0, 0);
      return;
    }
    Request request = COMM_WORLD.iSend(IntBuffer.allocate(count), count, INT, 1, 0);
    for (int naps = 0; naps < 28 && !request.test(); naps++) {
      Thread.sleep(100);
    }
    System.out.println(request.test() ? "it was quick" : "it was slow");
    request.waitFor();
  }

  /** Rank 0 never returns from a user operation, in which it holds the library's lock. */
  private static void deaf(int rank) throws MPIException {
    UserFunction endless =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            while (!Thread.interrupted()) {
              LockSupport.park();
            }
          }

          @Override
          public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
            call((Object) in, inOut, count, type);
          }
        };
    if (rank == 0) {
      Comm.reduceLocal(VALUE, new int[1], 1, INT, new Op(endless, true));
    }
    COMM_WORLD.barrier();
  }

  /** Each main thread waits for the last rank: for its main thread, its worker, and its end. */
  private static void healthy(int rank, long pause) throws Exception {
    int last = COMM_WORLD.getSize() - 1;
    Thread.sleep(rank == last ? pause : 0);
    COMM_WORLD.barrier();

    FutureTask<Void> work =
        new FutureTask<>(
            () -> {
              Thread.sleep(pause);
              COMM_WORLD.send(VALUE, 1, INT, last, 1);
              return null;
            });
    if (rank == last) {
      new Thread(work).start();
      COMM_WORLD.recv(new int[1], 1, INT, last, 1);
      work.get();
    }
    COMM_WORLD.barrier();
    Thread.sleep(rank == last ? pause : 0);
  }

  /** Both ranks are blocked, but one waits for a client: a thread that looks like housekeeping. */
  private static void server(int rank, long pause) throws Exception {
    if (rank == 0) {
      String port = Intracomm.openPort();
      COMM_WORLD.send(port.toCharArray(), port.length(), MPI.CHAR, 1, 0);
      MPI.COMM_SELF.accept(port, 0).disconnect();
      Intracomm.closePort(port);
      return;
    }
    char[] port = new char[COMM_WORLD.probe(0, 0).getCount(MPI.CHAR)];
    COMM_WORLD.recv(port, port.length, MPI.CHAR, 0, 0);
    FutureTask<Void> client =
        new FutureTask<>(
            () -> {
              Thread.sleep(pause);
              Intercomm link = MPI.COMM_SELF.connect(new String(port), 0);
              link.disconnect();
              COMM_WORLD.send(VALUE, 1, INT, 1, 1);
              return null;
            });
    Thread thread = new Thread(client);
    thread.setDaemon(true);
    thread.start();
    COMM_WORLD.recv(new int[1], 1, INT, 1, 1);
    client.get();
  }

  /** Hangs until a thread that looks like housekeeping ends the wait. */
  private static void patient(long pause) throws Exception {
    int rank = COMM_WORLD.getRank();
    FutureTask<Void> rescue =
        new FutureTask<>(
            () -> {
              Thread.sleep(pause);
              COMM_WORLD.send(VALUE, 1, INT, (rank + 1) % COMM_WORLD.getSize(), 1);
              return null;
            });
    Thread thread = new Thread(rescue);
    thread.setDaemon(true);
    thread.start();
    COMM_WORLD.recv(new int[1], 1, INT, Math.floorMod(rank - 1, COMM_WORLD.getSize()), 1);
    rescue.get();
  }
}
