package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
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

import java.util.ArrayList;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.Win;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Case;

/** Device memory in point-to-point and local calls. */
final class BufferMessages {
  private interface Send {
    void run(Object buf, int count, Datatype type, int dest, int tag) throws MPIException;
  }

  private BufferMessages() {}

  @Case
  static void everyModeOfSend() throws MPIException {
    List<Send> sends =
        List.of(
            WORLD::send,
            WORLD::sSend,
            WORLD::bSend,
            WORLD::rSend,
            (buf, count, type, dest, tag) -> WORLD.iSend(buf, count, type, dest, tag).waitFor(),
            (buf, count, type, dest, tag) -> WORLD.ibSend(buf, count, type, dest, tag).waitFor());
    MPI.attachBuffer(new byte[3 * 4 * LARGE]);
    for (int count : new int[] {0, 3, LARGE}) {
      for (Send send : sends) {
        try (DeviceBuffer from = holding(valuesOf(rank(), count));
            DeviceBuffer to = holding(new int[count])) {
          Request receive = WORLD.iRecv(to, count, MPI.INT, peer(), 0);
          WORLD.barrier();
          send.run(from, count, MPI.INT, peer(), 0);
          assertEquals(receive.waitStatus().getCount(MPI.INT), count);
          assertHolds(to, valuesOf(peer(), count));
        }
      }
    }
    MPI.detachBuffer();
  }

  /** A dynamic window is reached by messages, and the other directly. */
  @Case
  static void windowsTakeDeviceOriginsAndResults() throws MPIException {
    Win dynamic = new Win(null, WORLD);
    dynamic.attach(MPI.newIntBuffer(LARGE), LARGE);
    int[] values = valuesOf(rank(), LARGE);
    int[] spaced = new int[2 * LARGE];
    for (int i = 0; i < LARGE; i++) {
      spaced[2 * i] = 2 * values[i];
    }
    for (Win win : List.of(dynamic, new Win(MPI.newIntBuffer(LARGE), LARGE, 1, null, WORLD))) {
      try (DeviceBuffer from = holding(values);
          DeviceBuffer old = holding(new int[LARGE]);
          DeviceBuffer back = holding(new int[2 * LARGE])) {
        Datatype ints = MPI.INT;
        win.lock(MPI.LOCK_EXCLUSIVE, peer(), 0);
        win.rPut(from, LARGE, ints, peer(), 0, LARGE, ints).waitFor();
        win.rGetAccumulate(from, LARGE, ints, old, LARGE, ints, peer(), 0, LARGE, ints, MPI.SUM)
            .waitFor();
        win.rGet(back, 1, everyOther(LARGE), peer(), 0, LARGE, ints).waitFor();
        win.unlock(peer());
        assertHolds(old, values);
        assertHolds(back, spaced);
      }
      win.free();
    }
  }

  @Case
  static void thePeerMayUseHostMemory() throws MPIException {
    int[] values = valuesOf(rank(), LARGE);
    try (DeviceBuffer buffer = holding(values)) {
      WORLD.sendRecvReplace(rank() == 0 ? buffer : values, LARGE, MPI.INT, peer(), 0, peer(), 0);
      if (rank() == 1) {
        buffer.copyFrom(values);
      }
      assertHolds(buffer, valuesOf(peer(), LARGE));
    }
  }

  @Case
  static void overlappingSlicesExchangeASnapshot() throws MPIException {
    try (DeviceBuffer whole = holding(valuesOf(rank(), 4))) {
      WORLD.sendRecv(whole, 3, MPI.INT, peer(), 0, whole.slice(4, 12), 3, MPI.INT, peer(), 0);
      assertHolds(whole, 1 + rank(), 1 + peer(), 3 + peer(), 5 + peer());
    }
  }

  @Case
  static void gapsKeepWhatIsWrittenMeanwhile() throws MPIException {
    for (int count : new int[] {3, 200_000}) {
      Datatype type = everyOther(count);
      int[] expected = valuesOf(-100, 2 * count);
      try (DeviceBuffer from = holding(valuesOf(rank(), 2 * count));
          DeviceBuffer to = holding(new int[2 * count])) {
        Request receive = WORLD.iRecv(to, 1, type, peer(), 0);
        to.copyFrom(expected);
        WORLD.barrier();
        WORLD.send(from, 1, type, peer(), 0);
        receive.waitFor();
        for (int i = 0; i < 2 * count; i += 2) {
          expected[i] = 2 * i + peer() + 1;
        }
        assertHolds(to, expected);
      }
      type.free();
    }
  }

  @Case
  static void aShortMessageWritesOnlyWhatArrived() throws MPIException {
    Datatype type = everyOther(3);
    try (DeviceBuffer to = holding(9, 9, 9, 9, 9)) {
      WORLD.sendRecv(new int[] {1}, 1, MPI.INT, peer(), 0, to, 5, MPI.INT, peer(), 0);
      assertHolds(to, 1, 9, 9, 9, 9);
      WORLD.sendRecv(new int[] {2, 3}, 2, MPI.INT, peer(), 0, to, 1, type, peer(), 0);
      assertHolds(to, 2, 9, 3, 9, 9);
      WORLD.recv(to, 5, MPI.INT, MPI.PROC_NULL, 0);
      Request unmatched = WORLD.iRecv(to, 5, MPI.INT, peer(), 1);
      unmatched.cancel();
      assertTrue(unmatched.waitStatus().isCancelled());
      assertHolds(to, 2, 9, 3, 9, 9);
    }
    type.free();
  }

  @Case
  static void aClaimedMessageOutlivesARefusedBuffer() throws MPIException {
    Request send = WORLD.iSend(new int[] {4, 5}, 2, MPI.INT, peer(), 0);
    Message message = new Message();
    message.mProbe(peer(), 0, WORLD);
    try (DeviceBuffer to = holding(0, 0)) {
      assertRefused(
          MPI.ERR_BUFFER, "mRecv", "holds 4", () -> message.mRecv(to.slice(0, 4), 2, MPI.INT));
      Status status = message.mRecv(to, 2, MPI.INT);
      assertEquals(status.getSource(), peer());
      assertHolds(to, 4, 5);
    }
    send.waitFor();
  }

  @Case
  static void persistentRequestsReadAnewAtEachStart() throws MPIException {
    try (DeviceBuffer from = holding(0);
        DeviceBuffer to = holding(0)) {
      Prequest[] both = {
        WORLD.recvInit(to, 1, MPI.INT, peer(), 0), WORLD.sendInit(from, 1, MPI.INT, peer(), 0)
      };
      for (int round = 1; round <= 3; round++) {
        from.copyFrom(new int[] {10 * round + rank()});
        Prequest.startAll(both);
        Request.waitAll(both);
        assertHolds(to, 10 * round + peer());
      }
      both[0].free();
      both[1].free();
    }
  }

  @Case
  static void moreReceivesThanPinnedChunks() throws MPIException {
    int count = 100;
    try (DeviceBuffer from = holding(valuesOf(rank(), count));
        DeviceBuffer to = holding(new int[count])) {
      List<Request> requests = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        requests.add(WORLD.iRecv(to.slice(4L * i, 4), 1, MPI.INT, peer(), i));
      }
      for (int i = 0; i < count; i++) {
        requests.add(WORLD.iSend(from.slice(4L * i, 4), 1, MPI.INT, peer(), i));
      }
      Request.waitAll(requests.toArray(Request[]::new));
      assertHolds(to, valuesOf(peer(), count));
    }
  }

  @Case
  static void packAndUnpack() throws MPIException {
    Datatype type = everyOther(2);
    try (DeviceBuffer buffer = holding(1, 2, 3, 4)) {
      byte[] packed = new byte[11];
      assertEquals(WORLD.pack(buffer, 1, type, packed, 3), 11);
      int[] host = new int[2];
      WORLD.unpack(packed, 3, host, 2, MPI.INT);
      assertEquals(host, new int[] {1, 3});
      assertEquals(WORLD.unpack(packed, 3, buffer.slice(4, 12), 1, type), 11);
      assertHolds(buffer, 1, 1, 3, 3);
    }
    type.free();
  }

  @Case
  static void reduceLocalInAnyMixOfMemory() throws MPIException {
    try (DeviceBuffer buffer = holding(1, 2, 3)) {
      int[] host = {10, 20, 30};
      Comm.reduceLocal(buffer, host, 3, MPI.INT, MPI.SUM);
      assertEquals(host, new int[] {11, 22, 33});
      Comm.reduceLocal(host, buffer, 3, MPI.INT, MPI.SUM);
      assertHolds(buffer, 12, 24, 36);
      Comm.reduceLocal(buffer, buffer.slice(4, 8), 2, MPI.INT, MPI.SUM);
      assertHolds(buffer, 12, 36, 60);
    }
  }
}
