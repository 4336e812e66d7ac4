package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static tutti.tests.gpu.DeviceInts.LARGE;
import static tutti.tests.gpu.DeviceInts.WORLD;
import static tutti.tests.gpu.DeviceInts.assertHolds;
import static tutti.tests.gpu.DeviceInts.assertRefused;
import static tutti.tests.gpu.DeviceInts.holding;
import static tutti.tests.gpu.DeviceInts.peer;
import static tutti.tests.gpu.DeviceInts.rank;
import static tutti.tests.gpu.DeviceInts.valuesOf;

import java.util.Map;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Case;

/** Buffers that are closed, dropped or too short. */
final class BufferLifetime {
  private interface Use {
    void run(DeviceBuffer twoInts) throws MPIException;
  }

  private static final Datatype INT = MPI.INT;
  private static final int[] ONES = {1, 1};

  private static final Map<String, Use> USES =
      Map.ofEntries(
          Map.entry("send", buf -> WORLD.send(buf, 2, INT, peer(), 0)),
          Map.entry("bSend", buf -> WORLD.bSend(buf, 2, INT, peer(), 0)),
          Map.entry("recv", buf -> WORLD.recv(buf, 2, INT, peer(), 0)),
          Map.entry("iRecv", buf -> WORLD.iRecv(buf, 2, INT, peer(), 0)),
          Map.entry("sendInit", buf -> WORLD.sendInit(buf, 2, INT, peer(), 0)),
          Map.entry("sendRecvReplace", buf -> WORLD.sendRecvReplace(buf, 2, INT, 0, 0, 0, 0)),
          Map.entry("bcast", buf -> WORLD.bcast(buf, 2, INT, 0)),
          Map.entry("iAllReduce", buf -> WORLD.iAllReduce(new int[2], buf, 2, INT, MPI.SUM)),
          Map.entry("allGatherv", buf -> WORLD.allGatherv(buf, ONES, new int[] {0, 1}, INT)),
          Map.entry("reduceLocal", buf -> Comm.reduceLocal(buf, new int[2], 2, INT, MPI.SUM)),
          Map.entry("pack", buf -> WORLD.pack(buf, 2, INT, new byte[8], 0)),
          Map.entry("unpack", buf -> WORLD.unpack(new byte[8], 0, buf, 2, INT)));

  private BufferLifetime() {}

  @Case
  static void everyCallRefusesAClosedOrShortBuffer() throws MPIException {
    DeviceBuffer closed = holding(1, 2);
    DeviceBuffer sliceOfClosed = closed.slice(0, 8);
    closed.close();
    try (DeviceBuffer open = holding(1, 2)) {
      for (Map.Entry<String, Use> entry : USES.entrySet()) {
        String call = entry.getKey();
        Use use = entry.getValue();
        assertRefused(MPI.ERR_BUFFER, call, "is a closed", () -> use.run(closed));
        assertRefused(MPI.ERR_BUFFER, call, "slice of a closed", () -> use.run(sliceOfClosed));
        assertRefused(MPI.ERR_BUFFER, call, "holds 7 bytes", () -> use.run(open.slice(0, 7)));
      }
      WORLD.allReduce(open, 2, INT, MPI.SUM);
      assertHolds(open, 2, 4);
    }
  }

  @Case
  static void callsInFlightOutliveACloseOrADrop() throws MPIException {
    DeviceBuffer to = DeviceBuffer.allocate(4L * LARGE);
    Request closedReceive = WORLD.iRecv(to, LARGE, INT, peer(), 0);
    to.close();
    Request droppedReceive = WORLD.iRecv(DeviceBuffer.allocate(4L * LARGE), LARGE, INT, peer(), 1);
    DeviceBuffer from = holding(valuesOf(rank(), LARGE));
    Request closedSend = WORLD.isSend(from, LARGE, INT, peer(), 2);
    from.close();
    System.gc();
    // These would take the place of memory that was freed too soon.
    try (DeviceBuffer first = holding(new int[LARGE]);
        DeviceBuffer second = holding(new int[LARGE])) {
      WORLD.barrier();
      WORLD.send(valuesOf(0, LARGE), LARGE, INT, peer(), 0);
      WORLD.send(valuesOf(0, LARGE), LARGE, INT, peer(), 1);
      int[] received = new int[LARGE];
      WORLD.recv(received, LARGE, INT, peer(), 2);
      Request.waitAll(new Request[] {closedReceive, droppedReceive, closedSend});
      assertEquals(received, valuesOf(peer(), LARGE));
      assertHolds(first, new int[LARGE]);
      assertHolds(second, new int[LARGE]);
    }
  }

  @Case
  static void aPersistentTransferOnAClosedBufferMovesNothing() throws MPIException {
    MPI.attachBuffer(new byte[1000]);
    DeviceBuffer buffer = holding(1);
    Prequest[] requests = {
      WORLD.recvInit(buffer, 1, INT, peer(), 0),
      WORLD.sendInit(buffer, 1, INT, peer(), 0),
      WORLD.bSendInit(buffer, 1, INT, peer(), 0)
    };
    buffer.close();
    for (Prequest request : requests) {
      assertRefused(MPI.ERR_BUFFER, "start", "closed", request::start);
      request.free();
    }
    int[] next = {7};
    WORLD.sendRecvReplace(next, 1, INT, peer(), 0, peer(), 0);
    assertEquals(next[0], 7);
    MPI.detachBuffer();
  }

  @Case
  static void aPersistentCollectiveOnAClosedBufferFailsThePeerToo() throws MPIException {
    for (int count : new int[] {2, LARGE}) {
      try (DeviceBuffer buffer = holding(new int[count])) {
        DeviceBuffer view = buffer.slice(0, buffer.bytes());
        Prequest sum = WORLD.allReduceInit(view, count, INT, MPI.SUM);
        sum.start();
        sum.waitFor();
        buffer.copyFrom(valuesOf(rank(), count));
        if (rank() == 1) {
          view.close();
        }
        sum.start();
        if (rank() == 1) {
          assertRefused(MPI.ERR_BUFFER, "waitFor", "closed", sum::waitFor);
        } else {
          assertThrows(MPIException.class, sum::waitFor);
        }
        assertHolds(buffer, valuesOf(rank(), count));
        sum.free();
      }
    }
  }
}
