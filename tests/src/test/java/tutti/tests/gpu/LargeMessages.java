package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static tutti.tests.gpu.DeviceInts.LARGE;
import static tutti.tests.gpu.DeviceInts.WORLD;
import static tutti.tests.gpu.DeviceInts.assertHolds;
import static tutti.tests.gpu.DeviceInts.assertRefused;
import static tutti.tests.gpu.DeviceInts.everyOther;
import static tutti.tests.gpu.DeviceInts.holding;
import static tutti.tests.gpu.DeviceInts.peer;
import static tutti.tests.gpu.DeviceInts.rank;
import static tutti.tests.gpu.DeviceInts.valuesOf;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Case;

/** Messages from and to device memory that are pipelined follow the rules of all others. */
final class LargeMessages {
  private static final Datatype INT = MPI.INT;
  private static final int CHUNK_INTS = 1 << 18;

  private LargeMessages() {}

  @Case
  static void anyLengthReachesADeviceFromAnyMemory() throws MPIException {
    for (int count : new int[] {0, 1, 5000, 16_385, CHUNK_INTS + 1, 2 * CHUNK_INTS, LARGE}) {
      int[] values = valuesOf(rank(), count);
      try (DeviceBuffer device = holding(values)) {
        for (Object from : List.of(values, MPI.newIntBuffer(count).put(0, values), device)) {
          try (DeviceBuffer to = holding(new int[LARGE + 1])) {
            Status status = WORLD.sendRecv(from, count, INT, peer(), 0, to, LARGE, INT, peer(), 0);
            assertEquals(status.getCount(INT), count);
            assertHolds(to, Arrays.copyOf(valuesOf(peer(), count), LARGE + 1));
          }
        }
      }
    }
  }

  @Case
  static void aDeviceReachesAnyMemory() throws MPIException {
    int[] array = new int[LARGE];
    IntBuffer direct = MPI.newIntBuffer(LARGE);
    int[] spaced = new int[2 * LARGE];
    try (DeviceBuffer from = holding(valuesOf(rank(), LARGE));
        Datatype gaps = everyOther(LARGE)) {
      WORLD.sendRecv(from, LARGE, INT, peer(), 0, array, LARGE, INT, peer(), 0);
      WORLD.sendRecv(from, LARGE, INT, rank(), 0, direct, LARGE, INT, rank(), 0);
      Request send = WORLD.iSend(from, LARGE, INT, peer(), 0);
      WORLD.recv(spaced, 1, gaps, MPI.ANY_SOURCE, 0);
      send.waitFor();
    }
    assertEquals(array, valuesOf(peer(), LARGE));
    assertEquals(direct, IntBuffer.wrap(valuesOf(rank(), LARGE)));
    for (int i = 0; i < spaced.length; i++) {
      assertEquals(spaced[i], i % 2 == 0 ? array[i / 2] : 0);
    }
  }

  @Case
  static void gapsMayDifferOnBothSides() throws MPIException {
    int count = 3 * 100_000;
    int[] values = valuesOf(peer(), 2 * count);
    int[] expected = new int[2 * count];
    for (int i = 0; i < count; i++) {
      expected[i / 100_000 * 100_001 + i % 100_000] = values[2 * i];
    }
    try (DeviceBuffer from = holding(valuesOf(rank(), 2 * count));
        DeviceBuffer to = holding(new int[2 * count]);
        Datatype shortRuns = everyOther(count);
        Datatype longRuns = Datatype.createVector(3, 100_000, 100_001, INT)) {
      longRuns.commit();
      Request send = WORLD.iSend(from, 1, shortRuns, peer(), 0);
      WORLD.recv(to, 1, longRuns, peer(), 0);
      send.waitFor();
      assertHolds(to, expected);

      from.copyFrom(new int[2 * count]);
      send = WORLD.iSend(to, 1, longRuns, peer(), 0);
      WORLD.recv(from, 1, shortRuns, peer(), 0);
      send.waitFor();
      int[] own = valuesOf(rank(), 2 * count);
      Arrays.setAll(expected, i -> i % 2 == 0 ? own[i] : 0);
      assertHolds(from, expected);
    }
  }

  @Case
  static void orderHoldsAndProbesSeeTheSize() throws MPIException {
    try (DeviceBuffer from = holding(valuesOf(rank(), LARGE));
        DeviceBuffer to = holding(new int[LARGE])) {
      Request[] sends = {
        WORLD.iSend(from, LARGE, INT, peer(), 1),
        WORLD.iSend(new int[] {7}, 1, INT, peer(), 2),
        WORLD.iSend(from, LARGE - 1, INT, peer(), 3)
      };
      assertEquals(WORLD.probe(peer(), MPI.ANY_TAG).getCount(INT), LARGE);
      Message first = new Message();
      assertEquals(first.mProbe(peer(), MPI.ANY_TAG, WORLD).getTag(), 1);
      assertEquals(WORLD.recv(to, LARGE, INT, peer(), MPI.ANY_TAG).getTag(), 2);
      assertEquals(WORLD.recv(to, LARGE, INT, peer(), MPI.ANY_TAG).getCount(INT), LARGE - 1);
      assertEquals(first.mRecv(to, LARGE, INT).getCount(INT), LARGE);
      Request.waitAll(sends);
      assertHolds(to, valuesOf(peer(), LARGE));
    }
  }

  @Case
  static void aTruncatedOrCancelledReceiveWritesNothing() throws MPIException {
    try (DeviceBuffer from = holding(valuesOf(rank(), LARGE));
        DeviceBuffer to = holding(new int[LARGE])) {
      for (int room : new int[] {1, LARGE - 1}) {
        Request send = WORLD.iSend(from, LARGE, INT, peer(), 0);
        assertRefused(
            MPI.ERR_TRUNCATE, "recv", "is longer", () -> WORLD.recv(to, room, INT, peer(), 0));
        send.waitFor();
      }
      Request unmatched = WORLD.iRecv(to, LARGE, INT, peer(), 9);
      unmatched.cancel();
      assertTrue(unmatched.waitStatus().isCancelled());
      assertHolds(to, new int[LARGE]);
    }
  }

  @Case
  static void persistentSynchronousSendsWaitAndReadAnew() throws MPIException {
    try (DeviceBuffer from = holding(new int[LARGE]);
        DeviceBuffer to = holding(new int[LARGE]);
        Prequest send = WORLD.sSendInit(from, LARGE, INT, peer(), 0);
        Prequest receive = WORLD.recvInit(to, LARGE, INT, peer(), 0)) {
      for (int round = 1; round <= 3; round++) {
        from.copyFrom(valuesOf(10 * round + rank(), LARGE));
        send.start();
        WORLD.barrier();
        assertFalse(send.test());
        WORLD.barrier();
        receive.start();
        Request.waitAll(new Request[] {send, receive});
        assertHolds(to, valuesOf(10 * round + peer(), LARGE));
      }
    }
  }

  /** The receive runs ahead of the send, and would overwrite what that has yet to read. */
  @Case
  static void anExchangeInPlaceSendsASnapshot() throws MPIException {
    int count = 8 * CHUNK_INTS;
    int shift = 4 * CHUNK_INTS;
    try (DeviceBuffer whole = holding(valuesOf(rank(), shift + count))) {
      DeviceBuffer upper = whole.slice(4L * shift, 4L * count);
      WORLD.sendRecv(whole, count, INT, peer(), 0, upper, count, INT, peer(), 0);
      assertHolds(upper, valuesOf(peer(), count));
      WORLD.sendRecvReplace(upper, count, INT, peer(), 0, peer(), 0);
      assertHolds(upper, valuesOf(rank(), count));
    }
  }
}
