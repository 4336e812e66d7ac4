package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static tutti.tests.gpu.DeviceInts.WORLD;
import static tutti.tests.gpu.DeviceInts.assertHolds;
import static tutti.tests.gpu.DeviceInts.assertRefused;
import static tutti.tests.gpu.DeviceInts.holding;
import static tutti.tests.gpu.DeviceInts.peer;
import static tutti.tests.gpu.DeviceInts.rank;

import java.io.IOException;
import java.nio.file.Files;
import mpi.Comm;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Win;
import tutti.Communicator;
import tutti.Reduction;
import tutti.Slice;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;

/** An empty tensor, whose address is 0, in each kind of call on two ranks. */
final class EmptyBuffers {
  private static final Datatype INT = MPI.INT;
  private static final int[] ZEROS = {0, 0};

  private EmptyBuffers() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    WORLD.setErrhandler(MPI.ERRORS_RETURN);
    new Cases().addAll(EmptyBuffers.class).run();
    MPI.Finalize();
  }

  @Case
  static void itsOwnMethods() throws MPIException {
    for (long address : new long[] {0, 12}) {
      try (DeviceBuffer empty = DeviceBuffer.wrap(address, 0)) {
        assertEquals(empty.slice(0, 0).handle(), address);
        assertEquals(empty.offset(), 0);
        empty.copyFrom(new int[0]);
        assertHolds(empty);
        assertRefused(MPI.ERR_BUFFER, "send", "holds 0", () -> WORLD.send(empty, 1, INT, 0, 0));
      }
    }
  }

  @Case
  static void messagesAndLocalCalls() throws MPIException {
    DeviceBuffer empty = DeviceBuffer.wrap(0, 0);
    assertEquals(
        WORLD.sendRecv(empty, 0, INT, peer(), 0, empty, 0, INT, peer(), 0).getSource(), peer());
    WORLD.sendRecvReplace(empty, 0, INT, peer(), 0, peer(), 0);
    try (Prequest receive = WORLD.recvInit(empty, 0, INT, peer(), 0)) {
      receive.start();
      WORLD.bSend(empty, 0, INT, peer(), 0);
      assertEquals(receive.waitStatus().getCount(INT), 0);
    }
    assertEquals(WORLD.pack(empty, 0, INT, new byte[1], 1), 1);
    assertEquals(WORLD.unpack(new byte[1], 1, empty, 0, INT), 1);
    Comm.reduceLocal(empty, empty, 0, INT, MPI.SUM);
  }

  @Case
  static void windowsAndFiles() throws MPIException, IOException {
    DeviceBuffer empty = DeviceBuffer.wrap(0, 0);
    Win win = new Win(MPI.newIntBuffer(1), 1, 1, null, WORLD);
    win.lock(MPI.LOCK_EXCLUSIVE, peer(), 0);
    win.rPut(empty, 0, INT, peer(), 0, 0, INT).waitFor();
    win.rGet(empty, 0, INT, peer(), 0, 0, INT).waitFor();
    win.unlock(peer());
    win.free();
    String name = Files.createTempFile("tutti-empty", null).toString();
    File file = new File(MPI.COMM_SELF, name, MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
    assertEquals(file.writeAt(0, empty, 0, INT).getCount(INT), 0);
    assertEquals(file.readAtAll(0, empty, 0, INT).getCount(INT), 0);
    file.close();
  }

  @Case
  static void collectivesOfNothing() throws MPIException {
    DeviceBuffer send = DeviceBuffer.wrap(0, 0);
    DeviceBuffer receive = DeviceBuffer.wrap(0, 0);
    WORLD.bcast(receive, 0, INT, 0);
    WORLD.reduce(send, receive, 0, INT, MPI.SUM, 0);
    WORLD.allReduce(send, receive, 0, INT, MPI.SUM);
    WORLD.iAllReduce(receive, 0, INT, MPI.SUM).waitFor();
    WORLD.scan(send, receive, 0, INT, MPI.SUM);
    WORLD.reduceScatterBlock(send, receive, 0, INT, MPI.SUM);
    WORLD.gather(send, 0, INT, receive, 0, INT, 0);
    WORLD.scatter(send, 0, INT, receive, 0, INT, 0);
    WORLD.allGather(send, 0, INT, receive, 0, INT);
    WORLD.allToAll(send, 0, INT, receive, 0, INT);
    WORLD.allToAllv(send, ZEROS, ZEROS, INT, receive, ZEROS, ZEROS, INT);
    Communicator.of(WORLD).allReduceInPlace(Slice.of(receive, float.class), Reduction.SUM);
    assertHolds(receive);
  }

  @Case
  static void oneRanksShareIsEmpty() throws MPIException {
    int[] counts = {0, 2};
    int count = counts[rank()];
    try (DeviceBuffer share = rank() == 0 ? DeviceBuffer.wrap(0, 0) : holding(1, 2);
        DeviceBuffer all = holding(0, 0)) {
      WORLD.allGatherv(share, count, INT, all, counts, ZEROS, INT);
      assertHolds(all, 1, 2);
      WORLD.reduceScatter(all, share, counts, INT, MPI.SUM);
      WORLD.gatherv(share, count, INT, all, counts, ZEROS, INT, 0);
      WORLD.scatterv(all, counts, ZEROS, INT, share, count, INT, 0);
      assertHolds(share, rank() == 0 ? new int[0] : new int[] {2, 4});
    }
  }
}
