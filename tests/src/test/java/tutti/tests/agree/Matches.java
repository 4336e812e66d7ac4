package tutti.tests.agree;

import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static org.testng.Assert.assertEquals;
import static tutti.tests.agree.Mismatches.struct;
import static tutti.tests.agree.Refusal.RANKS;
import static tutti.tests.agree.Refusal.rank;

import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.CartComm;
import mpi.Comm;
import mpi.Datatype;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import tutti.tests.launch.Case;

/** Calls that look different between five ranks and are right. */
final class Matches {
  private static final Intracomm WORLD = MPI.COMM_WORLD;

  private Matches() {}

  @Case
  static void typesThatGroupTheSamePrimitivesDifferently() throws MPIException {
    Datatype[] types = {
      struct(DOUBLE, INT),
      MPI.DOUBLE_INT,
      struct(DOUBLE, struct(INT, DOUBLE), INT),
      MPI.BYTE,
      MPI.PACKED
    };
    int[] counts = {6, 6, 3, 72, 72};
    ByteBuffer data = MPI.newByteBuffer(1024);
    data.putDouble(0, rank() + 0.5);
    WORLD.bcast(data, counts[rank()], types[rank()], 0);
    assertEquals(data.getDouble(0), 0.5);
  }

  @Case
  static void bytesAtOneEndOfAnEdge() throws MPIException {
    ByteBuffer own = MPI.newByteBuffer(4).putInt(0, rank());
    int[] all = new int[RANKS];
    int[] ones = {1, 1, 1, 1, 1};
    int[] places = {0, 1, 2, 3, 4};
    WORLD.allGatherv(own, 4, MPI.BYTE, all, ones, places, INT);
    assertEquals(all, places);
  }

  /** What goes down a ring of one rank arrives from above. */
  @Case
  static void twoEdgesToOneNeighbour() throws MPIException {
    CartComm ring = MPI.COMM_SELF.createCart(new int[] {1}, new boolean[] {true}, false);
    int[] in = new int[3];
    int[] out = {1, 2, 3};
    ring.neighborAllToAllv(
        out, new int[] {1, 2}, new int[] {0, 1}, INT, in, new int[] {2, 1}, new int[] {0, 2}, INT);
    assertEquals(in, new int[] {2, 3, 1});
    ring.free();
  }

  /** Each rank starts its calls only after the one before it has returned from them all. */
  @Case
  static void startingDoesNotBlockAndKeepsTheOrder() throws MPIException {
    Intercomm both = Mismatches.halves();
    int[] sum = {1};
    Prequest persistent = WORLD.allReduceInit(sum, 1, INT, MPI.SUM);
    WORLD.recv(null, 0, INT, rank() == 0 ? MPI.PROC_NULL : rank() - 1, 0);
    int[][] values = new int[40][];
    Arrays.setAll(values, i -> new int[i % 2 == 0 ? 1 : 50_000]);
    Request[] requests = new Request[values.length + 4];
    for (int i = 0; i < values.length; i++) {
      values[i][0] = 100 * rank() + i;
      requests[i] = WORLD.iBcast(values[i], values[i].length, INT, i % RANKS);
    }
    persistent.start();
    Comm copy = both.iDup();
    requests[values.length] = persistent;
    requests[values.length + 1] = copy.getRequest();
    requests[values.length + 2] = both.iBarrier();
    requests[values.length + 3] = WORLD.iBarrier();
    WORLD.send(null, 0, INT, rank() == RANKS - 1 ? MPI.PROC_NULL : rank() + 1, 0);
    Request.waitAll(requests);
    for (int i = 0; i < values.length; i++) {
      assertEquals(values[i][0], 100 * (i % RANKS) + i);
    }
    assertEquals(sum[0], RANKS);
    copy.barrier();
    persistent.free();
    copy.free();
    both.free();
  }
}
