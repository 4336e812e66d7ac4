package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.filled;
import static tutti.tests.behaviour.Ints.padded;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Scratch.PATH;
import static tutti.tests.behaviour.Scratch.contents;
import static tutti.tests.behaviour.Scratch.holding;
import static tutti.tests.behaviour.Scratch.stripe;
import static tutti.tests.behaviour.Scratch.striped;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;
import static tutti.tests.behaviour.World.committed;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;
import tutti.tests.launch.Case;

/** A file's reads and writes in every form. */
final class FileTransfers {
  private FileTransfers() {}

  /** Random owners for each int, some nobody's, against a model. Windows cut through ints. */
  @Case
  static void randomViewsLeaveHolesAndStopAtTheEnd() throws Exception {
    for (int seed = 0; seed < 36; seed++) {
      Random random = new Random(seed);
      int tile = 1 + random.nextInt(60);
      int[] owners = random.ints(tile, 0, SIZE + 1).toArray();
      int[] places = IntStream.range(0, tile).filter(i -> owners[i] == RANK).toArray();
      int tiles = 1 + random.nextInt(8);
      int lead = random.nextInt(50);
      int[] expected = blank(lead + tile * tiles);
      String window = String.valueOf(37 + random.nextInt(400));
      String nodes = String.valueOf(1 + random.nextInt(SIZE));
      File file = holding(expected, "cb_buffer_size", window, "cb_nodes", nodes);
      Datatype mine = Datatype.createIndexed(filled(places.length, 1), places, MPI.INT);
      file.setView(
          4L * lead, MPI.INT, committed(Datatype.createResized(mine, 0, 4 * tile)), "native");
      int[] own = new int[places.length * tiles];
      Arrays.setAll(own, i -> lead + i / places.length * tile + places[i % places.length]);
      Arrays.setAll(expected, i -> i >= lead && owners[(i - lead) % tile] < SIZE ? i : GAP);
      Ints kind = List.of(Ints.values()).get((seed + RANK) % 3);
      int form = seed / 3 % 4;
      Status wrote =
          switch (form) {
            case 0 -> file.write(kind.of(own), own.length, MPI.INT);
            case 1 -> file.iWriteAtAll(0, kind.of(own), own.length, MPI.INT).waitStatus();
            default -> file.writeAll(kind.of(own), own.length, MPI.INT);
          };
      assertEquals(wrote.getCount(MPI.INT), own.length, "seed " + seed);
      assertInts(contents(file), expected);

      int end = random.nextInt(expected.length + 1);
      file.setSize(4L * end);
      int[] left = Arrays.stream(own).filter(i -> i < end).toArray();
      Object got = kind.of(blank(own.length));
      Status read =
          switch (form) {
            case 0 -> file.iReadAt(0, got, own.length, MPI.INT).waitStatus();
            case 1 -> file.readAt(0, got, own.length, MPI.INT);
            case 2 -> file.iReadAtAll(0, got, own.length, MPI.INT).waitStatus();
            default -> file.readAtAll(0, got, own.length, MPI.INT);
          };
      assertEquals(read.getCount(MPI.INT), left.length, "seed " + seed);
      assertInts(got, padded(left, own.length));
      file.close();
    }
  }

  @Case
  static void largeStripes() throws Exception {
    for (Ints kind : List.of(Ints.ARRAY, Ints.DIRECT)) {
      File file = holding(new int[0], "collective_buffering", "true");
      stripe(file, 1024);
      int[] own = striped(1024, 700 * 1024);
      file.writeAll(kind.of(own), own.length, MPI.INT);
      assertInts(contents(file), ramp(own.length * SIZE, 0));
      Object together = kind.of(blank(own.length + 9));
      assertEquals(
          file.readAtAll(0, together, own.length + 9, MPI.INT).getCount(MPI.INT), own.length);
      assertInts(together, padded(own, own.length + 9));
      Object alone = kind.of(blank(own.length + 9));
      assertEquals(file.readAt(0, alone, own.length + 9, MPI.INT).getCount(MPI.INT), own.length);
      assertInts(alone, padded(own, own.length + 9));
      file.close();
    }
  }

  /** Each window is wanted several times over, which is more than an aggregator holds at once. */
  @Case
  static void allReadTheSameRuns() throws Exception {
    File file = holding(ramp(4000, 0), "cb_buffer_size", "1000");
    Datatype three = Datatype.createContiguous(3, MPI.INT);
    file.setView(0, MPI.INT, committed(Datatype.createResized(three, 0, 16)), "native");
    int[] got = blank(3000);
    file.readAll(got, got.length, MPI.INT);
    assertInts(got, IntStream.range(0, 4000).filter(i -> i % 4 < 3).toArray());
    file.close();
  }

  @Case
  static void gapsInMemory() throws Exception {
    File file = holding(new int[0]);
    Datatype everyOther = committed(Datatype.createVector(3, 1, 2, MPI.INT));
    file.writeAtAll(0, ramp(5, 0), RANK == 0 ? 1 : 0, everyOther);
    assertInts(contents(file), 0, 2, 4);
    int[] got = blank(5);
    Status status = file.readAt(4, got, 1, everyOther);
    assertInts(got, 2, GAP, 4, GAP, GAP);
    assertEquals(status.getElements(everyOther), 2);
    assertEquals(status.getCount(everyOther), MPI.UNDEFINED);
    assertEquals(status.getError(), MPI.SUCCESS);
    file.close();
  }

  @Case
  static void external32HoldsHalvesBigEndian() throws Exception {
    File file = holding(new int[0]);
    file.setView(0, MPI.FLOAT16, MPI.FLOAT16, "external32");
    file.writeAll(new short[] {0x3c01}, RANK == 0 ? 1 : 0, MPI.FLOAT16);
    WORLD.barrier();
    assertEquals(Files.readAllBytes(PATH), new byte[] {0x3c, 1});
    file.close();
  }

  @Case
  static void external32IsBigEndianAndPacked() throws Exception {
    File file = holding(new int[0]);
    file.setView(0, MPI.BYTE, MPI.BYTE, "external32");
    Datatype[] members = {MPI.BYTE, MPI.SHORT_INT, MPI.FLOAT_COMPLEX, MPI.DOUBLE};
    Datatype record =
        committed(Datatype.createStruct(filled(4, 1), new int[] {0, 4, 12, 24}, members));
    ByteBuffer memory = MPI.newByteBuffer(64);
    ByteBuffer expected = ByteBuffer.allocate(46);
    for (int at = 0; at < 64; at += 32) {
      memory.put(at, (byte) 1).putShort(at + 4, (short) 2).putInt(at + 8, at + 3);
      memory.putFloat(at + 12, 4).putFloat(at + 16, 5).putDouble(at + 24, 6);
      expected
          .put((byte) 1)
          .putShort((short) 2)
          .putInt(at + 3)
          .putFloat(4)
          .putFloat(5)
          .putDouble(6);
    }
    file.writeAll(memory, RANK == 0 ? 2 : 0, record);
    assertEquals(Files.readAllBytes(PATH), expected.array());
    ByteBuffer back = MPI.newByteBuffer(64);
    file.iReadAt(0, back, 2, record).waitFor();
    assertEquals(back, memory);

    Datatype tile = committed(Datatype.createResized(MPI.INT, 0, 4 * SIZE));
    file.setView(4L * RANK, MPI.INT, tile, "external32");
    int[] own = striped(1, 20);
    file.writeAll(own, 20, MPI.INT);
    assertInts(own, striped(1, 20));
    assertEquals(ByteBuffer.wrap(Files.readAllBytes(PATH)).getInt(4 * 17), 17);
    int[] got = blank(20);
    file.readAtAll(0, got, 20, MPI.INT);
    assertInts(got, own);
    file.close();
  }

  /** Rank 0 starts them all before any other rank starts one. */
  @Case
  static void nonBlockingCollectivesWaitForNoPeer() throws Exception {
    File file = holding(new int[0], "cb_buffer_size", "64");
    stripe(file, 2);
    int[] own = striped(2, 120);
    Request[] requests = new Request[3];
    if (RANK != 0) {
      WORLD.barrier();
    }
    for (int i = 0; i < 3; i++) {
      requests[i] = file.iWriteAll(Arrays.copyOfRange(own, 30 * i, 30 * i + 30), 30, MPI.INT);
    }
    assertEquals(file.getPosition(), 90);
    if (RANK == 0) {
      assertFalse(requests[0].test());
      WORLD.barrier();
    }
    file.writeAllBegin(Arrays.copyOfRange(own, 90, 120), 30, MPI.INT);
    Request.waitAll(requests);
    assertEquals(file.writeAllEnd(own).getCount(MPI.INT), 30);
    assertNull(file.writeAllEnd(own));
    assertInts(contents(file), ramp(120 * SIZE, 0));
    file.close();
  }

  @Case
  static void aWriteProceedsOutsideMpiAndSurvivesInterrupts() throws Exception {
    File file = holding(new int[0]);
    if (RANK == 0) {
      Request request = file.iWrite(ramp(LARGE, 0), LARGE, MPI.INT);
      while (Files.size(PATH) < 4L * LARGE) {
        Thread.sleep(1);
      }
      request.waitFor();
      Thread.currentThread().interrupt();
      file.write(ramp(1, LARGE), 1, MPI.INT);
      assertTrue(Thread.interrupted());
      file.iWrite(ramp(LARGE, LARGE + 1), LARGE, MPI.INT).free();
    }
    assertInts(contents(file), ramp(2 * LARGE + 1, 0));
    file.close();
  }

  /** The other ranks are outside MPI until the last one has written. */
  @Case
  static void theSharedPointerNeedsNoPeer() throws Exception {
    File file = holding(new int[0]);
    file.setView(0, MPI.INT, MPI.INT, "native");
    while (RANK != SIZE - 1 && Files.size(PATH) == 0) {
      Thread.sleep(1);
    }
    for (int i = 0; i < 50; i += 2) {
      file.writeShared(ramp(1, 50 * RANK + i), 1, MPI.INT);
      file.iWriteShared(ramp(1, 50 * RANK + i + 1), 1, MPI.INT).waitFor();
    }
    assertInts(Arrays.stream(contents(file)).sorted().toArray(), ramp(50 * SIZE, 0));
    assertEquals(file.getPositionShared(), 50L * SIZE);
    assertEquals(file.getPosition(), 0);
    file.close();
  }

  @Case
  static void orderedAccessesGoByRank() throws Exception {
    File file = holding(new int[0]);
    file.setView(0, MPI.INT, MPI.INT, "native");
    int[] own = ramp(RANK, RANK * (RANK - 1) / 2);
    file.writeOrdered(own, RANK, MPI.INT);
    int total = SIZE * (SIZE - 1) / 2;
    assertInts(contents(file), ramp(total, 0));
    file.seekShared(-total, MPI.SEEK_CUR);
    int[] got = blank(RANK);
    file.readOrderedBegin(got, RANK, MPI.INT);
    assertEquals(file.readOrderedEnd(got).getCount(MPI.INT), RANK);
    assertInts(got, own);
    assertEquals(file.readShared(new int[1], 1, MPI.INT).getCount(MPI.INT), 0);
    file.close();
  }

  /** Two threads of every rank overwrite the same scattered ints, and never see a mixture. */
  @Case
  static void atomicAccessesAreWhole() throws Exception {
    File file = holding(new int[600]);
    file.setView(0, MPI.INT, committed(Datatype.createResized(MPI.INT, 0, 8)), "native");
    file.setAtomicity(true);
    assertTrue(file.getAtomicity());
    FutureTask<Boolean> other = new FutureTask<>(() -> overwrite(file, 100 + RANK), true);
    new Thread(other).start();
    overwrite(file, RANK);
    other.get();
    file.close();
  }

  private static void overwrite(File file, int value) {
    int[] got = new int[300];
    try {
      for (int i = 0; i < 40; i++) {
        file.writeAt(0, filled(300, value), 300, MPI.INT);
        file.iReadAt(0, got, 300, MPI.INT).waitFor();
        assertInts(got, filled(300, got[0]));
      }
    } catch (MPIException e) {
      throw new IllegalStateException(e);
    }
  }
}
