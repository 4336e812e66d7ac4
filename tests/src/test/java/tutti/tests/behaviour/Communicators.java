package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.NEXT;
import static tutti.tests.behaviour.World.PREVIOUS;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;
import tutti.tests.launch.Case;

/** Making, comparing, naming and freeing communicators. Four ranks. */
final class Communicators {
  private Communicators() {}

  /** Checks the members by group, by a collective and by a message, and frees the communicator. */
  static void assertMembersAndFree(Comm comm, int... worldRanks) throws MPIException {
    Groups.assertMembers(comm.getGroup(), worldRanks);
    int size = comm.getSize();
    int rank = comm.getRank();
    int[] gathered = new int[size];
    comm.allGather(new int[] {RANK}, 1, MPI.INT, gathered, 1, MPI.INT);
    assertInts(gathered, worldRanks);
    int[] value = {RANK};
    Status status =
        comm.sendRecvReplace(value, 1, MPI.INT, (rank + 1) % size, 0, MPI.ANY_SOURCE, 0);
    assertEquals(status.getSource(), (rank + size - 1) % size);
    assertInts(value, worldRanks[status.getSource()]);
    comm.allReduce(value, 1, MPI.INT, MPI.SUM);
    assertInts(value, IntStream.of(worldRanks).sum());
    assertFalse(comm.isInter());
    comm.free();
    assertTrue(comm.isNull());
  }

  private static void assertNullComm(Intracomm comm) {
    assertTrue(comm.isNull());
    assertError(MPI.ERR_COMM, "getRank", comm::getRank);
    assertError(MPI.ERR_COMM, "barrier", comm::barrier);
    assertError(MPI.ERR_COMM, "send", () -> comm.send(null, 0, MPI.INT, 0, 0));
    assertError(MPI.ERR_COMM, "dup", comm::dup);
    assertError(MPI.ERR_COMM, "free", comm::free);
    assertTrue(
        expectThrows(RuntimeException.class, () -> comm.clone().free()).getCause()
            instanceof MPIException);
  }

  @Case
  static void duplicates() throws Exception {
    Comm world = WORLD;
    for (Comm copy : List.of(world.dup(), world.clone(), world.dupWithInfo(new Info()))) {
      assertEquals(copy.getClass(), Intracomm.class);
      assertEquals(Comm.compare(copy, WORLD), MPI.CONGRUENT);
      assertFalse(copy.equals(WORLD));
      assertNull(copy.getRequest());
      assertMembersAndFree(copy, 0, 1, 2, 3);
      assertNullComm((Intracomm) copy);
    }
    assertMembersAndFree(MPI.COMM_SELF.dup(), RANK);
  }

  @Case
  static void predefinedCommunicatorsCannotBeFreed() throws Exception {
    assertError(MPI.ERR_COMM, "free", WORLD::free);
    assertError(MPI.ERR_COMM, "free", MPI.COMM_SELF::free);
    assertEquals(MPI.COMM_SELF.getSize(), 1);
  }

  @Case
  static void splitOrdersByKeyAndThenByRank() throws Exception {
    assertMembersAndFree(WORLD.split(RANK % 2, -RANK), RANK % 2 + 2, RANK % 2);
    int[] keys = {Integer.MAX_VALUE, 5, Integer.MIN_VALUE, 5};
    assertMembersAndFree(WORLD.split(Integer.MAX_VALUE, keys[RANK]), 2, 1, 3, 0);
    assertMembersAndFree(WORLD.split(RANK, 0), RANK);
    assertNullComm(WORLD.split(MPI.UNDEFINED, 0));
  }

  @Case
  static void splitOfASplitOutlivesItsParent() throws Exception {
    Intracomm reversed = WORLD.split(0, -RANK);
    Intracomm three = reversed.split(RANK == 2 ? MPI.UNDEFINED : 7, 0);
    reversed.free();
    if (RANK == 2) {
      assertNullComm(three);
    } else {
      assertMembersAndFree(three, 3, 1, 0);
    }
  }

  @Case
  static void splitTypeJoinsTheRanksOfANode() throws Exception {
    for (Info info : Arrays.asList(MPI.INFO_NULL, new Info(), null)) {
      assertMembersAndFree(WORLD.splitType(Comm.TYPE_SHARED, -RANK, info), 3, 2, 1, 0);
    }
    Intracomm some = WORLD.splitType(RANK == 0 ? MPI.UNDEFINED : Comm.TYPE_SHARED, 0, null);
    if (RANK == 0) {
      assertNullComm(some);
    } else {
      assertMembersAndFree(some, 1, 2, 3);
    }
  }

  @Case
  static void createTakesOneGroupOrDisjointOnes() throws Exception {
    Intracomm some = WORLD.create(Groups.of(3, 0, 1));
    if (RANK == 2) {
      assertNullComm(some);
    } else {
      assertMembersAndFree(some, 3, 0, 1);
    }
    int[] half = RANK == 0 || RANK == 3 ? new int[] {3, 0} : new int[] {1, 2};
    assertMembersAndFree(WORLD.create(Groups.of(half)), half);
    assertNullComm(WORLD.create(MPI.GROUP_EMPTY));
  }

  @Case
  static void createGroupInvolvesOnlyItsMembers() throws Exception {
    Request bystander = WORLD.iRecv(new int[1], 1, MPI.INT, MPI.ANY_SOURCE, 5);
    if (RANK != 0) {
      assertMembersAndFree(WORLD.createGroup(Groups.of(3, 1, 2), 5), 3, 1, 2);
    }
    int[] half = {RANK % 2 + 2, RANK % 2};
    assertMembersAndFree(WORLD.createGroup(Groups.of(half), 5), half);
    if (RANK != 3) {
      assertMembersAndFree(WORLD.createGroup(Groups.of(0, 1, 2), Integer.MAX_VALUE), 0, 1, 2);
    }
    assertNullComm(WORLD.createGroup(MPI.GROUP_EMPTY, 0));
    Bounds.assertCollectivesStillWork();
    bystander.cancel();
    assertTrue(bystander.waitStatus().isCancelled());
  }

  @Case
  static void iDupReturnsBeforeOthersCallIt() throws Exception {
    if (RANK != 0) {
      WORLD.recv(null, 0, MPI.INT, PREVIOUS, 0);
    }
    Intracomm copy = WORLD.iDup();
    if (RANK != SIZE - 1) {
      WORLD.send(null, 0, MPI.INT, NEXT, 0);
    }
    copy.getRequest().waitFor();
    assertMembersAndFree(copy, 0, 1, 2, 3);
  }

  @Case
  static void iDupOverlapsOtherCollectives() throws Exception {
    int[] sum = {RANK};
    Intracomm first = WORLD.iDup();
    Request reduction = WORLD.iAllReduce(sum, 1, MPI.INT, MPI.SUM);
    Intracomm second = WORLD.iDup();
    Intracomm third = WORLD.split(0, -RANK);
    Bounds.assertCollectivesStillWork();
    Request[] requests = {first.getRequest(), reduction, second.getRequest()};
    for (int i = 0; i < requests.length; i++) {
      requests[(i + RANK) % requests.length].waitFor();
    }
    assertInts(sum, 6);
    assertIsolated(first, second, WORLD);
    assertMembersAndFree(third, 3, 2, 1, 0);
    first.free();
    second.free();
  }

  @Case
  static void iDupsOfDifferentCommunicatorsStartInAnyOrder() throws Exception {
    Comm[] parents = {WORLD.dup(), WORLD.dup(), WORLD.dup()};
    for (int round = 0; round < 5; round++) {
      Comm[] copies = new Comm[parents.length];
      for (int i = 0; i < parents.length; i++) {
        int which = (i + RANK + round) % parents.length;
        copies[which] = parents[which].iDup();
      }
      Request.waitAll(Stream.of(copies).map(Comm::getRequest).toArray(Request[]::new));
      assertIsolated(copies);
      for (Comm copy : copies) {
        assertMembersAndFree(copy, 0, 1, 2, 3);
      }
    }
    for (Comm parent : parents) {
      parent.free();
    }
  }

  /** Uses congruent communicators in a different order on each rank. */
  private static void assertIsolated(Comm... comms) throws MPIException {
    List<Request> requests = new ArrayList<>();
    int[] sums = ramp(comms.length, 0);
    for (int i = 0; i < comms.length; i++) {
      int which = (i + RANK) % comms.length;
      requests.add(comms[which].iSend(new int[] {which}, 1, MPI.INT, NEXT, 0));
      requests.add(comms[which].iAllReduce(MPI.slice(sums, which), 1, MPI.INT, MPI.SUM));
    }
    int[] got = new int[comms.length];
    for (int i = 0; i < comms.length; i++) {
      comms[i].recv(MPI.slice(got, i), 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
    }
    Request.waitAll(requests.toArray(new Request[0]));
    assertInts(got, ramp(comms.length, 0));
    assertInts(sums, IntStream.range(0, comms.length).map(i -> i * SIZE).toArray());
  }

  @Case
  static void contextsStayApartWhenRanksHoldDifferentNumbers() throws Exception {
    List<Comm> all = new ArrayList<>();
    Comm[] copies = new Comm[20];
    for (int i = 0; i < copies.length; i++) {
      if (i % SIZE < RANK) {
        all.add(MPI.COMM_SELF.dup());
      }
      copies[i] = WORLD.dup();
      all.add(copies[i]);
    }
    assertIsolated(copies);
    for (Comm comm : all) {
      comm.free();
    }
  }

  @Case
  static void pendingReceiveOutlivesFreeAndMatchesNoNewcomer() throws Exception {
    Comm old = WORLD.dup();
    int[] late = blank(1);
    Request receive = RANK == 0 ? old.iRecv(late, 1, MPI.INT, MPI.ANY_SOURCE, 0) : MPI.REQUEST_NULL;
    if (RANK != 1) {
      old.free();
    }
    assertMembersAndFree(WORLD.dup(), 0, 1, 2, 3);
    if (RANK == 1) {
      old.send(new int[] {42}, 1, MPI.INT, 0, 0);
      old.free();
    }
    receive.waitFor();
    assertInts(late, RANK == 0 ? 42 : GAP);
  }

  @Case
  static void comparison() throws Exception {
    Comm reversed = WORLD.split(0, -RANK);
    assertEquals(Comm.compare(WORLD, WORLD), MPI.IDENT);
    assertEquals(Comm.compare(WORLD, reversed), MPI.SIMILAR);
    assertEquals(Comm.compare(WORLD, MPI.COMM_SELF), MPI.UNEQUAL);
    assertEquals(reversed.getTopology(), MPI.UNDEFINED);
    reversed.free();
    assertError(MPI.ERR_COMM, "compare", () -> Comm.compare(WORLD, reversed));
  }

  @Case
  static void namesAreLocalAndNotInherited() throws Exception {
    assertEquals(WORLD.getName(), "MPI_COMM_WORLD");
    assertEquals(MPI.COMM_SELF.getName(), "MPI_COMM_SELF");
    Comm named = WORLD.dup();
    named.setName("of rank " + RANK);
    Comm copy = named.dup();
    assertEquals(named.getName(), "of rank " + RANK);
    assertNotEquals(copy.getName(), named.getName());
    copy.free();
    named.free();
  }

  @Case
  static void infoIsCopiedInAndOut() throws Exception {
    Info hints = new Info();
    hints.set("colour", "red");
    Comm comm = WORLD.dupWithInfo(hints);
    hints.set("colour", "green");
    comm.getInfo().set("colour", "blue");
    assertEquals(comm.getInfo().get("colour"), "red");
    comm.setInfo(hints);
    hints.free();
    assertEquals(comm.getInfo().get("colour"), "green");
    Comm plain = comm.dupWithInfo(null);
    plain.setInfo(null);
    assertNull(plain.getInfo().get("colour"));
    plain.free();
    comm.free();
  }

  @Case
  static void badArguments() throws Exception {
    assertError(MPI.ERR_ARG, "split", () -> WORLD.split(-5, 0), -5);
    assertError(MPI.ERR_ARG, "splitType", () -> WORLD.splitType(77, 0, null), 77);
    assertError(MPI.ERR_TAG, "createGroup", () -> WORLD.createGroup(WORLD.getGroup(), -5), -5);
    assertError(MPI.ERR_GROUP, "create", () -> MPI.COMM_SELF.create(WORLD.getGroup()));
    assertMembersAndFree(WORLD.dup(), 0, 1, 2, 3);
  }
}
