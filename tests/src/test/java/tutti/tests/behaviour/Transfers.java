package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.PEER;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import tutti.tests.launch.Case;

/** Messages of every length between every kind of container. Two ranks. */
final class Transfers {
  private Transfers() {}

  /** Counts on both sides of each power of two, where a transport may change its protocol. */
  private static int[] counts() {
    return IntStream.rangeClosed(0, 18)
        .flatMap(power -> IntStream.of((1 << power) - 1, 1 << power, (1 << power) + 1))
        .distinct()
        .toArray();
  }

  @Case
  static void expectedMessagesOfEverySize() throws Exception {
    for (int count : counts()) {
      for (Ints kind : List.of(Ints.ARRAY, Ints.DIRECT)) {
        for (Ints other : List.of(Ints.ARRAY, Ints.DIRECT)) {
          Object to = other.of(blank(count + 2));
          Request receive = WORLD.iRecv(to, count + 1, MPI.INT, PEER, 0);
          WORLD.barrier();
          WORLD.send(kind.of(ramp(count, RANK)), count, MPI.INT, PEER, 0);
          assertEquals(receive.waitStatus().getCount(MPI.INT), count);
          assertInts(to, Ints.padded(ramp(count, PEER), count + 2));
        }
      }
    }
  }

  @Case
  static void unexpectedMessagesOfEverySize() throws Exception {
    for (int count : counts()) {
      for (Ints kind : Ints.values()) {
        Object to = kind.of(blank(count + 2));
        Object from = (RANK == 0 ? Ints.ARRAY : Ints.DIRECT).of(ramp(count, RANK));
        Request send = WORLD.iSend(from, count, MPI.INT, PEER, 0);
        assertEquals(WORLD.probe(PEER, 0).getCount(MPI.INT), count);
        assertEquals(WORLD.recv(to, count + 1, MPI.INT, PEER, 0).getCount(MPI.INT), count);
        assertInts(to, Ints.padded(ramp(count, PEER), count + 2));
        send.waitFor();
      }
    }
  }

  @Case
  static void oddLengthsAtOddAddresses() throws Exception {
    for (int length : new int[] {1, 7, 93, 8191, 8257, 70_001, 1_000_003}) {
      byte[] bytes = new byte[length + 3];
      new Random(length).nextBytes(bytes);
      ByteBuffer middle = MPI.slice(MPI.newByteBuffer(length + 1), 1);
      byte[] back = Arrays.copyOf(Arrays.copyOf(bytes, 3), length + 3);
      if (RANK == 0) {
        WORLD.send(MPI.slice(bytes, 3), length, MPI.BYTE, 1, 0);
        WORLD.recv(MPI.slice(back, 3), length, MPI.BYTE, 1, 0);
        assertTrue(Arrays.equals(back, bytes), length + " bytes");
      } else {
        WORLD.recv(middle, length, MPI.BYTE, 0, 0);
        WORLD.send(middle, length, MPI.BYTE, 0, 0);
      }
    }
  }

  @Case
  static void shortMessageLeavesTheRestUntouched() throws Exception {
    for (Ints kind : Ints.values()) {
      for (int count : new int[] {0, 2, 70_000}) {
        Object to = kind.of(blank(LARGE));
        Status status =
            WORLD.sendRecv(ramp(count, 1), count, MPI.INT, PEER, 0, to, LARGE, MPI.INT, PEER, 0);
        assertEquals(status.getCount(MPI.INT), count);
        assertInts(to, Ints.padded(ramp(count, 1), LARGE));
      }
    }
  }

  @Case
  static void truncationWritesNothingBeyondTheCount() throws Exception {
    int[][] sentAndRoom = {{1, 0}, {4, 3}, {1500, 1499}, {LARGE, 0}, {LARGE, 2}, {LARGE, 100_000}};
    for (int[] pair : sentAndRoom) {
      for (Ints kind : Ints.values()) {
        truncate(kind, pair[0], pair[1], false);
        truncate(kind, pair[0], pair[1], true);
      }
    }
  }

  private static void truncate(Ints kind, int sent, int room, boolean expected) throws Exception {
    Object to = kind.of(blank(sent + 1));
    Request receive = expected ? WORLD.iRecv(to, room, MPI.INT, PEER, 0) : null;
    WORLD.barrier();
    Request send = WORLD.iSend(kind.of(ramp(sent, 1)), sent, MPI.INT, PEER, 0);
    if (expected) {
      assertError(MPI.ERR_TRUNCATE, "waitFor", receive::waitFor);
      assertTrue(receive.isNull());
    } else {
      WORLD.probe(PEER, 0);
      assertError(MPI.ERR_TRUNCATE, "recv", () -> WORLD.recv(to, room, MPI.INT, PEER, 0), 4 * room);
    }
    send.waitFor();
    assertInts(Arrays.copyOfRange(Ints.in(to), room, sent + 1), blank(sent + 1 - room));
    int[] next = {RANK};
    WORLD.sendRecvReplace(next, 1, MPI.INT, PEER, 0, PEER, 0);
    assertInts(next, PEER);
  }

  @Case
  static void sendsToSelf() throws Exception {
    for (Comm comm : List.of(WORLD, MPI.COMM_SELF)) {
      int me = comm.getRank();
      for (int count : new int[] {0, 1, 5000, LARGE}) {
        for (Ints kind : Ints.values()) {
          Object to = kind.of(blank(count));
          Request send = comm.iSend(kind.of(ramp(count, 1)), count, MPI.INT, me, 4);
          assertEquals(comm.recv(to, count, MPI.INT, MPI.ANY_SOURCE, 4).getSource(), me);
          send.waitFor();
          assertInts(to, ramp(count, 1));
          Request receive = comm.iRecv(to, count, MPI.INT, me, 4);
          comm.sSend(ramp(count, 2), count, MPI.INT, me, 4);
          receive.waitFor();
          assertInts(to, ramp(count, 2));
        }
      }
    }
  }

  @Case
  static void arraysMayMoveWhileInFlight() throws Exception {
    int[] to = blank(LARGE);
    Request receive = WORLD.iRecv(to, LARGE, MPI.INT, PEER, 0);
    System.gc();
    Request send = WORLD.iSend(ramp(LARGE, RANK), LARGE, MPI.INT, PEER, 0);
    System.gc();
    Request.waitAll(new Request[] {send, receive});
    assertInts(to, ramp(LARGE, PEER));
  }

  @Case
  static void receivesIntoOneArrayDoNotDisturbEachOther() throws Exception {
    int[] to = blank(7);
    Request low = WORLD.iRecv(to, 2, MPI.INT, PEER, 0);
    Request high = WORLD.iRecv(MPI.slice(to, 3), 4, MPI.INT, PEER, 1);
    to[2] = 99;
    WORLD.send(ramp(3, 3), 3, MPI.INT, PEER, 1);
    WORLD.send(ramp(2, 0), 2, MPI.INT, PEER, 0);
    Request.waitAll(new Request[] {high, low});
    assertInts(to, 0, 1, 99, 3, 4, 5, GAP);
  }

  @Case
  static void floodOfUnexpectedMessagesKeepsItsOrder() throws Exception {
    Request[] sends = new Request[5000];
    for (int i = 0; i < sends.length; i++) {
      sends[i] = WORLD.iSend(new int[] {i}, 1, MPI.INT, PEER, 0);
    }
    int[] to = new int[1];
    for (int i = 0; i < sends.length; i++) {
      WORLD.recv(to, 1, MPI.INT, PEER, 0);
      assertEquals(to[0], i);
    }
    Request.waitAll(sends);
  }

  @Case
  static void blockingSendsSurviveASleepingReceiver() throws Exception {
    int[] one = new int[1];
    if (RANK == 1) {
      Thread.sleep(30);
    }
    for (int i = 0; i < 5000; i++) {
      if (RANK == 0) {
        one[0] = i;
        WORLD.send(one, 1, MPI.INT, 1, 0);
      } else {
        WORLD.recv(one, 1, MPI.INT, 0, 0);
        assertEquals(one[0], i);
      }
    }
  }
}
