package tutti.tests.waiting;

import static mpi.MPI.COMM_WORLD;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;
import tutti.tests.launch.Case;

/**
 * Makes a call at every depth from the end of the stack up, until it succeeds. The calls that
 * overflow must have done nothing, and must leave the lock free. Two ranks.
 */
final class FullStack {
  private static final int ROUNDS = 6;

  private static int overflows;

  private FullStack() {}

  private interface Call {
    void make() throws MPIException;
  }

  @SuppressWarnings("InfiniteRecursion") // The overflow is what is tested.
  private static void descend(Call call) throws MPIException {
    try {
      descend(call);
    } catch (StackOverflowError e) {
      overflows++;
      call.make();
    }
  }

  /** Each call runs on a thread of its own, so a lock that is left held stops the next. */
  private static void atTheEndOfTheStack(Call call) throws Exception {
    overflows = 0;
    ManyThreads.onAnotherThread(
        () -> {
          descend(call);
          return null;
        });
    assertTrue(overflows > 1, "no call overflowed");
  }

  @Case
  static void messages() throws Exception {
    int peer = 1 - COMM_WORLD.getRank();
    int[] out = new int[1];
    int[] in = new int[1];
    Call[] sends = {
      () -> COMM_WORLD.send(out, 1, MPI.INT, peer, 0),
      () -> COMM_WORLD.rSend(out, 1, MPI.INT, peer, 0),
    };
    for (int round = 0; round < ROUNDS; round++) {
      out[0] = round;
      atTheEndOfTheStack(sends[round % 2]);
      atTheEndOfTheStack(() -> COMM_WORLD.probe(peer, 0));
      atTheEndOfTheStack(() -> COMM_WORLD.recv(in, 1, MPI.INT, peer, 0));
      assertEquals(in[0], round);
      out[0] = -round;
      atTheEndOfTheStack(
          () -> COMM_WORLD.sendRecv(out, 1, MPI.INT, peer, 0, in, 1, MPI.INT, peer, 0));
      assertEquals(in[0], -round);
    }
  }

  @Case
  static void requests() throws Exception {
    int peer = 1 - COMM_WORLD.getRank();
    int[] in = new int[1];
    Request[] both = new Request[2];
    for (int round = 0; round < ROUNDS; round++) {
      int[] out = {round};
      atTheEndOfTheStack(() -> both[0] = COMM_WORLD.iRecv(in, 1, MPI.INT, peer, 0));
      atTheEndOfTheStack(() -> both[1] = COMM_WORLD.iSend(out, 1, MPI.INT, peer, 0));
      atTheEndOfTheStack(round % 2 == 0 ? both[0]::waitFor : () -> Request.waitAll(both));
      assertEquals(in[0], round);
      both[1].waitFor();
    }
  }

  @Case
  static void collectives() throws Exception {
    int[] sum = new int[1];
    for (int round = 0; round < ROUNDS; round++) {
      int[] mine = {round};
      atTheEndOfTheStack(() -> COMM_WORLD.allReduce(mine, sum, 1, MPI.INT, MPI.SUM));
      assertEquals(sum[0], 2 * round);
      atTheEndOfTheStack(() -> COMM_WORLD.scan(mine, sum, 1, MPI.INT, MPI.SUM));
      assertEquals(sum[0], (COMM_WORLD.getRank() + 1) * round);
    }
  }

  @Case
  static void userOperationThatRecursesForEver() throws Exception {
    UserFunction endless =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            if (count > 0) {
              call(in, inOut, count, type);
            }
          }
        };
    Op op = new Op(endless, true);
    assertThrows(
        StackOverflowError.class,
        () -> mpi.Comm.reduceLocal(new int[1], new int[1], 1, MPI.INT, op));
    op.free();
    int[] one = {1};
    ManyThreads.onAnotherThread(
        () -> {
          COMM_WORLD.allReduce(one, 1, MPI.INT, MPI.SUM);
          return null;
        });
    assertEquals(one[0], 2);
  }
}
