package tutti.tests.buffers;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;
import static tutti.tests.buffers.Scene.SELF;
import static tutti.tests.buffers.Scene.WORLD;
import static tutti.tests.buffers.Scene.column;
import static tutti.tests.buffers.Scene.nextLine;
import static tutti.tests.buffers.Scene.rank;
import static tutti.tests.buffers.Scene.refused;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import tutti.tests.launch.Case;

/** Receives that share bytes with pending ones, and those that only seem to. */
final class Overlaps {
  private static final String OVERLAPS = "overlaps";

  private Overlaps() {}

  private static void give(int tag, int... values) throws MPIException {
    SELF.send(values, values.length, MPI.INT, 0, tag);
  }

  private static void withdraw(Request receive) throws MPIException {
    receive.cancel();
    receive.waitFor();
  }

  @Case
  static void evenIfTheFirstHasItsMessage() throws MPIException {
    int[] room = new int[2];
    String first = nextLine();
    Request pending = SELF.iRecv(room, 2, MPI.INT, 0, 1);
    give(1, 1, 2);
    give(2, 3);
    SELF.probe(0, 2);
    String second = nextLine();
    String text = refused(() -> SELF.recv(IntBuffer.wrap(room, 1, 1).slice(), 1, MPI.INT, 0, 2));
    assertEquals(
        text,
        "MPI_ERR_BUFFER: recv on rank %d: the receive buffer at %s overlaps, at its byte 0, that of the iRecv at %s, which is still pending; complete that first, or give each its own buffer"
            .formatted(rank(), second, first));
    pending.waitFor();
    assertEquals(room, new int[] {1, 2});
    SELF.recv(room, 1, MPI.INT, 0, 2);
    assertEquals(room, new int[] {3, 2});
  }

  @Case
  static void viewsOfOneMemory() throws MPIException {
    ByteBuffer bytes = MPI.newByteBuffer(16);
    Request low = SELF.iRecv(bytes.asIntBuffer(), 2, MPI.INT, 0, 0);
    refused(() -> SELF.iRecv(MPI.slice(bytes, 7), 1, MPI.BYTE, 0, 0), OVERLAPS);
    withdraw(SELF.iRecv(MPI.slice(bytes, 8), 8, MPI.BYTE, 0, 0));
    withdraw(SELF.iRecv(bytes.clear(), 0, MPI.BYTE, 0, 0));
    SELF.recv(bytes, 16, MPI.BYTE, MPI.PROC_NULL, 0);
    low.cancel();
    low.free();
    withdraw(SELF.iRecv(bytes, 16, MPI.BYTE, 0, 0));
  }

  @Case
  static void tenThousandColumnsOfOneMatrix() throws MPIException {
    int columns = 10_000;
    int[] matrix = new int[3 * columns];
    Datatype column = column(3, columns, MPI.INT);
    Request[] receives = new Request[columns];
    for (int i = 0; i < columns; i++) {
      receives[i] = SELF.iRecv(IntBuffer.wrap(matrix).position(i).slice(), 1, column, 0, 0);
    }
    IntBuffer last = IntBuffer.wrap(matrix).position(matrix.length - 1).slice();
    refused(() -> SELF.iRecv(last, 1, MPI.INT, 0, 0), OVERLAPS);
    for (int i = 0; i < columns; i++) {
      give(0, i, i, i);
    }
    Request.waitAll(receives);
    assertEquals(matrix[matrix.length - 1], columns - 1);
  }

  /** Runs of a byte and of several pages come and go, and a set of bits says who is right. */
  @Case
  static void randomVectorsAgainstABitSet() throws MPIException {
    record Posted(Request request, BitSet bytes) {}
    Random random = new Random(rank());
    byte[] memory = new byte[400_000];
    BitSet taken = new BitSet();
    List<Posted> pending = new ArrayList<>();
    for (int step = 0; step < 2000; step++) {
      int run = 1 + random.nextInt(random.nextBoolean() ? 8 : 9000);
      int runs = 1 + random.nextInt(5);
      int stride = run + random.nextInt(9000);
      int start = random.nextInt(memory.length - runs * stride);
      BitSet bytes = new BitSet();
      for (int i = 0; i < runs; i++) {
        bytes.set(start + i * stride, start + i * stride + run);
      }
      Datatype type = Datatype.createVector(runs, run, stride, MPI.BYTE);
      type.commit();
      ByteBuffer room = ByteBuffer.wrap(memory).position(start).slice();
      if (taken.intersects(bytes)) {
        refused(() -> SELF.iRecv(room, 1, type, 0, 0), OVERLAPS);
      } else {
        pending.add(new Posted(SELF.iRecv(room, 1, type, 0, 0), bytes));
        taken.or(bytes);
      }
      type.free();
      while (pending.size() > (step == 1999 ? 0 : 15)) {
        Posted gone = pending.remove(random.nextInt(pending.size()));
        withdraw(gone.request);
        taken.andNot(gone.bytes);
      }
    }
  }

  @Case
  static void aRefusedCallLosesNothing() throws Exception {
    int[] room = new int[1];
    Prequest again = SELF.recvInit(room, 1, MPI.INT, 0, 3);
    Request pending = SELF.iRecv(room, 1, MPI.INT, 0, 1);
    refused(again::start, OVERLAPS);
    refused(() -> SELF.sendRecv(new int[1], 1, MPI.INT, 0, 2, room, 1, MPI.INT, 0, 2), OVERLAPS);
    assertNull(SELF.iProbe(0, 2));

    give(2, 20);
    Message message = new Message();
    message.mProbe(0, 2, SELF);
    refused(() -> message.mRecv(room, 1, MPI.INT), OVERLAPS);
    assertFalse(message.isNull());

    String name = Files.createTempFile("overlaps", null).toString();
    File file = new File(SELF, name, MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
    refused(() -> file.iRead(room, 1, MPI.INT), OVERLAPS);
    assertEquals(file.getPosition(), 0);
    file.close();

    withdraw(pending);
    message.mRecv(room, 1, MPI.INT);
    assertEquals(room[0], 20);
    again.start();
    give(3, 30);
    again.waitFor();
    assertEquals(room[0], 30);
    again.free();
  }

  @Case
  static void aCollectiveFailsOnItsPeerTooAndWritesNothing() throws MPIException {
    for (int count : new int[] {1, Scene.LARGE}) {
      int[] room = new int[count];
      int[] ones = new int[count];
      ones[0] = 1;
      if (rank() == 0) {
        Request pending = SELF.iRecv(room, 1, MPI.INT, 0, 0);
        refused(() -> WORLD.allReduce(ones, room, count, MPI.INT, MPI.SUM), OVERLAPS);
        refused(() -> WORLD.bcast(room, count, MPI.INT, 1), OVERLAPS);
        assertEquals(room[0], 0);
        withdraw(pending);
      } else {
        refused(() -> WORLD.allReduce(ones, room, count, MPI.INT, MPI.SUM), "rank 0: ", OVERLAPS);
        refused(() -> WORLD.bcast(ones, count, MPI.INT, 1), "rank 0: ", OVERLAPS);
      }
      WORLD.allReduce(ones, room, count, MPI.INT, MPI.SUM);
      assertEquals(room[0], 2);
    }
  }

  /** Whichever thread comes second is refused, and ends the other's wait. */
  @Case
  static void twoThreadsInBlockingReceives() throws Exception {
    int[] room = new int[1];
    Callable<String> receive =
        () -> {
          try {
            SELF.recv(room, 1, MPI.INT, 0, 0);
            return "";
          } catch (MPIException refusal) {
            give(0, 5);
            return refusal.getMessage();
          }
        };
    FutureTask<String> other = new FutureTask<>(receive);
    new Thread(other).start();
    String said = receive.call() + other.get();
    assertTrue(said.contains("that of the recv at Overlaps.java:"), said);
    assertEquals(room[0], 5);
  }

  @Case
  static void aPendingCollectiveHoldsItsOutput() throws MPIException {
    int[] room = new int[2];
    Request gather = WORLD.iAllGather(new int[1], 1, MPI.INT, room, 1, MPI.INT);
    refused(() -> SELF.iRecv(room, 1, MPI.INT, 0, 0), "iAllGather at");
    gather.waitFor();
  }
}
