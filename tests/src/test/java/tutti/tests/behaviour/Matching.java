package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.direct;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.Refusals.assertTooShort;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.NEXT;
import static tutti.tests.behaviour.World.PREVIOUS;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;

import java.nio.IntBuffer;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import tutti.tests.launch.Case;

/** Which message a receive or a probe finds. Three ranks or more. */
final class Matching {
  private Matching() {}

  private static Request post(int value, int to, int tag) throws MPIException {
    return WORLD.iSend(new int[] {value}, 1, MPI.INT, to, tag);
  }

  private static int take(int from, int tag) throws MPIException {
    int[] value = new int[1];
    WORLD.recv(value, 1, MPI.INT, from, tag);
    return value[0];
  }

  static void assertStatus(Status status, int source, int tag, int ints) throws MPIException {
    assertEquals(status.getSource(), source, "source");
    assertEquals(status.getTag(), tag, "tag");
    assertEquals(status.getCount(MPI.INT), ints, "count");
    assertEquals(status.getError(), MPI.SUCCESS, "error");
    assertFalse(status.isCancelled());
  }

  private static void assertFromNobody(Status status) throws MPIException {
    assertStatus(status, MPI.PROC_NULL, MPI.ANY_TAG, 0);
  }

  @Case
  static void tagsSelectUpToTheLargestInt() throws Exception {
    int[] tags = {
      0, 1, 32_767, 1 << 16, 1 << 23, 1 << 30, Integer.MAX_VALUE - 1, Integer.MAX_VALUE
    };
    Request[] sends = new Request[tags.length];
    for (int i = 0; i < tags.length; i++) {
      sends[i] = post(i, NEXT, tags[i]);
    }
    for (int i = tags.length - 1; i >= 0; i--) {
      assertStatus(WORLD.probe(MPI.ANY_SOURCE, tags[i]), PREVIOUS, tags[i], 1);
      assertEquals(take(PREVIOUS, tags[i]), i);
    }
    Request.waitAll(sends);
  }

  @Case
  static void sourcesSelect() throws Exception {
    Request send = post(10 * RANK, 0, 0);
    for (int source = SIZE - 1; RANK == 0 && source >= 0; source--) {
      assertEquals(take(source, 0), 10 * source);
    }
    send.waitFor();
  }

  @Case
  static void wildcardsKeepEachSendersOrder() throws Exception {
    int messages = 200;
    int[] data = new int[2];
    if (RANK != 0) {
      for (int i = 0; i < messages; i++) {
        WORLD.send(new int[] {RANK, i}, 2, MPI.INT, 0, Integer.MAX_VALUE - i);
      }
      return;
    }
    int[] seen = new int[SIZE];
    for (int i = 0; i < messages * (SIZE - 1); i++) {
      Status status = WORLD.recv(data, 2, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
      assertStatus(status, data[0], Integer.MAX_VALUE - data[1], 2);
      assertEquals(data[1], seen[data[0]]++);
    }
  }

  @Case
  static void receivesMatchInTheOrderPosted() throws Exception {
    int[] sources = {MPI.ANY_SOURCE, PREVIOUS, PREVIOUS, MPI.ANY_SOURCE, PREVIOUS};
    int[] tags = {7, MPI.ANY_TAG, 7, MPI.ANY_TAG, 7};
    int[] to = blank(tags.length);
    Request[] receives = new Request[tags.length];
    for (int i = 0; i < tags.length; i++) {
      receives[i] = WORLD.iRecv(MPI.slice(to, i), 1, MPI.INT, sources[i], tags[i]);
    }
    WORLD.barrier();
    for (int i = 0; i < tags.length; i++) {
      post(i, NEXT, 7).waitFor();
    }
    Request.waitAll(receives);
    assertInts(to, ramp(tags.length, 0));
  }

  @Case
  static void wildcardsNeverSeeCollectives() throws Exception {
    int[] to = blank(1);
    Request receive = WORLD.iRecv(to, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
    Bounds.assertCollectivesStillWork();
    WORLD.dup().free();
    assertFalse(receive.test());
    WORLD.barrier();
    post(RANK, NEXT, 0).waitFor();
    receive.waitFor();
    assertInts(to, PREVIOUS);
  }

  @Case
  static void procNullAnswersAtOnce() throws Exception {
    for (Ints kind : Ints.values()) {
      Object to = kind.of(blank(2));
      assertFromNobody(WORLD.recv(to, 2, MPI.INT, MPI.PROC_NULL, 3));
      assertFromNobody(WORLD.iRecv(to, 2, MPI.INT, MPI.PROC_NULL, 3).testStatus());
      assertFromNobody(WORLD.sendRecvReplace(to, 2, MPI.INT, MPI.PROC_NULL, 0, MPI.PROC_NULL, 0));
      Prequest persistent = WORLD.recvInit(to, 2, MPI.INT, MPI.PROC_NULL, 3);
      persistent.start();
      assertFromNobody(persistent.waitStatus());
      persistent.free();
      assertInts(to, GAP, GAP);
    }
    assertFromNobody(WORLD.probe(MPI.PROC_NULL, 0));
    assertFromNobody(WORLD.iProbe(MPI.PROC_NULL, 0));
  }

  @Case
  static void probeLeavesTheMessage() throws Exception {
    assertNull(WORLD.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG));
    WORLD.barrier();
    Request[] sends = {WORLD.iSend(ramp(LARGE, 0), LARGE, MPI.INT, NEXT, 1), post(5, NEXT, 2)};
    Status second;
    do {
      second = WORLD.iProbe(PREVIOUS, 2);
    } while (second == null);
    assertStatus(second, PREVIOUS, 2, 1);
    assertStatus(WORLD.probe(MPI.ANY_SOURCE, MPI.ANY_TAG), PREVIOUS, 1, LARGE);
    assertStatus(WORLD.iProbe(PREVIOUS, MPI.ANY_TAG), PREVIOUS, 1, LARGE);
    assertNull(WORLD.iProbe(PREVIOUS, 3));
    assertNull(WORLD.iProbe(NEXT, 1));
    assertStatus(WORLD.recv(new int[LARGE], LARGE, MPI.INT, PREVIOUS, 1), PREVIOUS, 1, LARGE);
    assertEquals(take(PREVIOUS, 2), 5);
    Request.waitAll(sends);
  }

  @Case
  static void matchedProbeTakesTheMessageAside() throws Exception {
    Message message = new Message();
    assertTrue(message.isNull());
    assertNull(message.imProbe(PREVIOUS, 9, WORLD));
    assertTrue(message.isNull());
    for (int count : new int[] {0, 3, LARGE}) {
      for (Ints kind : Ints.values()) {
        Request[] sends = {WORLD.isSend(ramp(count, 1), count, MPI.INT, NEXT, 0), post(8, NEXT, 0)};
        assertStatus(message.mProbe(MPI.ANY_SOURCE, MPI.ANY_TAG, WORLD), PREVIOUS, 0, count);
        assertFalse(message.isNull());
        assertFalse(message.isNoProc());
        assertEquals(take(PREVIOUS, 0), 8);
        Object to = kind.of(blank(count + 1));
        assertStatus(message.mRecv(to, count + 1, MPI.INT), PREVIOUS, 0, count);
        assertTrue(message.isNull());
        assertInts(to, Ints.padded(ramp(count, 1), count + 1));
        Request.waitAll(sends);
      }
    }
  }

  @Case
  static void matchedMessagesAreReceivedInAnyOrder() throws Exception {
    Request[] sends = {post(1, NEXT, 0), post(2, NEXT, 0)};
    Message first = new Message();
    Message second = new Message();
    for (Message message : List.of(first, second)) {
      while (message.imProbe(PREVIOUS, 0, WORLD) == null) {
        Thread.onSpinWait();
      }
    }
    IntBuffer buffer = direct(GAP);
    int[] array = blank(1);
    Request[] receives = {second.imRecv(buffer, 1, MPI.INT), first.imRecv(array, 1, MPI.INT)};
    assertTrue(first.isNull() && second.isNull());
    for (Status status : Request.waitAllStatus(receives)) {
      assertStatus(status, PREVIOUS, 0, 1);
    }
    assertInts(array, 1);
    assertInts(buffer, 2);
    Request.waitAll(sends);
  }

  @Case
  static void matchedProbeOfProcNull() throws Exception {
    Message message = new Message();
    int[] to = blank(1);
    assertFromNobody(message.mProbe(MPI.PROC_NULL, 0, WORLD));
    assertTrue(message.isNoProc());
    assertFromNobody(message.mRecv(to, 1, MPI.INT));
    assertTrue(message.isNull());
    assertFromNobody(message.imProbe(MPI.PROC_NULL, 0, WORLD));
    assertFromNobody(message.imRecv(to, 1, MPI.INT).waitStatus());
    assertInts(to, GAP);
  }

  @Case
  static void matchedMessageSurvivesARefusedReceive() throws Exception {
    Message message = new Message();
    int[] to = blank(2);
    assertError(MPI.ERR_REQUEST, "mRecv", () -> message.mRecv(to, 1, MPI.INT));
    Request send = WORLD.iSend(ramp(2, 0), 2, MPI.INT, NEXT, 0);
    message.mProbe(PREVIOUS, 0, WORLD);
    assertTooShort(Ints.ARRAY, "mRecv", 8, 12, () -> message.mRecv(to, 3, MPI.INT));
    assertFalse(message.isNull());
    assertError(MPI.ERR_TRUNCATE, "mRecv", () -> message.mRecv(to, 1, MPI.INT));
    assertEquals(to[1], GAP);
    send.waitFor();
  }

  @Case
  static void sendRecvShiftsARingWithoutDeadlock() throws Exception {
    for (int count : new int[] {0, 1, LARGE}) {
      for (Ints kind : Ints.values()) {
        Object from = kind.of(ramp(count, RANK));
        Object to = kind.of(blank(count));
        assertStatus(
            WORLD.sendRecv(
                from, count, MPI.INT, NEXT, RANK, to, count, MPI.INT, PREVIOUS, PREVIOUS),
            PREVIOUS,
            PREVIOUS,
            count);
        assertInts(to, ramp(count, PREVIOUS));
        Status status = WORLD.sendRecvReplace(from, count, MPI.INT, PREVIOUS, 9, NEXT, MPI.ANY_TAG);
        assertStatus(status, NEXT, 9, count);
        assertInts(from, ramp(count, NEXT));
      }
    }
  }

  @Case
  static void sendRecvShiftsAChainWithOpenEnds() throws Exception {
    int up = RANK == SIZE - 1 ? MPI.PROC_NULL : NEXT;
    int down = RANK == 0 ? MPI.PROC_NULL : PREVIOUS;
    int[] cells = {RANK, GAP};
    WORLD.sendRecv(cells, 1, MPI.INT, up, 0, MPI.slice(cells, 1), 1, MPI.INT, down, 0);
    assertInts(cells, RANK, RANK == 0 ? GAP : PREVIOUS);
  }
}
