package tutti.tests.hang;

import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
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
import mpi.Status;
import mpi.UserFunction;
import tutti.gpu.DeviceBuffer;
import tutti.internal.progress.Progress;
import tutti.internal.runtime.MpiRuntime;

/** Jobs that wait for long or for ever. The arguments are a scene and a pause in milliseconds. */
public final class Stalls {
  private static final int[] VALUE = new int[1];

  private Stalls() {}

  public static void main(String[] args) throws Exception {
    if (Boolean.getBoolean("tardy")) {
      Thread.sleep(Long.parseLong(args[1]));
    }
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
      case "polling" -> polling(rank);
      case "inter" -> inter(rank);
      case "device" -> device(rank);
      case "family" -> family(pause);
      case "crowd" -> crowd(rank, size, pause);
      case "deaf" -> deaf(rank);
      case "healthy" -> healthy(rank, pause);
      case "server" -> server(rank, pause);
      case "listener" -> listener(rank, pause);
      case "late" -> Thread.sleep(rank == size - 1 ? pause : 0);
      case "trickle" -> trickle(rank);
      case "tardy" -> {}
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

  /** One thread of rank 0 waits, while another makes sends that complete at once. */
  private static void listener(int rank, long pause) throws Exception {
    long messages = pause / 100;
    if (rank == 1) {
      for (int i = 0; i < messages; i++) {
        COMM_WORLD.recv(VALUE, 1, INT, 0, 2);
      }
      return;
    }
    awaitWorker(
        task -> new Thread(task).start(),
        () -> {
          for (int i = 0; i < messages; i++) {
            Thread.sleep(100);
            COMM_WORLD.send(VALUE, 1, INT, 1, 2);
          }
          return null;
        });
  }

  /**
   * A message moves only while its sender polls, a few fragments at a time. This sender polls
   * seldom, and holds the lock so that its watchdog cannot poll for it.
   */
  private static void trickle(int rank) throws Exception {
    int count = 8 << 20;
    if (rank == 1) {
      COMM_WORLD.recv(new int[count], count, INT, 0, 0);
      return;
    }
    Request request = COMM_WORLD.iSend(IntBuffer.allocate(count), count, INT, 1, 0);
    Progress progress = MpiRuntime.running().progress();
    progress.enter();
    for (int polls = 0; polls < 28; polls++) {
      Thread.sleep(250);
      progress.waiting.pollWithoutWaiting();
    }
    progress.leave();
    assertFalse(request.test(), "the transfer ended too soon to outlast diag_timeout");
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

  /** Rank 0 waits for rank 1, which probes for the wrong tag, and rank 2 tests a barrier. */
  private static void polling(int rank) throws Exception {
    if (rank == 0) {
      COMM_WORLD.send(VALUE, 1, INT, 1, 3);
      COMM_WORLD.recv(VALUE, 1, INT, 1, 7);
    }
    while (rank == 1 && COMM_WORLD.iProbe(0, 2) == null) {
      Thread.onSpinWait();
    }
    Request[] requests = {COMM_WORLD.iBarrier()};
    while (!Request.testAll(requests)) {
      Thread.onSpinWait();
    }
  }

  /** Even and odd ranks meet in a barrier, but for rank 3. */
  private static void inter(int rank) throws MPIException {
    Intercomm link = COMM_WORLD.createIntercomm(COMM_WORLD.split(rank % 2, 0), 0, 1 - rank % 2, 5);
    if (rank == 3) {
      link.recv(VALUE, 1, INT, 1, 1);
    }
    link.barrier();
  }

  /** Rank 1 sends from device memory where the others reduce. */
  private static void device(int rank) throws MPIException {
    int count = 1 << 20;
    DeviceBuffer buffer = DeviceBuffer.allocate(4L * count);
    if (rank == 1) {
      COMM_WORLD.send(buffer, count, INT, 0, 1);
    }
    COMM_WORLD.allReduce(buffer, count, INT, MPI.SUM);
  }

  /** The spawned rank waits for its parent, which sleeps and then sends. */
  private static void family(long pause) throws Exception {
    Intercomm other = Intercomm.getParent();
    if (other.isNull()) {
      String[] line = {
        "-D" + System.getProperty("child"),
        "-cp",
        System.getProperty("java.class.path"),
        Stalls.class.getName(),
        "family"
      };
      String java = System.getProperty("java.home") + "/bin/java";
      other = COMM_WORLD.spawn(java, line, 1, MPI.INFO_NULL, 0, null);
      Thread.sleep(pause);
      other.send(VALUE, 1, INT, 0, 1);
    } else {
      other.recv(VALUE, 1, INT, 0, 1);
    }
    other.disconnect();
  }

  /** Each main thread waits for the last rank: for its main thread, its workers, and its end. */
  private static void healthy(int rank, long pause) throws Exception {
    int last = COMM_WORLD.getSize() - 1;
    Thread.sleep(rank == last ? pause : 0);
    COMM_WORLD.barrier();
    if (rank == last) {
      Executor thread = task -> new Thread(task).start();
      Callable<?> compute =
          () -> {
            for (long end = System.nanoTime() + pause * 1_000_000; System.nanoTime() < end; ) {
              VALUE[0]++;
            }
            return null;
          };
      awaitWorker(thread, compute);
      awaitWorker(ForkJoinPool.commonPool(), compute);
      awaitWorker(thread, () -> new ProcessBuilder("sleep", pause / 1e3 + "").start().waitFor());
    }
    COMM_WORLD.barrier();
    Thread.sleep(rank == last ? pause : 0);
  }

  private static void awaitWorker(Executor executor, Callable<?> work) throws Exception {
    int rank = COMM_WORLD.getRank();
    FutureTask<Void> task =
        new FutureTask<>(
            () -> {
              work.call();
              COMM_WORLD.send(VALUE, 1, INT, rank, 1);
              return null;
            });
    executor.execute(task);
    COMM_WORLD.recv(new int[1], 1, INT, rank, 1);
    task.get();
  }

  /** Wildcard receives on two threads a rank, while one rank after another keeps all waiting. */
  private static void crowd(int rank, int size, long pause) throws Exception {
    int burst = 20;
    List<FutureTask<Void>> lanes = new ArrayList<>();
    for (Intracomm comm : List.of(COMM_WORLD, COMM_WORLD.dup())) {
      lanes.add(
          new FutureTask<>(
              () -> {
                for (int round = 0; round < 2 * size; round++) {
                  int root = round % size;
                  Thread.sleep(rank == root ? pause : 0);
                  for (int[] n = {0}; rank == root && n[0] < burst * size; n[0]++) {
                    comm.iSend(MPI.newIntBuffer(1).put(0, n[0]), 1, INT, n[0] % size, round).free();
                  }
                  for (int i = 0; i < burst; i++) {
                    int[] got = new int[1];
                    Status status = comm.recv(got, 1, INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
                    assertEquals(
                        List.of(status.getSource(), status.getTag(), got[0]),
                        List.of(root, round, i * size + rank));
                  }
                  comm.barrier();
                }
                return null;
              }));
    }
    lanes.forEach(lane -> new Thread(lane).start());
    for (FutureTask<Void> lane : lanes) {
      lane.get();
    }
  }

  /** Both ranks are blocked, but one waits for a client: a thread that sleeps. */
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

  /** Hangs until a thread that sleeps ends the wait. */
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
