package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.direct;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.Requests.assertReceived;
import static tutti.tests.behaviour.Requests.complete;
import static tutti.tests.behaviour.Requests.pending;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.PEER;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;

import java.nio.IntBuffer;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import tutti.tests.launch.Case;

/** Cancelling, freeing and restarting requests. Two ranks. */
final class RequestLifecycle {
  private RequestLifecycle() {}

  @Case
  static void cancelledReceiveTakesNoMessage() throws Exception {
    for (Ints kind : Ints.values()) {
      Object to = kind.of(GAP);
      Request receive = WORLD.iRecv(to, 1, MPI.INT, MPI.ANY_SOURCE, 0);
      receive.cancel();
      assertFalse(receive.isNull());
      assertTrue(receive.waitStatus().isCancelled());
      assertTrue(receive.isNull());
      WORLD.barrier();
      int[] later = {RANK};
      WORLD.sendRecvReplace(later, 1, MPI.INT, PEER, 0, PEER, 0);
      assertInts(later, PEER);
      assertInts(to, GAP);
      WORLD.barrier();
    }
  }

  @Case
  static void cancelComesTooLateForAMatchedReceive() throws Exception {
    Request receive = pending(2);
    complete(receive, 2);
    receive.cancel();
    assertReceived(receive.waitStatus(), 2, 0);
  }

  @Case
  static void cancelledSendIsWithdrawnOrDelivered() throws Exception {
    Request send = WORLD.iSend(new int[] {4}, 1, MPI.INT, PEER, 0);
    send.cancel();
    boolean[] withdrawn = {send.waitStatus().isCancelled()};
    WORLD.sendRecvReplace(withdrawn, 1, MPI.BOOLEAN, PEER, 1, PEER, 1);
    assertEquals(WORLD.iProbe(PEER, 0) == null, withdrawn[0]);
    if (!withdrawn[0]) {
      WORLD.recv(new int[1], 1, MPI.INT, PEER, 0);
    }
  }

  @Case
  static void freedRequestsStillTransfer() throws Exception {
    for (Ints kind : Ints.values()) {
      for (int count : new int[] {1, LARGE}) {
        Request send = WORLD.iSend(kind.of(ramp(count, RANK)), count, MPI.INT, PEER, 0);
        send.free();
        assertTrue(send.isNull());
        int[] to = new int[count];
        WORLD.recv(to, count, MPI.INT, PEER, 0);
        assertInts(to, ramp(count, PEER));
      }
      Object to = kind.of(GAP);
      WORLD.iRecv(to, 1, MPI.INT, PEER, 1).free();
      WORLD.sSend(new int[] {5}, 1, MPI.INT, PEER, 1);
      WORLD.sendRecv(null, 0, MPI.INT, PEER, 2, null, 0, MPI.INT, PEER, 2);
      assertInts(to, 5);
    }
  }

  @Case
  static void persistentRequestsUseTheCurrentContents() throws Exception {
    for (int count : new int[] {2, LARGE}) {
      int[] array = new int[count];
      IntBuffer buffer = direct(array);
      Prequest[] both =
          RANK == 0
              ? new Prequest[] {
                WORLD.recvInit(buffer, count, MPI.INT, PEER, 6),
                WORLD.sendInit(array, count, MPI.INT, PEER, 6)
              }
              : new Prequest[] {
                WORLD.recvInit(array, count, MPI.INT, PEER, MPI.ANY_TAG),
                WORLD.sendInit(buffer, count, MPI.INT, PEER, 6)
              };
      for (int round = 0; round < 3; round++) {
        (RANK == 0 ? IntBuffer.wrap(array) : buffer).put(0, ramp(count, 10 * round + RANK));
        Prequest.startAll(both);
        Matching.assertStatus(Request.waitAllStatus(both)[0], PEER, 6, count);
        assertInts(RANK == 0 ? buffer : array, ramp(count, 10 * round + PEER));
        assertFalse(both[0].isNull() || both[1].isNull());
      }
      both[0].free();
      both[1].free();
    }
  }

  @Case
  static void persistentReceiveRestartsAfterCancelAndFailure() throws Exception {
    Prequest receive = WORLD.recvInit(new int[2], 2, MPI.INT, RANK, MPI.ANY_TAG);
    receive.start();
    assertError(MPI.ERR_REQUEST, "start", receive::start);
    receive.cancel();
    assertTrue(receive.waitStatus().isCancelled());
    receive.start();
    WORLD.send(new int[3], 3, MPI.INT, RANK, 3);
    assertError(MPI.ERR_TRUNCATE, "waitFor", receive::waitFor);
    receive.start();
    complete(receive, 2);
    assertReceived(receive.waitStatus(), 2, 0);
    receive.free();
    assertError(MPI.ERR_REQUEST, "start", receive::start);
  }
}
