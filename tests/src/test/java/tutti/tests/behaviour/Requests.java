package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.PEER;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;
import static tutti.tests.behaviour.World.committed;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import mpi.Count;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import tutti.tests.launch.Case;
import tutti.tests.launch.Unchecked;

/**
 * Waiting and testing. Ranks mostly receive from themselves, so that they decide what is complete.
 * Two ranks.
 */
final class Requests {
  private Requests() {}

  static Request pending(int tag) throws MPIException {
    return WORLD.iRecv(new int[4], 4, MPI.INT, RANK, tag);
  }

  /** Sends as many ints as the tag says, and returns when the receive is complete. */
  static void complete(Request receive, int tag) throws MPIException {
    WORLD.send(new int[tag], tag, MPI.INT, RANK, tag);
    while (receive.getStatus() == null) {
      Thread.onSpinWait();
    }
  }

  static void assertReceived(Status status, int tag, int index) throws MPIException {
    Matching.assertStatus(status, RANK, tag, tag);
    assertEquals(status.getIndex(), index, "index");
  }

  private static void assertEmpty(Status status) throws MPIException {
    Matching.assertStatus(status, MPI.ANY_SOURCE, MPI.ANY_TAG, 0);
  }

  private interface Completion {
    void check(Request[] requests) throws MPIException;
  }

  /**
   * Gives a call requests 0 to 3, of which some are complete, and expects it to null just those.
   */
  private static void assertCompletes(Set<Integer> done, Completion call) throws MPIException {
    Request[] requests = {pending(0), pending(1), pending(2), pending(3)};
    Request[] same = requests.clone();
    for (int tag : done) {
      complete(requests[tag], tag);
    }
    call.check(requests);
    for (int tag = 0; tag < requests.length; tag++) {
      assertSame(requests[tag], same[tag]);
      assertEquals(requests[tag].isNull(), done.contains(tag), "request " + tag + " is null");
      if (!done.contains(tag)) {
        complete(requests[tag], tag);
        requests[tag].waitFor();
      }
    }
  }

  @Case
  static void nothingComplete() throws Exception {
    assertCompletes(
        Set.of(),
        requests -> {
          assertFalse(requests[0].test());
          assertNull(requests[0].testStatus());
          assertNull(requests[0].getStatus());
          assertFalse(Request.testAll(requests));
          assertNull(Request.testAllStatus(requests));
          assertEquals(Request.testAny(requests), MPI.UNDEFINED);
          assertNull(Request.testAnyStatus(requests));
          assertInts(Request.testSome(requests));
          assertEquals(Request.testSomeStatus(requests).length, 0);
        });
  }

  @Case
  static void oneComplete() throws Exception {
    Set<Integer> two = Set.of(2);
    assertCompletes(two, r -> r[2].waitFor());
    assertCompletes(two, r -> assertTrue(r[2].test()));
    assertCompletes(two, r -> assertReceived(r[2].waitStatus(), 2, 0));
    assertCompletes(two, r -> assertReceived(r[2].testStatus(), 2, 0));
    assertCompletes(two, r -> assertEquals(Request.waitAny(r), 2));
    assertCompletes(two, r -> assertEquals(Request.testAny(r), 2));
    assertCompletes(two, r -> assertReceived(Request.waitAnyStatus(r), 2, 2));
    assertCompletes(two, r -> assertReceived(Request.testAnyStatus(r), 2, 2));
  }

  @Case
  static void someComplete() throws Exception {
    Set<Integer> odd = Set.of(1, 3);
    assertCompletes(odd, r -> assertInts(Request.waitSome(r), 1, 3));
    assertCompletes(odd, r -> assertInts(Request.testSome(r), 1, 3));
    assertCompletes(odd, r -> assertOdd(Request.waitSomeStatus(r)));
    assertCompletes(odd, r -> assertOdd(Request.testSomeStatus(r)));
    assertCompletes(
        odd,
        r -> {
          assertFalse(Request.testAll(r));
          assertFalse(r[1].isNull() || r[3].isNull(), "a failed testAll changed a request");
          assertEquals(Request.waitAny(r) + Request.waitAny(r), 4);
        });
  }

  private static void assertOdd(Status[] statuses) throws MPIException {
    assertEquals(statuses.length, 2);
    assertReceived(statuses[0], 1, 1);
    assertReceived(statuses[1], 3, 3);
  }

  @Case
  static void allComplete() throws Exception {
    Set<Integer> all = Set.of(0, 1, 2, 3);
    assertCompletes(all, Request::waitAll);
    assertCompletes(all, r -> assertTrue(Request.testAll(r)));
    assertCompletes(all, r -> assertAll(Request.waitAllStatus(r)));
    assertCompletes(all, r -> assertAll(Request.testAllStatus(r)));
  }

  private static void assertAll(Status[] statuses) throws MPIException {
    assertEquals(statuses.length, 4);
    for (int tag = 0; tag < 4; tag++) {
      assertReceived(statuses[tag], tag, 0);
    }
  }

  @Case
  static void nullAndInactiveRequests() throws Exception {
    Request spent = WORLD.iBarrier();
    spent.waitFor();
    Prequest inactive = WORLD.recvInit(new int[1], 1, MPI.INT, PEER, 0);
    Request[] idle = {spent, MPI.REQUEST_NULL, inactive};
    for (Request request : idle) {
      request.waitFor();
      assertTrue(request.test());
      assertEmpty(request.waitStatus());
      assertEmpty(request.testStatus());
      assertEmpty(request.getStatus());
    }
    for (Request[] requests : List.of(idle, new Request[0])) {
      Request.waitAll(requests);
      assertTrue(Request.testAll(requests));
      assertEquals(Request.waitAny(requests), MPI.UNDEFINED);
      assertEquals(Request.testAny(requests), MPI.UNDEFINED);
      for (Status any : List.of(Request.waitAnyStatus(requests), Request.testAnyStatus(requests))) {
        assertEmpty(any);
        assertEquals(any.getIndex(), MPI.UNDEFINED);
      }
      for (Status[] all :
          List.of(Request.waitAllStatus(requests), Request.testAllStatus(requests))) {
        assertEquals(all.length, requests.length);
        for (Status status : all) {
          assertEmpty(status);
        }
      }
      assertNull(Request.waitSome(requests));
      assertNull(Request.testSome(requests));
      assertNull(Request.waitSomeStatus(requests));
      assertNull(Request.testSomeStatus(requests));
    }
    assertFalse(inactive.isNull());
    for (Request request : idle) {
      request.free();
      assertTrue(request.isNull());
    }
  }

  @Case
  static void everyTestAloneDrivesProgress() throws Exception {
    List<Completion> polls =
        List.of(
            r -> r[0].test(),
            Request::testAll,
            Request::testAny,
            Request::testSome,
            Request::waitAny,
            Request::waitSome);
    for (Completion poll : polls) {
      int[] to = new int[LARGE];
      Request[] requests = {WORLD.iRecv(to, LARGE, MPI.INT, PEER, 0), MPI.REQUEST_NULL};
      Request send = WORLD.iSend(ramp(LARGE, 0), LARGE, MPI.INT, PEER, 0);
      while (!requests[0].isNull()) {
        poll.check(requests);
      }
      assertInts(to, ramp(LARGE, 0));
      send.waitFor();
    }
  }

  @Case
  static void getStatusDeliversButKeepsTheRequest() throws Exception {
    int[] to = blank(1);
    Request receive = WORLD.iRecv(to, 1, MPI.INT, RANK, 1);
    complete(receive, 1);
    assertInts(to, 0);
    assertReceived(receive.getStatus(), 1, 0);
    assertFalse(receive.isNull());
    assertReceived(receive.waitStatus(), 1, 0);
  }

  /** A transport may report the sizes from 65,535 bytes on in another way. */
  @Case
  static void everyWaitAndProbeTellsTheExactSize() throws Exception {
    byte[] from = new byte[1 << 17];
    byte[] to = new byte[from.length];
    int any = MPI.ANY_TAG;
    for (int bytes : new int[] {0, 65534, 65535, 65536, from.length}) {
      int tag = bytes % 1000;
      Request[] sends = new Request[4];
      for (int i = 0; i < sends.length; i++) {
        sends[i] = WORLD.iSend(from, bytes, MPI.BYTE, PEER, tag + i);
      }
      Message message = new Message();
      Status[] statuses = {
        WORLD.iRecv(to, to.length, MPI.BYTE, PEER, any).waitStatus(),
        WORLD.recv(to, to.length, MPI.BYTE, MPI.ANY_SOURCE, any),
        WORLD.probe(MPI.ANY_SOURCE, tag + 2),
        message.mProbe(PEER, tag + 3, WORLD)
      };
      WORLD.recv(to, to.length, MPI.BYTE, PEER, tag + 2);
      message.mRecv(to, to.length, MPI.BYTE);
      for (int i = 0; i < statuses.length; i++) {
        assertEquals(statuses[i].getSource(), PEER);
        assertEquals(statuses[i].getTag(), tag + i);
        assertEquals(statuses[i].getCount(MPI.BYTE), bytes);
      }
      Request.waitAll(sends);
    }
  }

  /** The first receive outlasts more requests than the fast path has slots for. */
  @Case
  static void requestsCompleteInAnyOrderAndNumber() throws Exception {
    int[] last = blank(1);
    Request outstanding = WORLD.iRecv(last, 1, MPI.INT, PEER, 1000);
    for (int count : new int[] {1, 100, 100, 300, 2}) {
      int[][] to = new int[count][1];
      Request[] requests = new Request[2 * count];
      for (int tag = 0; tag < count; tag++) {
        requests[tag] = WORLD.iRecv(to[tag], 1, MPI.INT, PEER, tag);
      }
      System.gc();
      for (int tag = count - 1; tag >= 0; tag--) {
        requests[count + tag] = WORLD.iSend(new int[] {count + tag}, 1, MPI.INT, PEER, tag);
      }
      Matching.assertStatus(requests[count / 2].waitStatus(), PEER, count / 2, 1);
      Request.waitAll(requests);
      for (int tag = 0; tag < count; tag++) {
        assertInts(to[tag], count + tag);
        assertTrue(requests[tag].isNull() && requests[count + tag].isNull());
      }
      assertFalse(outstanding.isNull());
    }
    WORLD.send(new int[] {RANK}, 1, MPI.INT, PEER, 1000);
    outstanding.waitFor();
    assertInts(last, PEER);
  }

  @Case
  static void waitSomeSeesWhatBlockingCallsHaveReceived() throws Exception {
    int[] one = {0};
    Request[] requests = {pending(0), pending(0), WORLD.iSend(one, 0, MPI.INT, RANK, 0)};
    WORLD.send(one, 0, MPI.INT, RANK, 0);
    WORLD.sendRecv(one, 1, MPI.INT, RANK, 1, new int[1], 1, MPI.INT, RANK, 1);
    assertInts(Request.waitSome(requests), 0, 1, 2);
  }

  /** Only blocking calls follow the sends, which are not waited for. */
  @Case
  @Unchecked("the check keeps a send's array, to see at the wait whether it has changed")
  static void largeSendsLetGoOfTheirArraysBeforeTheWait() throws Exception {
    int[] to = new int[1 << 20];
    Request[] sends = new Request[8];
    List<WeakReference<int[]>> arrays = new ArrayList<>();
    for (int i = 0; i < sends.length; i++) {
      int[] from = new int[to.length];
      arrays.add(new WeakReference<>(from));
      sends[i] = WORLD.iSend(from, from.length, MPI.INT, RANK, 0);
      WORLD.recv(to, to.length, MPI.INT, RANK, 0);
    }
    System.gc();
    assertTrue(arrays.subList(0, 6).stream().allMatch(array -> array.refersTo(null)));
    Request.waitAll(sends);
  }

  @Case
  static void javaNullEntryIsRefused() throws Exception {
    Request[] requests = {pending(1), null};
    assertError(MPI.ERR_REQUEST, "waitAll", () -> Request.waitAll(requests));
    assertError(MPI.ERR_REQUEST, "testAll", () -> Request.testAll(requests));
    assertError(MPI.ERR_REQUEST, "waitAny", () -> Request.waitAny(requests));
    assertError(MPI.ERR_REQUEST, "testSome", () -> Request.testSome(requests));
    assertError(MPI.ERR_REQUEST, "startAll", () -> Prequest.startAll(new Prequest[1]));
    complete(requests[0], 1);
    assertReceived(requests[0].waitStatus(), 1, 0);
  }

  @Case
  static void failedWaitAllStillUpdatesTheRequests() throws Exception {
    Request[] requests = {pending(1), WORLD.iRecv(new int[1], 1, MPI.INT, RANK, 2), pending(3)};
    for (int tag = 1; tag <= 3; tag++) {
      WORLD.sSend(new int[tag], tag, MPI.INT, RANK, tag);
    }
    assertError(MPI.ERR_IN_STATUS, "waitAll", () -> Request.waitAll(requests));
    for (Request request : requests) {
      assertTrue(request.isNull());
    }
  }

  @Case
  static void truncationOfAWaitingMessageIsReportedAtCompletion() throws Exception {
    for (int source : new int[] {RANK, PEER}) {
      Request send = WORLD.iSend(new int[2], 2, MPI.INT, source, 0);
      WORLD.probe(source, 0);
      Request[] requests = {send, WORLD.iRecv(new int[1], 1, MPI.INT, source, 0)};
      assertError(MPI.ERR_IN_STATUS, "waitAll", () -> Request.waitAll(requests), "TRUNCATE");
    }
  }

  @Case
  static void statusCanBeRewritten() throws Exception {
    Status status = WORLD.recv(null, 0, MPI.INT, MPI.PROC_NULL, 0);
    Datatype three = committed(Datatype.createContiguous(3, MPI.INT));
    status.setElements(three, 6);
    assertEquals(status.getCount(three), 2);
    assertEquals(status.getElements(three), 6);
    status.setElementsX(MPI.INT, new Count(1L << 33));
    assertEquals(status.getElementsX(MPI.INT), new Count(1L << 33));
    assertEquals(status.getCount(MPI.INT), MPI.UNDEFINED);
    assertEquals(status.getElements(MPI.INT), MPI.UNDEFINED);
    status.setCancelled(true);
    assertTrue(status.isCancelled());
    assertEmpty(MPI.REQUEST_NULL.waitStatus());
  }
}
