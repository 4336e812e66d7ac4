package tutti.tests.agree;

import static mpi.MPI.DOUBLE;
import static mpi.MPI.FLOAT;
import static mpi.MPI.INT;
import static mpi.MPI.SUM;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.agree.Refusal.RANKS;
import static tutti.tests.agree.Refusal.expect;
import static tutti.tests.agree.Refusal.rank;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.Datatype;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;
import mpi.Win;
import tutti.tests.launch.Case;

/** Calls that differ between five ranks. */
final class Mismatches {
  private static final Intracomm WORLD = MPI.COMM_WORLD;
  private static final ByteBuffer OUT = MPI.newByteBuffer(1024);
  private static final ByteBuffer IN = MPI.newByteBuffer(1024);
  private static final int[] PLACES = {0, 16, 32, 48, 64};

  private Mismatches() {}

  private static int[] counts(int each) {
    int[] counts = new int[RANKS];
    Arrays.fill(counts, each);
    return counts;
  }

  private static int on(int rank, int there, int elsewhere) throws MPIException {
    return rank() == rank ? there : elsewhere;
  }

  static Op userOp(boolean commutes) {
    return new Op(
        new UserFunction() {
          @Override
          public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {}
        },
        commutes);
  }

  static Datatype struct(Datatype... members) throws MPIException {
    int[] ones = IntStream.range(0, members.length).map(i -> 1).toArray();
    int[] places = IntStream.range(0, members.length).map(i -> 16 * i).toArray();
    Datatype type = Datatype.createStruct(ones, places, members);
    type.commit();
    return type;
  }

  /** Joins world ranks 0-2 to 3-4. */
  static Intercomm halves() throws MPIException {
    Intracomm half = WORLD.split(rank() / 3, 0);
    Intercomm both = WORLD.createIntercomm(half, 0, rank() < 3 ? 3 : 0, 0);
    half.free();
    both.setName("halves");
    return both;
  }

  @Case
  static void collectivesAndCallsThatMakeThings() throws MPIException {
    expect(
        WORLD,
        MPI.ERR_NOT_SAME,
        () -> {
          switch (rank()) {
            case 1 -> WORLD.dup();
            case 2 -> WORLD.split(0, 0);
            case 3 -> new Win(IN, 8, 1, MPI.INFO_NULL, WORLD);
            default -> WORLD.bcast(IN, 1, INT, 0);
          }
        },
        "COMM_WORLD are in different calls:",
        "ranks 0, 4: bcast @0",
        "rank 1: dup @1",
        "rank 2: split @2",
        "rank 3: new Win @3");
  }

  @Case
  static void aRankThatWouldTakeNoPartInACreate() throws MPIException {
    expect(
        WORLD,
        MPI.ERR_NOT_SAME,
        () -> {
          if (rank() == 4) {
            WORLD.create(MPI.GROUP_EMPTY);
          } else {
            WORLD.barrier();
          }
        },
        "COMM_WORLD are in different calls:",
        "ranks 0-3: barrier @0",
        "rank 4: create @4");
  }

  @Case
  static void forms() throws MPIException {
    expect(
        WORLD,
        MPI.ERR_NOT_SAME,
        () -> {
          switch (rank()) {
            case 0 -> WORLD.iAllReduce(IN, 1, INT, SUM).waitFor();
            case 1 -> WORLD.allReduceInit(IN, 1, INT, SUM);
            default -> WORLD.allReduce(IN, 1, INT, SUM);
          }
        },
        "COMM_WORLD are in different forms of one call:",
        "rank 0: iAllReduce @0",
        "rank 1: allReduceInit @1",
        "ranks 2-4: allReduce @2");
  }

  @Case
  static void rootsBeforeAnythingMoves() throws MPIException {
    int[] value = {rank()};
    expect(
        WORLD,
        MPI.ERR_ROOT,
        () -> WORLD.bcast(value, 1, INT, on(3, 3, 0)),
        "COMM_WORLD name different roots:",
        "ranks 0-2, 4: bcast @0 has root 0",
        "rank 3: bcast @3 has root 3");
    assertEquals(value[0], rank());
  }

  @Case
  static void ops() throws MPIException {
    Op[] ops = {SUM, SUM, MPI.MAX, userOp(true), userOp(false)};
    expect(
        WORLD,
        MPI.ERR_OP,
        () -> WORLD.scan(IN, 1, INT, ops[rank()]),
        "COMM_WORLD reduce with different ops:",
        "ranks 0, 1: scan @0 uses MPI.SUM",
        "rank 2: scan @2 uses MPI.MAX",
        "rank 3: scan @3 uses a commutative user op",
        "rank 4: scan @4 uses a non-commutative user op");
  }

  @Case
  static void anAverageAmongSumsAndTheTwoHalves() throws MPIException {
    expect(
        WORLD,
        MPI.ERR_OP,
        () -> WORLD.allReduce(new short[1], 1, MPI.FLOAT16, rank() == 4 ? MPI.AVG : SUM),
        "COMM_WORLD reduce with different ops:",
        "ranks 0-3: allReduce @0 uses MPI.SUM",
        "rank 4: allReduce @4 uses MPI.AVG");
    expect(
        WORLD,
        MPI.ERR_TYPE,
        () -> WORLD.bcast(new short[1], 1, rank() == 0 ? MPI.FLOAT16 : MPI.BFLOAT16, 0),
        "COMM_WORLD pass different types:",
        "rank 0: bcast @0 sends 1 x FLOAT16 (2 bytes)",
        "ranks 1-4: bcast @1 expects 1 x BFLOAT16 (2 bytes)");
  }

  @Case
  static void sizes() throws MPIException {
    expect(
        WORLD,
        MPI.ERR_COUNT,
        () -> WORLD.reduceInit(OUT, IN, on(4, 0, 4), INT, SUM, 0),
        "COMM_WORLD pass different sizes:",
        "ranks 0-3: reduceInit @0 reduces 4 x INT (16 bytes)",
        "rank 4: reduceInit @4 reduces nothing");
    expect(
        WORLD,
        MPI.ERR_COUNT,
        () -> WORLD.gather(OUT, on(0, 3, 2), INT, IN, 3, INT, 0),
        "COMM_WORLD pass different sizes:",
        "rank 0: gather @0 sends 3 x INT (12 bytes) and expects 3 x INT (12 bytes) from each rank",
        "ranks 1-4: gather @1 sends 2 x INT (8 bytes)");
  }

  @Case
  static void typesOfEqualSize() throws MPIException {
    Datatype[] types = {INT, DOUBLE, INT, MPI.BYTE, INT};
    int[] counts = {2, 1, 2, 8, 2};
    expect(
        WORLD,
        MPI.ERR_TYPE,
        () -> WORLD.bcast(IN, counts[rank()], types[rank()], 0),
        "COMM_WORLD pass different types:",
        "rank 0: bcast @0 sends 2 x INT (8 bytes)",
        "rank 1: bcast @1 expects 1 x DOUBLE (8 bytes)",
        "ranks 2, 4: bcast @2 expects 2 x INT (8 bytes)",
        "rank 3: bcast @3 expects 8 x BYTE (8 bytes)");
    Datatype pair = rank() == 0 ? struct(INT, FLOAT) : struct(FLOAT, INT);
    expect(
        WORLD,
        MPI.ERR_TYPE,
        () -> WORLD.bcast(IN, 2, pair, 0),
        "COMM_WORLD pass different types:",
        "rank 0: bcast @0 sends 2 x {1 x INT, 1 x FLOAT} (16 bytes)",
        "ranks 1-4: bcast @1 expects 2 x {1 x FLOAT, 1 x INT} (16 bytes)");
    expect(
        WORLD,
        MPI.ERR_TYPE,
        () -> WORLD.allReduce(IN, on(0, 4, 1), rank() == 0 ? MPI.BYTE : INT, SUM),
        "COMM_WORLD pass different types:",
        "rank 0: allReduce @0 reduces 4 x BYTE (4 bytes)",
        "ranks 1-4: allReduce @1 reduces 1 x INT (4 bytes)");
  }

  /** Every rank's total is right, as are the totals of all. */
  @Case
  static void allToAllvCounts() throws MPIException {
    int[] expected = counts(2);
    if (rank() == 2 || rank() == 4) {
      expected[0] = 3;
      expected[1] = 1;
    }
    expect(
        WORLD,
        MPI.ERR_COUNT,
        () -> WORLD.allToAllv(OUT, counts(2), PLACES, INT, IN, expected, PLACES, INT),
        "COMM_WORLD disagree on a count:",
        "ranks 0, 1: allToAllv @0 sends 2 x INT (8 bytes) to rank 2",
        "rank 2: allToAllv @2 expects 3 x INT (12 bytes) from rank 0",
        "rank 2: allToAllv @2 expects 1 x INT (4 bytes) from rank 1",
        "What is sent to rank 4 is not as expected either.");
  }

  @Case
  static void allToAllwTypes() throws MPIException {
    Datatype[] ints = {INT, INT, INT, INT, INT};
    Datatype[] sent = {INT, rank() == 3 ? FLOAT : INT, INT, INT, INT};
    expect(
        WORLD,
        MPI.ERR_TYPE,
        () -> WORLD.allToAllw(OUT, counts(1), PLACES, sent, IN, counts(1), PLACES, ints),
        "COMM_WORLD disagree on a type:",
        "rank 1: allToAllw @1 expects 1 x INT (4 bytes) from rank 3",
        "rank 3: allToAllw @3 sends 1 x FLOAT (4 bytes) to rank 1");
  }

  @Case
  static void otherVariedCounts() throws MPIException {
    expect(
        WORLD,
        MPI.ERR_COUNT,
        () -> WORLD.gatherv(OUT, rank() < 3 ? 1 : 0, INT, IN, counts(1), PLACES, INT, 1),
        "COMM_WORLD disagree on a count:",
        "rank 1: gatherv @1 expects 1 x INT (4 bytes) from ranks 3, 4",
        "ranks 3, 4: gatherv @3 sends nothing to rank 1");
    expect(
        WORLD,
        MPI.ERR_COUNT,
        () -> WORLD.scatterv(OUT, counts(1), PLACES, INT, IN, on(2, 2, 1), INT, 0),
        "COMM_WORLD disagree on a count:",
        "rank 0: scatterv @0 sends 1 x INT (4 bytes) to rank 2",
        "rank 2: scatterv @2 expects 2 x INT (8 bytes) from rank 0");
    int[] skewed = rank() == 4 ? new int[] {2, 0, 1, 1, 1} : counts(1);
    expect(
        WORLD,
        MPI.ERR_COUNT,
        () -> WORLD.allGatherv(IN, skewed, PLACES, INT),
        "COMM_WORLD disagree on a count:",
        "ranks 0, 1: allGatherv @0 sends 1 x INT (4 bytes) to rank 4",
        "rank 4: allGatherv @4 expects 2 x INT (8 bytes) from rank 0",
        "rank 4: allGatherv @4 expects nothing from rank 1");
    expect(
        WORLD,
        MPI.ERR_COUNT,
        () -> WORLD.reduceScatter(OUT, IN, skewed, INT, SUM),
        "COMM_WORLD disagree on a count:",
        "rank 0: reduceScatter @0 expects 1 x INT (4 bytes) from rank 4",
        "rank 4: reduceScatter @4 sends 2 x INT (8 bytes) to rank 0",
        "What is sent to rank 1 is not as expected either.");
  }

  @Case
  static void anEdgeOfARingWhoseRanksAreNotTheWorlds() throws MPIException {
    Intracomm reversed = WORLD.split(0, -rank());
    CartComm ring = reversed.createCart(new int[] {RANKS}, new boolean[] {true}, false);
    ring.setName("ring\u001b");
    int[] twos = {2, 2};
    int[] sent = {2, ring.getRank() == 0 ? 0 : 2};
    expect(
        ring,
        MPI.ERR_COUNT,
        () -> ring.neighborAllToAllv(OUT, sent, PLACES, INT, IN, twos, PLACES, INT),
        "communicator \"ring\\u001b\" disagree on a count:",
        "rank 0 (world rank 4): neighborAllToAllv @4 sends nothing to rank 1",
        "rank 1 (world rank 3): neighborAllToAllv @3 expects 2 x INT (8 bytes) from rank 0");
    ring.free();
    reversed.free();
  }

  @Case
  static void betweenGroups() throws MPIException {
    Intercomm both = halves();
    int[] roots = {MPI.PROC_NULL, MPI.PROC_NULL, MPI.PROC_NULL, 1, 1};
    int[] counts = {1, 1, 1, 2, 2};
    both.allGather(OUT, counts[rank()], INT, IN, 3 - counts[rank()], INT);
    assertHas(
        expectThrows(MPIException.class, () -> both.bcast(IN, 1, INT, roots[rank()])),
        "communicator \"halves\" do not name one root",
        (rank() < 3 ? "local" : "remote") + " ranks 0-2 (world ranks 0-2): bcast at",
        "has root MPI.PROC_NULL",
        (rank() < 3 ? "remote" : "local") + " ranks 0, 1 (world ranks 3, 4): bcast at",
        "has root 1");
    assertHas(
        expectThrows(
            MPIException.class,
            () -> both.allGather(OUT, counts[rank()], INT, IN, counts[rank()], INT)),
        "sends 1 x INT (4 bytes) to each rank and expects 1 x INT (4 bytes) from each");
    assertHas(
        expectThrows(
            MPIException.class,
            () ->
                both.allToAllv(OUT, counts(on(4, 2, 1)), PLACES, INT, IN, counts(1), PLACES, INT)),
        "rank 1 (world rank 4): allToAllv at",
        "sends 2 x INT (8 bytes) to rank 0");
    assertHas(
        expectThrows(
            MPIException.class,
            () -> {
              switch (rank()) {
                case 0 -> both.iDup().getRequest().waitFor();
                case 4 -> both.merge(true);
                default -> both.barrier();
              }
            }),
        "(world rank 0): iDup at",
        "(world rank 4): merge at");
    both.merge(true).free();
    both.free();
  }

  @Case
  static void onlyTheWrongOneOfCallsInFlight() throws MPIException {
    int[] before = {1};
    int[] after = {2};
    Request first = WORLD.iAllReduce(before, 1, INT, SUM);
    Request wrong = rank() == 2 ? WORLD.iDup().getRequest() : WORLD.iBarrier();
    WORLD.allReduce(after, 1, INT, SUM);
    assertHas(expectThrows(MPIException.class, wrong::waitFor), "rank 2: iDup at");
    first.waitFor();
    assertEquals(before[0], RANKS);
    assertEquals(after[0], 2 * RANKS);
  }

  static void assertHas(MPIException refusal, String... parts) {
    for (String part : parts) {
      assertTrue(refusal.getMessage().contains(part), part + " in " + refusal.getMessage());
    }
  }
}
