package tutti.tests.lifecycle;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Result;
import tutti.tests.launch.Unchecked;

/** Ranks that disagree on a size get errors: never a wrong result, and no hang afterwards. */
public class DisagreementTest {
  @DataProvider
  public Object[] radices() {
    return new Object[] {16, 2};
  }

  @Test(dataProvider = "radices")
  @Unchecked("its counts differ on purpose")
  public void onCounts(int radix) {
    Launch.of(DisagreementTest.class)
        .ranks(4)
        .parameter("coll_hcoll_radix", radix)
        .run()
        .assertSuccess();
  }

  /** Two ranks have a core each, and so wait in native code. */
  @Test
  @Unchecked("its counts differ on purpose")
  public void onCountsInAPair() {
    Launch.of(DisagreementTest.class).args("pair").run().assertSuccess();
  }

  /** Rank 1 stays alive after its failure, so only the others' own errors can end the job. */
  @Test
  public void aRankThatCannotStartFailsTheOthers() {
    Result result = Launch.of(Lingering.class).jvmOptionOnRank(1, "-Dtutti.coll=nothing").run();
    assertTrue(result.toString().contains("rank 1 cannot start"), result.toString());
  }

  /** Waits for ever after an error of its own. */
  public static final class Lingering {
    private Lingering() {}

    public static void main(String[] args) throws MPIException, InterruptedException {
      try {
        MPI.Init(args);
      } catch (MPIException e) {
        if (e.getErrorClass() != MPI.ERR_ARG) {
          throw e;
        }
        Thread.sleep(Long.MAX_VALUE);
      }
    }
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    if (args.length == 0) {
      smallCallsFailEverywhereAndLeaveTheCommunicatorUsable(MPI.COMM_WORLD.dup());
      aRefusedOpOrTypeLeavesTheCommunicatorUsable(MPI.COMM_WORLD.dup());
    }
    callsOfDifferentLengthsFailAllLaterOnes(MPI.COMM_WORLD.split(Ranks.rank() / 2, 0));
    aLongBlockOfAnotherSizeFailsEachCall(MPI.COMM_WORLD.split(Ranks.rank() / 2, 0));
    anOverstatedDirectReceiveTakesPartOfAnItem(MPI.COMM_SELF);
    MPI.Finalize();
  }

  private static void aRefusedOpOrTypeLeavesTheCommunicatorUsable(Intracomm comm)
      throws MPIException {
    boolean refuses = comm.getRank() == 1;
    for (boolean ofOp : new boolean[] {true, false}) {
      Op op = refuses && ofOp ? MPI.MINLOC : MPI.SUM;
      Datatype type = refuses && !ofOp ? MPI.DATATYPE_NULL : MPI.INT;
      int[] value = {1};
      try {
        comm.reduce(value, 1, type, op, 0);
        assertTrue(comm.getRank() > 1, "the root or the refusing rank has no error");
      } catch (MPIException e) {
        assertTrue(!refuses || e.getErrorClass() == (ofOp ? MPI.ERR_OP : MPI.ERR_TYPE), "" + e);
      }
      value[0] = 1;
      comm.allReduce(value, 1, MPI.INT, MPI.SUM);
      assertEquals(value[0], comm.getSize());
    }
  }

  private static void smallCallsFailEverywhereAndLeaveTheCommunicatorUsable(Intracomm comm)
      throws MPIException {
    int[] values = {1, 1, 1};
    int count = comm.getRank() == 3 ? 3 : 2;
    assertThrows(MPIException.class, () -> comm.allReduce(values, count, MPI.INT, MPI.SUM));
    Arrays.fill(values, 1);
    comm.allReduce(values, 3, MPI.INT, MPI.SUM);
    assertEquals(values, new int[] {4, 4, 4});
  }

  private static void callsOfDifferentLengthsFailAllLaterOnes(Intracomm pair) throws MPIException {
    int[] values = new int[100_000];
    int count = pair.getRank() == 0 ? values.length : 10_000;
    assertThrows(MPIException.class, () -> pair.allReduce(values, count, MPI.INT, MPI.SUM));
    assertThrows(MPIException.class, pair::barrier);
  }

  private static void aLongBlockOfAnotherSizeFailsEachCall(Intracomm pair) throws MPIException {
    int[] out = new int[100_000];
    int[] places = {0, 0};
    int[] counts = {0, 0};
    counts[1 - pair.getRank()] = out.length;
    int[] fewer = counts.clone();
    fewer[1 - pair.getRank()]--;
    int[] in = new int[out.length];
    for (int call = 0; call < 20; call++) {
      assertThrows(
          MPIException.class,
          () -> pair.allToAllv(out, counts, places, MPI.INT, in, fewer, places, MPI.INT));
    }
  }

  private static void anOverstatedDirectReceiveTakesPartOfAnItem(Intracomm self)
      throws MPIException {
    Datatype hundred = Datatype.createContiguous(100, MPI.INT);
    hundred.commit();
    IntBuffer room = MPI.newIntBuffer(10);
    int[] message = {1, 2, 3, 4, 5};
    assertEquals(
        self.sendRecv(message, 5, MPI.INT, 0, 0, room, 1, hundred, 0, 0).getElements(hundred), 5);
    assertEquals(room.get(4), 5);
  }
}
