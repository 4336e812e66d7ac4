package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.direct;
import static tutti.tests.behaviour.Ints.filled;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.PEER;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;
import static tutti.tests.behaviour.World.committed;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import tutti.tests.launch.Case;

/** Derived datatypes in point-to-point calls, and packing by hand. Two ranks. */
final class DerivedTransfers {
  private DerivedTransfers() {}

  /** These are large enough to be packed as they travel, in fragments that end inside a block. */
  @Case
  static void largeMessagesWithGapsTouchOnlyTheirBlocks() throws MPIException {
    int blocks = 40_000;
    Datatype type = committed(Datatype.createVector(blocks, 3, 5, MPI.INT));
    int length = 5 * blocks;
    for (Ints kind : Ints.values()) {
      Object from = kind.of(ramp(length, 0));
      Object to = kind.of(blank(length));
      for (int sender = 0; sender < 2; sender++) {
        if (RANK == sender) {
          WORLD.send(from, 1, type, PEER, 0);
        } else {
          WORLD.recv(to, 1, type, PEER, 0);
        }
      }
      assertInts(to, IntStream.range(0, length).map(i -> i % 5 < 3 ? i : GAP).toArray());

      int arrives = 3 * blocks / 2 + 1;
      Object partly = kind.of(blank(length));
      WORLD.sendRecv(from, arrives, MPI.INT, PEER, 0, partly, 1, type, PEER, 0);
      assertInts(
          partly,
          IntStream.range(0, length)
              .map(i -> i % 5 < 3 && i / 5 * 3 + i % 5 < arrives ? i / 5 * 3 + i % 5 : GAP)
              .toArray());

      Object own = kind.of(filled(length, RANK));
      WORLD.sendRecvReplace(own, 1, type, PEER, 0, PEER, 0);
      assertInts(own, IntStream.range(0, length).map(i -> i % 5 < 3 ? PEER : RANK).toArray());

      Object cut = kind.of(blank(2 * length));
      assertError(
          MPI.ERR_TRUNCATE,
          "sendRecv",
          () -> WORLD.sendRecv(from, length, MPI.INT, PEER, 0, cut, 1, type, PEER, 0),
          "is longer than");
      int[] outside = Ints.in(cut);
      IntStream.range(0, length).filter(i -> i % 5 < 3).forEach(i -> outside[i] = GAP);
      assertInts(outside, blank(2 * length));
    }
  }

  @Case
  static void largeMessagesWithGapsMayBeRestartedCancelledAndClaimed() throws MPIException {
    Datatype type = committed(Datatype.createVector(LARGE, 1, 2, MPI.INT));
    int[] evens = IntStream.range(0, 2 * LARGE).map(i -> i % 2 == 0 ? i : GAP).toArray();
    IntBuffer from = direct(blank(2 * LARGE));
    IntBuffer to = direct(blank(2 * LARGE));
    Prequest send = WORLD.sendInit(from, 1, type, PEER, 0);
    Prequest receive = WORLD.recvInit(to, 1, type, PEER, 0);
    receive.start();
    receive.cancel();
    assertTrue(receive.waitStatus().isCancelled());
    WORLD.barrier();

    from.put(0, ramp(2 * LARGE, 0));
    receive.start();
    send.start();
    receive.waitFor();
    send.waitFor();
    assertInts(to, evens);

    from.put(0, filled(2 * LARGE, RANK));
    send.start();
    Message message = new Message();
    message.mProbe(PEER, 0, WORLD);
    int[] claimed = blank(2 * LARGE);
    message.mRecv(claimed, 1, type);
    send.waitFor();
    assertInts(claimed, IntStream.of(evens).map(even -> even == GAP ? GAP : PEER).toArray());
    send.free();
    receive.free();
  }

  /** Sends with a type, receives the ints back into their places, and checks both directions. */
  private static void assertSelects(Datatype type, int count, int origin, int... places)
      throws MPIException {
    type.commit();
    int length = Math.max(origin, IntStream.of(places).max().orElse(0)) + 1;
    int[] expected = blank(length);
    IntStream.of(places).forEach(place -> expected[place] = place);
    for (Ints kind : List.of(Ints.HEAP, Ints.DIRECT)) {
      IntBuffer from = MPI.slice((IntBuffer) kind.of(ramp(length, 0)), origin);
      IntBuffer whole = (IntBuffer) kind.of(blank(length));
      int[] flat = new int[places.length];
      WORLD.sendRecv(from, count, type, PEER, 0, flat, flat.length, MPI.INT, PEER, 0);
      assertInts(flat, places);
      IntBuffer to = MPI.slice(whole, origin);
      Request receive = WORLD.iRecv(to, count, type, PEER, 0);
      WORLD.send(flat, flat.length, MPI.INT, PEER, 0);
      assertEquals(receive.waitStatus().getCount(type), count);
      assertInts(whole, expected);
    }
  }

  @Case
  static void stridesAndDisplacementsHaveTheirUnits() throws Exception {
    Datatype two = Datatype.createContiguous(2, MPI.INT);
    int[] lengths = {2, 1};
    assertSelects(Datatype.createVector(2, 1, 2, two), 1, 0, 0, 1, 4, 5);
    assertSelects(Datatype.createHVector(2, 1, 12, two), 2, 0, 0, 1, 3, 4, 5, 6, 8, 9);
    assertSelects(
        Datatype.createIndexed(lengths, new int[] {2, 0, 99}, two), 1, 0, 4, 5, 6, 7, 0, 1);
    assertSelects(Datatype.createHIndexed(lengths, new int[] {12, 4, 99}, MPI.INT), 1, 0, 3, 4, 1);
    Datatype[] members = {MPI.INT, two, MPI.DOUBLE};
    assertSelects(Datatype.createStruct(lengths, new int[] {0, 16, 99}, members), 1, 0, 0, 1, 4, 5);
    assertSelects(Datatype.createResized(MPI.INT, 0, 12), 3, 0, 0, 3, 6);
  }

  @Case
  static void lowerBoundShiftsContiguousData() throws Exception {
    Datatype shifted = Datatype.createIndexed(new int[] {2}, new int[] {3}, MPI.INT);
    assertSelects(shifted, 2, 0, 3, 4, 5, 6);
    int[] to = blank(6);
    BufferRules.copy(ramp(6, 0), 1, shifted, to);
    assertInts(to, GAP, GAP, GAP, 3, 4, GAP);
  }

  @Case
  static void negativeStrideReachesBackFromASlice() throws Exception {
    Datatype backwards = Datatype.createVector(3, 1, -2, MPI.INT);
    assertSelects(backwards, 1, 4, 4, 2, 0);
    assertSelects(Datatype.createHIndexed(new int[] {1}, new int[] {20}, backwards), 1, 0, 5, 3, 1);
    for (Ints kind : List.of(Ints.HEAP, Ints.DIRECT)) {
      IntBuffer tooEarly = MPI.slice((IntBuffer) kind.of(blank(5)), 3);
      assertThrows(
          IndexOutOfBoundsException.class, () -> WORLD.send(tooEarly, 1, backwards, PEER, 0));
    }
  }

  @Case
  static void resizedColumnsTransposeALargeMatrix() throws Exception {
    int n = 400;
    Datatype column = Datatype.createResized(Datatype.createVector(n, 1, n, MPI.INT), 0, 4);
    int[] places = IntStream.range(0, n * n).map(i -> i % n * n + i / n).toArray();
    assertSelects(column, n, 0, places);
    int[] half = new int[n * n / 2];
    WORLD.scatter(ramp(n * n, 0), n / 2, column, half, half.length, MPI.INT, 0);
    assertInts(half, Arrays.copyOfRange(places, RANK * half.length, (RANK + 1) * half.length));
  }

  @Case
  static void partialReceiveFillsAPrefixOfTheType() throws Exception {
    Datatype type = committed(Datatype.createVector(2, 2, 3, MPI.INT));
    for (Ints kind : Ints.values()) {
      Object to = kind.of(blank(10));
      Status status = WORLD.sendRecv(ramp(7, 1), 7, MPI.INT, PEER, 0, to, 2, type, PEER, 0);
      assertInts(to, 1, 2, GAP, 3, 4, 5, 6, GAP, 7, GAP);
      assertEquals(status.getCount(type), MPI.UNDEFINED);
      assertEquals(status.getElements(type), 7);
      assertEquals(status.getElementsX(type).getCount(), 7L);
      assertEquals(status.getCount(MPI.INT), 7);
      assertEquals(status.getCount(MPI.BYTE), 28);
      assertEquals(status.getCount(MPI.DOUBLE), MPI.UNDEFINED);
    }
  }

  @Case
  static void elementsOfAMixedTypeAreCountedOneByOne() throws Exception {
    Datatype mixed =
        committed(
            Datatype.createStruct(
                new int[] {1, 2}, new int[] {0, 8}, new Datatype[] {MPI.INT, MPI.DOUBLE}));
    Status status =
        WORLD.sendRecv(new byte[32], 32, MPI.BYTE, PEER, 0, new byte[48], 2, mixed, PEER, 0);
    assertEquals(status.getElements(mixed), 5);
    assertEquals(status.getCount(mixed), MPI.UNDEFINED);
  }

  @Case
  static void emptyTypeMovesNothing() throws Exception {
    Datatype empty = committed(Datatype.createContiguous(0, MPI.INT));
    Status status = WORLD.sendRecv(new int[0], 5, empty, PEER, 0, new int[0], 5, empty, PEER, 0);
    assertEquals(status.getCount(empty), 0);
    assertEquals(status.getElements(empty), 0);
  }

  @Case
  static void truncationKeepsGaps() throws Exception {
    Datatype type = committed(Datatype.createVector(2, 1, 2, MPI.INT));
    for (Ints kind : Ints.values()) {
      Object to = kind.of(blank(5));
      assertError(
          MPI.ERR_TRUNCATE,
          "sendRecv",
          () -> WORLD.sendRecv(ramp(3, 0), 3, MPI.INT, PEER, 0, to, 1, type, PEER, 0));
      int[] after = Ints.in(to);
      assertInts(new int[] {after[1], after[3], after[4]}, blank(3));
    }
  }

  @Case
  static void sendRecvReplaceKeepsGaps() throws Exception {
    Datatype type = committed(Datatype.createVector(2, 1, 2, MPI.INT));
    for (Ints kind : Ints.values()) {
      Object data = kind.of(filled(4, RANK));
      WORLD.sendRecvReplace(data, 1, type, PEER, 0, PEER, 0);
      assertInts(data, PEER, RANK, PEER, RANK);
    }
  }

  @Case
  static void sendRecvSendsASnapshotWhenOnlyTheReceiveHasGaps() throws Exception {
    Datatype evens = committed(Datatype.createVector(2, 1, 2, MPI.INT));
    for (Ints kind : Ints.values()) {
      Object data = kind.of(ramp(LARGE, 0));
      if (RANK == 0) {
        WORLD.sendRecv(data, LARGE, MPI.INT, 1, 0, data, 1, evens, 1, 0);
        assertInts(Arrays.copyOf(Ints.in(data), 4), GAP, 1, GAP, 3);
      } else {
        WORLD.sSend(blank(2), 2, MPI.INT, 0, 0);
        int[] to = new int[LARGE];
        WORLD.recv(to, LARGE, MPI.INT, 0, 0);
        assertInts(to, ramp(LARGE, 0));
      }
    }
  }

  @Case
  static void typeMayBeFreedInFlight() throws Exception {
    int[] expected = IntStream.range(0, 2 * LARGE).map(i -> i % 2 == 0 ? i : GAP).toArray();
    Datatype type = committed(Datatype.createVector(LARGE, 1, 2, MPI.INT));
    IntBuffer to = direct(blank(2 * LARGE));
    IntBuffer shared = direct(RANK == 0 ? expected : blank(2 * LARGE));
    Request[] requests = {
      WORLD.iRecv(to, 1, type, PEER, 0),
      WORLD.iSend(direct(ramp(2 * LARGE, 0)), 1, type, PEER, 0),
      WORLD.iBcast(shared, 1, type, 0)
    };
    type.free();
    System.gc();
    Request.waitAll(requests);
    assertInts(to, expected);
    assertInts(shared, expected);
  }

  @Case
  static void packedDataIsNativeWithNoHeader() throws Exception {
    Datatype odd = committed(Datatype.createVector(2, 1, 2, MPI.INT));
    assertEquals(WORLD.packSize(3, odd), 24);
    assertEquals(WORLD.packSize(2, MPI.DOUBLE_INT), 24);
    for (Ints kind : Ints.values()) {
      byte[] packed = new byte[17];
      assertEquals(WORLD.pack(new double[] {2.5}, 1, MPI.DOUBLE, packed, 1), 9);
      assertEquals(WORLD.pack(kind.of(4, 5, 6), 1, odd, packed, 9), 17);
      ByteBuffer view = ByteBuffer.wrap(packed).order(ByteOrder.nativeOrder());
      assertEquals(view.getDouble(1), 2.5);
      assertInts(new int[] {view.get(0), view.getInt(9), view.getInt(13)}, 0, 4, 6);
      Object to = kind.of(blank(3));
      assertEquals(WORLD.unpack(packed, 9, to, 1, odd), 17);
      assertInts(to, 4, GAP, 6);
    }
  }

  @Case
  static void packedMessagesMatchTypedOnes() throws Exception {
    byte[] packed = new byte[12];
    int[] to = new int[3];
    int length = WORLD.pack(ramp(3, RANK), 3, MPI.INT, packed, 0);
    WORLD.sendRecv(packed, length, MPI.PACKED, PEER, 0, to, 3, MPI.INT, PEER, 0);
    assertInts(to, ramp(3, PEER));
    Status status =
        WORLD.sendRecv(ramp(3, 7), 3, MPI.INT, PEER, 0, packed, 12, MPI.PACKED, PEER, 0);
    assertEquals(status.getCount(MPI.PACKED), 12);
    WORLD.unpack(packed, 0, to, 3, MPI.INT);
    assertInts(to, 7, 8, 9);
  }

  @Case
  static void packingStopsAtTheEndOfTheArray() throws Exception {
    byte[] packed = new byte[8];
    int[] one = {-1};
    for (int position : new int[] {5, 8}) {
      assertError(MPI.ERR_TRUNCATE, "pack", () -> WORLD.pack(one, 1, MPI.INT, packed, position));
      assertError(
          MPI.ERR_TRUNCATE, "unpack", () -> WORLD.unpack(packed, position, one, 1, MPI.INT));
    }
    for (int position : new int[] {-1, 9, Integer.MAX_VALUE}) {
      assertThrows(Exception.class, () -> WORLD.pack(one, 1, MPI.INT, packed, position));
      assertThrows(Exception.class, () -> WORLD.unpack(packed, position, one, 1, MPI.INT));
    }
    assertEquals(WORLD.pack(one, 0, MPI.INT, packed, 8), 8);
    assertThrows(MPIException.class, () -> WORLD.packSize(Integer.MAX_VALUE, MPI.DOUBLE));
    assertEquals(packed, new byte[8]);
    assertInts(one, -1);
  }
}
