package tutti.tests.behaviour;

import static mpi.MPI.INT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;

import mpi.Comm;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Request;
import mpi.Status;
import tutti.tests.launch.Case;

/** Making intercommunicators, asking about them, and messages between their groups. */
final class Intercomms {
  private Intercomms() {}

  @Case
  static void duplicatesAndQueries() throws MPIException {
    Sides s = Sides.join();
    int key = Comm.createKeyval();
    s.comm().setAttr(key, "kept");
    Intercomm early = s.comm().iDup();
    Intercomm[] copies = {s.comm().dup(), s.comm().dupWithInfo(null), s.comm().clone(), early};
    early.getRequest().waitFor();
    for (Intercomm copy : copies) {
      assertTrue(copy.isInter());
      assertEquals(copy.getRank(), s.rank());
      assertEquals(copy.getSize(), s.size());
      assertEquals(copy.getRemoteSize(), s.remoteSize());
      assertEquals(
          Group.translateRanks(copy.getRemoteGroup(), new int[] {0}, WORLD.getGroup()),
          new int[] {s.world(0)});
      assertEquals(copy.getAttr(key), "kept");
      assertEquals(Comm.compare(copy, s.comm()), MPI.CONGRUENT);
      copy.barrier();
      copy.free();
    }
    assertEquals(Comm.compare(s.comm(), s.comm()), MPI.IDENT);
    assertEquals(Comm.compare(s.comm(), MPI.COMM_SELF), MPI.UNEQUAL);
    s.comm().free();
  }

  @Case
  static void merges() throws MPIException {
    Sides s = Sides.join();
    boolean[] highs = {!s.low(), false, true, s.low()};
    int[] ranks = {RANK, RANK, RANK, s.rank() + (s.low() ? s.remoteSize() : 0)};
    for (int i = 0; i < highs.length; i++) {
      Intracomm both = s.comm().merge(highs[i]);
      assertEquals(both.getRank(), ranks[i]);
      int[] count = {1};
      both.allReduce(count, 1, INT, MPI.SUM);
      assertEquals(count[0], WORLD.getSize());
      both.free();
    }
    if (WORLD.getSize() > 2) {
      assertError(MPI.ERR_ARG, "merge", () -> s.comm().merge(s.rank() == 1), "differ in high");
    }
    s.comm().free();
  }

  @Case
  static void messagesNameRemoteRanks() throws MPIException {
    Sides s = Sides.join();
    Intercomm comm = s.comm();
    int[] own = {RANK};
    MPI.attachBuffer(new byte[4096]);
    Request[] sends = new Request[3 * s.remoteSize()];
    for (int peer = 0; peer < s.remoteSize(); peer++) {
      sends[3 * peer] = comm.iSend(own, 1, INT, peer, 0);
      sends[3 * peer + 1] = comm.isSend(own, 1, INT, peer, 1);
      sends[3 * peer + 2] = comm.ibSend(own, 1, INT, peer, Integer.MAX_VALUE);
    }
    comm.barrier();
    int[] got = new int[1];
    for (int i = 0; i < s.remoteSize(); i++) {
      Status status = comm.recv(got, 1, INT, MPI.ANY_SOURCE, Integer.MAX_VALUE);
      assertEquals(got[0], s.world(status.getSource()));
      status = comm.probe(MPI.ANY_SOURCE, 0);
      comm.recv(got, 1, INT, status.getSource(), 0);
      assertEquals(got[0], s.world(status.getSource()));
      Message message = new Message();
      message.mProbe(i, 1, comm);
      assertEquals(message.mRecv(got, 1, INT).getSource(), i);
      assertEquals(got[0], s.world(i));
    }
    Request.waitAll(sends);
    MPI.detachBuffer();
    comm.free();
  }

  @Case
  static void refusals() throws MPIException {
    Sides s = Sides.join();
    Intercomm comm = s.comm();
    int[] buf = new int[8];
    int beyond = s.remoteSize();
    assertError(MPI.ERR_RANK, "send", () -> comm.send(buf, 1, INT, beyond, 0), "remote rank");
    assertError(MPI.ERR_ROOT, "bcast", () -> comm.bcast(buf, 1, INT, beyond), "MPI.ROOT");
    assertError(MPI.ERR_ARG, "allReduce", () -> comm.allReduce(buf, 1, INT, MPI.SUM), "in place");
    assertError(MPI.ERR_ARG, "allGather", () -> comm.allGather(buf, 1, INT), "in place");
    assertError(
        MPI.ERR_ARG,
        "reduceScatterBlock",
        () -> comm.reduceScatterBlock(buf, 1, INT, MPI.SUM),
        "in place");
    assertError(MPI.ERR_COMM, "createIntercomm", () -> WORLD.createIntercomm(comm, 0, 0, 0));
    assertError(
        MPI.ERR_RANK,
        "createIntercomm",
        () -> WORLD.createIntercomm(WORLD, 0, 1, 0),
        "is in localComm");
    comm.barrier();
    comm.free();
  }
}
