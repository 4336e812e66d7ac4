package tutti.tests.behaviour;

import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.direct;
import static tutti.tests.behaviour.Ints.filled;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.PEER;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;
import static tutti.tests.behaviour.World.committed;

import java.util.List;
import java.util.Map;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Op;
import tutti.tests.launch.Case;

/** Ranks, tags, counts, types, roots and operations that no call should accept. Two ranks. */
final class BadArguments {
  private static final int[] DATA = new int[8];
  private static final int[] MORE = new int[8];

  private BadArguments() {}

  /** A call with the arguments that the cases spoil, one at a time. */
  private interface Envelope {
    void call(int count, Datatype type, int rank, int tag) throws MPIException;
  }

  private interface Collective {
    void call(int count, Datatype type, Op op, int root) throws MPIException;
  }

  private static List<Datatype> unusableTypes() throws MPIException {
    Datatype freed = committed(Datatype.createContiguous(1, MPI.INT));
    freed.free();
    return List.of(MPI.DATATYPE_NULL, freed, Datatype.createContiguous(1, MPI.INT));
  }

  private static void assertChecksEnvelope(String name, Envelope call) {
    for (int rank : new int[] {SIZE, 65_536, -3, MPI.ROOT, MPI.UNDEFINED}) {
      assertError(MPI.ERR_RANK, name, () -> call.call(1, MPI.INT, rank, 0), rank);
    }
    for (int tag : new int[] {-2, Integer.MIN_VALUE}) {
      assertError(MPI.ERR_TAG, name, () -> call.call(1, MPI.INT, PEER, tag), tag);
    }
  }

  private static void assertChecksData(String name, Envelope call) throws MPIException {
    assertError(MPI.ERR_COUNT, name, () -> call.call(-5, MPI.INT, PEER, 0), -5);
    for (Datatype type : unusableTypes()) {
      assertError(MPI.ERR_TYPE, name, () -> call.call(1, type, PEER, 0));
    }
    Exception e = expectThrows(Exception.class, () -> call.call(1, null, PEER, 0));
    assertTrue(
        e instanceof MPIException error
            ? error.getErrorClass() == MPI.ERR_TYPE
            : e instanceof NullPointerException,
        e.toString());
  }

  private static void assertChecksSend(String name, Envelope call) throws MPIException {
    assertChecksEnvelope(name, call);
    assertChecksData(name, call);
    assertError(MPI.ERR_RANK, name, () -> call.call(1, MPI.INT, MPI.ANY_SOURCE, 0));
    assertError(MPI.ERR_TAG, name, () -> call.call(1, MPI.INT, PEER, MPI.ANY_TAG));
  }

  @Case
  static void sends() throws Exception {
    for (SendMode mode : SendMode.values()) {
      for (SendMode.Call call : mode.calls(direct(DATA))) {
        assertChecksSend(call.name(), call::start);
      }
    }
    assertChecksSend(
        "sendRecv",
        (n, type, rank, tag) ->
            WORLD.sendRecv(DATA, n, type, rank, tag, MORE, 1, MPI.INT, PEER, 0));
    assertChecksSend(
        "sendRecvReplace",
        (n, type, rank, tag) -> WORLD.sendRecvReplace(DATA, n, type, rank, tag, PEER, 0));
    // A refused sendRecv must not leave its receive behind to swallow this message.
    int[] value = {RANK};
    WORLD.sendRecvReplace(value, 1, MPI.INT, PEER, 0, PEER, 0);
    assertInts(value, PEER);
  }

  @Case
  static void receives() throws Exception {
    Map<String, Envelope> calls =
        Map.of(
            "recv", (n, type, rank, tag) -> WORLD.recv(DATA, n, type, rank, tag),
            "iRecv", (n, type, rank, tag) -> WORLD.iRecv(DATA, n, type, rank, tag),
            "recvInit", (n, type, rank, tag) -> WORLD.recvInit(DATA, n, type, rank, tag),
            "sendRecv",
                (n, type, rank, tag) ->
                    WORLD.sendRecv(MORE, 1, MPI.INT, PEER, 0, DATA, n, type, rank, tag),
            "sendRecvReplace",
                (n, type, rank, tag) -> WORLD.sendRecvReplace(DATA, n, type, PEER, 0, rank, tag));
    for (var call : calls.entrySet()) {
      assertChecksEnvelope(call.getKey(), call.getValue());
      assertChecksData(call.getKey(), call.getValue());
    }
  }

  @Case
  static void probes() {
    Message message = new Message();
    assertChecksEnvelope("probe", (n, type, rank, tag) -> WORLD.probe(rank, tag));
    assertChecksEnvelope("iProbe", (n, type, rank, tag) -> WORLD.iProbe(rank, tag));
    assertChecksEnvelope("mProbe", (n, type, rank, tag) -> message.mProbe(rank, tag, WORLD));
    assertChecksEnvelope("imProbe", (n, type, rank, tag) -> message.imProbe(rank, tag, WORLD));
  }

  @Case
  static void packing() throws Exception {
    assertChecksData("pack", (n, type, rank, tag) -> WORLD.pack(DATA, n, type, new byte[8], 0));
    assertChecksData("unpack", (n, type, rank, tag) -> WORLD.unpack(new byte[8], 0, DATA, n, type));
  }

  private static void check(String name, boolean rooted, boolean reduces, Collective call)
      throws MPIException {
    assertChecksData(name, (n, type, rank, tag) -> call.call(n, type, MPI.SUM, RANK));
    for (int root : rooted ? new int[] {SIZE, -1, MPI.PROC_NULL, MPI.ROOT} : new int[0]) {
      assertError(MPI.ERR_ROOT, name, () -> call.call(1, MPI.INT, MPI.SUM, root), root);
    }
    if (reduces) {
      assertError(MPI.ERR_OP, name, () -> call.call(1, MPI.FLOAT, MPI.BAND, 0), "BAND", "FLOAT");
      for (Op op : List.of(MPI.MAXLOC, MPI.REPLACE, MPI.NO_OP)) {
        assertError(MPI.ERR_OP, name, () -> call.call(1, MPI.INT, op, 0));
      }
    }
  }

  @Case
  static void collectivesThatMoveData() throws Exception {
    int[] at = {0, 1};
    check("bcast", true, false, (n, t, op, root) -> WORLD.bcast(DATA, n, t, root));
    check("iBcast", true, false, (n, t, op, root) -> WORLD.iBcast(DATA, n, t, root));
    check("gather", true, false, (n, t, op, root) -> WORLD.gather(DATA, n, t, root));
    check(
        "iScatter", true, false, (n, t, op, root) -> WORLD.iScatter(DATA, n, t, MORE, n, t, root));
    check(
        "gatherv",
        true,
        false,
        (n, t, op, root) -> WORLD.gatherv(DATA, 1, t, MORE, new int[] {1, n}, at, t, root));
    check("allGather", false, false, (n, t, op, root) -> WORLD.allGather(DATA, n, t));
    check("allToAll", false, false, (n, t, op, root) -> WORLD.allToAll(DATA, n, t, MORE, n, t));
    check(
        "iAllToAllv",
        false,
        false,
        (n, t, op, root) -> WORLD.iAllToAllv(DATA, filled(2, n), at, t, MORE, filled(2, n), at, t));
    Bounds.assertCollectivesStillWork();
  }

  @Case
  static void reductions() throws Exception {
    check("reduce", true, true, (n, t, op, root) -> WORLD.reduce(DATA, MORE, n, t, op, root));
    check("iReduce", true, true, (n, t, op, root) -> WORLD.iReduce(DATA, n, t, op, root));
    check("allReduce", false, true, (n, t, op, root) -> WORLD.allReduce(DATA, n, t, op));
    check("iAllReduce", false, true, (n, t, op, root) -> WORLD.iAllReduce(DATA, MORE, n, t, op));
    check("scan", false, true, (n, t, op, root) -> WORLD.scan(DATA, n, t, op));
    check("iExScan", false, true, (n, t, op, root) -> WORLD.iExScan(DATA, n, t, op));
    check(
        "reduceScatter",
        false,
        true,
        (n, t, op, root) -> WORLD.reduceScatter(DATA, MORE, new int[] {n, 1}, t, op));
    check("reduceLocal", false, true, (n, t, op, root) -> Comm.reduceLocal(DATA, MORE, n, t, op));
    Bounds.assertCollectivesStillWork();
  }
}
