package tutti.tests.lifecycle;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.lifecycle.Ranks.await;
import static tutti.tests.lifecycle.Ranks.rank;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.UserFunction;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Coll;
import tutti.tests.launch.Mirror;

/**
 * Rank 0 starts an operation and makes no MPI call until rank 1 leaves a file. Rank 1 starts only
 * after that, and can finish only if something on rank 0 moves the operation along.
 */
public class ProgressThreadTest {
  private static final String NAME = "tutti-progress";
  private static final boolean ON = Boolean.getBoolean("tutti.progress_thread");
  private static final int LENGTH = 1 << 20;

  /** How often rank 1 looks, a millisecond apart, at what cannot finish without the thread. */
  private static final int LOOKS = 100;

  private interface Start {
    Request on(Intracomm comm, Object data) throws MPIException;
  }

  @DataProvider
  public Object[][] jobs() {
    return new Object[][] {
      {Coll.DEFAULT, true}, {Coll.BASE, true}, {Coll.DEFAULT, false}, {Coll.BASE, false}
    };
  }

  @Test(dataProvider = "jobs")
  public void onlyTheThreadMovesOperationsOutsideCalls(Coll coll, boolean on) {
    coll.launch(ProgressThreadTest.class).parameter("progress_thread", on).runCases();
  }

  public static void main(String[] args) throws MPIException {
    Ranks.run(args, addTo(new Cases()));
    assertNull(progressThread(), "a progress thread after Finalize");
  }

  static Cases addTo(Cases cases) {
    add(cases, "iAllReduce", 3, (c, data) -> c.iAllReduce(data, LENGTH, MPI.INT, MPI.SUM));
    if (ON) {
      cases.add("user operation", ProgressThreadTest::aUserOperationThrowsOnTheThread);
    }
    add(
        cases,
        "message",
        2,
        (c, data) ->
            rank() == 0
                ? c.iRecv(data, LENGTH, MPI.INT, 1, 0)
                : c.isSend(data, LENGTH, MPI.INT, 0, 0));
    cases.add("persistent", ProgressThreadTest::persistent);
    cases.add("rest", ProgressThreadTest::theThreadRestsWhileNothingIsInFlight);
    return cases;
  }

  private static void add(Cases cases, String name, int result, Start start) {
    cases.add(
        name,
        () -> {
          int[] data = new int[LENGTH];
          try (Mirror mirror = Mirror.of(data)) {
            check(name, data, mirror, result, start);
          }
        });
  }

  private static void persistent() throws Exception {
    int[] data = new int[LENGTH];
    Mirror mirror = Mirror.of(data);
    Prequest request = MPI.COMM_WORLD.allReduceInit(mirror.buffer(), LENGTH, MPI.INT, MPI.SUM);
    Start start =
        (comm, same) -> {
          request.start();
          return request;
        };
    check("first", data, mirror, 3, start);
    check("second", data, mirror, 3, start);
    mirror.close();
  }

  private static void check(String name, int[] data, Mirror mirror, int result, Start start)
      throws Exception {
    Path started = Path.of(name + ".started");
    Path seen = Path.of(name + ".seen");
    Arrays.fill(data, rank() + 1);
    mirror.store();
    if (rank() == 1) {
      await(() -> Files.exists(started), "rank 0 to start");
    }
    Request request = start.on(MPI.COMM_WORLD, mirror.buffer());
    if (rank() == 0) {
      Files.createFile(started);
      await(() -> Files.exists(seen), "rank 1 to finish");
    } else {
      if (ON) {
        request.waitFor();
      }
      for (int look = 0; !ON && look < LOOKS; look++) {
        assertFalse(request.test(), "finished without rank 0");
        Thread.sleep(1);
      }
      Files.createFile(seen);
    }
    request.waitFor();
    mirror.fetch();
    assertTrue(IntStream.of(data).allMatch(value -> value == result));
  }

  /** The exception reaches the request's owner, and later cases show that the thread lives on. */
  private static void aUserOperationThrowsOnTheThread() throws Exception {
    Path started = Path.of("throwing.started");
    Path called = Path.of("throwing.called");
    RuntimeException thrown = new IllegalStateException("no sum");
    Thread[] caller = new Thread[1];
    UserFunction function =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            caller[0] = Thread.currentThread();
            assertTrue(called.toFile().mkdir());
            Thread.currentThread().interrupt();
            throw thrown;
          }
        };
    if (rank() == 1) {
      await(() -> Files.exists(started), "rank 0 to start");
    }
    Request request = MPI.COMM_WORLD.iReduce(new int[1], 1, MPI.INT, new Op(function, true), 0);
    if (rank() == 1) {
      request.waitFor();
      return;
    }
    Files.createFile(started);
    await(() -> Files.exists(called), "the user operation");
    assertSame(expectThrows(IllegalStateException.class, request::waitFor), thrown);
    assertEquals(caller[0].getName(), NAME);
  }

  private static void theThreadRestsWhileNothingIsInFlight() throws Exception {
    Thread thread = progressThread();
    assertEquals(thread != null, ON, "whether there is a progress thread");
    if (thread != null) {
      assertTrue(thread.isDaemon());
      await(() -> thread.getState() == Thread.State.WAITING, "the thread to park for good");
    }
    for (int i = 0; i < 1000; i++) {
      MPI.COMM_WORLD.barrier();
      assertTrue(thread == null || thread.getState() == Thread.State.WAITING, "a barrier woke it");
    }
  }

  private static Thread progressThread() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals(NAME))
        .findAny()
        .orElse(null);
  }
}
