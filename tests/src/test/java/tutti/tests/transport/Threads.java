package tutti.tests.transport;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static tutti.tests.transport.World.NEXT;
import static tutti.tests.transport.World.PREVIOUS;
import static tutti.tests.transport.World.RANK;
import static tutti.tests.transport.World.SIZE;
import static tutti.tests.transport.World.WORLD;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;
import tutti.tests.launch.Case;

/** Threads that are blocked in a call let the others make theirs. */
final class Threads {
  /** The system property that makes the threads virtual. */
  static final String VIRTUAL = "tests.virtual";

  private static final int WORKERS = 3;
  private static final int ROUNDS = 300;
  private static final int RELEASE_TAG = 100;

  private Threads() {}

  private static ExecutorService threads() throws ReflectiveOperationException {
    return Boolean.getBoolean(VIRTUAL)
        ? (ExecutorService)
            Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null)
        : Executors.newCachedThreadPool();
  }

  /** The blocked calls' messages are sent only once the workers have finished. */
  @Case
  static void blockedCallsHoldUpNobody() throws Exception {
    ExecutorService threads = threads();
    List<Callable<Status>> calls =
        List.of(
            () -> WORLD.recv(new int[1], 1, MPI.INT, PREVIOUS, RELEASE_TAG),
            () -> WORLD.recv(new int[1], 1, MPI.INT, MPI.ANY_SOURCE, RELEASE_TAG + 1),
            () -> WORLD.probe(PREVIOUS, RELEASE_TAG + 2));
    CountDownLatch started = new CountDownLatch(calls.size());
    List<Future<Status>> blocked = new ArrayList<>();
    for (Callable<Status> call : calls) {
      blocked.add(
          threads.submit(
              () -> {
                started.countDown();
                return call.call();
              }));
    }
    started.await();
    List<Callable<Void>> workers = new ArrayList<>();
    for (int i = 0; i < WORKERS; i++) {
      int tag = i;
      workers.add(() -> passRound(tag));
    }
    for (Future<Void> worker : threads.invokeAll(workers)) {
      worker.get();
    }
    assertTrue(blocked.stream().noneMatch(Future::isDone));
    WORLD.barrier();
    for (int i = 0; i < calls.size(); i++) {
      WORLD.send(new int[1], 1, MPI.INT, NEXT, RELEASE_TAG + i);
    }
    for (int i = 0; i < calls.size(); i++) {
      assertEquals(blocked.get(i).get().getTag(), RELEASE_TAG + i);
      assertEquals(blocked.get(i).get().getSource(), PREVIOUS);
    }
    WORLD.recv(new int[1], 1, MPI.INT, PREVIOUS, RELEASE_TAG + 2);
    threads.shutdown();
  }

  /** Each thread's status must be its own, though the transport keeps only the last one's tag. */
  private static Void passRound(int tag) throws MPIException {
    int count = tag == 0 ? 20_000 : tag;
    int[] message = new int[count];
    for (int round = 0; round < ROUNDS; round++) {
      message[count - 1] = round * SIZE + RANK;
      Status status =
          WORLD.sendRecvReplace(message, count, MPI.INT, NEXT, tag, MPI.ANY_SOURCE, tag);
      assertEquals(message[count - 1], round * SIZE + PREVIOUS);
      assertEquals(
          List.of(status.getSource(), status.getTag(), status.getCount(MPI.INT)),
          List.of(PREVIOUS, tag, count));
    }
    return null;
  }
}
